"""Claude Code's transcripts."""

from collections.abc import Iterator
from pathlib import Path

from memdeck.agents.transcripts import (
    Message,
    Row,
    Rows,
    Speaker,
    Transcripts,
    files_in,
    texts_in,
    without_tags,
)

_NOT_THE_PERSON = ("isMeta", "isCompactSummary", "isSidechain")
_OWN_TYPES = ("attachment", "file-history-snapshot", "queue-operation", "summary")


class ClaudeTranscripts(Transcripts):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self) -> list[Path]:
        return files_in([self._folder], ".jsonl")

    def recognises(self, row: Row) -> bool:
        match row:
            case {"type": "user" | "assistant", "message": {"content": _}}:
                return True
        return row.get("type") in _OWN_TYPES

    def messages(self, rows: Rows) -> Iterator[Message]:
        for row in rows:
            match row:
                case _ if any(map(row.get, _NOT_THE_PERSON)):
                    pass
                case {"type": "user", "message": {"content": content}}:
                    text = "\n".join(map(without_tags, texts_in(content))).strip()
                    yield Message(Speaker.PERSON, text)
                case {"type": "assistant", "message": {"content": content}}:
                    yield from (Message(Speaker.AGENT, text) for text in texts_in(content))
