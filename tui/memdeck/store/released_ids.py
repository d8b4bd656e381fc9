"""Finds an entry by an id that an earlier release printed, where that release split it otherwise.

Those releases began an item at every marker, even inside a paragraph or HTML, and kept a quotation
with the paragraph above it. An id is made from an entry's text, so their texts are rebuilt here.
"""

import re
from collections.abc import Iterator

from memdeck.store.document import Document, Entry, Shape

_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?=\S)")
_OTHER_BLOCK = re.compile(r"\s*(?:\||<!--|```|~~~)| {0,3}(?:#{1,6}(?:\s|$)|[-*_= ]+$)")


def with_released_id(document: Document, start_of_id: str) -> Iterator[Entry]:
    """Yield each entry that holds the first line of a block whose id started like this."""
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
