"""The work that would stall the screen: watching files, counting tokens, running the checks.

These threads touch no widget. They post a message, and the app applies it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.message import Message

from memdeck.agents.base import modified
from memdeck.errors import MemdeckError
from memdeck.monitor import Monitor, fingerprint
from memdeck.text import pacing
from memdeck.ui.board import Board
from memdeck.view import View

_QUIET_SECONDS = 0.15


class Learned(Message):
    def __init__(self, apply: Callable[[], object] | None = None, notice: str = "") -> None:
        super().__init__()
        self.apply, self.notice = apply, notice


class Background:
    def __init__(self, board: Board, post: Callable[[Message], object]) -> None:
        self._board, self._deck, self._post = board, board.deck, post
        self._monitor = Monitor(board.deck.workspace.state)
        self._wanted, self._stopped = threading.Event(), threading.Event()
        self._last: tuple[View, float] | None = None
        self._checked: View | None = None
        self._stop_watching: Callable[[], None] = lambda: None
        self.idle = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="analyst", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._wanted.set()
        self._stop_watching()
        if self._board.seen is not None:
            self._monitor.mark_seen(self._board.view.snapshot.entries())

    def poke(self) -> None:
        self.idle.clear()
        self._wanted.set()

    def _watch(self) -> None:
        from memdeck.store.watch import Watcher

        workspace = self._deck.workspace
        watcher = Watcher(lambda: {*workspace.folders(), workspace.state.path.parent}, self._look)
        self._stop_watching = watcher.stop
        watcher.start()
        if self._stopped.is_set():
            watcher.stop()

    def _look(self, dirty: set[Path]) -> None:
        workspace = self._deck.workspace
        if dirty:
            pacing.hold_back()
        now = workspace.refresh(dirty), modified(workspace.state.path)
        if now != self._last:
            self._last = now
            self.poke()
            self._post(Learned())
            self._set("proposals", self._deck.queue.waiting())

    def _run(self) -> None:
        seen = self._monitor.seen()
        if seen is None:
            seen = set(map(fingerprint, self._board.view.snapshot.entries()))
            self._monitor.mark_seen(self._board.view.snapshot.entries())
        self._set("seen", seen)
        self._set("readings", self._monitor.record(self._board.view))
        self._watch()
        try:
            self._deck.tokenizer.load()
            self._post(Learned())
        except MemdeckError as error:
            self._post(Learned(notice=str(error)))
        while self._wanted.wait() and not self._stopped.wait(_QUIET_SECONDS):
            self._wanted.clear()
            with suppress(MemdeckError):
                self._analyse(self._deck.workspace.view)
            if not self._wanted.is_set():
                self.idle.set()

    def _analyse(self, view: View) -> None:
        self._set("readings", self._monitor.record(view))
        self._set("sessions", self._deck.sessions())
        if view is self._checked:
            return
        problems = self._deck.check()
        # Worst first, so an entry keeps its worst problem. Being left out is shown as its fate.
        flagged = {e.id: p for p in reversed(problems) if p.kind != "over_limit" for e in p.entries}
        self._post(Learned(partial(self._board.set_problems, problems, flagged)))
        self._checked = view
        for document in view.snapshot if self._deck.tokenizer.ready else ():
            if document not in self._board.tokens and not self._stopped.is_set():
                self._board.count(document)
        self._post(Learned())

    def _set(self, name: str, value: object) -> None:
        self._post(Learned(partial(setattr, self._board, name, value)))
