"""Measure the secret detector on labelled rows.

Usage: python -m bench.detectors [-v] [FILE...]
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fake_secrets import fill
from memdeck.text.secrets import find_secrets

DATA = Path(__file__).parent.parent / "tests" / "data"
FILLS = 10  # each line is tried with this many made-up values


@dataclass
class Score:
    """How often each measure held, and the rows on which the detector was wrong."""

    hits: Counter[str] = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)

    def count(self, measure: str, held: bool, *, wanted: bool, row: str) -> None:
        self.totals[measure] += 1
        self.hits[measure] += held
        if held != wanted:
            self.errors.append(f"{'' if held else 'not '}{measure}: {row}")

    def rate(self, measure: str) -> float:
        return self.hits[measure] / self.totals[measure]


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def score_secrets(path: Path) -> Score:
    score = Score()
    for number, row in enumerate(read_rows(path)):
        measure = "secrets caught" if row["secret"] else "false alarms"
        for seed in range(number * FILLS, (number + 1) * FILLS):
            found = bool(find_secrets(fill(row["text"], seed)))
            score.count(measure, found, wanted=row["secret"], row=row["text"])
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the secret detector.")
    parser.add_argument("files", nargs="*", type=Path, help="secrets*.jsonl")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the errors")
    arguments = parser.parse_args()
    default = sorted(DATA.glob("secrets*.jsonl"))
    for path in arguments.files or default:
        score = score_secrets(path)
        print(path.name)
        for measure, total in score.totals.items():
            print(f"  {measure:38}{score.hits[measure]:5}/{total:<5}{score.rate(measure):7.1%}")
        if arguments.verbose:
            for error, times in sorted(Counter(score.errors).items()):
                print(f"    {error}" + (f" ×{times}" if times > 1 else ""))


if __name__ == "__main__":
    main()
