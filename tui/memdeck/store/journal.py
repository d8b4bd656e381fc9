"""The last content that memdeck saw of each file, so that a change from outside leaves a trace."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memdeck.base import limits
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.history import GIT, History
from memdeck.store.patch import Patch
from memdeck.store.plan import Revision
from memdeck.store.purge import Purge
from memdeck.store.reading import modified, real_path
from memdeck.store.state import Records, State
from memdeck.text.encoding import decode

Author = Callable[[Revision, float], str]
"""Who made a revision, given when the file was last seen."""

_WATCHED_SINCE = Records("watched", 1, float)
_OWN_ROLES = (Role.SESSION, Role.ARCHIVE, Role.REQUESTS)


class Seen(NamedTuple):
    is_ours: bool
    checksum: int


def is_journaled(document: Document) -> bool:
    source = document.source
    is_small = len(document.raw or b"") <= limits.JOURNAL_FILE_BYTES
    return is_small and not (
        source.role in _OWN_ROLES or source.refusal or document.error or document.outside
    )


def _was_made(document: Document, since: float) -> bool:
    """Otherwise it has only come into view, and taking that back must not delete it."""
    folder = modified(real_path(document.source.path).parent)
    return min(document.modified, folder) > since and not document.source.imported


class Journal:
    """A file has one copy, however many projects read it."""

    def __init__(self, state: State) -> None:
        self._state = state

    def seen(self, paths: Iterable[Path]) -> dict[str, Seen]:
        """The copies of these files, and all that are this project's or Global, by path."""
        ours = (self._state.project, self._state.shared.project)
        rows = self._state.database.query(
            lambda path, project, checksum: (os.fsdecode(path), Seen(project in ours, checksum)),
            "SELECT path, project, checksum FROM seen WHERE project IN (?, ?) OR path IN"
            f" ({', '.join(f'x{os.fsencode(path).hex()!r}' for path in paths)})",
            *ours,
        )
        return dict(rows)

    @property
    def is_watching(self) -> bool:
        return self._state.get(_WATCHED_SINCE) is not None

    def note(self, documents: Sequence[Document], author: Author) -> None:
        """Record how each differs from its copy. Hold the lock, and pass what is on disk now."""
        since, checked_out, unlike = self._state.get(_WATCHED_SINCE), [], []
        for after in filter(is_journaled, documents):
            before, at = self._copy_of(after.source)
            unlike += [after] * (before.raw != after.raw)
            is_new = not before.exists and since is not None and _was_made(after, since)
            if before.raw == after.raw or not (before.exists or is_new):
                continue
            by, patch = (
                author(Revision(before, after), at or since or 0),
                Patch.between(before, after),
            )
            if by == GIT:
                checked_out.append(patch)
            else:
                when = min(time.time(), max(after.modified, at) if after.exists else time.time())
                History(self._owner(after.source)).witness([patch], when, by)
        if checked_out:
            History(self._state).witness(checked_out, time.time(), GIT)
        self.keep(unlike)

    def watch(self) -> None:
        """From now on, a file that appears is a change."""
        if not self.is_watching:
            self._state.put(_WATCHED_SINCE, {"": time.time()})

    def keep(self, documents: Sequence[Document]) -> None:
        if not documents:
            return
        with self._state.transaction() as db:
            for document in documents:
                path, raw = os.fsencode(document.source.path), document.raw
                if raw is None or not is_journaled(document):
                    db.execute("DELETE FROM seen WHERE path = ?", (path,))
                    continue
                row = (
                    path,
                    self._owner(document.source).project,
                    crc32(raw),
                    time.time(),
                    document.mode,
                    raw,
                )
                db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?, ?, ?)", row)
            db.execute(
                "DELETE FROM seen WHERE rowid IN (SELECT id FROM (SELECT rowid AS id,"
                " sum(length(content)) OVER (ORDER BY at DESC) AS size FROM seen) WHERE size > ?)",
                (4 * limits.JOURNAL_BYTES,),
            )

    def holding(self, purge: Purge) -> list[Path]:
        def is_held(path: bytes, content: bytes) -> Path | None:
            name = os.fsdecode(path)
            return Path(name) if name in purge.paths or purge.is_in(decode(content)[0]) else None

        return list(
            filter(None, self._state.database.query(is_held, "SELECT path, content FROM seen"))
        )

    def drop(self, paths: Iterable[Path]) -> None:
        """If such a file is still there, the next look takes it as it is."""
        with self._state.transaction() as db:
            db.executemany("DELETE FROM seen WHERE path = ?", zip(map(os.fsencode, paths)))
        for known in self._state.projects():
            if (state := self._state.of(known.path)).get(_WATCHED_SINCE):
                state.put(_WATCHED_SINCE, {"": time.time()})

    def _copy_of(self, source: Source) -> tuple[Document, float]:
        rows = self._state.database.query(
            lambda raw, mode, at: (Document(source, raw, *decode(raw), mode=mode), at),
            "SELECT content, mode, at FROM seen WHERE path = ?",
            os.fsencode(source.path),
        )
        return rows[0] if rows else (Document(source), 0)

    def _owner(self, source: Source) -> State:
        return self._state.shared if source.scope is Scope.GLOBAL else self._state
