"""The words and paths by which a person names a file to write to."""

import os
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.registry import REGISTRY
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project.workspace import Workspace
from memdeck.store.document import Scope, Source


def resolve(workspace: Workspace, name: str, origin: Source | None = None) -> Source:
    """`SCOPE`, `AGENT`, `AGENT:SCOPE`, `repo:TOPIC`, `archive`, or a memory file's path or name."""
    memories, snapshot = workspace.memories, workspace.view.snapshot
    head, _colon, tail = name.partition(":")
    if head.lower() in REGISTRY and "/" not in tail:
        return in_agent(workspace, head.lower(), tail.lower() or None)
    if head == "repo" and tail:
        return memories.topic_file(snapshot, tail)
    if name == "archive" and origin:
        return memories.archive_for(origin)
    own = [workspace.agent(origin.agent)] if origin and origin.agent != memories.name else []
    for agent in (*own, workspace.default_agent(), memories):
        if name.lower() in agent.targets:
            return agent.targets[name.lower()]
    named = [d.source for d in snapshot if d.exists and name in (d.source.name, d.source.path.name)]
    if len(named) == 1:
        return named[0]
    try:
        path = workspace.site.project / os.path.expanduser(name)
        return workspace.claim(Path(os.path.normpath(path)))
    except MemdeckError:
        raise MemdeckError(
            _(
                "“{name}” is not a target. Use global, project, local, user, repo, repo:TOPIC, "
                "archive, AGENT:SCOPE, or the path of a memory file.",
                name=name,
            )
        ) from None


def in_agent(workspace: Workspace, name: str | None, scope: str | None) -> Source:
    agent = workspace.agent(name) if name else workspace.default_agent()
    if target := agent.targets.get(scope or "project") or (not scope and agent.targets["global"]):
        return target
    known = ", ".join(agent.targets)
    raise MemdeckError(
        _(
            "{agent} has no {scope} file here. It has: {known}",
            agent=agent.title,
            scope=scope,
            known=known,
        )
    )


def offered(workspace: Workspace, origin: Source | None) -> list[Source]:
    """The files worth listing in a menu: those that exist, and each found agent's usual ones."""
    view = workspace.view
    usual = [s for name in view.loads for s in workspace.agent(name).targets.values()]
    existing = [document.source for document in view.snapshot if document.raw is not None]
    archive = [workspace.memories.archive_for(origin)] if origin and not origin.is_archive else []
    return [source for source in dict.fromkeys(usual + archive + existing) if source != origin]


def used_here(workspace: Workspace) -> Agent:
    """The default agent, unless only another has files for this project, or is installed."""
    view = workspace.view
    for name in (n for n in (view.default, *view.loads) if n != workspace.memories.name):
        own = (
            s for s in view.snapshot.sources[name] if s.scope is not Scope.GLOBAL and not s.borrowed
        )
        if workspace.site.settings.default_agent or any(view.snapshot[s].exists for s in own):
            return workspace.agent(name)
    default = workspace.default_agent()
    installed = (a for a in (default, *workspace.agents) if a is not workspace.memories)
    return next((agent for agent in installed if agent.is_installed), default)


def usual(workspace: Workspace, scope: Scope, session: str | None) -> Source:
    """Where a pane's first entry goes. In the home folder, Project may be a Global file."""
    memories = workspace.memories
    if scope is Scope.SESSION:
        return memories.session.source(f"notes-{session}.md" if session else "notes.md")
    agents = (memories,) if scope is Scope.REPO else (used_here(workspace), *workspace.agents)
    targets = (agent.targets.get(scope.value) for agent in agents)
    return next(t for t in targets if t and t.scope in (scope, Scope.GLOBAL))
