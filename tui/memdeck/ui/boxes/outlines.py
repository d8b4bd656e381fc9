"""The four small panes at the side: each is an outline of its files and sections, with costs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memdeck.agents.load import Fate
from memdeck.base.i18n import _
from memdeck.present import markdown
from memdeck.present.lines import Line, cells, spread, tail, width
from memdeck.present.sessions import Group
from memdeck.present.skills import KINDS
from memdeck.store.document import Document, Role, Scope
from memdeck.store.outline import Section, outline_of
from memdeck.ui.board import Board
from memdeck.ui.boxes.frames import frame, under_cursor
from memdeck.ui.boxes.pane import Pane
from memdeck.ui.costs import is_unread
from memdeck.ui.keys import Keymap
from memdeck.ui.pane_rows import NAMES, ListingRow, starts_open

Stop = Document | Section | Group | ListingRow
"""One row of an outline."""

SHORTEST = 3 * len(Scope)
"""The height below which the four frames do not fit."""


class Place(NamedTuple):
    """A pane, and perhaps a file or a section in it."""

    scope: Scope
    item: Document | Section | None


class _Outline(NamedTuple):
    stops: list[Stop]
    figure: Line
    file_names: Counter[str]


class Outlines:
    """Draws each pane's outline. It has no cursor of its own, but shows where the list's is."""

    def __init__(
        self, board: Board, panes: Mapping[Scope, Pane], keymap: Keymap, active: Callable[[], Pane]
    ) -> None:
        self._board, self._panes, self._keymap, self._active = board, panes, keymap, active
        self._outlines: dict[Scope, _Outline] = {}
        self._stop_lines: dict[tuple[int, int], Line] = {}
        self._drawn_for: object = None
        """Where the list's cursor was when the outlines were last drawn."""
        self._tops = dict.fromkeys(Scope, 0)
        self._places: list[tuple[Scope, Stop | None]] = []
        """What each line shows, for the mouse."""

    def restyle(self) -> None:
        self._outlines.clear()
        self._stop_lines.clear()
        self._drawn_for = None

    @property
    def is_current(self) -> bool:
        """Whether it would be drawn as before. Most moves of the cursor stay within a section."""
        return self._drawn_for == self._cursor_place()

    def _cursor_place(self) -> object:
        pane = self._active()
        return pane, pane.document or pane.current, pane.section

    def draw(self, room: int, height: int) -> list[Line]:
        if not self._outlines:
            self._outlines = {scope: self._outline(pane) for scope, pane in self._panes.items()}
        self._drawn_for = self._cursor_place()
        lengths = {scope: len(outline.stops) for scope, outline in self._outlines.items()}
        lines: list[Line] = []
        self._places = []
        for scope, tall in share_lines(lengths, height - 2 * len(Scope)).items():
            lines += self._framed(scope, room, tall)
        return lines

    def _outline(self, pane: Pane) -> _Outline:
        stops: list[Stop] = []
        for group in pane.contents.groups:
            if group.title:
                stops.append(group)
                continue
            for document in group.documents:
                stops.append(document)
                if starts_open(document, len(group.documents)) and not is_unread(document):
                    stops += outline_of(document).top.children
        names = Counter(document.source.path.name for document in pane.contents.documents)
        return _Outline([*stops, *pane.contents.listings], self._figure(pane), names)

    def _figure(self, pane: Pane) -> Line:
        """Return what a pane's frame says of all that it holds."""
        documents = [d for d in pane.contents.documents if not d.source.is_archive]
        if not documents:
            return []
        if self._board.query.narrows:
            found = _("{count} found", count=f"{pane.contents.matches:,}")
            return [(found, "accent" if pane.contents.matches else "faint")]
        if pane.scope is Scope.SESSION:
            return []
        if pane.scope is Scope.REPO:
            return [(_("on demand"), "dim")]
        return [(self._board.cost_of(*documents).figure, "dim")]

    def _framed(self, scope: Scope, room: int, tall: int) -> list[Line]:
        stops, figure, _names = self._outlines[scope]
        pane = self._panes[scope]
        is_active = pane is self._active()
        current = _index_at_cursor(pane, stops) if is_active else None
        top = min(self._tops[scope], max(0, len(stops) - tall))
        if current is not None:
            top = max(min(top, current), current - tall + 1)
        self._tops[scope] = top
        shown = stops[top : top + tall]
        rows: list[Line] = []
        for index, stop in enumerate(shown, top):
            line = self._line(stop, room - 4)
            rows.append(
                under_cursor(line, " ") if index == current else [(" ", ""), *line, (" ", "")]
            )
        if not stops:
            rows.append([(" ", ""), *spread([(_("empty"), "faint")], [], room - 3)])
        title: Line = [(f"{self._keymap.label(f'pane_{scope}')} ", "key")]
        title.append((_(NAMES[scope]), "title" if is_active else "strong"))
        hidden = len(stops) - len(shown)
        more: Line = [(_("{count} more", count=f"{hidden:,}"), "faint")] if hidden else []
        self._places.append((scope, None))
        self._places += [(scope, stop) for stop in shown]
        self._places += [(scope, None)] * (tall + 1 - len(shown))
        colour = "title" if is_active else "faint"
        size = room, tall + 2
        return frame(rows, size, title, more, active=False, right=figure, colour=colour)

    def _line(self, stop: Stop, room: int) -> Line:
        key = id(stop), room
        if key not in self._stop_lines:
            self._stop_lines[key] = self._draw_stop(stop, room)
        return self._stop_lines[key]

    def _draw_stop(self, stop: Stop, room: int) -> Line:
        if isinstance(stop, Group):
            state: Line = [(stop.state, "accent" if stop.is_open else "faint")]
            return spread([(stop.title, "")], state if cells(stop.state) < room / 2 else [], room)
        if isinstance(stop, ListingRow):
            title: Line = [(_(KINDS[stop.kind]), ""), (f" {len(stop.documents):,}", "dim")]
            warning: Line = next(filter(None, map(self._warning, stop.documents)), [])
            total = self._board.cost_of(*stop.documents).figure
            return spread(title, [*warning, (total, "dim")], room)
        figure = self._board.costs.of(stop).figure
        if isinstance(stop, Section):
            return spread(
                [("  ", ""), *markdown.inline(stop.title, "dim")], [(figure, "dim")], room
            )
        end: Line = [*self._warning(stop), (figure, "dim")]
        name = self._name_of(stop, room - width(end) - 1)
        return spread([(name, "faint" if stop.source.is_archive else "")], end, room)

    def _warning(self, document: Document) -> Line:
        view = self._board.view
        if view.warnings(document):
            return [("! ", "warn")]
        if document in self._board.overfull:
            fates = (verdict.fate for verdict in view.verdicts(document))
            return [("✕ ", "bad")] if Fate.LEFT_OUT in fates else []
        return []

    def _name_of(self, document: Document, room: int) -> str:
        """Return a file's path if that fits, and otherwise as little as tells it apart."""
        source = document.source
        if cells(source.name) <= room and source.role is not Role.TOPIC:
            return source.name
        if self._outlines[source.scope].file_names[source.path.name] == 1:
            return source.path.name
        return tail(source.name, room)

    def place_at(self, y: int) -> Place | None:
        """Return the place that a line shows."""
        return _place(*self._places[y]) if 0 <= y < len(self._places) else None

    def place_after(self, y: int, step: int) -> Place | None:
        """Return the place that is one step from the cursor, in the outline that holds a line."""
        if not 0 <= y < len(self._places):
            return None
        scope = self._places[y][0]
        stops = self._outlines[scope].stops if self._outlines else []
        index = (_index_at_cursor(self._panes[scope], stops) or 0) + step
        return _place(scope, stops[index]) if 0 <= index < len(stops) else None


