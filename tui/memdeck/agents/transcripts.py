"""An agent's records of its chats: JSON lines, streamed in flat memory."""

import errno
import io
import json
import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, NamedTuple

from memdeck.agents.hooks import TAG
from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.store.reading import listing, modified, open_plain
from memdeck.text.refusals import cannot_read

_ROWS_BEFORE_A_FOLDER = 20

Row = dict[str, Any]
Progress = Callable[[float], None]


class Speaker(StrEnum):
    PERSON = "person"
    AGENT = "agent"
    FAILED_COMMAND = "failed command"
    """The text is the command, and on the following lines what it printed."""
    COMMAND = "command"
    """One that worked."""


class Message(NamedTuple):
    speaker: Speaker
    text: str


class Sent(NamedTuple):
    """What a chat recorded of its instructions and memory."""

    text: str
    at: float | None
    paths: tuple[Path, ...] = ()
    """The files that it came from, where the record names them."""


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
            with _opened(self.path) as file:
                size = os.path.getsize(self.path)
                if 0 < self._start <= size and file.seekable():
                    file.seek(self._start)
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
    records_what_was_sent: ClassVar[bool] = False

    @abstractmethod
    def find(self) -> list[Path]:
        """This project's chats."""

    @abstractmethod
    def recognises(self, row: Row) -> bool:
        """Whether this agent, and no other, writes such a row."""

    @abstractmethod
    def messages(self, rows: Rows) -> Iterator[Message]:
        """In order, without what the agent added to the person's words."""

    def sent(self, rows: Rows) -> Sent | None:
        """Comparable with the agent's `Load.text`. `None` if this chat does not tell."""
        return None


def files_in(folders: Iterable[Path | str], *suffixes: str) -> list[Path]:
    return [Path(item) for f in folders for item in listing(f) if item.name.endswith(suffixes)]


def texts_in(content: object, kind: str | None = "text") -> list[str]:
    """A message's content is a string, or a list of blocks of which some hold text."""
    if not isinstance(content, list):
        return [content] if isinstance(content, str) else []
    blocks = (block for block in content if isinstance(block, dict) and block.get("type") == kind)
    return [text for block in blocks if isinstance(text := block.get("text"), str)]


def without_tags(text: str, tags: Iterable[str] = ()) -> str:
    """Less what memdeck and this agent wrap in tags. Any other `<word>` is the person's."""
    names = "|".join(map(re.escape, (TAG, *tags)))
    opening, kept, done = re.compile(rf"<({names})(?: [^<>]{{0,200}})?>"), [], 0
    while tag := opening.search(text, done):
        closing = f"</{tag[1]}>"
        if (end := text.find(closing, tag.end())) < 0:
            break
        kept.append(text[done : tag.start()])
        done = end + len(closing)
    return ("".join(kept) + text[done:]).strip()


def time_of(value: object) -> float | None:
    """From milliseconds, or from ISO 8601."""
    try:
        if isinstance(value, str):
            return datetime.fromisoformat(value).timestamp()
        return datetime.fromtimestamp(value / 1000, UTC).timestamp() if type(value) is int else None
    except (ValueError, OverflowError, OSError):
        return None


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    with open_plain(path) as file:
        if path.suffix != ".zst":
            yield file
            return
        if sys.version_info >= (3, 14):
            from compression.zstd import ZstdError, ZstdFile

            unpacked = ZstdFile(file)
        else:
            from zstandard import ZstdDecompressor, ZstdError

            unpacked = ZstdDecompressor().stream_reader(file)
        try:
            yield io.BufferedReader(unpacked)
        except (ZstdError, EOFError) as error:
            raise OSError(errno.EINVAL, str(error)) from None


def _parsed(line: bytes) -> Row | None:
    try:
        row = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def folders_of(chats: Iterable[Path], most: int) -> set[Path]:
    """Where the newest of some chats were started, for agents whose rows have a `cwd`."""
    found: set[Path] = set()
    for chat in sorted(chats, key=modified)[-most:]:
        with suppress(MemdeckError):
            holders = (row.get("payload", row) for row in Rows(chat, most=_ROWS_BEFORE_A_FOLDER))
            named = (
                h["cwd"] for h in holders if isinstance(h, dict) and isinstance(h.get("cwd"), str)
            )
            found.update(map(Path, islice(named, 1)))
    return found
