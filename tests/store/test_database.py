"""The state file keeps SQLite's own guarantees."""

import sqlite3
import subprocess
import sys
from contextlib import closing

from memdeck.store.database import Database

TAKE_LOCK = (
    "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN EXCLUSIVE')"
)


def test_a_transaction_leaves_another_connections_lock_in_place(tmp_path):
    database = Database(tmp_path)
    with database.transaction():
        pass
    with closing(sqlite3.connect(database.path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM changes").fetchall()
        with database.transaction():
            pass
        other = subprocess.run(
            [sys.executable, "-c", TAKE_LOCK, database.path], capture_output=True
        )
    assert b"database is locked" in other.stderr


def test_a_transaction_is_flushed_past_the_drives_cache(tmp_path):
    with Database(tmp_path).transaction() as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)
