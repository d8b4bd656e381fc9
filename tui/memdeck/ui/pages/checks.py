"""What deserves pruning."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.present import changes, findings
from memdeck.present.lines import Line, crop, joined, spread, wrap
from memdeck.project.preview import Preview
from memdeck.store.document import Entry
from memdeck.text.secrets import mask
from memdeck.ui.board import flags
from memdeck.ui.pages import forms, saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions


class ChecksPage(Browser[Problem]):
    GROUPS = ("moving", "checks")
    HINTS = ("fix", "merge", "keep", "locate", "fit", "back")

    def __init__(self, reveal: Callable[[Entry], None]) -> None:
        super().__init__(_("Checks"))
        self._reveal = reveal

    def actions(self) -> Actions:
        return super().actions() | {
            "fix": self._fix,
            "merge": self._merge,
            "keep": self._keep,
            "locate": self._locate,
        }

    def items(self) -> Sequence[Problem]:
        return self.board.problems or ()

    def identity(self, item: Problem) -> object:
        return item.id

    def nothing(self) -> str:
        return _("Checking…") if self.board.problems is None else _("Nothing to prune.")

    def row(self, item: Problem, room: int) -> list[Line]:
        subject = (
            mask(item.entries[0].text[:300])
            if item.entries and item.kind is not ProblemKind.OVER_LIMIT
            else item.message
        )
        saves = [(f"-{item.saves:,}", "good")] if item.saves else []
        return [
            spread([findings.problem_kind(item.kind)], saves, room),
            [("  ", ""), (subject, "")],
        ]

    def describe(self, item: Problem, room: int) -> Sequence[Line]:
        self.details.title = joined([[findings.problem_kind(item.kind)], findings.saving(item)])
        is_pair = item.kind.compares_entries and len(item.entries) == 2
        shown = (
            _side_by_side(item, room)
            if is_pair
            else list(findings.evidence(item, most=30, length=1000))
        )
        place = [[(item.source.name, "dim")]] if item.source and not item.entries else []
        return [
            [(item.message, "strong")],
            *place,
            [],
            *shown,
            [],
            *self._choices(item),
            *self._usual_fix(item),
        ]

    def _usual_fix(self, item: Problem) -> list[Line]:
        if not item.fixes:
            return []
        try:
            preview = self.deck.preview(self.deck.plan_fix(item))
        except MemdeckError as error:
            return [[], [("! ", "warn"), (str(error), "warn")]]
        lines = changes.consequences(preview, self.deck)
        return [[], [(_("With fix 1:"), "dim")], *lines]

    def _choices(self, item: Problem) -> list[Line]:
        label, compared = self.shell.keymap.label, item.kind.compares_entries
        choices = [(str(number), fix.label) for number, fix in enumerate(item.fixes, 1)]
        if item.kind is ProblemKind.OVER_LIMIT and item.about:
            choices.append(("1", _("Fit to budget")))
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
        item = self.item
        if item.kind is ProblemKind.OVER_LIMIT:
            await (self.perform("fit") if item.about else self._merge())
            return

        def fixed(_preview: Preview) -> None:
            self._remove(item)

        plan = self.deck.plan_fix(item, choice)
        await saving.preview_then_commit(self, item.fixes[choice].label, plan, fixed)

    async def _merge(self) -> None:
        item = self.item
        own = [
            entry for entry in item.entries if entry.source.path in self.board.view.snapshot.by_path
        ]
        if not own:
            raise MemdeckError(_("No entry is selected."))
        await forms.edit(self, own[0], own[1:] if item.kind.compares_entries else ())

    async def _keep(self) -> None:
        item = self.item
        await self.work(_("Writing"), lambda: self.deck.dismiss(item))
        self._remove(item)
        self.say(_("Dismissed. `memdeck check --all` still lists it."))

    def _locate(self) -> None:
        if not self.item.entries:
            raise MemdeckError(_("No entry is selected."))
        self._reveal(self.item.entries[-1])
        self.close()

    def _remove(self, problem: Problem) -> None:
        self.board.problems = [p for p in self.items() if p.id != problem.id]
        self.board.flagged = flags(self.board.problems)
        self.shell.sync()


def _side_by_side(problem: Problem, room: int) -> list[Line]:
    half = max(4, (room - 3) // 2)
    columns = [
        [
            crop([(f"#{number} ", "key"), (entry.place, "dim")], half),
            *wrap([(mask(entry.text[:4000]), "")], half),
        ]
        for number, entry in enumerate(problem.entries, 1)
    ]
    return [
        [("", ""), *crop(left or [], half, pad=True), (" │ ", "faint"), *(right or [])]
        for left, right in zip_longest(*columns)
    ]
