"""Takes entries and sections out of Markdown, and leaves the blocks around them as they were."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from memdeck.store import markdown_blocks
from memdeck.store.blocks import Block, Shape, start_of_next_line
from memdeck.store.document import Document
from memdeck.store.outline import Section, outline_of

_BLANK_LINES = re.compile(r"(?:[ \t\r]*\n)*")
_END_OF_BLOCK = "<!-- -->"
"""CommonMark's way to end a list or a block of code before an indented line."""


class _Cut(NamedTuple):
    start: int
    end: int
    text: str | None
    """What takes its place. With `None`, its lines go altogether."""


def cut(
    document: Document,
    changed: Mapping[int, str | None],
    sections: Iterable[tuple[Section, str | None]] = (),
) -> str:
    """Return the text with some entries, given by position, and sections replaced or removed."""
    cuts = [_Cut(s.start, s.start + len(s.text.rstrip()), text) for s, text in sections]
    for position, raw in changed.items():
        entry = document.entries[position]
        cuts.append(_Cut(entry.start, entry.end, raw))
    cuts += _heads_without_rows(document, changed)
    text, kept, done = document.text, [], 0
    for start, end, replacement in _merged(text, cuts):
        if replacement is None:
            start, end, replacement = _removal(document, start, end)
        kept += [text[done:start], replacement]
        done = end
    result = "".join(kept) + text[done:]
    # A rule that has come to stand on the first line would turn what follows into frontmatter.
    if markdown_blocks.FRONTMATTER.match(result) and not markdown_blocks.FRONTMATTER.match(text):
        return document.newline + result
    return result


def run_together(above: str, below: str) -> bool:
    """Say whether two blocks would be read as one without a blank line between them."""
    starts = (block.start for block in markdown_blocks.scan(f"{above}\n{below}"))
    return len(above) + 1 not in starts


def _heads_without_rows(document: Document, changed: Mapping[int, str | None]) -> Iterator[_Cut]:
    removed = {position for position, raw in changed.items() if raw is None}
    rows = (document.entries[at] for at in removed if document.entries[at].shape is Shape.TABLE)
    tables = (outline_of(document).passage_of(row) for row in rows)
    for table in {table.start: table for table in tables}.values():
        if table.table_head and all(row.position in removed for row in table.members):
            yield _Cut(table.table_head.start, table.table_head.end, None)


def _merged(text: str, cuts: list[_Cut]) -> list[_Cut]:
    """Sort the cuts, drop those inside another, and join removals that only space separates."""
    merged: list[_Cut] = []
    for each in sorted(cuts, key=lambda each: (each.start, -each.end)):
        last = merged[-1] if merged else None
        if last and each.start < last.end:
            continue
        follows_removal = last and last.text is None and not text[last.end : each.start].strip()
        if last and follows_removal and each.text is None:
            merged[-1] = last._replace(end=each.end)
        else:
            merged.append(each)
    return merged


def _removal(document: Document, start: int, end: int) -> tuple[int, int, str]:
    """Widen a span to the lines that go with it, and say what must stand in the gap."""
    text = document.text
    end = start_of_next_line(text, end)
    blank_below = _BLANK_LINES.match(text, end)
    after_blanks = blank_below.end() if blank_below else end
    before_blanks = _start_of_blank_lines(text, start)
    if after_blanks == len(text):
        return before_blanks, end, ""
    above, below = _neighbours(document, start, end)
    if above and below and _would_nest(document, above, below):
        return start, end, _END_OF_BLOCK + document.newline
    if start == 0 or before_blanks < start:
        return start, after_blanks, ""
    if after_blanks == end and above and below and _would_join(document, above, below):
        return start, end, document.newline
    return start, end, ""


def _start_of_blank_lines(text: str, start: int) -> int:
    while start:
        line_above = text.rfind("\n", 0, start - 1) + 1
        if text[line_above:start].strip():
            break
        start = line_above
    return start


def _neighbours(document: Document, start: int, end: int) -> tuple[Block | None, Block | None]:
    """Return the blocks above and below a span."""
    blocks = document.blocks
    first = bisect_left(blocks, start, key=lambda block: block.start)
    following = bisect_left(blocks, end, key=lambda block: block.start)
    above = blocks[first - 1] if first else None
    below = blocks[following] if following < len(blocks) else None
    return above, below


def _would_nest(document: Document, above: Block, below: Block) -> bool:
    """Tell whether an indented block would become part of another, even after a blank line."""
    text = document.text
    if not document.source.format.is_free_markdown or text[below.start] not in " \t":
        return False
    return run_together(text[above.start : above.end] + "\n", text[below.start : below.end])


def _would_join(document: Document, above: Block, below: Block) -> bool:
    """Tell whether two blocks need a blank line between them to stay apart.

    For example, a step numbered 2 is no list item when it directly follows a paragraph.
    """
    if below.shape is Shape.TABLE_HEAD and above.shape in (Shape.TABLE, Shape.TABLE_HEAD):
        return True
    are_items = above.shape is Shape.ITEM and below.shape is Shape.ITEM
    if are_items or below.shape is Shape.TABLE or above.shape is Shape.SEPARATOR:
        return False
    text = document.text
    return run_together(text[above.start : above.end], text[below.start : below.end])
