"""Framed text that wraps and scrolls."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from textual import events
from textual.geometry import Size

from memdeck.present.lines import Line, crop, marked, wrap_all
from memdeck.ui.boxes.frames import frame, under_cursor
from memdeck.ui.widgets.canvas import Canvas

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
        self.sought = ""
        """Wherever this text is in sight, it is marked."""
        self._starts: list[int] = []
        """The row at which each line of the content starts, and then the number of rows."""
        self._pointed: int | None = None
        self._must_scroll = False

    def show(self, content: Content, *, rewind: bool = True) -> None:
        """Show new content. It is given the width, for text that is laid out in columns."""
        self._content, self._wrapped = content, (0, [])
        self._top = 0 if rewind else self._top

    def point_at(self, line: int | None) -> None:
        """Put the cursor on a line of the content and scroll to it, or take the cursor away."""
        self._pointed, self._must_scroll = line, line is not None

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
        pointed = self._pointed_rows()
        if self._must_scroll and pointed:
            if pointed.start < self._top or pointed.stop > self._top + tall:
                self._top = pointed.start - tall // 3
            self._must_scroll = False
        self._top = max(0, min(self._top, len(lines) - tall))
        shown = lines[self._top : self._top + tall]
        rows = []
        for at, line in enumerate(shown, self._top):
            filled = crop(marked(line, self.sought), room - 4, pad=True)
            rows.append(under_cursor(filled) if at in pointed else [(" ", ""), *filled, (" ", "")])
        more = (
            [(f" {self.more_key} {self._top + len(shown)}/{len(lines)}", "dim")]
            if len(lines) > tall
            else []
        )
        return frame(rows, (room, height), self.title, self.footer + more, active=self._active)

    def _lines(self, room: int) -> list[Line]:
        if self._wrapped[0] != room:
            wrapped = [wrap_all([line], room) for line in self._content(room)]
            self._starts = list(accumulate(map(len, wrapped), initial=0))
            self._wrapped = room, [row for rows in wrapped for row in rows]
        return self._wrapped[1]

    def _pointed_rows(self) -> range:
        if self._pointed is None or self._pointed + 1 >= len(self._starts):
            return range(0)
        return range(self._starts[self._pointed], self._starts[self._pointed + 1])

    def on_click(self, event: events.Click) -> None:
        self.press_at(event)

    def on_mouse_scroll_down(self) -> None:
        self.move(3)
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.move(-3)
        self.redraw()
