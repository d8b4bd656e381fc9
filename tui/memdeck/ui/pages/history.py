"""Every change with its diff."""

from collections.abc import Sequence
from functools import partial

from memdeck.base.i18n import _
from memdeck.present import changes
from memdeck.present.lines import Line
from memdeck.store.history import Change
from memdeck.ui.pages import saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions


class HistoryPage(Browser[Change]):
    GROUPS = ("moving", "history")
    HINTS = ("revert", "back")

    def items(self) -> Sequence[Change]:
        return self.board.history or ()

    def actions(self) -> Actions:
        return super().actions() | {"revert": self._revert}

    def close(self) -> None:
        self.board.history = None
        super().close()

    def identity(self, item: Change) -> object:
        return item.id

    def nothing(self) -> str:
        return _("No changes yet.")

    def row(self, item: Change, room: int) -> list[Line]:
        *facts, _dot, summary = changes.history_row(item)
        return [facts, [("    ", ""), summary]]

    def describe(self, item: Change, room: int) -> Sequence[Line]:
        self.details.title = [(changes.action_name(item.action), "strong")]
        return list(changes.recorded(item, self.deck))

    async def _revert(self) -> None:
        plan = await self.work(_("Reading history"), partial(self.deck.plan_revert, self.item.id))
        await saving.preview_then_commit(self, _("Take back this one change"), plan)
