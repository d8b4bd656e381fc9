"""How much `tidy` finds in public memory files, and how much it misses.

    python -m bench.tidying bench/tidying.jsonl CLONES ANSWERS

A row names a file by its `repo`, `commit` and `path`, and CLONES has each repository as
OWNER+NAME. `wanted` lists the changes that its owner would clearly want, each with its `op` and the
`lines` on which its entries start. They were model-labelled before any answer was seen. A change is
found if a proposal touches one of its lines. Every proposal is printed, to be judged by reading.
For ANSWERS, see `replay.py`.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from bench import replay
from sandbox import Sandbox


def touched_lines(row, clones, answers):
    """Print the proposals for one file, and return their lines, or None without an answer."""
    clone = clones / row["repo"].replace("/", "+")
    text = subprocess.check_output(["git", "-C", clone, "show", f"{row['commit']}:{row['path']}"])
    with tempfile.TemporaryDirectory() as folder, Sandbox(folder).entered() as box:
        box.write(box.claude / "memory/MEMORY.md", text.decode())
        deck = box.deck()
        replay.use_answers(deck, answers)
        consultation = deck.model.prepare_tidy()
        if not replay.is_answered(consultation, answers, row["repo"].partition("/")[2]):
            return None
        line_of = {entry.id: entry.line for entry in deck.entries()}
        touched = set()
        for proposal in deck.model.tidy(consultation):
            lines = [line_of[subject.id] for subject in proposal.subjects]
            touched.update(lines)
            print(row["repo"], lines, proposal.why, *proposal.evidence[-1:], *proposal.lost)
    return touched


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("files", "clones", "answers"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    wanted, found = Counter(), Counter()
    for row in map(json.loads, options.files.read_text().splitlines()):
        touched = touched_lines(row, options.clones.resolve(), options.answers.resolve())
        if touched is None:
            print(f"{row['repo']} waits for an answer in {options.answers}")
            continue
        wanted.update(change["op"] for change in row["wanted"])
        found.update(c["op"] for c in row["wanted"] if touched.intersection(c["lines"]))
    for op, count in wanted.items():
        print(f"{op}: found {found[op]} of {count}")


if __name__ == "__main__":
    main()
