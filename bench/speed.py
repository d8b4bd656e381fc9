"""Speed, as medians of runs interleaved with their baselines.

    python -m bench.speed [--rounds N] [--project CHECKOUT] [PART...]

The parts are frame, screen, hook, agents, chats, memory, fit and projects. A real project's
check-out adds the part `real`, which works on a clone of it.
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
from pathlib import Path
from statistics import median

from bench import screen, stores
from sandbox import PROGRAM, Sandbox, secret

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
    assert b"Traceback" not in result.stderr, result.stderr
    assert result.returncode == 0 or result.stdout, result.stderr  # `check` exits 1 on a problem.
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
    print(f"{name:56}{value * 1000:8.0f} ms{value / baseline:7.2f}× {baseline * 1000:.0f} ms")


def the_frame(rounds: int) -> None:
    for entries, files in (USUAL, LARGE):
        with filled(entries, files) as box:
            runs = (screen.first_frame, screen.first_key, screen.empty_frame)
            frame, key, empty = medians(5 * rounds, *(partial(run, box) for run in runs))
        report(f"first frame at {entries:,}, against an empty app", frame, empty)
        report(f"first key answered at {entries:,}, against the same", key, empty)


def the_screen(rounds: int) -> None:
    for entries, files in (USUAL, LARGE):
        samples: screen.Samples = defaultdict(list)
        with filled(entries, files) as box:
            screen.screen(box, defaultdict(list), idle=False)
            for number in range(rounds):
                screen.baselines(box, samples)
                screen.screen(box, samples, idle=number == 0)
        m = {name: median(values) for name, values in samples.items()}
        for when in ("quiet", "busy"):
            for key, bare in (("cursor", "cursor"), ("typing", "typing"), ("filter", "typing")):
                report(f"{key} at {entries:,}, {when}", m[f"{key}, {when}"], m[f"bare {bare}"])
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


def the_agents(rounds: int) -> None:
    measures = {
        "first frame": screen.first_frame,
        "session start": partial(hook, name="SessionStart"),
        "prompt hook": partial(hook, name="UserPromptSubmit", prompt=PROMPT),
    }
    with filled(*USUAL) as six, filled(*USUAL) as ten:
        stores.add_other_agents(ten)
        for name, measure in measures.items():
            times = medians(3 * rounds, partial(measure, ten), partial(measure, six))
            report(f"{name} with ten agents, against six", *times)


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


def the_memory(rounds: int) -> None:
    with filled(*USUAL) as usual, filled(*LARGE) as large, filled(*LARGE) as with_passwords:
        for file in with_passwords.repo.iterdir():
            lines = enumerate(file.read_text(encoding="utf-8").splitlines())
            marked = (f"{line}, password: {secret('password', n)}\n" for n, line in lines)
            with_passwords.write(file, "".join(marked))
        runs = (partial(command, box, "memory") for box in (usual, large, with_passwords))
        small, big, masked = medians(rounds, *runs)
    report("memory at 20,000, against 200", big, small)
    report("memory at 20,000 with passwords, against none", masked, big)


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


def the_real_project(checkout: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        box.git("clone", "--quiet", "--shared", str(checkout), ".")
        box.write(box.home / ".claude/settings.json", "{}")
        box.write(box.home / ".codex/config.toml", "")
        frame, empty = medians(
            3 * rounds,
            partial(screen.first_frame, box, screen.RECEIVED),
            partial(screen.empty_frame, box),
        )
        bare, prompt, start, memory, check = medians(
            rounds,
            partial(seconds, box, [sys.executable, "-c", "import click"]),
            partial(hook, box, "UserPromptSubmit", prompt=PROMPT),
            partial(hook, box, "SessionStart"),
            partial(command, box, "memory", "--instructions"),
            partial(command, box, "check"),
        )
        name = checkout.name
        report(f"{name}: first frame, against an empty app", frame, empty)
        report(f"{name}: prompt hook, against importing click", prompt, bare)
        report(f"{name}: session start, against importing click", start, bare)
        report(f"{name}: check, against memory", check, memory)
        print(f"{name}: peak {screen.peak_mib(box):.0f} MiB")


PARTS: dict[str, Callable[[int], None]] = {
    "frame": the_frame,
    "screen": the_screen,
    "hook": the_hook,
    "agents": the_agents,
    "chats": the_chats,
    "memory": the_memory,
    "fit": the_fit,
    "projects": the_projects,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}, real; by default all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--project", type=Path, help="a git check-out, for the part `real`")
    arguments = parser.parse_args()
    parts = dict(PARTS)
    if arguments.project:
        parts["real"] = partial(the_real_project, arguments.project.resolve())
    if unknown := [name for name in arguments.parts if name not in parts]:
        parser.error("real needs --project" if "real" in unknown else f"no part {unknown[0]}")
    for name in arguments.parts or parts:
        started = time.perf_counter()
        parts[name](arguments.rounds)
        print(f"({name} took {time.perf_counter() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
