"""The app composes the main page, and routes keys and background results to the page on top."""

from __future__ import annotations

import gc
import os
import sys
from functools import cached_property
from pathlib import Path
from typing import cast

from textual import events
from textual.app import App

from memdeck.api.deck import Deck
from memdeck.base import pacing, system
from memdeck.base.i18n import ngettext
from memdeck.store.document import Entry
from memdeck.text.display import excerpt
from memdeck.text.refusals import not_one_of
from memdeck.ui.background import Background, Learned
from memdeck.ui.board import Board
from memdeck.ui.keys import Keymap
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Page
from memdeck.ui.themes import DARK, LIGHT, Ink


class Memdeck(App[Path], inherit_bindings=False):
    """Exits with another project's path, to be opened next."""

    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    TITLE = "memdeck"

    def __init__(self, deck: Deck) -> None:
        super().__init__(ansi_color=True if os.environ.get("NO_COLOR") else None)
        settings = deck.settings
        self.keymap = Keymap(settings)
        self.board = Board(deck)
        self.background = Background(self.board, self.post_message)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        if settings.theme and settings.theme not in self.available_themes:
            raise settings.mistake(
                "theme", not_one_of(settings.theme, sorted(self.available_themes))
            )
        self.theme = "ansi-dark" if self.no_color else settings.theme or DARK.name
        self.animation_level = "none"

    @cached_property
    def ink(self) -> Ink:
        return Ink(self.current_theme, self.get_css_variables(), colourless=self.no_color)

    @property
    def pages(self) -> list[Page]:
        return cast("list[Page]", self.screen_stack)

    def get_default_screen(self) -> MainPage:
        return MainPage()

    def on_ready(self) -> None:
        if not gc.isenabled():
            gc.freeze()  # What start-up built stays, and need never be scanned.
            gc.enable()
        self.background.start()
        if not self.is_headless:
            system.on_termination(lambda number: self.exit(return_code=128 + number))

    def on_unmount(self) -> None:
        self.background.stop()

    def use_theme(self, name: str) -> None:
        self.theme = name
        self.__dict__.pop("ink", None)
        for page in self.pages:
            for widget in page.walk_children():
                widget.refresh()

    async def on_event(self, event: events.Event) -> None:
        """Each key is dealt with before the next, however fast they come."""
        if isinstance(event, events.Key) and event.key == "ctrl+q":
            self.exit()
        elif isinstance(event, events.Key | events.Paste):
            pacing.hold_back()
            await self.pages[-1].take(event)
        else:
            await super().on_event(event)

    def on_learned(self, message: Learned) -> None:
        message.apply(self.board)
        if message.notice:
            self.pages[0].say(message.notice, "bad")
        self.sync()

    def sync(self) -> None:
        """Bring every page up to date with the board, and the board with the files."""
        if (view := self.board.deck.view) is not self.board.view:
            self._announce(self.board.see(view))
        for page in self.pages:
            page.sync()

    def _announce(self, added: list[Entry]) -> None:
        """An agent appends at the end of a file, which is usually out of sight."""
        if added and not self.pages[0].question:
            last = added[-1]
            message = ngettext(
                "New in {file}: {text}",
                "{n} new entries, the last in {file}: {text}",
                len(added),
                file=last.source.name,
                text=excerpt(last.text, 40),
            )
            self.pages[0].say(message, "accent")


def run(deck: Deck) -> Path | None:
    # The background threads must hand the interpreter back well within one keystroke.
    sys.setswitchinterval(0.0005)
    app = Memdeck(deck)
    other = app.run()
    if app.return_code:
        sys.exit(app.return_code)
    return other
