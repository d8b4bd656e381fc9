"""Opens the page that makes room, and has a model rank its sections."""

from functools import partial

from memdeck.base.i18n import _
from memdeck.checks.fit.candidate import Candidate, Goal
from memdeck.model.consultation import Consultation
from memdeck.ui.actions import consulting
from memdeck.ui.pages.fit import FitPage
from memdeck.ui.pages.page import Page


async def fit(page: Page) -> None:
    """Open the page with as much ticked as it takes to be within every limit."""
    title = _("Make room")
    fitting = await page.work(title, page.deck.room.fitting)
    candidates = await page.work(title, fitting.candidates)
    chosen = await page.work(title, partial(fitting.choose, Goal(instructions=True)))
    await page.open(FitPage(fitting, candidates, chosen))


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
