"""Forgetting, moving, sharing, reordering and pinning."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.present.entries import scope_name
from memdeck.present.lines import Line
from memdeck.present.skills import name_of
from memdeck.store.document import Document, Entry, Marks, Source
from memdeck.store.outline import Section
from memdeck.store.plan import Action, Mark, Plan, Remove, Swap, entries_of, moving
from memdeck.text.display import excerpt
from memdeck.ui.details import Subject
from memdeck.ui.pages import forms, saving
from memdeck.ui.pages.checks import ChecksPage
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Question
from memdeck.ui.pages.popups import Choice, Option, Picker

_EXPIRY_DAYS = (1, 7, 30, 90)
_MATCHES_SHOWN = 4
_MATCHES_TRIED = 500


async def forget(page: MainPage) -> None:
    if isinstance(page.pane.item, Document) and not page.board.marks:
        await forget_file(page)
    elif all(part.source.is_listed for part in page.selection):
        await switch(page, may_switch_on=False)
    else:
        await _forget(page, page.selection)


async def _forget(
    page: MainPage, parts: Sequence[Entry | Section], keyword: str = "", *, purge: bool = False
) -> None:
    entries = entries_of(parts)
    title = ngettext("Forget {n} entry?", "Forget {n} entries?", len(entries))
    if len(parts) == 1 and isinstance(parts[0], Section):
        title = _("Forget the section “{title}”?", title=parts[0].title)
    others = []
    if copies := page.deck.plans.linked(entries):
        label = ngettext("With its {n} copy", "With its {n} copies", len(copies))
        with_copies = partial(_forget, page, [*parts, *copies], keyword, purge=purge)
        others.append(Choice(("a",), label, with_copies))
    if not purge:
        purging = partial(_forget, page, parts, keyword, purge=True)
        others.append(Choice(("p",), _("Purge from history too"), purging))
    plan = page.deck.plans.forget(parts, purge=purge, keyword=keyword)
    await saving.preview_then_commit(page, title, plan, lambda _done: page.answered(), others)


async def switch(page: MainPage, *, may_switch_on: bool = True) -> None:
    """Switch off the skills under the cursor or the marks, or on if none of them is listed."""
    view, sources = page.board.view, [part.source for part in page.selection]
    if not all(source.is_listed for source in sources):
        raise MemdeckError(_("Only a skill, a command or a subagent can be switched off."))
    documents = [view.snapshot[source] for source in sources]
    items = [item for document in documents for item in view.listed(document).values()]
    on = may_switch_on and not any(item.is_wanted for item in items)
    plan = await page.work(_("Reading"), partial(page.deck.plans.switch, sources, on=on))
    names = excerpt(", ".join(name_of(view, document) for document in documents))
    title = _("Switch on {names}?", names=names) if on else _("Switch off {names}?", names=names)
    await saving.preview_then_commit(page, title, plan, lambda _done: page.board.set_marks({}))


async def fix(page: MainPage) -> None:
    """Preview the fix for the problem under the cursor, or open the checks if it needs thought."""
    subject = page.subject
    problems = page.board.problems_of(subject.entries) if isinstance(subject, Subject) else []
    if not problems:
        raise MemdeckError(_("No check has found a problem here."))
    problem = problems[0]

    async def preview(choice: int) -> None:
        others = [
            Choice((str(number + 1),), other.label, partial(preview, number))
            for number, other in enumerate(problem.fixes)
            if number != choice
        ]
        plan = page.deck.plan_fix(problem, choice)
        await saving.preview_then_commit(page, problem.fixes[choice].label, plan, None, others)

    needs_thought = problem.kind.compares_entries or any(each.purge for each in problem.fixes)
    if problem.fixes and not needs_thought:
        await preview(0)
    else:
        await page.open(ChecksPage(page.reveal, problem))


async def share(page: MainPage) -> None:
    plan = await page.work(_("Reading"), partial(page.deck.plans.share, page.part))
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
    parts = page.selection
    origin = parts[0].source

    async def preview(target: Source, *, copy: bool = False) -> None:
        moves = tuple(moving(part, target, copy) for part in parts if part.source != target)
        if copy:
            title = _("Copy to {file}?", file=target.name)
            await saving.preview_then_commit(page, title, Plan(Action.COPY, moves))
        else:
            title = _("Move to {file}?", file=target.name)
            instead = Choice(("c", "tab"), _("Copy instead"), partial(preview, target, copy=True))
            await saving.preview_then_commit(page, title, Plan(Action.MOVE, moves), None, [instead])

    async def to_pages() -> None:
        title = _("Move to {file}?", file=names)
        await saving.preview_then_commit(page, title, page.deck.room.to_pages(sections))

    sections = [part for part in parts if isinstance(part, Section)]
    pages = page.deck.room.pages_for(sections) if len(sections) == len(parts) else []
    names = excerpt(", ".join(each.name for each in pages))
    first = [Option([(names, "")], to_pages, _("A linked page"))] if pages else []
    topic = parts[0].title if isinstance(parts[0], Section) else ""
    await forms.pick_file(page, _("Move or copy to"), origin, preview, topic, first)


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
    entries = entries_of(page.selection) or [page.entry]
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
