"""Splits Markdown into its top-level blocks, by CommonMark's rules and GitHub's for tables.

A Markdown library would give no character offsets, and is ten times too slow for 20,000 entries.
The tests compare this scanner with markdown-it. It differs on purpose in four ways:

- Frontmatter is one block.
- Git's merge markers are blocks of their own, so that no entry takes one along.
- A fence or a comment that never closes is plain text, and does not swallow the rest of the file.
- Two spaces are enough to nest a line under a numbered step, as its author meant.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from memdeck.store import conflicts
from memdeck.store.blocks import Block, Shape

ITEM = re.compile(r"( {0,3})([-*+]|\d{1,9}[.)])([ \t]+|$)")
# An item of one line. It is most of any large file, so it skips the general rules.
_MARKER = r"(?:[-*+]|\d{1,9}[.)]) "
_PLAIN_ITEM = re.compile(rf"({_MARKER})(?![-*] |\s|[-*]+\s).*+\n(?:{_MARKER}|(?:\r?\n)++\S)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|$)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)$")
_RULE = re.compile(r" {0,3}(?:(?:-[ \t]*+){3,}+|(?:\*[ \t]*+){3,}+|(?:_[ \t]*+){3,}+)$")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_QUOTE = re.compile(r" {0,3}> ?")
_CONTAINER_MARKS = re.compile(r"(?:[ \t]*+(?:>|(?:[-*+]|\d{1,9}[.)])(?=[ \t]|$)))*+[ \t]*")
FRONTMATTER = re.compile(r"---[ \t]*\r?\n(?:.*\n){0,200}?---[ \t]*\r?(?:\n|\Z)")
_DELIMITER_ROW = re.compile(r" {0,3}(?!- )[|:-][|: \t-]+$")
_DELIMITER_CELL = re.compile(r":?-+:?")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
# HTML that runs to a closing mark, and HTML that runs to a blank line.
_RAW_HTML = re.compile(r" {0,3}<(?:(!--)|(pre|script|style|textarea)(?=[\s>]|$))", re.IGNORECASE)
_BLOCK_TAG = re.compile(
    r" {0,3}</?(?:address|article|aside|blockquote|body|caption|center|dd|details|dialog|div|dl|dt"
    r"|fieldset|figcaption|figure|footer|form|h[1-6]|head|header|hr|html|iframe|li|link|main|menu"
    r"|nav|ol|p|section|summary|table|tbody|td|tfoot|th|thead|title|tr|ul)(?=\s|/?>|$)",
    re.IGNORECASE,
)
_LONE_TAG = re.compile(
    r""" {0,3}</?[A-Za-z][A-Za-z0-9-]*+"""
    r"""(?:\s++[A-Za-z_:][\w:.-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?)*+\s*+/?>$"""
)
_OPENINGS = (ITEM, _HEADING, _RULE, _FENCE, _QUOTE, _RAW_HTML, _BLOCK_TAG)
_OPENING_CHARS = frozenset(" \t#`~>-*+_<=|0123456789")
CODE_INDENT = 4


def scan(text: str) -> Iterator[Block]:
    """Yield every block. Each item of a list and each row of a table is a block of its own."""
    raw_lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in raw_lines), initial=0))
    lines = [line.rstrip() for line in raw_lines]
    scanner, index = _Scanner(lines, has_conflict=bool(conflicts.markers(text))), 0
    if frontmatter := FRONTMATTER.match(text):
        raw = frontmatter[0].rstrip("\r\n")
        yield Block(raw, 0, len(raw), 1, Shape.FRONTMATTER)
        index = raw.count("\n") + 1
    while index < len(lines):
        if not lines[index]:
            index += 1
            continue
        if item := _PLAIN_ITEM.match(text, starts[index]):
            shape, stop, body, level = Shape.ITEM, index + 1, lines[index][len(item[1]) :], 0
        else:
            shape, stop, body, level = scanner.block_at(index)
        end = starts[stop - 1] + len(raw_lines[stop - 1].removesuffix("\r"))
        yield Block(body, starts[index], end, index + 1, shape, level)
        index = stop


def indent_of(line: str) -> int:
    """Return the column of a line's first character."""
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def dedent(line: str, width: int) -> str:
    """Remove up to `width` columns of indentation."""
    if line.startswith(" " * width):
        return line[width:]
    column = count = 0
    while column < width and line[count : count + 1] in (" ", "\t"):
        column += 1 if line[count] == " " else 4 - column % 4
        count += 1
    return line[count:]


class _Scanner:
    def __init__(self, lines: list[str], *, has_conflict: bool) -> None:
        self.lines = lines
        self.table_end = 0
        """The line after the last table that was met."""
        self._has_conflict = has_conflict
        # Remembering a failed search keeps a file full of unclosed openers linear.
        self._never_closed: set[str] = set()

    def block_at(self, index: int) -> tuple[Shape, int, str, int]:
        """Return the block that starts here: its shape, the line after it, its text and level."""
        line = self.lines[index]
        if index < self.table_end:
            return Shape.TABLE, index + 1, line.strip(), 0
        if line[0] not in _OPENING_CHARS and not self._starts_table(index):
            return self._with_text(index, *self._paragraph_or_heading(index))
        if self._is_marker(line) or _RULE.match(line):
            return Shape.SEPARATOR, index + 1, line, 0
        if heading := _HEADING.match(line):
            return Shape.HEADING, index + 1, _title(line[heading.end() :]), len(heading[1])
        if item := ITEM.match(line):
            stop = self._end_of_item(index, item)
            width = len(item[0].expandtabs(4))
            rest = [dedent(more, width) for more in self.lines[index + 1 : stop]]
            body = "\n".join([line[item.end() :], *rest]).strip()
            return Shape.ITEM if body else Shape.SEPARATOR, stop, body, 0
        if indent_of(line) >= CODE_INDENT:
            stop = self._end_of_indented_code(index)
            code = "\n".join(dedent(more, CODE_INDENT) for more in self.lines[index:stop])
            return Shape.FENCE, stop, code.strip(), 0
        return self._with_text(index, *self._unindented_block(index))

    def _with_text(self, index: int, shape: Shape, stop: int) -> tuple[Shape, int, str, int]:
        if shape is Shape.HEADING:
            title = " ".join(more.strip() for more in self.lines[index : stop - 1])
            return shape, stop, title, 1 if self.lines[stop - 1].endswith("=") else 2
        return shape, stop, "\n".join(self.lines[index:stop]).strip(), 0

    def _unindented_block(self, index: int) -> tuple[Shape, int]:
        line = self.lines[index]
        if stop := self._end_of_fence(index):
            return Shape.FENCE, stop
        if stop := self._end_of_raw_html(index):
            is_comment = line.lstrip().startswith("<!--") and self.lines[stop - 1].endswith("-->")
            return Shape.COMMENT if is_comment else Shape.PARAGRAPH, stop
        if _QUOTE.match(line):
            return Shape.PARAGRAPH, self._end_of_quote(index)
        if self._starts_table(index):
            self.table_end = self._end_of_table(index)
            return Shape.TABLE_HEAD, index + 2
        if _BLOCK_TAG.match(line) or _LONE_TAG.match(line):
            return Shape.PARAGRAPH, self._end_of_html(index)
        return self._paragraph_or_heading(index)

    def _paragraph_or_heading(self, index: int) -> tuple[Shape, int]:
        for at in range(index + 1, len(self.lines)):
            line = self.lines[at]
            if not line or self._starts_table(at):
                return Shape.PARAGRAPH, at
            if line[0] not in _OPENING_CHARS:
                continue
            if _UNDERLINE.match(line) and not self._is_marker(line):
                return Shape.HEADING, at + 1
            if self._interrupts_paragraph(line):
                return Shape.PARAGRAPH, at
        return Shape.PARAGRAPH, len(self.lines)

    def _end_of_item(self, index: int, item: re.Match[str]) -> int:
        first = self.lines[index]
        is_empty = item.end() == len(first)
        if is_empty and self.lines[index + 1 : index + 2] == [""]:
            return index + 1
        nesting = len(item[1]) + 2
        width = len(item[0].expandtabs(4))
        if item[2] in "-*+" and not is_empty and width - nesting < CODE_INDENT:
            nesting = width
        stop, margin = index + 1, " " * nesting
        content = _Content(first[item.end() :])
        for at in range(stop, len(self.lines)):
            line = self.lines[at]
            if not line or line.startswith(margin) or indent_of(line) >= nesting:
                content.add(dedent(line, width))
            elif at > stop or self._starts_block(line) or not content.ends_in_paragraph:
                break
            if line:
                stop = at + 1
        return stop

    def _end_of_quote(self, index: int) -> int:
        content = _Content("")
        for at in range(index, len(self.lines)):
            line = self.lines[at]
            if (mark := _QUOTE.match(line)) and not self._is_marker(line):
                content.add(line[mark.end() :])
            elif not line or not content.ends_in_paragraph or self._starts_block(line):
                return at
        return len(self.lines)

    def _end_of_indented_code(self, index: int) -> int:
        stop = index + 1
        for at in range(stop, len(self.lines)):
            if line := self.lines[at]:
                if indent_of(line) < CODE_INDENT:
                    break
                stop = at + 1
        return stop

    def _end_of_fence(self, index: int) -> int | None:
        fence = _FENCE.match(self.lines[index])
        if not fence or any(fence[1].startswith(mark) for mark in self._never_closed):
            return None
        for at in range(index + 1, len(self.lines)):
            if _closes(self.lines[at], fence[1]) and indent_of(self.lines[at]) < CODE_INDENT:
                return at + 1
        self._never_closed.add(fence[1])
        return None

    def _end_of_raw_html(self, index: int) -> int | None:
        if not (opening := _RAW_HTML.match(self.lines[index])):
            return None
        closing = "-->" if opening[1] else f"</{opening[2].lower()}>"
        if closing not in self._never_closed:
            for at in range(index, len(self.lines)):
                if closing in self.lines[at].lower():
                    return at + 1
            self._never_closed.add(closing)
        return None

    def _end_of_html(self, index: int) -> int:
        for at in range(index + 1, len(self.lines)):
            if not self.lines[at] or self._is_marker(self.lines[at]):
                return at
        return len(self.lines)

    def _end_of_table(self, index: int) -> int:
        for at in range(index + 2, len(self.lines)):
            line = self.lines[at]
            if not line or indent_of(line) >= CODE_INDENT or self._starts_block(line):
                return at
        return len(self.lines)

    def _starts_table(self, index: int) -> bool:
        head = self.lines[index]
        if "|" not in head or index + 1 == len(self.lines) or indent_of(head) >= CODE_INDENT:
            return False
        if not _DELIMITER_ROW.match(self.lines[index + 1]):
            return False
        delimiters = _cells(self.lines[index + 1])
        is_delimiter_row = all(_DELIMITER_CELL.fullmatch(cell) for cell in delimiters)
        return is_delimiter_row and len(delimiters) == len(_cells(head))

    def _interrupts_paragraph(self, line: str) -> bool:
        """Tell whether a line ends a paragraph. A numbered list does only if it counts from 1."""
        if (item := ITEM.match(line)) and not _RULE.match(line):
            counts_from_one = item[2] in "-*+" or int(item[2][:-1]) == 1
            return counts_from_one and item.end() < len(line)
        return self._starts_block(line)

    def _starts_block(self, line: str) -> bool:
        if line[0] not in _OPENING_CHARS:
            return False
        return any(opening.match(line) for opening in _OPENINGS) or self._is_marker(line)

    def _is_marker(self, line: str) -> bool:
        return self._has_conflict and bool(conflicts.MARKER.match(line))


class _Content:
    """The lines inside a list item or a quotation.

    A line without the indentation or the `>` still belongs to it, if it continues a paragraph.
    """

    def __init__(self, first_line: str) -> None:
        self._unread = [first_line]
        self._open_fence = ""
        self._in_paragraph = False
        self._margin = 0
        """Where the text of the last nested item starts."""

    def add(self, line: str) -> None:
        self._unread.append(line)

    @property
    def ends_in_paragraph(self) -> bool:
        for line in self._unread:
            self._read(line)
        self._unread.clear()
        return self._in_paragraph

    def _read(self, line: str) -> None:
        marks = _CONTAINER_MARKS.match(line)
        body = line[marks.end() :] if marks else line
        if self._open_fence:
            if _closes(body, self._open_fence):
                self._open_fence = ""
        elif fence := _FENCE.match(body):
            self._open_fence, self._in_paragraph = fence[1], False
        elif _UNDERLINE.match(line) or _RULE.match(line) or _DELIMITER_ROW.match(line):
            self._in_paragraph = False
        elif self._in_paragraph or indent_of(line) < self._margin + CODE_INDENT:
            if body != line.lstrip():
                self._margin = len(line.removesuffix(body).expandtabs(4))
            is_other_block = body.startswith(("|", "<!--")) or _HEADING.match(body)
            self._in_paragraph = bool(body) and not is_other_block


def _title(text: str) -> str:
    """Drop the closing marks of `## Title ##`, but not the end of `C#`."""
    bare = text.rstrip("#")
    return bare.strip() if not bare or bare[-1] in " \t" else text


def _cells(row: str) -> list[str]:
    cells = [cell.strip() for cell in _CELL_BORDER.split(row.strip())]
    if not cells[0]:
        del cells[0]
    if cells and not cells[-1]:
        del cells[-1]
    return cells


def _closes(line: str, fence: str) -> bool:
    line = line.lstrip()
    return line.startswith(fence) and not line.strip(fence[0])
