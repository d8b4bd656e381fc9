"""A framed list with a cursor. Rows may be several lines tall, and only those in sight are made."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Generic, TypeVar

from memdeck.present.lines import Line, crop, width
from memdeck.ui.boxes.frames import frame, under_cursor

Row = TypeVar("Row")


class RowList(Generic[Row]):
    """The rows, the cursor and the scrolling. A `ListCanvas` puts it on the screen."""

    def __init__(
        self,
        lines_of: Callable[[Row, int], list[Line]],
        *,
        selectable: Callable[[Row], bool] = lambda _row: True,
    ) -> None:
        self._lines_of, self._selectable = lines_of, selectable
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self.title: Line = []
        self.active = True
        self._top = 0
        self.in_sight: list[int] = []

    @property
    def current(self) -> Row | None:
        row = self.rows[self.cursor] if self.rows else None
        return row if row is not None and self._selectable(row) else None

    def show(self, rows: Sequence[Row], cursor: int | None = None) -> None:
        """Replace the rows. With `cursor`, the row under it keeps its place on the screen."""
        if cursor is not None and self._top:
            self._top = max(0, self._top + cursor - self.cursor)
        self.rows = rows
        self.go_to(self.cursor if cursor is None else cursor)

    def move(self, by: int) -> None:
        self.go_to(self.cursor + by, -1 if by < 0 else 1)

    def page(self, direction: int) -> None:
        self.move(direction * max(1, len(set(self.in_sight)) - 1))

    def go_to(self, index: int, direction: int = 1) -> None:
        """Put the cursor on the nearest row that can be selected, trying `direction` first."""
        index = max(0, min(index, len(self.rows) - 1))
        below = range(index, len(self.rows))
        above = range(min(index, len(self.rows) - 1), -1, -1)
        candidates = chain(below, above) if direction > 0 else chain(above, below)
        self.cursor = next((at for at in candidates if self._selectable(self.rows[at])), 0)

    def scroll_to_cursor(self) -> None:
        """After a jump, show what follows the cursor, unless that is in sight already."""
        if self.cursor not in self.in_sight[:-3]:
            self._top = self.cursor

    def heading(self, room: int) -> Line:
        return self.title

    def column_headings(self, room: int) -> Line:
        return []

    def footer(self) -> Line:
        return [(f"{self.cursor + 1}/{len(self.rows)}", "dim")] if self.rows else []

    def framed(self, room: int, height: int) -> list[Line]:
        inner, tall = max(1, room - 4), max(1, height - 2)
        self._scroll(inner, tall)
        lines: list[Line] = []
        self.in_sight = []
        for index in range(self._top, len(self.rows)):
            if len(lines) == tall:
                break
            is_cursor = index == self.cursor and self.active and self.current is not None
            for line in self._lines_of(self.rows[index], inner)[: tall - len(lines)]:
                filled = line if width(line) == inner else crop(line, inner, pad=True)
                lines.append(under_cursor(filled) if is_cursor else [(" ", ""), *filled, (" ", "")])
                self.in_sight.append(index)
        title, right = self.heading(room - 6), self.column_headings(inner)
        return frame(lines, (room, height), title, self.footer(), active=self.active, right=right)

    def _scroll(self, room: int, tall: int) -> None:
        """Keep the cursor in sight, with the headings above it, and leave no gap at the end."""

        def earliest_showing(last: int, highest: int = 0) -> int:
            """Return the first row, from `highest` on, from which all up to `last` fit."""
            first, used = last, len(self._lines_of(self.rows[last], room))
            while first > highest:
                used += len(self._lines_of(self.rows[first - 1], room))
                if used > tall:
                    break
                first -= 1
            return first

        if not self.rows:
            return
        headed = self.cursor
        while headed and not self._selectable(self.rows[headed - 1]):
            headed -= 1
        self._top = min(self._top, headed)
        if self._top and self._top + tall > len(self.rows):
            self._top = min(self._top, earliest_showing(len(self.rows) - 1))
        if self.active:
            self._top = earliest_showing(self.cursor, highest=self._top)
