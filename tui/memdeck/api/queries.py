"""Everything that a front end may ask of a project without changing it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.agents.base import Agent, Doubt
from memdeck.agents.load import Load, Meter
from memdeck.agents.registry import TREE
from memdeck.api.base import BaseDeck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project import nearby, outside, survey, targets
from memdeck.project.monitor import Monitor
from memdeck.project.view import View
from memdeck.store.document import Document, Entry, Role, Scope, Source
from memdeck.store.reading import real_path, stamp
from memdeck.text.tokens import Tokenizer

if TYPE_CHECKING:
    from memdeck.agents.transcripts import Chat
    from memdeck.chats.sent import Comparison
    from memdeck.lifecycle.overview import SessionStatus
    from memdeck.lifecycle.relevance import Hit

_SHORTEST_ID = 4


class Queries(BaseDeck):
    @property
    def tokenizer(self) -> Tokenizer:
        return self._workspace.tokenizer

    @cached_property
    def monitor(self) -> Monitor:
        return Monitor(self._workspace.state)

    # Memory

    def refresh(self, dirty: Collection[Path] = ()) -> View:
        """The files as they are now, with each entry's fate."""
        return self._workspace.refresh(dirty)

    @property
    def view(self) -> View:
        """As of the last `refresh`."""
        return self._workspace.view

    def watch(self, look: Callable[[set[Path]], None]) -> Callable[[], None]:
        """Call `look` from a thread when files may have changed. Returns what stops that."""
        from memdeck.store.watch import Watcher

        state = self._workspace.state.database.path.parent
        watcher = Watcher(lambda: {*self._workspace.folders(), state}, look)
        watcher.start()
        return watcher.stop

    def note_outside_changes(self) -> None:
        """As of the last `refresh`. This writes to memdeck's own state, and to nothing else."""
        outside.record_changes(self._workspace)

    def news(self) -> tuple[int, int]:
        """How many changes others made since the last visit, and the id of the last before it."""
        return outside.news(self._workspace, shared=True), outside.last_visit(self._workspace)

    def end_visit(self) -> None:
        outside.visit(self._workspace)

    def state_stamp(self) -> object:
        """Differs once history, proposals or sessions have changed."""
        return stamp(self._workspace.state.database.path)

    def notices(self) -> list[str]:
        """What the state file or a full folder gave cause to mention."""
        return [*self._workspace.notices(), *outside.unrecorded(self._workspace)]

    def load(self, agent: str | None = None) -> Load:
        default = self.refresh().default
        return self._workspace.load(agent or default)

    def entries(self, *, instructions: bool = False) -> list[Entry]:
        return [e for e in self.refresh().entries if instructions or not e.source.is_instructions]

    def meters(self) -> list[Meter]:
        return self.refresh().meters

    def overruns(self) -> list[Meter]:
        """The meters that are over their limit, and any token budget that is."""
        from memdeck.checks.limits import overruns

        return overruns(self._workspace, self.refresh())

    def ages(self, *, remember: bool = False) -> dict[Document, Sequence[float]]:
        """For each file, when each entry was written, as near as can be told."""
        from memdeck.project.ages import ages

        return ages(self._workspace.state, self.view, remember=remember)

    def prompt(self, agent: str | None = None, *, full: bool = False) -> str:
        """The exact text that an agent's model receives. `full` has every instruction file too."""
        load = self.load(agent)
        return load.full if full else load.text

    def sent(self, agent: str | None = None) -> Comparison:
        """What the agent's latest chat recorded as sent, and how today's differs."""
        from memdeck.chats.sent import compare_with_sent

        load = self.load(agent)
        return compare_with_sent(self.agent(agent), load)

    def doubts(self) -> list[Doubt]:
        view = self.view
        return [doubt for name in view.loads if (doubt := self.agent(name).doubt(view.snapshot))]

    def entry(self, entry_id: str) -> Entry:
        """By its id, or the first four or more characters of it."""
        usable = len(entry_id) >= _SHORTEST_ID
        found = [entry for entry in self.refresh().entries if usable and entry.has_id(entry_id)]
        if len(found) != 1:
            raise MemdeckError(
                _("No single entry has the id {id}. `memdeck memory` lists them.", id=entry_id)
            )
        return found[0]

    def find(
        self,
        keyword: str,
        *,
        agent: str | None = None,
        everywhere: bool = False,
        instructions: bool = False,
    ) -> list[Entry]:
        """Entries whose text holds a keyword, in any case."""
        return self.matching(
            self.refresh(), keyword, agent=agent, everywhere=everywhere, instructions=instructions
        )

    def matching(
        self,
        view: View,
        keyword: str,
        *,
        agent: str | None = None,
        everywhere: bool = False,
        instructions: bool = False,
    ) -> list[Entry]:
        if not (needle := keyword.strip().lower()):
            raise MemdeckError(_("A keyword cannot be empty."))
        documents = view.snapshot if everywhere else view.snapshot.of(self.agent(agent).name)
        searched = (d for d in documents if everywhere or d.source.role is not Role.ROUTES)
        searched = (
            d for d in searched if d.source.is_swept or (instructions and d.source.is_instructions)
        )
        return [entry for d in searched for entry in d.entries if needle in entry.text.lower()]

    def target(self, name: str, origin: Source | None = None) -> Source:
        """A file by scope (`global`), agent and scope (`AGENT:project`), `repo:TOPIC` or path."""
        return targets.resolve(self._workspace, name, origin)

    def target_in(self, agent: str | None, scope: str | None) -> Source:
        return targets.in_agent(self._workspace, agent, scope)

    def agent_used_here(self) -> Agent:
        return targets.used_here(self._workspace)

    def usual_target(self, scope: Scope, session: str | None = None) -> Source:
        return targets.usual(self._workspace, scope, session)

    def offered_targets(self, origin: Source | None = None) -> list[Source]:
        return targets.offered(self._workspace, origin)

    def name_of(self, path: Path) -> str:
        """A path as people read it."""
        try:
            return self._workspace.claim(path).name
        except MemdeckError:
            return self._workspace.site.short(path)

    def home_name(self, project: Path) -> str:
        """A project's path as people read it, wherever they are."""
        site = self._workspace.site
        return site._replace(project=site.home).short(project)

    # Agents and their chats

    def agent(self, name: str | None = None) -> Agent:
        return self._workspace.agent(name or self.view.default)

    def chats(self, most: int = 20, *, connected: bool = False) -> list[Chat]:
        """This project's recent chats, for `extract`. `connected` adds those that hooks read."""

        chats = self._workspace.chats()
        return chats.recent(most, without_agents=() if connected else self.view.connected)

    def sessions(self, *, count: bool = True) -> list[SessionStatus]:
        from memdeck.lifecycle.overview import overview

        return overview(self._workspace, count=count)

    def relevant(self, words: Sequence[str]) -> list[Hit]:
        """What PREFETCH would choose, without its text."""
        from memdeck.lifecycle.relevance import by_keywords

        return by_keywords(self.view.snapshot.of(TREE, Role.TOPIC), words)

    def unread_by_stages(self) -> list[Document]:
        return [document for document in self._workspace.tree() if document.error]

    # Other projects

    def parent_with_memory(self) -> Path | None:
        return nearby.parent_with_memory(self._workspace)

    def known_projects(self) -> list[Path]:
        """Every project that memdeck or an agent knows, the gone ones too."""
        from memdeck.review.queue import Queue

        # A server that cannot tell its project leaves its Global proposals in the home folder.
        home = self._workspace.at(real_path(Path.home()))
        waiting = [home.site.project] if Queue(home).waiting() else []
        return survey.known(self._workspace) + waiting

    def summary_of(self, project: Path) -> survey.Summary | None:
        """Nothing for one that has gone and left nothing behind."""
        from memdeck.review.queue import Queue

        return survey.summary(
            self._workspace, project, len(Queue(self._workspace.at(project)).waiting())
        )

    def search(self, words: Sequence[str]) -> list[survey.Match]:
        """In every project, by text and by file name."""
        return survey.search(self._workspace, words)

    def former_folder(self) -> Path | None:
        """Where this project seems to have been, before it was renamed."""
        from memdeck.lifecycle.renaming import former_folder

        return former_folder(self._workspace)
