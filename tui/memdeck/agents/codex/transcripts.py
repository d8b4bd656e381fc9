"""Codex's rollouts, filed by date for all projects together."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from memdeck.agents import jsonl
from memdeck.agents.events import ChatEvent, Loaded, Message, Speaker, ToolCall, ToolResult
from memdeck.agents.hooks import without_tags
from memdeck.agents.jsonl import JsonLines, Row, texts_in
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.store.reading import modified

_SUMMARY = re.compile(r"MEMORY_SUMMARY BEGINS =+\n(.*)\n=+ MEMORY_SUMMARY ENDS", re.DOTALL)
_INSTRUCTIONS = re.compile(r"<INSTRUCTIONS>\n(.*)\n</INSTRUCTIONS>", re.DOTALL)
_CUT_NOTICE = re.compile(r"…\d+ tokens truncated…")
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_REMEMBERED_CALLS = 100
_WITHOUT_EVENTS = re.compile(
    rb'\{"timestamp":"[^"]*","type":"(?:turn_context"|compacted"|session_meta"'
    rb'|\w+","payload":\{"type":"(?:reasoning|agent_reasoning|\w+_end|task_\w+'
    rb'|message","role":"assistant)")'
)


class Rollouts(JsonLines):
    records_what_was_sent = True

    def __init__(self, sessions: Path) -> None:
        self._sessions = sessions

    def files(self) -> list[Path]:
        return sorted(self._sessions.glob("*/*/*/rollout-*.jsonl*"), key=str)

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        changed = (path for path in self.files() if not since or modified(path) >= since)
        return (chat for chat in map(self.chat_in, changed) if chat.folder in folders)

    def recognises(self, row: Row) -> bool:
        return row.get("type") in ("session_meta", "event_msg", "response_item", "turn_context")

    def describe(self, path: Path) -> Chat:
        meta = jsonl.json_object(jsonl.first_row(path).get("payload")) or {}
        source = meta.get("source")
        is_subagent = isinstance(source, dict) and ("subagent" in source or "internal" in source)
        folder = self.folder_named(meta.get("cwd"))
        name = str(meta.get("id") or path.stem)
        parent = str(value_at(source, "subagent", "thread_spawn", "parent_thread_id") or "")
        return Chat(name, path, modified(path), folder, is_subagent, parent=parent)

    def read(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        parser = _Parser(is_at_start=cursor.position == 0)
        for row in jsonl.rows(chat.path, cursor, _WITHOUT_EVENTS):
            kind, payload = row.get("type"), row.get("payload")
            if kind == "event_msg" and isinstance(payload, dict):
                yield from parser.of_event(payload, jsonl.time_of(row.get("timestamp")))
            elif kind == "response_item" and isinstance(payload, dict):
                yield from parser.of_item(payload, jsonl.time_of(row.get("timestamp")))


class _Parser:
    """Turns rows into events. Codex logs many things twice, and this yields each once."""

    def __init__(self, *, is_at_start: bool) -> None:
        self._is_at_start = is_at_start
        self._last_message: tuple[object, str] = (None, "")
        self._last_total: object = None
        self._called: dict[str, None] = {}
        self._answered: dict[str, None] = {}
        self._running: dict[str, str] = {}
        """Maps a process that outlasted its call to that call's id."""
        self._polls: dict[str, str] = {}
        """Maps a call that waits for such a process to the process's id."""
        self._loaded: dict[str, str] = {}
        """The memory summary and the instructions, by the role of the message that holds each."""

    def of_event(self, event: Row, at: float | None) -> Iterator[ChatEvent]:
        """Read a row that Codex logged for its own screen."""
        match event:
            case {"type": "user_message", "message": str(text)}:
                yield from self._message(event, Message(at, Speaker.PERSON, _own_words(text)))
            case {"type": "agent_message", "message": str(text)}:
                yield from self._message(event, Message(at, Speaker.ASSISTANT, text))
            case {"type": "item_completed", "item": {"type": "UserMessage"} as item}:
                text = _own_words(_text_of(item.get("content")))
                yield from self._message(event, Message(at, Speaker.PERSON, text))
            case {"type": "item_completed", "item": {"type": "AgentMessage"} as item}:
                text = _text_of(item.get("content"))
                yield from self._message(event, Message(at, Speaker.ASSISTANT, text))
            case {"type": "item_completed", "item": {"type": "CommandExecution"} as item}:
                call = jsonl.tool_call(at, item.get("id"), "shell", {"cmd": item.get("command")})
                output = str(item.get("aggregated_output") or "")
                yield from self._call(call)
                yield from self._result(at, call.id, output, failed=item.get("status") == "failed")
            case {"type": "token_count", "info": {"last_token_usage": dict(last)} as info}:
                total = info.get("total_token_usage")
                if total is None or total != self._last_total:
                    self._last_total = total
                    inputs = [last.get("input_tokens")]
                    yield from jsonl.usage(at, inputs, last.get("cached_input_tokens"))

    def of_item(self, item: Row, at: float | None) -> Iterator[ChatEvent]:
        """Read a row that was part of a request to the model, or of its answer."""
        call_id = str(item.get("call_id") or "")
        kind, name = item.get("type"), item.get("name")
        if kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._output(call_id, _text_of(item.get("output")), at)
        elif kind == "function_call" and isinstance(name, str):
            if namespace := item.get("namespace"):
                name = f"{namespace}__{name.lstrip('_')}"
            call = jsonl.tool_call(at, call_id, name, item.get("arguments"))
            if name == "write_stdin":
                self._polls[call_id] = str(call.arguments.get("session_id"))
            else:
                yield from self._call(call)
        elif kind == "custom_tool_call" and isinstance(name, str):
            yield from self._call(jsonl.tool_call(at, call_id, name, {"input": item.get("input")}))
        elif (role := item.get("role")) in ("user", "developer"):
            yield from self._instructions(str(role), item.get("content"), at)

    def _message(self, event: Row, message: Message) -> Iterator[Message]:
        # Some releases log a message in both its old form and its new one.
        last_form, last_text = self._last_message
        if message.text != last_text or event["type"] == last_form:
            self._last_message = (event["type"], message.text)
            yield message

    def _call(self, call: ToolCall) -> Iterator[ToolCall]:
        if _is_new(call.id, self._called):
            yield call

    def _result(
        self, at: float | None, call_id: str, output: str, *, failed: bool
    ) -> Iterator[ToolResult]:
        if _is_new(call_id, self._answered):
            yield ToolResult(at, call_id, output, failed)

    def _output(self, call_id: str, text: str, at: float | None) -> Iterator[ToolResult]:
        """Yield a call's result. A long command gets its result from the poll that sees it end."""
        if (process := self._polls.pop(call_id, None)) is not None:
            if process not in self._running:
                return
            call_id = self._running.pop(process)
        header, separator, output = text.partition("\nOutput:\n")
        if not separator:
            older = jsonl.json_object(text) if text.startswith('{"output"') else None
            failed = bool(value_at(older, "metadata", "exit_code"))
            output = str(older.get("output")) if older else text
            yield from self._result(at, call_id, output, failed=failed)
        elif running := _STILL_RUNNING.search(header):
            self._running[running[1]] = call_id
        else:
            code = _EXIT_CODE.search(header)
            yield from self._result(at, call_id, output, failed=bool(code and code[1] != "0"))

    def _instructions(self, role: str, content: object, at: float | None) -> Iterator[Loaded]:
        pattern = _INSTRUCTIONS if role == "user" else _SUMMARY
        found = pattern.search("\n".join(texts_in(content, "input_text")))
        # A first request that holds neither shows that nothing was loaded.
        if found or (self._is_at_start and at):
            self._is_at_start = False
            if found:
                self._loaded[role] = found[1]
            texts = filter(None, map(self._loaded.get, ("developer", "user")))
            was_cut = bool(_CUT_NOTICE.search(self._loaded.get("developer", "")))
            yield Loaded(at, "\n\n".join(texts), was_cut=was_cut)


def _is_new(call_id: str, recent: dict[str, None]) -> bool:
    """Return whether an id is not among the recent ones, and add it to them."""
    if call_id and call_id in recent:
        return False
    recent[call_id] = None
    if len(recent) > _REMEMBERED_CALLS:
        del recent[next(iter(recent))]
    return True


def _text_of(content: object) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = (value_at(block, "text") for block in content)
    return "\n".join(text for text in texts if isinstance(text, str))


def _own_words(text: str) -> str:
    """Return what the person typed, without the context that an editor puts before it."""
    return without_tags(text.rpartition(_AFTER_EDITOR_CONTEXT)[2])
