"""The work that would stall the screen: watching, counting tokens, checking, reading chats.

These threads touch no widget. They post a message, and the app applies it.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path

from textual.message import Message

from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.base.jobs import Job, StoppedError
from memdeck.base.pacing import give_way, paced
from memdeck.present import meters
from memdeck.project.view import View
from memdeck.store.document import Document, Scope
from memdeck.store.plan import Action
from memdeck.ui import updates
from memdeck.ui.board import Board
from memdeck.ui.chat_facts import ChatFacts

_QUIET_SECONDS = 0.15
_PROGRESS_SECONDS = 0.5
_CHATS_FRESH_SECONDS = 30
"""A running chat stirs the state at every turn, which is too often to read the chats again."""
_ALWAYS_SENT = (Scope.GLOBAL, Scope.PROJECT)


class Learned(Message):
    """A thread asks the app to bring the screen up to date, with these facts if there are any."""

    def __init__(self, *facts: updates.Update) -> None:
        super().__init__()
        self.facts = facts


class Failed(Message):
    def __init__(self, cause: str) -> None:
        super().__init__()
        self.cause = cause


class Background:
    def __init__(self, board: Board, post: Callable[[Message], object]) -> None:
        self._board, self._deck, self._post = board, board.deck, post
        self._monitor = board.deck.activity.monitor
        self._wanted, self._stopped = threading.Event(), threading.Event()
        self._last: tuple[View, object, object] | None = None
        self._checked: object = None
        self._has_looked_back = False
        self._chats = _ChatReader(board.deck, self._learn)
        self._stop_watching: Callable[[], None] = lambda: None
        self.idle = threading.Event()
        """Set while nothing is left to work out. Tests and screenshots wait for it."""

    def start(self) -> None:
        threading.Thread(target=self._run, name="analyst", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._wanted.set()
        self._chats.pause()
        self._stop_watching()
        if self._board.seen is not None:
            self._deck.activity.end_visit()
            self._monitor.mark_seen(self._board.view.snapshot.entries())

    def poke(self) -> None:
        self.idle.clear()
        self._wanted.set()
        self._chats.pause()

    def _learn(self, *facts: updates.Update) -> None:
        self._post(Learned(*facts))

    def _watch(self) -> None:
        self._stop_watching = self._deck.activity.watch(self._files_changed)
        if self._stopped.is_set():
            self._stop_watching()

    def _files_changed(self, dirty: set[Path]) -> None:
        with self._reporting():
            activity = self._deck.activity
            now = self._deck.refresh(dirty), activity.state_stamp(), activity.pages_stamp()
            if now != self._last:
                self._last = now
                self.poke()
                self._learn()  # The files are shown at once, before the state is read.
                with_history = self._board.history is not None
                self._learn(updates.Stored.read(self._deck, with_history=with_history))

    def _run(self) -> None:
        with self._reporting():
            self._begin_visit()
        self._watch()
        with self._reporting():
            self._learn(updates.Renamed(self._deck.projects.former_folder()))
            self._deck.tokenizer.load()
            self._learn()
        while self._wanted.wait() and not self._stopped.wait(_QUIET_SECONDS):
            self._wanted.clear()
            with self._reporting():
                self._analyse(self._deck.view)
            with self._reporting():
                if not self._wanted.is_set() and self._chats.read(self._deck.view):
                    self._checked = None
                    self.poke()
            if not self._wanted.is_set():
                self.idle.set()

    def _begin_visit(self) -> None:
        view = self._board.view
        for document in paced(view.snapshot):
            document.entries  # noqa: B018 - the first frame left folded files unparsed
        seen = self._monitor.seen()
        if seen is None:
            seen = {entry.fingerprint for entry in view.snapshot.entries()}
            self._monitor.mark_seen(view.snapshot.entries())
        self._learn(updates.LastVisit(seen, last_change=self._deck.activity.news()[1]))
        self._learn(self._activity(count_findings=False))

    def _activity(self, *, count_findings: bool) -> updates.Activity:
        self._deck.activity.record_outside_changes()
        return updates.Activity(
            news=self._deck.activity.news()[0],
            sessions=self._deck.chats.sessions(count=count_findings),
        )

    def _analyse(self, view: View) -> None:
        self._learn(self._activity(count_findings=True))
        if (shown := self._board.budgets) and shown.view is not view:
            self._learn(updates.Budgeted(shown.work_out(self._deck)))
        # A model's findings can arrive from a command or a chat while no file changes.
        checking = (view, self._deck.model.wrong_entries(), self._deck.activity.pages_stamp())
        if checking == self._checked:
            return
        if self._deck.tokenizer.ready:
            self._count(view, [d for d in view.snapshot if d.source.scope in _ALWAYS_SENT])
        ages = self._deck.files.ages(remember=True)
        self._learn(updates.Doubts(self._deck.agents.doubts()), updates.Ages(ages), self._authors())
        self._learn(updates.Checked(self._deck.check()))
        self._checked = checking
        if self._deck.tokenizer.ready:
            self._count(view, list(view.snapshot))
            self._learn(updates.Counted(view))
            if not self._has_looked_back:  # The past does not change while the screen is open.
                self._has_looked_back = True
                earlier = self._deck.agents.tokens_at(view, meters.start_of_trend())
                self._learn(updates.EarlierCosts(earlier))

    def _count(self, view: View, documents: Sequence[Document]) -> None:
        """Count what each agent receives, and these files, so that their figures are exact."""
        for load in view.loads.values():
            for text in (load.full, *load.texts_by_file().values()):
                self._deck.tokenizer.count(text)
        for document in documents:
            if not self._stopped.is_set():
                self._board.costs.count(document)
        self._learn()

    def _authors(self) -> updates.Authors:
        from memdeck.present.changes import author  # The first frame does not need this module.

        by_entry: dict[tuple[str, str], str] = {}
        for change in paced(reversed(self._deck.history())):
            # An undo only brings an entry back, and a checkout does not tell who wrote it.
            if change.settles is None and change.action != Action.CHECKOUT:
                name = _("you") if change.is_persons else author(change)
                for patch in change.patches:
                    by_entry |= {(patch.path, raw): name for raw in patch.new.entries}
        return updates.Authors(by_entry)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Show any error. A thread that died would leave the screen stale without a word."""
        try:
            yield
        except MemdeckError as error:
            self._post(Failed(str(error)))
        except Exception as error:
            self._post(Failed(repr(error)))


