"""A memory file, its entries, and the format that reads and writes them without loss.

`Source`, `Entry`, `Document` and `Format` each name the others, so they share one module.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Final, NamedTuple, TypeVar, cast
from zlib import crc32

from memdeck.base import limits
from memdeck.base.errors import EncodingError, MemdeckError
from memdeck.base.i18n import _
from memdeck.store.blocks import NO_ENTRIES, Block, Shape, start_of_next_line
from memdeck.text.digest import digest
from memdeck.text.encoding import UTF8, Codec

Derived = TypeVar("Derived")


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
    SKILL = "skill"
    """Its description is listed in every chat, and its body is read on use."""
    COMMAND = "command"
    SUBAGENT = "subagent"
    SETTINGS = "settings"
    """An agent's settings, which a plan changes only to switch a skill off or on."""


_LISTED = frozenset((Role.SKILL, Role.COMMAND, Role.SUBAGENT))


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
        return self.role is Role.INSTRUCTIONS or self.role in _LISTED

    @property
    def is_listed(self) -> bool:
        """Whether it is a skill, a command or a subagent. These count as instruction files."""
        return self.role in _LISTED

    @property
    def own_name(self) -> str:
        """The name of its file, or for a skill that of its folder, which tells skills apart."""
        is_in_own_folder = self.role is Role.SKILL and self.path.stem.lower() == "skill"
        return self.path.parent.name if is_in_own_folder else self.path.name

    @property
    def is_swept(self) -> bool:
        """Whether a search by keyword covers this file by default."""
        return not (self.is_instructions or self.role is Role.REQUESTS or self.refusal)

    @property
    def takes_entries(self) -> bool:
        """Whether this file may be offered as the place for a new entry."""
        closed = (Role.ARCHIVE, Role.ROUTES, Role.REQUESTS, Role.SETTINGS)
        return not (self.role in closed or self.is_listed or self.refusal)


class Marks(NamedTuple):
    """What an agent can record about an entry besides its text."""

    pinned: bool = False
    retired: bool = False
    expires: datetime | None = None

    def has_expired(self, now: datetime | None = None) -> bool:
        return self.expires is not None and self.expires <= (now or datetime.now(UTC))

    def is_active(self, now: datetime | None = None) -> bool:
        return not self.retired and not self.has_expired(now)


class Entry(NamedTuple):
    source: Source
    position: int
    repeat: int
    """How many earlier entries of this file have the same text."""
    twins: int
    """How many other entries of this file have the same text."""
    raw: str
    text: str
    start: int
    end: int
    line: int
    heading: str
    """The title of the nearest heading above it."""
    shape: Shape
    headings: tuple[str, ...] = ()
    """The titles of all the sections that hold it, outermost first."""

    @property
    def id(self) -> str:
        """The id changes with the text. Identical entries all get new ids when one is removed."""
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
        """A checksum that is small enough to keep for every entry that a person has seen."""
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


