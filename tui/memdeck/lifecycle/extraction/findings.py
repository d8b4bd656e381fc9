"""From notes and remarks to the proposals that they would become."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from memdeck.agents.memories.agent import DEVIATIONS, family
from memdeck.base.i18n import later
from memdeck.lifecycle import routing
from memdeck.lifecycle.extraction.mining import Remark, consolidate
from memdeck.lifecycle.extraction.remarks import Heard, hear, keyed
from memdeck.lifecycle.notes import Note, note_files, notes_in, session_of
from memdeck.lifecycle.proposals import Proposal, Queue, propose
from memdeck.lifecycle.sessions import Session
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Entry, Source
from memdeck.text.display import excerpt
from memdeck.text.secrets import find_secrets
from memdeck.text.similarity import Relation, best_match

_REPLACES = {
    Relation.CONFLICT: later("It contradicts an entry."),
    Relation.MORE: later("It adds detail to an entry."),
}
SHARED = ""
"""The chat of notes that belong to no one session."""
_NOT_FINDINGS = ("progress", "decision", "open", "next")
_NOTHING_NEW = (Relation.SAME, Relation.LESS, Relation.DUPLICATE)
_QUOTES = 4


class Candidate(NamedTuple):
    note: Note
    evidence: tuple[str, ...]
    chats: tuple[str, ...]
    remarks: tuple[str, ...]
    why: str
    target: Source


def candidates(
    workspace: Workspace, heard: Mapping[str, Heard], sessions: Mapping[str, Session]
) -> list[Candidate]:
    """Every finding in the project's notes and remarks, proposed before or not."""
    snapshot = workspace.view.snapshot
    owners = {name: session.agent for name, session in sessions.items() if not session.connected}
    for document in note_files(snapshot):
        if document.source.agent != "memories":
            owners[session_of(document) or SHARED] = document.source.agent

    found = []
    for note, group in _grouped({**keyed(noted(note_files(snapshot))), **heard}):
        target = routing.lasting(workspace.memories, snapshot, note)
        chats = tuple(dict.fromkeys(remark.chat for remark in group.values()))
        owner = owners.get(chats[-1])
        if owner and (agent := workspace.agent(owner)) not in workspace.connected:
            target = routing.own_file(agent, target)
        quotes = tuple(remark.quote for remark in group.values())[-_QUOTES:]
        found.append(Candidate(note, quotes, chats, tuple(group), "", target))
    return found


def novel(workspace: Workspace, found: Iterable[Candidate]) -> list[Proposal]:
    """Proposals for what is not remembered, queued or rejected already."""
    found = [candidate for candidate in found if not find_secrets(candidate.note.text)]
    if not found:
        return []
    earlier = [p for p in Queue(workspace).all() if p.action != "forget"]
    used = {key for proposal in earlier for key in proposal.remarks}
    offered = [Note.parse(text).text for p in earlier for text in {p.text, p.found}]

    proposals = []
    for note, evidence, chats, remarks, why, target in found:
        if used.intersection(remarks) or best_match(note.text, offered, str)[1] in _NOTHING_NEW:
            continue
        old, relation = best_match(note.text, _remembered(workspace, target), lambda e: e.text)
        if relation in _NOTHING_NEW:
            continue
        details = {"evidence": evidence, "session": chats[-1], "remarks": remarks}
        if old and relation in _REPLACES:
            action, target, why = "replace", old.source, _REPLACES[relation]
        else:
            action, old = "add", None
        proposals.append(
            propose(action, note.kind or "", note.text, target.path, old, why=why, **details)
        )
        offered.append(note.text)
    return proposals


def _remembered(workspace: Workspace, target: Source) -> list[Entry]:
    """The lasting memory of whichever models would receive a new entry in `target`."""
    readers = (workspace.memories, workspace.default_agent(), *workspace.connected)
    names = dict.fromkeys([target.agent, *(agent.name for agent in readers)])
    snapshot = workspace.view.snapshot
    entries = (entry for name in names for entry in snapshot.lasting(name))
    return [entry for entry in entries if not snapshot[entry.source].outside]


def noted(documents: Iterable[Document]) -> Iterator[Heard]:
    for document in documents:
        name = family(document.source)
        chat = session_of(document) or (SHARED if name in (DEVIATIONS, "notes") else name)
        for _entry, note in notes_in([document]):
            if note.kind is None:
                yield from (h for h in hear(note.text, chat) if h.kind != "correction")
            elif note.kind not in _NOT_FINDINGS:
                text = " ".join(note.text.split())
                quote = excerpt(str(note._replace(topic=None)), 300)
                stated = Heard(note.kind, text, quote, chat, True, note.topic)
                yield from [stated] * min(2, note.repeats)


def _grouped(heard: Mapping[str, Heard]) -> Iterator[tuple[Note, dict[str, Heard]]]:
    """A stated finding stands alone. Corrections and mined remarks are merged first."""
    remarks = {}
    for key, remark in heard.items():
        if remark.stated and remark.kind != "correction":
            yield Note(remark.kind, remark.text, topic=remark.topic), {key: remark}
        else:
            remarks[key] = Remark(remark.kind, remark.text, remark.quote, remark.chat)
    keys = {id(remark): key for key, remark in remarks.items()}
    for finding in consolidate(list(remarks.values())):
        group = {keys[id(remark)]: heard[keys[id(remark)]] for remark in finding.remarks}
        if finding.kind != "correction" or _recurs(group.values()):
            yield Note(finding.kind, finding.text), group


def _recurs(group: Iterable[Heard]) -> bool:
    """An agent's note of a correction and the person's own message are one sighting."""
    sightings = Counter((remark.chat, remark.stated) for remark in group)
    chats = {chat for chat, _stated in sightings}
    return len(chats) > 1 or max(sightings.values()) > 1
