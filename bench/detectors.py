"""Measure the secret and similarity detectors on labelled rows.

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
from memdeck.text.similarity import Relation, relate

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


def score_pairs(path: Path) -> Score:
    score = Score()
    for row in read_rows(path):
        label, relation = row["label"], relate(row["b"], row["a"])
        shown = relation is not Relation.UNRELATED
        droppable = relation in (Relation.SAME, Relation.DUPLICATE)
        nested = relation in (Relation.LESS, Relation.MORE)
        conflict = relation is Relation.CONFLICT
        measures = {
            "duplicate": [
                ("duplicates and contradictions shown", shown, True),
                ("duplicates called a conflict", conflict, False),
            ],
            "contradiction": [
                ("duplicates and contradictions shown", shown, True),
                ("contradictions called a conflict", conflict, True),
                ("unsafe verdicts", droppable or nested, False),
            ],
            "different": [
                ("different facts shown", shown, False),
                ("different facts called a conflict", conflict, False),
                ("unsafe verdicts", droppable, False),
            ],
            "unrelated": [("unrelated shown", shown, False)],
        }
        for measure, held, wanted in measures[label]:
            score.count(measure, held, wanted=wanted, row=f"{row['a']} | {row['b']} ({relation})")
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the secret and similarity detectors.")
    parser.add_argument("files", nargs="*", type=Path, help="pairs*.jsonl or secrets*.jsonl")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the errors")
    arguments = parser.parse_args()
    default = sorted([*DATA.glob("pairs*.jsonl"), *DATA.glob("secrets*.jsonl")])
    for path in arguments.files or default:
        score = score_secrets(path) if "secret" in path.name else score_pairs(path)
        print(path.name)
        for measure, total in score.totals.items():
            print(f"  {measure:38}{score.hits[measure]:5}/{total:<5}{score.rate(measure):7.1%}")
        if arguments.verbose:
            for error, times in sorted(Counter(score.errors).items()):
                print(f"    {error}" + (f" ×{times}" if times > 1 else ""))


if __name__ == "__main__":
    main()
