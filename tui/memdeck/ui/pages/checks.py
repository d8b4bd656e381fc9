"""What deserves pruning."""

from collections.abc import Callable, Iterable, Sequence

from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.present import changes, problem_lines
from memdeck.present.lines import Line, joined, spread
from memdeck.project.preview import Preview
from memdeck.project.view import View
from memdeck.store.document import Entry
from memdeck.store.plan import Action, Plan
from memdeck.text.display import excerpt_at
from memdeck.ui.pages import forms, saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions
from memdeck.ui.updates import Checked


class ChecksPage(Browser[Problem]):
    GROUPS = ("moving", "checks")

    def __init__(self, reveal: Callable[[Entry], None], first: Problem | None = None) -> None:
        super().__init__(_("Checks"))
        if first:
            self.rows.show([first], 0)  # The cursor stays on it when the others are listed.
        self._reveal = reveal
        self._marked: set[str] = set()

    def hinted_actions(self) -> Sequence[str]:
        """Return the actions that apply to the marks, or else to the problem under the cursor."""
        item = self.rows.current
        if item is None:
            return ["verify", "tidy", "fit", "back"]
        if self._chosen():
            return ["fix", "keep", "mark_problem", "mark_kind", "mark_all", "back"]
        actions = ["fix"] if item.fixes or item.kind is ProblemKind.OVER_LIMIT else []
        actions += ["merge", "keep", "locate"] if item.entries else ["keep"]
        return [*actions, "mark_problem", "verify", "tidy", "mark_kind", "back"]

    def actions(self) -> Actions:
        return super().actions() | {
            "fix": self._fix,
            "merge": self._merge,
            "keep": self._keep,
            "locate": self._locate,
            "mark_problem": self._mark,
            "mark_kind": lambda: self._toggle(p for p in self.items() if p.kind is self.item.kind),
            "mark_all": lambda: self._toggle(p for p in self.items() if _is_routine(p)),
        }

    def items(self) -> Sequence[Problem]:
        return self.board.problems or ()

    def sync(self) -> None:
        count = len(self._chosen())
        marked = [(f"  {_('{count} marked', count=count)}", "accent")] if count else []
        self.rows.title = [(_("Checks"), "title"), *marked]
        super().sync()

    def identity(self, item: Problem) -> object:
        return item.id

    def nothing(self) -> str:
        return _("Checking…") if self.board.problems is None else _("Nothing to prune.")

    def row(self, item: Problem, room: int) -> list[Line]:
        is_named = item.kind.compares_entries and item.entries and not item.matched
        masked = self.board.view.masked
        subject = masked(item.entries[0])[:300] if is_named else item.message
        if len(item.entries) == 1 and item.kind in (ProblemKind.SECRET, ProblemKind.OUTDATED):
            subject = excerpt_at(masked(item.entries[0]), item.matched, room)
        count = [(f" ×{len(item.entries)}", "dim")] if len(item.entries) > 2 else []
        mark = [("● ", "accent")] if item.id in self._marked else []
        saves: Line = []
        if item.saves:
            saves = [(f"-{item.saves:,}", "good"), (f" {_('chars')}", "dim")]
        return [
            spread([*mark, problem_lines.problem_kind(item.kind), *count], saves, room),
            [("  ", ""), (subject, "")],
        ]

    def describe(self, item: Problem, room: int) -> Sequence[Line]:
        self.details.title = joined(
            [[problem_lines.problem_kind(item.kind)], problem_lines.saving(item)]
        )
        is_pair = item.kind.compares_entries and len(item.entries) == 2 and not item.matched
        shown = (
            _compared(self.board.view, item)
            if is_pair
            else list(problem_lines.evidence(self.board.view, item, most=30, length=3 * room))
        )
        place = [[(item.source.name, "dim")]] if item.source and not item.entries else []
        # The choices come first, so that no long entry pushes them out of sight.
        return [
            [(item.message, "strong")],
            *place,
            *self._choices(item),
            *([[], *shown] if shown else []),
            *self._usual_fix(item),
        ]

    def _usual_fix(self, item: Problem) -> list[Line]:
        if not item.fixes:
            return []
        try:
            preview = self.deck.preview(self.deck.plan_fix(item), self.board.view)
        except ConflictError:
            return []  # Its entries have changed, so the problem is about to go.
        except MemdeckError as error:
            return [[], [("! ", "warn"), (str(error), "warn")]]
        lines = changes.consequences(preview, self.deck)
        return [[], [(_("With fix 1:"), "dim")], *lines]

    def _choices(self, item: Problem) -> list[Line]:
        label, compared = self.shell.keymap.label, _can_merge(item)
        choices = [(str(number), fix.label) for number, fix in enumerate(item.fixes, 1)]
        if item.kind is ProblemKind.OVER_LIMIT and item.about:
            choices.append(("1", _("Make room")))
        elif item.entries:
            choices.append((label("merge"), _("Merge by hand") if compared else _("Edit it")))
        choices.append((label("keep"), _("Keep them all") if compared else _("Dismiss")))
        return [[(f"{key}  ", "key"), (text, "")] for key, text in choices]

    async def press(self, key: str) -> None:
        if key in "2345678" and key:
            await self._fix(int(key) - 1)
        else:
            await super().press(key)

    async def _fix(self, choice: int = 0) -> None:
        if marked := self._chosen():
            if choice:
                raise MemdeckError(_("These have to be fixed one at a time."))
            title = _("Fix the marked problems?")
            await saving.preview_then_commit(
                self, title, self.deck.plans.fixes(marked), lambda _done: self._remove(*marked)
            )
            return
        item = self.item
        if not item.fixes and item.kind is not ProblemKind.OVER_LIMIT:
            await self._merge()
            return
        if item.kind is ProblemKind.OVER_LIMIT:
            await (self.perform("fit") if item.about else self._merge())
            return

        async def fixed(done: Preview) -> None:
            self._remove(item)
            if not done.plan.purge and (
                purge := next((f.purge for f in item.fixes if f.purge), None)
            ):
                title = _("Purge from history too")
                await saving.preview_then_commit(self, f"{title}?", Plan(Action.FORGET, (), purge))

        plan = self.deck.plan_fix(item, choice)
        await saving.preview_then_commit(self, item.fixes[choice].label, plan, fixed)

    async def _merge(self) -> None:
        item = self.item
        if not item.entries:
            raise MemdeckError(_("No entry is selected."))
        await forms.edit(self, item.entries[0], item.entries[1:] if _can_merge(item) else ())

    async def _keep(self) -> None:
        chosen = self._chosen() or [self.item]
        await self.work(_("Writing"), lambda: self.deck.dismiss(*chosen))
        self._remove(*chosen)
        self.say(_("Dismissed. `memdeck check --all` still lists it."))

    def _locate(self) -> None:
        if not self.item.entries:
            raise MemdeckError(_("No entry is selected."))
        entry = self.item.entries[-1]
        if entry.source.path not in self.board.view.snapshot.by_path:
            raise MemdeckError(
                _("No agent loads {file}, so the lists do not show it.", file=entry.source.name)
            )
        self._reveal(entry)
        self.close()

    def _mark(self) -> None:
        self._marked ^= {self.item.id}
        self.move(1)
        self.sync()

    def _toggle(self, problems: Iterable[Problem]) -> None:
        alike = {problem.id for problem in problems}
        self._marked = self._marked - alike if alike <= self._marked else self._marked | alike
        self.sync()

    def _chosen(self) -> list[Problem]:
        return [problem for problem in self.items() if problem.id in self._marked]

    def _remove(self, *problems: Problem) -> None:
        gone = {problem.id for problem in problems}
        self._marked -= gone
        self.shell.sync(Checked([problem for problem in self.items() if problem.id not in gone]))


def _is_routine(problem: Problem) -> bool:
    """Tell whether it needs no reading. A contradiction does, even one that a model has found."""
    needs_reading = problem.kind in (ProblemKind.CONFLICT, ProblemKind.WRONG)
    return not (problem.kind.is_suggestion or needs_reading)


def _can_merge(problem: Problem) -> bool:
    is_drift = problem.kind is ProblemKind.DRIFT
    return problem.kind.compares_entries and not problem.matched and not is_drift


def _compared(view: View, problem: Problem) -> list[Line]:
    texts = problem_lines.differences(*map(view.masked, problem.entries))
    places = ([(f"#{n} ", "key"), (e.place, "dim")] for n, e in enumerate(problem.entries, 1))
    return [line for place, text in zip(places, texts, strict=True) for line in (place, text)]
