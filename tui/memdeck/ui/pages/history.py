"""Undo, redo, and every change with its diff."""

from collections.abc import Sequence

from memdeck.base.i18n import _
from memdeck.present import changes
from memdeck.present.lines import Line
from memdeck.project.preview import Preview
from memdeck.store.history import Change
from memdeck.ui.pages import saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.main import MainPage


async def action_undo(page: MainPage) -> None:
    await saving.write_and_report(page, page.deck.undo, lambda preview: _show(page, preview))


async def action_redo(page: MainPage) -> None:
    await saving.write_and_report(page, page.deck.redo, lambda preview: _show(page, preview))


async def action_history(page: MainPage) -> None:
    await page.open(HistoryPage(_("History")))


def _show(page: MainPage, preview: Preview) -> None:
    if preview.added:
        page.reveal(preview.added[0])


class HistoryPage(Browser[Change]):
    GROUPS = ("moving", "history")
    HINTS = ("revert", "back")

    def items(self) -> Sequence[Change]:
        return self.deck.history()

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

    async def action_revert(self) -> None:
        await saving.preview_then_commit(
            self, _("Take back this one change"), self.deck.plan_revert(self.item.id)
        )
