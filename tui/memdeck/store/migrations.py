"""Each format of the state file, as the step from the one before. A new file takes them all."""

import sqlite3

_STEPS: tuple[tuple[str, ...], ...] = (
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
        # The journal's copy of each file. `content` is last, so that a look need not read it.
        """CREATE TABLE seen (
            path BLOB PRIMARY KEY, project TEXT NOT NULL, checksum INTEGER NOT NULL,
            at REAL NOT NULL, mode INTEGER, content BLOB NOT NULL
        )""",
        "CREATE INDEX seen_by_project ON seen (project, path, checksum)",
    ),
)
VERSION = len(_STEPS)


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """One transaction, so a failure or a kill leaves the old format whole."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        for version in range(version_of(db), VERSION):
            for statement in _STEPS[version]:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {version + 1}")
