"""The project that the person may have meant."""

import os
from pathlib import Path

from memdeck.agents.registry import REGISTRY
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.document import Scope


def parent_with_memory(workspace: Workspace) -> Path | None:
    """If the project has no memory of its own: a folder above it, up to the git root, that has."""
    project = workspace.site.project
    root = git.root_of(project)
    own = (
        d
        for d in workspace.view.snapshot
        if d.source.scope is not Scope.GLOBAL and d.exists and not d.source.is_instructions
    )
    if root is None or any(document.source.path.is_relative_to(project) for document in own):
        return None
    parents = (
        parent
        for parent in project.parents
        if parent.is_relative_to(root) and parent != Path.home()
    )
    signs = [sign for row in REGISTRY.values() for sign in row.signs]
    return next((p for p in parents if any(os.path.exists(p / sign) for sign in signs)), None)
