"""EXTRACT on the screen: from notes and chats, by rules or by a model."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from memdeck.agents.transcripts import Chat
from memdeck.base import jobs
from memdeck.base.i18n import _, sentences
from memdeck.lifecycle.extraction.extract import Extracted
from memdeck.lifecycle.sessions import FINDINGS
from memdeck.model.consultation import Consultation
from memdeck.ui.actions import consulting
from memdeck.ui.pages import saving
from memdeck.ui.pages.page import Page
from memdeck.ui.pages.popups import Choice, Dialog, Option, Picker
from memdeck.ui.pages.review import RejectedPage, ReviewPage

_DAYS_OFFERED = (1, 7, 30)


async def review(page: Page) -> None:
    """Open review if proposals wait. Otherwise, and inside review, ask where to look for some."""
    if page.board.proposals and not isinstance(page, ReviewPage):
        await _extract(page)
    else:
        await _offer_chats(page)


async def rejected(page: Page) -> None:
    proposals = await page.work(_("Reading"), page.deck.review.rejected)
    if proposals:
        await page.open(RejectedPage(proposals))
    else:
        page.say(_("Nothing has been rejected."), "dim")


async def _offer_chats(page: Page, days: int | None = None) -> None:
    """List the ways to extract from the newest chats, or from all those of the last days."""
    chats = page.deck.chats

    def read() -> tuple[list[Chat], dict[int, list[Chat]]]:
        return chats.recent(connected=True), {n: chats.of_last_days(n) for n in _DAYS_OFFERED}

    newest, by_days = await page.work(_("Reading chats"), read)
    if not newest:
        await _extract(page)
        return
    chosen = by_days[days] if days else newest
    # Hooks have read a connected agent's chats by the rules already.
    unread = [chat for chat in reversed(chosen) if chat.agent not in page.board.view.connected]
    options = _model_options(page, chosen[::-1] if days else ())
    notes = Option(
        [(_("Review session notes and what is waiting"), "strong")], partial(_extract, page)
    )
    if unread:
        label = _("Extract from all these chats")
        everything = Option([(label, "strong")], partial(_extract, page, unread), str(len(unread)))
        options = [everything, *options, notes]
    else:
        options = [notes, *options]
    if not days:
        options += _limits(page, by_days, len(newest))
    keys = {chat.key for chat in unread}
    options += [_chat_option(page, chat) for chat in newest if chat.key in keys]
    await page.open(Picker(_period(days) if days else _("Extract from"), options))


def _limits(page: Page, by_days: Mapping[int, Sequence[Chat]], listed: int) -> Iterator[Option]:
    """Yield an option for each period that holds other chats than those already on offer."""
    counts = {0, listed}
    for days, chats in by_days.items():
        if len(chats) not in counts:
            counts.add(len(chats))
            limit = partial(_offer_chats, page, days)
            yield Option([(f"{_period(days)}…", "accent")], limit, str(len(chats)))


def _period(days: int) -> str:
    if days == 1:
        return _("Only the last 24 hours")
    return _("Only the last {count} days", count=days)


def _chat_option(page: Page, chat: Chat) -> Option:
    when = time.strftime("%m-%d %H:%M", time.localtime(chat.modified))
    note = f"{page.deck.agents.get(chat.agent).title} {when}"
    return Option([(chat.title or chat.id, "")], partial(_extract, page, [chat]), note)


async def _extract(page: Page, transcripts: Sequence[Chat] = (), *, force: bool = False) -> None:
    run = partial(page.deck.extract, transcripts=transcripts, force=force, progress=jobs.report)
    await _conclude(page, await page.work(_("Reading chats"), run))


async def _conclude(page: Page, result: Extracted) -> None:
    await saving.catch_up(page)
    if not page.board.proposals and 0 < result.findings < FINDINGS:
        force = Choice(
            ("f", "insert"), _("Propose them anyway"), partial(_extract, page, force=True)
        )
        await page.open(Dialog(_("Review"), [[(result.message, "")]], [force]))
    elif isinstance(page, ReviewPage):
        page.say(result.message, "dim")
    elif page.board.proposals or page.board.maybe:
        await page.open(opened := ReviewPage())
        if result.skipped or result.notices or result.findings != len(result.proposals):
            opened.say(result.message, "dim")
    else:
        page.say(sentences(_("Nothing is waiting for review."), result.message), "dim")


def _model_options(page: Page, chats: Sequence[Chat]) -> list[Option]:
    """Offer to send these chats to a model or, if none is given, the newest unread ones."""

    async def send(consultation: Consultation[Any]) -> None:
        run = partial(page.deck.model.extract, consultation, force=True)
        await _conclude(page, await page.work(_("Asking the model"), run))

    what = _("Your own messages, failed commands and some of your memory, with secrets masked:")
    ask = partial(
        consulting.offer, page, partial(page.deck.model.prepare_extract, chats), what, send
    )
    if not (route := consulting.route_of(page)):
        return [Option([(_("Ask a model, which finds far more…"), "strong")], ask)]
    return [
        Option([(_("Ask the model…"), "strong")], ask, route.recipient),
        Option([(_("Choose another model…"), "")], partial(consulting.choose_model, page, ask)),
    ]
