"""Which file a finding belongs in."""

from memdeck.agents.base import Agent
from memdeck.agents.memories.agent import DEVIATIONS, Memories
from memdeck.lifecycle.extraction.mining import is_personal
from memdeck.lifecycle.notes import Note
from memdeck.store.document import Scope, Source
from memdeck.store.snapshot import Snapshot

_USER_FILES = {
    "preference": "preferences.md",
    "correction": "preferences.md",
    "debugging": "debugging.md",
}


def at_once(memories: Memories, snapshot: Snapshot, note: Note, session: str) -> Source:
    """Where SYNC writes."""
    if note.kind in ("pitfall", "capability", "preference", "debugging"):
        return lasting(memories, snapshot, note)
    return memories.session.source(
        f"{DEVIATIONS}.md" if note.kind == "deviation" else f"notes-{session}.md"
    )


def lasting(memories: Memories, snapshot: Snapshot, note: Note) -> Source:
    """Where EXTRACT proposes to keep it."""
    if note.kind in _USER_FILES:
        return memories.user.source(_USER_FILES[note.kind])
    if note.kind == "deviation":
        return memories.repo.source(f"{DEVIATIONS}.md")
    if note.kind == "pattern" and not note.topic and is_personal(note.text):
        return memories.user.source("patterns.md")
    return memories.topic_file(snapshot, note.topic or "general")


def own_file(agent: Agent, instead_of: Source) -> Source:
    """For an agent that is not connected, and so would never see the lifecycle tree."""
    scope = "global" if instead_of.scope is Scope.GLOBAL else "project"
    return agent.targets.get(scope) or instead_of
