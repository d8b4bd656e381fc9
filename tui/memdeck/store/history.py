"""Every commit, recorded before it starts. The record serves undo and crash recovery."""

import json
import time
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from memdeck.base import limits
from memdeck.store.patch import Patch
from memdeck.store.plan import Action
from memdeck.store.state import OUTSIDE, PERSON, State

GIT = "git"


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


class History:
    def __init__(self, state: State) -> None:
        self._state = state

    def recent(self, limit: int | None = None, *, shared: bool = False) -> list[Change]:
        """`shared` adds what was done to Global files from outside."""
        return self._select("status != 'pending' ORDER BY id DESC", most=limit, shared=shared)

    def get(self, change: int) -> Change | None:
        found = self._select("status != 'pending' AND id = ?", change, shared=True)
        return next(iter(found), None)

    def latest_id(self) -> int:
        return max(
            self._state.database.query(int, "SELECT coalesce(max(id), 0) FROM changes"), default=0
        )

    def news(self, after: int, *, shared: bool) -> int:
        """How many changes others have made since. A checkout is no news."""
        sql = "SELECT count(*) FROM changes WHERE project IN (?, ?) "
        sql += "AND id > ? AND actor != ? AND author != ?"
        return sum(
            self._state.database.query(int, sql, *self._projects(shared), after, PERSON, GIT)
        )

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
        sql = "SELECT id FROM changes WHERE status IN ('undone', 'dropped')"
        return set(self._state.database.query(int, sql))

    def begin(self, actor: str, action: str, patches: list[Patch], settles: int | None) -> Change:
        at = time.time()
        row = (self._state.project, at, actor, action, json.dumps(patches), settles)
        with self._state.transaction() as db:
            cursor = db.execute(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, 'pending', ?, ?, '')", row
            )
        return Change(cursor.lastrowid or 0, at, actor, action, Status.PENDING, patches, settles)

    def finish(self, change: Change) -> None:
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

    def witness(self, patches: list[Patch], at: float, by: str) -> None:
        """Record what has happened already, outside memdeck."""
        action = Action.CHECKOUT if by == GIT else Action.CHANGE
        row = (self._state.project, at, OUTSIDE, action, json.dumps(patches), by)
        with self._state.transaction() as db:
            db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, 'done', ?, NULL, ?)", row)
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
                else:
                    db.execute("DELETE FROM changes WHERE id = ?", (change,))

    def _first(self, condition: str, *values: object) -> Change | None:
        return next(iter(self._select(condition, *values, most=1)), None)

    def _select(
        self, condition: str, *values: object, most: int | None = None, shared: bool = False
    ) -> list[Change]:
        columns = "id, at, actor, action, status, patches, settles, author"
        sql = f"SELECT {columns} FROM changes WHERE project IN (?, ?) AND {condition}"
        return self._state.database.query(_change, sql, *self._projects(shared), *values, most=most)

    def _projects(self, shared: bool) -> tuple[str, str]:
        return self._state.project, (self._state.shared if shared else self._state).project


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