class _ChatReader:
    """Reads the chats last of all, in a job that a change to the files interrupts."""

    def __init__(self, deck: Deck, learn: Callable[..., None]) -> None:
        self._deck, self._learn = deck, learn
        self._job = Job()
        self._view: View | None = None
        self._read_at = self._reported_at = 0.0
        self._blamed: set[tuple[int, int]] = set()

    def pause(self) -> None:
        """Stop reading. The index keeps each chat that was read, so the next reading goes on."""
        self._job.stop()

    def read(self, view: View) -> bool:
        """Post what the chats show, and return whether the checks now have more to go by."""
        if view is self._view and time.monotonic() < self._read_at + _CHATS_FRESH_SECONDS:
            return False
        self._reported_at = time.monotonic()
        self._job = Job(self._report, is_awaited=False)
        try:
            usage = copy_context().run(self._job.run, lambda: self._deck.chats.usage(view))
        except StoppedError:
            return False
        except Exception:
            self._learn(updates.ReadingChats(None))
            raise
        self._view, self._read_at = view, time.monotonic()
        self._learn(updates.ReadingChats(None), updates.ChatsRead(ChatFacts(usage)))
        earlier = self._blamed
        self._blamed = {(each.signature, each.chats) for each in usage.failures if each.cause}
        return self._blamed != earlier

    def _report(self, share: float) -> None:
        give_way()
        if time.monotonic() > self._reported_at + _PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            self._learn(updates.ReadingChats(share))
