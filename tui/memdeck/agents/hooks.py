"""An agent's hook protocol. The defaults are the shape that most agents share."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple

from memdeck.agents.load import Unit
from memdeck.base.errors import MemdeckError
from memdeck.text.encoding import utf16_length

TAG = "memdeck-memory"
"""Wraps what a hook adds, so that it is not later taken for the person's words."""
_ROOM_FOR_WRAPPER = 600
_PASS_IT_ON = "The person cannot see this. Tell them of the proposals once, in one line.\n"


class EventKind(Enum):
    START = auto()
    PROMPT = auto()
    COMPACTION = auto()
    STOP = auto()
    """The agent has finished a turn."""
    END = auto()


class Event(NamedTuple):
    """What an agent tells a hook."""

    kind: EventKind | None
    name: str
    """As the agent calls it."""
    session: str = ""
    prompt: str = ""
    transcript: str = ""
    folder: str = ""
    cause: str = ""
    """Why a session starts again, such as `compact`. Empty for a new one."""


class Cap(NamedTuple):
    """How much context an agent accepts from a hook, as that agent counts."""

    size: int
    unit: Unit = Unit.CHARS
    measure: Callable[[str], int] = utf16_length

    @property
    def chinese_chars(self) -> float:
        """How many Chinese characters fit, by which caps in different units can be compared."""
        return self.size / self.measure("字")

    @property
    def room(self) -> int:
        """The size that is left for memory beside the wrapper and the session line."""
        return self.size - _ROOM_FOR_WRAPPER


class Hooks:
    """Reads an agent's hook events, and writes the answers to them."""

    events: ClassVar[Mapping[str, EventKind]] = {
        "SessionStart": EventKind.START,
        "UserPromptSubmit": EventKind.PROMPT,
        "PreCompact": EventKind.COMPACTION,
        "Stop": EventKind.STOP,
        "SessionEnd": EventKind.END,
    }
    cap: ClassVar[Cap] = Cap(10_000)
    shows_notices: ClassVar[bool] = False
    """Whether the agent shows the person a `systemMessage`. If not, its model passes one on."""

    def parse(self, raw: bytes) -> Event:
        """Return the event in a hook's input."""
        try:
            payload = json.loads(raw)
        except (ValueError, RecursionError):
            payload = None
        if not isinstance(payload, dict):
            raise MemdeckError("the event is not a JSON object")
        return self.event(payload)

    def event(self, payload: Mapping[str, Any]) -> Event:
        name = text_in(payload, "hook_event_name", "hookEventName")
        cause = text_in(payload, "source")
        return Event(
            self.events.get(name),
            name,
            text_in(payload, "session_id", "sessionId"),
            text_in(payload, "prompt"),
            text_in(payload, "transcript_path", "transcriptPath"),
            _plain_folder(text_in(payload, "cwd")),
            "" if cause in ("startup", "new") else cause,
        )

    def render(self, event: Event, context: str) -> str:
        """Return what a hook prints for the agent to add `context` to the chat."""
        return json.dumps(self.output(event, wrapped(context)))

    def render_with_notice(self, event: Event, context: str, notice: str) -> str:
        """Return what a hook prints to add `context`, and to tell the person of proposals."""
        if not self.shows_notices:
            return self.render(event, context + _PASS_IT_ON)
        return json.dumps(self.output(event, wrapped(context)) | {"systemMessage": notice})

    def output(self, event: Event, context: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}


class BothForms(Hooks):
    """Gives the context at the top level too, for hooks that more than one program runs."""

    def output(self, event: Event, context: str) -> dict[str, Any]:
        return super().output(event, context) | {"additionalContext": context}


def _plain_folder(folder: str) -> str:
    """Remove Windows' extended prefix, which would make one folder two projects."""
    return folder.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")


def wrapped(context: str) -> str:
    # Memory text must not be able to close the wrapper that marks it as injected.
    return f"<{TAG}>\n{context.replace(f'</{TAG}', f'‹/{TAG}')}</{TAG}>"


def without_tags(text: str, tags: Iterable[str] = ()) -> str:
    """Remove what memdeck and the agent wrap in these tags. Any other `<word>` is the person's."""
    if "<" not in text:  # Most prompts have no tag, and need not wait for the pattern.
        return text.strip()
    names = "|".join(map(re.escape, (TAG, *tags)))
    opening = re.compile(rf"<({names})(?: [^<>]{{0,200}})?>")
    kept: list[str] = []
    done = 0
    while tag := opening.search(text, done):
        closing = f"</{tag[1]}>"
        # Wrapped text may hold a closing tag of its own, so the last one counts. Reminders are
        # the exception: they come on both sides of the person's words.
        find = text.find if tag[1].endswith("reminder") else text.rfind
        end = find(closing, tag.end())
        if end < 0:
            break
        kept.append(text[done : tag.start()])
        done = end + len(closing)
    return ("".join(kept) + text[done:]).strip()


def lines_within(lines: Sequence[str], room: int, measure: Callable[[str], int]) -> int:
    """Return how many whole lines fit."""
    return sum(end <= room for end in accumulate(measure(line) + 1 for line in lines))


def text_in(payload: Mapping[str, Any], *keys: str) -> str:
    """Return the first string under one of these keys, in a form that UTF-8 can hold."""
    found: str = next((payload[key] for key in keys if isinstance(payload.get(key), str)), "")
    return found.encode(errors="replace").decode()
