"""Small screens over another: a text with choices, and a list to pick from."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult

from memdeck.base.i18n import _
from memdeck.present.lines import Line, plain, spread
from memdeck.ui.boxes.frames import Hint
from memdeck.ui.keys import key_name
from memdeck.ui.pages.page import Outcome, Page, Question, done
from memdeck.ui.widgets.list_box import ListBox, Pointed
from memdeck.ui.widgets.text_box import TextBox

YES = ("y", "enter")
_PICKER_ROWS = 16


class Choice(NamedTuple):
    keys: tuple[str, ...]
    label: str
    run: Callable[[], Outcome]


class Dialog(Page):
    def __init__(self, title: str, lines: Sequence[Line], choices: Sequence[Choice] = ()) -> None:
        super().__init__(classes="popup")
        self._choices = choices
        self.text_box = TextBox()
        self.text_box.title = [(title, "title")]
        self.text_box.styles.height = "auto"
        self.text_box.show(lambda _room: lines)

    def compose(self) -> ComposeResult:
        yield self.text_box
        yield self.footer

    @property
    def scrolling(self) -> TextBox:
        return self.text_box

    def hints(self) -> Sequence[Hint]:
        offered = [("/".join(map(key_name, choice.keys)), choice.label) for choice in self._choices]
        return [
            *offered,
            (self.shell.keymap.label("back"), _("Cancel") if offered else _("Close")),
        ]

    async def press(self, key: str) -> None:
        if choice := next((choice for choice in self._choices if key in choice.keys), None):
            self.close()
            await done(choice.run())
        elif key == "n" or (key == "enter" and not self._choices):
            self.close()
        else:
            await super().press(key)


class Option(NamedTuple):
    label: Line
    run: Callable[[], Outcome]
    note: str = ""


class Picker(Page):
    """Typing narrows the list."""

    def __init__(self, title: str, options: Sequence[Option]) -> None:
        super().__init__(classes="popup")
        self._options = options
        self.rows = ListBox[Option](
            lambda option, room: [spread(option.label, [(option.note, "dim")], room)]
        )
        self.rows.title = [(title, "title")]
        self.rows.styles.height = self.rows.styles.max_height = (
            min(len(options), _PICKER_ROWS, max(1, self.app.size.height - 7)) + 2
        )
        self._narrowed: str | None = None

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.footer

    async def on_mount(self) -> None:
        hints = [("↑↓", _("Move")), ("Enter", _("Choose"))]
        await self.ask(
            Question(_("Type to narrow"), self._choose, "", self._narrow, self.close, hints=hints)
        )

    @property
    def scrolling(self) -> ListBox[Option]:
        return self.rows

    async def take(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Key) and event.key in ("up", "down", "pageup", "pagedown"):
            await self.press(event.key)
            self.redraw()
        else:
            await super().take(event)

    def on_pointed(self, message: Pointed) -> None:
        if message.twice:
            self.app.post_message(events.Key("enter", None))

    def _narrow(self, text: str) -> Sequence[Line]:
        if text != self._narrowed:
            self._narrowed, words = text, text.casefold().split()
            texts = ((o, f"{plain(o.label)} {o.note}".casefold()) for o in self._options)
            self.rows.show([option for option, shown in texts if all(w in shown for w in words)], 0)
        return ()

    async def _choose(self, _text: str) -> None:
        if option := self.rows.current:
            self.close()
            await done(option.run())
