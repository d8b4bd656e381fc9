"""EXTRACT on the screen: from notes and chats, by rules or by a model."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from memdeck.agents.transcripts import Chat
from memdeck.base import jobs
from memdeck.base.i18n import _
from memdeck.lifecycle.extraction.extract import Extracted
from memdeck.lifecycle.sessions import FINDINGS
from memdeck.model.consultation import Consultation
from memdeck.present.lines import Line
from memdeck.ui.actions import consulting
from memdeck.ui.pages import saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.popups import Choice, Dialog, Option, Picker
from memdeck.ui.pages.review import ReviewPage


async def review(page: MainPage) -> None:
    deck = page.deck
    everyones = await page.work(_("Reading chats"), partial(deck.chats.recent, connected=True))
    if not everyones:
        await _extract(page)
        return
    chats = [chat for chat in everyones if chat.agent not in page.board.view.connected]
    waiting = len(page.board.proposals)

    def strong(label: str, *chosen: Chat, count: int) -> Option:
        return Option([(label, "strong")], partial(_extract, page, chosen), str(count or ""))

    options = [strong(_("Review session notes and what is waiting"), count=waiting)]
    if chats:
        all_chats = strong(_("Extract from all these chats"), *reversed(chats), count=len(chats))
        options.insert(bool(waiting), all_chats)
    options[1:1] = _model_options(page)
    for chat in chats:
        when = time.strftime("%m-%d %H:%M", time.localtime(chat.modified))
        note = f"{deck.agents.get(chat.agent).title} {when}"
        label: Line = [(chat.title or chat.id, "")]
        options.append(Option(label, partial(_extract, page, [chat]), note))
    await page.open(Picker(_("Extract from"), options))


async def _extract(
    page: MainPage, transcripts: Sequence[Chat] = (), *, force: bool = False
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
        if result.skipped or result.notices or result.findings != len(result.proposals):
            opened.say(result.message, "dim")
    else:
        page.say(f"{_('Nothing is waiting for review.')} {result.message}", "dim")


def _model_options(page: MainPage) -> list[Option]:
    async def send(consultation: Consultation[Any]) -> None:
        run = partial(page.deck.model.extract, consultation, force=True)
        await _conclude(page, await page.work(_("Asking the model"), run))

    what = _("Your own messages, failed commands and some of your memory, with secrets masked:")
    ask = partial(consulting.offer, page, page.deck.model.prepare_extract, what, send)
    if not (route := consulting.route_of(page)):
        return [Option([(_("Ask a model, which finds far more…"), "strong")], ask)]
    return [
        Option([(_("Ask the model…"), "strong")], ask, route.recipient),
        Option([(_("Choose another model…"), "")], partial(consulting.choose_model, page, ask)),
    ]
