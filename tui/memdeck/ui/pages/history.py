"""Every change with its diff."""

from collections.abc import Sequence
from functools import partial

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present import changes
from memdeck.present.lines import Line, joined, spread
from memdeck.store.history import Change, Status
from memdeck.store.plan import Action
from memdeck.ui.pages import saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions
from memdeck.ui.pages.popups import Option, Picker


class HistoryPage(Browser[Change]):
    GROUPS = ("moving", "history")
    HINTS = ("revert", "revert_line", "back")

    def __init__(self, *, others_only: bool) -> None:
        super().__init__(_("What changed") if others_only else _("History"))
        self._others_only = others_only

    def items(self) -> Sequence[Change]:
        history, snapshot = self.board.history or (), self.board.view.snapshot
        if not self._others_only:
            return history
        return [c for c in history if not c.is_persons and not c.is_bookkeeping(snapshot)]

    def actions(self) -> Actions:
        return super().actions() | {"revert": self._revert, "revert_line": self._revert_line}

    def close(self) -> None:
        self.board.history = None
        super().close()

    def identity(self, item: Change) -> object:
        return item.id

    def nothing(self) -> str:
        return _("No changes yet.")

    def row(self, item: Change, room: int) -> list[Line]:
        later = (c for c in self.board.history or () if c.status is Status.DONE)
        is_reverted = any(change.settles == item.id for change in later)
        _number, *facts, _dot, summary = changes.history_row(item, is_reverted=is_reverted)
        is_new = (
            item.id > self.board.last_visit
            and not item.is_persons
            and item.action != Action.CHECKOUT
        )
        return [
            spread(facts, changes.line_counts(item), room),
            [("• " if is_new else "  ", "good"), summary],
        ]

    def describe(self, item: Change, room: int) -> Sequence[Line]:
        title: list[Line] = [
            [(changes.action_name(item.action), "strong")],
            [(f"#{item.id}", "dim")],
            [(changes.author(item), "dim")] if item.by else [],
        ]
        self.details.title = joined(title)
        return list(changes.recorded(item, self.deck))

    async def _revert_line(self) -> None:
        parts = await self.work(_("Reading history"), self.item.parts)
        options = [
            Option(changes.part(part), partial(self._revert, n)) for n, part in enumerate(parts)
        ]
        if not options:
            raise MemdeckError(_("Change {id} has no such line.", id=self.item.id))
        await self.open(Picker(_("Take back one line of it"), options))

    async def _revert(self, part: int | None = None) -> None:
        plan = await self.work(
            _("Reading history"), partial(self.deck.plan_revert, self.item.id, part)
        )
        title = _("Take back this one change") if part is None else _("Take back one line of it")
        await saving.preview_then_commit(self, title, plan)
