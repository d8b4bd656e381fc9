"""A phase's summary file: done, decided, open and next."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from memdeck.agents.memories import FILE_LINES
from memdeck.lifecycle.notes import Note, kind_named, notes_in
from memdeck.store.document import Document

HEADINGS = {"progress": "Done", "decision": "Decided", "open": "Open", "next": "Next"}
# A title, four headings with a blank line each, and the line that closes a slice.
_ITEMS_PER_FILE = FILE_LINES["session"] - 10
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")


def title(slice_name: str, phase: str = "") -> str:
    return f"# Summary: {slice_name} / {phase}"


def as_item(note: Note) -> Note | None:
    """A note as a line of the summary. Findings are left to EXTRACT."""
    if note.kind not in (None, *HEADINGS):
        return None
    inner = Note.parse(" ".join(note.text.split()))
    if inner.text.startswith("[ ] "):
        return Note("open", inner.text[4:])
    if inner.kind in HEADINGS:
        return Note(inner.kind, inner.text)
    return Note(note.kind or "progress", " ".join(note.text.split()))


def items_in_text(text: str) -> Iterator[Note]:
    """The caller's own words, under headings or `next:` prefixes if it used any."""
    section = None
    for line in filter(None, map(str.strip, text.split("\n"))):
        named = kind_named(line.strip("#*:： "))
        if named in HEADINGS:
            section = named
        elif item := as_item(
            Note(section, line[found.end() :] if (found := _BULLET.match(line)) else line)
        ):
            yield item


def items_in_files(documents: Iterable[Document]) -> Iterator[Note]:
    for entry, _note in notes_in(documents):
        kind = kind_named(entry.heading)
        yield Note(kind if kind in HEADINGS else "progress", " ".join(entry.text.split()))


def render(slice_name: str, phase: str, items: Iterable[Note]) -> list[str]:
    """The summary, then the parts that continue it. What is still to do stays in the first."""
    order = list(HEADINGS)
    ranked = sorted(dict.fromkeys(items), key=lambda item: order.index(item.kind or "progress"))
    texts = []
    for stop in range(len(ranked), 0, -_ITEMS_PER_FILE):
        lines = [title(slice_name, phase)]
        for kind, group in groupby(ranked[max(0, stop - _ITEMS_PER_FILE) : stop], lambda i: i.kind):
            lines += [
                "",
                f"## {HEADINGS[kind or 'progress']}",
                *(f"- {item.text}" for item in group),
            ]
        texts.append("\n".join(lines) + "\n")
    return texts
