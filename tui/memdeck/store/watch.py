"""Noticing other programs' writes: watchdog at once, and a slow sweep for its blind spots."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from memdeck.base import pacing

SWEEP_SECONDS = 2.0
_SETTLE_SECONDS = 0.01
# Opening and closing are left out: a reload would otherwise trigger the next.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class Watcher(events.FileSystemEventHandler):
    """Calls `look` from its own thread, with the paths known to have changed (maybe none)."""

    def __init__(
        self, folders: Callable[[], Iterable[Path]], look: Callable[[set[Path]], None]
    ) -> None:
        self._folders, self._look = folders, look
        self._observer = Observer()
        self._watches: dict[tuple[str, int], ObservedWatch] = {}
        self._dirty: list[str] = []
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._dirty += [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        pacing.hold_back()
        self._wake.set()

    def _run(self) -> None:
        self._observer.start()
        try:
            while not self._stopped.is_set():
                self._wake.clear()
                dirty = {self._dirty.pop() for _ in range(len(self._dirty))}
                self._follow(dirty)
                self._look(set(map(Path, dirty)))
                if self._wake.wait(SWEEP_SECONDS):
                    self._stopped.wait(_SETTLE_SECONDS)
        finally:
            self._observer.stop()

    def _follow(self, dirty: set[str]) -> None:
        """Watch each folder or its nearest parent. One made again needs a new watch."""
        wanted = set(filter(None, map(_nearest, self._folders())))
        for key in [key for key in self._watches if key not in wanted or key[0] in dirty]:
            with suppress(KeyError, OSError):
                self._observer.unschedule(self._watches.pop(key))
        for key in wanted - self._watches.keys():
            with suppress(OSError):  # Out of watches, or just deleted: the sweep covers it.
                self._watches[key] = self._observer.schedule(self, key[0], event_filter=_WRITES)


def _nearest(folder: Path) -> tuple[str, int] | None:
    for candidate in (folder, *folder.parents):
        with suppress(OSError):
            if candidate.is_dir():
                return str(candidate), candidate.stat().st_ino
    return None
