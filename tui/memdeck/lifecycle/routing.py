"""Which file a finding belongs in."""

from memdeck.agents.base import Agent
from memdeck.agents.memories.agent import DEVIATIONS, Memories
from memdeck.lifecycle.extraction.mining import is_personal
from memdeck.lifecycle.findings import Finding, Kind
from memdeck.store.document import Scope, Source
from memdeck.store.snapshot import Snapshot

_USER_FILES: dict[str, str] = {
    Kind.PREFERENCE: "preferences.md",
    Kind.CORRECTION: "preferences.md",
    Kind.DEBUGGING: "debugging.md",
}


def for_sync(memories: Memories, snapshot: Snapshot, finding: Finding, session: str) -> Source:
    """Where SYNC writes."""
    if finding.kind in (Kind.PITFALL, Kind.CAPABILITY, Kind.PREFERENCE, Kind.DEBUGGING):
        return for_extract(memories, snapshot, finding)
    return memories.session.source(
        f"{DEVIATIONS}.md" if finding.kind == Kind.DEVIATION else f"notes-{session}.md"
    )


def for_extract(memories: Memories, snapshot: Snapshot, finding: Finding) -> Source:
    """Where EXTRACT proposes to keep it."""
    if finding.kind in _USER_FILES:
        return memories.user.source(_USER_FILES[finding.kind])
    if finding.kind == Kind.DEVIATION:
        return memories.repo.source(f"{DEVIATIONS}.md")
    if finding.kind == Kind.PATTERN and not finding.topic and is_personal(finding.text):
        return memories.user.source("patterns.md")
    return memories.topic_file(snapshot, finding.topic or "general")


def own_file(agent: Agent, instead_of: Source) -> Source:
    """For an agent that is not connected, and so would never see the lifecycle tree."""
    scope = "global" if instead_of.scope is Scope.GLOBAL else "project"
    return agent.targets.get(scope) or instead_of
