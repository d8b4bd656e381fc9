"""The shell commands of a chat, each joined with its result."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memdeck.agents.events import ChatEvent, Message, ToolCall, ToolResult
from memdeck.chats.finding import encodable


class CommandRun(NamedTuple):
    at: float | None
    command: str
    output: str
    failed: bool


def messages_and_commands(events: Iterable[ChatEvent]) -> Iterator[Message | CommandRun]:
    """Yield each message, and each command at the moment when it ended."""
    running: dict[str, str] = {}
    for event in events:
        if isinstance(event, Message):
            yield event
        elif isinstance(event, ToolCall) and event.command:
            running[event.id] = event.command
        elif isinstance(event, ToolResult) and (command := running.pop(event.call_id, "")):
            yield CommandRun(event.at, encodable(command), encodable(event.output), event.failed)
