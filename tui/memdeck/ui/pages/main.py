"""The main page: four outlines, one pane's list, and the details of what is under the cursor."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from memdeck.agents.load import Fate
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, sentences
from memdeck.store.document import Document, Entry, Scope
from memdeck.store.outline import Section
from memdeck.ui.details import Subject
from memdeck.ui.pages.page import Actions, Hint, Page
from memdeck.ui.pane_rows import Foldable, ListingRow, SectionRow
from memdeck.ui.query import Query
from memdeck.ui.widgets import outlines
from memdeck.ui.widgets.details_box import DetailsBox
from memdeck.ui.widgets.header import Header
from memdeck.ui.widgets.list_box import ListCanvas, Pointed
from memdeck.ui.widgets.outlines import Jumped, Outlines
from memdeck.ui.widgets.pane import Item, Pane, item_of

_WIDTH_FOR_OUTLINES = 72
_WIDTH_FOR_THREE_COLUMNS = 160
_HEIGHT_FOR_DETAILS = 14
_HEADER_AND_FOOTER = 5
_WRAPPED_LINES = 6
_ZOOMED_LINES = 200


class MainPage(Page):
    GROUPS = ("moving", "panes", "changing", "views")
    KEPT_HINTS = 2
    FEEDBACK_LINES = 3

    def __init__(self) -> None:
        super().__init__()
        keymap = self.shell.keymap
        self.panes = {scope: Pane(self.board, scope, keymap) for scope in Scope}
        self.pane = self.panes[Scope.PROJECT]
        self.trail: list[Entry] = []
        """The entries whose links were followed."""
        self.range_start: tuple[Entry | Section, dict[str, Entry]] | None = None
        """While a range is being marked: where it began, and the marks before that."""
        self._outlines = Outlines(self.board, self.panes, keymap, lambda: self.pane)
        self._details = DetailsBox(self.board, lambda: self.subject)
        self._list = ListCanvas(lambda: self.pane)
        self._column = Container(self._list, self._details, id="column")
        self._is_zoomed = False
        self._built_from: object = None
        self._told: set[str] = set()
        self.rebuild()
        if start := self._where_to_open():
            self.reveal(start)
        self._arrange()

    def compose(self) -> ComposeResult:
        yield Header(self.board, self.shell.keymap)
        yield Horizontal(self._outlines, self._column, id="body")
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

    def _where_to_open(self) -> Entry | Document | None:
        """Return where to open: at what is left out, or else at the costliest file."""
        view = self.board.view
        for meter in view.meters:
            for document in meter.covers if meter.left_out and not meter.on_demand else ():
                for entry, verdict in view.judged(document, meter.agent):
                    if verdict.fate is Fate.LEFT_OUT:
                        return entry
        for scopes in ((Scope.PROJECT, Scope.GLOBAL), (Scope.REPO, Scope.SESSION)):
            documents = [d for scope in scopes for d in self.panes[scope].contents.documents]
            if filled := [d for d in documents if d.text.strip() and not d.source.is_archive]:
                if Scope.REPO in scopes:
                    return filled[0]
                read = [document for document in filled if view.receivers(document)]
                return max(read or filled, key=lambda d: self.board.costs.of(d).tokens)
        return None

    # What is under the cursor

    @property
    def scrolling(self) -> Pane:
        return self.pane

    @property
    def subject(self) -> Subject | ListingRow | None:
        """What the details describe."""
        if isinstance(self.pane.current, ListingRow):
            return self.pane.current
        item = self.pane.item
        return Subject(self.board, self.shell.keymap, item) if item else None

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

    def hinted_actions(self) -> Sequence[str]:
        """Return the actions that apply to what is under the cursor, the most useful first."""
        item, view = self.pane.item, self.board.view
        if self.board.marks:
            actions = ["forget", "move", "mark", "back"]
        elif isinstance(self.pane.current, ListingRow):
            actions = ["fold"]
        elif item and item.source.is_listed:
            actions = ["edit", "switch", "open"]
        elif isinstance(item, Entry):
            actions = ["add", "edit", "forget", "move"]
        elif isinstance(item, Section):
            actions = ["fold", "add", "forget", "move"]
        else:
            actions = ["fold", "add", "open"] if item else ["add"]
        if any(meter.is_over for meter in view.meters):
            actions.append("fit")
        if self.pane.contents.documents or self.board.query.text:
            actions += ["sort", "filter", "undo", "budget", "prompt"]
            if self.board.has_chats:
                actions.insert(-1, "usage")
        else:
            actions += ["connect", "switch_project"]
        return [*actions, "quit", "palette", "help"]

    def hints(self) -> Sequence[Hint]:
        hints, row = list(super().hints()), self.pane.current
        if isinstance(row, Foldable) and row.is_folded:
            return [(key, _("Unfold") if text == _("Fold") else text) for key, text in hints]
        return hints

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

    def set_query(self, query: Query) -> None:
        if query != self.board.query:
            is_reordered = query.order is not self.board.query.order
            self.board.query = query
            self.rebuild()
            if is_reordered and query.text:
                for pane in self.panes.values():
                    pane.go_to(0)

    def activate(self, pane: Pane) -> None:
        self.pane, self.range_start = pane, None

    def reveal(self, item: Item) -> None:
        """Put the cursor on an item, opening what hides it and clearing the filter if need be."""
        pane = self.panes[item.source.scope]
        if not pane.select(item):
            self.board.unfold_to(item)
            self.rebuild()
        if not pane.select(item) and self.board.query.text:
            self.set_query(Query())
            pane.select(item)
        if pane is not self.pane:
            self.activate(pane)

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
        self.activate(self.panes[message.scope])
        if message.place:
            self.reveal(message.place)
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
        self._outlines.restyle()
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

    def _inputs(self) -> object:
        """Return what the rows are made from. A filter or an order may depend on more."""
        board, query = self.board, self.board.query
        analysed = board.problems, board.ages, board.counted, board.chat_facts
        return board.view, query, board.sessions, analysed if query.text else None

    def rebuild(self) -> None:
        self._built_from = self._inputs()
        for pane in self.panes.values():
            pane.rebuild()
        self._outlines.restyle()

    def redraw(self) -> None:
        self._details.display = self._shows_details()
        super().redraw()

    # Layout

    def on_resize(self) -> None:
        self._arrange()

    def _shows_details(self) -> bool:
        width, height = self.app.size
        is_empty = not any(pane.contents.documents for pane in self.panes.values())
        if is_empty or self._is_zoomed or height < _HEIGHT_FOR_DETAILS:
            return False
        # Beneath the list, they give their place to the field and its feedback.
        return width >= _WIDTH_FOR_THREE_COLUMNS or not self.question

    def _arrange(self) -> None:
        """Lay the page out. Sizes depend on the terminal alone, so the cursor moves nothing."""
        width, height = self.app.size
        has_room = width >= _WIDTH_FOR_OUTLINES and height >= outlines.SHORTEST + _HEADER_AND_FOOTER
        self._outlines.display = has_room and not self._is_zoomed
        self._outlines.styles.width = max(24, min(40, width * 27 // 100))
        is_wide = width >= _WIDTH_FOR_THREE_COLUMNS
        self._column.set_class(is_wide, "three-columns")
        self._details.styles.width = min(64, width * 28 // 100) if is_wide else "1fr"
        self._details.styles.height = "1fr" if is_wide else max(4, min(10, height // 4))
        self._details.display = self._shows_details()
        most_lines = _ZOOMED_LINES if self._is_zoomed else _WRAPPED_LINES if is_wide else 1
        for pane in self.panes.values():
            pane.stands_alone = not self._outlines.display
            if pane.most_lines != most_lines:
                pane.most_lines = most_lines
                pane.restyle()
