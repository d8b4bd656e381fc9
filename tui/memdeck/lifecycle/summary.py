"""Writing a phase's summary file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memdeck.agents.memories.slices import CLOSED, Heading, Slice, heading_of
from memdeck.agents.parts import SESSION_LINES
from memdeck.lifecycle.findings import Kind
from memdeck.lifecycle.notes import Note, kind_named
from memdeck.store.document import Document
from memdeck.text.terms import terms

_HEADINGS = {
    Kind.PROGRESS: Heading.DONE,
    Kind.DECISION: Heading.DECIDED,
    Kind.OPEN: Heading.OPEN,
    Kind.NEXT: Heading.NEXT,
}
# Each heading with a blank line, and the line that closes a slice, need room too.
_LINES_FOR_ITEMS = SESSION_LINES - 2 * len(Heading) - 1
_BULLET = re.compile(r"^(?:[-*+]|\d+[.)])\s+")
# English question words are no terms to begin with.
_QUESTION_WORDS = re.compile(r"whether|谁|哪[个些里种]?|是否|多少|多久|(.)不\1")


class Item(NamedTuple):
    """One line of a summary."""

    heading: Heading
    text: str


def as_item(note: Note) -> Item | None:
    """Return a note as a line of the summary. A finding is none, and is left to EXTRACT."""
    if note.kind is not None and note.kind not in _HEADINGS:
        return None
    text = " ".join(note.text.split())
    # SYNC has no kind for what is open, so a note's text may start with one.
    inner = Note.parse(text)
    if inner.text.startswith("[ ] "):
        return Item(Heading.OPEN, inner.text.removeprefix("[ ] "))
    if inner.kind in _HEADINGS:
        return Item(_HEADINGS[inner.kind], inner.text)
    return Item(_HEADINGS[note.kind or Kind.PROGRESS], text)


def notes_in_text(text: str) -> Iterator[Note]:
    """Yield the lines of a caller's own summary, by their headings or prefixes such as `next:`."""
    kinds = {heading: kind for kind, heading in _HEADINGS.items()}
    section = None
    for line in filter(None, map(str.strip, text.split("\n"))):
        named = kind_named(line.strip("#*:： "))
        if named in _HEADINGS:
            section = named
        elif item := as_item(Note(section, _BULLET.sub("", line, count=1))):
            yield Note(kinds[item.heading], item.text)


def settled_by(items: Sequence[Item], slice_: Slice) -> list[Item]:
    """Return the slice's open items and next steps that some new items put an end to."""
    repeated = {item.text for item in items if item.heading in (Heading.OPEN, Heading.NEXT)}
    return [
        Item(Heading.SETTLED, entry.text)
        for entry in slice_.open_items + slice_.next_steps
        if entry.text not in repeated and any(_settles(item, entry.text) for item in items)
    ]


def _settles(item: Item, question: str) -> bool:
    """Tell whether an item is a decision with all of a question's words, or repeats it as done.

    Progress that merely holds those words may say that the question is still unanswered.
    """
    asked = set(terms(_QUESTION_WORDS.sub(" ", question.casefold())))
    said = set(terms(item.text.casefold()))
    if item.heading is Heading.DECIDED and len(asked) > 1:
        return asked <= said
    return item.heading in (Heading.DONE, Heading.DECIDED) and _is_repeat(item.text, question)


def _is_repeat(text: str, other: str) -> bool:
    return text.casefold().strip(" .?。？") == other.casefold().strip(" .?。？")


def without_settled(summary: Document, items: Iterable[Item]) -> Document:
    """Return a summary that no longer calls settled what these items raise again."""
    raised = {item.text for item in items if item.heading in (Heading.OPEN, Heading.NEXT)}
    stale = [e for e in summary.entries if e.text in raised and heading_of(e) is Heading.SETTLED]
    if not stale:
        return summary
    text = summary.source.format.rewrite(summary, dict.fromkeys(e.position for e in stale), [])
    return Document(summary.source, summary.raw, text, summary.codec)


def extend(summary: Document, title: str, items: Sequence[Item]) -> tuple[str, list[Item]]:
    """Return the file's text with items added under their headings, and those that did not fit.

    What is there stays, but a closed file opens again. What is still to do gets room first.
    """
    known = {(heading_of(entry), entry.text) for entry in summary.entries}
    new = [item for item in dict.fromkeys(items) if item not in known]
    new.sort(key=lambda item: list(Heading).index(item.heading), reverse=True)

    lines = summary.text.removesuffix("\n").split("\n") if summary.text.strip() else [title]
    lines = [line.removesuffix("\r") for line in lines if line.strip() != CLOSED]
    room = max(0, _LINES_FOR_ITEMS - len(lines))
    fitting, rest = new[:room], new[room:]
    if not fitting:
        return summary.text, rest
    for heading in Heading:
        if added := [f"- {item.text}" for item in fitting if item.heading is heading]:
            if f"## {heading}" not in lines:
                lines += ["", f"## {heading}"]
            end = _end_of_list(lines, lines.index(f"## {heading}") + 1)
            lines[end:end] = added
    return summary.newline.join([*lines, ""]), rest


def _end_of_list(lines: list[str], start: int) -> int:
    end = start
    while end < len(lines) and lines[end].startswith(("- ", "  ")):
        end += 1
    return end
