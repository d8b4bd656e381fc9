"""EXTRACT: a session ends. It queues proposals, and writes nothing to user or repo memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.memories.agent import safe_name
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.lifecycle.extraction import remarks
from memdeck.lifecycle.extraction.findings import SHARED, candidates, novel
from memdeck.lifecycle.extraction.remarks import Heard
from memdeck.lifecycle.extraction.transcripts import Progress, Transcript
from memdeck.lifecycle.notes import require_kind
from memdeck.lifecycle.proposals import Proposal, Queue
from memdeck.lifecycle.sessions import (
    FINDINGS,
    SESSIONS,
    Caller,
    Finding,
    Session,
    all_sessions,
    find_session,
)
from memdeck.project.workspace import Workspace
from memdeck.store.markdown import MARKDOWN
from memdeck.store.reading import real_path
from memdeck.store.screening import screen
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask


class Extracted(NamedTuple):
    proposals: list[Proposal]
    """Those that this run queued."""
    findings: int
    skipped: int = 0
    """Transcript rows that were cut off or unknown."""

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
        if self.skipped:
            rows = ngettext(
                "Skipped {n} transcript row.", "Skipped {n} transcript rows.", self.skipped
            )
            return f"{text} {rows}"
        return text


def extract(
    workspace: Workspace,
    caller: Caller,
    name: str | None,
    *,
    transcripts: Sequence[Path] = (),
    findings: Sequence[Finding] = (),
    force: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
    only_new: bool = False,
) -> Extracted:
    state = workspace.state
    sessions = all_sessions(state)
    named = find_session(state, name, caller) if name or findings else None
    touched = {named.id: named} if named else {}
    heard = remarks.keyed(_stated(finding, named.id) for finding in findings) if named else {}
    skipped = 0
    if name and named and not transcripts:
        transcripts = [p for a in workspace.agents for p in a.transcripts() if p.stem == name]
    for done, path in enumerate(transcripts):
        real = str(real_path(path))
        # A hook may have read this file already, under the name that the agent gave its chat.
        known = (s.id for s in sessions.values() if s.transcript == real)
        session = find_session(state, name or next(known, path.stem), caller)
        session.transcript = real
        transcript = Transcript(path, session.transcript_read if only_new else 0)
        messages = transcript.messages(_share(progress, done, len(transcripts)))
        heard |= remarks.keyed(r for message in messages for r in remarks.hear(message, session.id))
        if transcript.skipped and not transcript.agent and caller.is_person:
            raise MemdeckError(_("{file} is not a transcript of a known agent.", file=path))
        skipped += transcript.skipped
        session.agent = session.agent or transcript.agent
        session.transcript_read = transcript.position
        session.open &= bool(session.at) or not caller.is_person
        touched[session.id] = session

    sessions |= touched
    carried = {session.id for session in sessions.values() if session.extracted}
    chats = {SHARED, *touched, *carried} if name else None
    workspace.refresh()
    found = candidates(workspace, remarks.stored(state) | heard, sessions)
    found = [c for c in found if chats is None or chats.intersection(c.chats)]
    proposals = novel(workspace, found)
    queued = proposals if force or len(proposals) >= FINDINGS else []
    if not dry_run and (heard or proposals or any(session.at for session in touched.values())):
        read = {chat for candidate in found for chat in candidate.chats} - {SHARED}
        queued = _record(workspace, heard, queued, touched, read)
    return Extracted(queued, len(proposals), skipped)


def _record(
    workspace: Workspace,
    heard: dict[str, Heard],
    proposals: list[Proposal],
    touched: dict[str, Session],
    read: set[str],
) -> list[Proposal]:
    """The slow reading ran without the lock, so what it learned is merged in, not written over."""
    state, queue = workspace.state, Queue(workspace)
    with state.exclusive():
        remarks.keep(state, heard)
        proposals = [
            new for new, kept in zip(proposals, queue.offer(proposals), strict=True) if new is kept
        ]
        current = all_sessions(state)
        for name in read | touched.keys():
            seen = touched.get(name) or current.get(name) or Session(name, {"open": False})
            session = current.setdefault(name, seen)
            session.agent, session.transcript = seen.agent, seen.transcript
            session.transcript_read = seen.transcript_read
            session.stage, session.extracted = "EXTRACT", True
        state.put(SESSIONS, {name: vars(current[name]) for name in read | touched.keys()})
    return proposals


def _stated(finding: Finding, chat: str) -> Heard:
    require_kind(finding.kind)
    screen(f"{finding.text}\n{finding.topic or ''}")
    text = " ".join(MARKDOWN.clean(finding.text).split())
    quote = excerpt(mask(finding.evidence), 300) or text
    return Heard(finding.kind, text, quote, chat, True, finding.topic and safe_name(finding.topic))


def _share(progress: Progress | None, done: int, total: int) -> Progress | None:
    return None if progress is None else lambda part: progress((done + part) / total)
