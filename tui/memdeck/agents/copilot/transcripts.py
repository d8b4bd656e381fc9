"""Copilot's transcripts, which it writes only once hooks are set, or at compaction."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from memdeck.agents import jsonl
from memdeck.agents.events import ChatEvent, Message, Speaker, ToolResult
from memdeck.agents.hooks import without_tags
from memdeck.agents.jsonl import JsonLines, Row
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import Chat, Cursor

CLI_FILE = "events.jsonl"
"""The name of every chat of Copilot CLI."""
_TAGS = ("current_datetime", "reminder", "system_notification", "skill-context", "tagged_files")
# The shell tool reports success whatever the command did, and ends its output with the code.
_FAILED_COMMAND = re.compile(r"with exit code [1-9]\d*>\Z")


class EventLog(JsonLines):
    """The rows that both of Copilot's harnesses write."""

    def recognises(self, row: Row) -> bool:
        return str(row.get("type")).startswith(("user.", "assistant.", "session.", "tool."))

    def read(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        for row in jsonl.rows(chat.path, cursor):
            yield from self.events(row)

    def events(self, row: Row) -> Iterator[ChatEvent]:
        at = jsonl.time_of(row.get("timestamp"))
        match row:
            case {"type": "user.message", "data": {"content": str(text)}}:
                # A subagent's prompt is logged in its parent's chat, under the subagent's id.
                if not row.get("agentId"):
                    yield Message(at, Speaker.PERSON, without_tags(text, _TAGS))
            case {"type": "session.usage_record", "data": {"usage": dict(counts)}}:
                inputs = [counts.get("inputTokens")]
                yield from jsonl.usage(at, inputs, counts.get("cacheReadTokens"))
            case {"type": "assistant.message", "data": {"content": str(text)}}:
                yield Message(at, Speaker.ASSISTANT, text)
            case {"type": "tool.execution_start", "data": {"toolCallId": str(call)} as data}:
                yield jsonl.tool_call(at, call, data.get("toolName"), data.get("arguments"))
            case {"type": "tool.execution_complete", "data": {"toolCallId": str(call)} as data}:
                text = value_at(data, "result", "content") or value_at(data, "error", "message")
                output = str(text or "")
                failed = data.get("success") is False or _FAILED_COMMAND.search(output)
                yield ToolResult(at, call, output, bool(failed))


class CopilotTranscripts(EventLog):
    def __init__(self, stores: Sequence[Path], project: Path) -> None:
        """`stores` are the transcript folders of the project's workspaces in VS Code."""
        self._stores, self._project = stores, project

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        if self._project in folders:
            for path in jsonl.files_in(self._stores, ".jsonl", since=since):
                yield self.describe(path)._replace(folder=self._project)

    def open(self, path: Path) -> Chat | None:
        return None if path.name == CLI_FILE else super().open(path)
