"""The list of one pane's files, sections and entries."""

from __future__ import annotations

from collections.abc import Sequence

from memdeck.base.i18n import _, later
from memdeck.present.lines import Line, joined
from memdeck.store.document import Document, Entry, Scope
from memdeck.store.outline import Section, outline_of
from memdeck.ui.board import Board
from memdeck.ui.boxes.row_lines import RowLines
from memdeck.ui.boxes.row_list import RowList
from memdeck.ui.keys import Keymap
from memdeck.ui.pane_rows import (
    NAMES,
    Contents,
    FileRow,
    ListingRow,
    Row,
    SectionRow,
    contents,
    is_selectable,
)
from memdeck.ui.query import Order

Item = Entry | Section | Document

_ORDERS = {
    Order.SIZE: later("costliest first"),
    Order.AGE: later("oldest first"),
    Order.USE: later("least used first"),
}


class Pane(RowList[Row]):
    def __init__(self, board: Board, scope: Scope, keymap: Keymap) -> None:
        super().__init__(self._lines, selectable=is_selectable)
        self.board, self.scope, self._keymap = board, scope, keymap
        self.contents = Contents([], [], 0)
        self.most_lines = 1
        """How many lines an entry may wrap to."""
        self.stands_alone = False
        """Whether the outlines are hidden, so that its title has to name the other panes."""
        self._lost: tuple[Entry, int] | None = None
        """An editor's save removes a file for a moment: the entry to return to, and from where."""
        self._drawers: dict[int, RowLines] = {}
        self._drawn_rows: dict[object, list[Line]] = {}

    # What is under the cursor

    @property
    def item(self) -> Item | None:
        return item_of(self.current) if self.current else None

    @property
    def entry(self) -> Entry | None:
        return self.current if isinstance(self.current, Entry) else None

    @property
    def document(self) -> Document | None:
        return self.board.view.snapshot[self.item.source] if self.item else None

    @property
    def section(self) -> Section | None:
        """The innermost section at the cursor. A file's title counts as none."""
        item, document = self.item, self.document
        if document and isinstance(item, Entry) and item.headings:
            section = outline_of(document).section_of(item)
            return None if section is outline_of(document).top else section
        return item if isinstance(item, Section) else None

    # Following the board

    def rebuild(self) -> None:
        """Make the rows again. The cursor stays on its item, or failing that at its place."""
        lost = self._lost[0] if self._lost and self._lost[1] == self.cursor else None
        was = lost or self.item
        self.contents = contents(self.board, self.scope, self._keymap)
        rows = self.contents.rows
        index = self.index_of(was, rows) if was else None
        entries = self.board.view.snapshot[was.source].entries if isinstance(was, Entry) else None
        if index is None and lost and entries:  # Its file is back, but it was reworded.
            index = self.index_of(entries[min(lost.position, len(entries) - 1)], rows)
        elif index is None and isinstance(was, Entry) and entries and not self.board.query.text:
            # Entries above it went too, so its place in the list would be in a later file.
            index = self.index_of(entries[-1], rows) if was.position > len(entries) else None
        self.show(rows, index)
        self._lost = (was, self.cursor) if isinstance(was, Entry) and not entries else None
        self.restyle()

    def restyle(self) -> None:
        """Draw the same rows afresh, since problems, ages or counts may have changed."""
        self._drawers.clear()
        self._drawn_rows.clear()

    def select(self, item: Item) -> bool:
        """Put the cursor on an item, and return whether the list holds it."""
        index = self.index_of(item, self.rows)
        if index is not None:
            self.go_to(index)
        return index is not None

    def index_of(self, item: Item, rows: Sequence[Row]) -> int | None:
        """Find the row of an item, which may come from an older view."""
        document = self.board.view.snapshot[item.source]
        if isinstance(item, Entry):
            entry = document.find(item.text, item.repeat)
            return next((index for index, row in enumerate(rows) if row is entry), None)
        wanted: Document | Section | None = document
        if isinstance(item, Section):
            wanted = outline_of(document).find(item.headings, item.repeat)
        for index, row in enumerate(rows):
            if isinstance(row, FileRow | SectionRow) and item_of(row) is wanted:
                return index
            # A skill has no row for its file, so the heading above it stands in.
            if isinstance(row, ListingRow) and document.entries and document in row.documents:
                return index
        return None

    # Drawing

    def heading(self, room: int) -> Line:
        if self.stands_alone:
            return joined(map(self._tab, NAMES), " ")
        query = self.board.query
        title: Line = [(_(NAMES[self.scope]), "title")]
        if query.order is not Order.FILE:
            title.append((f"  {_(_ORDERS[query.order])}", "accent"))
        return title

    def _tab(self, scope: Scope) -> Line:
        key: Line = [(self._keymap.label(f"pane_{scope}"), "key")]
        return [*key, (f" {_(NAMES[scope])}", "title")] if scope is self.scope else key

    def column_headings(self, room: int) -> Line:
        return self._drawer(room).headings() if self.contents.documents else []

    def footer(self) -> Line:
        """Say where the cursor is, if the rows do not all fit."""
        is_whole = len(set(self.in_sight)) == len(self.rows)
        return [] if is_whole else super().footer()

    def _drawer(self, room: int) -> RowLines:
        if room not in self._drawers:
            self._drawers[room] = RowLines(
                self.board, room, self.most_lines, len(self.contents.documents)
            )
        return self._drawers[room]

    def _lines(self, row: Row, room: int) -> list[Line]:
        """Return a row's lines. While the person types or marks, few rows have to be redrawn."""
        board = self.board
        key: object = id(row), room
        if isinstance(row, Entry) and (board.draft or board.marks):
            shown, verdict = board.drafted(row)
            is_marked = row.id in board.marks
            if (
                is_marked
                or shown.text != row.text
                or verdict.fate is not board.view.verdict(row).fate
            ):
                key = id(row), room, shown.text, verdict.fate, is_marked
        elif board.marks:
            return self._drawer(room).of(row)
        if key not in self._drawn_rows:
            self._drawn_rows[key] = self._drawer(room).of(row)
        return self._drawn_rows[key]


def item_of(row: Row) -> Item | None:
    if isinstance(row, FileRow):
        return row.document
    if isinstance(row, SectionRow):
        return row.section
    return row if isinstance(row, Entry) else None
