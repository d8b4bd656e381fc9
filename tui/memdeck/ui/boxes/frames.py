"""What every box is drawn with: its frame, the cursor's row, and the keys that it offers."""

from collections.abc import Sequence

from memdeck.present.lines import Line, crop, joined, width
from memdeck.ui.colours import CURSOR

Hint = tuple[str, str]
"""A key, and what it does."""


def under_cursor(line: Line, bar: str = "▌") -> Line:
    """Return a row of a frame with the cursor's bar before it and its colour behind it."""
    spans = [(bar, "title"), *line, (" ", "")]
    # Faint text would vanish against that colour.
    return [(text, ("dim" if role == "faint" else role) + CURSOR) for text, role in spans]


def frame(
    rows: Sequence[Line],
    size: tuple[int, int],
    title: Line,
    footer: Line,
    *,
    active: bool,
    right: Line | None = None,
    colour: str = "faint",
) -> list[Line]:
    """Put a frame around rows that are as wide as its inside. `right` ends the top edge.

    The active frame is heavier, so that it stands out without colour too. Any other is drawn
    in the role that `colour` names.
    """
    room, height = size
    role = "title" if active else colour
    top_left, rule, top_right, side, bottom_left, bottom_right = "┏━┓┃┗┛" if active else "╭─╮│╰╯"

    def label(line: Line, most: int) -> Line:
        return [(" ", ""), *crop(line, most), (" ", "")] if line and most > 2 else []

    def edge(start: str, first: Line, last: Line, end: str) -> Line:
        first = label(first, room - 4)
        last = label(last, room - 2) if width(first) + width(last) + 4 <= room else []
        gap = room - 2 - width(first) - width(last)
        return [(start, role), *first, (rule * gap, role), *last, (end, role)]

    blank: Line = [(" " * (room - 2), "")]
    inside = [*rows, *[blank] * height][: max(0, height - 2)]
    return [
        edge(top_left, title, right or [], top_right),
        *([(side, role), *row, (side, role)] for row in inside),
        edge(bottom_left, [], crop(footer, room - 4), bottom_right),
    ]


def hint_line(hints: Sequence[Hint]) -> Line:
    return [
        (" ", ""),
        *joined(([(key, "key"), (f" {label}", "dim")] for key, label in hints), "  "),
    ]


def fitted_hints(hints: Sequence[Hint], room: int, kept: int) -> Line:
    """Return the hints that fit on a line. The last `kept` of them are the last to go."""
    hints = list(hints)
    while width(line := hint_line(hints)) > room and len(hints) > 1:
        del hints[-min(kept, len(hints) - 1) - 1]
    return line
