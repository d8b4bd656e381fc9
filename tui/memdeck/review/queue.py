"""The proposals of one project: queueing them, deciding on them, and turning them into plans."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.base import limits
from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.project import sharing
from memdeck.project.preview import preview
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import (
    Decision,
    ProposableIntent,
    Proposal,
    Step,
    StoredIntent,
    StoredSubject,
)
from memdeck.review.records import PROPOSALS
from memdeck.store.document import Document, Entry
from memdeck.store.outline import outline_of
from memdeck.store.plan import (
    Action,
    Add,
    Create,
    Edit,
    Move,
    MoveSection,
    Plan,
    Remove,
    RemoveSection,
)
from memdeck.store.screening import refuse_secrets
from memdeck.text.display import excerpt

if TYPE_CHECKING:
    from memdeck.store.outline import Section

_MAYBES_SHOWN = 50


class Queue:
    """It keeps decided proposals too, so that nothing is proposed twice."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._state = workspace, workspace.state

    # Listing, oldest first

    def all(self) -> list[Proposal]:
        return list(self._state.all(PROPOSALS).values())

    def waiting(self) -> list[Proposal]:
        return [proposal for proposal in self.undecided() if proposal.sure]

    def maybe(self) -> list[Proposal]:
        return [proposal for proposal in self.undecided() if not proposal.sure][-_MAYBES_SHOWN:]

    def undecided(self) -> list[Proposal]:
        """List the proposals that were never decided, and those whose change was undone."""
        proposals = self.all()
        undone = self._workspace.history.taken_back() if proposals else set()
        return [p for p in proposals if p.status is Decision.WAITING or p.change in undone]

    def rejected(self) -> list[Proposal]:
        return [proposal for proposal in self.all() if proposal.status is Decision.REJECTED]

    # Changing the queue

    def offer(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Queue the proposals that are new, and return each of them as it is now stored.

        One that waits or was rejected is left alone, since the person may have edited or judged it.
        """
        proposals = list(proposals)
        if not proposals:
            return []
        with self._state.exclusive():
            waiting = self.waiting()
            known = {p.id: p for p in (*self.rejected(), *waiting)}
            new = [p for p in proposals if p.id not in known]
            if new and len(waiting) >= limits.WAITING_PROPOSALS:
                count = f"{len(waiting):,}"
                raise MemdeckError(_("{count} proposals wait already. Review some.", count=count))
            # A sure proposal takes the place of a maybe that was made from the same sighting.
            now_sure = {key for p in new if p.sure for key in p.sightings}
            replaced = [p.id for p in self.maybe() if now_sure.intersection(p.sightings)]
            self._state.delete(PROPOSALS, replaced)
            self._save(new)
        return [known.get(proposal.id, proposal) for proposal in proposals]

    def settle(self, ids: Sequence[str], status: Decision, change: int | None = None) -> None:
        """Record a decision on these proposals. `Decision.WAITING` takes one back."""
        with self._state.exclusive():
            self._save(replace(p, status=status, change=change) for p in self.all() if p.id in ids)

    def revise(self, proposal: Proposal, text: str | None, target: Path | None) -> Proposal:
        """Give a proposal another text or another target, and return it."""
        if text is not None:
            refuse_secrets(text)
            if proposal.action is not Step.CREATE:
                text = self._workspace.claim(proposal.target).format.clean(text)
            proposal = proposal.with_text(text)
        if target is not None:
            proposal = replace(proposal, intents=_sent_to(target, proposal), target_existed=False)
        return self._update(proposal)

    def share(self, proposal: Proposal, *, everyone: bool) -> Proposal:
        """Offer a new entry to every agent in use, or for its first file alone, and return it."""
        if proposal.action is not Step.ADD:
            raise MemdeckError(_("Only a new entry can be given to other agents."))
        proposal = proposal.without_copies()
        if everyone:
            copies = self._copies_of(proposal)
            if not copies:
                raise MemdeckError(_("No other agent in use needs a copy."))
            proposal = proposal.with_copies(copies)
        return self._update(proposal)

    def for_every_agent(self, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Return these new entries, each with the copies that the other agents in use need."""
        if not proposals:
            return []
        # Finding the files takes a preview for each agent. So it is done once for all the rules
        # that have the same target, and that the same agents receive already.
        receivers = sharing.receivers_of(self._workspace, [p.text for p in proposals])
        copies: dict[tuple[Path, frozenset[str]], list[Path]] = {}
        shared = []
        for proposal in proposals:
            key = (proposal.target, receivers[proposal.text])
            if key not in copies:
                copies[key] = []
                with suppress(MemdeckError):  # A file that is read-only must not cost the rule.
                    copies[key] = self._copies_of(proposal)
            shared.append(proposal.with_copies(copies[key]))
        return shared

    def _copies_of(self, proposal: Proposal) -> list[Path]:
        rule = Add(self._workspace.claim(proposal.target), proposal.text)
        return [source.path for source in sharing.copies_of(self._workspace, rule)]

    def _update(self, proposal: Proposal) -> Proposal:
        """Store a revised proposal. A step of `fit` was never queued, and is not queued now."""
        with self._state.exclusive():
            if stored := self._state.get(PROPOSALS, proposal.id):
                self._save([replace(proposal, status=stored.status, change=stored.change)])
        return proposal

    def _save(self, proposals: Iterable[Proposal]) -> None:
        self._state.put(PROPOSALS, {proposal.id: proposal for proposal in proposals})

    # From proposals to a plan

    def plan(self, proposals: Sequence[Proposal], action: Action = Action.REVIEW) -> Plan:
        """Return the plan that accepts these proposals. Raise if what one names has changed."""
        intents = [self._intent(p, stored) for p in proposals for stored in p.intents]
        return Plan(action, tuple(intents), accepts=tuple(proposal.id for proposal in proposals))

    def obstacle(self, proposal: Proposal) -> str | None:
        """Say what has happened to a proposal's files since it was made, if that matters."""
        try:
            outcome = preview(self._workspace, self.plan([proposal]), self._workspace.view)
        except MemdeckError as error:
            return str(error)
        if not outcome.revisions:
            return _("The target already holds this.")
        if proposal.target_existed and not proposal.target.exists():
            return _("The target file is gone. Accepting creates it again.")
        return None

    def old_entry(self, proposal: Proposal) -> Entry | None:
        """Return the entry that a proposal would replace, forget or move, if it is still there."""
        subject = proposal.intents[0].subject
        return self._entry(subject) if subject else None

    def _intent(self, proposal: Proposal, stored: StoredIntent) -> ProposableIntent:
        claim, subject = self._workspace.claim, stored.subject
        is_copy = stored.action is Step.COPY
        if subject is None:
            make = Create if stored.action is Step.CREATE else Add
            return make(claim(stored.target), stored.text)
        if entry := self._entry(subject):
            if stored.action is Step.REPLACE:
                return Edit(entry, stored.text)
            if stored.action is Step.FORGET:
                return Remove(entry)
            return Move(entry, claim(stored.target), is_copy)
        if section := self._section(subject):
            if stored.action is Step.ADD:
                return Add(claim(stored.target), stored.text, section)
            # A line that the person has not seen must not leave with the section.
            if StoredSubject.to(section).checksum == subject.checksum:
                if stored.action is Step.FORGET:
                    return RemoveSection(section)
                return MoveSection(section, claim(stored.target), is_copy, stored.pointer)
        raise ConflictError(
            _(
                "The entry behind “{text}” has changed or gone. Retarget or reject it.",
                text=excerpt(proposal.text, 30),
            )
        )

    def _entry(self, subject: StoredSubject) -> Entry | None:
        document = self._workspace.view.snapshot.by_path.get(subject.path)
        if document is None or subject.is_section:
            return None
        return _entries_by_id(document, subject.first_path or subject.path).get(subject.id)

    def _section(self, subject: StoredSubject) -> Section | None:
        document = self._workspace.view.snapshot.by_path.get(subject.path)
        if document is None or not subject.is_section:
            return None
        return next((s for s in outline_of(document).root.walk() if s.id == subject.id), None)


def _sent_to(target: Path, proposal: Proposal) -> tuple[StoredIntent, ...]:
    """Return the intents of a proposal that the person sends to a file of their choice."""
    if proposal.has_new_text:
        return (StoredIntent(Step.ADD, target, proposal.text),)  # It no longer replaces anything.
    action = Step.COPY if proposal.action is Step.COPY else Step.MOVE
    alike = (intent for intent in proposal.intents if intent.action is proposal.action)
    # A pointer would still name the former target, so it is dropped.
    return tuple(StoredIntent(action, target, intent.text, intent.subject) for intent in alike)


@lru_cache(maxsize=8)
def _entries_by_id(document: Document, path: Path) -> dict[str, Entry]:
    """Map every id that a proposal may hold to its entry. Earlier releases made ids from `path`."""
    by_id: dict[str, Entry] = {}
    for entry in document.entries:
        alone = entry._replace(twins=0)  # An identical line may have been added since.
        for name in (entry.id, alone.id, entry.id_in(path), alone.id_in(path)):
            by_id.setdefault(name, entry)
    return by_id
