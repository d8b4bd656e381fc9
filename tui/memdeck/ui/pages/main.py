"""The main page: four outlines, one pane's list, and the details of what is under the cursor."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.containers import Container

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, sentences
from memdeck.store.document import Entry
from memdeck.store.outline import Section
from memdeck.ui.boxes.pane import Item, Pane, item_of
from memdeck.ui.boxes.pane_set import Layout, PaneSet
from memdeck.ui.pages.page import Actions, Page
from memdeck.ui.pane_rows import Foldable, ListingRow, SectionRow
from memdeck.ui.query import Query
from memdeck.ui.widgets.boxes import DetailsCanvas, Header, Jumped, OutlinesCanvas
from memdeck.ui.widgets.list_box import ListCanvas, Pointed


class _Holder(Container):
    BLANK = True  # Its boxes cover it, so Textual need not paint it on every key.


class MainPage(PaneSet, Page):
    BLANK = True
    GROUPS = ("moving", "panes", "changing", "views")
    FEEDBACK_LINES = 3

    def __init__(self) -> None:
        Page.__init__(self)
        PaneSet.__init__(self, self.board, self.shell.keymap)
        self.trail: list[Entry] = []
        """The entries whose links were followed."""
        self._outlines = OutlinesCanvas(self.outlines)
        self._details = DetailsCanvas(self.details)
        self._list = ListCanvas(lambda: self.pane)
        self._column = _Holder(self._list, self._details, id="column")
        self._told: set[str] = set()
        self._arranged: Layout | None = None
        self._arrange()

    def compose(self) -> ComposeResult:
        yield Header(self.board, self.shell.keymap)
        yield _Holder(self._outlines, self._column, id="body")
        yield self.notes
        yield self.footer

    def on_mount(self) -> None:
        wanted = self.shell.wanted_entry
        entries = self.board.view.entries if wanted else ()
        if entry := next((entry for entry in entries if entry.id == wanted), None):
            self.reveal(entry)
        elif self.deck.project == Path.home().resolve():
            self.app.post_message(events.Key(self.shell.keymap.keys("switch_project")[0], None))
        if parent := self.deck.projects.parent_with_memory():
            message = _(
                "This folder has no memory, but {path} has. Press {key} to open it.",
                path=parent,
                key=self.shell.keymap.label("switch_project"),
            )
            self.say(message, "warn")

    # What is under the cursor

    @property
    def scrolling(self) -> Pane:
        return self.pane

    @property
    def entry(self) -> Entry:
        if self.pane.entry is None:
            raise MemdeckError(_("No entry is selected."))
        return self.pane.entry

    @property
    def part(self) -> Entry | Section:
        """The entry or the section under the cursor."""
        return self.pane.item if isinstance(self.pane.item, Section) else self.entry

    @property
    def selection(self) -> list[Entry | Section]:
        """What an action applies to: all that is marked, or else what is under the cursor."""
        return self.board.marked_parts() or [self.part]

    # Keys

    def actions(self) -> Actions:
        return super().actions() | {
            **{f"pane_{scope}": partial(self.activate, pane) for scope, pane in self.panes.items()},
            "next_pane": partial(self._cycle, 1),
            "previous_pane": partial(self._cycle, -1),
            "zoom": self._zoom,
            "quit": self.app.exit,
        }

    def back(self) -> None:
        if self.board.marks:
            self.range_start = None
            self.board.set_marks({})
        elif self.board.query.text:
            self.set_query(Query())
        elif self._is_zoomed:
            self._zoom()

    def moved(self) -> None:
        if self.range_start is None:
            self._only = (self._list, self._outlines, self._details, self.footer)
            return
        start, earlier_marks = self.range_start
        origin = self.pane.index_of(start, self.pane.rows)
        first, last = sorted((self.pane.cursor if origin is None else origin, self.pane.cursor))
        marks = dict(earlier_marks)
        for row in self.pane.rows[first : last + 1]:
            if isinstance(row, Entry):
                marks[row.id] = row
            elif isinstance(row, SectionRow) and row.is_folded:
                marks |= {entry.id: entry for entry in row.section.entries}
            if isinstance(row, SectionRow):
                self.board.marked_sections.add(row.section.id)
        self.board.set_marks(marks)

    def _cycle(self, step: int) -> None:
        panes = list(self.panes.values())
        self.activate(panes[(panes.index(self.pane) + step) % len(panes)])

    def _zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        self._arrange()

    # The mouse

    def on_pointed(self, message: Pointed) -> None:
        message.prevent_default()
        if self.question is None:
            row = self.pane.rows[message.row] if message.row is not None else None
            is_on_arrow = message.glyph in ("▸", "▾")
            if isinstance(row, Foldable) and (is_on_arrow != message.twice):
                item = row.documents[0] if isinstance(row, ListingRow) else item_of(row)
                if item and not self.board.query.narrows:
                    self.fold([item], is_open=row.is_folded, cursor=item)
            elif message.twice and isinstance(row, Entry):
                self._list.press(self.shell.keymap.keys("edit")[-1])
        self.moved()
        self.redraw()

    def on_jumped(self, message: Jumped) -> None:
        scope, item = message.place
        self.activate(self.panes[scope])
        if item:
            self.reveal(item)
            self.pane.scroll_to_cursor()
        self.redraw()

    def fold(self, items: Sequence[Item], *, is_open: bool, cursor: Item | None) -> None:
        for item in items:
            self.board.set_open(item, is_open)
        self.pane.rebuild()  # The other panes and the outlines hold the same as before.
        if cursor:
            self.pane.select(cursor)

    # Following the board

    def sync(self) -> None:
        if self._inputs() != self._built_from:
            self.rebuild()
        if fresh := [notice for notice in self._notices() if notice not in self._told]:
            self._told.update(fresh)
            self.say(sentences(*fresh), "warn")
        self.outlines.restyle()
        for pane in self.panes.values():
            pane.restyle()
        super().sync()

    def _notices(self) -> list[str]:
        label = self.shell.keymap.label
        notices = self.deck.activity.notices()
        for doubt in self.board.doubts:
            notices.append(
                sentences(doubt.message, _("Press {key} to choose.", key=label("settle")))
            )
        if old := self.board.former_folder:
            notices.append(
                _(
                    "This project seems to have been {path}. "
                    "Press {key} to carry over its history.",
                    path=old,
                    key=label("attach"),
                )
            )
        return notices

    def redraw(self) -> None:
        self._arrange()
        super().redraw()

    # Layout

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        layout = self.lay_out(*self.app.size)
        # Beneath the list, the details give their place to the field and its feedback.
        if self.question and not layout.is_wide:
            layout = layout._replace(details_size=0)
        if layout == self._arranged:
            return
        self._arranged = layout
        self._outlines.display = layout.outlines_width > 0
        self._outlines.styles.width = layout.outlines_width
        self._column.set_class(layout.is_wide, "three-columns")
        self._details.display = layout.details_size > 0
        self._details.styles.width = layout.details_size if layout.is_wide else "1fr"
        self._details.styles.height = "1fr" if layout.is_wide else layout.details_size
