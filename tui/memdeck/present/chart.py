"""A chart of a figure that changes in steps, with dates and a limit."""

import math
import time
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from memdeck.present.lines import Line

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_DAY = 86_400
_SHORTEST_SPAN = 600
_GAP_BETWEEN_DATES = 8


class Point(NamedTuple):
    at: float
    value: int


class Chart(NamedTuple):
    points: Sequence[Point]
    """Oldest first. Each value holds until the next, and the last until `end`."""
    end: float
    limit: int | None = None
    chosen: float | None = None
    """The time that is marked."""
    before: int = 0
    """The value before the first point."""
    whole: Sequence[Point] = ()
    """A larger figure that the points are a part of. It is shaded above them."""
    crosses: Sequence[float] = ()
    """The times that get a cross on the axis."""

    def lines(self, room: int, height: int) -> list[Line]:
        """Draw the chart in exactly `height` lines, the last two of which are its time axis."""
        rows = max(1, height - 2)
        top = _rounded_up(max(1, self.limit or 0, *(p.value for p in (*self.points, *self.whole))))
        margin = len(f"{top:,}")
        columns = max(1, room - margin - 2)
        values, wholes = self._values(self.points, columns), self._values(self.whole, columns)
        marked = None if self.chosen is None else self._column(self.chosen, columns)
        limit_row = min(rows - 1, round(rows * self.limit / top - 0.5)) if self.limit else None
        lines = []
        for row in reversed(range(rows)):
            if row == limit_row:
                label = (f"{self.limit:>{margin},} ┤", "warn")
            elif row == rows - 1:
                label = (f"{top:>{margin},} ┤", "dim")
            elif row == (rows - 1) // 2:
                label = (f"{top // 2:>{margin},} ┤", "dim")
            else:
                label = (f"{'':>{margin}} │", "faint")
            cells = []
            for column, value in enumerate(values):
                # Any cost at all is visible, however small beside the largest.
                eighths = max(1, round(8 * rows * value / top)) if value else 0
                block = _EIGHTHS[max(0, min(8, eighths - 8 * row))]
                if row == limit_row and block == " ":
                    cells.append(("╌", "warn"))
                elif block == " " and self.whole and rows * wholes[column] / top > row + 0.5:
                    cells.append(("░", "dim"))
                elif column == marked:
                    cells.append(("┊" if block == " " else block, "key"))
                else:
                    is_over = limit_row is not None and row >= limit_row and self._is_over(value)
                    cells.append((block, "bad" if is_over else "chart"))
            lines.append([label, *_spans(cells)])
        return [*lines, *self._axis(margin, columns, marked)]

    def _is_over(self, value: int) -> bool:
        return self.limit is not None and value > self.limit

    @property
    def _start(self) -> float:
        """A little before the first point, so that a first step can be seen to rise."""
        return self.points[0].at - max(_SHORTEST_SPAN, self.end - self.points[0].at) / 30

    def _column(self, at: float, columns: int) -> int:
        share = (at - self._start) / (self.end - self._start)
        return max(0, min(columns - 1, int(share * columns)))

    def _values(self, points: Sequence[Point], columns: int) -> list[int]:
        """Return each column's highest new value, or else the value that still holds.

        The last column stands for today, so a saving shows as soon as it is made.
        """
        placed = [self._column(point.at, columns) for point in points]
        values = []
        for column in range(columns):
            first, after = bisect_left(placed, column), bisect_left(placed, column + 1)
            holding = points[first - 1].value if first else self.before
            values.append(max((point.value for point in points[first:after]), default=holding))
        if points:
            values[-1] = points[-1].value
        return values

    def _axis(self, margin: int, columns: int, marked: int | None) -> list[Line]:
        span = self.end - self._start
        pattern = "%Y-%m-%d" if span > 200 * _DAY else "%m-%d" if span > 3 * _DAY else "%m-%d %H:%M"
        size = len(time.strftime(pattern))
        gaps = max(1, (columns - size) // (size + _GAP_BETWEEN_DATES + size // 2))
        ticks = [round(n * (columns - 1) / gaps) for n in range(gaps + 1)]
        dates = ""
        for tick in ticks:
            start = max(0, min(tick - size // 2, columns - size))
            if not dates or start > len(dates):
                at = self._start + span * tick / max(1, columns - 1)
                dates = dates.ljust(start) + time.strftime(pattern, time.localtime(at))
        rule = [("┬" if column in ticks else "─", "faint") for column in range(columns)]
        for at in self.crosses:
            if at >= self._start:
                rule[self._column(at, columns)] = ("✕", "bad")
        if marked is not None:
            rule[marked] = ("▲", "key")
        return [
            [(f"{0:>{margin}} ", "dim"), ("└", "faint"), *_spans(rule)],
            [(" " * (margin + 2) + dates, "dim")],
        ]


def _rounded_up(value: int) -> int:
    """Round up to two significant digits, the second of them even, so that half is round too."""
    step = 2 * int(10 ** max(0, len(str(value)) - 2))
    return math.ceil(value / step) * step


def _spans(cells: Line) -> Line:
    runs = groupby(cells, key=lambda cell: cell[1])
    return [("".join(text for text, _role in run), role) for role, run in runs]
