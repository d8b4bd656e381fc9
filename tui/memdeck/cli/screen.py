"""Opening the screen. Plain `memdeck` comes here without waiting for click to be imported."""

import gc
import sys
from pathlib import Path

from memdeck.base import system


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def open_screen(project: str = ".", memories: str | None = None, rules: str | None = None) -> None:
    # Collecting while modules and thousands of entries are being built only delays the first frame.
    gc.disable()
    system.prepare_terminal()
    from memdeck.api.deck import Deck
    from memdeck.ui.app import run

    other: Path | None = run(Deck(project, memories=memories, atomcode_rules=rules))
    while other:
        other = run(Deck(other, atomcode_rules=rules))
