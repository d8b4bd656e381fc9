"""Draws the main page before Textual is imported, which takes longer than all the rest.

The terminal is then held as it is: keys wait in it, and Textual paints the same page over this one.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.segment import Segment, Segments

from memdeck.base import system
from memdeck.present.lines import Line
from memdeck.ui.board import Board
from memdeck.ui.boxes.frames import fitted_hints
from memdeck.ui.boxes.header import HeaderLines
from memdeck.ui.boxes.pane_set import PaneSet
from memdeck.ui.colours import DEFAULT_THEME, THEMES, RoleStyles
from memdeck.ui.keys import Keymap

ENTER_SCREEN = "\x1b[?1049h"
_LEAVE_SCREEN = "\x1b[?1049l"
_HIDE_CURSOR, _SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"
_SMALLEST = (40, 10)


class HeldTerminal:
    """The terminal between the first frame and the start of the app."""

    def __init__(self) -> None:
        self._mode: list[Any] | None = system.hold_keys()

    def hand_over(self) -> list[Any] | None:
        """Return the mode that the terminal had, once. The caller must then restore it."""
        mode, self._mode = self._mode, None
        return mode


@contextmanager
def shown(board: Board) -> Iterator[HeldTerminal | None]:
    """Draw the first frame if that is possible, and clear it if no app takes the terminal over."""
    settings = board.deck.settings
    theme = settings.theme or DEFAULT_THEME
    width, height = shutil.get_terminal_size()
    is_tiny = width < _SMALLEST[0] or height < _SMALLEST[1]
    # Only Textual knows the colours of its own themes, and how to set up a Windows console.
    if system.IS_WINDOWS or theme not in THEMES or is_tiny or not sys.stderr.isatty():
        yield None
        return
    styles = RoleStyles(None if os.environ.get("NO_COLOR") else THEMES[theme])
    text = _painted(page_lines(board, Keymap(settings), width, height), styles, width)
    system.exit_on_termination()
    terminal = HeldTerminal()
    try:
        _write(ENTER_SCREEN + _HIDE_CURSOR + text)
        yield terminal
    finally:
        if mode := terminal.hand_over():
            _write(_LEAVE_SCREEN + _SHOW_CURSOR)
            system.restore_keys(mode)


def page_lines(board: Board, keymap: Keymap, width: int, height: int) -> list[Line]:
    """Return the main page as it opens, with its boxes where `app.tcss` puts them."""
    panes = PaneSet(board, keymap)
    layout = panes.lay_out(width, height)
    header = HeaderLines(board, keymap).draw(width, height)
    footer = fitted_hints(panes.hints(), width, panes.KEPT_HINTS)
    room, tall = width - layout.outlines_width, height - len(header) - 1
    if not layout.details_size:
        body = panes.pane.framed(room, tall)
    elif layout.is_wide:
        entries = panes.pane.framed(room - layout.details_size, tall)
        body = _side_by_side(entries, panes.details.draw(layout.details_size, tall))
    else:
        entries = panes.pane.framed(room, tall - layout.details_size)
        body = entries + panes.details.draw(room, layout.details_size)
    if layout.outlines_width:
        body = _side_by_side(panes.outlines.draw(layout.outlines_width, tall), body)
    return [*header, *body, footer]


def _side_by_side(left: list[Line], right: list[Line]) -> list[Line]:
    return [one + other for one, other in zip(left, right, strict=False)]


def _painted(lines: list[Line], styles: RoleStyles, width: int) -> str:
    """Return what draws these lines on the terminal, in the colours that it has."""
    console = Console(force_terminal=True, width=width)
    segments = []
    for row, line in enumerate(lines, 1):
        segments.append(Segment(f"\x1b[{row};1H"))
        segments += Segment.adjust_line_length(styles.segments(line), width, styles.plain)
    with console.capture() as capture:
        console.print(Segments(segments), crop=False)
    return capture.get()


def _write(text: str) -> None:
    sys.stderr.write(text)  # Textual draws there too.
    sys.stderr.flush()
