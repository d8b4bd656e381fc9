"""What an agent's model receives: the text, the meters, and each entry's fate."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from itertools import accumulate, repeat
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry, Role, Source
from memdeck.text.encoding import is_utf8


class Fate(StrEnum):
    """What becomes of an entry when an agent starts a chat."""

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
    """How much of one of an agent's limits is used."""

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
    """It says so if the loading rule is assumed or unverified."""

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
    separator: str = "\n\n"
    """What stands between it and the part before."""


class Listed(NamedTuple):
    """A skill, a command or a subagent, and what one agent makes of it."""

    source: Source
    """The agent's own source for the file."""
    document: Document
    name: str
    """The name by which the model invokes it."""
    folder: Path
    """The folder of skills, commands or subagents in which the agent found it."""
    plugin: str = ""
    description: str = ""
    """As much of its description as is sent."""
    text: str = ""
    """All that it adds to every chat. It is empty if the agent does not list it."""
    verdict: Verdict = LOADED

    @property
    def kind(self) -> Role:
        return self.source.role

    @property
    def is_wanted(self) -> bool:
        """Whether the agent lists it, or would if it had the room."""
        return bool(self.text) or self.verdict.fate is Fate.LEFT_OUT


class LineWarning(NamedTuple):
    """Something in a file that does not work as its author will expect, such as a dead import."""

    document: Document
    line: int
    message: str


class Load(NamedTuple):
    """What an agent makes of a snapshot."""

    title: str
    text: str
    """What `prompt` prints. For some agents that is the memory alone."""
    meters: Sequence[Meter]
    verdicts: Mapping[Document, Sequence[Verdict]]
    """For each file, one verdict for each entry."""
    faults: Mapping[Document, str]
    """Why the agent reads nothing from a file."""
    every_turn: bool = False
    """Whether the agent reads its memory again on every turn."""
    has_marks: bool = False
    """Whether the agent knows pins, expiry and retirement."""
    until: datetime | None = None
    """When the next entry expires, which outdates this load though no file has changed."""
    parts: Sequence[Part] = ()
    """Instruction files and memory in the agent's order, and then the text of `listed`."""
    line_warnings: Sequence[LineWarning] = ()
    note: str = ""
    """It says so if the whole load is unverified or incomplete."""
    listed: Sequence[Listed] = ()
    """Its skills, commands and subagents, including those that it passes over."""

    @property
    def full(self) -> str:
        return joined(self.parts) if self.parts else self.text

    @property
    def parts_without_listing(self) -> list[Part]:
        listed = {item.source.path for item in self.listed}
        return [part for part in self.parts if part.path not in listed]

    def texts_by_file(self) -> dict[Path, str]:
        texts: dict[Path, str] = {}
        for path, text, _separator in self.parts:
            texts[path] = texts.get(path, "") + text
        return texts


def joined(parts: Sequence[Part]) -> str:
    """Return the text of some parts, with each one's separator between it and the one before."""
    if not parts:
        return ""
    first, *rest = parts
    return first.text + "".join(part.separator + part.text for part in rest)


def unit_name(unit: Unit) -> str:
    names = {
        Unit.CHARS: _("chars"),
        Unit.LINES: _("lines"),
        Unit.BYTES: _("bytes"),
        Unit.TOKENS: _("tokens"),
    }
    return names[unit]


def all_of(document: Document, fate: Fate, reason: str) -> Sequence[Verdict]:
    """Return one verdict for every entry of a file."""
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
        if not isinstance(other, _ForAll):
            return False
        return self._document == other._document and self._verdict == other._verdict


def up_to_line(document: Document, last: int, reason: str) -> Sequence[Verdict]:
    """Return the verdicts for a file that is read as far as its line `last`."""
    cut, lost = Verdict(Fate.SHORTENED, reason), Verdict(Fate.LEFT_OUT, reason)

    def verdict(entry: Entry) -> Verdict:
        if entry.last_line <= last:
            return LOADED
        return cut if entry.line <= last else lost

    return [verdict(entry) for entry in document.entries]


def within(
    document: Document, text: str, kept: Sequence[tuple[int, int]], reason: str
) -> Sequence[Verdict]:
    """Return the verdicts for a file of which only the spans `kept` are read.

    `text` is the file as the agent decodes it, and the spans are offsets in that.
    """
    if any(start == 0 and end >= len(text) for start, end in kept):
        return all_of(document, *LOADED)
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    cut, lost = Verdict(Fate.SHORTENED, reason), Verdict(Fate.LEFT_OUT, reason)

    def verdict(entry: Entry) -> Verdict:
        first, last = (min(line, len(lines)) - 1 for line in (entry.line, entry.last_line))
        bullet = max(0, entry.raw.find(entry.text[:1]))
        start, end = starts[first] + bullet, starts[last] + len(lines[last].rstrip())
        if any(low <= start and end <= high for low, high in kept):
            return LOADED
        return cut if any(low < end and start < high for low, high in kept) else lost

    return [verdict(entry) for entry in document.entries]


def head_and_tail(whole: str, head: str, tail: str) -> list[tuple[int, int]]:
    """Return the spans for `within`, if an agent trims a text and keeps only its two ends."""
    start, end = len(whole) - len(whole.lstrip()), len(whole.rstrip())
    return [(0, start + len(head)), (end - len(tail), len(whole))]


def count_left_out(*verdicts: Sequence[Verdict]) -> int:
    return sum(verdict.fate is Fate.LEFT_OUT for group in verdicts for verdict in group)


def encoding_fault(document: Document) -> str | None:
    """Return why an agent that accepts only UTF-8 cannot read a file, if it cannot."""
    if document.codec.name != "utf-8":
        return _("the file is in {encoding}, not UTF-8", encoding=document.codec.name.upper())
    return None if is_utf8(document.raw or b"") else _("the file has bytes that are not UTF-8")


def as_utf8(document: Document) -> str:
    """Return the text as an agent sees it that replaces whatever is not UTF-8."""
    return (document.raw or b"").decode("utf-8-sig", errors="replace")


def garbled(documents: Sequence[Document]) -> dict[Document, str]:
    """Return the files in another encoding than UTF-8, each with the reason to show."""
    foreign = (document for document in documents if document.codec.name != "utf-8")
    return {document: encoding_fault(document) or "" for document in foreign}
