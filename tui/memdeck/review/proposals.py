"""Changes that wait for a person."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from memdeck.store.document import Entry
from memdeck.text.digest import digest
from memdeck.text.secrets import mask


class Step(StrEnum):
    """What a proposal would do."""

    ADD = "add"
    REPLACE = "replace"
    FORGET = "forget"
    MOVE = "move"


class Decision(StrEnum):
    WAITING = "waiting"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Proposal:
    """Its field names are part of the state file's format."""

    id: str
    action: Step
    kind: str
    text: str
    target: Path
    evidence: tuple[str, ...] = ()
    old: tuple[str, str] | None = None
    """The file and the id of the entry that is replaced, forgotten or moved."""
    why: str = ""
    """In English; `_` translates it."""
    session: str = ""
    found: str = ""
    """The text as it was first proposed, so that an edit does not bring it back."""
    sightings: tuple[str, ...] = ()
    """The keys of those that it rests on. Stored as `remarks`."""
    target_existed: bool = False
    status: Decision = Decision.WAITING
    change: int | None = None
    sure: bool = True
    """If not, it is a maybe: accepted only by name, and not counted as waiting."""
    absorbed: tuple[tuple[str, str], ...] = ()
    """Like `old`, the further entries that a merge removes."""
    lost: tuple[str, ...] = ()
    """What the old text said exactly, and the new one does not."""
    by_tool: bool = False
    """Its evidence is from a command or its output, and not from the person."""

    @property
    def has_new_text(self) -> bool:
        return self.action in (Step.ADD, Step.REPLACE)


def propose(
    action: Step, kind: str, text: str, target: Path, old: Entry | None = None, **details: Any
) -> Proposal:
    text = mask(text)
    details["evidence"] = tuple(dict.fromkeys(map(mask, details.get("evidence", ()))))
    place = (str(old.source.path), old.id) if old else None
    identity = digest(action is Step.FORGET and place, action is Step.MOVE and place, text)[:8]
    existed = target.exists()
    return Proposal(
        identity,
        action,
        kind,
        text,
        target,
        old=place,
        found=text,
        target_existed=existed,
        **details,
    )
