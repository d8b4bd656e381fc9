"""Opening the screen. Plain `memdeck` comes here without waiting for click to be imported."""

import gc
import sys

from memdeck.base import system


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def open_screen(project: str = ".", memories: str | None = None, rules: str | None = None) -> None:
    # Collecting while modules and thousands of entries are being built only delays the first frame.
    gc.disable()
    system.prepare_terminal()
    # Commands do not wait for these imports.
    from memdeck.api.deck import Deck
    from memdeck.ui import first_frame
    from memdeck.ui.board import Board

    deck = Deck(project, memories=memories, atomcode_rules=rules)
    first_project, board = deck.project, Board(deck)
    with first_frame.shown(board) as terminal:
        from memdeck.ui.app import run  # Textual is imported while the person reads.

        next_project, entry_id = run(board, "", terminal)
    while next_project:
        # The folder that was given for memories belongs to the first project alone.
        own_memories = memories if next_project == first_project else None
        deck = Deck(next_project, memories=own_memories, atomcode_rules=rules)
        next_project, entry_id = run(Board(deck), entry_id, None)
