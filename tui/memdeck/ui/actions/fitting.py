"""Opens the page that makes room, and has a model rank its sections."""

from functools import partial

from memdeck.agents.load import Fate
from memdeck.base.i18n import _
from memdeck.checks.fit.candidate import Candidate, Goal
from memdeck.model.consultation import Consultation
from memdeck.ui.actions import consulting
from memdeck.ui.pages.fit import FitPage
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Page


async def fit(page: Page) -> None:
    """Open the page with as much ticked as it takes to be within every limit."""
    title = _("Make room")
    fitting = await page.work(title, page.deck.room.fitting)
    candidates = await page.work(title, fitting.candidates)
    goal = Goal(instructions=True, keep=_wanted_back(page))
    chosen = await page.work(title, partial(fitting.choose, goal))
    await page.open(FitPage(fitting, candidates, chosen))


def _wanted_back(page: Page) -> frozenset[str]:
    """Return the ids of the left-out entries that are marked, or else of the one at the cursor."""
    if not isinstance(page, MainPage):
        return frozenset()
    entries = list(page.board.marks.values())
    if not entries and page.pane.entry:
        entries = [page.pane.entry]
    view = page.board.view
    return frozenset(entry.id for entry in entries if view.verdict(entry).fate is Fate.LEFT_OUT)


async def rank(page: Page) -> None:
    if not isinstance(page, FitPage):
        return
    deck, fitting = page.deck, page.fitting

    async def send(consultation: Consultation[Candidate]) -> None:
        consult = partial(deck.room.consult, fitting, consultation)
        await page.choose(await page.work(_("Asking the model"), consult))

    await consulting.offer(
        page,
        lambda: deck.room.prepare(fitting, deck.model.route()),
        _("The sections of instruction files that could move, with secrets masked:"),
        send,
    )
