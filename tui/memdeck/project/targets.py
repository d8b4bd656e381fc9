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
    """Find the file meant by `SCOPE`, `AGENT[:SCOPE]`, `repo:TOPIC`, `archive`, a path or a name.

    `origin` is the file that text is moving from, if any.
    """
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
    at_path = _at_path(workspace, name)
    named = [d.source for d in snapshot if d.exists and name in (d.source.name, d.source.path.name)]
    # A bare file name means the project's file, even if only one in another scope exists.
    if len(named) == 1 and not (origin and at_path):
        return named[0]
    if at_path:
        return at_path
    raise MemdeckError(
        _(
            "“{name}” is not a target. Use global, project, local, user, repo, repo:TOPIC, "
            "archive, AGENT:SCOPE, or the path of a memory file.",
            name=name,
        )
    )


def _at_path(workspace: Workspace, name: str) -> Source | None:
    """Return the file at a path, present or not, if an agent would read one there."""
    path = workspace.site.project / os.path.expanduser(name)
    try:
        return workspace.claim(Path(os.path.normpath(path)))
    except MemdeckError:
        return None


def in_agent(workspace: Workspace, name: str | None, scope: str | None) -> Source:
    """Return an agent's file for a scope. Without one, that is the project's if it has any."""
    agent = workspace.agent(name) if name else workspace.default_agent()
    if target := agent.targets.get(scope or "project"):
        return target
    if not scope:
        return agent.targets["global"]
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
    """List the files for a menu: those that exist, and the usual ones of each agent in use."""
    view = workspace.view
    usual = [s for name in view.loads for s in workspace.agent(name).targets.values()]
    existing = [document.source for document in view.snapshot if document.raw is not None]
    archive = [workspace.memories.archive_for(origin)] if origin and not origin.is_archive else []
    return [source for source in dict.fromkeys(usual + archive + existing) if source != origin]


def used_here(workspace: Workspace) -> Agent:
    """Return the default agent, unless only another has files here, or is installed."""
    view = workspace.view
    for name in (view.default, *view.loads):
        if name == workspace.memories.name:
            continue
        sources = view.snapshot.sources[name]
        own = [s for s in sources if s.scope is not Scope.GLOBAL and not s.borrowed]
        if workspace.site.settings.default_agent or any(view.snapshot[s].exists for s in own):
            return workspace.agent(name)
    default = workspace.default_agent()
    installed = (a for a in (default, *workspace.agents) if a is not workspace.memories)
    return next((agent for agent in installed if agent.is_installed), default)


def usual(workspace: Workspace, scope: Scope, session: str | None) -> Source:
    """Return the file for a pane's first entry. In the home folder, Project's may be Global."""
    memories = workspace.memories
    if scope is Scope.SESSION:
        return memories.session.source(f"notes-{session}.md" if session else "notes.md")
    agents = (memories,) if scope is Scope.REPO else (used_here(workspace), *workspace.agents)
    targets = (agent.targets.get(scope.value) for agent in agents)
    return next(t for t in targets if t and t.scope in (scope, Scope.GLOBAL))
