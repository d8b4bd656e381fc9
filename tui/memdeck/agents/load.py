"""What an agent's model receives: the text, the meters, and each entry's fate."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from itertools import accumulate, repeat
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry
from memdeck.text.encoding import is_utf8


class Fate(StrEnum):
    LOADED = "loaded"
    SHORTENED = "shortened"
    LEFT_OUT = "left_out"
    ON_DEMAND = "on_demand"
    INACTIVE = "inactive"
    IGNORED = "ignored"

    @property
    def is_received(self) -> bool:
        return self in (Fate.LOADED, Fate.SHORTENED)


class Unit(StrEnum):
    CHARS = "chars"
    LINES = "lines"
    BYTES = "bytes"
    TOKENS = "tokens"


class Verdict(NamedTuple):
    fate: Fate
    reason: str = ""


LOADED = Verdict(Fate.LOADED)
Verdicts = dict[Document, Sequence[Verdict]]


class Meter(NamedTuple):
    agent: str
    name: str
    used: int
    limit: int
    unit: Unit
    text: str
    """What is being measured, for counting its characters and tokens."""
    covers: Sequence[Document]
    left_out: int = 0
    wanted: int = 0
    """What `used` would be if nothing were left out, where that is more."""
    on_demand: bool = False
    """It measures one file that is read when asked for, and is shown on that file's row."""
    note: str = ""
    """Says when the rule is assumed or unverified."""

    @property
    def key(self) -> str:
        return f"{self.agent}/{self.name}"

    @property
    def is_over(self) -> bool:
        return self.used > self.limit or self.left_out > 0


class Part(NamedTuple):
    """A piece of what the model receives."""

    path: Path
    text: str
    glue: str = "\n\n"
    """What stands between it and the part before."""


class Snag(NamedTuple):
    """Something in a file that does not work as its author will expect, such as a dead import."""

    document: Document
    line: int
    message: str


class Load(NamedTuple):
    title: str
    text: str
    """What `prompt` prints. For some agents that is the memory alone."""
    meters: Sequence[Meter]
    verdicts: Mapping[Document, Sequence[Verdict]]
    """For each file, one verdict for each entry."""
    faults: Mapping[Document, str]
    """Why the agent reads nothing from a file."""
    every_turn: bool = False
    has_marks: bool = False
    until: datetime | None = None
    """When an entry expires, and this stops being true with no file changed."""
    parts: Sequence[Part] = ()
    """Instruction files and memory, in the agent's order."""
    snags: Sequence[Snag] = ()

    @property
    def full(self) -> str:
        return joined(self.parts) if self.parts else self.text

    def texts_by_file(self) -> dict[Path, str]:
        texts: dict[Path, str] = {}
        for path, text, _glue in self.parts:
            texts[path] = texts.get(path, "") + text
        return texts


def joined(parts: Sequence[Part]) -> str:
    return "".join(part.glue * bool(at) + part.text for at, part in enumerate(parts))


def unit_name(unit: Unit) -> str:
    names = (_("chars"), _("lines"), _("bytes"), _("tokens"))
    return dict(zip(Unit, names, strict=True))[unit]


def all_of(document: Document, fate: Fate, reason: str) -> Sequence[Verdict]:
    return _ForAll(document, Verdict(fate, reason))


class _ForAll(Sequence[Verdict]):
    """One verdict for every entry, which leaves the file unparsed until an entry is asked about."""

    def __init__(self, document: Document, verdict: Verdict) -> None:
        self._document, self._verdict = document, verdict

    def __len__(self) -> int:
        return len(self._document.entries)

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index] if isinstance(index, slice) else self._verdict

    def __iter__(self) -> Iterator[Verdict]:
        return repeat(self._verdict, len(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ForAll) and vars(self) == vars(other)


def up_to_line(document: Document, last: int, reason: str) -> Sequence[Verdict]:
    """The verdicts for a file that is read as far as its line `last`."""
    cut, lost = Verdict(Fate.SHORTENED, reason), Verdict(Fate.LEFT_OUT, reason)
    return [
        lost if entry.line > last else LOADED if entry.last_line <= last else cut
        for entry in document.entries
    ]


def within(
    document: Document, text: str, kept: Sequence[tuple[int, int]], reason: str
) -> Sequence[Verdict]:
    """The verdicts if only some spans of `text` are read. It has the file's lines, as decoded."""
    if any(start == 0 and end >= len(text) for start, end in kept):
        return all_of(document, *LOADED)
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    cut, lost = Verdict(Fate.SHORTENED, reason), Verdict(Fate.LEFT_OUT, reason)

    def verdict(entry: Entry) -> Verdict:
        first, last = (min(line, len(lines)) - 1 for line in (entry.line, entry.last_line))
        bullet = max(0, entry.raw.find(entry.text[:1]))
        start, end = starts[first] + bullet, starts[last] + len(lines[last].rstrip())
        if any(a <= start and end <= b for a, b in kept):
            return LOADED
        return cut if any(a < end and start < b for a, b in kept) else lost

    return [verdict(entry) for entry in document.entries]


def count_left_out(*verdicts: Sequence[Verdict]) -> int:
    return sum(verdict.fate is Fate.LEFT_OUT for group in verdicts for verdict in group)


def encoding_fault(document: Document) -> str | None:
    """For an agent that reads UTF-8 only."""
    if document.codec.name != "utf-8":
        return _("the file is in {encoding}, not UTF-8", encoding=document.codec.name.upper())
    return None if is_utf8(document.raw or b"") else _("the file has bytes that are not UTF-8")


def as_utf8(document: Document) -> str:
    """The text as a reader sees it that replaces whatever is not UTF-8."""
    return (document.raw or b"").decode("utf-8-sig", errors="replace")


def garbled(documents: Sequence[Document]) -> dict[Document, str]:
    """The files that such a reader turns into nonsense."""
    foreign = (document for document in documents if document.codec.name != "utf-8")
    return {document: encoding_fault(document) or "" for document in foreign}
