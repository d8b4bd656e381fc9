"""Qwen Code's chats. Each is a tree of rows, in which a rewind leaves a dead branch."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from memdeck.agents import jsonl
from memdeck.agents.events import ChatEvent, Message, SlashCommand, Speaker, ToolResult
from memdeck.agents.hooks import without_tags
from memdeck.agents.jsonl import JsonLines, Row, texts_in
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.store.reading import listing, modified

_TAGS = ("qwen:user-prompt-submit-context", "system-reminder")


class QwenChats(JsonLines):
    def __init__(self, filed_under: Callable[[Path], Path]) -> None:
        """`filed_under` gives Qwen Code's own folder for a working directory."""
        self._filed_under = filed_under

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        for folder in folders:
            store = self._filed_under(folder)
            subagents = (item.path for item in listing(store / "subagents"))
            files = jsonl.files_in([store / "chats", *subagents], ".jsonl", since=since)
            yield from jsonl.started_in(map(self.chat_in, files), folder)

    def folders_in(self, store: Path, most: int) -> set[Path]:
        """Return where the newest chats under one slug were started."""
        return self.folders_of(jsonl.files_in([store / "chats"], ".jsonl"), most)

    def recognises(self, row: Row) -> bool:
        return isinstance(value_at(row, "message", "parts"), list)

    def describe(self, path: Path) -> Chat:
        folder = self.folder_named(jsonl.first_row(path, "cwd", "message").get("cwd"))
        is_subagent = path.parent.parent.name == "subagents"
        parent = path.parent.name if is_subagent else ""
        return Chat(path.stem, path, modified(path), folder, is_subagent, parent=parent)

    def read(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        dead = _dead_branches(jsonl.look_ahead(chat.path, cursor))
        for row in jsonl.rows(chat.path, cursor):
            if str(row.get("uuid")) not in dead:
                yield from _events(row)


def _events(row: Row) -> Iterator[ChatEvent]:
    at = jsonl.time_of(row.get("timestamp"))
    match row:
        case {"type": "user", "message": {"parts": [*parts]}}:
            if row.get("provenance", "real_user") == "real_user":
                texts = (without_tags(text, _TAGS) for text in texts_in(parts, None))
                yield Message(at, Speaker.PERSON, "\n".join(texts).strip())
        case {"type": "assistant", "message": {"parts": [*parts]}}:
            if isinstance(counts := row.get("usageMetadata"), dict):
                inputs = [counts.get("promptTokenCount")]
                yield from jsonl.usage(at, inputs, counts.get("cachedContentTokenCount"))
            for part in parts:
                match part:
                    case {"functionCall": dict(call)}:
                        name, arguments = call.get("name"), call.get("args")
                        yield jsonl.tool_call(at, call.get("id"), name, arguments)
                    case {"text": str(text)} if not part.get("thought"):
                        yield Message(at, Speaker.ASSISTANT, text)
        case {"type": "tool_result", "toolCallResult": {"callId": str(call_id)} as result}:
            # A call that the person cancelled never ran to its end, so it has no result.
            if result.get("status") != "cancelled":
                yield _result(at, call_id, result, value_at(row, "message", "parts"))
        case {"subtype": "slash_command", "systemPayload": {"rawCommand": str(typed)}}:
            yield SlashCommand(at, typed.removeprefix("/").partition(" ")[0])


def _result(at: float | None, call_id: str, result: Row, parts: object) -> ToolResult:
    shown, sent = result.get("resultDisplay"), jsonl.function_response(parts)
    output = shown if isinstance(shown, str) else value_at(shown, "output")
    is_bad_exit = sent.startswith("Command: ") and jsonl.reports_bad_exit(sent)
    failed = result.get("status") == "error" or value_at(shown, "exitCode") or is_bad_exit
    return ToolResult(at, call_id, str(output or sent), bool(failed))


def _dead_branches(rows: Iterable[Row]) -> set[str]:
    """Return the ids of the rows that are not ancestors of the last one."""
    parents = {str(row["uuid"]): str(row.get("parentUuid")) for row in rows if "uuid" in row}
    current = next(reversed(parents), None)
    while current in parents:
        current = parents.pop(current)
    return set(parents)
