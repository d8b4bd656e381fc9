"""Turn sightings into proposals, and leave out those that bring nothing new."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from memdeck.agents.memories.agent import DEVIATIONS
from memdeck.agents.parts import family
from memdeck.agents.registry import REGISTRY, TREE
from memdeck.base.i18n import later
from memdeck.lifecycle import routing
from memdeck.lifecycle.extraction.rules import recurrence
from memdeck.lifecycle.extraction.rules.phrases import is_choice_of_tools, is_personal
from memdeck.lifecycle.extraction.sightings import Sightings, in_note, keyed
from memdeck.lifecycle.findings import Finding, Kind, Sighting, Strength
from memdeck.lifecycle.notes import Note, note_files, notes_in, session_of
from memdeck.lifecycle.sessions import Caller, Session, tiers
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Decision, Proposal, Quote, Step, propose
from memdeck.review.queue import Queue
from memdeck.store.document import Document, Entry, Scope, Source
from memdeck.store.plan import Add, Edit
from memdeck.store.snapshot import Snapshot
from memdeck.text.display import excerpt
from memdeck.text.secrets import find_secrets
from memdeck.text.similarity import Relation, best_match

SHARED = ""
"""The session of notes that belong to no one chat."""
_REASONS_TO_REPLACE = {
    Relation.CONFLICT: later("It contradicts an entry."),
    Relation.MORE: later("It adds detail to an entry."),
}
_NOT_FINDINGS = (Kind.PROGRESS, Kind.DECISION, Kind.OPEN, Kind.NEXT)
_NOTHING_NEW = (Relation.SAME, Relation.LESS, Relation.DUPLICATE)
_MOST_QUOTES = 4


class _Offered(NamedTuple):
    """The sightings and texts of earlier proposals."""

    sightings: set[str]
    texts: list[str]

    @classmethod
    def of(cls, proposals: Sequence[Proposal]) -> "_Offered":
        sightings = {key for proposal in proposals for key in proposal.sightings}
        # The person may have reworded a proposal, so its first wording counts too.
        texts = [Note.parse(text).text for p in proposals for text in {p.text, p.found}]
        return cls(sightings, texts)

    def covers(self, proposal: Proposal) -> bool:
        """Return whether a proposal rests on one of the sightings, or repeats one of the texts."""
        shares_a_sighting = not self.sightings.isdisjoint(proposal.sightings)
        return shares_a_sighting or _is_among(proposal.text, self.texts)


def in_notes(documents: Iterable[Document]) -> Sightings:
    """Return the sightings in the session notes among these documents."""
    return keyed(sighting for document in note_files(documents) for sighting in _noted(document))


def drafts(
    workspace: Workspace, sightings: Sightings, sessions: Mapping[str, Session]
) -> list[Proposal]:
    """Return a proposal for each finding among the sightings that has not had one."""
    view = workspace.view
    owners = {name: session.agent for name, session in sessions.items()}
    connected = {name for name, session in sessions.items() if session.connected}
    for document in note_files(view.snapshot):
        if document.source.agent != TREE:
            name = session_of(document) or SHARED
            owners[name] = document.source.agent
            connected.discard(name)

    earlier = Queue(workspace).all() if sightings else []

    @cache
    def tiers_of(owner: str | None) -> Snapshot:
        return tiers(workspace, Caller(owner, owner) if owner else Caller())

    found = []
    for finding, group in _findings(sightings, earlier):
        if find_secrets(finding.text):
            continue
        session = list(group.values())[-1].session
        owner = owners.get(session)
        agent = workspace.agent(owner if owner and owner in REGISTRY else view.default)
        sees_tree = not owner or session in connected or owner in view.connected
        target = routing.for_extract(
            workspace.memories, tiers_of(owner), finding, agent, connected=sees_tree
        )
        quotes = [_quote(sighting, sessions) for sighting in group.values()][-_MOST_QUOTES:]
        proposal = propose(
            finding.kind,
            [Add(target, finding.text)],
            evidence=quotes,
            session=session,
            sightings=tuple(group),
            sure=finding.sure,
            by_tool=any(sighting.by_tool for sighting in group.values()),
        )
        found.append(proposal)
    return found


def novel(workspace: Workspace, proposals: list[Proposal]) -> list[Proposal]:
    """Return the proposals that are not remembered, queued or rejected already.

    One that contradicts or extends an entry becomes a proposal to replace it.
    """
    if not proposals:
        return []
    earlier = [p for p in Queue(workspace).all() if p.action != Step.FORGET]
    offered = _Offered.of(earlier)
    firmly_offered = _Offered.of([proposal for proposal in earlier if _is_firm(proposal)])
    instructions = _received_instructions(workspace)

    new = []
    for proposal in sorted(proposals, key=lambda proposal: not proposal.sure):
        text = proposal.text
        rivals = firmly_offered if proposal.sure else offered
        if rivals.covers(proposal):
            continue
        target = workspace.claim(proposal.target)
        old, relation = best_match(text, _remembered(workspace, target), lambda entry: entry.text)
        if relation in _NOTHING_NEW or _is_among(text, instructions):
            continue
        if old and old.source.scope is Scope.GLOBAL and target.scope is not Scope.GLOBAL:
            if relation in _REASONS_TO_REPLACE:  # It holds for this project alone, so both stand.
                quotes = (*proposal.quotes, Quote(workspace.view.masked(old)))
                proposal = replace(proposal, why=_REASONS_TO_REPLACE[relation], quotes=quotes)
        elif old and relation in _REASONS_TO_REPLACE and not old.source.refusal:
            proposal = replace(
                proposal.with_intents([Edit(old, text)]), why=_REASONS_TO_REPLACE[relation]
            )
        new.append(proposal)
        offered.texts.append(text)
        firmly_offered.texts.append(text)
    return new


def _is_among(text: str, known: Sequence[str]) -> bool:
    """Return whether one of the known texts says all that this one does."""
    _closest, relation = best_match(text, known, str)
    return relation in _NOTHING_NEW


def _received_instructions(workspace: Workspace) -> list[str]:
    """Return the entries of instruction files that reach a model."""
    view = workspace.view
    texts: list[str] = []
    for document in view.snapshot:
        if document.source.is_instructions:
            texts += (e.text for e, verdict in view.judged(document) if verdict.fate.is_received)
    return texts


def for_every_agent(workspace: Workspace, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Return the proposals, with each standing rule offered to every agent in use."""
    rules = [
        p
        for p in proposals
        if p.action is Step.ADD and routing.is_standing_rule(p.kind, p.target, workspace.agents)
    ]
    shared = {proposal.id: proposal for proposal in Queue(workspace).for_every_agent(rules)}
    return [shared.get(proposal.id, proposal) for proposal in proposals]


