"""An agent's records of its chats: JSON lines, streamed in flat memory."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from memdeck.base import limits
from memdeck.store.reading import listing, open_plain
from memdeck.text.refusals import cannot_read

Row = dict[str, Any]
Progress = Callable[[float], None]

_OPENING_TAG = re.compile(r"<([a-z]+(?:[-_][a-z]+)+)(?: [^<>]{0,200})?>")


class Speaker(StrEnum):
    PERSON = "person"
    AGENT = "agent"
    FAILED_COMMAND = "failed command"


class Message(NamedTuple):
    speaker: Speaker
    text: str


class Rows:
    """A transcript's rows from some byte on. It may be iterated again, for a second pass."""

    def __init__(
        self, path: Path, start: int = 0, progress: Progress | None = None, most: int | None = None
    ) -> None:
        self.path, self._start, self._progress, self._most = path, start, progress, most
        self.position = start
        """Where a later reading should go on."""
        self.skipped = 0
        """Rows that were cut off, too long or not JSON."""

    def __iter__(self) -> Iterator[Row]:
        self.skipped = 0
        try:
            with open_plain(self.path) as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(self._start if self._start <= size else 0)
                for count, line in enumerate(self._lines(file)):
                    if count == self._most:
                        return
                    if self._progress and count % 500 == 0:
                        self._progress(min(1.0, file.tell() / max(1, size)))
                    if (row := _parsed(line)) is None:
                        self.skipped += 1
                    else:
                        yield row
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


class Transcripts(ABC):
    @abstractmethod
    def find(self) -> list[Path]:
        """This project's chats."""

    @abstractmethod
    def recognises(self, row: Row) -> bool:
        """Whether this agent, and no other, writes such a row."""

    @abstractmethod
    def messages(self, rows: Rows) -> Iterator[Message]:
        """In order, without what the agent added to the person's words."""


def files_in(folders: Iterable[Path | str], *suffixes: str) -> list[Path]:
    return [Path(item) for f in folders for item in listing(f) if item.name.endswith(suffixes)]


def texts_in(content: object, kind: str | None = "text") -> list[str]:
    """A message's content is a string, or a list of blocks of which some hold text."""
    if not isinstance(content, list):
        return [content] if isinstance(content, str) else []
    blocks = (block for block in content if isinstance(block, dict) and block.get("type") == kind)
    return [text for block in blocks if isinstance(text := block.get("text"), str)]


def without_tags(text: str) -> str:
    """Agents wrap what they add to a message in tags such as `<system-reminder>`."""
    kept, done = [], 0
    while tag := _OPENING_TAG.search(text, done):
        kept.append(text[done : tag.start()])
        closing = f"</{tag[1]}>"
        end = text.find(closing, tag.end())
        done = len(text) if end < 0 else end + len(closing)
    return "".join(kept) + text[done:]


def _parsed(line: bytes) -> Row | None:
    try:
        row = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
