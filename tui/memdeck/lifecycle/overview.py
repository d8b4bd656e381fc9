"""Session files grouped by chat, with how far each chat has come."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from memdeck.lifecycle.notes import session_of
from memdeck.lifecycle.sessions import Session, all_sessions, authors_of_files
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Scope


class SessionStatus(NamedTuple):
    id: str
    """Empty for files that belong to no one chat."""
    documents: list[Document]
    session: Session | None
    """`None` for a chat that only left files."""
    findings: int | None
    """How many would become proposals, or `None` if they were not counted."""

    @property
    def last_active(self) -> float:
        times = [document.modified for document in self.documents]
        if self.session:
            times.append(self.session.at)
        return max(times, default=0)


def overview(workspace: Workspace, *, count: bool) -> list[SessionStatus]:
    """Return the sessions, newest first. `count` is slow, as it compares findings with memory."""
    sessions = all_sessions(workspace.state)
    authors = authors_of_files(sessions)
    findings = _findings(workspace, sessions) if count else Counter()
    # Two chats are often open at once, and each is shown even before it has a file.
    newest_open = [session.id for session in sessions.values() if session.open][:2]
    groups: dict[str, list[Document]] = {name: [] for name in (*newest_open, *findings) if name}
    for document in workspace.view.snapshot:
        if document.source.scope is Scope.SESSION and document.exists:
            name = session_of(document) or authors.get(document.source.path.name, "")
            groups.setdefault(name, []).append(document)
    statuses = (
        SessionStatus(name, documents, sessions.get(name), findings[name] if count else None)
        for name, documents in groups.items()
    )
    # The files that belong to no chat come last.
    return sorted(statuses, key=lambda status: (not status.id, -status.last_active))


def _findings(workspace: Workspace, sessions: Mapping[str, Session]) -> Counter[str]:
    # Imported here, since the screen's first frame goes without the count.
    from memdeck.lifecycle.extraction.proposing import drafts, in_notes, novel
    from memdeck.lifecycle.extraction.sightings import stored

    sightings = in_notes(workspace.view.snapshot) | stored(workspace.state)
    sure = [proposal for proposal in drafts(workspace, sightings, sessions) if proposal.sure]
    return Counter(proposal.session for proposal in novel(workspace, sure))
