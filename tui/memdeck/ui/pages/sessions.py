"""The lifecycle by hand: EXTRACT, PREFETCH, CHECKPOINT, and clearing old sessions."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.lifecycle.extraction.extract import Extracted
from memdeck.lifecycle.overview import SessionStatus
from memdeck.lifecycle.sessions import FINDINGS
from memdeck.present import meters
from memdeck.present.lines import Line
from memdeck.store.plan import Action, Rewrite
from memdeck.ui.background import Learned
from memdeck.ui.pages import saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Question
from memdeck.ui.pages.popups import Choice, Dialog, Option, Picker
from memdeck.ui.pages.review import ReviewPage

_DAY = 86_400


async def action_review(page: MainPage) -> None:
    chats = await asyncio.to_thread(page.deck.chats)
    if not chats:
        await _extract(page)
        return
    waiting = len(page.board.proposals)
    options = [
        Option(
            [(_("Review session notes and what is waiting"), "strong")],
            partial(_extract, page),
            str(waiting or ""),
        ),
        Option(
            [(_("Extract from all these chats"), "strong")],
            partial(_read, page, [chat.path for chat in reversed(chats)]),
            str(len(chats)),
        ),
    ]
    for chat in chats:
        when = time.strftime("%m-%d %H:%M", time.localtime(chat.modified))
        note = f"{page.deck.agent(chat.agent).title} {when}"
        options.append(
            Option([(chat.title or chat.path.stem, "")], partial(_read, page, [chat.path]), note)
        )
    await page.open(Picker(_("Extract from"), options if waiting else [*options[1:], options[0]]))


class _Reading(Dialog):
    """Progress on a long transcript. Closing it stops the reading, and nothing is queued."""

    def __init__(self) -> None:
        super().__init__(_("Reading chats"), [])
        self.share = 0.0
        self.stopped = False

    def sync(self) -> None:
        line: Line = [*meters.bar(round(self.share * 100), 100, 30), (f" {self.share:.0%}", "")]
        self.reader.show(lambda _room: [line])
        self.reader.refresh(layout=True)
        super().sync()

    def close(self) -> None:
        self.stopped = True
        super().close()

    async def action_help(self) -> None:
        """It must stay on top, to be closed when the reading ends."""


async def _read(page: MainPage, transcripts: Sequence[Path]) -> None:
    dialog = _Reading()

    def progress(share: float) -> None:
        if dialog.stopped or not page.app.is_running:
            raise MemdeckError(_("Stopped."))
        if share - dialog.share >= 0.01:
            dialog.share = share
            page.app.post_message(Learned())

    async def finish(outcome: Extracted | MemdeckError) -> None:
        if dialog.stopped:
            return
        dialog.close()
        if isinstance(outcome, MemdeckError):
            page.say(str(outcome), "bad")
        else:
            await _conclude(page, outcome)
        page.memdeck.sync()

    def work() -> None:
        try:
            page.app.call_later(
                finish, page.deck.extract(transcripts=transcripts, progress=progress)
            )
        except MemdeckError as error:
            page.app.call_later(finish, error)

    await page.open(dialog)
    page.run_worker(work, thread=True)


async def _extract(page: MainPage, *, force: bool = False) -> None:
    await _conclude(page, await asyncio.to_thread(page.deck.extract, force=force))


async def _conclude(page: MainPage, result: Extracted) -> None:
    page.board.proposals = page.deck.proposals()
    page.memdeck.background.poke()
    if page.board.proposals:
        await page.open(review := ReviewPage())
        if result.skipped or result.findings != len(result.proposals):
            review.say(result.message, "dim")
    elif 0 < result.findings < FINDINGS:
        force = Choice(
            ("f", "insert"), _("Propose them anyway"), partial(_extract, page, force=True)
        )
        await page.open(Dialog("EXTRACT", [[(result.message, "")]], [force]))
    else:
        page.say(f"{_('Nothing is waiting for review.')} {result.message}", "dim")


async def action_prefetch(page: MainPage) -> None:
    def react(text: str) -> list[Line]:
        hits = page.deck.relevant(text.split())
        lines: list[Line] = [
            [(hit.document.source.path.name, "title"), (f"  {hit.reason}", "dim")] for hit in hits
        ]
        return lines or [[(_("No repo file is relevant.") if text.strip() else "", "dim")]]

    async def show(text: str) -> None:
        result = page.deck.prefetch(text.split(), dry_run=True)
        if not result.files:
            raise MemdeckError(_("No repo file is relevant."))
        page.answered()
        await page.open(Dialog("PREFETCH", [[(line, "")] for line in result.text.split("\n")]))

    await page.ask(
        Question(_("Try a PREFETCH query"), show, "", react, hints=[("Enter", _("Show the text"))])
    )


async def action_checkpoint(page: MainPage) -> None:
    document = page.pane.document
    under_cursor = (
        s.id
        for s in page.board.sessions
        if document and document.source in (d.source for d in s.documents)
    )
    session = next(under_cursor, None) or next((s.id for s in page.board.sessions), None) or None
    usage = _("SLICE PHASE, then a summary if you like")

    async def take(text: str) -> None:
        slice_name, phase, summary = (*text.split(maxsplit=2), "", "", "")[:3]
        if not phase:
            raise MemdeckError(usage)
        result = await asyncio.to_thread(
            page.deck.checkpoint, slice_name, phase, summary=summary, session=session
        )
        page.answered()
        page.deck.refresh()
        page.memdeck.sync()
        page.say(result.message)

    title = _("Checkpoint of {session}", session=session) if session else _("Take a checkpoint")
    await page.ask(
        Question(title, take, "", lambda _text: [[(usage, "dim")]], hints=[("Enter", _("Write"))])
    )


async def action_clear_sessions(page: MainPage) -> None:
    statuses = [status for status in page.deck.sessions() if status.id and status.documents]

    def option(label: str, chosen: list[SessionStatus]) -> Option:
        title = ngettext("Clear {n} session?", "Clear {n} sessions?", len(chosen))
        if unextracted := sum(status.findings or 0 for status in chosen):
            title += " " + _("Findings not yet proposed: {count}", count=unextracted)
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
