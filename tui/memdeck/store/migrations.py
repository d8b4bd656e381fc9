"""Each format of the state file, as the step from the one before. A new file takes them all."""

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress


def _mark_links(db: sqlite3.Connection) -> None:
    paths = db.execute("SELECT path FROM copies").fetchall()
    links = [(path,) for (path,) in paths if os.path.islink(os.fsdecode(path))]
    db.executemany("UPDATE copies SET is_link = 1 WHERE path = ?", links)


def _list_changed_files(db: sqlite3.Connection) -> None:
    for change, patches in db.execute("SELECT id, patches FROM changes WHERE actor = 'outside'"):
        with suppress(ValueError, TypeError, LookupError):  # A damaged row is reported when read.
            rows = [(change, os.fsencode(patch[0])) for patch in json.loads(patches)]
            db.executemany("INSERT OR IGNORE INTO changed_files VALUES (?, ?)", rows)


_STEPS: tuple[tuple[str | Callable[[sqlite3.Connection], None], ...], ...] = (
    (
        """CREATE TABLE IF NOT EXISTS changes (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, at REAL NOT NULL,
            actor TEXT NOT NULL, action TEXT NOT NULL, status TEXT NOT NULL,
            patches TEXT NOT NULL, settles INTEGER
        )""",
        "CREATE INDEX IF NOT EXISTS changes_by_status ON changes (project, status, actor)",
        """CREATE TABLE IF NOT EXISTS records (
            project TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL,
            UNIQUE (project, kind, key)
        )""",
    ),
    (
        # So that the records that give way are those unused for longest.
        "ALTER TABLE records ADD COLUMN written REAL NOT NULL DEFAULT 0",
        # `path` is bytes, since a folder's name need not be UTF-8.
        """CREATE TABLE projects (
            project TEXT PRIMARY KEY, path BLOB NOT NULL, landmarks TEXT NOT NULL DEFAULT ''
        )""",
        """INSERT INTO projects (project, path) SELECT project, CAST(project AS BLOB)
            FROM (SELECT project FROM changes UNION SELECT project FROM records)""",
        "ALTER TABLE changes ADD COLUMN author TEXT NOT NULL DEFAULT ''",
        # The journal's copy of each file. `content` is last, so that a query can skip it.
        """CREATE TABLE seen (
            path BLOB PRIMARY KEY, project TEXT NOT NULL, checksum INTEGER NOT NULL,
            at REAL NOT NULL, mode INTEGER, content BLOB NOT NULL
        )""",
        "CREATE INDEX seen_by_project ON seen (project, path, checksum)",
    ),
    (
        # A copy had one project. Now every project that reads the file is listed.
        """CREATE TABLE copies (
            path BLOB PRIMARY KEY, checksum INTEGER NOT NULL, is_link INTEGER NOT NULL,
            at REAL NOT NULL, mode INTEGER, content BLOB NOT NULL
        )""",
        "INSERT INTO copies SELECT path, checksum, 0, at, mode, content FROM seen",
        _mark_links,
        """CREATE TABLE readers (
            project TEXT NOT NULL, path BLOB NOT NULL, PRIMARY KEY (project, path)
        )""",
        "INSERT INTO readers SELECT project, path FROM seen",
        "DROP TABLE seen",
        """CREATE TABLE changed_files (
            change INTEGER NOT NULL, path BLOB NOT NULL, PRIMARY KEY (change, path)
        )""",
        "CREATE INDEX changed_files_by_path ON changed_files (path)",
        """CREATE TRIGGER change_deleted AFTER DELETE ON changes
            BEGIN DELETE FROM changed_files WHERE change = old.id; END""",
        _list_changed_files,
    ),
)
VERSION = len(_STEPS)


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Upgrade the file in one transaction, so that a failure leaves the old format whole."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        for version in range(version_of(db), VERSION):
            for step in _STEPS[version]:
                if isinstance(step, str):
                    db.execute(step)
                else:
                    step(db)
            db.execute(f"PRAGMA user_version = {version + 1}")
