"""What `budget` measures: some agents' limits, in the project and in each of its subfolders."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from memdeck.agents.load import Meter
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.document import Document
from memdeck.store.reading import below
from memdeck.store.shelf import NestedFiles


class Overrun(NamedTuple):
    meter: Meter
    label: str
    folder: str = ""
    """The subfolder in which a chat has to start to meet it, if not the project itself."""


class Gate:
    """Measures `agents`, or else those in use. `most_tokens` replaces the person's own budget."""

    def __init__(
        self, workspace: Workspace, agents: Sequence[str], most_tokens: int | None
    ) -> None:
        self.settings = workspace.site.settings
        if most_tokens:
            self.settings = self.settings._replace(token_budget=most_tokens)
        self._workspace, self._agents = workspace, agents
        self.view = self._view_of(workspace)
        """The project as only these agents see it."""

    def limits(self, agent: str) -> list[Meter]:
        """Return an agent's own meters, and those of its token budgets."""
        return list(self._limits(self.view, agent))

    def overruns(self) -> list[Overrun]:
        """Return the limits that are exceeded. Each is listed once for the same files."""
        found: list[Overrun] = []
        seen = set()
        for folder, view in {"": self.view, **self._subfolders}.items():
            for meter in (meter for agent in view.loads for meter in self._limits(view, agent)):
                covered = frozenset(document.source.path for document in meter.covers)
                if meter.is_over and (key := (meter.agent, meter.limit, covered)) not in seen:
                    seen.add(key)
                    found.append(Overrun(meter, view.label(meter), folder))
        return found

    def unread(self) -> list[str]:
        """Name the files from which an agent reads nothing."""
        views = (self.view, *self._subfolders.values())
        paths = (d.source.path for view in views for d in view.snapshot if self._is_unread(view, d))
        names = {document.source.path: document.source.name for document in self.view.snapshot}
        return [
            names.get(path) or self._workspace.site.short(path) for path in dict.fromkeys(paths)
        ]

    def _is_unread(self, view: View, document: Document) -> bool:
        readers = {source.agent for source in view.snapshot.readers(document.source)}
        is_measured = not self._agents or not readers.isdisjoint(self._agents)
        return is_measured and bool(view.fault(document))

    def _limits(self, view: View, agent: str) -> Iterator[Meter]:
        yield from view.loads[agent].meters
        count = self._workspace.tokenizer.count
        yield from view.budgets(agent, self.settings.budget_for(agent), count)

    def _view_of(self, workspace: Workspace) -> View:
        view = (
            workspace.revised(workspace.view, [], *self._agents) if self._agents else workspace.view
        )
        return replace(view, loads={name: view.loads[name] for name in self._agents or view.in_use})

    @cached_property
    def _subfolders(self) -> dict[str, View]:
        """A view from each subfolder that has an instruction file, by its path from the project."""
        workspace, project = self._workspace, self._workspace.site.project
        if project == workspace.site.home:
            return {}  # Its subfolders are other projects.
        # For a file in an agent's own folder, it is that folder's name.
        names = {
            rest.partition("/")[0]
            for agent in (*workspace.agents, *map(workspace.agent, self._agents))
            for source in agent.files.values()
            if source.is_instructions and (rest := below(source.path, project))
        }
        search = NestedFiles(project, workspace.memories.instructions, *names)
        folders = sorted({path.parent for path in search.paths_in(project)})
        if search.overflow:
            workspace.state.database.notices.add(search.overflow)
        root = git.root_of(project)
        return {
            workspace.site.short(folder): self._view_of(workspace.at(folder))
            for folder in folders
            if root is None or git.root_of(folder) == root  # A submodule has a gate of its own.
        }
