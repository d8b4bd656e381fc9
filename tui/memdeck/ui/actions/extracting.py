"""EXTRACT on the screen: from notes and chats, by rules or by a model."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from memdeck.base import jobs, system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.lifecycle.extraction.batches import Consultation
from memdeck.lifecycle.extraction.extract import Extracted
from memdeck.lifecycle.sessions import FINDINGS
from memdeck.model.routes import Route, found_routes
from memdeck.present import consultations
from memdeck.present.lines import Line
from memdeck.store.settings import read_model
from memdeck.ui.pages import saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Question
from memdeck.ui.pages.popups import Choice, Dialog, Option, Picker
from memdeck.ui.pages.review import ReviewPage

_USUAL_SERVER = "http://localhost:11434/v1 "


async def review(page: MainPage) -> None:
    deck = page.deck
    everyones = await page.work(_("Reading chats"), partial(deck.chats, connected=True))
    if not everyones:
        await _extract(page)
        return
    chats = [chat for chat in everyones if chat.agent not in page.board.view.connected]
    waiting = len(page.board.proposals)

    def strong(label: str, *paths: Path, count: int) -> Option:
        return Option([(label, "strong")], partial(_extract, page, paths), str(count or ""))

    options = [strong(_("Review session notes and what is waiting"), count=waiting)]
    if chats:
        paths = (chat.path for chat in reversed(chats))
        all_chats = strong(_("Extract from all these chats"), *paths, count=len(chats))
        options.insert(bool(waiting), all_chats)
    options[1:1] = _model_options(page)
    for chat in chats:
        when = time.strftime("%m-%d %H:%M", time.localtime(chat.modified))
        note = f"{deck.agent(chat.agent).title} {when}"
        label: Line = [(chat.title or chat.path.stem, "")]
        options.append(Option(label, partial(_extract, page, [chat.path]), note))
    await page.open(Picker(_("Extract from"), options))


async def _extract(
    page: MainPage, transcripts: Sequence[Path] = (), *, force: bool = False
) -> None:
    run = partial(page.deck.extract, transcripts=transcripts, force=force, progress=jobs.report)
    await _conclude(page, await page.work(_("Reading chats"), run))


async def _conclude(page: MainPage, result: Extracted) -> None:
    await saving.catch_up(page)
    if not page.board.proposals and 0 < result.findings < FINDINGS:
        force = Choice(
            ("f", "insert"), _("Propose them anyway"), partial(_extract, page, force=True)
        )
        await page.open(Dialog("EXTRACT", [[(result.message, "")]], [force]))
    elif page.board.proposals or page.board.maybe:
        await page.open(opened := ReviewPage())
        if result.skipped or result.findings != len(result.proposals):
            opened.say(result.message, "dim")
    else:
        page.say(f"{_('Nothing is waiting for review.')} {result.message}", "dim")


def _model_options(page: MainPage) -> list[Option]:
    choose = partial(_choose_model, page)
    try:
        route = page.deck.route()
    except MemdeckError:
        route = None  # Choosing again repairs the setting.
    if not route:
        return [Option([(_("Ask a model, which finds far more…"), "strong")], choose)]
    ask = Option([(_("Ask the model…"), "strong")], partial(_offer, page), route.recipient)
    return [ask, Option([(_("Choose another model…"), "")], choose)]


async def _choose_model(page: MainPage) -> None:
    async def choose(table: dict[str, object]) -> None:
        await page.work(_("Writing"), partial(page.deck.save_setting, "model", table))
        page.answered()
        await _offer(page)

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
        if not read_model(table := dict[str, object](command=words)):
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
        *(
            Option([(Route(found).recipient, "")], partial(choose, {"agent": found.agent}))
            for found in found_routes()
        ),
        *(Option([(f"{q.title}…", "")], partial(page.ask, q)) for q in questions),
    ]
    await page.open(Picker(_("Choose a model"), options))


async def _offer(page: MainPage) -> None:
    def prepare() -> tuple[Consultation, str]:
        consultation = page.deck.consultation()
        return consultation, consultations.summary(page.deck, consultation)

    consultation, summary = await page.work(_("Reading chats"), prepare)
    if not consultation.batches:
        page.say(summary, "dim")
        return
    what = _("Your own messages, failed commands and some of your memory, with secrets masked:")
    lines: list[Line] = [
        [(summary, "strong")],
        [(what, "")],
        [],
        *consultations.requests(consultation),
    ]
    send = Choice(("y",), _("Send"), partial(_consult, page, consultation))
    await page.open(Dialog(_("Send this to a model?"), lines, [send]))


async def _consult(page: MainPage, consultation: Consultation) -> None:
    run = partial(page.deck.consult, consultation, force=True)
    await _conclude(page, await page.work(_("Asking the model"), run))
