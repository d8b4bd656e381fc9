"""Telling who made a change from outside."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memdeck.chats.authors import authors_of
from memdeck.chats.finding import ProjectChats
from memdeck.store.plan import Revision

if TYPE_CHECKING:
    from memdeck.project.workspace import Workspace


def author_of(workspace: Workspace, revision: Revision, since: float) -> str:
    chats = ProjectChats(workspace.agents, workspace.site.project)
    return authors_of(chats, [(revision, since)])[0]
