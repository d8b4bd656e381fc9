"""Precision and recall of what EXTRACT proposes for conversations.

    python -m bench.proposals [-v] [FILE...]

A proposal is right if its text holds all the terms of a fact not yet matched, ignoring case. The
conversations are invented and model-labelled.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal
from unittest import mock

from memdeck import Proposal
from sandbox import Sandbox, jsonl

DATA = Path(__file__).resolve().parent.parent / "tests" / "data"

Verdict = Literal["right", "wrong", "missed"]


def score(path: Path | str) -> tuple[int, int, int]:
    """How many proposals were right, how many were made, and how many facts there were."""
    verdicts = [verdict for verdict, _ in _judge_file(path)]
    right = verdicts.count("right")
    return right, right + verdicts.count("wrong"), right + verdicts.count("missed")


def _judge_file(path: Path | str) -> Iterator[tuple[Verdict, str]]:
    for line in Path(path).read_text(encoding="utf-8").split("\n"):
        if line.strip():
            yield from _judge(json.loads(line))


def _extract(messages: list[str]) -> list[Proposal]:
    """The whole of EXTRACT, from a transcript, in an empty project."""
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        chat = box.write("chat.jsonl", jsonl(*({"turn_id": 1, "user": text} for text in messages)))
        with mock.patch.dict(os.environ, box.env, clear=True):
            return box.deck().extract(transcripts=[chat], force=True, dry_run=True).proposals


def _judge(conversation: dict[str, Any]) -> Iterator[tuple[Verdict, str]]:
    chat, messages = conversation["id"], conversation["messages"]
    unmatched = {name: fact["terms"] for name, fact in conversation["facts"].items()}
    for finding in _extract([message["text"] for message in messages]):
        text = finding.text.casefold()
        for name, terms in unmatched.items():
            if all(term.casefold() in text for term in terms):
                del unmatched[name]
                yield "right", f"{chat} {finding.kind}: {finding.text}"
                break
        else:
            yield "wrong", f"{chat} {finding.kind}: {finding.text}"
    for name, terms in unmatched.items():
        said = " // ".join(message["text"] for message in messages if message["fact"] == name)
        yield "missed", f"{chat} {terms}: {said}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the proposals mined from conversations.")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the errors")
    arguments = parser.parse_args()
    for path in arguments.files or sorted(DATA.glob("conversations*.jsonl")):
        right, proposed, facts = score(path)
        print(
            f"{path.name}: precision {right / max(proposed, 1):.2f} ({right}/{proposed}), "
            f"recall {right / max(facts, 1):.2f} ({right}/{facts})"
        )
        if arguments.verbose:
            for verdict, detail in _judge_file(path):
                if verdict != "right":
                    print(f"  {verdict:<6} {detail}")


if __name__ == "__main__":
    main()
