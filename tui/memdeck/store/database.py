"""The one private SQLite file: its lock, its upgrades, and what to do when it fails."""

import json
import math
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store import locks
from memdeck.store.migrations import VERSION, migrate, version_of

Item = TypeVar("Item")

_CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_BAD_ROW = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
# Memory can be shown without this file, so a reader waits only briefly for it.
_READING_SECONDS = 2.0
_RETRY_SECONDS = 5.0


class Database:
    """Opens a connection for each operation, so any thread may call, and the file may vanish."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "state.db"
        self.notices: set[str] = set()
        """What went wrong with the file, for a front end to pass on."""
        self.deadline = math.inf
        """On the monotonic clock: when to stop waiting for other programs altogether."""
        self._copy = folder / "state.before-upgrade.db"
        self._thread_lock = threading.RLock()
        self._holder: int | None = None
        self._patience = locks.MEMDECK_SECONDS
        self._busy_until = 0.0
        self._writing: sqlite3.Connection | None = None

    @contextmanager
    def exclusive(self, patience: float = locks.MEMDECK_SECONDS) -> Iterator[None]:
        """Keep every other memdeck process and thread from writing. Re-entrant."""
        if self._is_held():
            yield
            return
        lock, guards = self.path.with_name("state.lock"), str(self.path)
        with ExitStack() as stack:
            locks.wait(lambda: self._thread_lock.acquire(False), lock, guards, self._wait(patience))
            stack.callback(self._thread_lock.release)
            with self._explaining():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                stack.enter_context(locks.locked(lock, guards, self._wait(patience), 0o600))
            self._holder, self._patience = threading.get_ident(), patience
            stack.callback(setattr, self, "_holder", None)
            yield

    def query(
        self, read: Callable[..., Item], sql: str, *values: object, most: int | None = None
    ) -> list[Item]:
        """Return `read(*columns)` for each row. A row that it cannot read is reported.

        This never raises and never creates the file, since memory can be shown without it.
        """
        try:
            with self._explaining():
                if not self.path.exists():
                    return []
                with self._reading() as db:
                    return list(islice(self.rows(read, db.execute(sql, values)), most))
        except MemdeckError as error:
            self.notices.add(str(error))
        return []

    def rows(self, read: Callable[..., Item], rows: Iterable[Any]) -> Iterator[Item]:
        for row in rows:
            try:
                item = read(*(cell.decode() if type(cell) is _Text else cell for cell in row))
            except _BAD_ROW:
                self.notices.add(_("A damaged row of {file} was skipped.", file=self.path))
            else:
                yield item

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing. A nested transaction joins the outer one."""
        with self.exclusive():
            if self._writing:
                yield self._writing
                return
            self.query(int, "SELECT 1 FROM changes LIMIT 1")  # Sets a corrupt file aside.
            with self._explaining():
                self._create()
                with closing(self._connect(to_write=True)) as db, db:
                    self._writing = db
                    try:
                        yield db
                    finally:
                        self._writing = None
                # Left by an upgrade that was killed just after it succeeded.
                self._copy.unlink(missing_ok=True)

    def backups(self) -> list[Path]:
        """List the damaged files that were set aside, and the copy that an upgrade keeps."""
        return sorted(self.path.parent.glob("state.*.db*"))

    def scrub(self, is_tainted: Callable[[str], bool]) -> None:
        """Leave no trace of a text: in rows too damaged to parse, free pages or old copies."""

        def is_spoilt(body: bytes) -> bool:
            text = body.decode(errors="replace")
            try:
                json.loads(text)
            except _BAD_ROW:
                return is_tainted(text)
            return False

        with self.transaction() as db:
            db.create_function("is_spoilt", 1, is_spoilt)
            db.execute("DELETE FROM changes WHERE is_spoilt(CAST(patches AS BLOB))")
            db.execute("DELETE FROM records WHERE is_spoilt(CAST(body AS BLOB))")
            db.commit()
            db.execute("VACUUM")
            for backup in self.backups():
                backup.unlink()

    def _create(self) -> None:
        """Make the file, readable by its owner alone, if there is none.

        Only SQLite may open an existing one: closing any other descriptor of it would drop the
        locks of every connection in this process.
        """
        with suppress(FileExistsError):
            self.path.touch(mode=0o600, exist_ok=False)

    def _reading(self) -> AbstractContextManager[sqlite3.Connection]:
        if self._is_held() and self._writing:
            return nullcontext(self._writing)
        return closing(self._connect(to_write=False))

    @property
    def is_writing(self) -> bool:
        """Whether this thread is inside a transaction."""
        return self._is_held() and self._writing is not None

    def _is_held(self) -> bool:
        return self._holder == threading.get_ident()

    def _wait(self, patience: float) -> float:
        return max(0.0, min(patience, self.deadline - time.monotonic()))

    def _connect(self, *, to_write: bool) -> sqlite3.Connection:
        if self._is_held():
            patience = self._patience
        elif time.monotonic() > self._busy_until:
            patience = _READING_SECONDS
        else:
            patience = 0  # The file was busy a moment ago.
        with ExitStack() as stack:
            db = stack.enter_context(closing(_open(self.path, self._wait(patience))))
            if (version := version_of(db)) > VERSION:
                raise MemdeckError(
                    _(
                        "{file} was written by a newer memdeck. Upgrade memdeck to make changes.",
                        file=self.path,
                    )
                )
            if version < VERSION:
                try:
                    self._upgrade(db, patience)
                except (MemdeckError, OSError, sqlite3.OperationalError):
                    if to_write:
                        raise
                    return _upgraded_in_memory(db)
            stack.pop_all()
        return db

    def _upgrade(self, db: sqlite3.Connection, patience: float) -> None:
        with self.exclusive(patience):
            if 0 < version_of(db) < VERSION:
                self._copy.unlink(missing_ok=True)
                self._copy.touch(mode=0o600)
                with closing(_open(self._copy)) as copy:
                    db.backup(copy)
            migrate(db)
            self._copy.unlink(missing_ok=True)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Turn an error of SQLite or the system into a message for the person."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _CORRUPT:
                raise self._set_aside() from error
            if code == sqlite3.SQLITE_BUSY:
                self._busy_until = time.monotonic() + _RETRY_SECONDS
            cause = getattr(error, "strerror", None) or error
            message = _("Cannot use {file}: {cause}", file=self.path, cause=cause)
            raise MemdeckError(message) from error

    def _set_aside(self) -> MemdeckError:
        aside = self.path.with_name(f"state.damaged-{time.time_ns()}.db")
        with suppress(OSError):
            self.path.rename(aside)
            self._copy.rename(aside.with_suffix(".before-upgrade.db"))
        return MemdeckError(
            _(
                "The state file was damaged and is now {file}. Your memory files are intact; "
                "history and waiting proposals start afresh.",
                file=aside,
            )
        )


class _Text(bytes):
    """A text column that is decoded later, so that a bad byte spoils only its own row."""


def _open(path: Path | str, patience: float = 0) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=patience)
    db.text_factory = _Text
    db.execute("PRAGMA secure_delete = ON")
    db.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync stops at the drive's cache.
    return db


def _upgraded_in_memory(old: sqlite3.Connection) -> sqlite3.Connection:
    """Return an upgraded copy of an older file that cannot be written."""
    db = _open(":memory:")
    old.backup(db)
    migrate(db)
    return db
