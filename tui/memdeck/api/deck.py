"""`Deck`: one project's memory. The screen, the commands and the MCP server all go through it.

The stages and checks are imported where they are used, to keep start-up short.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.api.consulting import Consulting
from memdeck.api.queries import Queries
from memdeck.api.stages import Stages
from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.project import outside, sharing
from memdeck.project.preview import Preview, compare, preview
from memdeck.project.sharing import Links
from memdeck.project.view import View
from memdeck.review.proposals import Decision, Proposal, propose
from memdeck.store.document import Document, Entry
from memdeck.store.history import Change, Status
from memdeck.store.plan import Action, Add, Edit, Intent, Move, Plan, Remove, Rewrite
from memdeck.store.purge import Purge
from memdeck.store.screening import secret_traces
from memdeck.store.settings import save_setting
from memdeck.store.state import Records, expect_all

if TYPE_CHECKING:
    from memdeck.lifecycle.erasing import Copy


# A user's settings may be connected from one project and disconnected from another.
_CONTAINERS = Records("settings", 2000, lambda body: [expect_all(keys, str) for keys in body])
_DISMISSED = Records("dismissed", 5000, str)


class Deck(Queries, Stages, Consulting):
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
        super().__init__(project, memories=memories, atomcode_rules=atomcode_rules)
        if self._workspace.history.pending():
            try:
                self._workspace.committer().recover()
            except MemdeckError as error:
                self._workspace.state.database.notices.add(str(error))

    # Changing

    def plan(self, action: str, intents: Iterable[Intent], *, purge: Sequence[str] = ()) -> Plan:
        return Plan(action, tuple(intents), Purge((), tuple(purge)) if purge else None)

    def preview(self, plan: Plan, view: View | None = None) -> Preview:
        return preview(self._workspace, plan, view or self.refresh())

    def commit(self, plan: Plan, *, allow_secret: bool = False, dry_run: bool = False) -> Preview:
        """Apply a plan to the files as they are now, which may differ from its preview."""
        committer, view = self._workspace.committer(), self.view
        if not dry_run and plan.action not in (Action.UNDO, Action.REDO):  # Those hold the lock.
            outside.record_changes_to(self._workspace, plan.sources)
        plan, revisions, change = committer.commit(
            plan, actor=self._caller.actor, allow_secret=allow_secret, dry_run=dry_run
        )
        if plan.accepts and not dry_run:
            self._queue.settle(plan.accepts, Decision.ACCEPTED, change)
        if plan.purge and not dry_run:
            from memdeck.lifecycle.erasing import erase

            erase(self._workspace, plan, change)
        done = compare(self._workspace, plan, revisions, view)
        if change and not plan.purge:
            Links(self._workspace).follow(done, change)
        return done

    def copies(self, plan: Plan) -> list[Copy]:
        """What a plan that purges would erase besides its own entries."""
        from memdeck.lifecycle.erasing import copies

        return copies(self._workspace, plan)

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
        target = self.target_in(agent, scope)
        return self.commit(
            self.plan(Action.ADD, [Add(target, text)]), allow_secret=allow_secret, dry_run=dry_run
        )

    def plan_forget(
        self, entries: Sequence[Entry], *, purge: bool = False, keyword: str = ""
    ) -> Plan:
        """A purge also reaches what held the `keyword` and was forgotten earlier."""
        texts = tuple(entry.text for entry in entries)
        secrets = (trace for text in texts if purge for trace in secret_traces(text))
        erased = Purge(texts, (*secrets, *filter(None, [keyword])))
        return Plan(Action.FORGET, tuple(map(Remove, entries)), erased if purge else None)

    def plan_forget_file(self, document: Document, *, purge: bool = False) -> Plan:
        texts = tuple(entry.text for entry in document.entries)
        erased = Purge(texts, secret_traces(document.text), (str(document.source.path),))
        return Plan(Action.FORGET, (Rewrite(document, None),), erased if purge else None)

    def forget(
        self, entries: Sequence[Entry], *, purge: bool = False, dry_run: bool = False
    ) -> Preview:
        """With `purge`, the text is erased from history too, and this cannot be undone."""
        return self.commit(self.plan_forget(entries, purge=purge), dry_run=dry_run)

    def edit(
        self, entry: Entry, text: str, *, allow_secret: bool = False, dry_run: bool = False
    ) -> Preview:
        return self.commit(
            self.plan(Action.EDIT, [Edit(entry, text)]), allow_secret=allow_secret, dry_run=dry_run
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
            Action.COPY if copy else Action.MOVE,
            [Move(entry, self.target(target, entry.source), copy)],
        )
        return self.commit(plan, allow_secret=allow_secret, dry_run=dry_run)

    # One entry for several agents

    def plan_share(self, entry: Entry, agents: Sequence[str] = ()) -> Plan:
        """Copy it to these agents, or to each in use, unless they receive it already."""
        return sharing.plan_share(self._workspace, entry, agents)

    def plan_remember_for(self, text: str, agents: Sequence[str], scope: str | None) -> Plan:
        return sharing.plan_remember(self._workspace, text, agents, scope)

    def linked(self, entries: Sequence[Entry]) -> list[Entry]:
        """The other copies of those that were shared."""
        return Links(self._workspace).others(entries)

    # History

    def history(self, limit: int = 200) -> list[Change]:
        """Changes made from this project, and from outside to its files, newest first."""
        return self._workspace.history.recent(limit, shared=True)

    def change(self, change_id: int) -> Change | None:
        return self._workspace.history.get(change_id)

    def undo(self, *, dry_run: bool = False) -> Preview:
        with self._workspace.state.exclusive():
            if (change := self._workspace.history.to_undo()) is None:
                raise MemdeckError(_("Nothing to undo."))
            return self._step(Action.UNDO, change, Status.SKIPPED, dry_run)

    def redo(self, *, dry_run: bool = False) -> Preview:
        with self._workspace.state.exclusive():
            if (change := self._workspace.history.to_redo()) is None:
                raise MemdeckError(_("Nothing to redo."))
            return self._step(Action.REDO, change, Status.DROPPED, dry_run)

    def _step(self, action: Action, change: Change, passed_over: Status, dry_run: bool) -> Preview:
        """A change that no longer applies must not bar the way to those behind it."""
        try:
            done = self.commit(self._replay(action, change), dry_run=dry_run)
        except ConflictError as error:
            if dry_run:
                raise
            self._workspace.history.set_status(change, passed_over)
            raise ConflictError(
                _("{cause} Try again to go on to the next change.", cause=error)
            ) from None
        if not done.revisions and not dry_run:  # Another program has done it already.
            self._workspace.history.set_status(
                change, Status.UNDONE if action == Action.UNDO else Status.DONE
            )
        return done

    def plan_revert(self, change_id: int, only: int | str | None = None) -> Plan:
        """Take back any one change, an agent's too, as a new change.

        `only` picks some of its parts, by number or by words that they hold.
        """
        change = self._workspace.history.get(change_id)
        if change is None or not self._workspace.history.is_in_effect(change):
            raise MemdeckError(
                _("Change {id} is not in effect. `memdeck history` lists them.", id=change_id)
            )
        if only is None:
            return self._replay(Action.REVERT, change)
        parts = [
            part
            for number, part in enumerate(change.parts())
            if number == only
            or (
                isinstance(only, str)
                and any(
                    only.casefold() in raw.casefold() for raw in part.old.entries + part.new.entries
                )
            )
        ]
        if not parts:
            raise MemdeckError(_("Change {id} has no such line.", id=change_id))
        return self._replay(Action.REVERT, change._replace(patches=parts))._replace(settles=None)

    def _replay(self, action: Action, change: Change) -> Plan:
        patches = [patch if action == Action.REDO else patch.inverse() for patch in change.patches]
        try:
            intents = tuple(self._workspace.replay(patch) for patch in patches)
        except MemdeckError as error:  # It was made with other flags or variables.
            raise ConflictError(str(error)) from None
        return Plan(action, intents, settles=change.id)

    def attach(self, folder: Path, *, dry_run: bool = False) -> None:
        """Carry over the history, proposals and archive of a project whose folder has gone."""
        from memdeck.lifecycle import renaming

        (renaming.require_gone if dry_run else renaming.attach)(self._workspace, folder)

    # Review

    def proposals(self) -> list[Proposal]:
        self.refresh()
        return self._queue.waiting()

    def maybe(self) -> list[Proposal]:
        """Unsure findings. They do not count as waiting."""
        return self._queue.maybe()

    def plan_accept(self, proposals: Sequence[Proposal]) -> Plan:
        """Committing this plan is the only way that a proposal reaches memory."""
        is_fit = any(proposal.kind == Action.FIT for proposal in proposals)
        return self._queue.plan(proposals, Action.FIT if is_fit else Action.REVIEW)

    def reject(self, proposals: Sequence[Proposal]) -> None:
        self._queue.settle([proposal.id for proposal in proposals], Decision.REJECTED)

    def revise(
        self, proposal: Proposal, *, text: str | None = None, target: Path | None = None
    ) -> Proposal:
        return self._queue.revise(proposal, text, target)

    def entry_behind(self, proposal: Proposal) -> Entry | None:
        """The one that it would replace, forget or move."""
        return self._queue.old_entry(proposal)

    def trouble(self, proposal: Proposal) -> str | None:
        return self._queue.trouble(proposal)

    # Settings

    def save_setting(self, key: str, value: object) -> None:
        save_setting(self.settings, key, value)

    def their_containers(self, file: Path) -> list[list[str]]:
        """What an agent's settings held before `connect`, and so must keep even when empty."""
        return self._workspace.state.shared.get(_CONTAINERS, str(file)) or []

    def note_containers(self, containers: Mapping[Path, list[list[str]]]) -> None:
        records = {str(file): places for file, places in containers.items()}
        self._workspace.state.shared.put(_CONTAINERS, records)

    # Checks

    def check(self, *, dismissed: bool = False) -> list[Problem]:
        """What deserves pruning, worst first."""
        from memdeck.checks.all import check

        hidden = {} if dismissed else self._workspace.state.all(_DISMISSED)
        return [
            p
            for p in check(self._workspace, self.refresh())
            if p.id not in hidden and p.former_id not in hidden
        ]

    def plan_fix(self, problem: Problem, choice: int = 0) -> Plan:
        is_teams = problem.source is not None and problem.source.is_instructions
        if problem.kind is ProblemKind.OVER_LIMIT and not is_teams and (steps := self.fit()):
            return self.plan_accept(steps)
        if not 0 <= choice < len(problem.fixes):
            raise MemdeckError(_("This one needs an edit by hand."))
        fix = problem.fixes[choice]
        return Plan(Action.FIX, fix.intents, fix.purge)

    def plan_fixes(self, problems: Sequence[Problem]) -> Plan:
        """The usual fix of each, as far as they agree and can be undone."""
        from memdeck.checks.together import together

        if not (intents := together(problems)):
            raise MemdeckError(_("These have to be fixed one at a time."))
        return Plan(Action.FIX, tuple(intents))

    def dismiss(self, problem: Problem, *more: Problem) -> None:
        self._workspace.state.put(_DISMISSED, {p.id: p.kind for p in (problem, *more)})

    def fit(self, *, instructions: bool = False) -> list[Proposal]:
        """The gentlest steps that free a tenth of whatever is over its limit, for `plan_accept`."""
        from memdeck.checks.fit import fit

        return [
            propose(Action.FIT, [Move(entry, to) if to else Remove(entry)], why=why)
            for entry, to, why in fit(self._workspace, self.refresh(), instructions=instructions)
        ]
