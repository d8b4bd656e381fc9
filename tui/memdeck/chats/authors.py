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
from memdeck.chats.reading import ProjectChats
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
    by_git = _checked_out([change for change in changes if _path(change) not in writers])
    authors = {}
    for change in changes:
        path = _path(change)
        if chat := writers.get(path):
            authors[path] = f"{chat.agent} {excerpt(chat.id, 80)}"
        else:
            authors[path] = GIT if path in by_git else _named_origin(change)
    return authors


def _path(change: OutsideChange) -> Path:
    return change.after.source.path


def _writing_chats(chats: ProjectChats, changes: Sequence[OutsideChange]) -> dict[Path, Chat]:
    """Map each changed file to the newest chat with a tool call that holds the change's clue."""
    sought = {}
    for change in changes:
        if len(clue := _clue(change)) >= _SHORTEST_CLUE:
            # A call's arguments are searched as JSON, so the clue is escaped in the same way.
            sought[_path(change)] = (_as_json(clue)[1:-1], change.since - _SLACK_SECONDS)
    if not sought:
        return {}

    writers: dict[Path, Chat] = {}
    earliest = min(since for _clue, since in sought.values())
    for chat in chats.all(earliest)[:_CHATS_SEARCHED]:
        calls = _latest_calls(chats, chat)
        for path, (clue, since) in sought.items():
            if path not in writers and any(at >= since and clue in text for at, text in calls):
                writers[path] = chat
        if len(writers) == len(sought):
            break
    return writers


def _clue(change: OutsideChange) -> str:
    """Return the start of the longest line that came or went, or a deleted file's name."""
    if not change.after.exists:
        return change.before.source.path.name
    sides = (change.before, change.after)
    old, new = ({line.strip("-* \t\r") for line in side.text.split("\n")} for side in sides)
    added, removed = new - old, old - new
    return max(added or removed, key=len, default="")[:_LONGEST_CLUE]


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
    """Return the files that git wrote. Git is asked once for all with one `since`."""
    by_last_seen: defaultdict[float, dict[Path, float | None]] = defaultdict(dict)
    for _before, after, since in changes:
        by_last_seen[since][after.source.path] = after.modified if after.exists else None
    return {path for since, files in by_last_seen.items() for path in git.checked_out(files, since)}


def _named_origin(change: OutsideChange) -> str:
    """Return the chat that a topic file's frontmatter newly names as its origin."""
    for session in _ORIGIN.findall(change.after.text[:2000]):
        if session not in change.before.text:
            return f"{change.after.source.agent} {session}"
    return ""
