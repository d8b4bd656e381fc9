"""Free Markdown: an entry is a list item, a paragraph, a table or a fenced block.

A Markdown library would give no character offsets, and is ten times too slow for 20,000 entries.
"""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate

from memdeck.store.conflicts import MARKER
from memdeck.store.document import Block, Document, Entry, Format, Shape

_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?=\S)")
# A one-line item before another. Most of any large file, so it skips the general rules.
_PLAIN_ITEM = re.compile(r"- [^\s-].*+\n- \S")
_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]+(.*)|$)")
_RULE = re.compile(r" {0,3}(?:(?:-[ \t]*+){3,}+|(?:\*[ \t]*+){3,}+|_{3,}|={3,}|[-*+])$")
_FENCE = re.compile(r"[ \t]*(`{3,}+(?!.*`)|~{3,})")
_FRONTMATTER = re.compile(r"---[ \t]*\r?\n(?:.*\n){0,200}?---[ \t]*\r?(?:\n|\Z)")
_BARE_HEADING = re.compile(r"^(#{1,6})[ \t]++(.*)\n(?:[ \t\r]*+\n)*+(?=(#{1,6})[ \t]|\Z)", re.M)
_BLANK_LINE = re.compile(r"[ \t]*\r?\n")


class Markdown(Format):
    def scan(self, text: str) -> Iterator[Block]:
        return (block for block in blocks(text) if block.shape is not Shape.COMMENT)

    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        in_place = like if like and like.source == document.source else None
        if in_place and text == in_place.text:
            return in_place.raw
        if (
            in_place
            and in_place.shape is not Shape.ITEM
            and [b.text for b in self.scan(text)] == [text]
        ):
            return text.replace("\n", document.newline)
        marker = _ITEM.match(in_place.raw) if in_place else None
        bullet = marker[0] if marker else "- "
        first, *rest = text.split("\n")
        indent = " " * len(bullet.expandtabs(4))
        return document.newline.join([bullet + first, *(line and indent + line for line in rest)])

    def under(self, document: Document, heading: str, raw: str) -> str:
        return document.newline.join(["", f"## {heading}", raw]) if heading else raw

    def without_headings(self, text: str, headings: Collection[str]) -> str:
        def kept(found: re.Match[str]) -> str:
            has_subsection = len(found[3] or "") > len(found[1])
            return "" if found[2].rstrip("# \r") in headings and not has_subsection else found[0]

        return _BARE_HEADING.sub(kept, text)

    def end_of_removal(self, text: str, entry: Entry) -> int:
        """A block between two blank lines takes one of them along."""
        end = super().end_of_removal(text, entry)
        spaced = entry.start == 0 or text.endswith(("\n\n", "\n\r\n"), 0, entry.start)
        blank = _BLANK_LINE.match(text, end)
        return blank.end() if blank and spaced and entry.shape is not Shape.ITEM else end


MARKDOWN = Markdown()


def frontmatter_lines(text: str) -> int:
    found = _FRONTMATTER.match(text)
    return found[0].rstrip().count("\n") + 1 if found else 0


def blocks(text: str) -> Iterator[Block]:
    """Every entry, and every block HTML comment."""
    raw_lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in raw_lines), initial=0))
    lines = _Lines([line.rstrip() for line in raw_lines])
    heading, index = "", frontmatter_lines(text)
    while index < len(raw_lines):
        line = lines.all[index]
        if _PLAIN_ITEM.match(text, starts[index]):
            shape, stop, body = Shape.ITEM, index + 1, line[2:]
        elif title := _HEADING.match(line):
            heading, index = (title[1] or "").rstrip("# "), index + 1
            continue
        elif not line or _RULE.match(line) or MARKER.match(line):
            index += 1
            continue
        else:
            shape, stop, body = lines.block_at(index)
        end = starts[stop - 1] + len(raw_lines[stop - 1].removesuffix("\r"))
        yield Block(body, starts[index], end, index + 1, heading, shape)
        index = stop


class _Lines:
    def __init__(self, lines: list[str]) -> None:
        self.all = lines
        # Remembering a failed search keeps a file full of unclosed openers linear.
        self._unclosed: set[str] = set()

    def block_at(self, index: int) -> tuple[Shape, int, str]:
        """The shape of the block that starts here, the line after it, and its text."""
        line = self.all[index]
        if item := _ITEM.match(line):
            stop = self._end_of_item(index)
            width = len(item[0].expandtabs(4))
            rest = (_dedent(more, width) for more in self.all[index + 1 : stop])
            return Shape.ITEM, stop, "\n".join([line[item.end() :], *rest])
        shape, stop = self._enclosed(index) or self._run(index)
        return shape, stop, "\n".join(self.all[index:stop]).strip()

    def _end_of_item(self, index: int) -> int:
        indent, stop = _indent(self.all[index]), index + 1
        for at in range(stop, len(self.all)):
            line = self.all[at]
            if not line:
                continue
            if _indent(line) <= indent and (at > stop or _starts_block(line)):
                break
            stop = at + 1
        return stop

    def _enclosed(self, index: int) -> tuple[Shape, int] | None:
        """A fence or a comment. One that never closes is plain text, and swallows nothing."""
        line = self.all[index]
        fence = _FENCE.match(line)
        closer = fence[1][:3] if fence else "-->" if line.lstrip().startswith("<!--") else None
        if closer is None or closer in self._unclosed:
            return None
        for at in range(index + bool(fence), len(self.all)):
            candidate = self.all[at]
            if not fence and closer in candidate:
                return (Shape.COMMENT if candidate.endswith(closer) else Shape.PARAGRAPH), at + 1
            if fence and _closes(candidate, fence[1]) and _indent(candidate) <= _indent(line) + 1:
                return Shape.FENCE, at + 1
        self._unclosed.add(closer)
        return None

    def _run(self, index: int) -> tuple[Shape, int]:
        table = self.all[index].lstrip().startswith("|")
        stop = index + 1
        while stop < len(self.all) and (line := self.all[stop]):
            if MARKER.match(line) or (
                not line.lstrip().startswith("|") if table else _starts_block(line)
            ):
                break
            stop += 1
        return (Shape.TABLE if table else Shape.PARAGRAPH), stop


def _starts_block(line: str) -> bool:
    return bool(
        _ITEM.match(line)
        or _HEADING.match(line)
        or _RULE.match(line)
        or _FENCE.match(line)
        or MARKER.match(line)
        or line.lstrip().startswith(("|", "<!--"))
    )


def _closes(line: str, fence: str) -> bool:
    line = line.lstrip()
    return line.startswith(fence) and not line.strip(fence[0])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _dedent(line: str, width: int) -> str:
    return line[min(width, _indent(line)) :]
