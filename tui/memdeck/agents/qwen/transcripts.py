"""Qwen Code's chats: a tree of rows, in which a rewind leaves a dead branch."""

from collections.abc import Iterator
from pathlib import Path

from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import (
    Message,
    Row,
    Rows,
    Speaker,
    Transcripts,
    files_in,
    texts_in,
    without_tags,
)

_TAGS = ("qwen:user-prompt-submit-context", "system-reminder")


class QwenChats(Transcripts):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self) -> list[Path]:
        return files_in([self._folder], ".jsonl")

    def recognises(self, row: Row) -> bool:
        return isinstance(value_at(row, "message", "parts"), list)

    def messages(self, rows: Rows) -> Iterator[Message]:
        dead = _dead_branches(rows)
        commands: dict[str, str] = {}
        for row in (row for row in rows if str(row.get("uuid")) not in dead):
            match row:
                case {"type": "user", "message": {"parts": [*parts]}}:
                    if row.get("provenance", "real_user") == "real_user":
                        texts = (without_tags(text, _TAGS) for text in texts_in(parts, None))
                        yield Message(Speaker.PERSON, "\n".join(texts).strip())
                case {"type": "assistant", "message": {"parts": [*parts]}}:
                    yield from (Message(Speaker.AGENT, text) for text in texts_in(parts, None))
                    for call in (value_at(part, "functionCall") for part in parts):
                        if isinstance(command := value_at(call, "args", "command"), str):
                            commands[str(call.get("id"))] = command
                case {"type": "tool_result", "toolCallResult": {"callId": str(call)} as result}:
                    command = commands.pop(call, "")
                    if command and result.get("status") == "error":
                        output = value_at(result, "resultDisplay", "output") or ""
                        yield Message(Speaker.FAILED_COMMAND, f"{command}\n{output}")
                    else:
                        yield Message(Speaker.COMMAND, command)


def _dead_branches(rows: Rows) -> set[str]:
    """The rows that are not on the way back from the last one."""
    parents = {str(row["uuid"]): str(row.get("parentUuid")) for row in rows if "uuid" in row}
    at = next(reversed(parents), None)
    while at in parents:
        at = parents.pop(at)
    return set(parents)
