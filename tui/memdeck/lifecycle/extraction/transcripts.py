"""The person's own messages in an agent's transcript, streamed in flat memory."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from memdeck.agents.base import modified
from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.lifecycle.extraction.remarks import without_tags
from memdeck.project.workspace import Workspace
from memdeck.store.reading import open_plain
from memdeck.text.display import excerpt
from memdeck.text.refusals import cannot_read
from memdeck.text.secrets import mask

Progress = Callable[[float], None]

_ATOMCODE_OTHER = ("injected", "assistant", "tool", "turn", "step", "reasoning", "compact", "usage")
_CLAUDE_OTHER = (
    "assistant",
    "attachment",
    "file-history-snapshot",
    "progress",
    "queue-operation",
    "summary",
    "system",
    "user",
)
_COPILOT_OTHER = ("assistant.", "session.", "tool.")
_NOT_THE_PERSON = ("isMeta", "isCompactSummary", "isSidechain")
_ROWS_FOR_A_TITLE = 200


class Transcript:
    """The format is told row by row, so a file can come from anywhere."""

    def __init__(self, path: Path, start: int = 0) -> None:
        self.path, self.position = path, start
        self.agent: str | None = None
        self.skipped = 0
        self._inherited = 0

    def messages(
        self, progress: Progress | None = None, *, rows: int | None = None
    ) -> Iterator[str]:
        try:
            with open_plain(self.path) as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(self.position if self.position <= size else 0)
                for count, line in enumerate(self._lines(file)):
                    if count == rows:
                        return
                    if progress and count % 500 == 0:
                        progress(min(1.0, file.tell() / max(1, size)))
                    if (message := self._message(line)) and message.strip():
                        yield message
        except OSError as error:
            raise cannot_read(self.path, error) from None

    def _lines(self, file: BinaryIO) -> Iterator[bytes]:
        while line := file.readline(limits.TRANSCRIPT_ROW_BYTES):
            too_long = False
            while len(line) == limits.TRANSCRIPT_ROW_BYTES and not line.endswith(b"\n"):
                line, too_long = file.readline(limits.TRANSCRIPT_ROW_BYTES), True
            # A last line without its end may still be growing, so the next reading repeats it.
            if line.endswith(b"\n"):
                self.position = file.tell()
            if too_long:
                self.skipped += 1
            elif not line.isspace():
                yield line

    def _message(self, line: bytes) -> str | None:
        try:
            row = json.loads(line.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            row = None
        agent, message = self._read_row(row)
        self.agent = self.agent or agent
        self.skipped += agent is None
        return message and message.encode(errors="replace").decode()

    def _read_row(self, row: Any) -> tuple[str | None, str | None]:
        """Whose row it is, and what the person said in it."""
        match row:
            case {"header": dict(header)}:
                inherited = header.get("inherited")
                self._inherited = inherited if isinstance(inherited, int) else 0
                return "atomcode", None
            case {"event": {}} if self._inherited > 0:
                self._inherited -= 1  # A fork repeats its parent's events.
                return "atomcode", None
            case {"event": {"kind": "user_message", "text": str(text)}}:
                return "atomcode", text
            case {"event": {"kind": str(kind)}} if kind.startswith(_ATOMCODE_OTHER):
                return "atomcode", None
            case {"user": str(text), "turn_id": _}:
                return "atomcode", None if row.get("undone") else text
            case {"type": "user.message", "data": {"content": str(text)}}:
                return "copilot", text
            case {"type": str(kind)} if kind.startswith(_COPILOT_OTHER):
                return "copilot", None
            case {"type": "user", "message": {"content": content}} if not any(
                map(row.get, _NOT_THE_PERSON)
            ):
                return "claude", _own_words(content)
            case {"type": kind} if kind in _CLAUDE_OTHER:
                return "claude", None
        return None, None


def _own_words(content: object) -> str:
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    texts = (b.get("text") for b in blocks if isinstance(b, dict) and b.get("type") == "text")
    return "\n".join(without_tags(text) for text in texts if isinstance(text, str)).strip()


class Chat(NamedTuple):
    path: Path
    agent: str
    modified: float
    title: str
    """The person's first message."""


def recent_chats(workspace: Workspace, most: int) -> list[Chat]:
    """This project's newest chats with agents that are not connected."""
    agents = [agent for agent in workspace.agents if agent not in workspace.connected]
    found = [(modified(path), path, agent.name) for agent in agents for path in agent.transcripts()]
    chats = []
    for when, path, agent in sorted(found, reverse=True)[:most]:
        try:
            first = next(Transcript(path).messages(rows=_ROWS_FOR_A_TITLE), "")
        except MemdeckError:
            continue
        chats.append(Chat(path, agent, when, excerpt(mask(first[:2000]), 80)))
    return chats
