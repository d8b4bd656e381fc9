"""The screen on a real pty, beside bare Textual apps."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from sandbox import PROGRAM, Sandbox
from terminal import Terminal

BARE = [sys.executable, str(Path(__file__).with_name("bare.py"))]
DOWN = "\x1b[B"
ENTRY = "x0 "  # The first entry of each generated file has it.
RECEIVED = "●"  # The mark of an entry that an agent receives, for a real project.
KEYS = 7
IDLE_SECONDS = 10

Samples = dict[str, list[float]]


def terminal(box: Sandbox, command: list[str]) -> Terminal:
    return Terminal(command, cwd=box.project, env=box.env, columns=140, rows=45)


def latencies(term: Terminal, key: str, marker: Callable[[int], str]) -> list[float]:
    """From each key to the frame that shows its effect."""
    times = []
    for count in range(1, KEYS + 1):
        term.settle(0.04)
        pressed = term.send(key)
        times.append(term.wait_for(marker(count)) - pressed)
    return times


def baselines(box: Sandbox, samples: Samples) -> None:
    with terminal(box, [*BARE, "keys"]) as term:
        term.wait_for("ready")
        term.settle()
        samples["bare cursor"] += latencies(term, DOWN, lambda n: f"step {n}.")
        samples["bare typing"] += latencies(term, "e", lambda n: f"typed {n}.")


def go_to_first_entry(term: Terminal) -> None:
    """Put the cursor on the first entry of the project's memory file."""
    term.send("2g")
    term.wait_for("memory.md:1 ")


def keys(term: Terminal, samples: Samples, when: str) -> None:
    go_to_first_entry(term)
    samples[f"cursor, {when}"] += latencies(term, DOWN, lambda n: f"memory.md:{n + 1} ")
    term.send("ga")
    term.wait_for("Add to")
    # The meter shows by how much the draft moves it: the text, its bullet and its line end.
    samples[f"typing, {when}"] += latencies(term, "e", lambda n: f"+{n + 3} ")
    term.send("\x03/")
    term.wait_for("Keep the filter")
    for count, letter in enumerate("replica", 1):
        term.settle(0.04)
        pressed = term.send(letter)
        samples[f"filter, {when}"].append(term.wait_for(f"/{'replica'[:count]} ") - pressed)
    term.send("\x03")


def screen(box: Sandbox, samples: Samples, *, idle: bool) -> None:
    original = box.memory.read_bytes()
    with terminal(box, PROGRAM) as term:
        term.wait_for(ENTRY)
        keys(term, samples, "busy")
        wait_until_quiet(term)
        keys(term, samples, "quiet")
        wait_until_quiet(term)
        if idle:
            spent = processor_seconds(term)
            time.sleep(IDLE_SECONDS)
            samples["idle"].append((processor_seconds(term) - spent) / IDLE_SECONDS)
        go_to_first_entry(term)
        for number in range(3):
            term.settle()
            written = time.perf_counter()
            box.append(box.memory, f"- outside {number}\n")
            samples["outside write"].append(term.wait_for(f"outside {number}") - written)
        wait_until_quiet(term)
        samples["memory"].append(term.peak_mib())
    box.memory.write_bytes(original)


def processor_seconds(term: Terminal) -> float:
    fields = Path(f"/proc/{term.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def wait_until_quiet(term: Terminal) -> None:
    spent = -1.0
    while processor_seconds(term) - spent > 0.05:
        spent = processor_seconds(term)
        term.settle(0.6)


def first_frame(box: Sandbox, marker: str = ENTRY) -> float:
    with terminal(box, PROGRAM) as term:
        return term.wait_for(marker) - term.started


def first_key(box: Sandbox) -> float:
    """Return when the app has answered keys that were typed on the first frame."""
    with terminal(box, PROGRAM) as term:
        term.wait_for(ENTRY)
        term.send(f"2g{DOWN}")
        return term.wait_for("memory.md:2 ") - term.started


def empty_frame(box: Sandbox) -> float:
    with terminal(box, BARE) as term:
        return term.wait_for("ready") - term.started


def peak_mib(box: Sandbox) -> float:
    """Return the most memory that the screen takes until its background work is done."""
    with terminal(box, PROGRAM) as term:
        term.wait_for(RECEIVED)
        wait_until_quiet(term)
        return term.peak_mib()
