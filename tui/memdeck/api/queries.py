"""The groups of a deck that look things up: agents, files, chats, activity and projects.

What the first frame does not need is imported where it is used.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.agents.base import Agent, Doubt
from memdeck.agents.load import Load, Meter
from memdeck.agents.memories.slices import Slice, slices_in
from memdeck.agents.registry import TREE
from memdeck.base import parallel
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.lifecycle.sessions import Caller, tiers
from memdeck.project import outside, survey, targets
from memdeck.project.monitor import Monitor
from memdeck.project.pages import pages_stamp, with_linked_pages
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import ids
from memdeck.store.document import Document, Entry, Role, Scope, Source
from memdeck.store.history import Change
from memdeck.store.outline import Section
from memdeck.store.patch import Patch
from memdeck.store.reading import real_path, stamp

if TYPE_CHECKING:
    from memdeck.agents.transcripts import Chat
    from memdeck.chats.sent import Comparison
    from memdeck.checks.gate import Gate
    from memdeck.lifecycle.overview import SessionStatus
    from memdeck.lifecycle.relevance import Hit
    from memdeck.project.growth import Growth
    from memdeck.project.spending import ItemCost, PartCost
    from memdeck.project.usage.facts import ProjectUsage


class Agents:
    """`deck.agents` gives the coding agents, and what each one loads."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def get(self, name: str | None = None) -> Agent:
        """Return an agent by name, or the default one."""
        return self._workspace.agent(name or self._workspace.view.default)

    def used_here(self) -> Agent:
        return targets.used_here(self._workspace)

    def load(self, name: str | None = None) -> Load:
        """Return what an agent would receive now, whether or not it is in use here."""
        default = self._workspace.refresh().default
        return self._workspace.load(name or default)

    def doubts(self) -> list[Doubt]:
        """Return what memdeck had to guess about the agents in use."""
        view = self._workspace.view
        return [doubt for name in view.loads if (doubt := self.get(name).doubt(view.snapshot))]

    def overruns(self) -> list[Meter]:
        """Return the meters and token budgets that are over their limit."""
        from memdeck.checks.limits import overruns

        return overruns(self._workspace, self._workspace.refresh())

    def gate(self, agents: Sequence[str], most_tokens: int | None) -> Gate:
        """Return what `budget` measures, for these agents or else for those in use."""
        from memdeck.checks.gate import Gate

        return Gate(self._workspace, agents, most_tokens)

    def limits(self, view: View, name: str) -> list[Meter]:
        """Return an agent's meters, and one more for its token budget if that is set."""
        from memdeck.checks.limits import gauges

        return list(gauges(self._workspace, view, name))

    def parts(self, view: View, name: str) -> list[PartCost]:
        """Return the tokens that an agent receives, by kind of text and by file."""
        from memdeck.project.spending import by_part

        return by_part(view, name, self._workspace.tokenizer)

    def costliest(self, view: View, name: str) -> Sequence[ItemCost]:
        """Return the sections and loose entries that an agent receives, costliest first."""
        from memdeck.project.spending import costliest

        return costliest(view, name, self._workspace.tokenizer)

    def tokens_at(self, view: View, at: float) -> dict[str, int]:
        """Return each agent's tokens at one earlier time, if that is known and quick to tell."""
        from memdeck.project.growth import tokens_at

        return tokens_at(self._workspace, view, at)

    def growth(self, view: View) -> Growth:
        """Return each agent's cost at every known earlier time, up to a view. This is slow."""
        from memdeck.project.growth import growth

        return growth(self._workspace, view)


