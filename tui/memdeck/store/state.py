"""The one private SQLite file: history, proposals and counters. It holds no memory of its own."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from memdeck.errors import MemdeckError
from memdeck.store import locks
from memdeck.text.i18n import _

Item = TypeVar("Item")

PERSON = "person"
"""The actor of whatever no agent did."""
VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, at REAL NOT NULL,
    actor TEXT NOT NULL, action TEXT NOT NULL, status TEXT NOT NULL, patches TEXT NOT NULL,
    settles INTEGER
);
CREATE INDEX IF NOT EXISTS changes_by_status ON changes (project, status, actor);
CREATE TABLE IF NOT EXISTS records (
    project TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL,
    UNIQUE (project, kind, key)
);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class State:
    """A connection lasts for one operation, so any thread may call, and the file may vanish."""

    def __init__(self, folder: Path, project: Path) -> None:
        self.path = folder / "state.db"
        self.project = os.fsencode(project).decode(errors="backslashreplace")
        self.notices: set[str] = set()
        """What went wrong with the file, for a front end to pass on."""
        self.patience = locks.MEMDECK_SECONDS
        """How long to wait for another memdeck process."""
        self._thread_lock = threading.RLock()
        self._held = False

    @contextmanager
    def exclusive(self, patience: float | None = None) -> Iterator[None]:
        """Keep every other memdeck process from writing. Re-entrant."""
        with self._thread_lock, ExitStack() as stack:
            if not self._held:
                lock = self.path.with_name("state.lock")
                with self._explaining():
                    self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    stack.enter_context(
                        locks.locked(lock, str(self.path), patience or self.patience, 0o600)
                    )
                self._held = True
                stack.callback(setattr, self, "_held", False)
            yield

    def query(self, read: Callable[..., Item], sql: str, *values: object) -> list[Item]:
        """Each row as `read` makes it of its columns.

        Never raises and never creates the file: memory can be looked at without it.
        """
        try:
            with self._explaining():
                if not self.path.exists():
                    return []
                with closing(self._connect()) as db:
                    db.text_factory = bytes.decode
                    return [read(*row) for row in db.execute(sql, values).fetchall()]
        except (ValueError, TypeError):  # Damage that SQLite cannot see.
            self.notices.add(str(self._set_aside()))
        except MemdeckError as error:
            self.notices.add(str(error))
        return []

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.exclusive():
            self.query(int, "SELECT 1 FROM changes LIMIT 1")  # Sets a damaged file aside.
            with self._explaining():
                self.path.touch(mode=0o600)
                with closing(self._connect()) as db, db:
                    yield db

    def get(self, kind: str, key: str = "") -> Any:
        sql = "SELECT body FROM records WHERE project = ? AND kind = ? AND key = ?"
        return next(iter(self.query(json.loads, sql, self.project, kind, key)), None)

    def all(self, kind: str) -> dict[str, Any]:
        """This project's records of one kind, oldest first."""
        sql = "SELECT key, body FROM records WHERE project = ? AND kind = ? ORDER BY rowid"
        return dict(self.query(lambda key, body: (key, json.loads(body)), sql, self.project, kind))

    def put(self, kind: str, records: Mapping[str, object], *, most: int | None = None) -> None:
        """Add or replace records, keeping only the newest `most` of their kind."""
        rows = [(self.project, kind, key, json.dumps(body)) for key, body in records.items()]
        if not rows:
            return
        with self.transaction() as db:
            db.executemany(
                "INSERT INTO records VALUES (?, ?, ?, ?)"
                " ON CONFLICT (project, kind, key) DO UPDATE SET body = excluded.body",
                rows,
            )
            if most:
                db.execute(
                    "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records"
                    " WHERE project = ? AND kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                    (self.project, kind, most),
                )

    def delete(self, kind: str, keys: Iterable[str]) -> None:
        if rows := [(self.project, kind, key) for key in keys]:
            with self.transaction() as db:
                db.executemany("DELETE FROM records WHERE (project, kind, key) = (?, ?, ?)", rows)

    def projects(self) -> list[Path]:
        sql = "SELECT project FROM records UNION SELECT project FROM changes"
        return self.query(Path, sql)

    def erase(self, texts: Sequence[str], kinds: Sequence[str]) -> None:
        """Drop every project's records that quote `texts`, then every stale copy of a page."""
        escaped = [json.dumps(text)[1:-1] for text in texts]
        with self.transaction() as db:
            sql = "DELETE FROM records WHERE kind = ? AND instr(lower(body), lower(?))"
            db.executemany(sql, [(kind, text) for kind in kinds for text in escaped])
            db.commit()
            db.execute("VACUUM")
            for damaged in self.path.parent.glob("state.damaged-*"):
                damaged.unlink()

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=locks.MEMDECK_SECONDS)
        try:
            db.execute("PRAGMA secure_delete = ON")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise MemdeckError(
                    _(
                        "{file} was written by a newer memdeck. Upgrade memdeck to make changes.",
                        file=self.path,
                    )
                )
            if version < VERSION:
                db.executescript(_SCHEMA)
        except BaseException:
            db.close()
            raise
        return db

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                raise self._set_aside() from error
            cause = getattr(error, "strerror", None) or error
            message = _("Cannot use {file}: {cause}", file=self.path, cause=cause)
            raise MemdeckError(message) from error

    def _set_aside(self) -> MemdeckError:
        aside = self.path.with_name(f"state.damaged-{time.time_ns()}.db")
        with suppress(OSError):
            self.path.rename(aside)
        return MemdeckError(
            _(
                "The state file was damaged and is now {file}. Your memory files are intact; "
                "history and waiting proposals start afresh.",
                file=aside,
            )
        )
