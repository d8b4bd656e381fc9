"""Framed text that wraps and scrolls."""

from collections.abc import Callable, Sequence

from textual import events
from textual.geometry import Size

from memdeck.present.lines import Line, crop, wrap_all
from memdeck.ui.widgets.canvas import Canvas, frame

Content = Callable[[int], Sequence[Line]]


class TextBox(Canvas):
    def __init__(self, *, active: bool = True, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.title: Line = []
        self.footer: Line = []
        self.more_key = "↓"
        self._active = active
        self._content: Content = lambda _room: []
        self._wrapped: tuple[int, list[Line]] = (0, [])
        self._top = 0

    def show(self, content: Content, *, rewind: bool = True) -> None:
        """`content` is given the width, for text that is laid out in columns."""
        self._content, self._wrapped = content, (0, [])
        self._top = 0 if rewind else self._top

    @property
    def at_start(self) -> bool:
        return self._top == 0

    @property
    def at_end(self) -> bool:
        return self._top + self.size.height - 2 >= len(self._wrapped[1])

    def move(self, by: int) -> None:
        self._top = max(0, self._top + by)

    def page(self, direction: int) -> None:
        self.move(direction * max(1, self.size.height - 3))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return min(len(self._lines(width - 4)) + 2, max(3, viewport.height - 3))

    def draw(self, room: int, height: int) -> list[Line]:
        lines, tall = self._lines(room - 4), max(1, height - 2)
        self._top = max(0, min(self._top, len(lines) - tall))
        shown = lines[self._top : self._top + tall]
        rows = [[(" ", ""), *crop(line, room - 4, pad=True), (" ", "")] for line in shown]
        more = (
            [(f" {self.more_key} {self._top + len(shown)}/{len(lines)}", "dim")]
            if len(lines) > tall
            else []
        )
        return frame(rows, (room, height), self.title, self.footer + more, active=self._active)

    def _lines(self, room: int) -> list[Line]:
        if self._wrapped[0] != room:
            self._wrapped = room, wrap_all(self._content(room), room)
        return self._wrapped[1]

    def on_click(self, event: events.Click) -> None:
        self.press_at(event)

    def on_mouse_scroll_down(self) -> None:
        self.move(3)
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.move(-3)
        self.redraw()
