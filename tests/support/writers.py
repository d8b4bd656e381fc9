"""One writer for the concurrency test: `writers.py KIND NAME COUNT`, run in the project."""

import asyncio
import fcntl
import json
import os
import select
import subprocess
import sys
import time
from hashlib import sha256
from pathlib import Path

PROGRAM = [sys.executable, "-m", "memdeck"]
MEMORY = Path(".atomcode/memory.md")


def text(name, number):
    """Unrelated to every other, so that none is taken for a repeat."""
    digits = (
        sha256(f"{name}{number}".encode())
        .hexdigest()
        .translate(str.maketrans("0123456789", "ghijklmnop"))
    )
    return " ".join(digits[at : at + 7] for at in range(0, 28, 7))


def command(name, count):
    for number in range(count):
        subprocess.run(
            [*PROGRAM, "remember", text(name, number)], check=True, stdout=subprocess.DEVNULL
        )


def hook(name, count):
    """A session's end writes its notes to its summary."""
    for number in range(count):
        with open(f".memories/session/notes-{name}.md", "a") as notes:
            notes.write(f"- progress: {text(name, number)}\n")
        event = json.dumps({"hook_event_name": "PreCompact", "session_id": name})
        subprocess.run([*PROGRAM, "hook", "claude"], input=event.encode(), check=True)


def server(name, count):
    from mcp import Client, StdioServerParameters

    async def run():
        program = StdioServerParameters(
            command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=dict(os.environ)
        )
        async with Client(program) as client:
            for number in range(count):
                result = await client.call_tool("remember", {"text": text(name, number)})
                assert not result.is_error, result

    asyncio.run(run())


def locking(name, number):
    """Reads, rewrites and renames under AtomCode's lock, as AtomCode does."""
    with open(MEMORY.parent / ".memory-locks/memory.md.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        temp = MEMORY.with_name("agent.tmp")
        temp.write_text(f"{MEMORY.read_text()}- {text(name, number)}\n")
        temp.replace(MEMORY)


def appending(name, number):
    with MEMORY.open("a") as file:
        file.write(f"- {text(name, number)}\n")


def rival(write, name, pause):
    """Writes until its input closes, then prints how often it did."""
    number = 0
    while not select.select([sys.stdin], [], [], 0)[0]:
        write(name, number)
        number += 1
        time.sleep(pause)
    print(number)


if __name__ == "__main__":
    kind, name, amount = sys.argv[1:]
    if kind in ("locking", "appending"):
        rival(globals()[kind], name, float(amount))
    else:
        globals()[kind](name, int(amount))
