"""Puts the header, the outlines and the details on the screen, and gives them the mouse."""

from textual import events
from textual.message import Message

from memdeck.present.lines import Line
from memdeck.ui.board import Board
from memdeck.ui.boxes.details_box import DetailsBox
from memdeck.ui.boxes.header import HeaderLines
from memdeck.ui.boxes.outlines import Outlines, Place
from memdeck.ui.keys import Keymap
from memdeck.ui.widgets.canvas import Banner, Canvas


class Header(Banner):
    """Shows the header. With a `keymap`, as on the main page, it takes clicks."""

    def __init__(self, board: Board, keymap: Keymap | None = None) -> None:
        header = HeaderLines(board, keymap)
        super().__init__(lambda room: header.draw(room, self.app.size.height), id="header")
        self._keymap = keymap

    def on_click(self, event: events.Click) -> None:
        if self._keymap is None:
            return
        if event.y == 0:
            self.press_at(event)
        else:
            self.press(self._keymap.keys("budget")[0])


class Jumped(Message):
    """The mouse chose a place in an outline."""

    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place


class OutlinesCanvas(Canvas):
    def __init__(self, outlines: Outlines) -> None:
        super().__init__(id="outlines")
        self._outlines = outlines

    def draw(self, room: int, height: int) -> list[Line]:
        return self._outlines.draw(room, height)

    def redraw(self) -> None:
        if not self._outlines.is_current or self.size != self._drawn_size:
            super().redraw()

    def on_click(self, event: events.Click) -> None:
        self._jump(self._outlines.place_at(event.y))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._jump(self._outlines.place_after(event.y, 1))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._jump(self._outlines.place_after(event.y, -1))

    def _jump(self, place: Place | None) -> None:
        if place:
            self.post_message(Jumped(place))


class DetailsCanvas(Canvas):
    def __init__(self, details: DetailsBox) -> None:
        super().__init__(id="details")
        self._details = details

    def draw(self, room: int, height: int) -> list[Line]:
        return self._details.draw(room, height)

    def on_click(self, event: events.Click) -> None:
        self.press_at(event)
