"""Finds the entry or section that an id names, including ids that earlier releases printed."""

import re
from collections.abc import Iterator

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry
from memdeck.store.outline import Section, outline_of
from memdeck.store.snapshot import Snapshot

_SHORTEST_ID = 4
_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?=\S)")
_OTHER_BLOCK = re.compile(r"\s*(?:\||<!--|```|~~~)| {0,3}(?:#{1,6}(?:\s|$)|[-*_= ]+$)")


def find_entry(snapshot: Snapshot, start_of_id: str) -> Entry:
    """Return the entry whose id starts like this."""
    found = find_entry_or_section(snapshot, start_of_id)
    if isinstance(found, Section):
        raise MemdeckError(
            _("{id} names a section. This needs the id of an entry.", id=start_of_id)
        )
    return found


def find_entry_or_section(snapshot: Snapshot, start_of_id: str) -> Entry | Section:
    """Return the one entry or section whose id starts with these four or more characters."""
    found = _matches(snapshot, start_of_id) if len(start_of_id) >= _SHORTEST_ID else []
    if len(found) != 1:
        raise MemdeckError(
            _("No single entry has the id {id}. `memdeck memory` lists them.", id=start_of_id)
        )
    return found[0]


def _matches(snapshot: Snapshot, start_of_id: str) -> list[Entry | Section]:
    sections = (section for document in snapshot for section in outline_of(document).sections)
    found: list[Entry | Section] = [e for e in snapshot.entries() if e.has_id(start_of_id)]
    found += (section for section in sections if section.id.startswith(start_of_id))
    if not found:
        for document in snapshot:
            found += _with_released_id(document, start_of_id)
    return found


def _with_released_id(document: Document, start_of_id: str) -> Iterator[Entry]:
    """Yield each entry that an earlier release split differently, and gave such an id.

    Those releases began an item at every marker, even inside a paragraph or HTML, and kept a
    quotation with the paragraph above it. An id is made from a text, so their texts are rebuilt.
    """
    if not document.source.format.is_free_markdown:
        return
    lines = [line.rstrip() for line in document.text.split("\n")]
    for entry in document.entries:
        at = entry.line - 1
        while entry.shape is not Shape.FENCE and at < entry.last_line:
            text, at = _block_at(lines, at)
            released = entry._replace(text=text, repeat=0, twins=0)
            if released.id_in(entry.source.path).startswith(start_of_id):
                yield entry


def _block_at(lines: list[str], first: int) -> tuple[str, int]:
    """Return the text of the item or paragraph that starts on a line, and the line after it."""
    stop = first + 1
    if item := _ITEM.match(lines[first]):
        for at in range(stop, len(lines)):
            if lines[at]:
                is_nested = _indent(lines[at]) > _indent(lines[first])
                if not is_nested and (at > stop or _starts_block(lines[at])):
                    break
                stop = at + 1
        width = len(item[0].expandtabs(4))
        rest = (line[min(width, _indent(line)) :] for line in lines[first + 1 : stop])
        return "\n".join([lines[first][item.end() :], *rest]), stop
    if lines[first] and not _OTHER_BLOCK.match(lines[first]):
        while stop < len(lines) and lines[stop] and not _starts_block(lines[stop]):
            stop += 1
    return "\n".join(lines[first:stop]).strip(), stop


def _starts_block(line: str) -> bool:
    return bool(_ITEM.match(line) or _OTHER_BLOCK.match(line))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
