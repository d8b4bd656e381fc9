"""An entry's Markdown as it reads: emphasis as style, code as a block, a table's row as cells.

Only roles come of it. No text is ever handed to a markup parser.
"""

import re
from collections.abc import Sequence

from memdeck.present.lines import Line, crop, joined, width
from memdeck.store.blocks import Shape
from memdeck.store.document import Entry

_INLINE = re.compile(
    r"(?P<ticks>`{1,2})(?P<code>[^`\n]{1,300})(?P=ticks)"
    r"|\*\*(?P<strong>[^\s*].{0,1000}?)(?<!\s)\*\*"
    r"|(?<![\w*/.])(?P<star>[*_])(?P<emphasis>[\x22“]?\w[^*_\n]{0,200})(?<![\s/.])(?P=star)(?![\w*])"
    r"|\[(?P<label>[^\[\]\n]{1,200})\]\((?P<address>[^()\s]{1,300})\)"
)
_SOFT_BREAK = re.compile(r"(?<!\n)\n *(?:> )?(?![\s>|]|[-*+] |\d+[.)] |```)")
_FENCE = re.compile(r"\s*(```|~~~)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_NARROWEST_COLUMN = 6


def inline(text: str, role: str = "", *, addresses: bool = False) -> Line:
    """Style a run of text. A `role` holds for all of it, and `addresses` shows where links lead."""
    line: Line = []
    done = 0
    for match in _INLINE.finditer(text):
        line.append((text[done : match.start()], role))
        done = match.end()
        if match["code"]:
            line.append((match["code"], role or "code"))
        elif match["strong"]:
            line += inline(match["strong"], role or "strong", addresses=addresses)
        elif match["emphasis"]:
            line.append((match["emphasis"], role or "emphasis"))
        else:
            line += inline(match["label"], role or "link")
            if addresses:
                line.append((f" ({match['address']})", "faint"))
    line.append((text[done:], role))
    return [span for span in line if span[0]]


def one_line(entry: Entry, role: str, most_chars: int) -> Line:
    """Return the start of an entry, for a row of a list."""
    if entry.shape is Shape.FENCE:
        code = (line.strip() for line in _code_lines(entry.text[:most_chars]))
        return [("▏", "faint"), *joined(([(line, role or "code")] for line in code if line), " ⏎ ")]
    return _prose(" ".join(_unwrapped(entry.text[:most_chars]).split("\n")), role)


def block(entry: Entry, role: str, most_chars: int, *, addresses: bool = False) -> list[Line]:
    """Return an entry as lines that are still to be wrapped."""
    text = entry.text[:most_chars]
    if entry.shape is Shape.FENCE:
        return [[("▏", "faint"), (line, role or "code")] for line in _code_lines(text)]
    if entry.shape is Shape.TABLE:
        return [joined((inline(cell, role, addresses=addresses) for cell in _cells(text)), " │ ")]
    return [_prose(line, role, addresses=addresses) for line in _unwrapped(text).split("\n")]


def first_lines(lines: list[Line], most: int, room: int) -> list[Line]:
    """Keep at most so many wrapped lines, and end them in “…” if there were more."""
    if len(lines) <= most:
        return lines
    return [*lines[: most - 1], crop([*lines[most - 1], (" …", "faint")], room)]


def column_widths(rows: Sequence[str]) -> list[int]:
    """Return the width of each column of a table's rows."""
    widths: list[int] = []
    for row in rows:
        for number, cell in enumerate(_cells(row)):
            if number == len(widths):
                widths.append(0)
            widths[number] = max(widths[number], width(inline(cell)))
    return widths


def table_row(text: str, widths: Sequence[int], room: int, role: str) -> Line:
    """Lay out one row of a table. The widest columns are cut to fit the room."""
    free = room - 3 * (len(widths) - 1)
    widest = min(max(widths, default=0), room)
    while widest > _NARROWEST_COLUMN and sum(min(size, widest) for size in widths) > free:
        widest -= 1
    cells = zip(_cells(text), widths, strict=False)
    return joined((crop(inline(c, role), min(size, widest), pad=True) for c, size in cells), " │ ")


def _prose(line: str, role: str, *, addresses: bool = False) -> Line:
    if line.startswith(">"):
        return [("▎ ", "faint"), *inline(line[1:].lstrip(), role, addresses=addresses)]
    return inline(line, role, addresses=addresses)


def _cells(row: str) -> list[str]:
    inside = row.partition("\n")[0].strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(inside)]


def _code_lines(text: str) -> list[str]:
    lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
    if len(lines) > 1 and _FENCE.match(lines[0]):
        return (lines[1:-1] if _FENCE.match(lines[-1]) else lines[1:]) or [""]
    return lines


def _unwrapped(text: str) -> str:
    """Join the lines that an editor wrapped."""
    return _SOFT_BREAK.sub(" ", text.replace("\r\n", "\n"))
