"""The last content that memdeck saw of each file, so that a change from outside leaves a trace."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memdeck.base import limits
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.history import GIT, History
from memdeck.store.patch import Patch
from memdeck.store.purge import Purge
from memdeck.store.reading import modified, real_path
from memdeck.store.state import Records, Relocation, State
from memdeck.text.encoding import decode

_WATCHED_SINCE = Records("watched", 1, float)
# memdeck writes the first three itself, and an agent's settings may hold keys.
_NOT_JOURNALED = (Role.SESSION, Role.ARCHIVE, Role.REQUESTS, Role.SETTINGS)


class LastSeen(NamedTuple):
    """What the journal knows of a file, apart from its content."""

    checksum: int
    was_link: bool


class OutsideChange(NamedTuple):
    before: Document
    after: Document
    since: float
    """When the file was last known to be as it was before."""


def is_journaled(document: Document) -> bool:
    source = document.source
    if source.role in _NOT_JOURNALED or source.refusal or document.error or document.outside:
        return False
    return not is_too_large(document)


def is_too_large(document: Document) -> bool:
    return len(document.raw or b"") > limits.JOURNAL_FILE_BYTES


class Journal:
    """Keeps one copy of each file, however many projects read it."""

    def __init__(self, state: State) -> None:
        self._state = state

    def files(self) -> dict[str, LastSeen]:
        """Return the files that this project reads and that have a copy, by path."""

        def read(path: bytes, checksum: int, was_link: int) -> tuple[str, LastSeen]:
            return os.fsdecode(path), LastSeen(checksum, bool(was_link))

        sql = """SELECT path, checksum, is_link FROM readers JOIN copies USING (path)
            WHERE project IN (?, ?)"""
        projects = (self._state.project, self._state.shared.project)
        return dict(self._state.database.query(read, sql, *projects))

    @property
    def is_watching(self) -> bool:
        return self._state.get(_WATCHED_SINCE) is not None

    def watch(self) -> None:
        """From now on, count a file that appears as a change."""
        if not self.is_watching:
            self._state.put(_WATCHED_SINCE, {"": time.time()})

    def changes(self, documents: Iterable[Document]) -> list[OutsideChange]:
        """Compare files with their copies, and write nothing."""
        watched_since = self._state.get(_WATCHED_SINCE)
        changes = []
        for after in filter(is_journaled, documents):
            before, seen_at, was_link = self._copy_of(after.source)
            if was_link and after.link:
                continue  # The copy is of the link's target, which was not looked at this time.
            if before.exists and before.raw != after.raw:
                changes.append(OutsideChange(before, after, seen_at))
            elif not before.exists and watched_since and _was_created(after, watched_since):
                changes.append(OutsideChange(before, after, watched_since))
        return changes

    def record(self, documents: Sequence[Document], authors: Mapping[Path, str]) -> None:
        """Put each change in history and renew the copies. Pass what is on disk under the lock.

        It is one transaction, so that a process that is killed records no change twice.
        """
        with self._state.transaction():
            checked_out = []
            for before, after, since in self.changes(documents):
                patch = Patch.between(before, after)
                author = authors.get(after.source.path, "")
                if author == GIT:
                    checked_out.append(patch)
                    continue
                at = max(after.modified, since) if after.exists else time.time()
                History(self._owner(after.source)).record_outside(
                    [patch], min(at, time.time()), author
                )
            if checked_out:
                History(self._state).record_outside(checked_out, time.time(), GIT)
            self.keep(documents)

    def keep(self, documents: Sequence[Document]) -> None:
        """Take these files as they are now, and note that this project reads them."""
        with self._state.transaction() as db:
            for document in documents:
                source, raw = document.source, document.raw
                path = os.fsencode(source.path)
                if raw is None or not is_journaled(document):
                    db.execute("DELETE FROM copies WHERE path = ?", (path,))
                    continue
                is_link = os.path.islink(source.path)
                copy = (path, crc32(raw), is_link, time.time(), document.mode, raw)
                db.execute("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", copy)
                reader = (self._owner(source).project, path)
                db.execute("INSERT OR IGNORE INTO readers VALUES (?, ?)", reader)
            db.execute(
                "DELETE FROM copies WHERE rowid IN (SELECT id FROM (SELECT rowid AS id,"
                " sum(length(content)) OVER (ORDER BY at DESC) AS size FROM copies)"
                " WHERE size > ?)",
                (4 * limits.JOURNAL_BYTES,),
            )

    def holding(self, purge: Purge) -> list[Path]:
        """Return the files whose copies hold what a purge erases."""

        def path_if_held(path: bytes, content: bytes) -> Path | None:
            name = os.fsdecode(path)
            return Path(name) if name in purge.paths or purge.is_in(decode(content)[0]) else None

        paths = self._state.database.query(path_if_held, "SELECT path, content FROM copies")
        return [path for path in paths if path]

    def drop(self, paths: Iterable[Path]) -> None:
        """Delete these copies. If a file is still there, it is copied afresh the next time."""
        with self._state.transaction() as db:
            db.executemany("DELETE FROM copies WHERE path = ?", [(os.fsencode(p),) for p in paths])
            db.execute(
                "DELETE FROM readers WHERE path NOT IN"
                " (SELECT path FROM copies UNION SELECT path FROM changed_files)"
            )
            for known in self._state.projects():
                state = self._state.of(known.path)
                if state.get(_WATCHED_SINCE):
                    state.put(_WATCHED_SINCE, {"": time.time()})

    def relocate(self, moved: Relocation) -> None:
        """Follow files to their new places. A copy that was made there already is newer."""
        with self._state.transaction() as db:
            for table in ("copies", "readers"):
                for (path,) in db.execute(f"SELECT DISTINCT path FROM {table}").fetchall():
                    new = os.fsencode(moved(Path(os.fsdecode(path))))
                    if new != path:
                        db.execute(
                            f"UPDATE OR IGNORE {table} SET path = ? WHERE path = ?", (new, path)
                        )
                        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))

    def _copy_of(self, source: Source) -> tuple[Document, float, bool]:
        """Return the file as it was last seen, when that was, and whether it was a link."""

        def read(raw: bytes, mode: int, at: float, link: int) -> tuple[Document, float, bool]:
            return Document(source, raw, *decode(raw), mode=mode), at, bool(link)

        sql = "SELECT content, mode, at, is_link FROM copies WHERE path = ?"
        rows = self._state.database.query(read, sql, os.fsencode(source.path))
        return rows[0] if rows else (Document(source), 0, False)

    def _owner(self, source: Source) -> State:
        return self._state.shared if source.scope is Scope.GLOBAL else self._state


def _was_created(document: Document, since: float) -> bool:
    """Tell a new file from one that has only come into view, which a revert must not delete."""
    source = document.source
    if not document.exists or source.imported or os.path.islink(source.path):
        return False
    return min(document.modified, modified(real_path(source.path).parent)) > since
