"""EXTRACT: a session ends. It queues proposals, and writes nothing to user or repo memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdeck.agents.events import ChatEvent, Message, Speaker
from memdeck.agents.memories.folders import safe_name
from memdeck.agents.transcripts import Chat, Cursor, Progress
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext, sentences
from memdeck.chats.reading import ProjectChats
from memdeck.lifecycle.extraction.proposing import SHARED, drafts, for_every_agent, in_notes, novel
from memdeck.lifecycle.extraction.sightings import (
    KEPT,
    MESSAGE_CHARS,
    READ_BY_MODEL,
    Sightings,
    discard,
    in_message,
    keyed,
    placed,
    read_mark,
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
from memdeck.store.screening import refuse_secrets
from memdeck.text.display import excerpt
from memdeck.text.refusals import not_one_of
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.lifecycle.extraction.batches import Item
    from memdeck.model.consultation import Consultation


class Extracted(NamedTuple):
    """The result of one run."""

    proposals: list[Proposal]
    """The proposals that this run queued."""
    findings: int
    """How many sure findings there are, whether they were queued or carry over."""
    skipped: int = 0
    """Transcript rows that were cut off, too long or not JSON."""
    maybe: Sequence[Proposal] = ()
    """Unsure findings that this run set aside."""
    notices: Sequence[str] = ()
    """A sentence for each other thing that the run left out."""

    @property
    def message(self) -> str:
        texts = [self._outcome()]
        if self.maybe:
            texts.append(_("Unsure, and set aside: {count}.", count=len(self.maybe)))
        if self.skipped:
            rows = ngettext(
                "Skipped {n} transcript row.", "Skipped {n} transcript rows.", self.skipped
            )
            texts.append(rows)
        return sentences(*texts, *self.notices)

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
        self._chats_read: list[Chat] = []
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
        self._chats_read += chosen
        for done, chat in enumerate(chosen):
            session = self._session_of(chat)
            start = session.transcript_read if only_new else 0
            cursor = Cursor(start, progress=_overall(progress, done, len(chosen)))
            self._sightings |= keyed(self._in_chat(chat, chats.events(chat, cursor), session.id))
            self._skipped_rows += cursor.skipped
            session.transcript_read = cursor.position

    def take_failures(self, *, dry_run: bool) -> None:
        """Take in the errors that keep coming up, of those in the chats that this run has read."""
        if self._chats_read:
            from memdeck.lifecycle.extraction import pitfalls  # A hook never needs the index.

            failures = pitfalls.unexplained(self._workspace, self._chats_read, remember=not dry_run)
            self._sightings |= keyed(filter(None, map(pitfalls.without_a_model, failures)))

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
            self._save_answer(items, keyed(found), {sessions[item.chat] for item in items})

    def conclude(self, *, force: bool = False, dry_run: bool = False) -> Extracted:
        """Queue a proposal for each new finding, if there are enough of them or `force` is set."""
        sessions = self._sessions | self._touched
        noted = in_notes(self._workspace.refresh().snapshot)
        sightings = noted | stored(self._state) | self._sightings
        found = drafts(self._workspace, sightings, sessions)
        sessions_of = {p: {sightings[key].session for key in p.sightings} for p in found}
        if self._name:
            # Another chat that is still open keeps its findings until it ends.
            carried = (session.id for session in sessions.values() if session.extracted)
            wanted = {SHARED, *self._touched, *carried}
            found = [proposal for proposal in found if sessions_of[proposal] & wanted]

        proposals = novel(self._workspace, found)
        count = sum(proposal.sure for proposal in proposals)
        if force or count >= FINDINGS:
            queued = proposals
        else:
            queued = [proposal for proposal in proposals if not proposal.sure]
        queued = for_every_agent(self._workspace, queued)
        # A run that found nothing, for a session that was never stored, must create no file.
        has_stored_session = any(session.at for session in self._touched.values())
        if not dry_run and (self._sightings or proposals or has_stored_session):
            extracted = {name for proposal in found for name in sessions_of[proposal]}
            queued = self._save(queued, extracted - {SHARED})

        sure = [proposal for proposal in queued if proposal.sure]
        maybe = [proposal for proposal in queued if not proposal.sure]
        return Extracted(sure, count, self._skipped_rows, maybe, list(self._notices()))

    def _chosen(self, chats: ProjectChats, given: Sequence[Chat | Path]) -> list[Chat]:
        if not given:
            return chats.of_session(self._name or "")
        # A hook passes on whatever file its agent names, so an unknown format is no error there.
        return list(chats.given(given, self._caller.agent, strict=self._caller.is_person))

    def _in_chat(self, chat: Chat, events: Iterable[ChatEvent], session: str) -> Iterator[Sighting]:
        """Yield what the rules find in the person's messages that no model has read."""
        already_read = set(self._state.get(READ_BY_MODEL, chat.key) or ())
        just_said: set[str] = set()
        for event in events:
            if not isinstance(event, Message) or event.speaker is not Speaker.PERSON:
                continue
            sightings = []
            if read_mark(event.text, 1) not in already_read:
                sightings = in_message(event.text, session, event.at or chat.modified)
                if len(event.text) > MESSAGE_CHARS:
                    self._long_messages += 1
            # A sentence that comes twice running is from a retry, perhaps edited elsewhere.
            yield from (sighting for sighting in sightings if sighting.quote not in just_said)
            just_said = {sighting.quote for sighting in sightings}

    def _notices(self) -> Iterator[str]:
        if self._long_messages:
            yield _("Long messages, read only at both ends: {count}.", count=self._long_messages)
        if sum(not sighting.is_aside for sighting in self._sightings.values()) >= KEPT:
            yield _("Only the newest {count} findings are kept.", count=f"{KEPT:,}")
        if self._dropped_findings:
            yield _(
                "Findings of the model that could not be verified: {count}.",
                count=self._dropped_findings,
            )

    def _save_answer(self, items: Sequence[Item], found: Sightings, sessions: set[str]) -> None:
        """Store what the model found in these items, and mark them as read."""
        state = self._state
        said = " ".join(word for item in items for word in item.text.split())
        with state.exclusive():
            # The model's judgement of a message replaces that of the rules.
            replaced = [
                key
                for key, sighting in stored(state).items()
                if not sighting.stated and sighting.session in sessions and sighting.quote in said
            ]
            discard(state, replaced)
            store(state, found)
            for chat, of_one_chat in groupby(items, lambda item: item.chat):
                earlier = state.get(READ_BY_MODEL, chat.key) or ()
                state.put(
                    READ_BY_MODEL, {chat.key: [*earlier, *(item.mark for item in of_one_chat)]}
                )
            self._save([], set())

    def _session(self, name: str | None) -> Session:
        """Return the session of this name, and note that this run has touched it."""
        session = find_session(self._state, name, self._caller)
        return self._touched.setdefault(session.id, session)

    def _session_of(self, chat: Chat) -> Session:
        """Return the session that a chat's findings belong to."""
        key = chat.key
        # The chat may have been read before, under the name that a hook gave it.
        known = (session.id for session in self._sessions.values() if session.transcript == key)
        session = self._session(self._name or next(known, chat.id))
        session.transcript = key
        session.agent = session.agent or chat.agent
        if self._caller.is_person and not session.at:
            session.open = False  # No hook will ever report that this chat has ended.
        return session

    def _save(self, proposals: list[Proposal], sessions: set[str]) -> list[Proposal]:
        """Save the run, and return the proposals that were not queued already.

        The reading ran without the lock, so it is merged with what others wrote meanwhile.
        """
        state = self._state
        with state.exclusive():
            store(state, self._sightings)
            in_queue = Queue(self._workspace).offer(proposals)
            names = sessions | self._touched.keys()
            state.put(SESSIONS, {name: vars(self._marked_extracted(name)) for name in names})
        return [new for new, kept in zip(proposals, in_queue, strict=True) if new is kept]

    def _marked_extracted(self, name: str) -> Session:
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
    kind = require_kind(finding.kind)
    refuse_secrets(f"{finding.text}\n{finding.topic or ''}")
    text = " ".join(MARKDOWN.clean(finding.text).split())
    quote = excerpt(mask(finding.evidence), 300) or text
    if finding.scope not in (None, *SCOPES):
        raise MemdeckError(not_one_of(finding.scope, SCOPES))
    strength = Strength.SURE if finding.sure else Strength.UNSURE
    if kind is Kind.CORRECTION and not finding.scope:
        strength = Strength.IF_REPEATED  # Nobody has judged it to be lasting.
    topic = safe_name(finding.topic) if finding.topic else finding.topic
    return Sighting(
        kind, text, quote, session, stated=True, topic=topic, scope=finding.scope, strength=strength
    )


def _overall(progress: Progress | None, done: int, total: int) -> Progress | None:
    """Turn the progress through one chat into progress through all of them."""
    if progress is None:
        return None
    return lambda part: progress((done + part) / total)
