"""What every screen shares: keys, the hint line, and asking for a line of text."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from inspect import isawaitable
from typing import TYPE_CHECKING, ClassVar, Protocol, TypeVar, cast

from textual import events
from textual.content import Content
from textual.screen import Screen

from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present import meters
from memdeck.present.lines import Line, joined, wrap, wrap_all
from memdeck.text.display import visible
from memdeck.ui.bindings import ACTIONS
from memdeck.ui.board import Board
from memdeck.ui.boxes.frames import Hint, fitted_hints, hint_line
from memdeck.ui.shell import Shell
from memdeck.ui.widgets.canvas import Banner, Canvas
from memdeck.ui.widgets.list_box import Pointed

if TYPE_CHECKING:
    from memdeck.ui.widgets.field import Field

Outcome = Awaitable[object] | None
Actions = dict[str, Callable[[], Outcome]]
Result = TypeVar("Result")

_FAR = 10**9
_MOST_FEEDBACK_LINES = 5


class Scrolls(Protocol):
    def move(self, by: int) -> None: ...
    def page(self, direction: int) -> None: ...


@dataclass
class Question:
    title: str
    submit: Callable[[str], Outcome]
    """Calls `Page.answered` once the text is safe to drop."""
    text: str = ""
    react: Callable[[str], Sequence[Line]] = lambda _text: ()
    """Runs on each change, and when the files change. Its lines appear above the field."""
    cancel: Callable[[], Outcome] = lambda: None
    tab: Callable[[], Outcome] | None = None
    hints: Sequence[Hint] = ()
    is_suggestion: bool = False
    """Whether `text` starts selected, so that typing replaces it."""


class Page(Screen[None], inherit_bindings=False):
    """A `MemdeckError` from an action becomes a message."""

    GROUPS: ClassVar[tuple[str, ...]] = ("moving",)
    HINTS: ClassVar[tuple[str, ...]] = ("back",)
    KEPT_HINTS: ClassVar[int] = 1
    """How many of the last hints stay on a narrow screen. They say how to leave or get help."""
    FEEDBACK_LINES: ClassVar[int] = 0
    """The lines that are kept for feedback above the field, so that typing moves nothing."""

    def __init__(self, *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.question: Question | None = None
        self.feedback: Sequence[Line] = ()
        self.notes = Banner(self._feedback_lines, id="notes")
        self.footer = Banner(self._footer_lines, id="hints")
        self._message: Line = []
        self._field: Field | None = None
        self._opening_text = ""
        self._only: Sequence[Canvas] = ()
        """Set by an action that changes nothing but these."""
        self._keys = self.shell.keymap.lookup(self.GROUPS)

    @property
    def shell(self) -> Shell:
        return cast(Shell, self.app)

    @property
    def is_asking(self) -> bool:
        return self.question is not None

    @property
    def board(self) -> Board:
        return self.shell.board

    @property
    def deck(self) -> Deck:
        return self.board.deck

    @property
    def scrolling(self) -> Scrolls:
        """What the movement keys move."""
        raise NotImplementedError

    def sync(self) -> None:
        """Bring the page up to date, after the files or the board have changed."""
        self._react()
        self.redraw()

    def redraw(self) -> None:
        for canvas in self.walk_children(Canvas):
            canvas.redraw()

    def moved(self) -> None:
        """Respond to a move of the cursor."""

    def say(self, message: str, role: str = "good") -> None:
        """Shown in place of the hints until the next key."""
        self._message = [(message, role)] if message else []

    async def open(self, page: Page) -> None:
        await self.app.push_screen(page)

    def close(self) -> None:
        self.app.pop_screen()

    async def work(self, title: str, work: Callable[[], Result]) -> Result:
        """Run in a job whatever may wait on a lock, the disk or another program."""
        return await self.shell.run_job(title, work)

    # Keys

    async def take(self, event: events.Key | events.Paste) -> None:
        self._message, self._only = [], ()
        try:
            if self.question and self._field:
                await self._answer(self.question, self._field, event)
            elif isinstance(event, events.Key):
                await self.press(key_of(event))
        except MemdeckError as error:
            self.shell.pages[-1].say(str(error), "bad")
        for drawing in self._only or self.shell.pages:
            drawing.redraw()

    async def press(self, key: str) -> None:
        if action := self._keys.get(key) or ("quit" if key == "ctrl+c" else None):
            await self.perform(action)

    async def perform(self, action: str) -> None:
        handler = self.actions().get(action)
        await done(handler() if handler else self.shell.perform(self, action))

    def actions(self) -> Actions:
        """Return the actions that the page handles itself."""
        return {
            "down": lambda: self.move(1),
            "up": lambda: self.move(-1),
            "top": lambda: self.move(-_FAR),
            "bottom": lambda: self.move(_FAR),
            "page_down": lambda: self.turn_page(1),
            "page_up": lambda: self.turn_page(-1),
            "back": self.back,
            "quit": self.back,
        }

    def on_pointed(self, _message: Pointed) -> None:
        self.moved()
        self.redraw()

    def move(self, by: int) -> None:
        self.scrolling.move(by)
        self.moved()

    def turn_page(self, direction: int) -> None:
        self.scrolling.page(direction)
        self.moved()

    def back(self) -> None:
        self.close()

    # Asking

    @property
    def typed(self) -> str:
        """Untouched text comes back exactly as it was given, whatever line ends it holds."""
        text = self._field.text if self._field else ""
        return self.question.text if self.question and text == self._opening_text else text

    async def ask(self, question: Question) -> None:
        if self._field is None:
            from memdeck.ui.widgets.field import Field

            self._field = Field()
            await self.mount(self._field, before=self.footer)
        self.question, self._field.display = question, True
        self._field.border_title = Content(visible(question.title))
        self._field.start(question.text)
        if question.is_suggestion:
            self._field.select_all()
        self._opening_text = self._field.text
        self.set_focus(self._field, scroll_visible=False)
        self._react()

    def answered(self) -> None:
        self.question, self.feedback = None, ()
        self.board.try_out(None)
        if self._field:
            self._field.display = False
            self.set_focus(None)

    async def _answer(
        self, question: Question, field: Field, event: events.Key | events.Paste
    ) -> None:
        key = event.key if isinstance(event, events.Key) else ""
        if key == "enter":
            await done(question.submit(self.typed))
        elif key in ("escape", "ctrl+c"):
            self.answered()
            await done(question.cancel())
        elif key == "tab" and question.tab:
            await done(question.tab())
        else:
            before = field.text
            await field.take(event)
            if field.text != before:
                self._react()

    def _react(self) -> None:
        if self.question:
            try:
                self.feedback = self.question.react(self.typed)
            except MemdeckError as error:
                self.feedback = [[(str(error), "bad")]]

    def _feedback_lines(self, room: int) -> list[Line]:
        lines = wrap_all(self.feedback[:_MOST_FEEDBACK_LINES], room - 2)[:_MOST_FEEDBACK_LINES]
        is_roomy = self.question is not None and self.app.size.height >= 20
        blank: list[Line] = [[]] * (self.FEEDBACK_LINES - len(lines)) if is_roomy else []
        return [*blank, *([(" ", ""), *line] for line in lines)]

    # The last line

    def hinted_actions(self) -> Sequence[str]:
        return self.HINTS

    def hints(self) -> Sequence[Hint]:
        label = self.shell.keymap.label
        return [(label(name), _(ACTIONS[name].label)) for name in self.hinted_actions()]

    def _footer_lines(self, room: int) -> list[Line]:
        if self.shell.pages[-1] is not self:
            return [[]]  # A popup has the keys, and shows its own hints.
        if work := self.shell.work:
            share = work.job.share
            bar = (
                []
                if share is None
                else [*meters.bar(round(share * 100), 100, 20), (f" {share:.0%}", "")]
            )
            stop = [] if work.job.is_writing else hint_line([("Esc", _("Stop"))])
            return [joined([[(f" {work.title}…", "accent")], bar, stop], " ")]
        if self._message:
            return list(wrap([(" ", ""), *self._message], room, 1))[:5]
        if self.question:
            return [fitted_hints([*self.question.hints, ("Esc", _("Cancel"))], room, kept=1)]
        return [fitted_hints(self.hints(), room, self.KEPT_HINTS)]


def key_of(event: events.Key) -> str:
    character = event.character
    return character if event.is_printable and character and character != " " else event.key


async def done(outcome: Outcome) -> None:
    if isawaitable(outcome):
        await outcome
