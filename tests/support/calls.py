"""Chats in which Claude Code calls tools."""

import time
from datetime import UTC, datetime
from itertools import count

from sandbox import jsonl

DAY = 86_400
_moments = count()


def call(tool, output="", failed=False, **arguments):
    return tool, arguments, output, failed


def ran(command, output="", failed=False):
    return call("Bash", output, failed, command=command)


def rows(box, calls, days_ago=1, tokens=20_000, **fields):
    for tool, arguments, output, failed in calls:
        number = next(_moments)
        at = datetime.fromtimestamp(time.time() - days_ago * DAY + number / 100, UTC).isoformat()
        common = {"cwd": str(box.project), "timestamp": at, **fields}
        use = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": arguments}
        counts = {"input_tokens": tokens - 15_000, "cache_read_input_tokens": 15_000}
        yield {"type": "assistant", "message": {"content": [use], "usage": counts}, **common}
        result = {"tool_use_id": f"t{number}", "content": output, "is_error": failed}
        content = [{"type": "tool_result", **result}]
        yield {"type": "user", "message": {"content": content}, **common}


def chat(box, name, *calls, **options):
    return box.write(box.claude / f"{name}.jsonl", jsonl(*rows(box, calls, **options)))


def chats(box, number, *calls, name="chat"):
    for each in range(number):
        chat(box, f"{name}{each}", *calls)
