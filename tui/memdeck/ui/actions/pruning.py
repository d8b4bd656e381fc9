"""Forgetting, moving, sharing, reordering and pinning."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.present.entries import scope_name
from memdeck.present.lines import Line
from memdeck.project.preview import Preview
from memdeck.store.document import Entry, Marks, Source
from memdeck.store.plan import Action, Mark, Move, Plan, Remove, Swap
from memdeck.text.display import excerpt
from memdeck.ui.pages import forms, saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Question
from memdeck.ui.pages.popups import Choice, Option, Picker

_EXPIRY_DAYS = (1, 7, 30, 90)
_MATCHES_SHOWN = 4
_MATCHES_TRIED = 500


async def forget(page: MainPage) -> None:
    await _forget(page, page.selection)


async def _forget(
    page: MainPage, entries: Sequence[Entry], keyword: str = "", *, purge: bool = False
) -> None:
    def forgotten(_preview: Preview) -> None:
        page.answered()

    title = ngettext("Forget {n} entry?", "Forget {n} entries?", len(entries))
    erase = Choice(
        ("p",), _("Purge from history too"), partial(_forget, page, entries, keyword, purge=True)
    )
    plan = page.deck.plans.forget(entries, purge=purge, keyword=keyword)
    others = [] if purge else [erase]
    if copies := page.deck.plans.linked(entries):
        label = ngettext("With its {n} copy", "With its {n} copies", len(copies))
        others.insert(
            0,
            Choice(
                ("a",), label, partial(_forget, page, [*entries, *copies], keyword, purge=purge)
            ),
        )
    await saving.preview_then_commit(page, title, plan, forgotten, others)


async def share(page: MainPage) -> None:
    plan = await page.work(_("Reading"), partial(page.deck.plans.share, page.entry))
    if not plan.intents:
        raise MemdeckError(_("No other agent in use here lacks it, and has a file for it."))
    await saving.preview_then_commit(page, _("Share it with the other agents?"), plan)


async def forget_file(page: MainPage) -> None:
    if (document := page.pane.document) is None:
        raise MemdeckError(_("This pane has no file yet."))
    title = _("Forget all of {file}?", file=document.source.name)
    purging = partial(
        saving.preview_then_commit, page, title, page.deck.plans.forget_file(document, purge=True)
    )
    erase = Choice(("p",), _("Purge from history too"), purging)
    await saving.preview_then_commit(
        page, title, page.deck.plans.forget_file(document), None, [erase]
    )


async def forget_keyword(page: MainPage, everywhere: bool = False, text: str = "") -> None:
    agent = page.deck.agents.get().title
    await page.ask(
        Question(
            _("Forget by keyword, in every file")
            if everywhere
            else _("Forget by keyword, in {agent}", agent=agent),
            partial(forget_matching, page, everywhere=everywhere),
            text,
            partial(matches, page, everywhere=everywhere),
            tab=lambda: forget_keyword(page, not everywhere, page.typed),
            hints=[("Enter", _("Preview")), ("Tab", agent if everywhere else _("Every file"))],
        )
    )


def matches(page: MainPage, keyword: str, *, everywhere: bool) -> list[Line]:
    board = page.board
    found = (
        page.deck.files.matching(board.view, keyword, everywhere=everywhere)
        if keyword.strip()
        else []
    )
    tried = tuple(map(Remove, found)) if len(found) <= _MATCHES_TRIED else ()
    board.try_out(Plan(Action.FORGET, tried))
    if not keyword.strip():
        return []
    count: Line = [
        (
            ngettext("{n} entry matches.", "{n} entries match.", len(found)),
            "warn" if found else "dim",
        )
    ]
    listed = found[:_MATCHES_SHOWN]
    return [
        count,
        *([(f"[{scope_name(e.source)}] ", "dim"), (excerpt(e.text, 34), "")] for e in listed),
    ]


async def forget_matching(page: MainPage, keyword: str, *, everywhere: bool) -> None:
    if not (found := page.deck.files.matching(page.board.view, keyword, everywhere=everywhere)):
        raise MemdeckError(ngettext("{n} entry matches.", "{n} entries match.", 0))
    await _forget(page, found, keyword)


async def move(page: MainPage) -> None:
    entries = page.selection

    async def preview(target: Source, *, copy: bool = False) -> None:
        moves = [Move(entry, target, copy) for entry in entries if entry.source != target]
        title = (
            _("Copy to {file}?", file=target.name)
            if copy
            else _("Move to {file}?", file=target.name)
        )
        instead = (
            []
            if copy
            else [Choice(("c", "tab"), _("Copy instead"), partial(preview, target, copy=True))]
        )
        await saving.preview_then_commit(
            page, title, page.deck.plan(Action.COPY if copy else Action.MOVE, moves), None, instead
        )

    await forms.pick_file(page, _("Move or copy to"), entries[0].source, preview)


async def shift_down(page: MainPage, step: int = 1) -> None:
    entry = page.entry
    siblings = page.board.view.snapshot[entry.source].entries
    at = entry.position + step
    if not 0 <= at < len(siblings) or siblings[at].heading != entry.heading:
        raise MemdeckError(_("It is at the edge of its file or section."))
    await saving.commit(page, Plan(Action.REORDER, (Swap(entry, siblings[at]),)))


async def shift_up(page: MainPage) -> None:
    await shift_down(page, -1)


async def pin(page: MainPage) -> None:
    entries = page.selection
    if not all(page.board.view.loads[entry.source.agent].has_marks for entry in entries):
        raise MemdeckError(
            _("Only memory under atomcode_rules 5.2 has pins. If you run those, set that.")
        )

    def option(label: str, change: Callable[[Marks], Marks]) -> Option:
        plan = Plan(
            Action.MARK,
            tuple(Mark(entry, change(entry.marks), datetime.now(UTC)) for entry in entries),
        )
        return Option([(label, "")], partial(saving.preview_then_commit, page, label, plan))

    def expiring(days: int) -> Option:
        time = datetime.now(UTC) + timedelta(days)
        return option(
            ngettext("Expire in {n} day", "Expire in {n} days", days),
            lambda m: m._replace(expires=time),
        )

    now = entries[0].marks
    options = [
        option(_("Unpin") if now.pinned else _("Pin"), lambda m: m._replace(pinned=not now.pinned)),
        option(
            _("Restore") if now.retired else _("Retire"),
            lambda m: m._replace(retired=not now.retired),
        ),
        *map(expiring, _EXPIRY_DAYS),
        *([option(_("Never expire"), lambda m: m._replace(expires=None))] if now.expires else []),
    ]
    await page.open(Picker(_("Pin, expire or retire"), options))
