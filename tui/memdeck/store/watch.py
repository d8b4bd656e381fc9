"""Noticing other programs' writes: at once through watchdog, and by a slow poll for the rest."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from memdeck.base import pacing
from memdeck.store.reading import real_path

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


class _Folder(NamedTuple):
    path: str
    inode: int
    """A folder that was deleted and made again needs a new watch."""


class Watcher(events.FileSystemEventHandler):
    """Calls `on_change` from its own thread, with the paths known to have changed, if any."""

    def __init__(
        self, folders: Callable[[], Iterable[Path]], on_change: Callable[[set[Path]], None]
    ) -> None:
        self._folders = folders
        self._on_change = on_change
        self._observer = Observer()
        self._watches: dict[_Folder, ObservedWatch] = {}
        self._dirty: list[str] = []
        self._wake = threading.Event()
        self._stopped = threading.Event()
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
                self._update_watches(dirty)
                self._on_change(set(map(Path, dirty)))
                if self._wake.wait(SWEEP_SECONDS):
                    self._stopped.wait(_SETTLE_SECONDS)
        finally:
            self._observer.stop()

    def _update_watches(self, dirty: set[str]) -> None:
        wanted = {folder for path in self._folders() if (folder := _folder_to_watch(path))}
        for folder in list(self._watches):
            # A folder that was made again may get its old inode, so an event about it counts too.
            if folder not in wanted or folder.path in dirty:
                with suppress(KeyError, OSError):
                    self._observer.unschedule(self._watches.pop(folder))
        for folder in wanted - self._watches.keys():
            with suppress(OSError):  # Out of watches, or just deleted: the poll covers it.
                watch = self._observer.schedule(self, folder.path, event_filter=_WRITES)
                self._watches[folder] = watch


def _folder_to_watch(path: Path) -> _Folder | None:
    """Return the folder, or its nearest parent that exists, unless that holds the whole home.

    macOS reports every write below a watched folder, however deep. The poll covers the home.
    """
    for candidate in (path, *path.parents):
        with suppress(OSError):
            if candidate.is_dir():
                if real_path(Path.home()).is_relative_to(real_path(candidate)):
                    return None
                return _Folder(str(candidate), candidate.stat().st_ino)
    return None
