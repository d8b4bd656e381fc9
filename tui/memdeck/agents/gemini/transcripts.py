"""Gemini CLI's chats. Each is a log, in which a later row can replace or take back a message."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from memdeck.agents import jsonl
from memdeck.agents.events import ChatEvent, Loaded, Message, SlashCommand, Speaker, ToolResult
from memdeck.agents.hooks import without_tags
from memdeck.agents.jsonl import JsonLines, Row, texts_in
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.store.reading import listing, modified

_TAGS = ("session_context", "hook_context")
_SLASH_COMMAND = re.compile(r"/([\w:-]+)(?:\s|\Z)")
_CONTEXT_FILE = re.compile(r"^--- Context from: (.+) ---$", re.MULTILINE)
_FRAME = re.compile(
    r"^(?:--- (?:End of )?(?:Context from|File): .+ ---|</?(?:project|extension)_context>)$\n?",
    re.MULTILINE,
)


class GeminiChats(JsonLines):
    records_what_was_sent = True
    spaces_exactly = False
    records_slash_commands = True

    def __init__(self, filed_under: Callable[[Path], Path | None]) -> None:
        """`filed_under` gives Gemini CLI's own folder for a working directory, if it has one."""
        self._filed_under = filed_under

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        for folder in folders:
            if store := self._filed_under(folder):
                subagents = (item.path for item in listing(store / "chats"))
                for path in jsonl.files_in([store / "chats", *subagents], ".jsonl", since=since):
                    yield self.chat_in(path)._replace(folder=folder)

    def recognises(self, row: Row) -> bool:
        return "projectHash" in row or row.get("type") == "gemini"

    def describe(self, path: Path) -> Chat:
        header = jsonl.first_row(path)
        name = str(header.get("sessionId") or path.stem)
        is_subagent = header.get("kind") == "subagent"
        parent = path.parent.name if is_subagent else ""
        return Chat(name, path, modified(path), is_subagent=is_subagent, parent=parent)

    def read(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        standing = _standing_rows(jsonl.look_ahead(chat.path, cursor))
        for number, row in enumerate(jsonl.rows(chat.path, cursor)):
            # Some releases log the first message only as the start of a list.
            match row:
                case {"$set": {"messages": [{"type": "user"} as first, *_]}}:
                    yield from _loaded(first)
                case _ if standing(number):
                    yield from _events(row)


def _standing_rows(rows: Iterable[Row]) -> Callable[[int], bool]:
    """Return a test of whether the row with a number is neither replaced nor taken back."""
    latest: dict[str, int] = {}
    count = 0
    for count, row in enumerate(rows, 1):
        match row:
            case {"$rewindTo": str(first_lost)}:
                # A message that is not here lies before the cursor, so all of these go.
                while latest and latest.popitem()[0] != first_lost:
                    pass
            case {"id": str(name), "type": str()}:
                latest[name] = count - 1
    numbers = set(latest.values())
    # Rows may have been added since this look at the file.
    return lambda number: number in numbers or number >= count


def _events(row: Row) -> Iterator[ChatEvent]:
    at = jsonl.time_of(row.get("timestamp"))
    if row.get("type") == "user":
        yield from _loaded(row)
        # `displayContent` is what was typed, before the files that it names were added.
        texts = texts_in(row.get("displayContent") or row.get("content"), None)
        text = "\n".join(without_tags(text, _TAGS) for text in texts).strip()
        if command := _SLASH_COMMAND.match(text):
            yield SlashCommand(at, command[1])
        elif text:
            yield Message(at, Speaker.PERSON, text)
    elif row.get("type") == "gemini":
        tokens = row.get("tokens")
        yield from jsonl.usage(at, [value_at(tokens, "input")], value_at(tokens, "cached"))
        if text := "".join(texts_in(row.get("content"), None)):
            yield Message(at, Speaker.ASSISTANT, text)
        calls = row.get("toolCalls")
        for call in calls if isinstance(calls, list) else ():
            if isinstance(call, dict):
                yield from _call_and_result(call, at)


def _loaded(message: Row) -> Iterator[Loaded]:
    """Yield the files of the project and the extensions, if this message opens a chat."""
    for text in texts_in(message.get("content"), None):
        if text.startswith("<session_context>"):
            context = text.partition("<loaded_context>")[2].rpartition("</loaded_context>")[0]
            paths = tuple(map(Path, _CONTEXT_FILE.findall(context)))
            at = jsonl.time_of(message.get("timestamp"))
            yield Loaded(at, _FRAME.sub("", context).strip(), paths)


def _call_and_result(record: Row, asked_at: float | None) -> Iterator[ChatEvent]:
    call = jsonl.tool_call(asked_at, record.get("id"), record.get("name"), record.get("args"))
    yield call
    # A call that the person cancelled never ran to its end, so it has no result.
    if (status := record.get("status")) not in ("success", "error"):
        return
    sent = jsonl.function_response(record.get("result"))
    shown = record.get("resultDisplay")
    output = shown if isinstance(shown, str) and shown else sent
    failed = status == "error" or bool(call.command and jsonl.reports_bad_exit(sent))
    yield ToolResult(jsonl.time_of(record.get("timestamp")) or asked_at, call.id, output, failed)
