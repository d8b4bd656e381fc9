"""The parts of a deck that plan changes and write them.

Purging and the checks are imported where they are used, since the first frame needs neither.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _, later
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.project import sharing, targets
from memdeck.project.preview import Preview, compare, preview
from memdeck.project.sharing import Links
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Decision, Proposal, propose
from memdeck.review.queue import Queue
from memdeck.store.document import Document, Entry, Source
from memdeck.store.history import Change, Status
from memdeck.store.outline import Section
from memdeck.store.patch import Patch
from memdeck.store.plan import (
    Action,
    Add,
    Edit,
    Intent,
    Plan,
    Replay,
    Rewrite,
    entries_of,
    moving,
    removing,
)
from memdeck.store.purge import Purge
from memdeck.store.screening import secret_traces
from memdeck.store.settings import save_setting
from memdeck.store.state import Records, expect_all

if TYPE_CHECKING:
    from memdeck.lifecycle.erasing import Remnant

_SETTINGS_KEYS = Records("settings", 2000, lambda body: [expect_all(keys, str) for keys in body])
_DISMISSED = Records("dismissed", 5000, str)


class Plans:
    """`deck.plans` makes plans for `Deck.preview` and `Deck.commit`. It writes nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def of(self, action: str, intents: Iterable[Intent], purge: Sequence[str] = ()) -> Plan:
        return Plan(action, tuple(intents), Purge((), tuple(purge)) if purge else None)

    def remember(self, text: str, agent: str | None, scope: str | None) -> Plan:
        return self.of(Action.ADD, [Add(targets.in_agent(self._workspace, agent, scope), text)])

    def remember_for(self, text: str, agents: Sequence[str], scope: str | None) -> Plan:
        """Add an entry for each of several agents, and link the copies."""
        return sharing.plan_remember(self._workspace, text, agents, scope)

    def edit(self, entry: Entry, text: str) -> Plan:
        return self.of(Action.EDIT, [Edit(entry, text)])

    def move(self, part: Entry | Section, target: str, *, copy: bool = False) -> Plan:
        source = targets.resolve(self._workspace, target, part.source)
        return self.of(Action.COPY if copy else Action.MOVE, [moving(part, source, copy)])

    def share(self, part: Entry | Section, agents: Sequence[str] = ()) -> Plan:
        """Copy an entry or a section to these agents, or to each in use, if they lack it."""
        return sharing.plan_share(self._workspace, part, agents)

    def forget(
        self, parts: Sequence[Entry | Section], *, purge: bool = False, keyword: str = ""
    ) -> Plan:
        """Remove entries and sections. A purge also erases what once held `keyword`."""
        intents = tuple(removing(part) for part in parts)
        if not purge:
            return Plan(Action.FORGET, intents)
        texts = tuple(entry.text for entry in entries_of(parts))
        traces = [trace for part in parts for trace in secret_traces(part.text)]
        if keyword:
            traces.append(keyword)
        return Plan(Action.FORGET, intents, Purge(texts, tuple(traces)))

    def forget_file(self, document: Document, *, purge: bool = False) -> Plan:
        texts = tuple(entry.text for entry in document.entries)
        erased = Purge(texts, secret_traces(document.text), (str(document.source.path),))
        return Plan(Action.FORGET, (Rewrite(document, None),), erased if purge else None)

    def switch(
        self, sources: Collection[Source], *, on: bool = False, agent: str | None = None
    ) -> Plan:
        """Switch skills, commands or subagents off or on, for one agent or for all."""
        from memdeck.project.switching import plan_switch

        return plan_switch(self._workspace, sources, on=on, agent=agent)

    def fixes(self, problems: Sequence[Problem]) -> Plan:
        """Apply each problem's first fix, as far as the fixes agree and can be undone."""
        from memdeck.checks.together import together

        intents = together(problems)
        if not intents:
            raise MemdeckError(_("These have to be fixed one at a time."))
        return self.of(Action.FIX, intents)

    def linked(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the other copies of those entries that were shared."""
        return Links(self._workspace).others(entries)

    def remnants(self, plan: Plan) -> list[Remnant]:
        """Return what a purge would erase besides the plan's own entries."""
        from memdeck.lifecycle.erasing import remnants

        return remnants(self._workspace, plan)


class Review:
    """`deck.review` holds the proposals that wait for a person."""

    def __init__(self, workspace: Workspace) -> None:
        self._queue = Queue(workspace)

    def waiting(self) -> list[Proposal]:
        return self._queue.waiting()

    def maybe(self) -> list[Proposal]:
        return self._queue.maybe()

    def plan_accept(self, proposals: Sequence[Proposal]) -> Plan:
        is_fit = any(proposal.kind == Action.FIT for proposal in proposals)
        return self._queue.plan(proposals, Action.FIT if is_fit else Action.REVIEW)

    def reject(self, proposals: Sequence[Proposal]) -> None:
        self._queue.settle([proposal.id for proposal in proposals], Decision.REJECTED)

    def rejected(self) -> list[Proposal]:
        return self._queue.rejected()

    def restore(self, proposals: Sequence[Proposal]) -> None:
        """Take back the rejection of these proposals, so that they wait again."""
        ids = {proposal.id for proposal in proposals}
        self._queue.settle([p.id for p in self.rejected() if p.id in ids], Decision.WAITING)

    def share(self, proposal: Proposal, *, everyone: bool = True) -> Proposal:
        """Offer a new entry to every agent in use, or for its first file alone."""
        return self._queue.share(proposal, everyone=everyone)

    def revise(
        self, proposal: Proposal, *, text: str | None = None, target: Path | None = None
    ) -> Proposal:
        return self._queue.revise(proposal, text, target)

    def old_entry(self, proposal: Proposal) -> Entry | None:
        """Return the entry that a proposal would replace, forget or move."""
        return self._queue.old_entry(proposal)

    def obstacle(self, proposal: Proposal) -> str | None:
        """Return the reason why a proposal cannot be accepted as it is, if there is one."""
        return self._queue.obstacle(proposal)


class Setup:
    """`deck.setup` saves memdeck's settings, and what `disconnect` must know later."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def save_setting(self, key: str, value: object) -> None:
        save_setting(self._workspace.site.settings, key, value)

    def settings_keys_before_connect(self, file: Path) -> list[list[str]]:
        """Return the key paths that an agent's settings had, which stay even when empty."""
        return self._workspace.state.shared.get(_SETTINGS_KEYS, str(file)) or []

    def save_settings_keys_before_connect(self, keys: Mapping[Path, list[list[str]]]) -> None:
        # They are shared, since one project may connect a user's settings and another disconnect.
        records = {str(file): key_paths for file, key_paths in keys.items()}
        self._workspace.state.shared.put(_SETTINGS_KEYS, records)


class Checker:
    """Does the work of `Deck.check`, `plan_fix` and `dismiss`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def problems(self, *, dismissed: bool) -> list[Problem]:
        from memdeck.checks.all import check

        hidden = {} if dismissed else self._workspace.state.all(_DISMISSED)
        problems = check(self._workspace, self._workspace.refresh())
        return [p for p in problems if p.id not in hidden and p.former_id not in hidden]

    def plan_fix(self, problem: Problem, choice: int) -> Plan:
        in_instructions = problem.source is not None and problem.source.is_instructions
        if problem.kind is ProblemKind.OVER_LIMIT and not in_instructions:
            from memdeck.checks.fit.candidate import Goal
            from memdeck.checks.fit.choosing import Fitting

            fitting = Fitting(self._workspace, self._workspace.refresh())
            if chosen := fitting.choose(Goal()):
                return fitting.plan(chosen)
        if not 0 <= choice < len(problem.fixes):
            raise MemdeckError(_("This one needs an edit by hand."))
        fix = problem.fixes[choice]
        return Plan(Action.FIX, fix.intents, fix.purge, for_review=fix.for_review)

    def dismiss(self, problems: Sequence[Problem]) -> None:
        self._workspace.state.put(_DISMISSED, {problem.id: problem.kind for problem in problems})


class Writer:
    """Does the work of `Deck.preview`, `commit`, `undo`, `redo` and `plan_revert`."""

    def __init__(self, workspace: Workspace, actor: str) -> None:
        self._workspace = workspace
        self._history = workspace.history
        self._actor = actor

    def preview(self, plan: Plan, view: View) -> Preview:
        return preview(self._workspace, plan, view)

    def commit(self, plan: Plan, *, allow_secret: bool = False, dry_run: bool = False) -> Preview:
        committer = self._workspace.committer()
        before = self._workspace.view
        plan, revisions, change = committer.commit(
            plan, actor=self._actor, allow_secret=allow_secret, dry_run=dry_run
        )
        if plan.accepts and not dry_run:
            Queue(self._workspace).settle(plan.accepts, Decision.ACCEPTED, change)
        if plan.for_review and not dry_run:
            why = later("Not every agent gets this entry.")
            proposals = (propose(Action.FIX, [move], why=why) for move in plan.for_review)
            Queue(self._workspace).offer(proposals)
        if plan.purge and not dry_run:
            from memdeck.lifecycle.erasing import erase

            erase(self._workspace, plan, change)
        done = compare(self._workspace, plan, revisions, before)
        if change and not plan.purge:
            Links(self._workspace).follow(done, change)
        return done

    def undo(self, *, dry_run: bool) -> Preview:
        with self._workspace.state.exclusive():
            change = self._history.to_undo()
            if change is None:
                raise MemdeckError(_("Nothing to undo."))
            return self._undo_or_redo(Action.UNDO, change, dry_run)

    def redo(self, *, dry_run: bool) -> Preview:
        with self._workspace.state.exclusive():
            change = self._history.to_redo()
            if change is None:
                raise MemdeckError(_("Nothing to redo."))
            return self._undo_or_redo(Action.REDO, change, dry_run)

    def _undo_or_redo(self, action: Action, change: Change, dry_run: bool) -> Preview:
        is_undo = action == Action.UNDO
        try:
            done = self.commit(self._plan_replay(action, change), dry_run=dry_run)
        except ConflictError as error:
            if dry_run:
                raise
            # A change that no longer applies must not block the changes behind it.
            self._history.set_status(change, Status.SKIPPED if is_undo else Status.DROPPED)
            raise ConflictError(
                _("{cause} Try again to go on to the next change.", cause=error)
            ) from None
        if not done.revisions and not dry_run:  # Another program has done it already.
            self._history.set_status(change, Status.UNDONE if is_undo else Status.DONE)
        return done

    def plan_revert(self, change_id: int, only: int | str | None) -> Plan:
        change = self._history.get(change_id)
        if change is None or not self._history.is_in_effect(change):
            raise MemdeckError(
                _("Change {id} is not in effect. `memdeck history` lists them.", id=change_id)
            )
        if only is None:
            return self._plan_replay(Action.REVERT, change)
        parts = [(part, patch) for patch in change.patches for part in patch.parts()]
        if isinstance(only, str):
            chosen = [(part, patch) for part, patch in parts if _holds(part, only)]
        else:
            chosen = [pair for number, pair in enumerate(parts) if number == only]
        if not chosen:
            raise MemdeckError(_("Change {id} has no such line.", id=change_id))
        # The whole patch tells under which headings a removed entry stood.
        intents = [
            self._replay(part.inverse())._replace(whole=patch.inverse()) for part, patch in chosen
        ]
        return Plan(Action.REVERT, tuple(intents))  # It settles nothing: the rest stays in effect.

    def _plan_replay(self, action: Action, change: Change) -> Plan:
        patches = [patch if action == Action.REDO else patch.inverse() for patch in change.patches]
        return Plan(action, tuple(self._replay(patch) for patch in patches), settles=change.id)

    def _replay(self, patch: Patch) -> Replay:
        try:
            return self._workspace.replay(patch)
        except MemdeckError as error:  # The change was made with other flags or variables.
            raise ConflictError(str(error)) from None


def _holds(part: Patch, words: str) -> bool:
    return any(words.casefold() in raw.casefold() for raw in part.old.entries + part.new.entries)
