"""Getting about the list: folding, jumping, following links, filtering, sorting and marking."""

from functools import partial

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present import entries, tallies
from memdeck.present.lines import Line
from memdeck.present.skills import KINDS
from memdeck.project.reach import named_in
from memdeck.store.document import Entry
from memdeck.store.outline import Section, outline_of
from memdeck.store.plan import entries_of
from memdeck.ui import details
from memdeck.ui.boxes.pane import Item
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Question
from memdeck.ui.pages.popups import Dialog, Option, Picker
from memdeck.ui.pane_rows import Foldable, ListingRow
from memdeck.ui.query import Order, Query


def fold(page: MainPage) -> None:
    """Fold or open the row under the cursor. On an entry, fold what holds it."""
    _require_folds(page)
    row = page.pane.current
    item = page.pane.section or page.pane.document
    if isinstance(row, ListingRow):
        item = row.documents[0]
    if item is None:
        raise MemdeckError(_("This pane has no file yet."))
    is_folded = isinstance(row, Foldable) and row.is_folded
    page.fold([item], is_open=is_folded, cursor=item)


def fold_all(page: MainPage) -> None:
    """Open everything if anything is folded. Otherwise fold the sections, or files without any."""
    _require_folds(page)
    pane = page.pane
    is_open = any(row.is_folded for row in pane.rows if isinstance(row, Foldable))
    items: list[Item] = []
    for document in pane.contents.documents:
        if is_open:
            items += [document, *outline_of(document).sections]
        else:
            items += outline_of(document).top.children or [document]
    cursor = pane.item
    if not is_open and pane.document:
        around = outline_of(pane.document).path_to(pane.section) if pane.section else []
        cursor = around[0] if around else pane.document
    page.fold(items, is_open=is_open, cursor=cursor)


def _require_folds(page: MainPage) -> None:
    if page.board.query.narrows or page.board.query.order in (Order.AGE, Order.USE):
        key = page.shell.keymap.label("back")
        raise MemdeckError(_("Nothing folds under this filter. {key} clears it.", key=key))


def next_heading(page: MainPage, step: int = 1) -> None:
    """Jump to the next file or section, and from the last to the first."""
    pane, count = page.pane, len(page.pane.rows)
    start = pane.cursor
    for distance in range(1, count + 1):
        index = (start + step * distance) % count
        if isinstance(pane.rows[index], Foldable):
            pane.go_to(index)  # An open file's row passes the cursor on to the row below.
            if pane.cursor != start:
                pane.scroll_to_cursor()
                return


def previous_heading(page: MainPage) -> None:
    next_heading(page, -1)


async def follow(page: MainPage) -> None:
    entry = page.entry

    def go(target: Entry) -> None:
        page.trail.append(entry)
        page.reveal(target)
        page.say(_("{key} goes back.", key=page.shell.keymap.label("return")), "dim")

    others = (d for d in page.board.view.snapshot if d.entries and d.source != entry.source)
    linked = named_in(entry.text, others)
    if not linked:
        raise MemdeckError(_("This entry links to no memory file."))
    if len(linked) == 1:
        go(linked[0].entries[0])
        return
    options = [
        Option(
            [(d.source.path.name, ""), (f"  {entries.description(d)}", "dim")],
            partial(go, d.entries[0]),
        )
        for d in linked
    ]
    await page.open(Picker(_("Follow"), options))


def come_back(page: MainPage) -> None:
    if not page.trail:
        raise MemdeckError(_("No link was followed."))
    page.reveal(page.trail.pop())


async def show_details(page: MainPage) -> None:
    if (subject := page.subject) is None:
        raise MemdeckError(_("No entry is selected."))
    if isinstance(subject, ListingRow):
        lines = details.of_listing(page.board, subject.documents)
        await page.open(Dialog(_(KINDS[subject.kind]), lines))
        return
    # The keys that the notes offer belong to the page beneath.
    notes = details.notes(subject._replace(keymap=None))
    await page.open(Dialog(details.title(subject), [*details.text(subject), [], *notes]))


def copy(page: MainPage) -> None:
    text = "\n".join(part.text for part in page.selection)
    page.app.copy_to_clipboard(text.encode(errors="replace").decode())
    page.say(_("Copied, if your terminal allows it."))


def sort(page: MainPage) -> None:
    page.set_query(page.board.query.in_next_order(has_chats=page.board.has_chats))
    for line in _cautions(page):
        page.say(*line[0])


async def ask_filter(page: MainPage) -> None:
    def narrow(text: str) -> list[Line]:
        page.set_query(Query(text))
        usage = _(
            "Words, is:left-out, is:ignored, is:pinned, is:new, is:problem, is:instructions, "
            "is:used, is:unused, agent:NAME, file:NAME, older:30d, sort:size, sort:age, sort:use"
        )
        return [*_cautions(page), [(usage, "dim")]]

    def keep(_text: str) -> None:
        page.answered()
        if not page.pane.item:
            page.activate(next((pane for pane in page.panes.values() if pane.item), page.pane))
        for line in _cautions(page):
            page.say(*line[0])

    clear = partial(page.set_query, Query())
    hints = [("Enter", _("Keep the filter"))]
    await page.ask(Question(_("Filter"), keep, page.board.query.text, narrow, clear, hints=hints))


def _cautions(page: MainPage) -> list[Line]:
    """Say why the filter may not show what the person expects."""
    query, facts = page.board.query, page.board.chat_facts
    if query.unknown:
        return [[(_("{terms} is not a filter.", terms=" ".join(query.unknown)), "warn")]]
    if query.asks_about_use and facts is None:
        return [[(_("Reading the chats…"), "warn")]]
    if query.asks_about_use and facts and facts.usage.has_few_chats:
        return [[(tallies.too_few(facts.usage.chats), "warn")]]
    return []


def mark(page: MainPage) -> None:
    """Mark the entry, or all of the section, or take the mark off; then step past it."""
    part, marks = page.part, dict(page.board.marks)
    held = {entry.id: entry for entry in entries_of([part])}
    if held.keys() <= marks.keys():
        marks = {key: entry for key, entry in marks.items() if key not in held}
    else:
        marks |= held
        if isinstance(part, Section):
            page.board.marked_sections.add(part.id)
    page.board.set_marks(marks)
    page.pane.move(1)
    while isinstance(part, Section) and _is_inside(page.pane.item, part):
        before = page.pane.cursor
        page.pane.move(1)
        if page.pane.cursor == before:
            break


def _is_inside(item: Item | None, section: Section) -> bool:
    if not isinstance(item, Entry | Section) or item.source != section.source:
        return False
    return section.start <= item.start < section.end


def mark_range(page: MainPage) -> None:
    page.range_start = None if page.range_start else (page.part, page.board.marks)
    if page.range_start:
        page.moved()
