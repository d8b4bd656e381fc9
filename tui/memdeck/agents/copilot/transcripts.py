"""Copilot's transcripts, which it writes only once hooks are set, or at compaction."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memdeck.agents.transcripts import (
    Message,
    Row,
    Rows,
    Speaker,
    Transcripts,
    files_in,
    without_tags,
)

_TAGS = ("current_datetime", "reminder", "system_notification", "skill-context", "tagged_files")


class CopilotTranscripts(Transcripts):
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders

    def find(self) -> list[Path]:
        return files_in(self._folders, ".jsonl")

    def recognises(self, row: Row) -> bool:
        return str(row.get("type")).startswith(("user.", "assistant.", "session.", "tool."))

    def messages(self, rows: Rows) -> Iterator[Message]:
        for row in rows:
            match row:
                case {"type": "user.message", "data": {"content": str(text)}}:
                    yield Message(Speaker.PERSON, without_tags(text, _TAGS))
                case {"type": "assistant.message", "data": {"content": str(text)}}:
                    yield Message(Speaker.AGENT, text)