class Files:
    """`deck.files` finds and names memory files and their entries."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def with_linked_pages(self, view: View) -> View:
        """Return a view of every file in which an id is looked for."""
        return with_linked_pages(self._workspace, view)

    def entry(self, entry_id: str) -> Entry:
        view = self.with_linked_pages(self._workspace.refresh())
        return ids.find_entry(view.snapshot, entry_id)

    def entry_or_section(self, start_of_id: str) -> Entry | Section:
        """Return an entry or a section by its id, or by the first four or more characters."""
        view = self.with_linked_pages(self._workspace.refresh())
        return ids.find_entry_or_section(view.snapshot, start_of_id)

    def matching(
        self,
        view: View,
        keyword: str,
        *,
        agent: str | None = None,
        everywhere: bool = False,
        instructions: bool = False,
    ) -> list[Entry]:
        """Return the entries of a view whose text holds a keyword, in any case."""
        needle = keyword.strip().lower()
        if not needle:
            raise MemdeckError(_("A keyword cannot be empty."))
        if everywhere:
            documents = list(view.snapshot)
        else:
            name = self._workspace.agent(agent or view.default).name
            documents = [d for d in view.snapshot.of(name) if d.source.role is not Role.ROUTES]
        found: list[Entry] = []
        for document in documents:
            if document.source.is_swept or (instructions and document.source.is_instructions):
                found += [entry for entry in document.entries if needle in entry.text.lower()]
        return found

    def name_of(self, path: Path) -> str:
        """Return a path as it is shown to people."""
        try:
            return self._workspace.claim(path).name
        except MemdeckError:
            return self._workspace.site.short(path)

    def target(self, name: str, origin: Source | None = None) -> Source:
        return targets.resolve(self._workspace, name, origin)

    def target_in(self, agent: str | None, scope: str | None) -> Source:
        return targets.in_agent(self._workspace, agent, scope)

    def usual_target(self, scope: Scope, session: str | None = None) -> Source:
        return targets.usual(self._workspace, scope, session)

    def offered_targets(self, origin: Source | None = None) -> list[Source]:
        return targets.offered(self._workspace, origin)

    def ages(self, *, remember: bool = False) -> dict[Document, Sequence[float]]:
        """Return, for each file, the best known time at which each entry was written."""
        from memdeck.project.ages import ages

        return ages(self._workspace.state, self._workspace.view, remember=remember)

    def unread_by_stages(self) -> list[Document]:
        """Return the files of the lifecycle tree that cannot be read."""
        return [document for document in tiers(self._workspace, Caller()) if document.error]


class Chats:
    """`deck.chats.recent` gives the project's chats, and the lifecycle's sessions for them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def recent(self, most: int = 20, *, connected: bool = False) -> list[Chat]:
        """Return the newest chats. `connected` includes those that hooks already read."""
        left_out = () if connected else self._workspace.view.connected
        return self._workspace.chats().recent(most, without_agents=left_out)

    def of_last_days(self, days: int) -> list[Chat]:
        """Return every agent's chats that were written to in the last days, newest first."""
        since = time.time() - timedelta(days).total_seconds()
        return [chat for chat in self._workspace.chats().own() if chat.modified >= since]

    def sent(self, agent: str | None = None) -> Comparison:
        """Compare what an agent's latest chat was sent with what it would be sent now."""
        from memdeck.chats.sent import compare_with_sent

        agents = Agents(self._workspace)
        load = agents.load(agent)
        return compare_with_sent(agents.get(agent), load)

    def usage(self, view: View, days: int | None = None, *, read_new: bool = True) -> ProjectUsage:
        """Return what the chats show about a view. Call it in a job: a first reading is slow.

        Without `read_new`, it goes by what was read before and opens no chat.
        """
        from memdeck.project.usage.gathering import usage

        since = time.time() - timedelta(days).total_seconds() if days else 0
        return usage(self._workspace, view, since, read_new=read_new)

    def read_new(self) -> None:
        """Index what is new in the chats, so that `Deck.check` knows of it. Call it in a job."""
        from memdeck.project.usage.gathering import recurring_failures

        recurring_failures(self._workspace, self._workspace.view, read_new=True, remember=True)

    def sessions(self, *, count: bool = True) -> list[SessionStatus]:
        from memdeck.lifecycle.overview import overview

        return overview(self._workspace, count=count)

    def slices(self) -> list[Slice]:
        """Return the slices with their phase and state: open ones first, and the newest first."""
        return slices_in(self._workspace.view.snapshot)

    def relevant(self, words: Sequence[str]) -> list[Hit]:
        """Return the files that PREFETCH would choose, without their text."""
        from memdeck.lifecycle.relevance import by_keywords

        return by_keywords(tiers(self._workspace, Caller()).of(TREE, Role.TOPIC), words)


