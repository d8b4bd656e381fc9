"""Speed on a real pty, as medians beside the baselines: `python -m bench.speed [ROUNDS]`."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from bench.stores import fill
from sandbox import PROGRAM, Sandbox
from terminal import Terminal

STORES = ((200, 20), (2_000, 20), (20_000, 200))
BARE = [sys.executable, str(Path(__file__).with_name("bare.py"))]
DOWN = "\x1b[B"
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


def keys(term: Terminal, samples: Samples, when: str) -> None:
    samples[f"cursor, {when}"] += latencies(term, DOWN, lambda n: f"memory.md:{n + 1}")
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
    term.send("\x03g")
    term.wait_for("memory.md:1")


def screen(box: Sandbox, samples: Samples, *, idle: bool) -> None:
    original = box.memory.read_bytes()
    with terminal(box, PROGRAM) as term:
        term.wait_for("E0x0")
        keys(term, samples, "busy")
        wait_until_quiet(term)
        keys(term, samples, "quiet")
        wait_until_quiet(term)
        if idle:
            spent = processor_seconds(term)
            time.sleep(IDLE_SECONDS)
            samples["idle"].append((processor_seconds(term) - spent) / IDLE_SECONDS)
        term.send("2G")
        for number in range(3):
            term.settle()
            count = re.search(r"2 Project (\d+)", term.text())[1]
            written = time.perf_counter()
            box.append(box.memory, f"- outside {number}\n")
            samples["outside write"].append(term.wait_for(f"2 Project {int(count) + 1}") - written)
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


def processes(box: Sandbox, samples: Samples) -> None:
    def timed(name: str, command: list[str], stdin: str = "") -> None:
        started = time.perf_counter()
        subprocess.run(
            command, input=stdin.encode(), cwd=box.project, env=box.env, capture_output=True
        )
        samples[name].append(time.perf_counter() - started)

    for _ in range(5):
        for name, command, marker in (("bare ", BARE, "ready"), ("", PROGRAM, "E0x0")):
            with terminal(box, command) as term:
                samples[f"{name}first frame"].append(term.wait_for(marker) - term.started)
        prompt = "No, use the replica for the refund report instead of the cache"
        event = {
            "hook_event_name": "UserPromptSubmit",
            "session_id": os.urandom(4).hex(),
            "prompt": prompt,
        }
        timed("bare import", [sys.executable, "-c", "import click"])
        timed("hook", [*PROGRAM, "hook", "claude"], json.dumps(event))
    timed("check", [*PROGRAM, "check"])


def measure(entries: int, files: int, rounds: int) -> dict[str, float]:
    samples: Samples = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        fill(box.home, box.project, entries, files)
        screen(box, defaultdict(list), idle=False)  # Compiles the bytecode.
        for number in range(rounds):
            baselines(box, samples)
            screen(box, samples, idle=number == 0)
        for _ in range(rounds):
            processes(box, samples)
    return {name: median(values) for name, values in samples.items()}


def main(rounds: int) -> None:
    results = [measure(entries, files, rounds) for entries, files in STORES]

    def row(title: str, cell: Callable[[dict[str, float]], str]) -> None:
        print(f"| {title} | {' | '.join(map(cell, results))} |")

    def ratio(name: str, baseline: str) -> None:
        row(name, lambda r: f"{r[name] * 1000:.0f} ms, {r[name] / r[baseline]:.1f}×")

    print(f"| | {' | '.join(f'{n:,} entries, {files} files' for n, files in STORES)} |")
    ratio("first frame", "bare first frame")
    for when in ("quiet", "busy"):
        ratio(f"cursor, {when}", "bare cursor")
        ratio(f"typing, {when}", "bare typing")
        ratio(f"filter, {when}", "bare typing")
    row("outside write", lambda r: f"{r['outside write'] * 1000:.0f} ms")
    ratio("hook", "bare import")
    row("check", lambda r: f"{r['check']:.2f} s, {r['check'] / results[1]['check']:.1f}×")
    row("peak memory", lambda r: f"{r['memory']:.0f} MiB")
    row("idle", lambda r: f"{r['idle']:.1%} of a core")
    for name in ("bare first frame", "bare cursor", "bare typing", "bare import"):
        row(name, lambda r, name=name: f"{r[name] * 1000:.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
