"""The proposals of one project."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from memdeck.base import limits
from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.project.preview import preview
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Decision, Proposal, Step
from memdeck.review.records import PROPOSALS
from memdeck.store.document import Document, Entry
from memdeck.store.plan import Action, Add, Edit, Intent, Move, Plan, Remove
from memdeck.store.screening import screen
from memdeck.text.display import excerpt

_MAYBES = 50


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


def ids_of(entry: Entry, path: Path) -> list[str]:
    """Return every id that a stored proposal may have for an entry whose file was at `path`."""
    alone = entry._replace(twins=0)  # An identical line may have been added since.
    return [entry.id, alone.id, entry.id_in(path), alone.id_in(path)]


@lru_cache(maxsize=8)
def _by_id(document: Document) -> dict[str, Entry]:
    entries = reversed(document.entries)
    return {name: entry for entry in entries for name in ids_of(entry, document.source.path)}
