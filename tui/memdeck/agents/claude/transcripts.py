"""Claude Code's transcripts, filed under the slug of the folder in which each chat started."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from memdeck.agents import jsonl
from memdeck.agents.claude.hooks import own_words
from memdeck.agents.events import ChatEvent, Loaded, Message, SlashCommand, Speaker, ToolResult
from memdeck.agents.jsonl import JsonLines, Row, texts_in
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.base.errors import MemdeckError
from memdeck.store.reading import listing, modified

_NOT_THE_PERSON = ("isMeta", "isCompactSummary", "isSidechain", "planContent")
_REFUSAL = "The user doesn't want to proceed with this tool use."
_BEFORE_THE_REASON = "the user said:"
_AFTER_THE_REASON = "\n\nNote: The user's next message"
_CUT_INDEX_NOTICE = "\n\n> WARNING: MEMORY.md"
_SLASH_COMMAND = re.compile(r"<command-name>/?([^<\s]{1,200})</command-name>")
_OWN_TYPES = ("attachment", "file-history-snapshot", "queue-operation", "summary", "last-prompt")
_CHATS_FOR_THE_MODEL = 3
_BYTES_FOR_THE_MODEL = 256 * 1024
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeTranscripts(JsonLines):
    records_what_was_sent = True
    records_slash_commands = True

    def __init__(self, filed_under: Callable[[Path], Path]) -> None:
        """`filed_under` gives Claude Code's own folder for a working directory."""
        self._filed_under = filed_under

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        for folder in folders:
            yield from jsonl.started_in(self._filed_in(self._filed_under(folder), since), folder)
            yield from self._of_removed_worktrees(folder, folders, since)

    def folders_in(self, store: Path, most: int) -> set[Path]:
        """Return where the newest chats under one slug were started."""
        return self.folders_of(jsonl.files_in([store], ".jsonl"), most)

    def latest_model(self, folder: Path) -> str:
        """Return the model that answered last in a folder's chats, or "" if that is not known."""
        files = jsonl.files_in([self._filed_under(folder)], ".jsonl")
        # The newest chat may have only just begun.
        for path in sorted(files, key=modified, reverse=True)[:_CHATS_FOR_THE_MODEL]:
            with suppress(MemdeckError):
                rows = jsonl.rows(path, jsonl.before_end(path, _BYTES_FOR_THE_MODEL))
                if models := list(filter(None, map(_model_of, rows))):
                    return models[-1]
        return ""

    def recognises(self, row: Row) -> bool:
        match row:
            case {"type": "user" | "assistant", "message": {"content": _}}:
                return True
        return row.get("type") in _OWN_TYPES

    def describe(self, path: Path) -> Chat:
        row = jsonl.first_row(path, "cwd", "message")
        folder = self.folder_named(row.get("cwd"))
        is_subagent = path.parent.name == "subagents" or path.name.startswith("agent-")
        parent = str(row.get("sessionId") or path.parent.parent.name) if is_subagent else ""
        return Chat(path.stem, path, modified(path), folder, is_subagent, parent=parent)

    def read(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        parser = _Parser()
        for row in jsonl.rows(chat.path, cursor):
            yield from parser.events(row)

    def _filed_in(self, store: Path, since: float) -> Iterator[Chat]:
        subagents = (Path(item, "subagents") for item in listing(store) if item.is_dir())
        return map(self.chat_in, jsonl.files_in([store, *subagents], ".jsonl", since=since))

    def _of_removed_worktrees(
        self, folder: Path, listed: Collection[Path], since: float
    ) -> Iterator[Chat]:
        """Yield the chats of `claude --worktree`, whose worktrees git usually lists no longer."""
        worktrees = folder / ".claude/worktrees"
        prefix = self._filed_under(worktrees)
        for store in listing(prefix.parent):
            if store.name.startswith(prefix.name):
                for chat in self._filed_in(Path(store), since):
                    started = chat.folder
                    if started and started.parent == worktrees and started not in listed:
                        yield chat


class _Parser:
    """Turns rows into events, and remembers what later rows depend on."""

    def __init__(self) -> None:
        self._queued: Counter[int] = Counter()
        self._awaited_tools: dict[str, str] = {}
        self._last_request: object = None

    def events(self, row: Row) -> Iterator[ChatEvent]:
        at = jsonl.time_of(row.get("timestamp"))
        match row:
            case {"type": "assistant", "message": dict(message)}:
                yield from self._answer(message, at)
            case {"type": "user", "message": {"content": content}}:
                if text := _said(row, content):
                    if self._queued[hash(text)]:
                        self._queued[hash(text)] -= 1  # It was read when it was queued.
                    else:
                        yield Message(at, Speaker.PERSON, text)
                yield from _slash_commands(content, at)
                yield from self._results(row, content, at)
            case {"type": "progress", "data": {"message": {"message": {"content": content}}}}:
                # Some releases log a subagent's work here, in the chat that started it.
                yield from self._calls(content, at)
                yield from self._results({"isSidechain": True}, content, at)
            case {"type": "queue-operation", "operation": "enqueue", "content": content}:
                if text := _said(row, content):
                    self._queued[hash(text)] += 1
                    yield Message(at, Speaker.PERSON, text)
            case {"attachment": dict(attachment)} if not row.get("isSidechain"):
                yield from _loaded(attachment, at)

    def _answer(self, message: Row, at: float | None) -> Iterator[ChatEvent]:
        # Each block of an answer has a row of its own, and each row repeats the usage.
        counts, request = message.get("usage"), message.get("id")
        if isinstance(counts, dict) and (request is None or request != self._last_request):
            self._last_request = request
            cached = counts.get("cache_read_input_tokens")
            yield from jsonl.usage(at, map(counts.get, _INPUT_COUNTS), cached)
        for text in texts_in(message.get("content")):
            yield Message(at, Speaker.ASSISTANT, text)
        yield from self._calls(message.get("content"), at)

    def _calls(self, content: object, at: float | None) -> Iterator[ChatEvent]:
        for block in _blocks(content, "tool_use"):
            call = jsonl.tool_call(at, block.get("id"), block.get("name"), block.get("input"))
            self._awaited_tools[call.id] = call.name
            yield call

    def _results(self, row: Row, content: object, at: float | None) -> Iterator[ChatEvent]:
        for block in _blocks(content, "tool_result"):
            call_id = str(block.get("tool_use_id"))
            tool = self._awaited_tools.pop(call_id, None)
            output, failed = "\n".join(texts_in(block.get("content"))), bool(block.get("is_error"))
            if failed and _is_refusal(row, tool, output):
                # The tool never ran, so it has no result.
                reason = output.partition(_BEFORE_THE_REASON)[2].partition(_AFTER_THE_REASON)[0]
                if text := _said(row, reason):
                    yield Message(at, Speaker.PERSON, text)
            else:
                yield ToolResult(at, call_id, output, failed)


def _said(row: Row, content: object) -> str:
    """Return the person's words in a row, unless Claude Code marked the row as its own."""
    return "" if any(map(row.get, _NOT_THE_PERSON)) else own_words(texts_in(content))


def _model_of(row: Row) -> str:
    """Return the model that wrote a row. A subagent may have another, so its rows have none."""
    match row:
        case {"type": "assistant", "message": {"model": str(model)}} if not row.get("isSidechain"):
            return "" if model == "<synthetic>" else model
    return ""


def _slash_commands(content: object, at: float | None) -> Iterator[SlashCommand]:
    for text in texts_in(content):
        if command := _SLASH_COMMAND.search(text):
            yield SlashCommand(at, command[1])


def _is_refusal(row: Row, tool: str | None, output: str) -> bool:
    """Return whether a tool's error is Claude Code's notice that the person refused the call.

    An MCP server words its own errors and could imitate the notice, so there the row must say so.
    """
    if not output.startswith(_REFUSAL):
        return False
    is_built_in = tool is not None and "mcp" not in tool.lower()
    return is_built_in or row.get("toolDenialKind") == "user-rejected"


def _blocks(content: object, kind: str) -> list[Row]:
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]


def _loaded(attachment: Row, at: float | None) -> Iterator[Loaded]:
    match attachment:
        case {"type": "instructions", "files": [*listed]}:
            files = [file for file in listed if isinstance(file, dict)]
            texts = (str(file.get("content")).partition(_CUT_INDEX_NOTICE)[0] for file in files)
            paths = tuple(Path(str(file.get("path"))) for file in files)
            was_cut = any(_CUT_INDEX_NOTICE in str(file.get("content")) for file in files)
            yield Loaded(at, "\n\n".join(texts), paths, was_cut=was_cut)
        case {"type": "nested_memory", "path": str(path), "content": {"content": str(text)}}:
            yield Loaded(at, text, (Path(path),), on_demand=True)