class Document:
    """One file's bytes and text. It never changes once made, and is compared by identity.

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
        self._derived: dict[object, Any] = {}

    @property
    def exists(self) -> bool:
        return self.raw is not None or self.error is not None

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(self.source.format.scan(self.text))

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        source, whole = self.source, self.text
        repeats: dict[str, int] = {}  # For each text, how often it has come again so far.
        entries: list[Entry] = []
        titles_by_level: dict[int, str] = {}
        heading = ""
        headings: tuple[str, ...] = ()
        for text, start, end, line, shape, level in self.blocks:
            if level:
                outer = {n: title for n, title in titles_by_level.items() if n < level}
                titles_by_level = outer | {level: text}
                heading, headings = text, tuple(titles_by_level.values())
            elif shape not in NO_ENTRIES:
                repeat = repeats.get(text, -1) + 1
                repeats[text] = repeat
                raw, position = whole[start:end], len(entries)
                entries.append(
                    Entry(
                        source,
                        position,
                        repeat,
                        0,
                        raw,
                        text,
                        start,
                        end,
                        line,
                        heading,
                        shape,
                        headings,
                    )
                )
        if len(repeats) < len(entries):
            for position, entry in enumerate(entries):
                if twins := repeats[entry.text]:
                    entries[position] = entry._replace(twins=twins)
        return tuple(entries)

    def derived(self, make: Callable[[Document], Derived]) -> Derived:
        """Return `make(self)`, which is kept for as long as the document is."""
        if make not in self._derived:
            # Of two threads that both make it, each gets the first one's.
            self._derived.setdefault(make, make(self))
        return cast("Derived", self._derived[make])

    @property
    def is_parsed(self) -> bool:
        return "entries" in vars(self)

    @cached_property
    def line_count(self) -> int:
        has_open_line = bool(self.text) and not self.text.endswith("\n")
        return self.text.count("\n") + (1 if has_open_line else 0)

    @cached_property
    def newline(self) -> str:
        return "\r\n" if self.text.count("\r\n") * 2 > self.text.count("\n") else "\n"

    def find(self, text: str, repeat: int = 0) -> Entry | None:
        """Return the entry with exactly this text. `repeat` picks among identical ones."""
        return self._by_text.get((text, repeat))

    @cached_property
    def _by_text(self) -> dict[tuple[str, int], Entry]:
        return {(entry.text, entry.repeat): entry for entry in self.entries}

    def holding(
        self, text: str | None, codec: Codec | None = None, mode: int | None = None
    ) -> Document:
        """Return this file with another text, or deleted if the text is `None`."""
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


class Format(ABC):
    """Reads and writes the entries of one kind of file. By default, each line is an entry."""

    multiline = True
    is_free_markdown = False
    """The agent reads the whole file, so headings and lead-ins bear on what its entries mean."""

    @abstractmethod
    def scan(self, text: str) -> Iterable[Block]:
        """Find the entries, the headings and any other blocks, in order."""

    @abstractmethod
    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        """Return an entry as it is written. `like` is the one being edited or moved, if any."""

    def clean(self, text: str) -> str:
        """Return typed text as the one entry that it will become, or refuse it."""
        lines = [line.rstrip() for line in re.split(r"\r\n|[\n\r\x85\u2028\u2029]", text.strip())]
        if self.multiline:
            text = "\n".join(lines)
        else:
            text = " ".join(line.strip() for line in lines if line)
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
        """Say whether the agent takes this for a live entry, so that adding it is a repeat."""
        return True

    def marks(self, raw: str) -> Marks:
        """Read an entry's pin, expiry and retirement."""
        return Marks()

    def written(self, raw: str) -> float | None:
        """Return when the entry was last changed, if it records that."""
        return None

    def mark(self, document: Document, entry: Entry, marks: Marks, at: datetime) -> str:
        """Return an entry as it is written with other marks."""
        raise MemdeckError(_("{file} has no pins, expiry or retirement.", file=entry.source.name))

    def broken(self, document: Document) -> tuple[Entry, ...]:
        """List the entries for which the agent would discard this whole file."""
        return ()

    def is_readable(self, document: Document) -> bool:
        return not self.broken(document)

    def run_together(self, text: str) -> tuple[str, str] | None:
        """Return the cause and the repaired text, if bad separators make entries run into one."""
        if "\r" not in text or "\n" in text.rstrip():
            return None
        mended = re.sub("\r\n?", "\n", text)
        if "\n" not in mended.rstrip():
            return None
        return _("lines end in CR alone, so they are read as one"), mended

    def rewrite(
        self, document: Document, changed: Mapping[int, str | None], added: Sequence[str]
    ) -> str:
        """Return the text with entries replaced or removed (`None`), and new ones at the end."""
        text, pieces, done = document.text, [], 0
        for position in sorted(changed):
            entry, raw = document.entries[position], changed[position]
            pieces += [text[done : entry.start], raw or ""]
            done = entry.end if raw else start_of_next_line(text, entry.end)
        kept = "".join(pieces) + text[done:]
        if added and kept and not kept.endswith("\n"):
            kept += document.newline
        return kept + "".join(raw + document.newline for raw in added)