def _quote(sighting: Sighting, sessions: Mapping[str, Session]) -> Quote:
    """Return a sighting as evidence. A note has no time of its own, and takes its session's."""
    session = sessions.get(sighting.session)
    at = sighting.at or (session.at if session else 0)
    return Quote(sighting.quote, at, sighting.before, sighting.after)


def _is_firm(proposal: Proposal) -> bool:
    """Return whether a proposal stands. A waiting maybe gives way to the same thing, once sure."""
    return proposal.sure or proposal.status is not Decision.WAITING


def _remembered(workspace: Workspace, target: Source) -> list[Entry]:
    """Return the lasting memory of the models that would receive a new entry in `target`."""
    view = workspace.view
    names = dict.fromkeys([target.agent, TREE, view.default, *view.connected])
    entries = (entry for name in names for entry in view.snapshot.lasting(name))
    return [entry for entry in entries if not view.snapshot[entry.source].outside]


def _noted(document: Document) -> Iterator[Sighting]:
    """Yield the sightings in one file of session notes."""
    name = family(document.source)
    session = session_of(document) or (SHARED if name in (DEVIATIONS, "notes") else name)
    for _entry, note in notes_in([document]):
        if note.kind is None:
            yield from in_note(note.text, session)
        elif note.kind not in _NOT_FINDINGS:
            stated = Sighting(
                note.kind,
                text=" ".join(note.text.split()),
                quote=excerpt(str(note._replace(topic=None)), 300),
                session=session,
                stated=True,
                topic=note.topic,
                strength=Strength.IF_REPEATED if note.kind == Kind.CORRECTION else Strength.SURE,
            )
            yield stated
            if note.repeats > 1:
                yield stated  # A second sighting is enough to show that it was said again.


def _findings(
    sightings: Sightings, earlier: Sequence[Proposal]
) -> Iterator[tuple[Finding, Sightings]]:
    """Yield each finding that has had no proposal, with its sightings.

    A stated finding stands alone. The rest are grouped first, and count by being said again.
    """
    offered = {key for proposal in earlier for key in proposal.sightings}
    firmly_offered = {key for p in earlier if _is_firm(p) for key in p.sightings}
    to_group = []
    for key, s in sightings.items():
        if not s.stated or s.strength is Strength.IF_REPEATED:
            to_group.append(key)
        elif key not in firmly_offered:
            sure = s.strength is Strength.SURE
            yield Finding(s.kind, s.text, topic=s.topic, scope=s.scope, sure=sure), {key: s}

    for indexes in recurrence.groups([sightings[key] for key in to_group]):
        surest = sightings[to_group[indexes[0]]]
        keys = [to_group[index] for index in sorted(indexes)]
        group = {key: sightings[key] for key in keys}
        strength = recurrence.strength_of(list(group.values()))
        sure = strength is Strength.SURE
        taken = firmly_offered if sure else offered
        if strength is not Strength.IF_REPEATED and taken.isdisjoint(group):
            yield Finding(surest.kind, surest.text, scope=_scope(surest), sure=sure), group


def _scope(sighting: Sighting) -> str | None:
    """Return the scope that the wording shows. For a stated finding, its kind decides."""
    if sighting.stated:
        return None
    if is_personal(sighting.text) or is_choice_of_tools(sighting.text):
        return "global"
    return "project"
