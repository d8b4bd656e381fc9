"""The four panes: layout, moving about, marking and filtering."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present.lines import Line
from memdeck.store.document import Entry, Scope
from memdeck.ui.pages.page import Actions, Page, Question
from memdeck.ui.query import Query
from memdeck.ui.widgets import summary
from memdeck.ui.widgets.canvas import Banner
from memdeck.ui.widgets.list_box import Pointed
from memdeck.ui.widgets.pane import Pane

_FOUR_PANES = (80, 24)
_TALL = 34
_AROUND_THE_PANES = 7
_FOCUS = 4


class MainPage(Page):
    GROUPS = ("moving", "panes", "changing", "views")
    HINTS = (
        "add",
        "edit",
        "forget",
        "review",
        "checks",
        "news",
        "prompt",
        "filter",
        "undo",
        "share",
        "switch_project",
        "move",
        "mark",
        "fit",
        "zoom",
        "quit",
        "help",
    )

    def __init__(self) -> None:
        super().__init__()
        label = self.shell.keymap.label
        self.panes = {
            scope: Pane(self.board, scope, label(f"pane_{scope}"), label("add")) for scope in Scope
        }
        for pane in self.panes.values():
            pane.rebuild()
        self.pane = next(
            (pane for pane in self.panes.values() if pane.current), self.panes[Scope.PROJECT]
        )
        self.pane.active = True
        self._grid = Vertical(*self.panes.values(), id="panes")
        self._strip = Banner(self._notes, id="notes")
        self._zoomed = False
        self._filter = ""
        self._anchor: tuple[Entry, dict[str, Entry]] | None = None
        self._detail_height = 0
        self._built: object = self._inputs()
        self._styled = self.board.draft
        self._told: set[str] = set()
        self._heights: dict[Pane, str] = {}
        self.trail: list[Entry] = []
        """The entries whose links were followed."""
        self._arrange()

    def compose(self) -> ComposeResult:
        yield Banner(
            lambda room: summary.header(
                self.board,
                room,
                self.app.size.height,
                self._filter,
                self.shell.keymap.label("news"),
            ),
            id="header",
        )
        yield self._grid
        yield self._strip
        yield self.footer

    def on_mount(self) -> None:
        if (
            entry := next(
                (e for e in self.board.view.entries if e.id == self.shell.wanted_entry), None
            )
            if self.shell.wanted_entry
            else None
        ):
            self.reveal(entry)
        elif self.deck.project == Path.home().resolve():
            self.app.post_message(events.Key(self.shell.keymap.keys("switch_project")[0], None))
        if parent := self.deck.projects.parent_with_memory():
            key = self.shell.keymap.label("switch_project")
            self.say(
                _(
                    "This folder has no memory, but {path} has. Press {key} to open it.",
                    path=parent,
                    key=key,
                ),
                "warn",
            )

    def on_resize(self) -> None:
        self._detail_height = 0
        self._arrange()

    @property
    def scrolling(self) -> Pane:
        return self.pane

    @property
    def entry(self) -> Entry:
        if self.pane.entry is None:
            raise MemdeckError(_("No entry is selected."))
        return self.pane.entry

    @property
    def selection(self) -> list[Entry]:
        return list(self.board.marks.values()) or [self.entry]

    def actions(self) -> Actions:
        return super().actions() | {
            **{f"pane_{scope}": partial(self.activate, pane) for scope, pane in self.panes.items()},
            "next_pane": lambda: self._cycle(1),
            "previous_pane": lambda: self._cycle(-1),
            "zoom": self._zoom,
            "mark": self._mark,
            "mark_range": self._mark_range,
            "copy": self._copy,
            "filter": self._ask_filter,
            "quit": self.app.exit,
        }

    def end_range(self) -> None:
        self._anchor = None

    def sync(self) -> None:
        if self._inputs() != self._built:
            self.rebuild()
        notices = self.deck.activity.notices()
        for doubt in self.board.doubts:
            advice = _("Press {key} to choose.", key=self.shell.keymap.label("settle"))
            notices.append(f"{doubt.message} {advice}")
        if old := self.board.former_folder:
            key = self.shell.keymap.label("attach")
            notices.append(
                _(
                    "This project seems to have been {path}. "
                    "Press {key} to carry over its history.",
                    path=old,
                    key=key,
                )
            )
        if fresh := [notice for notice in notices if notice not in self._told]:
            self._told.update(fresh)
            self.say(" ".join(fresh), "warn")
        self.restyle()
        super().sync()

    def rebuild(self) -> None:
        self._built = self._inputs()
        for pane in self.panes.values():
            pane.rebuild()
        self._arrange()

    def restyle(self) -> None:
        self._styled = self.board.draft
        for pane in self.panes.values():
            pane.restyle()

    def redraw(self) -> None:
        if self._styled is not self.board.draft:
            self.restyle()
        super().redraw()

    def activate(self, pane: Pane) -> None:
        self.pane.active, pane.active = False, True
        self.pane, self._anchor, self._detail_height = pane, None, 0
        self._arrange()

    def reveal(self, entry: Entry) -> None:
        pane = self.panes[entry.source.scope]
        if not pane.select(entry):
            self.board.opened[entry.source.path] = True
            self.rebuild()
        if not pane.select(entry) and self._filter:
            self._set_filter("")
            pane.select(entry)
        if pane is not self.pane:
            self.activate(pane)

    def on_pointed(self, message: Pointed) -> None:
        if isinstance(message.list_box, Pane) and message.list_box is not self.pane:
            self.activate(message.list_box)
        if message.twice and not self.question:
            self.app.post_message(events.Key(self.shell.keymap.keys("edit")[-1], None))

    def moved(self) -> None:
        if self._anchor:
            start, others = self._anchor
            ends = (self.pane.index_of(start, self.pane.rows), self.pane.cursor)
            first, last = sorted(self.pane.cursor if end is None else end for end in ends)
            spanned = (row for row in self.pane.rows[first : last + 1] if isinstance(row, Entry))
            self._set_marks(others | {entry.id: entry for entry in spanned})
        else:
            self._only = (self.pane, self._strip, self.footer)

    def _cycle(self, step: int) -> None:
        panes = list(self.panes.values())
        self.activate(panes[(panes.index(self.pane) + step) % len(panes)])

    def _zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._detail_height = 0
        self._arrange()

    def _mark(self) -> None:
        entry, marks = self.entry, dict(self.board.marks)
        if marks.pop(entry.id, None) is None:
            marks[entry.id] = entry
        self._anchor = None
        self._set_marks(marks)
        self.pane.move(1)

    def _mark_range(self) -> None:
        self._anchor = None if self._anchor else (self.entry, self.board.marks)
        if self._anchor:
            self.moved()

    def _copy(self) -> None:
        text = "\n".join(entry.text for entry in self.selection)
        self.app.copy_to_clipboard(text.encode(errors="replace").decode())
        self.say(_("Copied, if your terminal allows it."))

    async def _ask_filter(self) -> None:
        def narrow(text: str) -> list[Line]:
            self._set_filter(text)
            return [
                [
                    (
                        _(
                            "Words, is:left-out, is:ignored, is:pinned, is:new, "
                            "is:instructions, agent:NAME, "
                            "file:NAME, older:30d, sort:age"
                        ),
                        "dim",
                    )
                ]
            ]

        def keep(_text: str) -> None:
            self.answered()
            if not self.pane.entry:
                self.activate(next((pane for pane in self.panes.values() if pane.entry), self.pane))

        hints = [("Enter", _("Keep the filter"))]
        await self.ask(
            Question(
                _("Filter"), keep, self._filter, narrow, lambda: self._set_filter(""), hints=hints
            )
        )

    def back(self) -> None:
        if self.board.marks:
            self._anchor = None
            self._set_marks({})
        elif self._filter:
            self._set_filter("")
        elif self._zoomed:
            self._zoom()

    def _set_marks(self, marks: dict[str, Entry]) -> None:
        self.board.marks = marks
        self.board.try_out(None)
        self.restyle()

    def _set_filter(self, text: str) -> None:
        if text != self._filter:
            self._filter, self.board.query = text, Query.parse(text)
            self.rebuild()

    def _inputs(self) -> object:
        board = self.board
        return board.view, board.query, board.sessions, board.query.states and board.problems

    def _arrange(self) -> None:
        size = self.app.size
        single = self._zoomed or size.width < _FOUR_PANES[0] or size.height < _FOUR_PANES[1]
        self._share_room(alone=single)
        for pane in self.panes.values():
            pane.display = pane is self.pane or not single
            if pane.wraps != self._zoomed:
                pane.wraps = self._zoomed
                pane.restyle()

    def _share_room(self, *, alone: bool) -> None:
        """An empty pane is only its title. The one in use gets most of the room, if it needs it."""
        panes = [pane for pane in self.panes.values() if not pane.is_empty or pane is self.pane]
        heights = dict.fromkeys(panes, 3)
        free = self.app.size.height - _AROUND_THE_PANES - len(self.panes) - 2 * len(panes)
        while free > 0 and (wanting := [pane for pane in panes if heights[pane] < pane.needed]):
            heights[min(wanting, key=lambda p: heights[p] / (_FOCUS if p is self.pane else 1))] += 1
            free -= 1
        heights[self.pane] += max(0, free)
        for pane in self.panes.values():
            # As shares, since the lines above and below the panes come and go.
            height = "1fr" if alone else f"{heights[pane]}fr" if pane in heights else "1"
            if height != self._heights.get(pane):
                pane.styles.height = self._heights[pane] = height
                pane.styles.min_height = 3 if pane in heights else 1

    def _notes(self, room: int) -> list[Line]:
        """The strip grows for a long entry. Given room it then stays, so the panes do not jump."""
        height, board = self.app.size.height, self.board
        least = 1 if height < 16 else 3 if height < _TALL else 4
        if self.question:
            lines = summary.indented(self.feedback, room, least + 2)
            return [*[[]] * (least - 1 - len(lines)), *lines]
        most = least if self._zoomed else max(least, height // 2 - 3)
        lines = summary.marked(board) if board.marks else []
        if entry := self.pane.entry:
            lines = summary.detail(board, entry, room - 2, most - len(lines)) + lines
        self._detail_height = max(self._detail_height * (height >= _TALL), len(lines), least)
        return [[(" ", ""), *line] for line in lines] + [[]] * (self._detail_height - len(lines))
