"""Puts a list on the screen, and lets the mouse move its cursor."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.message import Message

from memdeck.present.lines import Line
from memdeck.ui.boxes.row_list import Row, RowList
from memdeck.ui.widgets.canvas import Canvas


class Pointed(Message):
    """The mouse moved a list's cursor. A click also tells its row, and what is drawn there."""

    def __init__(self, row: int | None = None, glyph: str = "", *, twice: bool = False) -> None:
        super().__init__()
        self.row, self.glyph, self.twice = row, glyph, twice


class ListCanvas(Canvas):
    """Draws whichever list `shown` returns, and lets the mouse move its cursor."""

    def __init__(self, shown: Callable[[], RowList[Any]], *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._shown = shown

    def draw(self, room: int, height: int) -> list[Line]:
        return self._shown().framed(room, height)

    def on_click(self, event: events.Click) -> None:
        in_sight = self._shown().in_sight
        if 0 < event.y <= len(in_sight):
            row = in_sight[event.y - 1]
            self._shown().go_to(row)
            self.post_message(Pointed(row, self.glyph_at(event.x, event.y), twice=event.chain > 1))
        else:
            self.press_at(event)

    def on_mouse_scroll_down(self) -> None:
        self._shown().move(1)
        self.post_message(Pointed())

    def on_mouse_scroll_up(self) -> None:
        self._shown().move(-1)
        self.post_message(Pointed())


class ListBox(RowList[Row], ListCanvas):
    """A list that is its own widget."""

    def __init__(
        self,
        lines_of: Callable[[Row, int], list[Line]],
        *,
        selectable: Callable[[Row], bool] = lambda _row: True,
        classes: str = "",
    ) -> None:
        ListCanvas.__init__(self, lambda: self, classes=classes)
        RowList.__init__(self, lines_of, selectable=selectable)
