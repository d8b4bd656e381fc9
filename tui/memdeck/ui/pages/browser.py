"""A list on the left, and the selected item in full on the right."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal

from memdeck.base.errors import MemdeckError
from memdeck.present.lines import Line
from memdeck.ui.pages.page import Page
from memdeck.ui.widgets.boxes import Header
from memdeck.ui.widgets.list_box import ListBox
from memdeck.ui.widgets.text_box import TextBox

Item = TypeVar("Item")


class Browser(Page, Generic[Item]):
    """The movement keys choose an item; the page keys scroll its details."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.rows = ListBox[Item](self.row, classes="side")
        self.rows.title = [(title, "title")]
        self.details = TextBox(active=False, classes="wide")
        self.details.more_key = self.shell.keymap.label("page_down")

    def items(self) -> Sequence[Item]:
        raise NotImplementedError

    def identity(self, item: Item) -> object:
        raise NotImplementedError

    def row(self, item: Item, room: int) -> list[Line]:
        raise NotImplementedError

    def describe(self, item: Item, room: int) -> Sequence[Line]:
        raise NotImplementedError

    def nothing(self) -> str:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Header(self.board)
        yield Horizontal(self.rows, self.details, id="body")
        yield self.notes
        yield self.footer

    def on_mount(self) -> None:
        self.sync()

    @property
    def scrolling(self) -> ListBox[Item]:
        return self.rows

    @property
    def item(self) -> Item:
        if self.rows.current is None:
            raise MemdeckError(self.nothing())
        return self.rows.current

    def sync(self) -> None:
        was, items = self.rows.current, self.items()
        wanted = None if was is None else self.identity(was)
        index = next((at for at, item in enumerate(items) if self.identity(item) == wanted), None)
        self.rows.show(items, index)
        self.details.show(self._details, rewind=index is None)
        super().sync()

    def moved(self) -> None:
        self.details.show(self._details)

    def turn_page(self, direction: int) -> None:
        self.details.page(direction)

    def _details(self, room: int) -> Sequence[Line]:
        item = self.rows.current
        if item is None:
            self.details.title = []
            return [[(self.nothing(), "dim")]]
        return self.describe(item, room)
