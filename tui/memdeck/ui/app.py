"""The app: the shell, with the main page on it and the table of actions behind it."""

import asyncio
import gc
import sys
from pathlib import Path

from textual.driver import Driver
from textual.screen import Screen

from memdeck.base import system
from memdeck.ui.board import Board
from memdeck.ui.first_frame import ENTER_SCREEN, HeldTerminal
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Page, done
from memdeck.ui.shell import Shell


class Memdeck(Shell):
    CSS_PATH = "app.tcss"
    TITLE = "memdeck"

    def get_default_screen(self) -> MainPage:
        return MainPage()

    def on_ready(self) -> None:
        if not gc.isenabled():
            gc.freeze()  # What start-up built stays, and need never be scanned.
            gc.enable()
        self.background.start()

    def on_unmount(self) -> None:
        self.stop_work()

    async def perform(self, page: Screen[None], action: str) -> None:
        # The first frame needs none of the actions, nor the pages that they open.
        from memdeck.ui.actions.table import ON_ANY_PAGE, ON_THE_MAIN_PAGE

        if isinstance(page, MainPage) and action in ON_THE_MAIN_PAGE:
            if action != "mark_range":
                page.range_start = None
            await done(ON_THE_MAIN_PAGE[action](page))
        elif isinstance(page, Page):
            await done(ON_ANY_PAGE[action](page))


def run(board: Board, entry_id: str, terminal: HeldTerminal | None) -> tuple[Path | None, str]:
    """Show a project until the person leaves. Return the project and entry to open next."""
    # The background threads must hand the interpreter back well within one keystroke.
    sys.setswitchinterval(0.0005)
    app = Memdeck(board.deck, entry_id, board)
    if terminal:
        app.driver_class = _taking_over(terminal)
    other = asyncio.run(_run_until_exit(app))
    if app.return_code:
        sys.exit(app.return_code)
    return other, app.wanted_entry


async def _run_until_exit(app: Memdeck) -> Path | None:
    # This must come before Textual puts the terminal in raw mode, or a signal would leave it so.
    system.on_termination(lambda number: app.exit(return_code=128 + number))
    return await app.run_async()


def _taking_over(terminal: HeldTerminal) -> type[Driver]:
    """Return a driver that starts on the first frame, and leaves the terminal as it was before."""
    from textual.drivers.linux_driver import LinuxDriver  # Windows cannot import it.

    class TakingOver(LinuxDriver):
        _has_first_frame = True

        def start_application_mode(self) -> None:
            super().start_application_mode()  # type: ignore[no-untyped-call]
            self.attrs_before = terminal.hand_over() or self.attrs_before
            self._has_first_frame = False

        def write(self, data: str) -> None:
            # Entering the screen again would blank it until the app has drawn.
            if not (self._has_first_frame and data == ENTER_SCREEN):
                super().write(data)

    return TakingOver
