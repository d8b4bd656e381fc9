"""Speed, as medians of runs interleaved with their baselines.

python -m bench.speed [--rounds N] [screen] [hook] [chats] [fit] [projects]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median

from bench import screen, stores
from sandbox import PROGRAM, Sandbox

USUAL, LARGE = (200, 20), (20_000, 200)
PROMPT = "No, use the replica for the refund report instead of the cache"


@contextmanager
def filled(entries: int, files: int) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        stores.fill(box, entries, files)
        yield box


def seconds(box: Sandbox, command: list[str], stdin: str = "") -> float:
    started = time.perf_counter()
    options = {"cwd": box.project, "env": box.env, "capture_output": True}
    result = subprocess.run(command, input=stdin.encode(), **options)
    assert not result.stderr, result.stderr
    return time.perf_counter() - started


def command(box: Sandbox, *words: str) -> float:
    return seconds(box, [*PROGRAM, *words])


def hook(box: Sandbox, name: str, session: str = "", **fields: str) -> float:
    event = {"hook_event_name": name, "session_id": session or os.urandom(4).hex(), **fields}
    return seconds(box, [*PROGRAM, "hook", "claude"], json.dumps(event))


def medians(rounds: int, *runs: Callable[[], float]) -> list[float]:
    """The first round compiles the bytecode and fills the caches, and does not count."""
    table = [[run() for run in runs] for _ in range(1 + rounds)]
    return [median(column) for column in zip(*table[1:], strict=True)]


def report(name: str, value: float, baseline: float) -> None:
    print(f"{name:48}{value * 1000:8.0f} ms{value / baseline:7.2f}× {baseline * 1000:.0f} ms")


def the_screen(rounds: int) -> None:
    for entries, files in (USUAL, LARGE):
        samples: screen.Samples = defaultdict(list)
        with filled(entries, files) as box:
            screen.screen(box, defaultdict(list), idle=False)
            for number in range(rounds):
                screen.baselines(box, samples)
                screen.screen(box, samples, idle=number == 0)
            for _ in range(5 * rounds):
                screen.first_frames(box, samples)
        m = {name: median(values) for name, values in samples.items()}
        report(f"first frame at {entries:,}", m["first frame"], m["bare first frame"])
        for when in ("quiet", "busy"):
            for key, bare in (("cursor", "cursor"), ("typing", "typing"), ("filter", "typing")):
                report(f"{key}, {when}", m[f"{key}, {when}"], m[f"bare {bare}"])
        print(
            f"outside write {m['outside write'] * 1000:.0f} ms; peak {m['memory']:.0f} MiB;", end=""
        )
        print(f" idle {m['idle']:.1%} of a core")


def the_hook(rounds: int) -> None:
    with filled(*USUAL) as usual, filled(*LARGE) as large:
        for box in (usual, large):
            hook(box, "SessionStart")
        bare, small, big = medians(
            10 * rounds,
            partial(seconds, usual, [sys.executable, "-c", "import click"]),
            *(partial(hook, box, "UserPromptSubmit", prompt=PROMPT) for box in (usual, large)),
        )
    report("prompt hook, against importing click", small, bare)
    report("prompt hook at 20,000, against its usual time", big, small)


def the_chats(rounds: int) -> None:
    def end(box: Sandbox) -> float:
        session = os.urandom(4).hex()
        box.run("sync", "--kind", "progress", f"Reached step {session}", "--session", session)
        return hook(box, "SessionEnd", session)

    with filled(*USUAL) as new, filled(*USUAL) as old:
        stores.add_chats(old, 900)
        start = partial(hook, name="SessionStart")
        runs = (partial(run, box) for run in (start, end) for box in (old, new))
        times = medians(3 * rounds, *runs)
    report("session start after 900 chats, against none", *times[:2])
    report("session end after 900 chats, against none", *times[2:])


def the_fit(rounds: int) -> None:
    with ExitStack() as stack:
        boxes = {count: stack.enter_context(filled(*USUAL)) for count in (3000, 300)}
        for count, box in boxes.items():
            box.write(box.memory, stores.lines(random.Random(count), "F", count))
        runs = (partial(command, box, "fit", "--dry-run") for box in boxes.values())
        report("fit at 3,000, against 300", *medians(rounds, *runs))


def the_projects(rounds: int) -> None:
    with filled(*USUAL) as box:
        stores.add_projects(box, 99)
        assert len(box.json("projects")["projects"]) == 100
        commands = (["memory"], ["projects"], ["search", "replica", "coupon", "webhook"])
        one, listed, searched = medians(rounds, *(partial(command, box, *c) for c in commands))
    report("projects over 100, against memory in one", listed, one)
    report("search over 100, against memory in one", searched, one)


PARTS = {
    "screen": the_screen,
    "hook": the_hook,
    "chats": the_chats,
    "fit": the_fit,
    "projects": the_projects,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.rounds)
