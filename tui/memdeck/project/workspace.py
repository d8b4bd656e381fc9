"""One project's agents, files and state, assembled. The stages and checks work on this.

A prompt hook only reads the lifecycle tree, so agents, views and writing are imported on use.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast
from zlib import crc32

from memdeck.agents.memories.folders import TreeFolders
from memdeck.agents.registry import FALLBACK, REGISTRY, SHARED_FILE_READER, TREE, registration
from memdeck.agents.site import Site
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.database import Database
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.reading import read, real_path
from memdeck.store.scanning import DiskScan, RevisedScan
from memdeck.store.snapshot import Snapshot
from memdeck.store.state import State

if TYPE_CHECKING:
    from memdeck.agents.base import Agent
    from memdeck.agents.load import Load
    from memdeck.agents.memories.agent import Memories
    from memdeck.chats.reading import ProjectChats
    from memdeck.project.team import Team
    from memdeck.project.view import View
    from memdeck.store.commit import Committer
    from memdeck.store.history import History
    from memdeck.store.patch import Patch
    from memdeck.store.plan import Intent, Plan, Replay
    from memdeck.text.tokens import Tokenizer

PAGES = "docs/agents"
"""The project's folder for linked pages, which no agent loads until a link leads it there."""


class Workspace:
    """A `confined` workspace acts for an agent, and follows no link out of the project."""

    def __init__(
        self, site: Site, *, confined: bool = False, database: Database | None = None
    ) -> None:
        self.site, self.confined = site, confined
        self.state = State(database or Database(site.folders.state), site.project)
        self._agents: dict[str, Agent] = {}
        self._teams_agents: tuple[str, ...] = ()
        self._scan: DiskScan | None = None
        self._tree_scan: DiskScan | None = None
        self._view: View | None = None
        self._refreshing = threading.RLock()

    def at(self, project: Path) -> Workspace:
        """Return another project, under the same settings and state file."""
        site = self.site._replace(project=project)
        other = Workspace(site, confined=self.confined, database=self.state.database)
        other._scan = self._scan
        return other

    @cached_property
    def history(self) -> History:
        from memdeck.store.history import History

        return History(self.state)

    # Agents

    def agent(self, name: str) -> Agent:
        if name not in self._agents:
            self._agents[name] = self._create_agent(name)
        return self._agents[name]

    @property
    def agents(self) -> list[Agent]:
        """The agents that may be in use. The others are not even imported."""
        return [self.agent(name) for name in REGISTRY if self._may_be_in_use(name)]

    def _may_be_in_use(self, name: str) -> bool:
        is_named = name in self._teams_agents or name == self.site.settings.default_agent
        traces = REGISTRY[name].traces
        return is_named or not traces or self.site.has_any(traces)

    def _create_agent(self, name: str) -> Agent:
        agent: Agent = import_module(f"{registration(name).package}.agent").AGENT(self.site)
        return agent

    def every_agent(self) -> Iterator[Agent]:
        """Yield the agents that may be in use, and only then make the others."""
        likely = self.agents
        yield from likely
        yield from (agent for agent in map(self.agent, REGISTRY) if agent not in likely)

    @property
    def memories(self) -> Memories:
        return cast("Memories", self.agent(TREE))

    @cached_property
    def tree_folders(self) -> TreeFolders:
        return TreeFolders(self.site)

    @property
    def connected(self) -> list[Agent]:
        """The agents whose hooks run memdeck, as of the last view."""
        return [self.agent(name) for name in self.view.connected]

    def default_agent(self) -> Agent:
        return self.agent(self.view.default)

    def chats(self) -> ProjectChats:
        """Return the project's chats, without what was purged since it was said."""
        from memdeck.chats.reading import ProjectChats
        from memdeck.store.purged import Purged

        return ProjectChats(self.agents, self.site.project, Purged(self.state), self.every_agent)

    # Reading

    @property
    def view(self) -> View:
        return self._view or self.refresh()

    @cached_property
    def tokenizer(self) -> Tokenizer:
        from memdeck.text.tokens import Tokenizer

        return Tokenizer(self.site.settings.tokenizer)

    def refresh(self, dirty: Collection[Path] = ()) -> View:
        """Read the files again. The view stays the same object if nothing changed."""
        from memdeck.project.team import read_team
        from memdeck.project.view import View

        with self._refreshing:
            outdated = [name for name, agent in self._agents.items() if agent.is_outdated()]
            self._agents |= {name: self._create_agent(name) for name in outdated}
            scan = DiskScan(self._scan, dirty, confined=self.confined)
            team = read_team(self.site)
            snapshot, default, readers = self._read_agents(scan, team)
            self._scan = scan
            connected = snapshot.connected
            last = self._view
            is_same_setup = last and (last.connected, last.team) == (connected, team)
            if not last or outdated or not is_same_setup or _is_stale(last, snapshot):
                names = [name for name in REGISTRY if name in readers or name == default]
                for name in names:
                    self.agent(name).observe(snapshot)
                loads = {name: self.agent(name).load_with_listing(snapshot) for name in names}
                is_idle = default not in readers
                last = self._view = View(snapshot, loads, default, connected, team, is_idle)
            return last

    def read_files(self) -> Snapshot:
        """Return the files of a view, without the cost of working out what each agent loads."""
        from memdeck.project.team import read_team

        with self._refreshing:
            scan = DiskScan(self._scan, confined=self.confined)
            snapshot, _default, _readers = self._read_agents(scan, read_team(self.site))
            self._scan = scan
            return snapshot

    def _read_agents(self, scan: DiskScan, team: Team) -> tuple[Snapshot, str, set[str]]:
        """Return the files, the default agent, and the agents in use."""
        self._teams_agents = team.agents
        found = {agent: list(agent.sources(scan)) for agent in self.agents}
        # A skill was found on a shelf, so it exists. It is read only for an agent in use.
        existing = {a: [s for s in found[a] if s.is_listed or scan[s].exists] for a in found}
        with_memory = (agent.name for agent in found if agent.has_memory(existing[agent]))
        default = self.site.settings.default_agent or next(with_memory, FALLBACK)
        readers = {agent.name for agent in found if agent.is_in_use(existing[agent])}
        readers.update(team.agents)
        is_any_known = team.agents or any(agent.is_installed for agent in found)
        shared = existing[self.agent(SHARED_FILE_READER)]
        if not is_any_known and any(not source.is_listed for source in shared):
            readers.add(SHARED_FILE_READER)
        # Merely being the fallback is no reason to think that an agent reads AGENTS.md.
        if self.site.settings.default_agent or readers == {TREE}:
            readers.add(default)
        sources: dict[str, list[Source]] = {name: [] for name in REGISTRY}
        sources |= {
            agent.name: [s for s in listed if agent.name in readers or not s.borrowed]
            for agent, listed in found.items()
        }
        with_hooks = (agent for agent in found if REGISTRY[agent.name].has_hooks)
        connected = tuple(agent.name for agent in with_hooks if agent.is_connected())
        return scan.snapshot(sources, connected), default, readers

    def revised(self, view: View, documents: Sequence[Document], *more: str) -> View:
        """Return a view with documents replaced. Their readers and `more` agents load again."""
        from memdeck.project.view import View

        old = view.snapshot
        touched = {s.agent for document in documents for s in old.readers(document.source)}
        new = [d for d in documents if not old[d.source].exists]
        touched |= {a.name for d in new for a in self.every_agent() if _would_read(a, d, view)}
        touched |= set(more)
        scan = RevisedScan(old, documents, confined=self.confined)
        fresh = {name: list(self.agent(name).sources(scan)) for name in touched}
        snapshot = scan.snapshot({**old.sources, **fresh})
        loads = {
            name: self.agent(name).load_with_listing(snapshot)
            if name in touched
            else view.loads[name]
            for name in REGISTRY
            if name in touched or name in view.loads
        }
        is_idle = view.is_default_idle and view.default not in touched
        return View(snapshot, loads, view.default, view.connected, view.team, is_idle)

    def load(self, name: str) -> Load:
        """Return what an agent would receive, whether or not it is in use here."""
        return self.revised(self.view, [], name).loads[name]

    def tree(self, *, archives: bool = False, also: Sequence[str] = ()) -> Snapshot:
        """Return the lifecycle tree as an agent may see it, which is far cheaper than a view.

        The tiers of the agents in `also` count as parts of the tree.
        """
        with self._refreshing:
            scan = DiskScan(self._tree_scan, confined=True)
            shelves = [*(self.memories.shelves if archives else self.memories.tiers)]
            shelves += (shelf for name in also for shelf in self.agent(name).tiers)
            sources = [source for shelf in shelves for source in scan.on(shelf)]
            # A subfolder of user files is no tier.
            sources = [s for s in sources if (s.scope, s.role) != (Scope.GLOBAL, Role.TOPIC)]
            snapshot = scan.snapshot({TREE: sources})
            self._tree_scan = scan
            return snapshot

    def folders(self) -> set[Path]:
        """Return the folders to watch for changes to memory or settings, with links' targets."""
        existing = (d for d in self.view.snapshot if d.exists or not d.source.is_instructions)
        paths = [
            *(d.source.path for d in existing),
            *(p for a in self.agents for p in a.settings_files),
        ]
        linked = {real_path(path).parent for path in paths if os.path.islink(path)}
        shelves = {shelf.folder for shelf in self.view.snapshot.shelves}
        shelves = {folder for folder in shelves if os.path.isdir(folder.parent)}
        return {self.site.project} | shelves | linked | {path.parent for path in paths}

    def notices(self) -> list[str]:
        shelves = self._view.snapshot.shelves if self._view else self.memories.shelves
        overflows = dict.fromkeys(shelf.overflow for shelf in shelves if shelf.overflow)
        unread = (
            _("{file} is left aside: {cause}", file=self.site.short(path), cause=cause)
            for agent in self._agents.values()
            for path, cause in agent.unreadable_settings.items()
        )
        team = [self._view.team.error] if self._view and self._view.team.error else []
        notices = [*sorted(self.state.database.notices), *team, *unread, *overflows]
        if tree := self.memories.checked_in_tree():
            offer = _(
                "This project has notes in {folder}/. To use them: memdeck --memories {folder}",
                folder=tree.name,
            )
            notices.append(offer)
        return notices

    # Writing

    def committer(self, *, confined: bool = False) -> Committer:
        """Return a committer, after refreshing the view that tells it who reads each file."""
        from memdeck.store.commit import Committer

        self.refresh()
        return Committer(self.state, self, confined=confined or self.confined)

    def claim(self, path: Path) -> Source:
        """Return the source for a path in any agent's locations, or a page. It need not exist."""
        if document := self.view.snapshot.by_path.get(path):
            return document.source
        if source := self._declared(path):
            return source
        if path.parent == self.site.project / PAGES and path.suffix == ".md":
            return self.page(path.name)
        raise MemdeckError(_("{path} is not a memory file of this project.", path=path))

    def page(self, name: str) -> Source:
        """Return the source of a linked page. No view holds one, since no agent loads it."""
        return self.memories.instructions(self.site.project / PAGES / name)

    def former_source(self, path: Path) -> Source:
        """Return a source for a file that was once at this very path, and is no longer.

        No location covers a file that was imported, once the import has gone too.
        """
        source = self._declared(path) or self.memories.instructions(path)
        return source._replace(follows_link=False)

    def _declared(self, path: Path) -> Source | None:
        claims = (agent.claim(path) for agent in chain([self.memories], self.every_agent()))
        return next(filter(None, claims), None)

    def replay(self, patch: Patch) -> Replay:
        """Return the intent that applies a recorded patch to its file."""
        from memdeck.store.plan import Replay

        path = Path(patch.path)
        for listing in filter(None, (agent.listing for agent in self.agents)):
            if path in listing.settings_sources:
                return Replay(listing.settings_sources[path], patch)
        if patch.old.link or patch.new.link:
            return Replay(self.former_source(path), patch)
        try:
            return Replay(self.claim(path), patch)
        except MemdeckError:
            # Without its agent's format, only a whole file can be put back or taken away again.
            source = self.former_source(path)
            now = read(source, confined=self.confined)
            checksum = None if now.raw is None else crc32(now.raw)
            is_whole_file = patch.old.checksum is None or patch.new.checksum is None
            if is_whole_file and checksum == patch.old.checksum:
                return Replay(source, patch)
            raise

    def readers(self, source: Source) -> Iterable[Source]:
        return self.view.snapshot.readers(source)

    def complete(self, plan: Plan, current: Callable[[Source], Document]) -> Plan:
        """Return a plan with its readers' follow-ups, for a preview or a commit."""
        from memdeck.store.plan import Add

        snapshot = self.view.snapshot
        plan = plan.retargeted(lambda source: snapshot[source].source).with_entries_of_sections()
        intents: Sequence[Intent] = plan.intents
        agents = [reader.agent for source in plan.sources for reader in self.readers(source)]
        for name in dict.fromkeys(agents):
            intents = self.agent(name).follow_up(current, intents)
        if purge := plan.purge:  # A follow-up must not write down what is being erased.
            intents = [i for i in intents if not (isinstance(i, Add) and purge.is_in(i.text))]
        return plan._replace(intents=tuple(intents))


def _would_read(agent: Agent, document: Document, view: View) -> bool:
    """Tell whether an agent would read a new file, which may bring it into use."""
    path = document.source.path
    targets = (target for target in agent.targets.values() if target.path == path)
    source = agent.claim(path) or next(targets, None)
    return source is not None and (agent.name in view.in_use or agent.is_in_use([source]))


def _is_stale(view: View, snapshot: Snapshot) -> bool:
    now = datetime.now(UTC)
    expired = any(load.until and load.until <= now for load in view.loads.values())
    return expired or view.snapshot.by_path != snapshot.by_path
