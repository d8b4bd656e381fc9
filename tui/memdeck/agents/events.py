"""What happens in a chat, in the same terms for every agent.

Each event starts with `at`, its time in seconds, or `None` if the agent did not record one.
"""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Speaker(StrEnum):
    PERSON = "person"
    ASSISTANT = "assistant"


class Message(NamedTuple):
    """Words of the person or the assistant, without what the agent added to them."""

    at: float | None
    speaker: Speaker
    text: str


class ToolCall(NamedTuple):
    at: float | None
    id: str
    name: str
    arguments: Mapping[str, object]
    command: str = ""
    """The shell command, if the tool runs one."""
    files: tuple[str, ...] = ()
    """The files that the tool reads or writes, as the call spells them."""
    invokes: str = ""
    """The name of the skill, command or subagent that the tool starts."""


class SlashCommand(NamedTuple):
    """A command or a skill that the person started by its name."""

    at: float | None
    name: str


class ToolResult(NamedTuple):
    at: float | None
    call_id: str
    output: str
    failed: bool


class Usage(NamedTuple):
    """The size of one request to the model, as its provider counted it."""

    at: float | None
    input_tokens: int
    cached_tokens: int
    """The part of `input_tokens` that was read from the provider's cache."""


class Loaded(NamedTuple):
    """Instructions and memory that the model received.

    Unless it is `on_demand`, this is all that the chat starts with, and it replaces any earlier
    such event. Its text can be compared with `Agent.recorded_part`.
    """

    at: float | None
    text: str
    paths: tuple[Path, ...] = ()
    """The files that the text came from, where the record names them."""
    on_demand: bool = False
    was_cut: bool = False
    """Whether the record says that the agent left out some of the text."""


ChatEvent = Message | ToolCall | SlashCommand | ToolResult | Usage | Loaded
