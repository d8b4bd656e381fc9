"""A phase's summary file: done, decided, open and next."""

import re
from collections.abc import Iterator, Sequence

from memdeck.agents.memories.agent import SESSION_LINES
from memdeck.agents.memories.opening import CLOSED
from memdeck.lifecycle.findings import Kind
from memdeck.lifecycle.notes import Note, kind_named
from memdeck.store.document import Document

HEADINGS = {Kind.PROGRESS: "Done", Kind.DECISION: "Decided", Kind.OPEN: "Open", Kind.NEXT: "Next"}
# Four headings with a blank line each, and the line that closes a slice, need room too.
_LINES_FOR_ITEMS = SESSION_LINES - 9
_BULLET = re.compile(r"^(?:[-*+]|\d+[.)])\s+")


def title(slice_name: str, phase: str = "") -> str:
    return f"# Summary: {slice_name} / {phase}"


def as_item(note: Note) -> Note | None:
    """A note as a line of the summary. Findings are left to EXTRACT."""
    if note.kind not in (None, *HEADINGS):
        return None
    inner = Note.parse(" ".join(note.text.split()))
    if inner.text.startswith("[ ] "):
        return Note(Kind.OPEN, inner.text[4:])
    if inner.kind in HEADINGS:
        return Note(inner.kind, inner.text)
    return Note(note.kind or Kind.PROGRESS, " ".join(note.text.split()))


def items_in_text(text: str) -> Iterator[Note]:
    """The caller's own words, under headings or `next:` prefixes if it used any."""
    section = None
    for line in filter(None, map(str.strip, text.split("\n"))):
        named = kind_named(line.strip("#*:： "))
        if named in HEADINGS:
            section = named
        elif item := as_item(Note(section, _BULLET.sub("", line, count=1))):
            yield item


def extend(document: Document, heading: str, items: Sequence[Note]) -> tuple[str, list[Note]]:
    """The file with items added under their headings, and those that did not fit.

    What is there stays, but a closed file opens again. What is still to do gets room first.
    """
    known = {entry.text for entry in document.entries}
    lines = document.text.removesuffix("\n").split("\n") if document.text.strip() else [heading]
    lines = [line.removesuffix("\r") for line in lines if line.strip() != CLOSED]
    order = list(HEADINGS)
    new = [item for item in dict.fromkeys(items) if item.text not in known]
    ranked = sorted(new, key=lambda item: -order.index(item.kind or Kind.PROGRESS))
    room = max(0, _LINES_FOR_ITEMS - len(lines))
    for kind, name in HEADINGS.items():
        if added := [f"- {item.text}" for item in ranked[:room] if item.kind == kind]:
            if f"## {name}" not in lines:
                lines += ["", f"## {name}"]
            end = _end_of_section(lines, lines.index(f"## {name}"))
            lines[end:end] = added
    text = document.newline.join([*lines, ""]) if ranked[:room] else document.text
    return text, ranked[room:]


def _end_of_section(lines: list[str], heading: int) -> int:
    """After the list that directly follows the heading."""
    following = range(heading + 1, len(lines))
    return next((at for at in following if not lines[at].startswith(("- ", "  "))), len(lines))
