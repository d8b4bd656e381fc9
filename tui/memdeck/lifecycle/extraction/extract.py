"""EXTRACT: a session ends. It queues proposals, and writes nothing to user or repo memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdeck.agents.events import ChatEvent, Message, Speaker
from memdeck.agents.memories.agent import safe_name
from memdeck.agents.transcripts import Chat, Cursor, Progress
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.chats.finding import ProjectChats
from memdeck.lifecycle.extraction.proposing import SHARED, drafts, in_notes, novel
from memdeck.lifecycle.extraction.sightings import (
    JUDGED,
    KEPT,
    MESSAGE_CHARS,
    Sightings,
    discard,
    in_message,
    is_aside,
    judged_mark,
    keyed,
    placed,
    store,
    stored,
)
from memdeck.lifecycle.findings import SCOPES, Finding, Kind, Sighting, Strength, require_kind
from memdeck.lifecycle.sessions import (
    FINDINGS,
    SESSIONS,
    Caller,
    Session,
    all_sessions,
    find_session,
)
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Proposal
from memdeck.review.queue import Queue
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
    """The proposals that this run queued."""
    findings: int
    skipped: int = 0
    """Transcript rows that were cut off, too long or not JSON."""
    maybe: Sequence[Proposal] = ()
    """Unsure findings that this run set aside."""
    notices: Sequence[str] = ()
    """A sentence for each other thing that the run left out."""

    @property
    def message(self) -> str:
        sentences = [self._outcome()]
        if self.maybe:
            sentences.append(_("Unsure, and set aside: {count}.", count=len(self.maybe)))
        if self.skipped:
            rows = ngettext(
                "Skipped {n} transcript row.", "Skipped {n} transcript rows.", self.skipped
            )
            sentences.append(rows)
        return " ".join([*sentences, *self.notices])

    def _outcome(self) -> str:
        if self.proposals:
            return ngettext(
                "{n} proposal is waiting for review.",
                "{n} proposals are waiting for review.",
                len(self.proposals),
            )
        if self.findings:
            return _(
                "{n} of the {needed} findings needed. They carry over to the next session.",
                n=self.findings,
                needed=FINDINGS,
            )
        return _("0 new findings.")


class Extraction:
    """One run. It takes in findings, chats or a model's answers, and then `conclude` ends it."""

    def __init__(self, workspace: Workspace, caller: Caller, name: str | None) -> None:
        self._workspace, self._state, self._caller = workspace, workspace.state, caller
        self._name = name
        self._sessions = all_sessions(self._state)
        self._touched: dict[str, Session] = {}
        self._sightings: Sightings = {}
        self._skipped_rows = 0
        self._long_messages = 0
        self._dropped_findings = 0
        if name:
            self._session(name)

    def take(self, findings: Sequence[Finding]) -> None:
        """Take in findings that a person or an agent states."""
        if findings:
            session = self._session(self._name)
            self._sightings |= keyed(_stated(finding, session.id) for finding in findings)

    def read(
        self,
        given: Sequence[Chat | Path],
        progress: Progress | None = None,
        *,
        only_new: bool = False,
    ) -> None:
        """Apply the rules to these chats, or else to the named session's own."""
        if not given and not self._name:
            return
        chats = self._workspace.chats()
        chosen = self._chosen(chats, given)
        for done, chat in enumerate(chosen):
            session = self._session_of(chat)
            start = session.transcript_read if only_new else 0
            cursor = Cursor(start, progress=_share(progress, done, len(chosen)))
            self._sightings |= keyed(self._sighted(chat, chats.events(chat, cursor), session.id))
            self._skipped_rows += cursor.skipped
            session.transcript_read = cursor.position

    def consult(self, consultation: Consultation[Item]) -> None:
        """Send the requests. Each answer is stored at once, so that a later failure loses none."""
        from memdeck.lifecycle.extraction.verifying import verified

        chats = dict.fromkeys(item.chat for batch in consultation.batches for item in batch.items)
        sessions = {chat: self._session_of(chat).id for chat in chats}
        for items, answer in consultation.answers("findings"):
            found: list[Sighting] = []
            for item, finding in verified(answer, items):
                sighting = _stated(finding, sessions[item.chat])._replace(by_tool=item.by_tool)
                found += placed([sighting], item.text, item.chat.modified)
            self._dropped_findings += len(answer) - len(found)
            self._keep(items, keyed(found), {sessions[item.chat] for item in items})

    def conclude(self, *, force: bool = False, dry_run: bool = False) -> Extracted:
        """Queue a proposal for each new finding, if there are enough of them or `force` is set."""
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
        sure = [proposal for proposal in queued if proposal.sure]
        maybe = [proposal for proposal in queued if not proposal.sure]
        return Extracted(sure, count, self._skipped_rows, maybe, list(self._notices()))

    def _chosen(self, chats: ProjectChats, given: Sequence[Chat | Path]) -> list[Chat]:
        if not given:
            return chats.of_session(self._name or "")
        # A hook passes on whatever file its agent names, so an unknown format is no error there.
        return list(chats.given(given, self._caller.agent, strict=self._caller.is_person))

    def _sighted(self, chat: Chat, events: Iterable[ChatEvent], session: str) -> Iterator[Sighting]:
        judged = set(self._state.get(JUDGED, chat.key) or ())
        # A message sent twice running is a retry, and one that a model has read needs no rules.
        said = (e for e in events if isinstance(e, Message) and e.speaker is Speaker.PERSON)
        for message, repeats in groupby(said, lambda event: event.text):
            if judged_mark(message, 1) not in judged:
                if len(message) > MESSAGE_CHARS:
                    self._long_messages += 1
                yield from in_message(message, session, next(repeats).at or chat.modified)

    def _notices(self) -> Iterator[str]:
        if self._long_messages:
            yield _("Long messages, read only at both ends: {count}.", count=self._long_messages)
        if sum(not is_aside(sighting) for sighting in self._sightings.values()) >= KEPT:
            yield _("Only the newest {count} findings are kept.", count=f"{KEPT:,}")
        if self._dropped_findings:
            yield _(
                "Findings of the model that could not be verified: {count}.",
                count=self._dropped_findings,
            )

    def _keep(self, items: Sequence[Item], found: Sightings, sessions: set[str]) -> None:
        """Store what the model found in these items, and mark them as read."""
        state = self._state
        said = " ".join(word for item in items for word in item.text.split())
        with state.exclusive():
            # The model's judgement of a message replaces that of the rules.
            guesses = ((key, s) for key, s in stored(state).items() if not s.stated)
            discard(state, [key for key, s in guesses if s.session in sessions and s.quote in said])
            store(state, found)
            for chat, of_one_chat in groupby(items, lambda item: item.chat):
                earlier = state.get(JUDGED, chat.key) or ()
                state.put(JUDGED, {chat.key: [*earlier, *(item.mark for item in of_one_chat)]})
            self._record([], set())

    def _session(self, name: str | None) -> Session:
        session = find_session(self._state, name, self._caller)
        return self._touched.setdefault(session.id, session)

    def _session_of(self, chat: Chat) -> Session:
        key = chat.key
        # The chat may have been read before, under the name that a hook gave it.
        known = (session.id for session in self._sessions.values() if session.transcript == key)
        session = self._session(self._name or next(known, chat.id))
        session.transcript = key
        session.agent = session.agent or chat.agent
        if self._caller.is_person and not session.at:
            session.open = False  # No hook will ever report that this chat has ended.
        return session

    def _record(self, proposals: list[Proposal], sources: set[str]) -> list[Proposal]:
        """Save the run, and return the proposals that were not queued already.

        The reading ran without the lock, so it is merged with what others wrote meanwhile.
        """
        state = self._state
        with state.exclusive():
            store(state, self._sightings)
            standing = Queue(self._workspace).offer(proposals)
            names = sources | self._touched.keys()
            state.put(SESSIONS, {name: vars(self._extracted(name)) for name in names})
        return [new for new, kept in zip(proposals, standing, strict=True) if new is kept]

    def _extracted(self, name: str) -> Session:
        """Return a session as it is stored now, with what this run has learnt of it."""
        ours = self._touched.get(name)
        session = self._state.get(SESSIONS, name) or ours or Session(name, {"open": False})
        if ours:
            session.agent, session.transcript = ours.agent, ours.transcript
            session.transcript_read = ours.transcript_read
        session.stage, session.extracted = "EXTRACT", True
        return session


def _stated(finding: Finding, session: str) -> Sighting:
    """Check a finding that was handed in, and return it as a sighting."""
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
    """Turn the progress through one chat into progress through all of them."""
    return None if progress is None else lambda part: progress((done + part) / total)
