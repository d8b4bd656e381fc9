"""The base of every widget: lines in, changed rows out."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from memdeck.present.lines import Line, cells
from memdeck.ui.keys import key_named

if TYPE_CHECKING:
    from memdeck.ui.shell import Shell


class Canvas(Widget):
    """Draws its own frame, so that a moving cursor repaints two rows and lays out nothing."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str = "") -> None:  # noqa: A002
        super().__init__(id=id, classes=classes)
        self._drawn: list[Line] = []
        self._drawn_size: Size | None = None

    def draw(self, room: int, height: int) -> list[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        if size := self.size:
            old, self._drawn, self._drawn_size = self._drawn, self.draw(*size), size
            changed = (y for y in range(size.height) if old[y : y + 1] != self._drawn[y : y + 1])
            if regions := [Region(0, y, size.width, 1) for y in changed]:
                self.refresh(*regions)
        elif self._drawn_size:  # It is hidden, and must not come back with its old lines.
            self._drawn_size = None
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Paint some rows. Textual's own way allows for borders and padding, and takes longer."""
        size, shell = self.size, cast("Shell", self.app)
        if size != self._drawn_size:
            self._drawn, self._drawn_size = self.draw(*size), size
        lines = (self._drawn[y] if y < len(self._drawn) else [] for y in crop.line_range)
        strips = [shell.painter.paint(line, size.width) for line in lines]
        _base, background = self.background_colors
        for line_filter in self.get_line_filters():
            strips = [strip.apply_filter(line_filter, background) for strip in strips]
        if crop.width < size.width:
            strips = [strip.crop(crop.x, crop.right) for strip in strips]
        return strips

    def key_at(self, x: int, y: int) -> str | None:
        """Return the key whose name or label is drawn at this place."""
        key = None
        for text, role in self._drawn[y] if y < len(self._drawn) else ():
            key = key_named(text.strip()) if role == "key" else None if role == "faint" else key
            if (x := x - cells(text)) < 0:
                return key if text.strip() else None
        return None

    def glyph_at(self, x: int, y: int) -> str:
        """Return the span that is drawn at this place, without its spaces."""
        for text, _role in self._drawn[y] if y < len(self._drawn) else ():
            if (x := x - cells(text)) < 0:
                return text.strip()
        return ""

    def press_at(self, event: events.Click) -> None:
        if key := self.key_at(event.x, event.y):
            self.press(key)

    def press(self, key: str) -> None:
        """Act as if a key were pressed, unless that would type it into a field."""
        is_character = len(key) == 1
        if not (is_character and cast("Shell", self.app).pages[-1].is_asking):
            self.app.post_message(events.Key(key, key if is_character else None))


class Banner(Canvas):
    """As tall as its lines."""

    def __init__(self, lines: Callable[[int], list[Line]], *, id: str) -> None:  # noqa: A002
        super().__init__(id=id)
        self._lines = lines

    def draw(self, room: int, height: int) -> list[Line]:
        return self._lines(room)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def on_click(self, event: events.Click) -> None:
        if self.id == "hints":
            self.press_at(event)

    def redraw(self) -> None:
        super().redraw()
        # An empty banner is not drawn at all. Laying the page out takes as long as a key.
        lines = self._drawn if self.size else self._lines(self.app.size.width)
        if len(lines) != self.size.height:
            self.refresh(layout=True)
