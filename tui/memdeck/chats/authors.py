"""Telling who changed a file outside memdeck: a chat, git, or nobody known."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memdeck.agents.events import ToolCall
from memdeck.agents.transcripts import Chat
from memdeck.base.errors import MemdeckError
from memdeck.chats.finding import ProjectChats
from memdeck.store import git
from memdeck.store.history import GIT
from memdeck.store.journal import OutsideChange
from memdeck.text.display import excerpt

_SLACK_SECONDS = 5
# A hook waits for the answer, so only the end of the newest chats is read.
_CHATS_SEARCHED = 10
_SHORTEST_CLUE, _LONGEST_CLUE = 4, 60
_ORIGIN = re.compile(r"^\s*originSessionId: *([\w-]{1,80})", re.MULTILINE)


def authors_of(chats: ProjectChats, changes: Sequence[OutsideChange]) -> dict[Path, str]:
    """Return the author of each file's change, or "". No chat is read more than once."""
    writers = _writing_chats(chats, changes)
    by_git = _checked_out([change for at, change in enumerate(changes) if at not in writers])
    authors = {}
    for at, change in enumerate(changes):
        path = change.after.source.path
        if chat := writers.get(at):
            authors[path] = f"{chat.agent} {excerpt(chat.id, 80)}"
        else:
            authors[path] = GIT if path in by_git else _named_origin(change)
    return authors


def _writing_chats(chats: ProjectChats, changes: Sequence[OutsideChange]) -> dict[int, Chat]:
    """Return, by a change's index, the newest chat with a tool call that holds its clue."""
    sought = {}
    for at, change in enumerate(changes):
        if len(clue := _clue(change)) >= _SHORTEST_CLUE:
            sought[at] = (_as_json(clue)[1:-1], change.since - _SLACK_SECONDS)
    if not sought:
        return {}

    writers: dict[int, Chat] = {}
    earliest = min(since for _clue, since in sought.values())
    for chat in chats.all(earliest)[:_CHATS_SEARCHED]:
        calls = _latest_calls(chats, chat)
        for at, (clue, since) in sought.items():
            if at not in writers and any(when >= since and clue in text for when, text in calls):
                writers[at] = chat
        if len(writers) == len(sought):
            break
    return writers


def _clue(change: OutsideChange) -> str:
    """Return the start of the longest line that came or went, or a deleted file's name."""
    if not change.after.exists:
        return change.before.source.path.name
    sides = (change.before, change.after)
    old, new = ({line.strip("-* \t\r") for line in side.text.split("\n")} for side in sides)
    return max(new - old or old - new, key=len, default="")[:_LONGEST_CLUE]


def _latest_calls(chats: ProjectChats, chat: Chat) -> list[tuple[float, str]]:
    """Return the time and the arguments of each tool call near a chat's end."""
    calls = []
    with suppress(MemdeckError):
        for event in chats.latest_events(chat):
            if isinstance(event, ToolCall):
                calls.append((event.at or chat.modified, _as_json(event.arguments)))
    return calls


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _checked_out(changes: Sequence[OutsideChange]) -> set[Path]:
    """Return the files that git wrote. It is asked once for all that were last seen together."""
    seen_at: defaultdict[float, dict[Path, float | None]] = defaultdict(dict)
    for _before, after, since in changes:
        seen_at[since][after.source.path] = after.modified if after.exists else None
    return {path for since, files in seen_at.items() for path in git.checked_out(files, since)}


def _named_origin(change: OutsideChange) -> str:
    """Return the chat that a topic file's frontmatter newly names as its origin."""
    for session in _ORIGIN.findall(change.after.text[:2000]):
        if session not in change.before.text:
            return f"{change.after.source.agent} {session}"
    return ""
