"""Slices, as their summary files tell them. No other record is needed, so a hand edit counts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum

from memdeck.agents.parts import family
from memdeck.store.document import Document, Entry, Role

CLOSED = "<!-- closed -->"
CHAT_PHASE = "chat"
"""A chat that works on no slice is summarised as a slice of its own, with this one phase."""
_TITLE = re.compile(r"# Summary: (\S+) / (\S+)")
_TICKED = ("[x] ", "[X] ")


class Heading(StrEnum):
    """The headings of a summary, in the order in which they are written."""

    DONE = "Done"
    DECIDED = "Decided"
    SETTLED = "Settled"
    """Repeats the open items and next steps of the slice that no longer apply."""
    OPEN = "Open"
    NEXT = "Next"


_SPELLINGS = {
    Heading.DONE: ("done", "progress", "completed", "进度", "完成", "已完成"),
    Heading.DECIDED: ("decided", "decisions", "决定", "决策"),
    Heading.SETTLED: ("settled", "已解决"),
    Heading.OPEN: ("open", "open questions", "未决", "未决问题"),
    Heading.NEXT: ("next", "next steps", "todo", "待办", "下一步"),
}


class Slice:
    """One piece of work. Its files are parsed only when their entries are asked for."""

    def __init__(self, name: str, summaries: Sequence[Document]) -> None:
        self.name = name
        self.files = sorted(summaries, key=_order_of_writing)
        """All its summaries, oldest first."""
        still_open = [document for document in self.files if not is_closed(document)]
        self.is_open = bool(still_open)
        self.summaries = still_open or self.files
        """The summaries that tell its state. A slice that is opened again starts afresh."""
        self.phase = phase_of(self.summaries[-1])
        self.modified = self.summaries[-1].modified
        self.is_named = any(phase_of(document) != CHAT_PHASE for document in self.files)
        """False for the summary of one chat, whose name is only that chat's id."""

    @property
    def decisions(self) -> list[Entry]:
        return _under(Heading.DECIDED, self.summaries)

    @property
    def open_items(self) -> list[Entry]:
        """What any phase left open, and none has settled."""
        return self._unsettled(_under(Heading.OPEN, self.summaries))

    @property
    def next_steps(self) -> list[Entry]:
        """The steps of the latest phase that names any."""
        return self._unsettled(self._latest(Heading.NEXT))

    @property
    def progress(self) -> list[Entry]:
        """What was done in the latest phase that did anything."""
        return self._latest(Heading.DONE)

    @property
    def remarks(self) -> list[Entry]:
        """What someone wrote in the current phase's summary under headings of their own."""
        return _under(None, self._summaries_of(self.phase))

    def _latest(self, heading: Heading) -> list[Entry]:
        for summary in reversed(self.summaries):
            if entries := _under(heading, self._summaries_of(phase_of(summary))):
                return entries
        return []

    def _summaries_of(self, phase: str) -> list[Document]:
        return [summary for summary in self.summaries if phase_of(summary) == phase]

    def _unsettled(self, entries: list[Entry]) -> list[Entry]:
        settled = {entry.text for entry in _under(Heading.SETTLED, self.summaries)}
        return [e for e in entries if e.text not in settled and not e.text.startswith(_TICKED)]


def slices_in(documents: Iterable[Document]) -> list[Slice]:
    """Group summary files into slices: open before closed, named before unnamed, newest first."""
    by_name: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        if is_summary(document) and document.text.strip():
            by_name[_slice_and_phase(document)[0]].append(document)
    slices = [Slice(name, summaries) for name, summaries in by_name.items()]
    return sorted(slices, key=lambda s: (s.is_open, s.is_named, s.modified), reverse=True)


def find_slice(slices: Iterable[Slice], name: str) -> Slice | None:
    return next((each for each in slices if each.name.casefold() == name.casefold()), None)


def title(slice_name: str, phase: str) -> str:
    """Return a summary's first line. A file's name alone cannot tell slice from phase."""
    return f"# Summary: {slice_name} / {phase}"


def phase_of(summary: Document) -> str:
    return _slice_and_phase(summary)[1]


def heading_of(entry: Entry) -> Heading | None:
    """Return which of a summary's headings an entry stands under, however deep."""
    for written in reversed(entry.headings):
        for heading, spellings in _SPELLINGS.items():
            if written.casefold().strip("*:： ") in spellings:
                return heading
    return None


def is_summary(document: Document) -> bool:
    source = document.source
    return source.role is Role.SESSION and source.path.name.startswith("summary-")


def is_closed(document: Document) -> bool:
    return document.text[-200:].rstrip().endswith(CLOSED)


def _slice_and_phase(summary: Document) -> tuple[str, str]:
    if match := _TITLE.match(summary.text):
        return match[1], match[2]
    both = family(summary.source).removeprefix("summary-")
    slice_name, _dash, phase = both.rpartition("-")
    return (slice_name, phase) if slice_name else (both, "work")


def _order_of_writing(summary: Document) -> tuple[float, int, str]:
    """Sort by time, and then by part, since the parts of a file may be written together."""
    name = summary.source.path.name
    return summary.modified, len(name), name


def _under(heading: Heading | None, summaries: Iterable[Document]) -> list[Entry]:
    """Return the entries under one heading, each text once."""
    entries: dict[str, Entry] = {}
    for summary in summaries:
        for entry in summary.entries:
            if heading_of(entry) is heading:
                entries.setdefault(entry.text, entry)
    return list(entries.values())
