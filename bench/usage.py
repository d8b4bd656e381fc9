"""The speed of `usage`, in CPU time, on generated chats or on copies of real ones.

python -m bench.usage [--megabytes N] [--rounds N] [TRANSCRIPT...]

Each TRANSCRIPT is one of Claude Code's or Codex's. They are copied in turn until there are enough.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import count, cycle
from pathlib import Path
from uuid import UUID

from bench import stores
from bench.speed import USUAL, filled, medians, report
from sandbox import PROGRAM, Sandbox, jsonl

PARSING = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""
CALLS_IN_A_CHAT = 100
COMMANDS = (
    "git status --short && git diff {path}",
    "make test 2>&1 | tail -40",
    "grep -rn {word} {path} | head",
    "pytest {path} -k {word}",
    "make lint",
)
RULES = "Check with `make lint` and `make test`. The code is in `src/`; read `docs/guide.md`.\n"


def generated(box: Sandbox, rng: random.Random) -> Iterator[str]:
    """Yield chats whose records are of the sizes and kinds that public transcripts have."""
    lines = [stores.entry(rng) for _ in range(2000)]
    words = re.findall("[a-z]{4,}", " ".join(lines))
    seconds = count(1_700_000_000)

    def row(kind: str, content: object, **more: object) -> dict[str, object]:
        at = datetime.fromtimestamp(next(seconds), UTC).isoformat()
        ids = {key: str(UUID(int=rng.getrandbits(128))) for key in ("uuid", "parentUuid")}
        usage = {"input_tokens": 5000, "cache_read_input_tokens": 17_000, "output_tokens": 90}
        message = {"role": kind, "content": content} | ({"usage": usage} if not more else {})
        place = {"cwd": str(box.project), "gitBranch": "main", "isSidechain": False}
        return {"type": kind, "timestamp": at, **ids, **place, "message": message, **more}

    def step(number: int) -> Iterator[dict[str, object]]:
        path = f"src/{rng.choice(words)}/{rng.choice(words)}.py"
        tool, arguments = "Read", {"file_path": str(box.project / path)}
        output, failed = "\n".join(rng.sample(lines, rng.randint(5, 100))), False
        if number % 3 == 0:
            command = rng.choice(COMMANDS).format(path=path, word=rng.choice(words))
            tool, arguments, failed = "Bash", {"command": command}, rng.random() < 0.1
            output += f"\nerror: no module named {rng.choice(words[:20])}" if failed else ""
        use = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output}
        yield row("assistant", [{"type": "text", "text": rng.choice(lines)}])
        yield row("assistant", [use])
        yield row("user", [result | {"is_error": failed}], toolUseResult={"stdout": output})

    while True:
        yield jsonl(*(each for number in range(CALLS_IN_A_CHAT) for each in step(number)))


def copied(box: Sandbox, transcripts: list[Path]) -> Iterator[str]:
    here = f'"cwd":{json.dumps(str(box.project))}'
    for path in cycle(transcripts):
        yield re.sub(r'"cwd": ?"[^"]*"', lambda _old: here, path.read_text("utf-8", "replace"))


def store(box: Sandbox, number: int, chat: str) -> Path:
    """Write a chat where its agent keeps it."""
    if '"type":"session_meta"' not in chat[:200]:
        return box.write(box.claude / f"chat{number}.jsonl", chat)
    own_id = re.sub(r'"id":"', f'"id":"{number}-', chat, count=1)
    return box.write(box.home / f".codex/sessions/2026/01/01/rollout-{number}.jsonl", own_id)


def cost(box: Sandbox, *command: str) -> tuple[float, float]:
    """Return a command's CPU seconds, and its peak memory in MiB."""
    process = subprocess.Popen(command, cwd=box.project, env=box.env, stdout=subprocess.DEVNULL)
    _pid, status, used = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def seconds(box: Sandbox, *command: str) -> float:
    return cost(box, *command)[0]


def the_usage(rounds: int, megabytes: int, transcripts: list[Path]) -> None:
    with filled(*USUAL) as box:
        box.write("CLAUDE.md", RULES)
        chats = copied(box, transcripts) if transcripts else generated(box, random.Random(1))
        size = number = 0
        while size < megabytes * 1_000_000:
            size += store(box, number, next(chats)).stat().st_size
            number += 1
        parsing = seconds(box, sys.executable, "-c", PARSING, str(box.home))
        first, peak = cost(box, *PROGRAM, "usage")
        report(f"first reading of {number} chats, against parsing", first, parsing)
        print(f"peak {peak:.0f} MiB")
        runs = (partial(seconds, box, *PROGRAM, name) for name in ("usage", "memory"))
        report("usage after that, against memory", *medians(3 * rounds, *runs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("transcripts", nargs="*", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    the_usage(arguments.rounds, arguments.megabytes, arguments.transcripts)
