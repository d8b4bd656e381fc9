"""The lifecycle by hand: PREFETCH, CHECKPOINT, and clearing old sessions."""

import time
from functools import partial

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext, sentences
from memdeck.lifecycle.overview import SessionStatus
from memdeck.present.lines import Line
from memdeck.store.plan import Action, Rewrite
from memdeck.ui.pages import saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Question
from memdeck.ui.pages.popups import Dialog, Option, Picker

_DAY = 86_400


async def prefetch(page: MainPage) -> None:
    def react(text: str) -> list[Line]:
        hits = page.deck.chats.relevant(text.split())
        lines: list[Line] = [
            [(hit.document.source.path.name, "title"), (f"  {hit.reason}", "dim")] for hit in hits
        ]
        return lines or [[(_("No repo file is relevant.") if text.strip() else "", "dim")]]

    async def show(text: str) -> None:
        result = await page.work(
            _("Reading"), partial(page.deck.prefetch, text.split(), dry_run=True)
        )
        if not result.files:
            raise MemdeckError(_("No repo file is relevant."))
        page.answered()
        lines = [[(line, "")] for line in result.text.split("\n")]
        await page.open(Dialog(_("Try a query"), lines))

    await page.ask(
        Question(_("Try a query"), show, "", react, hints=[("Enter", _("Show the text"))])
    )


async def checkpoint(page: MainPage) -> None:
    document = page.pane.document
    under_cursor = (
        s.id
        for s in page.board.sessions
        if document and document.source in (d.source for d in s.documents)
    )
    session = next(under_cursor, None) or next((s.id for s in page.board.sessions), None) or None
    usage = _("SLICE (a piece of work) PHASE (a step of it), then a summary if you like")

    async def take(text: str) -> None:
        slice_name, phase, summary = (*text.split(maxsplit=2), "", "", "")[:3]
        if not phase:
            raise MemdeckError(usage)
        result = await page.work(
            _("Writing"),
            partial(page.deck.checkpoint, slice_name, phase, summary=summary, session=session),
        )
        page.answered()
        await saving.catch_up(page)
        page.say(result.message)

    title = _("Checkpoint of {session}", session=session) if session else _("Take a checkpoint")
    await page.ask(
        Question(title, take, "", lambda _text: [[(usage, "dim")]], hints=[("Enter", _("Write"))])
    )


async def clear_sessions(page: MainPage) -> None:
    sessions = await page.work(_("Reading"), page.deck.chats.sessions)
    statuses = [status for status in sessions if status.id and status.documents]

    def option(label: str, chosen: list[SessionStatus]) -> Option:
        title = ngettext("Clear {n} session?", "Clear {n} sessions?", len(chosen))
        if unextracted := sum(status.findings or 0 for status in chosen):
            title = sentences(title, _("Findings not yet proposed: {count}", count=unextracted))
        plan = page.deck.plan(
            Action.CLEAR, [Rewrite(d, None) for status in chosen for d in status.documents]
        )
        return Option(
            [(label, "")], partial(saving.preview_then_commit, page, title, plan), str(len(chosen))
        )

    def idle(days: int) -> Option:
        old = [status for status in statuses if status.last_active < time.time() - days * _DAY]
        return option(ngettext("Idle for {n} day", "Idle for {n} days", days), old)

    ended = [status for status in statuses if status.session and not status.session.open]
    each = [option(status.id, [status]) for status in statuses]
    await page.open(
        Picker(_("Clear old sessions"), [idle(14), idle(1), option(_("Ended"), ended), *each])
    )
