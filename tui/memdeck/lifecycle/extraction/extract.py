"""EXTRACT: a session ends. It queues proposals, and writes nothing to user or repo memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdeck.agents.memories.agent import safe_name
from memdeck.agents.transcripts import Progress, Rows
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.lifecycle.extraction.chats import (
    JUDGED,
    Transcript,
    chat_key,
    judged_mark,
    transcripts,
)
from memdeck.lifecycle.extraction.proposing import SHARED, drafts, in_notes, novel
from memdeck.lifecycle.extraction.sightings import (
    Sightings,
    discard,
    in_message,
    keyed,
    store,
    stored,
)
from memdeck.lifecycle.findings import SCOPES, Finding, Kind, Sighting, Strength, require_kind
from memdeck.lifecycle.proposals import Proposal, Queue
from memdeck.lifecycle.sessions import (
    FINDINGS,
    SESSIONS,
    Caller,
    Session,
    all_sessions,
    find_session,
)
from memdeck.project.workspace import Workspace
from memdeck.store.markdown import MARKDOWN
from memdeck.store.screening import screen
from memdeck.text.display import excerpt
from memdeck.text.refusals import not_one_of
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.lifecycle.extraction.batches import Item
    from memdeck.model.consultation import Consultation


class Extracted(NamedTuple):
    proposals: list[Proposal]
    """Those that this run queued."""
    findings: int
    skipped: int = 0
    """Transcript rows that were cut off or not JSON."""
    maybe: Sequence[Proposal] = ()
    """Unsure findings that this run set aside."""

    @property
    def message(self) -> str:
        if self.proposals:
            text = ngettext(
                "{n} proposal is waiting for review.",
                "{n} proposals are waiting for review.",
                len(self.proposals),
            )
        elif self.findings:
            text = _(
                "{n} of the {needed} findings needed. They carry over to the next session.",
                n=self.findings,
                needed=FINDINGS,
            )
        else:
            text = _("0 new findings.")
        if self.maybe:
            text += " " + _("Unsure, and set aside: {count}.", count=len(self.maybe))
        if self.skipped:
            rows = ngettext(
                "Skipped {n} transcript row.", "Skipped {n} transcript rows.", self.skipped
            )
            return f"{text} {rows}"
        return text


class Extraction:
    """One run: take in findings and transcripts, and then `conclude`."""

    def __init__(self, workspace: Workspace, caller: Caller, name: str | None) -> None:
        self._workspace, self._state, self._caller = workspace, workspace.state, caller
        self._name = name
        self._sessions = all_sessions(self._state)
        self._touched: dict[str, Session] = {}
        self._sightings: Sightings = {}
        self._skipped = 0
        if name:
            self._session(name)

    def take(self, findings: Sequence[Finding]) -> None:
        if findings:
            session = self._session(self._name)
            self._sightings |= keyed(_stated(finding, session.id) for finding in findings)

    def read(
        self, paths: Sequence[Path], progress: Progress | None = None, *, only_new: bool = False
    ) -> None:
        """Without paths, a named session's own transcript is looked for."""
        if self._name and not paths:
            paths = [path for path in transcripts(self._workspace) if path.stem == self._name]
        for done, path in enumerate(paths):
            transcript = Transcript(self._workspace, path)
            if self._caller.is_person:
                transcript.require_known()
            session = self._session_of(transcript)
            start = session.transcript_read if only_new else 0
            rows = Rows(path, start, _share(progress, done, len(paths)))
            judged = set(self._state.get(JUDGED, chat_key(path)) or ())
            # A message sent twice running is a retry. One that a model has read needs no rules.
            said = (
                text
                for text, _run in groupby(transcript.said(rows))
                if judged_mark(text, 1) not in judged
            )
            self._sightings |= keyed(s for text in said for s in in_message(text, session.id))
            self._skipped += rows.skipped
            session.transcript_read = rows.position

    def consult(self, consultation: Consultation[Item]) -> None:
        """Each batch is stored as it is answered, so a later failure loses none."""
        from memdeck.lifecycle.extraction.verifying import verified

        chats = {item.chat for batch in consultation.batches for item in batch.items}
        sessions = {c: self._session_of(Transcript(self._workspace, c)).id for c in sorted(chats)}
        for items, answer in consultation.answers("findings"):
            found = (_stated(finding, sessions[chat]) for chat, finding in verified(answer, items))
            self._keep(items, keyed(found), sessions)

    def _keep(self, items: Sequence[Item], found: Sightings, sessions: Mapping[Path, str]) -> None:
        state, read = self._state, {sessions[item.chat] for item in items}
        said = " ".join(word for item in items for word in item.text.split())
        with state.exclusive():
            # The model's judgement of a message replaces that of the rules.
            guesses = ((key, s) for key, s in stored(state).items() if not s.stated)
            discard(state, [key for key, s in guesses if s.session in read and s.quote in said])
            store(state, found)
            for chat, run in groupby(items, lambda item: chat_key(item.chat)):
                state.put(
                    JUDGED, {chat: [*(state.get(JUDGED, chat) or ()), *(i.mark for i in run)]}
                )
            self._record([], set())

    def conclude(self, *, force: bool = False, dry_run: bool = False) -> Extracted:
        sessions = self._sessions | self._touched
        noted = in_notes(self._workspace.refresh().snapshot)
        sightings = noted | stored(self._state) | self._sightings
        found = drafts(self._workspace, sightings, sessions)
        sources = {p: {sightings[key].session for key in p.sightings} for p in found}
        if self._name:
            # Another chat that is still open keeps its findings until it ends.
            carried = (session.id for session in sessions.values() if session.extracted)
            wanted = {SHARED, *self._touched, *carried}
            found = [proposal for proposal in found if sources[proposal] & wanted]
        proposals = novel(self._workspace, found)
        count = sum(proposal.sure for proposal in proposals)
        queued = [p for p in proposals if force or count >= FINDINGS or not p.sure]
        is_known = any(session.at for session in self._touched.values())
        if not dry_run and (self._sightings or proposals or is_known):
            queued = self._record(queued, {name for p in found for name in sources[p]} - {SHARED})
        maybe = [proposal for proposal in queued if not proposal.sure]
        return Extracted([p for p in queued if p.sure], count, self._skipped, maybe)

    def _session(self, name: str | None) -> Session:
        session = find_session(self._state, name, self._caller)
        return self._touched.setdefault(session.id, session)

    def _session_of(self, transcript: Transcript) -> Session:
        real = chat_key(transcript.path)
        # A hook may have read this file already, under the name that the agent gave its chat.
        known = (session.id for session in self._sessions.values() if session.transcript == real)
        session = self._session(self._name or next(known, transcript.path.stem))
        session.transcript, session.agent = real, session.agent or transcript.agent
        session.open &= bool(session.at) or not self._caller.is_person
        return session

    def _record(self, proposals: list[Proposal], read: set[str]) -> list[Proposal]:
        """The reading ran without the lock, so it is merged with what others wrote meanwhile."""
        state, names = self._state, read | self._touched.keys()
        with state.exclusive():
            store(state, self._sightings)
            standing = Queue(self._workspace).offer(proposals)
            current = {name: known for name in names if (known := state.get(SESSIONS, name))}
            for name in names:
                seen = (
                    self._touched.get(name) or current.get(name) or Session(name, {"open": False})
                )
                session = current.setdefault(name, seen)
                session.agent, session.transcript = seen.agent, seen.transcript
                session.transcript_read = seen.transcript_read
                session.stage, session.extracted = "EXTRACT", True
            state.put(SESSIONS, {name: vars(current[name]) for name in names})
        return [new for new, kept in zip(proposals, standing, strict=True) if new is kept]


def _stated(finding: Finding, session: str) -> Sighting:
    kind, topic = require_kind(finding.kind), finding.topic
    screen(f"{finding.text}\n{topic or ''}")
    text = " ".join(MARKDOWN.clean(finding.text).split())
    quote = excerpt(mask(finding.evidence), 300) or text
    if finding.scope not in (None, *SCOPES):
        raise MemdeckError(not_one_of(finding.scope, SCOPES))
    strength = Strength.SURE if finding.sure else Strength.UNSURE
    if kind is Kind.CORRECTION and not finding.scope:
        strength = Strength.IF_REPEATED  # Nobody has judged it to be lasting.
    return Sighting(
        kind, text, quote, session, True, topic and safe_name(topic), finding.scope, strength
    )


def _share(progress: Progress | None, done: int, total: int) -> Progress | None:
    return None if progress is None else lambda part: progress((done + part) / total)
