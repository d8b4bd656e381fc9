"""A memory file, parsed losslessly into entries and everything else."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Final, NamedTuple
from zlib import crc32

from memdeck.base import limits
from memdeck.base.errors import EncodingError, MemdeckError
from memdeck.base.i18n import _
from memdeck.text.digest import digest
from memdeck.text.encoding import UTF8, Codec


class Scope(StrEnum):
    GLOBAL = "global"
    PROJECT = "project"
    REPO = "repo"
    SESSION = "session"


class Role(StrEnum):
    """What a file is to the agent that reads it."""

    MEMORY = "memory"
    """Sent at the start of every chat."""
    ROUTES = "routes"
    """An index of documents, which is sent but takes no entries of memory."""
    TOPIC = "topic"
    """Read when it is needed."""
    REQUESTS = "requests"
    """Changes that the agent is asked to make to memory that it writes itself."""
    SESSION = "session"
    ARCHIVE = "archive"
    INSTRUCTIONS = "instructions"
    """Such as `AGENTS.md`. These belong to the team, so nothing sweeps them."""


class Shape(StrEnum):
    ITEM = "item"
    PARAGRAPH = "paragraph"
    TABLE = "table"
    FENCE = "fence"
    COMMENT = "comment"
    CONTINUATION = "continuation"
    """The second line of an item, in a format whose items have only one."""
    NEAR_BULLET = "near bullet"
    BROKEN = "broken"


class Source(NamedTuple):
    """A file that may not exist yet, and how one agent treats it."""

    path: Path
    name: str
    """The path as people read it: relative to the project, or starting with `~`."""
    address: str
    """A root's name and the path under it. It stays the same when the project is moved."""
    agent: str
    scope: Scope
    role: Role
    format: Format
    private: bool = True
    boundary: Path | None = None
    """For a file that a cloned project controls: the folder it is expected to stay in."""
    lock: Callable[[Path], Path] | None = None
    """The agent's lock file, given the file's real path."""
    git_ignored: bool = False
    label: str = ""
    """The agent's own word for it, where that is not its scope."""
    line_limit: int = 0
    """If set, a full file continues in a further part."""
    borrowed: bool = False
    """Other agents read it too, so it is no sign that this one is in use."""
    imported: bool = False
    """Another file names it after an `@`, which may mean something else, such as a package."""
    refusal: str = ""
    """Why memdeck does not write it, untranslated."""
    follows_link: bool = True
    """If not, a link at this path counts as no file, and writing replaces the link."""

    @property
    def is_archive(self) -> bool:
        return self.role is Role.ARCHIVE

    @property
    def is_instructions(self) -> bool:
        return self.role is Role.INSTRUCTIONS

    @property
    def is_swept(self) -> bool:
        """Whether a keyword may match in it without being asked to."""
        return self.role not in (Role.INSTRUCTIONS, Role.REQUESTS) and not self.refusal

    @property
    def takes_entries(self) -> bool:
        """Whether it is a natural place for a new one."""
        return self.role not in (Role.ARCHIVE, Role.ROUTES, Role.REQUESTS) and not self.refusal


class Marks(NamedTuple):
    """What an agent can record about an entry besides its text."""

    pinned: bool = False
    retired: bool = False
    expires: datetime | None = None

    def has_expired(self, now: datetime | None = None) -> bool:
        return self.expires is not None and self.expires <= (now or datetime.now(UTC))

    def is_active(self, now: datetime | None = None) -> bool:
        return not self.retired and not self.has_expired(now)


class Block(NamedTuple):
    """What a format finds. `start:end` holds the entry without the line end after it."""

    text: str
    start: int
    end: int
    line: int
    heading: str = ""
    shape: Shape = Shape.ITEM


class Entry(NamedTuple):
    source: Source
    position: int
    repeat: int
    """How many earlier entries of this file have the same text."""
    twins: int
    """How many others have, earlier or later."""
    raw: str
    text: str
    start: int
    end: int
    line: int
    heading: str
    shape: Shape

    @property
    def id(self) -> str:
        """Identical lines all get new ids when one goes, so that none inherits another's."""
        return self.id_in(self.source.address)

    def id_in(self, file: Path | str) -> str:
        """Return the id that this entry has in a file. Earlier releases named it by its path."""
        if self.twins:
            return digest(file, self.repeat, self.text, self.twins)
        return digest(file, self.repeat, self.text)

    def has_id(self, start: str) -> bool:
        """Return whether its id, or the id that an earlier release printed, starts like this."""
        return self.id.startswith(start) or self.id_in(self.source.path).startswith(start)

    @property
    def fingerprint(self) -> int:
        """Small enough to keep for every entry that a person has seen."""
        return crc32(f"{self.source.name}\0{self.text}".encode(errors="surrogatepass"))

    @property
    def last_line(self) -> int:
        return self.line + self.raw.count("\n")

    @property
    def marks(self) -> Marks:
        return self.source.format.marks(self.raw)

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}"


