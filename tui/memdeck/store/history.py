"""Every commit, recorded before it starts. That record is the undo log and the crash journal."""

import json
import time
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from memdeck.base import limits
from memdeck.store.patch import Patch
from memdeck.store.plan import Action
from memdeck.store.state import PERSON, State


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

    @property
    def is_persons(self) -> bool:
        return self.actor == PERSON


class History:
    def __init__(self, state: State) -> None:
        self._state = state

    def recent(self, limit: int | None = None) -> list[Change]:
        return self._select("status != 'pending' ORDER BY id DESC", most=limit)

    def get(self, change: int) -> Change | None:
        return self._first("status != 'pending' AND id = ?", change)

    def pending(self) -> list[Change]:
        return self._select("status = 'pending' ORDER BY id")

    def to_undo(self) -> Change | None:
        return self._first("status = 'done' AND actor = ? ORDER BY id DESC", PERSON)

    def to_redo(self) -> Change | None:
        return self._first("status = 'undone' ORDER BY id")

    def is_in_effect(self, change: Change) -> bool:
        reverts = self._select("status = 'done' AND settles = ?", change.id)
        return change.status in (Status.DONE, Status.SKIPPED) and not reverts

    def taken_back(self) -> set[int]:
        sql = "SELECT id FROM changes WHERE project = ? AND status IN ('undone', 'dropped')"
        return set(self._state.database.query(int, sql, self._state.project))

    def begin(self, actor: str, action: str, patches: list[Patch], settles: int | None) -> Change:
        at = time.time()
        row = (self._state.project, at, actor, action, json.dumps(patches), settles)
        with self._state.transaction() as db:
            cursor = db.execute(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, 'pending', ?, ?)", row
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

    def _select(self, condition: str, *values: object, most: int | None = None) -> list[Change]:
        columns = "id, at, actor, action, status, patches, settles"
        sql = f"SELECT {columns} FROM changes WHERE project = ? AND {condition}"
        return self._state.database.query(_change, sql, self._state.project, *values, most=most)


def _change(
    change: int, at: float, actor: str, action: str, status: str, stored: str, settles: int | None
) -> Change:
    patches = [Patch.from_json(patch) for patch in json.loads(stored)]
    return Change(change, float(at), actor, action, Status(status), patches, settles)
