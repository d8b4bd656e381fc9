"""Lets the person choose a model, and see the requests before they are sent."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from memdeck.base import system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, sentences
from memdeck.checks.problem import ProblemKind
from memdeck.model.consultation import Consultation
from memdeck.model.routes import Route, found_routes
from memdeck.present import consultations
from memdeck.present.lines import Line
from memdeck.store.settings import read_model
from memdeck.ui.pages import saving
from memdeck.ui.pages.page import Page, Question
from memdeck.ui.pages.popups import Choice, Dialog, Option, Picker
from memdeck.ui.pages.review import ReviewPage
from memdeck.ui.updates import Checked

_USUAL_SERVER = "http://localhost:11434/v1 "


def route_of(page: Page) -> Route | None:
    """Return the route, or `None` if its setting is missing or bad. Choosing again repairs both."""
    try:
        return page.deck.model.route()
    except MemdeckError:
        return None


async def tidy(page: Page) -> None:
    async def send(consultation: Consultation[Any]) -> None:
        found = await page.work(_("Asking the model"), partial(page.deck.model.tidy, consultation))
        await saving.catch_up(page)
        if found:
            await page.open(ReviewPage())
        else:
            page.say(_("The model has nothing to propose."), "dim")

    await offer(
        page,
        page.deck.model.prepare_tidy,
        _("The memory that always loads, less entries that hold a secret:"),
        send,
    )


async def verify(page: Page) -> None:
    async def send(consultation: Consultation[Any]) -> None:
        try:
            asking = partial(page.deck.model.check, consultation)
            notices = await page.work(_("Asking the model"), asking)
        finally:
            page.shell.background.poke()  # After a failure or Esc, the findings so far are listed.
        problems = await page.work(_("Checking…"), page.deck.check)
        page.shell.sync(Checked(problems))
        rows = [row for row, problem in enumerate(problems) if problem.kind is ProblemKind.WRONG]
        if rows:
            await page.perform("top")
            page.move(rows[0])
        outcome = _("Entries that the code contradicts: {count}.", count=len(rows))
        page.say(sentences(outcome, *notices), "warn" if notices else "good")

    await offer(
        page,
        page.deck.model.prepare_check,
        _("The first requests are below. Later ones add the code that the model asks to see."),
        send,
    )


async def offer(
    page: Page,
    prepare: Callable[[], Consultation[Any]],
    what: str,
    send: Callable[[Consultation[Any]], Awaitable[None]],
) -> None:
    """Show the requests that `prepare` makes and `what` describes, and `send` them on a yes."""
    if not route_of(page):
        await choose_model(page, partial(offer, page, prepare, what, send))
        return
    consultation = await page.work(_("Reading"), prepare)
    summary = await page.work(_("Reading"), partial(consultations.summary, page.deck, consultation))
    if not consultation.batches:
        page.say(summary, "dim")
        return
    warnings: list[Line] = [[(text, "warn")] for text in consultations.warnings(consultation)]
    lines: list[Line] = [
        [(summary, "strong")],
        *warnings,
        [(what, "")],
        [],
        *consultations.requests(consultation),
    ]
    yes = Choice(("y",), _("Send"), partial(send, consultation))
    await page.open(Dialog(_("Send this to a model?"), lines, [yes]))


async def choose_model(page: Page, then: Callable[[], Awaitable[None]]) -> None:
    """Offer the routes, save the chosen one in the settings, and go on with `then`."""

    async def choose(table: dict[str, object]) -> None:
        await page.work(_("Writing"), partial(page.deck.setup.save_setting, "model", table))
        page.answered()
        await then()

    async def server(text: str) -> None:
        table: dict[str, object] = dict(
            zip(("url", "name", "key_variable"), text.split(), strict=False)
        )
        if not read_model(table):
            raise MemdeckError(server_usage)
        await choose(table)

    async def command(text: str) -> None:
        try:
            words = system.split_command(text)
        except ValueError:
            words = []
        table: dict[str, object] = {"command": words}
        if not read_model(table):
            raise MemdeckError(command_usage)
        await choose(table)

    server_usage = _("URL MODEL, then the variable that holds its key, if it needs one")
    command_usage = _("A command that reads a request on stdin, and prints the answer")
    questions = [
        Question(
            _("An OpenAI-compatible server"),
            server,
            _USUAL_SERVER,
            lambda _text: [[(server_usage, "dim")]],
        ),
        Question(_("Any command"), command, "", lambda _text: [[(command_usage, "dim")]]),
    ]
    options = [
        Option([(Route(found).recipient, "")], partial(choose, {"agent": found.agent}))
        for found in found_routes()
    ]
    for question in questions:
        options.append(Option([(f"{question.title}…", "")], partial(page.ask, question)))
    await page.open(Picker(_("Choose a model"), options))
