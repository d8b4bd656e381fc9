"""From sightings to the proposals that they would become."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from memdeck.agents.memories.agent import DEVIATIONS, family
from memdeck.agents.registry import TREE
from memdeck.base.i18n import later
from memdeck.lifecycle import routing
from memdeck.lifecycle.extraction.mining import consolidate
from memdeck.lifecycle.extraction.sightings import Sightings, in_message, keyed
from memdeck.lifecycle.findings import Finding, Kind, Sighting
from memdeck.lifecycle.notes import Note, note_files, notes_in, session_of
from memdeck.lifecycle.proposals import Proposal, Queue, Step, propose
from memdeck.lifecycle.sessions import Session
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Entry, Source
from memdeck.text.display import excerpt
from memdeck.text.secrets import find_secrets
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


def in_notes(documents: Iterable[Document]) -> Sightings:
    return keyed(sighting for document in note_files(documents) for sighting in _noted(document))


def drafts(
    workspace: Workspace, sightings: Sightings, sessions: Mapping[str, Session]
) -> list[Proposal]:
    """A proposal for each finding among the sightings, whether it is new or not."""
    snapshot = workspace.view.snapshot
    owners = {name: session.agent for name, session in sessions.items() if not session.connected}
    for document in note_files(snapshot):
        if document.source.agent != TREE:
            owners[session_of(document) or SHARED] = document.source.agent

    found = []
    for finding, group in _findings(sightings):
        target = routing.for_extract(workspace.memories, snapshot, finding)
        *_earlier, session = dict.fromkeys(sighting.session for sighting in group.values())
        if (owner := owners.get(session)) and owner not in workspace.view.connected:
            target = routing.own_file(workspace.agent(owner), target)
        quotes = tuple(sighting.quote for sighting in group.values())[-_QUOTES:]
        details = {"evidence": quotes, "session": session, "sightings": tuple(group)}
        if not find_secrets(finding.text):
            found.append(
                propose(Step.ADD, finding.kind, finding.text, target.path, None, **details)
            )
    return found


def novel(workspace: Workspace, proposals: list[Proposal]) -> list[Proposal]:
    """Those not remembered, queued or rejected already. One may become a replacement."""
    earlier = [p for p in Queue(workspace).all() if p.action != Step.FORGET] if proposals else []
    used = {key for proposal in earlier for key in proposal.sightings}
    offered = [Note.parse(text).text for p in earlier for text in {p.text, p.found}]
    view = workspace.view
    teams = (d for d in view.snapshot if d.source.is_instructions and proposals)
    instructed = [
        e.text for d in teams for e, verdict in view.judged(d) if verdict.fate.is_received
    ]

    new = []
    for proposal in proposals:
        text = proposal.text
        if (
            used.intersection(proposal.sightings)
            or best_match(text, offered, str)[1] in _NOTHING_NEW
        ):
            continue
        remembered = _remembered(workspace, workspace.claim(proposal.target))
        old, relation = best_match(text, remembered, lambda entry: entry.text)
        if relation in _NOTHING_NEW or best_match(text, instructed, str)[1] in _NOTHING_NEW:
            continue
        if old and relation in _REPLACES:
            proposal = replace(
                proposal,
                action=Step.REPLACE,
                target=old.source.path,
                target_existed=True,
                old=(str(old.source.path), old.id),
                why=_REPLACES[relation],
            )
        new.append(proposal)
        offered.append(text)
    return new


def _remembered(workspace: Workspace, target: Source) -> list[Entry]:
    """The lasting memory of whichever models would receive a new entry in `target`."""
    view = workspace.view
    names = dict.fromkeys([target.agent, TREE, view.default, *view.connected])
    entries = (entry for name in names for entry in view.snapshot.lasting(name))
    return [entry for entry in entries if not view.snapshot[entry.source].outside]


def _noted(document: Document) -> Iterator[Sighting]:
    name = family(document.source)
    session = session_of(document) or (SHARED if name in (DEVIATIONS, "notes") else name)
    for _entry, note in notes_in([document]):
        if note.kind is None:
            yield from (s for s in in_message(note.text, session) if s.kind != Kind.CORRECTION)
        elif note.kind not in _NOT_FINDINGS:
            text, quote = " ".join(note.text.split()), excerpt(str(note._replace(topic=None)), 300)
            stated = Sighting(note.kind, text, quote, session, True, note.topic)
            yield from [stated] * min(2, note.repeats)


def _findings(sightings: Sightings) -> Iterator[tuple[Finding, Sightings]]:
    """A stated finding stands alone. Corrections and the person's own words are merged first."""
    loose = {}
    for key, sighting in sightings.items():
        if sighting.stated and sighting.kind != Kind.CORRECTION:
            yield Finding(sighting.kind, sighting.text, topic=sighting.topic), {key: sighting}
        else:
            loose[key] = sighting
    for members in consolidate(list(loose.values())):
        group = {key: sighting for key, sighting in loose.items() if sighting in members}
        if members[0].kind != Kind.CORRECTION or _recurs(members):
            yield Finding(members[0].kind, members[0].text), group


def _recurs(group: Iterable[Sighting]) -> bool:
    """An agent's note of a correction and the person's own message count as one."""
    counts = Counter((sighting.session, sighting.stated) for sighting in group)
    return len({session for session, _stated in counts}) > 1 or max(counts.values()) > 1