class Format(ABC):
    """How one kind of file holds entries. The defaults suit entries that are whole lines."""

    multiline = True

    @abstractmethod
    def scan(self, text: str) -> Iterable[Block]: ...

    @abstractmethod
    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        """An entry as it is written. `like` is the one being edited or moved, if any."""

    def clean(self, text: str) -> str:
        """Typed text as the one entry that it will become."""
        lines = [line.rstrip() for line in re.split(r"\r\n|[\n\r\x85\u2028\u2029]", text.strip())]
        text = "\n".join(lines) if self.multiline else " ".join(filter(None, map(str.strip, lines)))
        if not text.strip("\ufeff\u200b"):
            raise MemdeckError(_("An entry cannot be empty."))
        if len(text) > limits.ENTRY_CHARS:
            raise MemdeckError(
                _(
                    "An entry holds at most {limit} characters. Link to a file instead.",
                    limit=f"{limits.ENTRY_CHARS:,}",
                )
            )
        if re.search("[\0\ud800-\udfff]", text):
            raise MemdeckError(_("That text holds bytes that are not characters."))
        return text

    def counts(self, document: Document, entry: Entry) -> bool:
        """Whether the agent takes this for a live entry, so that adding it again is a repeat."""
        return True

    def marks(self, raw: str) -> Marks:
        return Marks()

    def written(self, raw: str) -> float | None:
        """When the entry was last changed, if it records that."""
        return None

    def mark(self, document: Document, entry: Entry, marks: Marks, at: datetime) -> str:
        raise MemdeckError(_("{file} has no pins, expiry or retirement.", file=entry.source.name))

    def broken(self, document: Document) -> tuple[Entry, ...]:
        """The entries for which the agent would discard this whole file."""
        return ()

    def run_together(self, text: str) -> tuple[str, str] | None:
        """If separators are written so that entries run into one: the cause, and the repair."""
        if "\r" not in text or "\n" in text.rstrip():
            return None
        mended = re.sub("\r\n?", "\n", text)
        return (
            (_("lines end in CR alone, so they are read as one"), mended)
            if "\n" in mended.rstrip()
            else None
        )

    def rewrite(
        self, document: Document, changed: Mapping[int, str | None], added: Sequence[str]
    ) -> str:
        """The text with some entries replaced or removed (`None`), and new ones at the end."""
        text, pieces, done = document.text, [], 0
        for position in sorted(changed):
            entry, raw = document.entries[position], changed[position]
            pieces += [text[done : entry.start], raw or ""]
            done = entry.end if raw else self.end_of_removal(text, entry)
        kept = "".join(pieces) + text[done:]
        if added and kept and not kept.endswith("\n"):
            kept += document.newline
        return kept + "".join(raw + document.newline for raw in added)

    def under(self, document: Document, heading: str, raw: str) -> str:
        """The first entry of a new section, as it is written."""
        return raw

    def without_headings(self, text: str, headings: Collection[str]) -> str:
        """Less any of these that has nothing under it."""
        return text

    def end_of_removal(self, text: str, entry: Entry) -> int:
        return text.find("\n", entry.end) + 1 or len(text)


class Document:
    """Never changed once made, and compared by identity.

    Like the other classes that a prompt hook needs, it is no dataclass: importing that module
    alone would take a tenth of the hook's time.
    """

    def __init__(
        self,
        source: Source,
        raw: bytes | None = None,
        text: str = "",
        codec: Codec = UTF8,
        *,
        error: str | None = None,
        read_only: bool = False,
        outside: Path | None = None,
        modified: float = 0.0,
        mode: int | None = None,
        link: str | None = None,
    ) -> None:
        self.source: Final = source
        self.raw: Final = raw
        """The file's bytes; `None` if it does not exist or could not be read."""
        self.text: Final = text
        self.codec: Final = codec
        self.error: Final = error
        """Why memdeck could not read it."""
        self.read_only: Final = read_only
        self.outside: Final = outside
        """Where a link takes it, if that is outside its boundary."""
        self.modified: Final = modified
        self.mode: Final = mode
        """Its permission bits, if it exists or is being restored."""
        self.link: Final = link
        """The target of a link that stands in the file's place, and that is not followed."""

    @property
    def exists(self) -> bool:
        return self.raw is not None or self.error is not None

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        repeats: dict[str, int] = {}
        entries = []
        for position, block in enumerate(self.source.format.scan(self.text)):
            repeat = repeats[block.text] = repeats.get(block.text, -1) + 1
            raw = self.text[block.start : block.end]
            entries.append(Entry(self.source, position, repeat, 0, raw, *block))
        if len(repeats) < len(entries):
            for position, entry in enumerate(entries):
                if twins := repeats[entry.text]:
                    entries[position] = entry._replace(twins=twins)
        return tuple(entries)

    @property
    def is_parsed(self) -> bool:
        return "entries" in vars(self)

    @cached_property
    def line_count(self) -> int:
        return self.text.count("\n") + (self.text[-1:] not in ("", "\n"))

    @cached_property
    def newline(self) -> str:
        return "\r\n" if self.text.count("\r\n") * 2 > self.text.count("\n") else "\n"

    def find(self, text: str, repeat: int = 0) -> Entry | None:
        return self._by_text.get((text, repeat))

    @cached_property
    def _by_text(self) -> dict[tuple[str, int], Entry]:
        return {(entry.text, entry.repeat): entry for entry in self.entries}

    def holding(
        self, text: str | None, codec: Codec | None = None, mode: int | None = None
    ) -> Document:
        """This file with another text, or deleted."""
        if text is None:
            return Document(self.source, outside=self.outside)
        codec = codec or self.codec
        try:
            raw = codec.encode(text)
        except UnicodeEncodeError as error:
            raise EncodingError(
                _(
                    "{file} is in {encoding}, which cannot hold “{char}”.",
                    file=self.source.name,
                    encoding=codec.name,
                    char=error.object[error.start],
                )
            ) from None
        mode = self.mode if self.exists else mode
        return Document(
            self.source, raw, text, codec, outside=self.outside, modified=self.modified, mode=mode
        )


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only LF ends one, as for the agents."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])
