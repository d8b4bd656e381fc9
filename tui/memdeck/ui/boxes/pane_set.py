"""The four panes together: which one is shown, what it offers, and how the page is laid out."""

from collections.abc import Sequence
from typing import NamedTuple

from memdeck.agents.load import Fate
from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry, Scope
from memdeck.store.outline import Section
from memdeck.ui.bindings import ACTIONS
from memdeck.ui.board import Board
from memdeck.ui.boxes.details_box import DetailsBox
from memdeck.ui.boxes.frames import Hint
from memdeck.ui.boxes.outlines import SHORTEST, Outlines
from memdeck.ui.boxes.pane import Item, Pane
from memdeck.ui.details import Subject
from memdeck.ui.keys import Keymap
from memdeck.ui.pane_rows import Foldable, ListingRow
from memdeck.ui.query import Query

_WIDTH_FOR_OUTLINES = 72
_WIDTH_FOR_THREE_COLUMNS = 160
_HEIGHT_FOR_DETAILS = 14
_HEADER_AND_FOOTER = 5
_WRAPPED_LINES = 6
_ZOOMED_LINES = 200


class Layout(NamedTuple):
    """The sizes of the boxes around the list, in cells. A hidden box has size 0."""

    outlines_width: int
    is_wide: bool
    """Whether the details stand beside the list, and not beneath it."""
    details_size: int
    """Their width beside the list, or their height beneath it."""


class PaneSet:
    """Holds the four panes, for the main page and for the first frame that comes before it."""

    KEPT_HINTS = 2

    def __init__(self, board: Board, keymap: Keymap) -> None:
        self._board, self._keymap = board, keymap
        self.panes = {scope: Pane(board, scope, keymap) for scope in Scope}
        self.pane = self.panes[Scope.PROJECT]
        self.range_start: tuple[Entry | Section, dict[str, Entry]] | None = None
        """While a range is being marked: where it began, and the marks before that."""
        self.outlines = Outlines(board, self.panes, keymap, lambda: self.pane)
        self.details = DetailsBox(board, lambda: self.subject)
        self._is_zoomed = False
        self._built_from: object = None
        self.rebuild()
        if start := self._where_to_open():
            self.reveal(start)

    def _where_to_open(self) -> Entry | Document | None:
        """Return where to open: at what is left out, or else at the costliest file."""
        view = self._board.view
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
                return max(read or filled, key=lambda d: self._board.costs.of(d).tokens)
        return None

    @property
    def subject(self) -> Subject | ListingRow | None:
        """What the details describe."""
        if isinstance(self.pane.current, ListingRow):
            return self.pane.current
        item = self.pane.item
        return Subject(self._board, self._keymap, item) if item else None

    def hinted_actions(self) -> Sequence[str]:
        """Return the actions that apply to what is under the cursor, the most useful first."""
        item, view = self.pane.item, self._board.view
        if self._board.marks:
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
        if self.pane.contents.documents or self._board.query.text:
            actions += ["sort", "filter", "undo", "budget", "prompt"]
            if self._board.has_chats:
                actions.insert(-1, "usage")
        else:
            actions += ["connect", "switch_project"]
        return [*actions, "quit", "palette", "help"]

    def hints(self) -> Sequence[Hint]:
        row = self.pane.current
        is_folded = isinstance(row, Foldable) and row.is_folded
        hints = []
        for name in self.hinted_actions():
            label = _("Unfold") if name == "fold" and is_folded else _(ACTIONS[name].label)
            hints.append((self._keymap.label(name), label))
        return hints

    def set_query(self, query: Query) -> None:
        if query != self._board.query:
            is_reordered = query.order is not self._board.query.order
            self._board.query = query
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
            self._board.unfold_to(item)
            self.rebuild()
        if not pane.select(item) and self._board.query.text:
            self.set_query(Query())
            pane.select(item)
        if pane is not self.pane:
            self.activate(pane)

    def _inputs(self) -> object:
        """Return what the rows are made from. A filter or an order may depend on more."""
        board, query = self._board, self._board.query
        analysed = board.problems, board.ages, board.counted, board.chat_facts
        return board.view, query, board.sessions, analysed if query.text else None

    def rebuild(self) -> None:
        self._built_from = self._inputs()
        for pane in self.panes.values():
            pane.rebuild()
        self.outlines.restyle()

    def lay_out(self, width: int, height: int) -> Layout:
        """Fit the panes to a terminal. Nothing else sets a size, so the cursor moves nothing."""
        has_room = width >= _WIDTH_FOR_OUTLINES and height >= SHORTEST + _HEADER_AND_FOOTER
        has_outlines = has_room and not self._is_zoomed
        is_wide = width >= _WIDTH_FOR_THREE_COLUMNS
        is_empty = not any(pane.contents.documents for pane in self.panes.values())
        if is_empty or self._is_zoomed or height < _HEIGHT_FOR_DETAILS:
            details_size = 0
        elif is_wide:
            details_size = min(64, width * 28 // 100)
        else:
            details_size = max(4, min(10, height // 4))
        most_lines = _ZOOMED_LINES if self._is_zoomed else _WRAPPED_LINES if is_wide else 1
        for pane in self.panes.values():
            pane.stands_alone = not has_outlines
            if pane.most_lines != most_lines:
                pane.most_lines = most_lines
                pane.restyle()
        outlines_width = max(24, min(40, width * 27 // 100)) if has_outlines else 0
        return Layout(outlines_width, is_wide, details_size)
