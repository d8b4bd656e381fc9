"""What the agents sent for each layout, and whether memdeck says the same."""

import json
from collections import Counter
from itertools import groupby
from pathlib import Path

from live.layouts import MARK
from memdeck import Deck

RECORDED = Path(__file__).parent.parent / "tests/data/live.jsonl"


def disagreements(cwd, agent, arrived, *, same_disk=True):
    """`arrived` are the marks in the agent's request, in order."""
    load = Deck(cwd).agents.load(agent)
    expected, found = MARK.findall(load.full), set(arrived)
    # A listing has its own place in the request, and its order may follow the disk.
    listed = {mark for item in load.listed for mark in MARK.findall(item.document.text)}
    by_chance = _marks_of_namesakes(load) if agent == "opencode" else set()
    expected, arrived = (
        [m for m in marks if m not in listed] + sorted(listed.intersection(marks) - by_chance)
        for marks in (expected, arrived)
    )
    if agent == "claude" and not same_disk:
        # It takes rules in the order in which the disk lists them.
        rules = {m for p in load.parts if "rules" in p.path.parts for m in MARK.findall(p.text)}
        expected, arrived = (_sorted_where(marks, rules) for marks in (expected, arrived))
    if expected != arrived:
        yield f"memdeck has {pack(expected)}, and the agent sent {pack(arrived)}"
    for document, verdicts in load.verdicts.items():
        for entry, (fate, _reason) in zip(document.entries, verdicts, strict=True):
            came = [mark in found for mark in MARK.findall(entry.text) if mark not in by_chance]
            if not all(came) if fate == "loaded" else any(came) and fate != "shortened":
                yield f"{document.source.name}:{entry.line} is {fate}, and arrived: {came}"


def _marks_of_namesakes(load):
    """Of several skills with one name, OpenCode keeps whichever it happens to read last."""
    names = Counter(item.name for item in load.listed)
    namesakes = (item for item in load.listed if names[item.name] > 1)
    return {mark for item in namesakes for mark in MARK.findall(item.document.text)}


def _sorted_where(marks, among):
    runs = groupby(marks, among.__contains__)
    return [mark for is_among, run in runs for mark in (sorted(run) if is_among else run)]


def pack(marks):
    """As runs of numbers, such as `0-5 12-13`."""
    runs = groupby(enumerate(int(mark[2:]) for mark in marks), lambda pair: pair[1] - pair[0])
    return " ".join(f"{run[0][1]}-{run[-1][1]}" for run in (list(run) for _, run in runs))


def unpack(runs):
    ends = (map(int, run.split("-")) for run in runs.split())
    return [f"MK{number:05}" for first, last in ends for number in range(first, last + 1)]


def record(rows):
    RECORDED.write_text("".join(json.dumps(row) + "\n" for row in rows))


def recorded():
    rows = map(json.loads, RECORDED.read_text().splitlines())
    return {(row["layout"], row["agent"]): row for row in rows}