def _place(scope: Scope, stop: Stop | None) -> Place:
    if isinstance(stop, Group | ListingRow):
        return Place(scope, next(iter(stop.documents), None))
    return Place(scope, stop)


def share_lines(lengths: Mapping[Scope, int], lines: int) -> dict[Scope, int]:
    """Give each outline some of the lines: first those that it needs, and then the spare ones."""
    shares = dict.fromkeys(lengths, 1)
    weights = {scope: 2 if scope is Scope.PROJECT else 1 for scope in lengths}
    in_use = [scope for scope in lengths if lengths[scope]] or list(lengths)
    for _line in range(lines - len(shares)):
        wanting = [scope for scope in shares if shares[scope] < lengths[scope]]
        shares[min(wanting or in_use, key=lambda scope: shares[scope] / weights[scope])] += 1
    return shares


def _index_at_cursor(pane: Pane, stops: Sequence[Stop]) -> int | None:
    """Return the last stop that holds the list's cursor."""
    document, section = pane.document, pane.section
    if isinstance(pane.current, ListingRow):
        document = pane.current.documents[0]
    around: list[Stop | None] = [document]
    if document and section:
        around += outline_of(document).path_to(section)[:1]
    found = None
    for index, stop in enumerate(stops):
        if document in stop.documents if isinstance(stop, Group | ListingRow) else stop in around:
            found = index
    return found
