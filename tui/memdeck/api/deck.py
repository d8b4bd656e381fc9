"""`Deck`: one project's memory. The screen, the commands and MCP all go through it.

Its methods are those in docs/api.md, and whatever else a front end needs is in a group such as
`deck.review`. Each group and stage is imported on first use, to keep start-up short.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.base.errors import MemdeckError
from memdeck.lifecycle.findings import Finding
from memdeck.lifecycle.sessions import Caller
from memdeck.project.site import open_site
from memdeck.project.workspace import Workspace

if TYPE_CHECKING:
    from memdeck.agents.load import Meter
    from memdeck.agents.transcripts import Chat, Progress
    from memdeck.api.changes import Checker, Plans, Review, Setup, Writer
    from memdeck.api.consulting import Model
    from memdeck.api.fitting import Room
    from memdeck.api.queries import Activity, Agents, Chats, Files, Projects
    from memdeck.checks.problem import Problem
    from memdeck.lifecycle.checkpoint import Checkpointed
    from memdeck.lifecycle.extraction.extract import Extracted
    from memdeck.lifecycle.initialize import Initialized
    from memdeck.lifecycle.prefetch import Prefetched
    from memdeck.lifecycle.sync import Synced
    from memdeck.project.preview import Preview
    from memdeck.project.view import View
    from memdeck.review.proposals import Proposal
    from memdeck.store.document import Entry, Source
    from memdeck.store.history import Change
    from memdeck.store.outline import Section
    from memdeck.store.plan import Intent, Plan
    from memdeck.store.settings import Settings
    from memdeck.text.tokens import Tokenizer


class Deck:
    """Opening a deck writes nothing, except to finish a change that a crash interrupted.

    Methods that read call `refresh` first. Every method that changes memory takes `dry_run`,
    returns a `Preview` of what it did, and raises `MemdeckError` rather than write a part.
    """

    def __init__(
        self,
        project: Path | str = ".",
        *,
        memories: Path | str | None = None,
        atomcode_rules: str | None = None,
    ) -> None:
        self._workspace = Workspace(open_site(project, memories, atomcode_rules=atomcode_rules))
        self._caller = Caller()
        finish_interrupted_change(self._workspace)

    @property
    def project(self) -> Path:
        return self._workspace.site.project

    @property
    def settings(self) -> Settings:
        return self._workspace.site.settings

    @property
    def tokenizer(self) -> Tokenizer:
        return self._workspace.tokenizer

    # Reading

    def refresh(self, dirty: Collection[Path] = ()) -> View:
        """Return the files as they are now, with each entry's fate."""
        return self._workspace.refresh(dirty)

    @property
    def view(self) -> View:
        """The view that the last `refresh` returned."""
        return self._workspace.view

    def entries(self, *, instructions: bool = False) -> list[Entry]:
        return [e for e in self.refresh().entries if instructions or not e.source.is_instructions]

    def entry(self, entry_id: str) -> Entry:
        """Return an entry by its id, or by the first four or more characters of that."""
        return self.files.entry(entry_id)

    def find(
        self,
        keyword: str,
        *,
        agent: str | None = None,
        everywhere: bool = False,
        instructions: bool = False,
    ) -> list[Entry]:
        """Return the entries whose text holds a keyword, in any case."""
        return self.files.matching(
            self.refresh(), keyword, agent=agent, everywhere=everywhere, instructions=instructions
        )

    def meters(self) -> list[Meter]:
        return self.refresh().meters

    def prompt(self, agent: str | None = None, *, full: bool = False) -> str:
        """Return the text that an agent's model receives. `full` adds every instruction file."""
        load = self.agents.load(agent)
        return load.full if full else load.text

    def target(self, name: str, origin: Source | None = None) -> Source:
        """Find a file by scope (`global`), `AGENT:SCOPE`, `repo:TOPIC` or path."""
        return self.files.target(name, origin)

    # Changing

    def plan(self, action: str, intents: Iterable[Intent], *, purge: Sequence[str] = ()) -> Plan:
        return self.plans.of(action, intents, purge)

    def preview(self, plan: Plan, view: View | None = None) -> Preview:
        return self._writer.preview(plan, view or self.refresh())

    def commit(self, plan: Plan, *, allow_secret: bool = False, dry_run: bool = False) -> Preview:
        """Apply a plan to the files as they are now, which may differ from its preview."""
        return self._writer.commit(plan, allow_secret=allow_secret, dry_run=dry_run)

    def remember(
        self,
        text: str,
        *,
        scope: str | None = None,
        agent: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Preview:
        """Add one entry. The preview has no revisions if it was already there."""
        plan = self.plans.remember(text, agent, scope)
        return self.commit(plan, allow_secret=allow_secret, dry_run=dry_run)

    def edit(
        self, entry: Entry, text: str, *, allow_secret: bool = False, dry_run: bool = False
    ) -> Preview:
        return self.commit(self.plans.edit(entry, text), allow_secret=allow_secret, dry_run=dry_run)

    def move(
        self,
        entry: Entry | Section,
        target: str,
        *,
        copy: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Preview:
        plan = self.plans.move(entry, target, copy=copy)
        return self.commit(plan, allow_secret=allow_secret, dry_run=dry_run)

    def forget(
        self, entries: Sequence[Entry | Section], *, purge: bool = False, dry_run: bool = False
    ) -> Preview:
        """Remove entries or sections. `purge` erases them from history too, for good."""
        return self.commit(self.plans.forget(entries, purge=purge), dry_run=dry_run)

    # History

    def history(self, limit: int = 200) -> list[Change]:
        """Return the changes made from this project, or to its files from outside, newest first."""
        return self._workspace.history.recent(limit, shared=True)

    def undo(self, *, dry_run: bool = False) -> Preview:
        return self._writer.undo(dry_run=dry_run)

    def redo(self, *, dry_run: bool = False) -> Preview:
        return self._writer.redo(dry_run=dry_run)

    def plan_revert(self, change_id: int, only: int | str | None = None) -> Plan:
        """Take back any one change. `only` picks some of its parts, by number or by their words."""
        return self._writer.plan_revert(change_id, only)

    # Review and checks

    def proposals(self) -> list[Proposal]:
        self.refresh()
        return self.review.waiting()

    def maybe(self) -> list[Proposal]:
        """Return the unsure findings, which do not count as waiting."""
        return self.review.maybe()

    def plan_accept(self, proposals: Sequence[Proposal]) -> Plan:
        """Return the plan for these proposals. Only its commit puts a proposal in memory."""
        return self.review.plan_accept(proposals)

    def reject(self, proposals: Sequence[Proposal]) -> None:
        self.review.reject(proposals)

    def check(self, *, dismissed: bool = False) -> list[Problem]:
        """Return what deserves pruning, worst first."""
        return self._checker.problems(dismissed=dismissed)

    def plan_fix(self, problem: Problem, choice: int = 0) -> Plan:
        return self._checker.plan_fix(problem, choice)

    def dismiss(self, problem: Problem, *more: Problem) -> None:
        self._checker.dismiss([problem, *more])

    def fit(
        self, *, instructions: bool = False, to: int | None = None, agent: str | None = None
    ) -> list[Proposal]:
        """Propose the gentlest steps that free a tenth of whatever is over its limit.

        With `to`, they bring the start of a chat down to that many tokens instead.
        """
        return self.room.proposals(instructions=instructions, to=to, agent=agent)

    # The five stages. Without a `session`, a stage continues the latest open one.

    def initialize(self, *, session: str | None = None, dry_run: bool = False) -> Initialized:
        """Open a session, and return what it starts with."""
        from memdeck.lifecycle.initialize import initialize

        return initialize(self._workspace, self._caller, session, cap=None, save=not dry_run)

    def prefetch(
        self,
        words: Sequence[str],
        *,
        slice: str = "",  # noqa: A002 - the lifecycle's own word
        session: str | None = None,
        dry_run: bool = False,
    ) -> Prefetched:
        """Return at most five repo files that bear on keywords. The session turns to `slice`."""
        from memdeck.lifecycle.prefetch import prefetch

        return prefetch(
            self._workspace, self._caller, words, session, slice_name=slice, save=not dry_run
        )

    def sync(
        self,
        kind: str,
        text: str,
        *,
        topic: str | None = None,
        session: str | None = None,
        new: bool = False,
        update: bool = False,
        replace: Entry | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Synced:
        """Record a finding. `new` keeps it beside a similar entry; `replace` overwrites one.

        `update` proposes it in place of the closest entry.
        """
        from memdeck.lifecycle.sync import sync

        return sync(
            self._workspace,
            self._caller,
            Finding(kind, text, topic=topic),
            session,
            new=new,
            update=update,
            replaces=replace,
            allow_secret=allow_secret,
            dry_run=dry_run,
        )

    def checkpoint(
        self,
        slice: str,  # noqa: A002 - the lifecycle's own word
        phase: str,
        *,
        summary: str = "",
        metrics: Sequence[tuple[str, str]] = (),
        session: str | None = None,
        close: bool = False,
        dry_run: bool = False,
    ) -> Checkpointed:
        """Summarise a phase. `close` says that the slice is finished, and runs EXTRACT."""
        from memdeck.lifecycle import closing
        from memdeck.lifecycle.checkpoint import checkpoint

        done = checkpoint(
            self._workspace,
            self._caller,
            slice,
            phase,
            session,
            text=summary,
            metrics=metrics,
            close=close,
            dry_run=dry_run,
        )
        if close:
            done = done._replace(extracted=self.extract(session=done.session, dry_run=dry_run))
            if not dry_run:
                closing.close(self._workspace, self._caller, done.session, slice)
        return done

    def extract(
        self,
        *,
        session: str | None = None,
        transcripts: Sequence[Chat | Path] = (),
        findings: Sequence[Finding] = (),
        force: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Extracted:
        """Queue proposals, if there are three findings or `force`. Without a session, read all."""
        from memdeck.lifecycle.extraction.extract import Extraction

        run = Extraction(self._workspace, self._caller, session)
        run.take(findings)
        run.read(transcripts, progress)
        if self._caller.is_person:
            run.take_failures(dry_run=dry_run)
        return run.conclude(force=force, dry_run=dry_run)

    # Groups

    @cached_property
    def agents(self) -> Agents:
        from memdeck.api.queries import Agents

        return Agents(self._workspace)

    @cached_property
    def files(self) -> Files:
        from memdeck.api.queries import Files

        return Files(self._workspace)

    @cached_property
    def chats(self) -> Chats:
        from memdeck.api.queries import Chats

        return Chats(self._workspace)

    @cached_property
    def activity(self) -> Activity:
        from memdeck.api.queries import Activity

        return Activity(self._workspace)

    @cached_property
    def projects(self) -> Projects:
        from memdeck.api.queries import Projects

        return Projects(self._workspace)

    @cached_property
    def plans(self) -> Plans:
        from memdeck.api.changes import Plans

        return Plans(self._workspace)

    @cached_property
    def review(self) -> Review:
        from memdeck.api.changes import Review

        return Review(self._workspace)

    @cached_property
    def setup(self) -> Setup:
        from memdeck.api.changes import Setup

        return Setup(self._workspace)

    @cached_property
    def room(self) -> Room:
        from memdeck.api.fitting import Room

        return Room(self._workspace)

    @cached_property
    def model(self) -> Model:
        from memdeck.api.consulting import Model

        return Model(self._workspace, self._caller)

    @cached_property
    def _checker(self) -> Checker:
        from memdeck.api.changes import Checker

        return Checker(self._workspace)

    @cached_property
    def _writer(self) -> Writer:
        from memdeck.api.changes import Writer

        return Writer(self._workspace, self._caller.actor)


def deck_for(workspace: Workspace, caller: Caller) -> Deck:
    """Return a deck over an open workspace, for `AgentDeck` to wrap."""
    deck = Deck.__new__(Deck)
    deck._workspace, deck._caller = workspace, caller  # noqa: SLF001 - Deck's second constructor
    return deck


def finish_interrupted_change(workspace: Workspace) -> None:
    """Complete a commit that a crash cut short. A failure becomes a notice."""
    if workspace.history.pending():
        try:
            workspace.committer().recover()
        except MemdeckError as error:
            workspace.state.database.notices.add(str(error))
