"""One project's agents, files and state, assembled. The stages and checks work on this.

A prompt hook only reads the lifecycle tree, so views and writing are imported when first used.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from memdeck import agents
from memdeck.agents.base import Agent, Site
from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.database import Database
from memdeck.store.document import Document, Source
from memdeck.store.reading import read, real_path
from memdeck.store.settings import ATOMCODE_RULES, Folders, absolute, load_settings
from memdeck.store.snapshot import Reader, Snapshot
from memdeck.store.state import State
from memdeck.text.refusals import not_one_of

if TYPE_CHECKING:
    from memdeck.agents.memories.agent import Memories
    from memdeck.project.view import Preview, View
    from memdeck.store.commit import Committer
    from memdeck.store.history import History
    from memdeck.store.plan import Intent, Plan, Revision


def open_site(
    project: Path | str, memories: Path | str | None = None, atomcode_rules: str | None = None
) -> Site:
    """The settings file, overridden by what the caller gives."""
    for folder in (project, memories):
        if folder is not None and not os.path.isdir(absolute(folder)):
            raise MemdeckError(_("{path} is not a folder.", path=folder))
    if atomcode_rules not in (None, *ATOMCODE_RULES):
        raise MemdeckError(_("AtomCode's rules are 4, 5.0 or 5.2."))
    folders = Folders.find()
    settings = load_settings(folders.settings)
    budgets = settings.token_budget if isinstance(settings.token_budget, dict) else {}
    for key, name in [("default_agent", settings.default_agent), *((n, n) for n in budgets)]:
        if name and name not in agents.NAMES:
            raise settings.mistake(key, not_one_of(name, agents.NAMES))
    settings = settings._replace(
        memories=real_path(Path(memories)) if memories else settings.memories,
        atomcode_rules=atomcode_rules or settings.atomcode_rules,
    )
    return Site(real_path(Path(project)), settings, folders)


class Workspace:
    """A `confined` workspace acts for an agent, and follows no link out of the project."""

    def __init__(
        self, site: Site, *, confined: bool = False, database: Database | None = None
    ) -> None:
        self.site, self.confined = site, confined
        self.state = State(database or Database(site.folders.state), site.project)
        self._agents: dict[str, Agent] = {}
        self._reader, self._tree_reader = Reader(confined=confined), Reader(confined=True)
        self._view: View | None = None
        self._connected: list[Agent] = []
        self._refreshing = threading.RLock()

    def at(self, project: Path) -> Workspace:
        """Another project, under the same settings and state file."""
        site = self.site._replace(project=project)
        return Workspace(site, confined=self.confined, database=self.state.database)

    def agent(self, name: str) -> Agent:
        if name not in agents.NAMES:
            raise MemdeckError(not_one_of(name, agents.NAMES))
        if name not in self._agents:
            self._agents[name] = agents.create(name, self.site)
        return self._agents[name]

    @property
    def agents(self) -> list[Agent]:
        return [self.agent(name) for name in agents.NAMES]

    @property
    def memories(self) -> Memories:
        return cast("Memories", self.agent("memories"))

    @property
    def connected(self) -> list[Agent]:
        """The agents whose hooks run memdeck, as of the last view."""
        if self._view is None:
            self.refresh()
        return self._connected

    @cached_property
    def history(self) -> History:
        from memdeck.store.history import History

        return History(self.state)

    def committer(self, *, confined: bool = False) -> Committer:
        from memdeck.store.commit import Committer

        return Committer(self.state, self.claim, self.complete, confined=confined or self.confined)

    @property
    def view(self) -> View:
        return self._view or self.refresh()

    def refresh(self, dirty: Collection[Path] = ()) -> View:
        """Look at the files again. The view stays the same object if nothing changed."""
        with self._refreshing:
            sources = [source for agent in self.agents for source in agent.sources()]
            snapshot = self._reader.take(sources, dirty)
            connected = [agent for agent in self.agents if agent.is_connected()]
            if (
                self._view is None
                or connected != self._connected
                or _is_stale(self._view, snapshot)
            ):
                self._connected, self.memories.connected = connected, bool(connected)
                self._view = self._look(snapshot)
            return self._view

    def tree(self, *, archives: bool = False) -> Snapshot:
        """The lifecycle tree alone, as an agent may see it. Far cheaper than a view."""
        with self._refreshing:
            memories = self.memories
            shelves = (
                memories.shelves if archives else (memories.user, memories.repo, memories.session)
            )
            return self._tree_reader.take(source for shelf in shelves for source in shelf.scan())

    def default_agent(self, snapshot: Snapshot | None = None) -> Agent:
        if self.site.settings.default_agent:
            return self.agent(self.site.settings.default_agent)
        snapshot = snapshot or self.view.snapshot
        real = [agent for agent in self.agents if agent is not self.memories]
        return next((agent for agent in real if agent.is_found(snapshot)), real[0])

    def claim(self, path: Path) -> Source:
        for agent in (self.memories, *self.agents):
            if source := agent.claim(path):
                return source
        raise MemdeckError(_("{path} is not a memory file of this project.", path=path))

    def folders(self) -> set[Path]:
        """Where a change to memory would show, links followed."""
        documents = list(self.view.snapshot)
        shelves = {shelf.folder for agent in self.agents for shelf in agent.shelves}
        linked = {
            real_path(d.source.path).parent for d in documents if os.path.islink(d.source.path)
        }
        return shelves | linked | {document.source.path.parent for document in documents}

    def notices(self) -> list[str]:
        full = [
            shelf for agent in self._agents.values() for shelf in agent.shelves if shelf.overflows
        ]
        limit = f"{limits.FILES_PER_FOLDER:,}"
        return sorted(self.state.database.notices) + [
            _("Only the newest {limit} files of {path} are read.", limit=limit, path=shelf.folder)
            for shelf in full
        ]

    def complete(self, plan: Plan, current: Callable[[Source], Document]) -> Plan:
        """The plan with whatever must change along with it. Every preview and commit asks."""
        intents: Sequence[Intent] = plan.intents
        for name in dict.fromkeys(source.agent for source in plan.sources):
            intents = self.agent(name).follow_up(current, intents)
        return plan._replace(intents=tuple(intents))

    def preview(self, plan: Plan, view: View | None = None) -> Preview:
        from memdeck.store.plan import apply

        view = view or self.view
        documents = view.snapshot.documents

        def current(source: Source) -> Document:
            return documents.get(source.path) or read(source, confined=self.confined)

        plan = self.complete(plan, current)
        return self.compare(plan, apply(plan, current), view)

    def compare(self, plan: Plan, revisions: Sequence[Revision], view: View) -> Preview:
        """The views on either side of some revisions."""
        from memdeck.project.view import Preview

        touched = {revision.before.source.agent for revision in revisions}
        if any(view.snapshot[before.source].raw != before.raw for before, _after in revisions):
            view = self._look(view.snapshot.replacing(r.before for r in revisions), view, touched)
        after = self._look(view.snapshot.replacing(r.after for r in revisions), view, touched)
        return Preview(plan, view, after, revisions)

    def _look(
        self, snapshot: Snapshot, like: View | None = None, touched: Collection[str] = ()
    ) -> View:
        from memdeck.project.view import View

        default, loads = self.default_agent(snapshot), {}
        for agent in self.agents:
            if like and agent.name in like.loads and agent.name not in touched:
                loads[agent.name] = like.loads[agent.name]
            elif agent is default or agent.name in touched or agent.is_found(snapshot):
                loads[agent.name] = agent.load(snapshot)
        return View(snapshot, loads)


def _is_stale(view: View, snapshot: Snapshot) -> bool:
    now = datetime.now(UTC)
    expired = any(load.until and load.until <= now for load in view.loads.values())
    return expired or view.snapshot.documents != snapshot.documents
