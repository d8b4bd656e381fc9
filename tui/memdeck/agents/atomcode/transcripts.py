"""AtomCode's session logs: `.events` from 5.2 on, and `.jsonl` from 4.26 to 5.1."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memdeck.agents import jsonl
from memdeck.agents.atomcode.cut import INTRODUCTIONS
from memdeck.agents.events import ChatEvent, Loaded, Message, Speaker, ToolResult
from memdeck.agents.hooks import without_tags
from memdeck.agents.jsonl import JsonLines, Row
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.base.errors import MemdeckError
from memdeck.store.reading import first_json, listing, modified, read_text

_NEW, _OLD = ".events", ".jsonl"
_ROWS_BEFORE_THE_BLOCK = 50
_CUT_NOTICE = re.compile(
    r"^\[\.\.\.truncated, run /memory"
    r"|^Memory warning: (?!0 entries omitted to fit the budget; 0 )",
    re.MULTILINE,
)


class Logs(JsonLines):
    records_what_was_sent = True

    def __init__(self, sessions: Path) -> None:
        self._sessions = sessions

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        # This file names a project's bucket even after a rename, when its logs name the old folder.
        buckets = {read_text(folder / ".atomcode/local/id").strip(): folder for folder in folders}
        for chat in map(self.describe, _logs(self._sessions, since)):
            if chat.folder in folders:
                yield chat
            elif folder := buckets.get(chat.path.parent.name):
                yield chat._replace(folder=folder)

    def projects(self) -> list[Path]:
        """Return the folder that the newest log of each bucket names."""
        newest = {log.parent: log for log in sorted(_logs(self._sessions), key=modified)}
        return [chat.folder for chat in map(self.describe, newest.values()) if chat.folder]

    def recognises(self, row: Row) -> bool:
        match row:
            case {"header": {}} | {"event": {"kind": str()}} | {"user": str(), "turn_id": _}:
                return True
        return False

    def describe(self, path: Path) -> Chat:
        header = jsonl.first_row(path).get("header")
        folder = value_at(header, "cwd")
        if path.suffix == _OLD:
            folder = folder or value_at(first_json(path.with_suffix(".meta")), "working_dir")
        parent = value_at(first_json(path.with_suffix(".index")), "parent")
        is_subagent = value_at(header, "member") is not None or parent is not None
        chat = Chat(path.stem, path, modified(path), self.folder_named(folder), is_subagent)
        return chat._replace(parent=parent) if isinstance(parent, str) else chat

    def read(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        is_old = chat.path.suffix == _OLD
        taken_back = _TakenBack([] if is_old else jsonl.look_ahead(chat.path, cursor))
        inherited = 0
        for row in jsonl.rows(chat.path, cursor):
            match row:
                case {"header": dict(header)}:
                    count = header.get("inherited")
                    inherited = count if isinstance(count, int) else 0
                    # An empty memory block is not logged.
                    yield Loaded(jsonl.time_of(header.get("created_at")), "")
                case {"event": dict(event)}:
                    at = jsonl.time_of(row.get("at"))
                    yield from _loaded(event, at)
                    if inherited > 0:
                        inherited -= 1  # A fork repeats its parent's events.
                    elif not taken_back.covers(row.get("seq"), event.get("turn")):
                        yield from _events(event, at)
                case {"user": str(text), "turn_id": _} if not row.get("undone"):
                    at = jsonl.time_of(row.get("ts"))
                    yield Message(at, Speaker.PERSON, without_tags(text))
                    yield from _tools_of_turn(row, at)
                    if isinstance(answer := row.get("assistant"), str):
                        yield Message(at, Speaker.ASSISTANT, answer)


class _TakenBack:
    """The rows that the person rewound or undid."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rewound: list[range] = []
        self._undone_at: dict[int, int] = {}
        """Maps a turn to the row that undid it."""
        for row in rows:
            match row.get("seq"), row.get("event"):
                case _, {"kind": "rewound", "scope": "Code"}:
                    pass
                case int(seq), {"kind": "rewound", "to": int(to)}:
                    self._rewound.append(range(to, seq))
                case int(seq), {"kind": "interrupted", "turn": int(turn), "undone": True}:
                    self._undone_at[turn] = seq

    def covers(self, seq: object, turn: object) -> bool:
        if not isinstance(seq, int):
            return False
        is_undone = isinstance(turn, int) and seq < self._undone_at.get(turn, seq)
        return is_undone or any(seq in span for span in self._rewound)


def _loaded(event: Row, at: float | None) -> Iterator[Loaded]:
    match event:
        case {"kind": "injected", "origin": "memory", "text": str(text)}:
            yield Loaded(at, text, was_cut=bool(_CUT_NOTICE.search(text)))


def _events(event: Row, at: float | None) -> Iterator[ChatEvent]:
    match event:
        case {"kind": "user_message", "text": str(text)}:
            yield Message(at, Speaker.PERSON, without_tags(text))
        case {"kind": "assistant_message", "text": str(text)}:
            yield Message(at, Speaker.ASSISTANT, text)
        case {"kind": "tool_started", "call": dict(call)}:
            yield jsonl.tool_call(at, call.get("id"), call.get("name"), call.get("arguments"))
        case {"kind": "tool_result_logged", "call_id": str(call_id), "content": str(output)}:
            yield ToolResult(at, call_id, output, bool(event.get("is_error")))
        case {"kind": "usage", "usage": dict(counts)}:
            yield from jsonl.usage(at, [counts.get("prompt")], counts.get("cached"))


def _tools_of_turn(row: Row, at: float | None) -> Iterator[ChatEvent]:
    """Yield the calls and results that a row of the older format lists. They have no ids there."""
    tools = row.get("tools")
    for number, tool in enumerate(tools if isinstance(tools, list) else []):
        if isinstance(tool, dict) and isinstance(output := tool.get("result"), str):
            call_id = f"{row['turn_id']}.{number}"
            yield jsonl.tool_call(at, call_id, tool.get("name"), tool.get("args"))
            yield ToolResult(at, call_id, output, bool(tool.get("is_error")))


def rules_shown(sessions: Path) -> str | None:
    """Return the loading rules, if the logs of any project leave no doubt."""
    logs = _logs(sessions)
    if logs and (block := _memory_block(max(logs, key=modified))):
        second_line = block.partition("\n")[2].partition("\n")[0]
        return {line: rules for rules, line in INTRODUCTIONS.items()}.get(second_line, "5.2")
    return "5.2" if any(log.suffix == _NEW for log in logs) else None


def has_old_log(sessions: Path) -> bool:
    return any(log.suffix == _OLD for log in _logs(sessions))


def _memory_block(log: Path) -> str:
    with suppress(MemdeckError):
        for row in jsonl.rows(log, Cursor(limit=_ROWS_BEFORE_THE_BLOCK)):
            for loaded in _loaded(jsonl.json_object(row.get("event")) or {}, None):
                return loaded.text
    return ""


def _logs(sessions: Path, since: float = 0) -> list[Path]:
    buckets = (bucket.path for bucket in listing(sessions))
    return jsonl.files_in(buckets, _NEW, _OLD, since=since)
