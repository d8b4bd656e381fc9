"""How each row of a pane's list is drawn: a sign, the text, and the columns of figures."""

from collections.abc import Sequence

from memdeck.agents.load import Fate
from memdeck.base.i18n import _
from memdeck.present import entries, markdown, meters, skills
from memdeck.present.lines import (
    Line,
    Span,
    cells,
    crop,
    padded,
    spread,
    tail,
    width,
    wrap,
    wrap_all,
)
from memdeck.present.sessions import Group
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry
from memdeck.store.outline import Section, outline_of
from memdeck.ui.board import Board
from memdeck.ui.costs import Cost, is_unread
from memdeck.ui.pane_rows import (
    CutRow,
    FileRow,
    GroupRow,
    ListingRow,
    NoteRow,
    Row,
    SectionRow,
    TableHeadRow,
    table_of,
)
from memdeck.ui.query import Order

_NOT_RECEIVED = (Fate.INACTIVE, Fate.LEFT_OUT, Fate.IGNORED)
_WRAPPED_CHARS = 6000
_ROOMY = 78
_DEEPEST = 4
_TABLE_ROWS_MEASURED = 200


class RowLines:
    """Draws rows for a list that is `room` cells wide, with up to `most_lines` for an entry."""

    def __init__(self, board: Board, room: int, most_lines: int, files: int) -> None:
        self._has_several_files = files > 1
        self._board, self._room, self._most_lines = board, room, most_lines
        self._is_roomy = room >= _ROOMY
        self._is_ranked = board.query.order is not Order.FILE
        self._shows_use = board.query.asks_about_use
        self._column_widths: dict[tuple[str, ...], list[int]] = {}

    def headings(self) -> Line:
        last = _("chats") if self._shows_use else _("age")
        return [(self._columns(_("chars"), _("tokens"), last), "dim")]

    def of(self, row: Row) -> list[Line]:
        match row:
            case FileRow(document, is_folded):
                return [self._file(document, is_folded)]
            case ListingRow():
                return [self._listing(row)]
            case SectionRow(section, is_folded):
                return [self._section(section, is_folded)]
            case TableHeadRow(head, first):
                start: Line = [(f" {self._indent_of(first)}  ", "")]
                room = self._room - width(start) - width(self.headings()) - 1
                return [[*start, *self._table_row(head.text, first, room, "dim")]]
            case CutRow(text):
                rule = "─" * max(1, (self._room - cells(text) - 2) // 2)
                return [[(f"{rule} {text} {rule}", "bad")]]
            case NoteRow(line):
                return [[(" ", ""), *part] for part in wrap_all([line], self._room - 1)]
            case GroupRow(group):
                return self._group(group)
        return self._entry(row)

    # The columns

    def _columns(self, chars: str, tokens: str, last: str) -> str:
        """Lay out the figures. The last is the age, or the use if the filter asks about that."""
        if self._is_roomy:
            return (
                padded(chars, 7, right=True)
                + padded(tokens, 8, right=True)
                + padded(last, 8, right=True)
            )
        # A narrow list has room for one figure: the one that it is sorted by.
        order = self._board.query.order
        if self._shows_use and order is not Order.SIZE:
            return padded(last, 8, right=True)
        return padded(last if order is Order.AGE else tokens, 6, right=True)

    def _figures(self, cost: Cost, last: str, role: str) -> Line:
        return [(self._columns(f"{cost.chars:,}", cost.figure, last), role)]

    def _use_or_age(self, entry: Entry) -> str:
        board = self._board
        if self._shows_use:
            tally = board.tally_of(entry)
            return f"{tally.used}/{tally.chats}" if tally else ""
        is_dated = board.view.snapshot[entry.source] in board.ages
        return entries.short_age(board.written(entry)) if is_dated else ""

    def _sign(self, held: Sequence[Entry]) -> Span:
        """Return the sign in the margin, for an entry or for all that a folded row hides."""
        board = self._board
        if board.marks and held and all(entry.id in board.marks for entry in held):
            return "✓", "accent"
        if board.flagged and any(entry.id in board.flagged for entry in held):
            return "!", "warn"
        if any(map(board.is_new, held)):
            return "+", "good"
        return " ", ""

    def _indent(self, depth: int) -> str:
        return " " * min(depth, _DEEPEST) * (2 if self._is_roomy else 1)

    def _depth(self, document: Document, headings: Sequence[str]) -> int:
        """Count the headings, without the one that is the file's title."""
        return len(headings) - len(outline_of(document).top.headings) if headings else 0

    def _indent_of(self, entry: Entry) -> str:
        query = self._board.query
        depth = self._depth(self._board.view.snapshot[entry.source], entry.headings)
        if not self._is_ranked:
            return self._indent(depth + 1)
        return self._indent(depth) if query.order is Order.SIZE and not query.narrows else ""

    # The rows

    def _file(self, document: Document, is_folded: bool) -> Line:
        board, source = self._board, document.source
        sign = self._sign(document.entries if is_folded and not is_unread(document) else ())
        if is_folded and board.view.warnings(document):
            sign = "!", "warn"
        written = max(board.ages.get(document, ()), default=None) if is_folded else None
        age = "" if written is None else entries.short_age(written)
        figures = self._figures(board.costs.of(document), age, "")
        name = source.path.name if is_folded and not source.is_instructions else source.name
        line: Line = [sign, ("▸ " if is_folded else "▾ ", "faint")]
        room = self._room - width(line) - width(figures) - 1
        line.append((tail(name, room), "title"))
        if cells(name) + 2 >= room:  # Anything more would cut off the name's end.
            return spread(line, figures, self._room)
        if is_folded:
            line.append((f"  {entries.description(document)}", "dim"))
        elif (gauge := board.view.gauge(document)) and self._is_roomy:
            line += [("  ", ""), *meters.meter_bar(gauge, 5), (f" {meters.figure(gauge)}", "dim")]
        elif document.entries and document.entries[0].headings:
            line += [("  ", ""), *markdown.inline(outline_of(document).top.title, "dim")]
        return spread(line, figures, self._room)

    def _listing(self, row: ListingRow) -> Line:
        board = self._board
        held = [entry for document in row.documents for entry in document.entries]
        line: Line = [self._sign(held if row.is_folded else ())]
        line += [("▸ " if row.is_folded else "▾ ", "faint"), (_(skills.KINDS[row.kind]), "title")]
        line.append((f"  {len(row.documents):,}", "dim"))
        fates = [board.view.verdict(entry).fate for entry in held]
        for fate in (Fate.LEFT_OUT, Fate.SHORTENED):
            if count := fates.count(fate):
                symbol, role, name = entries.FATES[fate]
                line.append((f"  {symbol} {count:,} {_(name)}", role))
        return spread(line, self._figures(board.cost_of(*row.documents), "", ""), self._room)

    def _section(self, section: Section, is_folded: bool) -> Line:
        board, document = self._board, section.document
        depth = self._depth(document, section.headings)
        held = section.entries
        sign = self._sign(held)
        if not is_folded and sign[0] != "✓":
            sign = " ", ""
        line: Line = [sign, (self._indent(depth - 1 if self._is_ranked else depth), "")]
        line.append(("▸ " if is_folded else "▾ ", "faint"))
        line += markdown.inline(section.title, "strong" if depth == 1 else "heading")
        if is_folded and (count := self._count_left_out(document, held)):
            line.append((f"  ✕ {count:,}", "bad"))
        if self._is_ranked and depth == 1 and self._has_several_files:
            line.append((f"  {section.source.name}", "faint"))
        return spread(line, self._figures(board.costs.of(section), "", ""), self._room)

    def _count_left_out(self, document: Document, held: Sequence[Entry]) -> int:
        verdicts = self._board.view.verdicts(document)
        return sum(verdicts[entry.position].fate is Fate.LEFT_OUT for entry in held)

    def _entry(self, entry: Entry) -> list[Line]:
        board = self._board
        shown, verdict = board.drafted(entry)
        role = "dim" if verdict.fate in _NOT_RECEIVED else ""
        if entry.id in board.marks:
            role = "accent"
        start = [self._sign([entry]), (self._indent_of(entry), ""), entries.glyph(shown, verdict)]
        cost = board.costs.of(shown)
        if entry.source.is_listed:
            document = board.view.snapshot[entry.source]
            cost = board.cost_of(document)
            name = tail(skills.name_of(board.view, document), self._room // 3)
            start.append((f"{name}  ", role or "strong"))
        figures = self._figures(cost, self._use_or_age(entry), "dim")
        room = max(2, self._room - width(start) - width(figures) - 1)
        rest: list[Line] = []
        if shown.shape is Shape.TABLE and not self._is_ranked:
            first = self._table_row(shown.text, entry, room, role)
        elif self._most_lines == 1:
            first = markdown.one_line(shown, role, 4 * room)
        else:
            first, *rest = self._wrapped(shown, room, role)
        margin = (" " * width(start), "")
        return [spread([*start, *first], figures, self._room), *([margin, *line] for line in rest)]

    def _wrapped(self, entry: Entry, room: int, role: str) -> list[Line]:
        block = markdown.block(entry, role, min(_WRAPPED_CHARS, 4 * room * self._most_lines))
        if entry.shape is Shape.FENCE:
            lines = [crop(line, room) for line in block]
        else:
            lines = [part for line in block for part in wrap(line, room)]
        return markdown.first_lines(lines, self._most_lines, room)

    def _table_row(self, text: str, member: Entry, room: int, role: str) -> Line:
        table = tuple(table_of(self._board, member)[:_TABLE_ROWS_MEASURED])
        if table not in self._column_widths:
            self._column_widths[table] = markdown.column_widths(table)
        return markdown.table_row(text, self._column_widths[table], room, role)

    def _group(self, group: Group) -> list[Line]:
        title: Line = [(" ", ""), (group.title, "strong")]
        state: Line = [(group.state, "accent" if group.is_open else "dim")]
        facts: list[Line] = [[(f" {fact}", "dim")] for fact in group.facts]
        return [spread(title, state, self._room), *facts]
