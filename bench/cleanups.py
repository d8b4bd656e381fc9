"""Measure `check` against commits in which owners corrected their instruction files.

Usage: python -m bench.cleanups [-v] LABELS CHECKOUTS

LABELS has a JSON object on each line. Its `parent` is the commit before the owner's. Each of its
`fixes` has a `path`, `lines`, a `kind`, the `token` that was wrong, and `provable`, which is
"taste" unless a fact was corrected. CHECKOUTS holds a clone at each `parent`, under any name.

A fix is found if a problem lies on its lines and names its token. Whether the other reports are
true takes a reader, so `-v` lists them.

`cleanups.jsonl` has model-labelled commits of public projects.
"""

import argparse
import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any
from unittest import mock

from bench.detectors import read_rows
from memdeck import Deck
from memdeck.checks.problem import Problem
from memdeck.store import repository


def checkouts_by_commit(folder: Path) -> dict[str, Path]:
    found = (repository.find(path) for path in folder.resolve().iterdir())
    return {clone.head(): clone.root for clone in found if clone}


def timed_check(project: Path) -> tuple[list[Problem], float]:
    """Return a project's problems for a new user, and the CPU seconds that they took with git's."""
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, {"HOME": home, "PATH": os.environ["PATH"]}, clear=True),
    ):
        started = sum(os.times()[:4])
        problems = [p for p in Deck(project).check() if not p.kind.is_suggestion]
        return problems, sum(os.times()[:4]) - started


def finds(problem: Problem, fix: dict[str, Any], project: Path) -> bool:
    path = (project / fix["path"]).resolve()
    entries = [entry for entry in problem.entries if entry.source.path.resolve() == path]
    is_there = any(e.line <= line <= e.last_line for e in entries for line in fix["lines"])
    said = " ".join([problem.message, *problem.matched])
    tokens = fix["token"].split()
    return is_there and any(
        re.search(rf"(?<!\d){re.escape(token)}(?!\d)", said) for token in tokens
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure check against owners' corrections.")
    parser.add_argument("labels", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the reports")
    arguments = parser.parse_args()
    checkouts = checkouts_by_commit(arguments.checkouts)
    fixes: Counter[str] = Counter()
    found: Counter[str] = Counter()
    reports: Counter[str] = Counter()
    for row in read_rows(arguments.labels):
        if (project := checkouts.get(row["parent"])) is None:
            parser.error(f"no clone in {arguments.checkouts} is at {row['parent']}")
        problems, seconds = timed_check(project)
        reports.update(problem.kind for problem in problems)
        print(f"{project.name}: {len(problems)} reports in {seconds:.1f} s")
        for fix in (fix for fix in row["fixes"] if fix["provable"] != "taste"):
            fixes[fix["kind"]] += 1
            if any(finds(problem, fix, project) for problem in problems):
                found[fix["kind"]] += 1
            else:
                print(f"  missed, {fix['kind']}: {fix['path']}:{fix['lines'][0]} {fix['token']}")
        for problem in problems if arguments.verbose else ():
            places = " ".join(entry.place for entry in problem.entries[:3])
            print(f"  {problem.kind}: {places} {problem.message}")
            for proof in problem.proofs:
                print(f"    {proof}")
    print(f"Found {found.total()} of {fixes.total()} factual fixes")
    for kind, count in fixes.most_common():
        print(f"  {kind}: {found[kind]} of {count}")
    print("Reports:", ", ".join(f"{count} {kind}" for kind, count in reports.most_common()))


if __name__ == "__main__":
    main()
