"""Memory that reaches projects that it is not about."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memdeck.base.i18n import _
from memdeck.checks.problem import Fix, Problem, ProblemKind, archiving, cost, forgetting
from memdeck.checks.project import Project
from memdeck.checks.references import paths_in
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Scope
from memdeck.store.plan import Move

# Every project has these, so naming one does not tie an entry to this project.
_EVERYWHERE = re.compile(
    r"(?i)(?:\w+/|readme\.\w+|changelog\.md|(?-i:[A-Z]+\.md)|package(?:-lock)?\.json|tsconfig\.json"
    r"|pyproject\.toml|requirements\.txt|setup\.py|cargo\.toml|pom\.xml|__init__\.py|(?:main|index)\.\w+"
    r"|\.github/workflows/?|.*memory\.md)"
)


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for agent in workspace.agents:
        for message in agent.project_clashes():
            yield Problem(ProblemKind.MISPLACED, message, about=agent.name)
    if workspace.site.project == Path.home():
        return  # The home folder holds every project, so no path in it is one project's own.
    project = Project(workspace.site.project, workspace.state.database.notices)
    for document in view.snapshot:
        if document.source.scope is Scope.GLOBAL and document.source.takes_entries:
            yield from _misplaced(workspace, project, document)


def _misplaced(workspace: Workspace, project: Project, document: Document) -> Iterator[Problem]:
    target = workspace.agent(document.source.agent).targets.get("project")
    for entry in document.entries:
        named = [p for p in paths_in(entry.text) if not _EVERYWHERE.fullmatch(p) and project.has(p)]
        if f"{project.root}{os.sep}" in entry.text:
            named.append(str(project.root))
        if named:
            message = _("A Global entry names this project's {names}.", names=", ".join(named[:3]))
            moves = (
                (Fix(_("Move it to {file}", file=target.name), (Move(entry, target),)),)
                if target
                else (archiving(workspace, entry),)
            )
            yield Problem(
                ProblemKind.MISPLACED,
                message,
                (entry,),
                (*moves, forgetting(entry)),
                cost(entry),
                matched=tuple(named),
            )
