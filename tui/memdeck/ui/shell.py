"""What every page needs of the app: the board, keys in order, and a worker for slow things."""

from __future__ import annotations

import asyncio
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from textual import events
from textual.app import App
from textual.screen import Screen

from memdeck.api.deck import Deck
from memdeck.base import pacing
from memdeck.base.i18n import ngettext
from memdeck.base.jobs import Job, StoppedError
from memdeck.store.document import Entry
from memdeck.text.display import excerpt
from memdeck.text.refusals import not_one_of
from memdeck.ui.background import Background, Failed, Learned
from memdeck.ui.board import Board
from memdeck.ui.colours import DEFAULT_THEME
from memdeck.ui.keys import Keymap
from memdeck.ui.themes import Painter, own_themes
from memdeck.ui.updates import Update

Result = TypeVar("Result")
Input = events.Key | events.Paste

_QUICK_SECONDS = 0.1
_SHOWN_AFTER_SECONDS = 0.3
_FINISHING_SECONDS = 1.0


class Layer(Protocol):
    """A page, as far as the shell needs to know it."""

    @property
    def is_asking(self) -> bool: ...

    async def take(self, event: Input) -> None: ...

    def sync(self) -> None: ...

    def redraw(self) -> None: ...

    def say(self, message: str, role: str = "good") -> None: ...


class Work(NamedTuple):
    """A job that has run long enough to be shown."""

    title: str
    job: Job
    shown_at: float
    """On the clock of events. An Esc typed earlier was meant for something else."""


class Shell(App[Path], inherit_bindings=False):
    """The app without its pages. It exits with the path of the project to open next, if any."""

    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None

    def __init__(self, deck: Deck, wanted_entry: str = "", board: Board | None = None) -> None:
        super().__init__(ansi_color=True if os.environ.get("NO_COLOR") else None)
        settings = deck.settings
        self.keymap = Keymap(settings)
        self.board = board or Board(deck)
        self.background = Background(self.board, self.post_message)
        self.wanted_entry = wanted_entry
        """The id of the entry to show when the project opens."""
        self.work: Work | None = None
        self._running_job: tuple[Job, Future[Any]] | None = None
        self._inputs: deque[Input] = deque()
        self._key_task: asyncio.Task[None] | None = None
        for theme in own_themes():
            self.register_theme(theme)
        if settings.theme and settings.theme not in self.available_themes:
            known = sorted(self.available_themes)
            raise settings.mistake("theme", not_one_of(settings.theme, known))
        self.theme = "ansi-dark" if self.no_color else settings.theme or DEFAULT_THEME
        self.animation_level = "none"
        self.painter = self._new_painter()

    def _new_painter(self) -> Painter:
        return Painter(self.current_theme, colourless=self.no_color)

    @property
    def pages(self) -> Sequence[Layer]:
        return cast("Sequence[Layer]", self.screen_stack)

    def use_theme(self, name: str) -> None:
        self.theme = name
        self.painter = self._new_painter()
        for screen in self.screen_stack:
            for widget in screen.walk_children():
                widget.refresh()

    async def perform(self, page: Screen[None], action: str) -> None:
        """Run an action that the page does not handle itself."""
        raise NotImplementedError

    # Keys

    @property
    def has_keys(self) -> bool:
        """Whether a key is still being dealt with."""
        return self._key_task is not None and not self._key_task.done()

    async def on_event(self, event: events.Event) -> None:
        """Deal with each key before the next. Only the two that stop things overtake."""
        key = event.key if isinstance(event, events.Key) else None
        if key == "ctrl+q":
            self.exit()
        elif key in ("escape", "ctrl+c") and self.work and event.time > self.work.shown_at:
            if self.work.job.stop():
                self._inputs.clear()  # They were typed for an outcome that will not come.
        elif isinstance(event, events.Key | events.Paste):
            pacing.hold_back()
            self._inputs.append(event)
            if not self.has_keys:
                self._key_task = asyncio.create_task(self._take_inputs())
                self._key_task.add_done_callback(self._raise_failure)
                # A quick key is finished before the next click or resize is looked at.
                await asyncio.wait([self._key_task], timeout=_QUICK_SECONDS)
        else:
            await super().on_event(event)

    async def _take_inputs(self) -> None:
        while self._inputs and self.return_code is None:
            await self.pages[-1].take(self._inputs.popleft())

    def _raise_failure(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            self.call_next(task.result)

    # Slow work

    async def run_job(self, title: str, work: Callable[[], Result]) -> Result:
        """Wait for `work` in a thread. If it lasts, show its progress and let Esc stop it."""
        job, outcome = Job(), Future[Result]()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                outcome.set_result(job.run(work))
            except BaseException as error:
                outcome.set_exception(error)

        # Textual's thread workers are waited for at exit, and this may be stuck on a lock.
        threading.Thread(target=run, name="job", daemon=True).start()
        self._running_job, waited = (job, outcome), asyncio.wrap_future(outcome)
        try:
            await asyncio.wait([waited], timeout=_SHOWN_AFTER_SECONDS)
            while not waited.done() and not job.stopped:
                self.work = self.work or Work(title, job, events.Event().time)
                self.pages[-1].redraw()
                await asyncio.wait([waited], timeout=_QUICK_SECONDS)
        finally:
            self.work = self._running_job = None
            if not waited.done():
                waited.cancel()
        if waited.cancelled():
            raise StoppedError
        return waited.result()

    @property
    def is_working(self) -> bool:
        """Whether a job is running, even one too brief to be shown as `work`."""
        return self._running_job is not None

    def stop_work(self) -> None:
        if self._running_job and not self._running_job[0].stop():
            wait([self._running_job[1]], _FINISHING_SECONDS)
        if self._key_task:
            self._key_task.cancel()
        self.background.stop()

    # What the background has learned

    def on_learned(self, message: Learned) -> None:
        self.sync(*message.facts)

    def on_failed(self, message: Failed) -> None:
        self.pages[0].say(message.cause, "bad")
        self.sync()

    def sync(self, *facts: Update) -> None:
        """Give the board these facts and the newest view, and bring every page up to date."""
        self.board.syncs += 1
        for update in facts:
            self.board.learn(update)
        if (view := self.board.deck.view) is not self.board.view:
            self._announce(self.board.move_to(view))
        for page in self.pages:
            page.sync()

    def _announce(self, added: list[Entry]) -> None:
        """Tell of new entries, since an agent appends them where they are out of sight."""
        if added and not self.pages[0].is_asking:
            last = added[-1]
            message = ngettext(
                "New in {file}: {text}",
                "{n} new entries, the last in {file}: {text}",
                len(added),
                file=last.source.name,
                text=excerpt(last.text, 40),
            )
            self.pages[0].say(message, "accent")
