"""A line is a list of spans: text, and the role that decides its style. Nothing here is markup.

`crop` and `wrap` make control characters visible, so users' text can be put in a span as it is.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from memdeck.text.display import visible

Span = tuple[str, str]
Line = list[Span]

ANSI_STYLES = {
    "": "none",
    "strong": "bold",
    "dim": "dim",
    "faint": "dim",
    "accent": "cyan",
    "second": "magenta",
    "chart": "blue",
    "found": "reverse yellow",
    "heading": "bold italic",
    "emphasis": "italic",
    "code": "cyan",
    "link": "underline",
    "title": "bold cyan",
    "key": "bold yellow",
    "good": "green",
    "warn": "yellow",
    "bad": "red",
    "added": "green",
    "removed": "red",
    "added words": "bold underline green",
    "removed words": "bold underline red",
}
_UNIT = re.compile(
    r"[!-\u024f]{1,24}+(?![!-\u024f])"  # a word,
    r"(?:(?<=\u00a0)\w{1,6})?[，。；：、！？）」”]* *"  # with what may not be parted from it
    r"|[!-\u024f]{1,40}?[,./(_-] *|[!-\u024f]+ *"  # a piece of a path or of a long name
    r"|.[，。；：、！？）」”]* *"  # a wide character, with what may not start a line
)


@lru_cache(maxsize=4096)
def cells(text: str) -> int:
    """Return how many columns of the terminal a text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # A command that prints to a pipe seldom needs rich.

    return cell_len(text)


def width(line: Line) -> int:
    return sum(cells(text) for text, _role in line)


def plain(line: Line) -> str:
    return "".join(visible(text) for text, _role in line)


def crop(line: Line, room: int, *, pad: bool = False) -> Line:
    """Cut a line to `room` columns, ending in an ellipsis. With `pad`, fill a shorter one."""
    result: Line = []
    line = [span for span in line if span[0]]
    for count, (text, role) in enumerate(line, 1):
        text = visible(text[: 2 * max(0, room) + 8])
        kept_for_ellipsis = 1 if count < len(line) else 0
        if cells(text) > room - kept_for_ellipsis:
            text = _head(text, room - 1) + "…" if room > 0 else ""
            result.append((text, role))
            room -= cells(text)
            break
        result.append((text, role))
        room -= cells(text)
    return [*result, (" " * room, "")] if pad and room > 0 else result


def spread(left: Line, right: Line, room: int) -> Line:
    """Return one line with `right` at its end. `left` is cropped to make room."""
    right = crop(right, room)
    gap: Line = [(" ", "")] if right and width(right) < room else []
    return crop(left, room - width(right) - len(gap), pad=True) + gap + right


def wrap(line: Line, room: int, hang: int = 0) -> Iterator[Line]:
    """Break at spaces and between wide characters. Later rows are indented by `hang`."""
    room = max(room, hang + 2)
    indent = 0
    for paragraph in _paragraphs(line):
        # Breaks are found in the whole text, since a word and its comma may differ in style.
        whole = "".join(text for text, _role in paragraph)
        for start, end in _row_bounds(whole, room - indent, room - hang):
            row = _between(paragraph, start, end)
            yield [(" " * indent, ""), *row] if indent else row
            indent = hang


def wrap_all(lines: Iterable[Line], room: int) -> list[Line]:
    """Wrap each line, indenting later rows past a short first span such as a bullet."""
    return [row for line in lines for row in wrap(line, room, _margin(line))]


def joined(parts: Iterable[Line], separator: str = " · ") -> Line:
    line: Line = []
    for part in filter(None, parts):
        line += [(separator, "faint"), *part] if line else part
    return line


def marked(line: Line, sought: str) -> Line:
    """Return a line with each occurrence of a text marked, in any case."""
    if not sought:
        return line
    spans: Line = []
    for text, role in line:
        # The split puts the matches at the odd places.
        pieces = re.split(f"({re.escape(sought)})", text, flags=re.IGNORECASE)
        spans += [(piece, "found" if at % 2 else role) for at, piece in enumerate(pieces)]
    return spans


def padded(text: str, room: int, *, right: bool = False) -> str:
    space = " " * (room - cells(text))
    return space + text if right else text + space


def tail(name: str, room: int) -> str:
    """Shorten a path from its start, since its end tells files apart."""
    if cells(name) <= room:
        return name
    kept = name[-max(1, room) :]
    while len(kept) > 1 and cells(kept) >= room:
        kept = kept[1:]
    return f"…{kept}"


def _margin(line: Line) -> int:
    first = line[0][0] if len(line) > 1 else ""
    return cells(first) if first.endswith(" ") and cells(first) <= 22 else 0


def _paragraphs(line: Line) -> Iterator[Line]:
    """Split a line at its line ends, and make the control characters visible."""
    paragraph: Line = []
    for text, role in line:
        first, *rest = text.split("\n")
        paragraph.append((visible(first), role))
        for piece in rest:
            yield paragraph
            paragraph = [(visible(piece), role)]
    yield paragraph


def _row_bounds(text: str, first_room: int, later_room: int) -> Iterator[tuple[int, int]]:
    """Yield where each row of a text starts and ends. The spaces at a break are in no row."""
    room = first_room
    if len(text) <= room and cells(text) <= room:
        yield 0, len(text)
        return
    start = end = used = 0
    for unit in _units(text, later_room):
        if used + cells(unit.rstrip(" ")) > room:
            yield start, start + len(text[start:end].rstrip(" "))
            start, used, room = end, 0, later_room
        end += len(unit)
        used += cells(unit)
    yield start, end - max(0, used - room)


def _between(line: Line, start: int, end: int) -> Line:
    """Return the part of a line between two positions in its text."""
    part: Line = []
    at = 0
    for text, role in line:
        if at >= end:
            break
        if piece := text[max(0, start - at) : end - at]:
            part.append((piece, role))
        at += len(text)
    return part


def _units(text: str, longest: int) -> Iterator[str]:
    for unit in _UNIT.findall(text):
        while cells(unit.rstrip(" ")) > longest:
            head = _head(unit[: longest + 1], longest) or unit[0]
            yield head
            unit = unit[len(head) :]
        yield unit


def _head(text: str, room: int) -> str:
    if text.isascii():
        return text[:room]
    from rich.cells import set_cell_size

    return set_cell_size(text, room).rstrip(" ")
