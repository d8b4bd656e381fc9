"""Every commit, recorded before it starts. The record serves undo and crash recovery."""

import json
import os
import sqlite3
import time
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from memdeck.base import limits
from memdeck.store.document import Role
from memdeck.store.patch import Patch
from memdeck.store.plan import Action
from memdeck.store.snapshot import Snapshot
from memdeck.store.state import OUTSIDE, PERSON, Relocation, State

GIT = "git"
_COLUMNS = "id, at, actor, action, status, patches, settles, author"
_VISIBLE = """(project IN (?, ?) OR id IN
    (SELECT change FROM changed_files JOIN readers USING (path) WHERE readers.project = ?))"""


class Status(StrEnum):
    PENDING = "pending"
    DONE = "done"
    UNDONE = "undone"
    DROPPED = "dropped"
    """Undone, and no longer next in line for redo."""
    SKIPPED = "skipped"
    """Undo met another writer's change and stepped over it."""


class Change(NamedTuple):
    id: int
    at: float
    actor: str
    action: str
    status: Status
    patches: list[Patch]
    settles: int | None
    """For an undo, a redo or a revert: the change that it is about."""
    by: str = ""
    """For a change from outside: the agent and its chat, or `git`, if that can be told."""

    def parts(self) -> list[Patch]:
        return [part for patch in self.patches for part in patch.parts()]

    @property
    def is_from_outside(self) -> bool:
        return self.actor == OUTSIDE

    @property
    def is_persons(self) -> bool:
        return self.actor == PERSON

    def is_bookkeeping(self, snapshot: Snapshot) -> bool:
        """Tell whether it only keeps a session's notes, summaries or metrics."""
        if self.action == Action.SYNC:
            # A file that has gone since was a session's, which is archived when it is over.
            files = (snapshot.by_path.get(Path(patch.path)) for patch in self.patches)
            return all(file is None or file.source.role is Role.SESSION for file in files)
        return self.action in (Action.CHECKPOINT, Action.ARCHIVE, Action.CLEAR)


