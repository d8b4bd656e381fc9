"""Changes that wait for a person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from memdeck.base import limits
from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.project.preview import preview
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Entry
from memdeck.store.plan import Action, Add, Edit, Intent, Move, Plan, Remove
from memdeck.store.screening import screen
from memdeck.store.state import Records, Relocation, expect_all
from memdeck.text.digest import digest
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

_MAYBES = 50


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


class Queue:
    """Decided proposals are kept too, so that nothing is proposed twice."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._state = workspace, workspace.state

    def all(self) -> list[Proposal]:
        return list(self._state.all(PROPOSALS).values())

    def waiting(self) -> list[Proposal]:
        return [proposal for proposal in self.undecided() if proposal.sure]

    def maybe(self) -> list[Proposal]:
        return [proposal for proposal in self.undecided() if not proposal.sure][-_MAYBES:]

    def undecided(self) -> list[Proposal]:
        """Undoing a review puts its proposals back."""
        proposals = self.all()
        undone = self._workspace.history.taken_back() if proposals else set()
        return [p for p in proposals if p.status is Decision.WAITING or p.change in undone]

    def offer(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Queue what is new, and return each as it now stands.

        One that waits or was rejected is left alone: the person may have edited or judged it.
        """
        if not (proposals := list(proposals)):
            return []
        with self._state.exclusive():
            rejected = (p for p in self.all() if p.status is Decision.REJECTED)
            waiting = self.waiting()
            standing = {p.id: p for p in (*rejected, *waiting)}
            new = [p for p in proposals if p.id not in standing]
            if new and len(waiting) >= limits.WAITING_PROPOSALS:
                count = f"{len(waiting):,}"
                raise MemdeckError(_("{count} proposals wait already. Review some.", count=count))
            outdone = {key for p in new if p.sure for key in p.sightings}
            self._state.delete(
                PROPOSALS, [p.id for p in self.maybe() if outdone.intersection(p.sightings)]
            )
            self.save(new)
        return [standing.get(proposal.id, proposal) for proposal in proposals]

    def save(self, proposals: Iterable[Proposal]) -> None:
        self._state.put(PROPOSALS, {p.id: p for p in proposals})

    def settle(self, ids: Sequence[str], status: Decision, change: int | None = None) -> None:
        with self._state.exclusive():
            self.save(replace(p, status=status, change=change) for p in self.all() if p.id in ids)

    def revise(self, proposal: Proposal, text: str | None, target: Path | None) -> Proposal:
        if text is not None:
            screen(text)
            form = self._workspace.claim(proposal.target).format
            proposal = replace(proposal, text=form.clean(text))
        if target is not None:
            # A replacement that is sent to a file of the person's choice replaces nothing.
            action, old = (Step.ADD, None) if proposal.has_new_text else (Step.MOVE, proposal.old)
            proposal = replace(
                proposal, action=action, target=target, old=old, absorbed=(), target_existed=False
            )
        self.save(proposal for known in self.all() if known.id == proposal.id)
        return proposal

    def old_entry(self, proposal: Proposal) -> Entry | None:
        return proposal.old and self._entry_at(*proposal.old)

    def _entry_at(self, path: str, entry_id: str) -> Entry | None:
        document = self._workspace.view.snapshot.by_path.get(Path(path))
        return _by_id(document).get(entry_id) if document else None

    def plan(self, proposals: Sequence[Proposal], action: Action = Action.REVIEW) -> Plan:
        workspace = self._workspace
        intents: list[Intent] = []
        for proposal in proposals:
            old = self.old_entry(proposal)
            absorbed = [self._entry_at(*place) for place in proposal.absorbed]
            intents += map(Remove, filter(None, absorbed))
            if (proposal.old and old is None) or None in absorbed:
                raise ConflictError(
                    _(
                        "The entry behind “{text}” has changed or gone. Retarget or reject it.",
                        text=excerpt(proposal.text, 30),
                    )
                )
            if old and proposal.action is not Step.MOVE:
                intents.append(
                    Edit(old, proposal.text) if proposal.action is Step.REPLACE else Remove(old)
                )
                continue
            target = workspace.claim(proposal.target)
            intents.append(Move(old, target) if old else Add(target, proposal.text))
        return Plan(action, tuple(intents), accepts=tuple(proposal.id for proposal in proposals))

    def trouble(self, proposal: Proposal) -> str | None:
        """What has happened to its target since it was proposed."""
        try:
            outcome = preview(self._workspace, self.plan([proposal]), self._workspace.view)
        except MemdeckError as error:
            return str(error)
        if not outcome.revisions:
            return _("The target already holds this.")
        if proposal.target_existed and not proposal.target.exists():
            return _("The target file is gone. Accepting creates it again.")
        return None


def _as_record(proposal: Proposal) -> dict[str, Any]:
    fields = vars(proposal) | {"target": str(proposal.target)}
    fields["remarks"] = fields.pop("sightings")
    return fields


def _from_record(body: dict[str, Any]) -> Proposal:
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in body.items()
    }
    fields["sightings"] = fields.pop("remarks")
    fields["absorbed"] = tuple((str(path), str(name)) for path, name in body.get("absorbed", ()))
    fields |= {
        "target": Path(body["target"]),
        "action": Step(body["action"]),
        "status": Decision(body["status"]),
    }
    proposal = Proposal(**fields)
    texts = [proposal.id, proposal.kind, proposal.text, proposal.why, proposal.found]
    expect_all(
        [*texts, *proposal.evidence, *proposal.sightings, *proposal.lost, *(proposal.old or ())],
        str,
    )
    return proposal


def _relocated(proposal: Proposal, moved: Relocation) -> Proposal:
    def place(old: tuple[str, str]) -> tuple[str, str]:
        return str(moved(Path(old[0]))), old[1]

    return replace(
        proposal,
        target=moved(proposal.target),
        old=proposal.old and place(proposal.old),
        absorbed=tuple(map(place, proposal.absorbed)),
    )


PROPOSALS = Records(
    "proposal",
    5000,
    _from_record,
    must_stay=lambda p: p.sure and p.status is Decision.WAITING,
    write=_as_record,
    texts=lambda p: [p.text, p.found, *p.evidence, *p.lost],
    relocated=_relocated,
)


def ids_of(entry: Entry, path: Path) -> list[str]:
    """Return every id that a stored proposal may have for an entry whose file was at `path`."""
    alone = entry._replace(twins=0)  # An identical line may have been added since.
    return [entry.id, alone.id, entry.id_in(path), alone.id_in(path)]


@lru_cache(maxsize=8)
def _by_id(document: Document) -> dict[str, Entry]:
    entries = reversed(document.entries)
    return {name: entry for entry in entries for name in ids_of(entry, document.source.path)}
