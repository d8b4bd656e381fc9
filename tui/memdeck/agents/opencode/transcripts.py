"""OpenCode's chats, which are all in one SQLite database.

That also holds the person's logins, so only the tables of sessions, messages and parts are read.
"""

import os
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

from memdeck.agents import jsonl
from memdeck.agents.events import ChatEvent, Message, Speaker, ToolResult
from memdeck.agents.hooks import without_tags
from memdeck.agents.jsonl import Row
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import Chat, Cursor, Transcripts
from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.text.refusals import cannot_read

_WAIT_SECONDS = 1
_SESSIONS = "SELECT id, directory, parent_id, time_updated FROM session WHERE time_updated >= ?"
# After an undo, `revert` names the first message that was taken back. Ids ascend with time.
_PARTS = """
    SELECT part.rowid, part.time_created, part.time_updated, message.data,
        CASE WHEN length(part.data) <= :longest THEN part.data END
    FROM part
    JOIN message ON message.id = part.message_id
    JOIN session ON session.id = part.session_id
    WHERE part.session_id = :chat AND part.rowid > :position
        AND coalesce(message.id < json_extract(session.revert, '$.messageID'), TRUE)
    ORDER BY part.rowid LIMIT :most
"""
# `opencode run` puts quotes round a prompt that has spaces.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)


class Sessions(Transcripts):
    def __init__(self, database: Path) -> None:
        self._database = database

    def all(self, since: float = 0) -> Iterator[Chat]:
        """List the chats of every project. A database that cannot be read has none."""
        folder_named = cache(jsonl.folder_named)
        with suppress(MemdeckError):
            for name, folder, parent, updated in self._select(_SESSIONS, [since * 1000]):
                at, is_subagent = jsonl.time_of(updated) or 0, parent is not None
                yield Chat(
                    str(name),
                    self._database,
                    at,
                    folder_named(folder),
                    is_subagent,
                    shares_path=True,
                    parent=str(parent or ""),
                )

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        return (chat for chat in self.all(since) if chat.folder in folders)

    def read(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        values = {
            "chat": chat.id,
            "position": cursor.position,
            "most": -1 if cursor.limit is None else cursor.limit,
            "longest": limits.TRANSCRIPT_ROW_BYTES,
        }
        for number, created, updated, *texts in self._select(_PARTS, values):
            cursor.position = number
            message, part = map(jsonl.json_object, texts)
            if message is None or part is None:
                cursor.skipped += 1
            else:
                yield from _events(message, part, jsonl.time_of(created), jsonl.time_of(updated))

    def _select(self, query: str, values: Any) -> Iterator[Any]:
        if not os.path.isfile(self._database):
            raise cannot_read(self._database, FileNotFoundError(2, os.strerror(2)))
        address = f"{self._database.as_uri()}?mode=ro"
        try:
            with closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)) as connection:
                connection.text_factory = lambda raw: raw.decode(errors="replace")
                yield from connection.execute(query, values)
        except sqlite3.Error as error:
            raise cannot_read(self._database, ValueError(error)) from None


def _events(
    message: Row, part: Row, began: float | None, ended: float | None
) -> Iterator[ChatEvent]:
    match part:
        case {"type": "text", "text": str(text)}:
            # OpenCode wrote these itself: an attached file, a reminder or a compaction's summary.
            if part.get("synthetic") or part.get("ignored") or message.get("summary") is True:
                return
            if message.get("role") == "user":
                yield Message(began, Speaker.PERSON, without_tags(_unquoted(text)))
            else:
                yield Message(began, Speaker.ASSISTANT, text)
        case {"type": "tool", "state": dict(state)}:
            call = jsonl.tool_call(began, part.get("callID"), part.get("tool"), state.get("input"))
            yield call
            if state.get("status") in ("completed", "error"):
                output = str(state.get("output") or state.get("error") or "")
                failed = state["status"] == "error" or value_at(state, "metadata", "exit")
                yield ToolResult(ended, call.id, output, bool(failed))
        case {"type": "step-finish", "tokens": dict(tokens)}:
            read, written = (value_at(tokens, "cache", key) for key in ("read", "write"))
            yield from jsonl.usage(began, [tokens.get("input"), read, written], read)


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].replace('\\"', '"') if quoted else text
