"""`Deck`: one project's memory. The screen, the commands and the MCP server all go through it.

The stages and checks are imported where they are used, to keep start-up short.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.api.stages import Stages
from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.lifecycle.sessions import Caller
from memdeck.project import targets
from memdeck.project.view import Preview, View
from memdeck.project.workspace import Workspace, open_site
from memdeck.store.document import Document, Entry, Source
from memdeck.store.history import Change, Status
from memdeck.store.plan import Add, Edit, Intent, Move, Plan, Remove, Replay, Rewrite
from memdeck.store.purge import Purge
from memdeck.store.screening import secret_traces
from memdeck.store.state import Records
from memdeck.text.tokens import Tokenizer

if TYPE_CHECKING:
    from memdeck.agents.load import Meter
    from memdeck.checks.problem import Problem
    from memdeck.lifecycle.erasing import Copy
    from memdeck.lifecycle.extraction.transcripts import Chat
    from memdeck.lifecycle.overview import SessionStatus
    from memdeck.lifecycle.proposals import Proposal


_SHORTEST_ID = 4
_DISMISSED = Records("dismissed", 5000, str)


class Deck(Stages):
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
        super().__init__(Workspace(open_site(project, memories, atomcode_rules)), Caller())
        if self.workspace.history.pending():
            try:
                self.workspace.committer().recover()
            except MemdeckError as error:
                self.workspace.state.database.notices.add(str(error))

    @property
    def project(self) -> Path:
        return self.workspace.site.project

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.workspace.site.settings.tokenizer)

    # Looking

    def refresh(self) -> View:
        """The files as they are now, with each entry's fate."""
        return self.workspace.refresh()

    def entries(self) -> list[Entry]:
        return self.refresh().entries

    def meters(self) -> list[Meter]:
        return self.refresh().meters

    def prompt(self, agent: str | None = None) -> str:
        """The exact text that an agent's model receives."""
        view = self.refresh()
        chosen = self.workspace.agent(agent) if agent else self.workspace.default_agent()
        return chosen.load(view.snapshot).text

    def entry(self, entry_id: str) -> Entry:
        """By its id, or the first four or more characters of it."""
        usable = len(entry_id) >= _SHORTEST_ID
        found = [entry for entry in self.entries() if usable and entry.id.startswith(entry_id)]
        if len(found) != 1:
            raise MemdeckError(
                _("No single entry has the id {id}. `memdeck memory` lists them.", id=entry_id)
            )
        return found[0]

    def find(
        self, keyword: str, *, agent: str | None = None, everywhere: bool = False
    ) -> list[Entry]:
        """Entries whose text holds a keyword, in any case."""
        return self.matching(self.refresh(), keyword, agent=agent, everywhere=everywhere)

    def matching(
        self, view: View, keyword: str, *, agent: str | None = None, everywhere: bool = False
    ) -> list[Entry]:
        if not (needle := keyword.strip().lower()):
            raise MemdeckError(_("A keyword cannot be empty."))
        owner = self.workspace.agent(agent) if agent else self.workspace.default_agent()
        documents = view.snapshot if everywhere else view.snapshot.of(owner.name)
        # AtomCode's own /forget leaves its knowledge index alone.
        searched = (d for d in documents if everywhere or d.source.role != "knowledge")
        return [entry for d in searched for entry in d.entries if needle in entry.text.lower()]

    def target(self, name: str, origin: Source | None = None) -> Source:
        """A file by scope (`global`), agent and scope (`claude:project`), `repo:TOPIC` or path."""
        return targets.resolve(self.workspace, name, origin)

    # Changing

    def plan(self, action: str, intents: Iterable[Intent], *, purge: Sequence[str] = ()) -> Plan:
        return Plan(action, tuple(intents), Purge((), tuple(purge)) if purge else None)

    def preview(self, plan: Plan) -> Preview:
        return self.workspace.preview(plan)

    def commit(self, plan: Plan, *, allow_secret: bool = False, dry_run: bool = False) -> Preview:
        """Apply a plan to the files as they are now, which may differ from its preview."""
        view = self.refresh()
        plan, revisions, change = self.workspace.committer().commit(
            plan, actor=self.caller.actor, allow_secret=allow_secret, dry_run=dry_run
        )
        if plan.accepts and not dry_run:
            self.queue.settle(plan.accepts, "accepted", change)
        if plan.purge and not dry_run:
            from memdeck.lifecycle.erasing import erase

            erase(self.workspace, plan, change)
        return self.workspace.compare(plan, revisions, view)

    def copies(self, plan: Plan) -> list[Copy]:
        """What a plan that purges would erase besides its own entries."""
        from memdeck.lifecycle.erasing import copies

        return copies(self.workspace, plan)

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
        target = targets.in_agent(self.workspace, agent, scope)
        return self.commit(
            self.plan("add", [Add(target, text)]), allow_secret=allow_secret, dry_run=dry_run
        )

    def plan_forget(
        self, entries: Sequence[Entry], *, purge: bool = False, keyword: str = ""
    ) -> Plan:
        """A purge also reaches what held the `keyword` and was forgotten earlier."""
        texts = tuple(entry.text for entry in entries)
        secrets = (trace for text in texts if purge for trace in secret_traces(text))
        erased = Purge(texts, (*secrets, *filter(None, [keyword])))
        return Plan("forget", tuple(map(Remove, entries)), erased if purge else None)

    def plan_forget_file(self, document: Document, *, purge: bool = False) -> Plan:
        texts = tuple(entry.text for entry in document.entries)
        erased = Purge(texts, secret_traces(document.text), (str(document.source.path),))
        return Plan("forget", (Rewrite(document, None),), erased if purge else None)

    def forget(
        self, entries: Sequence[Entry], *, purge: bool = False, dry_run: bool = False
    ) -> Preview:
        """With `purge`, the text is erased from history too, and this cannot be undone."""
        return self.commit(self.plan_forget(entries, purge=purge), dry_run=dry_run)

    def edit(
        self, entry: Entry, text: str, *, allow_secret: bool = False, dry_run: bool = False
    ) -> Preview:
        return self.commit(
            self.plan("edit", [Edit(entry, text)]), allow_secret=allow_secret, dry_run=dry_run
        )

    def move(
        self,
        entry: Entry,
        target: str,
        *,
        copy: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Preview:
        plan = self.plan(
            "copy" if copy else "move", [Move(entry, self.target(target, entry.source), copy)]
        )
        return self.commit(plan, allow_secret=allow_secret, dry_run=dry_run)

    # History

    def history(self, limit: int = 200) -> list[Change]:
        """Changes made from this project, newest first."""
        return self.workspace.history.recent(limit)

    def undo(self, *, dry_run: bool = False) -> Preview:
        with self.workspace.state.exclusive():
            if (change := self.workspace.history.to_undo()) is None:
                raise MemdeckError(_("Nothing to undo."))
            return self._step("undo", change, Status.SKIPPED, dry_run)

    def redo(self, *, dry_run: bool = False) -> Preview:
        with self.workspace.state.exclusive():
            if (change := self.workspace.history.to_redo()) is None:
                raise MemdeckError(_("Nothing to redo."))
            return self._step("redo", change, Status.DROPPED, dry_run)

    def _step(self, action: str, change: Change, passed_over: Status, dry_run: bool) -> Preview:
        """A change that no longer applies must not bar the way to those behind it."""
        try:
            preview = self.commit(self._replay(action, change), dry_run=dry_run)
        except ConflictError as error:
            if dry_run:
                raise
            self.workspace.history.set_status(change, passed_over)
            raise ConflictError(
                _("{cause} Try again to go on to the next change.", cause=error)
            ) from None
        if not preview.revisions and not dry_run:  # Another program has done it already.
            self.workspace.history.set_status(
                change, Status.UNDONE if action == "undo" else Status.DONE
            )
        return preview

    def plan_revert(self, change_id: int) -> Plan:
        """Take back any one change, an agent's too, as a new change."""
        change = self.workspace.history.get(change_id)
        if change is None or not self.workspace.history.is_in_effect(change):
            raise MemdeckError(
                _("Change {id} is not in effect. `memdeck history` lists them.", id=change_id)
            )
        return self._replay("revert", change)

    def _replay(self, action: str, change: Change) -> Plan:
        patches = [patch if action == "redo" else patch.inverse() for patch in change.patches]
        try:
            intents = tuple(Replay(self.workspace.claim(Path(p.path)), p) for p in patches)
        except MemdeckError as error:  # It was made with other flags or variables.
            raise ConflictError(str(error)) from None
        return Plan(action, intents, settles=change.id)

    def former_folder(self) -> Path | None:
        """Where this project seems to have been, before it was renamed."""
        from memdeck.lifecycle.renaming import former_folder

        return former_folder(self.workspace)

    def attach(self, folder: Path, *, dry_run: bool = False) -> None:
        """Carry over the history, proposals and archive of a project whose folder has gone."""
        from memdeck.lifecycle import renaming

        (renaming.require_gone if dry_run else renaming.attach)(self.workspace, folder)

    # Review

    def chats(self, most: int = 20) -> list[Chat]:
        """This project's recent chats with agents that are not connected, for `extract`."""
        from memdeck.lifecycle.extraction.transcripts import recent_chats

        return recent_chats(self.workspace, most)

    def sessions(self, *, count: bool = True) -> list[SessionStatus]:
        from memdeck.lifecycle.overview import overview

        return overview(self.workspace, count=count)

    def proposals(self) -> list[Proposal]:
        self.refresh()
        return self.queue.waiting()

    def plan_accept(self, proposals: Sequence[Proposal]) -> Plan:
        """Committing this plan is the only way that a proposal reaches memory."""
        is_fit = any(proposal.kind == "fit" for proposal in proposals)
        return self.queue.plan(proposals, "fit" if is_fit else "review")

    def reject(self, proposals: Sequence[Proposal]) -> None:
        self.queue.settle([proposal.id for proposal in proposals], "rejected")

    # Checks

    def check(self, *, dismissed: bool = False) -> list[Problem]:
        """What deserves pruning, worst first."""
        from memdeck.checks import check

        hidden = {} if dismissed else self.workspace.state.all(_DISMISSED)
        return [p for p in check(self.workspace, self.refresh()) if p.id not in hidden]

    def plan_fix(self, problem: Problem, choice: int = 0) -> Plan:
        if problem.kind == "over_limit" and (steps := self.fit()):
            return self.plan_accept(steps)
        if not 0 <= choice < len(problem.fixes):
            raise MemdeckError(_("This one needs an edit by hand."))
        fix = problem.fixes[choice]
        return Plan("fix", fix.intents, fix.purge)

    def dismiss(self, problem: Problem) -> None:
        self.workspace.state.put(_DISMISSED, {problem.id: problem.kind})

    def fit(self) -> list[Proposal]:
        """The gentlest steps under which nothing is left out, for `plan_accept`."""
        from memdeck.checks.fit import fit
        from memdeck.lifecycle.proposals import propose

        return [
            propose(
                "move" if to else "forget",
                "fit",
                entry.text,
                (to or entry.source).path,
                entry,
                why=why,
            )
            for entry, to, why in fit(self.workspace, self.refresh())
        ]