class Activity:
    """`deck.activity` follows what happens to memory, including what other programs do."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.monitor = Monitor(workspace.state)

    def watch(self, on_change: Callable[[set[Path]], None]) -> Callable[[], None]:
        """Call `on_change` from a thread when files may have changed. Return a way to stop."""
        from memdeck.store.watch import Watcher

        state_folder = self._workspace.state.database.path.parent
        watcher = Watcher(lambda: {*self._workspace.folders(), state_folder}, on_change)
        watcher.start()
        return watcher.stop

    def record_outside_changes(self) -> None:
        """Put what other programs changed, up to the last `refresh`, in history with its author."""
        outside.record_changes(self._workspace)

    def record_earlier_change(self, before: Document, after: Document, at: float, by: str) -> None:
        """Put a change from outside in history at a given time. The demo's past is made so."""
        self._workspace.history.record_outside([Patch.between(before, after)], at, by)

    def change(self, change_id: int) -> Change | None:
        return self._workspace.history.get(change_id)

    def news(self) -> tuple[int, int]:
        """Return how many changes others made since the last visit, and the id before them."""
        return outside.news(self._workspace, shared=True), outside.last_visit(self._workspace)

    def end_visit(self) -> None:
        """Note that the person has seen every change so far."""
        outside.visit(self._workspace)

    def state_stamp(self) -> object:
        """Return a value that differs once history, proposals or sessions have changed."""
        return stamp(self._workspace.state.database.path)

    def pages_stamp(self) -> object:
        """Return a value that differs once a linked page has changed."""
        return pages_stamp(self._workspace)

    def notices(self) -> list[str]:
        """Return warnings about the state file, and about files that were not read or recorded."""
        return [*self._workspace.notices(), *outside.unrecorded(self._workspace)]


class Projects:
    """`deck.projects` gives the other projects on this machine."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def known(self) -> list[Path]:
        """Return every project that memdeck or an agent knows, even if its folder has gone."""
        projects = survey.known(self._workspace)
        # A server that cannot tell its project leaves its Global proposals in the home folder.
        home = self._workspace.at(real_path(Path.home()))
        if _waiting(home):
            projects.append(home.site.project)
        return projects

    def summary(self, project: Path) -> survey.Summary | None:
        """Return a project's counts, or `None` if it has gone and left nothing behind."""
        return survey.summary(self._workspace, project, _waiting(self._workspace.at(project)))

    def summaries(self) -> list[survey.Summary]:
        """Return the summary of every known project, those that need attention first."""
        found = filter(None, parallel.mapped(self.summary, self.known()))
        return sorted(found, key=lambda summary: summary.urgency, reverse=True)

    def search(self, words: Sequence[str]) -> list[survey.Match]:
        """Search every project's entries, by text and by file name."""
        return survey.search(self._workspace, words)

    def name_of(self, project: Path) -> str:
        """Return a project's path as it is shown to people, relative to the home folder."""
        site = self._workspace.site
        return site._replace(project=site.home).short(project)

    def parent_with_memory(self) -> Path | None:
        return survey.parent_with_memory(self._workspace)

    def former_folder(self) -> Path | None:
        """Return where this project seems to have been before it was renamed."""
        from memdeck.lifecycle.renaming import former_folder

        return former_folder(self._workspace)

    def attach(self, folder: Path, *, dry_run: bool = False) -> None:
        """Carry over the history, proposals and archive of a project whose folder has gone."""
        from memdeck.lifecycle import renaming

        if dry_run:
            renaming.require_gone(self._workspace, folder)
        else:
            renaming.attach(self._workspace, folder)


def _waiting(workspace: Workspace) -> int:
    """Return how many of a project's proposals wait for review."""
    from memdeck.review.queue import Queue

    return len(Queue(workspace).waiting())