class History:
    def __init__(self, state: State) -> None:
        self._state = state

    def recent(self, limit: int | None = None, *, shared: bool = False) -> list[Change]:
        """Return this project's changes, newest first.

        `shared` adds changes from outside to Global files, and those that another project
        was the first to notice in a file that this one reads.
        """
        return self._select("status != 'pending' ORDER BY id DESC", most=limit, shared=shared)

    def get(self, change: int) -> Change | None:
        found = self._select("status != 'pending' AND id = ?", change, shared=True)
        return next(iter(found), None)

    def latest_id(self) -> int:
        return max(
            self._state.database.query(int, "SELECT coalesce(max(id), 0) FROM changes"), default=0
        )

    def news(self, after: int, *, shared: bool) -> list[Change]:
        """Return the changes that others have made since, apart from checkouts.

        `shared` adds those to Global files.
        """
        sql = f"SELECT {_COLUMNS} FROM changes WHERE {_VISIBLE}"
        sql += " AND id > ? AND actor != ? AND author != ?"
        values = (*self._visible(with_global=shared), after, PERSON, GIT)
        return self._state.database.query(_change, sql, *values)

    def pending(self) -> list[Change]:
        return self._select("status = 'pending' ORDER BY id")

    def to_undo(self) -> Change | None:
        return self._first("status = 'done' AND actor = ? ORDER BY id DESC", PERSON)

    def to_redo(self) -> Change | None:
        return self._first("status = 'undone' ORDER BY id")

    def is_in_effect(self, change: Change) -> bool:
        sql = "SELECT id FROM changes WHERE status = 'done' AND settles = ?"
        reverts = self._state.database.query(int, sql, change.id)
        return change.status in (Status.DONE, Status.SKIPPED) and not reverts

    def taken_back(self) -> set[int]:
        """Return the ids of the changes that were undone, in any project."""
        sql = "SELECT id FROM changes WHERE status IN ('undone', 'dropped')"
        return set(self._state.database.query(int, sql))

    def begin(self, actor: str, action: str, patches: list[Patch], settles: int | None) -> Change:
        """Record a change as pending, before any file is written."""
        at = time.time()
        row = (self._state.project, at, actor, action, json.dumps(patches), settles)
        with self._state.transaction() as db:
            cursor = db.execute(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, 'pending', ?, ?, '')", row
            )
        return Change(cursor.lastrowid or 0, at, actor, action, Status.PENDING, patches, settles)

    def finish(self, change: Change) -> None:
        """Mark a change as done. An undo or a redo updates the change that it is about."""
        project = self._state.project
        with self._state.transaction() as db:
            if change.action in (Action.UNDO, Action.REDO):
                # Keep what really happened, so that going back the other way is exact.
                undo = change.action == Action.UNDO
                patches = [patch.inverse() if undo else patch for patch in change.patches]
                row = (Status.UNDONE if undo else Status.DONE, json.dumps(patches), change.settles)
                db.execute("UPDATE changes SET status = ?, patches = ? WHERE id = ?", row)
                db.execute("DELETE FROM changes WHERE id = ?", (change.id,))
                return
            if change.actor == PERSON:
                sql = (
                    "UPDATE changes SET status = 'dropped' WHERE project = ? AND status = 'undone'"
                )
                db.execute(sql, (project,))
            db.execute("UPDATE changes SET status = 'done' WHERE id = ?", (change.id,))
            db.execute(
                "DELETE FROM changes WHERE id IN (SELECT id FROM changes WHERE project = ?"
                " AND status != 'pending' AND actor = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                (project, change.actor, limits.CHANGES_PER_ACTOR),
            )

    def record_outside(self, patches: list[Patch], at: float, by: str) -> None:
        """Record what has happened already, outside memdeck."""
        action = Action.CHECKOUT if by == GIT else Action.CHANGE
        row = (self._state.project, at, OUTSIDE, action, json.dumps(patches), by)
        with self._state.transaction() as db:
            sql = "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, 'done', ?, NULL, ?)"
            change = db.execute(sql, row).lastrowid or 0
            _list_files(db, change, patches)
            db.execute(
                "DELETE FROM changes WHERE id IN (SELECT id FROM (SELECT id, count(*) OVER w AS n,"
                " sum(length(patches)) OVER w AS size FROM changes WHERE project = ? AND actor = ?"
                " WINDOW w AS (ORDER BY id DESC)) WHERE n > ? OR (n > 1 AND size > ?))",
                (self._state.project, OUTSIDE, limits.CHANGES_PER_ACTOR, limits.JOURNAL_BYTES),
            )

    def set_status(self, change: Change, status: Status) -> None:
        with self._state.transaction() as db:
            db.execute("UPDATE changes SET status = ? WHERE id = ?", (status, change.id))

    def cancel(self, change: Change) -> None:
        self.rewrite({change.id: []})

    def rewrite(self, patches: Mapping[int, Sequence[Patch]]) -> None:
        """Give some changes other patches. One that is left without any is deleted."""
        with self._state.transaction() as db:
            for change, kept in patches.items():
                if kept:
                    row = (json.dumps(kept), change)
                    db.execute("UPDATE changes SET patches = ? WHERE id = ?", row)
                    sql = "DELETE FROM changed_files WHERE change = ?"
                    if db.execute(sql, (change,)).rowcount:
                        _list_files(db, change, kept)
                else:
                    db.execute("DELETE FROM changes WHERE id = ?", (change,))

    def relocate(self, moved: Relocation) -> None:
        """Point the changes of every project at the new places of their files."""
        for folder in moved.folders:
            as_stored = json.dumps(str(folder)).strip('"')
            sql = f"SELECT {_COLUMNS} FROM changes WHERE instr(patches, ?)"
            for change in self._state.database.query(_change, sql, as_stored):
                patches = [p._replace(path=str(moved(Path(p.path)))) for p in change.patches]
                self.rewrite({change.id: patches})

    def _first(self, condition: str, *values: object) -> Change | None:
        return next(iter(self._select(condition, *values, most=1)), None)

    def _select(
        self, condition: str, *values: object, most: int | None = None, shared: bool = False
    ) -> list[Change]:
        if shared:
            whose, values = _VISIBLE, (*self._visible(with_global=True), *values)
        else:
            whose, values = "project = ?", (self._state.project, *values)
        sql = f"SELECT {_COLUMNS} FROM changes WHERE {whose} AND {condition}"
        return self._state.database.query(_change, sql, *values, most=most)

    def _visible(self, *, with_global: bool) -> tuple[str, str, str]:
        """Return the values that `_VISIBLE` takes."""
        own = self._state.project
        return own, self._state.shared.project if with_global else own, own


def _list_files(db: sqlite3.Connection, change: int, patches: Sequence[Patch]) -> None:
    """List the files of a change from outside, so that each project that reads one shows it."""
    rows = [(change, os.fsencode(patch.path)) for patch in patches]
    db.executemany("INSERT OR IGNORE INTO changed_files VALUES (?, ?)", rows)


def _change(
    change: int,
    at: float,
    actor: str,
    action: str,
    status: str,
    stored: str,
    settles: int | None,
    by: str,
) -> Change:
    patches = [Patch.from_json(patch) for patch in json.loads(stored)]
    return Change(change, float(at), actor, action, Status(status), patches, settles, by)
