"""Telling who made a change from outside."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.store import git
from memdeck.store.history import GIT
from memdeck.store.plan import Revision
from memdeck.store.reading import modified, open_plain
from memdeck.text.display import excerpt

if TYPE_CHECKING:
    from memdeck.project.workspace import Workspace

_SLACK_SECONDS = 5
_CHATS_SEARCHED = 5
_TAIL_BYTES = 2 << 20
_TOOL_CALL = re.compile(rb'"(?:tool_use|tool_calls?|function_call|functionCall|custom_tool_call)"')


def author_of(workspace: Workspace, revision: Revision, since: float) -> str:
    before, after = revision
    source, chat = after.source, _chat_that_wrote(workspace, revision, since)
    if git.checked_out({source.path: after.modified if after.exists else None}, since):
        return chat or GIT
    named = set(re.findall(r"(?m)^\s*originSessionId: *([\w-]{1,80})", after.text[:2000]))
    fresh = [f"{source.agent} {name}" for name in named if name not in before.text]
    return chat or next(iter(fresh), "")


def _chat_that_wrote(workspace: Workspace, revision: Revision, since: float) -> str:
    """One with a tool call that holds a line that came or went, or that names a deleted file."""
    before, after = revision
    old, new = ({line.strip("-* \t\r") for line in d.text.split("\n")} for d in revision)
    line = (
        max(new - old or old - new, key=len, default="")[:60]
        if after.exists
        else before.source.path.name
    )
    spellings = {
        json.dumps(line, ensure_ascii=each)[1:-1].encode(errors="replace") for each in (True, False)
    }
    readers = ((name, workspace.agent(name).transcripts()) for name in workspace.view.loads)
    chats = [
        (modified(chat), name, chat) for name, reader in readers if reader for chat in reader.find()
    ]
    for at, name, chat in sorted(chats, reverse=True)[:_CHATS_SEARCHED] if len(line) > 3 else ():
        rows = _last_rows(chat) if at >= since - _SLACK_SECONDS else []
        if any(_TOOL_CALL.search(row) for row in rows if any(s in row for s in spellings)):
            return f"{name} {excerpt(chat.stem, 80)}"
    return ""


def _last_rows(chat: Path) -> list[bytes]:
    with suppress(OSError), open_plain(chat) as file:
        file.seek(max(0, os.path.getsize(chat) - _TAIL_BYTES))
        return file.read(_TAIL_BYTES).split(b"\n")
    return []
