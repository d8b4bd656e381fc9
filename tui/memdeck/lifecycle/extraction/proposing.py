"""From sightings to the proposals that they would become."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from memdeck.agents.memories.agent import DEVIATIONS, family
from memdeck.agents.registry import REGISTRY, TREE
from memdeck.base.i18n import later
from memdeck.lifecycle import routing
from memdeck.lifecycle.extraction.rules import recurrence
from memdeck.lifecycle.extraction.rules.reach import is_choice_of_tools, is_personal
from memdeck.lifecycle.extraction.sightings import Sightings, in_message, keyed
from memdeck.lifecycle.findings import Finding, Kind, Sighting, Strength
from memdeck.lifecycle.notes import Note, note_files, notes_in, session_of
from memdeck.lifecycle.sessions import Session
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Decision, Proposal, Quote, Step, propose
from memdeck.review.queue import Queue
from memdeck.store.document import Document, Entry, Scope, Source
from memdeck.store.plan import Add, Edit
from memdeck.text.display import excerpt
from memdeck.text.secrets import find_secrets, mask
from memdeck.text.similarity import Relation, best_match

SHARED = ""
"""The session of notes that belong to no one chat."""
_REPLACES = {
    Relation.CONFLICT: later("It contradicts an entry."),
    Relation.MORE: later("It adds detail to an entry."),
}
_NOT_FINDINGS = (Kind.PROGRESS, Kind.DECISION, Kind.OPEN, Kind.NEXT)
_NOTHING_NEW = (Relation.SAME, Relation.LESS, Relation.DUPLICATE)
_QUOTES = 4


class _Offered(NamedTuple):
    """The sightings and texts of earlier proposals."""

    sightings: set[str]
    texts: list[str]

    @classmethod
    def of(cls, proposals: Sequence[Proposal]) -> "_Offered":
        texts = [Note.parse(text).text for p in proposals for text in {p.text, p.found}]
        return cls({key for proposal in proposals for key in proposal.sightings}, texts)

    def covers(self, proposal: Proposal) -> bool:
        is_used = not self.sightings.isdisjoint(proposal.sightings)
        return is_used or best_match(proposal.text, self.texts, str)[1] in _NOTHING_NEW


def in_notes(documents: Iterable[Document]) -> Sightings:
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

    found = []
    for finding, group in _findings(sightings, Queue(workspace).all() if sightings else []):
        if find_secrets(finding.text):
            continue
        session = list(dict.fromkeys(sighting.session for sighting in group.values()))[-1]
        owner = owners.get(session)
        agent = workspace.agent(owner if owner and owner in REGISTRY else view.default)
        sees_tree = not owner or session in connected or owner in view.connected
        target = routing.for_extract(
            workspace.memories, view.snapshot, finding, agent, connected=sees_tree
        )
        quotes = [_quote(sighting, sessions) for sighting in group.values()][-_QUOTES:]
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
    offered, firmly_offered = _Offered.of(earlier), _Offered.of(list(filter(_is_firm, earlier)))
    view = workspace.view
    instructions = (d for d in view.snapshot if d.source.is_instructions)
    instructed = [
        e.text for d in instructions for e, verdict in view.judged(d) if verdict.fate.is_received
    ]

    new = []
    for proposal in sorted(proposals, key=lambda proposal: not proposal.sure):
        text = proposal.text
        if (firmly_offered if proposal.sure else offered).covers(proposal):
            continue
        target = workspace.claim(proposal.target)
        old, relation = best_match(text, _remembered(workspace, target), lambda entry: entry.text)
        if relation in _NOTHING_NEW or best_match(text, instructed, str)[1] in _NOTHING_NEW:
            continue
        if old and old.source.scope is Scope.GLOBAL and target.scope is not Scope.GLOBAL:
            if relation in _REPLACES:  # It holds for this project alone, so both stand.
                quotes = (*proposal.quotes, Quote(mask(old.text)))
                proposal = replace(proposal, why=_REPLACES[relation], quotes=quotes)
        elif old and relation in _REPLACES and not old.source.refusal:
            proposal = replace(proposal.with_intents([Edit(old, text)]), why=_REPLACES[relation])
        new.append(proposal)
        offered.texts.append(text)
        firmly_offered.texts.append(text)
    return new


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
    name = family(document.source)
    session = session_of(document) or (SHARED if name in (DEVIATIONS, "notes") else name)
    for _entry, note in notes_in([document]):
        if note.kind is None:
            yield from (s for s in in_message(note.text, session) if s.strength is Strength.SURE)
        elif note.kind not in _NOT_FINDINGS:
            text, quote = " ".join(note.text.split()), excerpt(str(note._replace(topic=None)), 300)
            strength = Strength.IF_REPEATED if note.kind == Kind.CORRECTION else Strength.SURE
            stated = Sighting(note.kind, text, quote, session, True, note.topic, None, strength)
            yield stated
            if note.repeats > 1:
                yield stated  # A second sighting is enough to show that it was said again.


def _findings(
    sightings: Sightings, offered: Sequence[Proposal]
) -> Iterator[tuple[Finding, Sightings]]:
    """Yield each finding with its sightings.

    A stated finding stands alone. The rest are grouped first, and count by being said again.
    """
    used = {key for proposal in offered for key in proposal.sightings}
    settled = {key for proposal in filter(_is_firm, offered) for key in proposal.sightings}
    loose = []
    for key, s in sightings.items():
        if not s.stated or s.strength is Strength.IF_REPEATED:
            loose.append(key)
        elif key not in settled:
            sure = s.strength is Strength.SURE
            yield Finding(s.kind, s.text, "", s.topic, s.scope, sure), {key: s}
    for places in recurrence.groups([sightings[key] for key in loose]):
        best = sightings[loose[places[0]]]
        group = {loose[at]: sightings[loose[at]] for at in sorted(places)}
        strength = recurrence.strength_of(list(group.values()))
        sure = strength is Strength.SURE
        had_its_proposal = not (settled if sure else used).isdisjoint(group)
        if strength is not Strength.IF_REPEATED and not had_its_proposal:
            yield Finding(best.kind, best.text, scope=_scope(best), sure=sure), group


def _scope(sighting: Sighting) -> str | None:
    if sighting.stated:
        return None
    return (
        "global" if is_personal(sighting.text) or is_choice_of_tools(sighting.text) else "project"
    )
