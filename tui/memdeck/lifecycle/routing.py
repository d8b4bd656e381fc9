"""Which file a finding belongs in."""

from collections.abc import Iterable
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.memories.agent import DEVIATIONS, Memories
from memdeck.agents.registry import TREE
from memdeck.lifecycle.extraction.rules.phrases import is_local, is_personal
from memdeck.lifecycle.findings import Finding, Kind
from memdeck.store.document import Scope, Source
from memdeck.store.snapshot import Snapshot

_USER_FILES: dict[str, str] = {
    Kind.PREFERENCE: "preferences.md",
    Kind.CORRECTION: "preferences.md",
    Kind.DEBUGGING: "debugging.md",
}
_LOOKED_UP = (Kind.PITFALL, Kind.DEBUGGING, Kind.PROGRESS, Kind.DEVIATION)
"""These help when their subject comes up. Any other fact of a project must always load."""


def for_sync(memories: Memories, snapshot: Snapshot, finding: Finding, session: str) -> Source:
    """Return the file that SYNC writes a finding to."""
    if finding.kind in (Kind.PITFALL, Kind.CAPABILITY, Kind.PREFERENCE, Kind.DEBUGGING):
        return _by_kind(memories, snapshot, finding)
    return memories.session.source(
        f"{DEVIATIONS}.md" if finding.kind == Kind.DEVIATION else f"notes-{session}.md"
    )


def for_extract(
    memories: Memories, snapshot: Snapshot, finding: Finding, agent: Agent, *, connected: bool
) -> Source:
    """Return the file that EXTRACT proposes for what came up in a chat with `agent`."""
    scope = finding.scope
    if (scope == "global" or finding.kind in _USER_FILES) and is_local(finding.text):
        scope = "project"
    if scope == "global":
        target = memories.user_file(snapshot, _USER_FILES.get(finding.kind, "preferences.md"))
    elif scope == "project":
        if finding.kind not in _LOOKED_UP and (always_loaded := agent.rules_target()):
            return always_loaded
        target = memories.topic_file(snapshot, finding.topic or "general")
    else:
        target = _by_kind(memories, snapshot, finding)
    # An agent that is not connected would never see the lifecycle tree.
    own = agent.targets.get("global" if target.scope is Scope.GLOBAL else "project")
    is_seen = connected or target.agent == agent.name
    return target if is_seen else own or target


def is_standing_rule(kind: str, target: Path, agents: Iterable[Agent]) -> bool:
    """Return whether a finding with this target is a project's rule, which must always load."""
    rule_files = (agent.rules_target() for agent in agents if agent.name != TREE)
    return kind not in _LOOKED_UP and any(file and file.path == target for file in rule_files)


def _by_kind(memories: Memories, snapshot: Snapshot, finding: Finding) -> Source:
    if finding.kind in _USER_FILES:
        return memories.user_file(snapshot, _USER_FILES[finding.kind])
    if finding.kind == Kind.DEVIATION:
        return memories.repo.source(f"{DEVIATIONS}.md")
    if finding.kind == Kind.PATTERN and not finding.topic and is_personal(finding.text):
        return memories.user_file(snapshot, "patterns.md")
    return memories.topic_file(snapshot, finding.topic or "general")
