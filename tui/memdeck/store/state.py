"""One project's records in the state file: proposals, sessions and counters."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from memdeck.store.database import Database
from memdeck.text.digest import digest

if TYPE_CHECKING:
    from memdeck.store.purge import Purge

Body = TypeVar("Body")

PERSON = "person"
"""The actor of whatever no agent did."""
OUTSIDE = "outside"
"""The actor of whatever did not go through memdeck."""
_LANDMARKS = 40


class Relocation(NamedTuple):
    """Where folders and files have moved to. Call it with a path to get the new one."""

    folders: Mapping[Path, Path]
    files: Mapping[Path, Path]
    """Those that were also renamed."""

    def __call__(self, path: Path) -> Path:
        if path in self.files:
            return self.files[path]
        for old, new in self.folders.items():
            if path.is_relative_to(old):
                return new / path.relative_to(old)
        return path


class Records(NamedTuple, Generic[Body]):
    """One kind of record. Its name, and the JSON of its bodies, are part of the file's format.

    A kind that holds people's text or paths says so here, and is listed in `lifecycle/kinds.py`.
    """

    name: str
    most: int
    """Past this many in a project, those written longest ago give way."""
    read: Callable[[Any], Body]
    """Raises for JSON of another shape."""
    must_stay: Callable[[Body], bool] = lambda _body: False
    write: Callable[[Any], object] = lambda body: body
    """Turns a body into JSON."""
    texts: Callable[[Body], Sequence[str]] | None = None
    """The texts in a body that a purge must look at."""
    purged: Callable[[Body, Purge], Body | None] = lambda _body, _purge: None
    """What is left of a body that holds a purged text. Usually nothing is."""
    trimmed: Callable[[Body], Body] | None = None
    """What every purge leaves of a body that has excerpts, which may hold half of a purged text."""
    relocated: Callable[[Body, Relocation], Body] | None = None
    """The body with its paths changed, for `attach`."""


class KnownProject(NamedTuple):
    path: Path
    landmarks: frozenset[str]


class State:
    def __init__(self, database: Database, project: Path) -> None:
        self.database, self.folder = database, project
        self.project = _storable(str(project))
        self.exclusive = database.exclusive

    def of(self, project: Path) -> State:
        return State(self.database, project)

    @property
    def shared(self) -> State:
        """The state that belongs to every project."""
        return self.of(Path())

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing, and record the folder's landmarks, to notice a rename."""
        is_nested = self.database.is_writing
        with self.database.transaction() as db:
            yield db
            if is_nested:
                return
            row = (self.project, os.fsencode(self.folder), " ".join(landmarks(self.folder)))
            db.execute(
                "INSERT INTO projects VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
                " SET path = excluded.path, landmarks = excluded.landmarks"
                " WHERE excluded.landmarks != ''",
                row,
            )

    def get(self, kind: Records[Body], key: str = "") -> Body | None:
        key = _storable(key)
        return self._select(kind, "AND key = ?", key).get(key)

    def all(self, kind: Records[Body]) -> dict[str, Body]:
        """Return the records of one kind by key, oldest first."""
        return self._select(kind, "ORDER BY rowid")

    def put(self, kind: Records[Any], records: Mapping[str, object]) -> None:
        rows = [
            (self.project, kind.name, _storable(key), json.dumps(kind.write(body)), time.time())
            for key, body in records.items()
        ]
        if not rows:
            return
        with self.transaction() as db:
            db.executemany(
                "INSERT INTO records VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET body = excluded.body, written = excluded.written",
                rows,
            )
            excess = db.execute(
                "SELECT rowid, body FROM records WHERE rowid IN (SELECT rowid FROM records"
                " WHERE project = ? AND kind = ? ORDER BY written DESC, rowid DESC"
                " LIMIT -1 OFFSET ?)",
                (self.project, kind.name, kind.most),
            ).fetchall()

            def row_if_needed(row: int, body: str) -> int | None:
                return row if kind.must_stay(kind.read(json.loads(body))) else None

            needed = self.database.rows(row_if_needed, excess)
            spare = {row for row, _body in excess}.difference(needed)
            db.executemany("DELETE FROM records WHERE rowid = ?", [(row,) for row in spare])

    def delete(self, kind: Records[Any], keys: Iterable[str]) -> None:
        if rows := [(self.project, kind.name, _storable(key)) for key in keys]:
            with self.transaction() as db:
                db.executemany("DELETE FROM records WHERE (project, kind, key) = (?, ?, ?)", rows)

    def projects(self) -> list[KnownProject]:
        """List every project that has history or records, this one included."""
        known = self.database.query(
            lambda path, marks: KnownProject(Path(os.fsdecode(path)), frozenset(marks.split())),
            "SELECT path, landmarks FROM projects ORDER BY project",
        )
        return [project for project in known if project.path.is_absolute()]

    def take_over(self, other: State) -> None:
        """Make another project's history and records this one's. Ours win a clash of keys."""
        with self.transaction() as db:
            for table in ("changes", "records", "readers"):
                sql = f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?"
                db.execute(sql, (self.project, other.project))
            for table in ("records", "readers", "projects"):
                db.execute(f"DELETE FROM {table} WHERE project = ?", (other.project,))

    def relocate(self, kinds: Iterable[Records[Any]], moved: Relocation) -> None:
        """Change the paths in these kinds of record, and every key that is a path."""
        with self.transaction() as db:
            for kind in kinds:
                if kind.relocated:
                    self._rewrite(kind, kind.relocated, moved)
            sql = "SELECT DISTINCT key FROM records WHERE project = ?"
            for key in self.database.query(str, sql, self.project):
                if os.path.isabs(key) and (new_key := _storable(str(moved(Path(key))))) != key:
                    sql = "UPDATE OR REPLACE records SET key = ? WHERE project = ? AND key = ?"
                    db.execute(sql, (new_key, self.project, key))

    def holding(self, kind: Records[Body], purge: Purge) -> dict[str, Body]:
        """Return the records of one kind that hold what a purge erases."""
        texts = kind.texts or (lambda _body: ())
        return {key: body for key, body in self.all(kind).items() if purge.is_in(*texts(body))}

    def purge(self, kind: Records[Body], purge: Purge) -> None:
        left = {key: kind.purged(body, purge) for key, body in self.holding(kind, purge).items()}
        self.delete(kind, [key for key, body in left.items() if body is None])
        self.put(kind, {key: body for key, body in left.items() if body is not None})
        if kind.trimmed:
            self._rewrite(kind, kind.trimmed)

    def _rewrite(
        self, kind: Records[Body], change: Callable[..., Body], *arguments: object
    ) -> None:
        old = self.all(kind)
        new = {key: change(body, *arguments) for key, body in old.items()}
        self.put(kind, {key: body for key, body in new.items() if body != old[key]})

    def everywhere(self) -> list[State]:
        """Return the state that all projects share, and that of each one."""
        # This project is not listed until its first transaction ends.
        folders = [Path(), self.folder, *(known.path for known in self.projects())]
        return [self.of(folder) for folder in dict.fromkeys(folders)]

    def _select(self, kind: Records[Body], clause: str, *values: object) -> dict[str, Body]:
        def read(key: str, body: str) -> tuple[str, Body]:
            return key, kind.read(json.loads(body))

        sql = f"SELECT key, body FROM records WHERE project = ? AND kind = ? {clause}"
        return dict(self.database.query(read, sql, self.project, kind.name, *values))


def landmarks(folder: Path) -> list[str]:
    """Return digests of a folder's items, by which it is recognised after a rename."""
    marks = []
    with suppress(OSError), os.scandir(folder) as items:
        own = folder.stat()
        marks.append(digest(own.st_ino, own.st_mtime_ns))
        for item in islice(items, _LANDMARKS):
            status = item.stat(follow_symlinks=False)
            marks.append(digest(item.name, status.st_size, status.st_mtime_ns))
    return marks


def expect(value: Any, kind: type[Body]) -> Body:
    """Return a value from a stored record, or raise `TypeError` if it has another type."""
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value


def expect_all(values: Any, kind: type[Body]) -> list[Body]:
    return [expect(value, kind) for value in expect(values, list)]


def _storable(text: str) -> str:
    """Escape a path's undecodable bytes, which SQLite would refuse."""
    return text if text.isascii() else os.fsencode(text).decode(errors="backslashreplace")
