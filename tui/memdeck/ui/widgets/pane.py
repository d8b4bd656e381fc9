"""One of the four panes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memdeck.agents.load import Fate
from memdeck.agents.registry import REGISTRY
from memdeck.base.i18n import _, later
from memdeck.lifecycle.sessions import APPENDS, FINDINGS
from memdeck.present import entries, meters
from memdeck.present.lines import Line, cells, padded, spread, width, wrap
from memdeck.store.document import Document, Entry, Scope, Source
from memdeck.ui.board import Board
from memdeck.ui.pane_rows import (
    FileRow,
    HeadingRow,
    NoteRow,
    Row,
    SessionRow,
    contents,
    is_selectable,
)
from memdeck.ui.widgets.list_box import ListBox

if TYPE_CHECKING:
    from memdeck.lifecycle.overview import SessionStatus

NAMES = {
    Scope.GLOBAL: later("Global"),
    Scope.PROJECT: later("Project"),
    Scope.REPO: later("Repo"),
    Scope.SESSION: later("Session"),
}
_STAGES = {
    "INITIALIZE": later("started"),
    "PREFETCH": later("given notes"),
    "SYNC": later("taking notes"),
    "CHECKPOINT": later("summed up"),
    "EXTRACT": later("read for proposals"),
}
_UNSEEN = (Fate.INACTIVE, Fate.LEFT_OUT, Fate.IGNORED)
_WRAPPED_CHARS = 6000
_ROOM_FOR_AGENT = 50
_ROOM_FOR_TOKENS = 60


class Pane(ListBox[Row]):
    def __init__(self, board: Board, scope: Scope, key: str, add_key: str) -> None:
        super().__init__(self._lines, selectable=is_selectable)
        self.board, self.scope, self._key, self._add_key = board, scope, key, add_key
        self.active = self.wraps = False
        self.matches = 0
        self._documents: list[Document] = []
        self._figures: list[str] = []
        self._lost: tuple[Entry, int] | None = None
        """An editor's save removes a file for a moment: the entry to return to, and from where."""
        self._cache: dict[tuple[int, int], list[Line]] = {}

    @property
    def entry(self) -> Entry | None:
        return self.current if isinstance(self.current, Entry) else None

    @property
    def document(self) -> Document | None:
        if isinstance(self.current, FileRow):
            return self.current.document
        return self.board.view.snapshot[self.entry.source] if self.entry else None

    def rebuild(self) -> None:
        """Follow the board. The cursor stays on its entry, or failing that at its place."""
        lost, stand_in = self._lost or (None, None)
        was = lost if lost and stand_in == self.cursor else self.entry
        rows, self._documents, self.matches = contents(self.board, self.scope, self._add_key)
        index = self.index_of(was, rows) if was else None
        if isinstance(self.current, FileRow):
            source = self.current.document.source
            index = next(
                (
                    n
                    for n, r in enumerate(rows)
                    if type(r) is FileRow and r.document.source == source
                ),
                None,
            )
        if index is None and was and was is lost:  # Its file is back, but it was reworded.
            entries = self.board.view.snapshot[was.source].entries
            index = (
                self.index_of(entries[min(was.position, len(entries) - 1)], rows)
                if entries
                else None
            )
        self.show(rows, index)
        is_missing = was and not self.board.view.snapshot[was.source].entries
        self._lost = (was, self.cursor) if was and is_missing else None
        self.restyle()

    def restyle(self) -> None:
        """The rows are the same, but marks, fates or counts may have changed."""
        self._cache.clear()
        self._figures = self._count()

    def select(self, entry: Entry) -> bool:
        index = self.index_of(entry, self.rows)
        self.go_to(self.cursor if index is None else index)
        return index is not None

    def heading(self, room: int) -> Line:
        name: Line = [(f"{self._key} ", "key"), (_(NAMES[self.scope]), "strong")]
        if not self._documents:
            notes = (row.text for row in self.rows if isinstance(row, NoteRow) and not self.active)
            return [*name, *((f"  {text}", "faint") for text in notes)]
        roomy = [*name, (" " + " · ".join(self._figures), "dim")]
        tight = " ".join(figure.replace(" ", "") for figure in self._figures)
        return roomy if width(roomy) <= room else [*name, (f" {tight}", "dim")]

    def footer(self) -> Line:
        """Where the cursor is, if the rows do not all fit."""
        is_whole = not self.in_sight or (self.in_sight[0], self.in_sight[-1]) == (
            0,
            len(self.rows) - 1,
        )
        return [] if is_whole else super().footer()

    @property
    def is_empty(self) -> bool:
        return all(isinstance(row, NoteRow) for row in self.rows)

    @property
    def needed(self) -> int:
        """The height at which nothing would be out of sight."""
        sessions = (
            sum(isinstance(row, SessionRow) for row in self.rows)
            if self.scope is Scope.SESSION
            else 0
        )
        return len(self.rows) + 2 * sessions + 2

    def show_file(self, source: Source) -> None:
        rows = enumerate(self.rows)
        at = next(
            (n for n, row in rows if type(row) is FileRow and row.document.source == source), None
        )
        self.go_to(self.cursor if at is None else at)

    def index_of(self, entry: Entry, rows: Sequence[Row]) -> int | None:
        twin = self.board.view.snapshot[entry.source].find(entry.text, entry.repeat)
        if twin is None:
            return None
        return next((index for index, row in enumerate(rows) if row is twin), None)

    def _count(self) -> list[str]:
        board = self.board
        shown = board.draft.after.snapshot if board.draft else board.view.snapshot
        documents = [shown[document.source] for document in self._documents]
        sizes = [board.size(document) for document in documents]
        # Until the background has parsed the folded files, a line stands for an entry.
        counts = (len(d.entries) if d.is_parsed else d.line_count for d in documents)
        rough = "" if all(document.is_parsed for document in documents) else "≈"
        count = f"{rough}{sum(counts):,}"
        about = "" if all(exact for _chars, _tokens, exact in sizes) else "≈"
        return [
            count if board.query.is_empty else f"{self.matches:,}/{count}",
            _("{count} ch", count=f"{rough}{sum(size[0] for size in sizes):,}"),
            _("{count} tok", count=f"{about}{sum(size[1] for size in sizes):,}"),
        ]

    def _lines(self, row: Row, room: int) -> list[Line]:
        key = id(row), room
        if key not in self._cache:
            self._cache[key] = self._render_row(row, room)
        return self._cache[key]

    def _render_row(self, row: Row, room: int) -> list[Line]:
        match row:
            case FileRow(document, True):
                return [self._folded(document, room)]
            case FileRow(document):
                return [self._file(document, room)]
            case HeadingRow(text):
                return [[("# ", "faint"), (text, "dim")]]
            case NoteRow(text, role):
                return list(wrap([(text, role)], room, 2 * text.startswith("!")))
            case SessionRow(status):
                return _session(status, room)
        return self._entry(row, room)

    def _entry(self, entry: Entry, room: int) -> list[Line]:
        board, identity = self.board, entry.id
        is_new = board.is_new(entry)
        entry, verdict = board.drafted(entry)
        start, role = entries.glyph(entry, verdict), "dim" if verdict.fate in _UNSEEN else ""
        if identity in board.marks:
            start, role = ("✓ ", "accent"), "accent"
        end: Line = [
            ("+" if is_new else "", "good"),
            ("!" if identity in board.flagged else "", "warn"),
            (f"{len(entry.text):>4}", "faint"),
        ]
        if room >= _ROOM_FOR_TOKENS:
            end.append((f" {board.deck.tokenizer.figure(entry.text):>3}t", "faint"))
        if not self.wraps:
            return [spread([start, *entries.prose(entry, role, 3 * room)], end, room)]
        first, *rest = wrap(
            [start, *entries.prose(entry, role, _WRAPPED_CHARS)], room - width(end) - 2, 2
        )
        return [spread(first, end, room), *rest]

    def _folded(self, document: Document, room: int) -> Line:
        board, path = self.board, document.source.path
        is_flagged = (
            any(entry.id in board.flagged for entry in document.entries) if board.flagged else False
        )
        age = entries.age(max(board.ages.get(document, ()), default=document.modified))
        end: Line = [
            ("+" if board.has_new(document) else "", "good"),
            ("!" if is_flagged or board.view.troubles(document) else "", "warn"),
            (f" {board.size(document)[1]:>5,}t {padded(age, 13, right=True)}", "faint"),
        ]
        name = document.source.name if document.source.is_instructions else path.name
        return spread(
            [("▸ ", "faint"), (name, "title"), (f"  {entries.description(document)}", "dim")],
            end,
            room,
        )

    def _file(self, document: Document, room: int) -> Line:
        source, gauge = document.source, self.board.view.gauge(document)
        name, end = source.name, Line()
        if source.is_instructions:
            _chars, tokens, exact = self.board.size(document)
            titles = [
                REGISTRY[agent].title.split()[0] for agent in self.board.view.receivers(document)
            ]
            readers = ", ".join(titles) or _("not read")
            end = [
                (f"{readers} " * (room > _ROOM_FOR_AGENT), "faint"),
                (f"{'' if exact else '≈'}{tokens:,}t", "dim"),
            ]
        elif gauge:
            name = source.path.name if source.line_limit else name
            end = [*meters.meter_bar(gauge, 5), (f" {meters.figure(gauge)}", "dim")]
        elif room > _ROOM_FOR_AGENT:
            end = [(REGISTRY[source.agent].title, "faint")]
        return spread([(_tail(name, room - width(end) - 1), "title")], end, room)


def _tail(name: str, room: int) -> str:
    """The end of a path tells files apart."""
    if cells(name) <= room:
        return name
    kept = name[-max(1, room) :]
    while len(kept) > 1 and cells(kept) >= room:
        kept = kept[1:]
    return f"…{kept}"


def _session(status: SessionStatus, room: int) -> list[Line]:
    stage, counts, prefetched = "", [], ""
    if status.findings is not None:
        counts.append(_("findings {count}/{needed}", count=status.findings, needed=FINDINGS))
    if session := status.session:
        stage = (
            f"{session.stage} {_(_STAGES.get(session.stage, _STAGES['SYNC']))}"
            if session.open
            else _("ended")
        )
        appends = max(session.appends.values(), default=0)
        counts.append(_("appends {count}/{most}", count=appends, most=APPENDS))
        if session.prefetched:
            prefetched = _("prefetched {files}", files=", ".join(session.prefetched))
    title = spread([("▸ ", "accent"), (status.id, "strong")], [(stage, "accent")], room)
    return [title, *([(f"  {text}", "dim")] for text in (" · ".join(counts), prefetched) if text)]
