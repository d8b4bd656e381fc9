"""Getting about a large memory: folding files, stepping through them, and following links."""

from functools import partial

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present import entries
from memdeck.project.reach import named_in
from memdeck.store.document import Document, Entry
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.popups import Option, Picker
from memdeck.ui.pane_rows import FileRow


def fold(page: MainPage) -> None:
    if (document := page.pane.document) is None:
        raise MemdeckError(_("This pane has no file yet."))
    _set_open(page, [document], is_open=page.pane.entry is None)


def fold_all(page: MainPage) -> None:
    rows = [row for row in page.pane.rows if isinstance(row, FileRow)]
    _set_open(page, [row.document for row in rows], is_open=any(row.is_folded for row in rows))


def _set_open(page: MainPage, documents: list[Document], *, is_open: bool) -> None:
    current = page.pane.document
    page.board.opened |= dict.fromkeys((d.source.path for d in documents), is_open)
    page.rebuild()
    if current:
        page.pane.show_file(current.source)


def next_file(page: MainPage, step: int = 1) -> None:
    sources = [row.document.source for row in page.pane.rows if isinstance(row, FileRow)]
    if (document := page.pane.document) and document.source in sources:
        page.pane.show_file(sources[(sources.index(document.source) + step) % len(sources)])


def previous_file(page: MainPage) -> None:
    next_file(page, -1)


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
