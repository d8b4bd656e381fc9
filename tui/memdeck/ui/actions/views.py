"""Opening the other pages."""

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.ui.budgets import Budgets
from memdeck.ui.pages.budget import BudgetPage
from memdeck.ui.pages.checks import ChecksPage
from memdeck.ui.pages.help import HelpPage
from memdeck.ui.pages.history import HistoryPage
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Page
from memdeck.ui.pages.prompt import PromptPage
from memdeck.ui.pages.usage import UsagePage


async def show_help(page: Page) -> None:
    await page.open(HelpPage(page.GROUPS))


async def checks(page: MainPage) -> None:
    await page.open(ChecksPage(page.reveal))


async def news(page: MainPage) -> None:
    await page.work(_("Reading history"), page.deck.activity.record_outside_changes)
    await history(page, others_only=True)
    await page.work(_("Reading history"), page.deck.activity.end_visit)
    page.board.news = 0


async def history(page: MainPage, *, others_only: bool = False) -> None:
    page.board.history = await page.work(_("Reading history"), page.deck.history)
    await page.open(HistoryPage(others_only=others_only))


async def prompt(page: MainPage) -> None:
    view, document = page.board.view, page.pane.document
    readers = [*view.receivers(document), document.source.agent] if document else []
    await page.open(PromptPage(next(iter(readers), view.default), page.pane.item))


async def budget(page: MainPage) -> None:
    """Open the budget on the agent that reads the file under the cursor, or else the costliest."""
    budgets = await page.work(_("Working out earlier costs"), lambda: Budgets.work_out(page.deck))
    if not budgets.by_agent:
        raise MemdeckError(_("No agent has received anything here yet."))
    document = page.pane.document
    readers = page.board.view.receivers(document) if document else []
    agent = max(
        budgets.by_agent, key=lambda name: (name in readers, budgets.by_agent[name].today.tokens)
    )
    await page.open(BudgetPage(budgets, agent))


async def usage(page: MainPage) -> None:
    page.shell.background.poke()  # There may be newer chats.
    await page.open(UsagePage(page.reveal))
