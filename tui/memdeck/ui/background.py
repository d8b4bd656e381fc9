"""The work that would stall the screen: watching files, counting tokens, running the checks.

These threads touch no widget. They post a message, and the app applies it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from textual.message import Message

from memdeck.base.errors import MemdeckError
from memdeck.base.pacing import paced
from memdeck.project.view import View
from memdeck.ui.board import Board, flags

_QUIET_SECONDS = 0.15


class Learned(Message):
    """Something for the board. Without a change to make, it says that the files have changed."""

    def __init__(
        self, apply: Callable[[Board], None] = lambda _board: None, notice: str = ""
    ) -> None:
        super().__init__()
        self.apply, self.notice = apply, notice


class Background:
    def __init__(self, board: Board, post: Callable[[Message], object]) -> None:
        self._board, self._deck, self._post = board, board.deck, post
        self._monitor = board.deck.monitor
        self._wanted, self._stopped = threading.Event(), threading.Event()
        self._last: tuple[View, object] | None = None
        self._checked: View | None = None
        self._stop_watching: Callable[[], None] = lambda: None
        self.idle = threading.Event()
        """Set while nothing is left to work out. Tests and screenshots wait for it."""

    def start(self) -> None:
        threading.Thread(target=self._run, name="analyst", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._wanted.set()
        self._stop_watching()
        if self._board.seen is not None:
            self._deck.end_visit()
            self._monitor.mark_seen(self._board.view.snapshot.entries())

    def poke(self) -> None:
        self.idle.clear()
        self._wanted.set()

    def _learn(self, **facts: object) -> None:
        self._post(Learned(lambda board: vars(board).update(facts)))

    def _watch(self) -> None:
        self._stop_watching = self._deck.watch(self._look)
        if self._stopped.is_set():
            self._stop_watching()

    def _look(self, dirty: set[Path]) -> None:
        with self._reporting():
            self._refresh(dirty)

    def _refresh(self, dirty: set[Path]) -> None:
        now = self._deck.refresh(dirty), self._deck.state_stamp()
        if now != self._last:
            self._last = now
            self.poke()
            self._post(Learned())
            self._learn(proposals=self._deck.proposals(), maybe=self._deck.maybe())
            if self._board.history is not None:
                self._learn(history=self._deck.history())

    def _run(self) -> None:
        with self._reporting():
            self._catch_up()
        self._watch()
        with self._reporting():
            self._learn(former_folder=self._deck.former_folder())
            self._deck.tokenizer.load()
            self._post(Learned())
        while self._wanted.wait() and not self._stopped.wait(_QUIET_SECONDS):
            self._wanted.clear()
            with self._reporting():
                self._analyse(self._deck.view)
            if not self._wanted.is_set():
                self.idle.set()

    def _catch_up(self) -> None:
        # The first frame left folded files unparsed.
        for document in paced(self._board.view.snapshot):
            document.entries  # noqa: B018
        seen = self._monitor.seen()
        if seen is None:
            seen = {entry.fingerprint for entry in self._board.view.snapshot.entries()}
            self._monitor.mark_seen(self._board.view.snapshot.entries())
        self._learn(seen=seen, last_visit=self._deck.news()[1])
        self._count_news()
        self._learn(readings=self._monitor.record(self._board.view))

    def _count_news(self) -> None:
        self._deck.note_outside_changes()
        self._learn(news=self._deck.news()[0])

    def _analyse(self, view: View) -> None:
        self._learn(readings=self._monitor.record(view))
        self._count_news()
        self._learn(sessions=self._deck.sessions())
        if view is self._checked:
            return
        self._learn(doubts=self._deck.doubts(), ages=self._deck.ages(remember=True))
        problems = self._deck.check()
        self._learn(problems=problems, flagged=flags(problems))
        self._checked = view
        for document in view.snapshot if self._deck.tokenizer.ready else ():
            if document not in self._board.tokens and not self._stopped.is_set():
                self._board.count(document)
        self._post(Learned())

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A thread that died would leave the screen stale, with nothing to say so."""
        try:
            yield
        except Exception as error:
            self._post(
                Learned(notice=str(error) if isinstance(error, MemdeckError) else repr(error))
            )
