"""Changes that wait for a person."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from memdeck.errors import ConflictError, MemdeckError
from memdeck.store.document import Entry
from memdeck.store.plan import Add, Edit, Intent, Move, Plan, Remove
from memdeck.store.screening import screen
from memdeck.text.digest import digest
from memdeck.text.display import excerpt
from memdeck.text.i18n import _
from memdeck.text.secrets import mask
from memdeck.workspace import Workspace


@dataclass(frozen=True)
class Proposal:
    """Its field names are part of the state file's format."""

    id: str
    action: str
    """`add`, `replace` or `forget`; a plan to fit the budget also has `move`."""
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
    remarks: tuple[str, ...] = ()
    target_existed: bool = False
    status: str = "waiting"
    change: int | None = None


def propose(
    action: str, kind: str, text: str, target: Path, old: Entry | None = None, **details: Any
) -> Proposal:
    text = mask(text)
    details["evidence"] = tuple(dict.fromkeys(map(mask, details.get("evidence", ()))))
    place = (str(old.source.path), old.id) if old else None
    identity = digest(action == "forget" and place, action == "move" and place, text)[:8]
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
        return [_from_record(body) for body in self._state.all("proposal").values()]

    def waiting(self) -> list[Proposal]:
        """Undoing a review puts its proposals back."""
        proposals = self.all()
        undone = self._workspace.history.taken_back() if proposals else set()
        return [p for p in proposals if p.status == "waiting" or p.change in undone]

    def offer(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Queue what is new, and return each as it now stands.

        One that waits or was rejected is left alone: the person may have edited or judged it.
        """
        if not (proposals := list(proposals)):
            return []
        with self._state.exclusive():
            rejected = (p for p in self.all() if p.status == "rejected")
            standing = {p.id: p for p in (*rejected, *self.waiting())}
            self._save(p for p in proposals if p.id not in standing)
        return [standing.get(proposal.id, proposal) for proposal in proposals]

    def _save(self, proposals: Iterable[Proposal]) -> None:
        self._state.put("proposal", {p.id: vars(p) | {"target": str(p.target)} for p in proposals})

    def settle(self, ids: Sequence[str], status: str, change: int | None = None) -> None:
        with self._state.exclusive():
            self._save(replace(p, status=status, change=change) for p in self.all() if p.id in ids)

    def revise(self, proposal: Proposal, text: str | None, target: Path | None) -> Proposal:
        if text is not None:
            screen(text)
            form = self._workspace.claim(proposal.target).format
            proposal = replace(proposal, text=form.clean(text))
        if target is not None:
            # A replacement that is sent to a file of the person's choice replaces nothing.
            action = "move" if proposal.action in ("move", "forget") else "add"
            old = proposal.old if action == "move" else None
            proposal = replace(
                proposal, action=action, target=target, old=old, target_existed=False
            )
        self._save(proposal for known in self.all() if known.id == proposal.id)
        return proposal

    def old_entry(self, proposal: Proposal) -> Entry | None:
        if proposal.old is None:
            return None
        document = self._workspace.view.snapshot.documents.get(Path(proposal.old[0]))
        entries = document.entries if document else ()
        return next((entry for entry in entries if entry.id == proposal.old[1]), None)

    def plan(self, proposals: Sequence[Proposal], action: str = "review") -> Plan:
        workspace = self._workspace
        intents: list[Intent] = []
        lines: Counter[Path] = Counter()
        for proposal in proposals:
            old = self.old_entry(proposal)
            if proposal.old and old is None:
                raise ConflictError(
                    _(
                        "The entry behind “{text}” has changed or gone. Retarget or reject it.",
                        text=excerpt(proposal.text, 30),
                    )
                )
            if old and proposal.action != "move":
                intents.append(
                    Edit(old, proposal.text) if proposal.action == "replace" else Remove(old)
                )
                continue
            target = workspace.claim(proposal.target)
            lines[target.path] += proposal.text.count("\n") + 1
            target = workspace.memories.with_room(
                workspace.view.snapshot, target, lines[target.path]
            )
            intents.append(Move(old, target) if old else Add(target, proposal.text))
        return workspace.plan(action, intents, accepts=[proposal.id for proposal in proposals])

    def trouble(self, proposal: Proposal) -> str | None:
        """What has happened to its target since it was proposed."""
        try:
            preview = self._workspace.preview(self.plan([proposal]))
        except MemdeckError as error:
            return str(error)
        if not preview.revisions:
            return _("The target already holds this.")
        if proposal.target_existed and not proposal.target.exists():
            return _("The target file is gone. Accepting creates it again.")
        return None


def _from_record(body: dict[str, Any]) -> Proposal:
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in body.items()
    }
    fields["target"] = Path(body["target"])
    return Proposal(**fields)
