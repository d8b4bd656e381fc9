"""Which rows each pane's list holds. `widgets/row_lines.py` draws them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from memdeck.agents.load import Fate
from memdeck.agents.registry import REGISTRY, TREE
from memdeck.base.i18n import _, later
from memdeck.present import sessions
from memdeck.present.lines import Line, cells, padded
from memdeck.present.skills import KINDS
from memdeck.store.blocks import Block, Shape
from memdeck.store.document import Document, Entry, Role, Scope, Source
from memdeck.store.outline import Section, outline_of
from memdeck.text.tokens import estimate
from memdeck.ui.board import Board, fold_key
from memdeck.ui.filtering import matches
from memdeck.ui.keys import Keymap
from memdeck.ui.query import Order

NAMES = {
    Scope.GLOBAL: later("Global"),
    Scope.PROJECT: later("Project"),
    Scope.REPO: later("Repo"),
    Scope.SESSION: later("Session"),
}
PURPOSES = {
    Scope.GLOBAL: later("What every project's chats get"),
    Scope.PROJECT: later("What this project's chats always get"),
    Scope.REPO: later("What is read on demand"),
    Scope.SESSION: later("Notes and summaries of chats"),
}
_FILES_SHOWN_OPEN = 6
_RANKED_EXACTLY = 300
"""Counting the tokens of more entries than this would hold up a key, so they are estimated."""


class FileRow(NamedTuple):
    document: Document
    is_folded: bool = False


class ListingRow(NamedTuple):
    """The heading of a pane's skills, of its commands or of its subagents."""

    kind: Role
    documents: Sequence[Document]
    is_folded: bool = False


class SectionRow(NamedTuple):
    section: Section
    is_folded: bool = False


class TableHeadRow(NamedTuple):
    head: Block
    first: Entry
    """The table's first row."""


class CutRow(NamedTuple):
    """The place where an agent stops or starts reading."""

    text: str


class NoteRow(NamedTuple):
    line: Line


class GroupRow(NamedTuple):
    """The heading of a slice or a chat, above its files."""

    group: sessions.Group


Row = Entry | FileRow | ListingRow | SectionRow | TableHeadRow | CutRow | NoteRow | GroupRow
Foldable = FileRow | ListingRow | SectionRow


class Contents(NamedTuple):
    rows: list[Row]
    groups: list[sessions.Group]
    """The pane's files. Only the Session pane has groups with a title."""
    matches: int
    listings: Sequence[ListingRow] = ()
    """Its skills, commands and subagents, which are in no group."""

    @property
    def documents(self) -> list[Document]:
        in_groups = [document for group in self.groups for document in group.documents]
        return in_groups + [document for row in self.listings for document in row.documents]


def is_selectable(row: Row) -> bool:
    """Tell whether the cursor stops here. A file's row counts only if no other stands for it."""
    if isinstance(row, FileRow):
        return row.is_folded or not row.document.entries
    return isinstance(row, Entry | SectionRow | ListingRow)


def contents(board: Board, scope: Scope, keymap: Keymap) -> Contents:
    documents = [d for d in board.view.snapshot if d.source.scope is scope and d.exists]
    documents.sort(key=lambda d: (d.source.is_archive, d.source.is_instructions))
    if scope is Scope.SESSION:
        groups = sessions.groups(documents, board.deck.chats.slices(), board.sessions)
    else:
        groups = [sessions.Group([d for d in documents if not d.source.is_listed])]
    listings = _listings(documents)
    found = {d: matches(board, d) for d in documents} if board.query.narrows else {}
    if board.query.order is Order.FILE:
        rows = _in_file_order(board, groups, found)
        for listing in listings:
            rows += _listed(board, listing, found)
    else:
        rows = _ranked(board, documents, found)
    if not documents and not rows:
        rows = [NoteRow(line) for line in _when_empty(board, scope, keymap)]
    elif not rows:
        rows = [NoteRow([(_("Nothing here matches the filter."), "dim")])]
    return Contents(rows, groups, sum(map(len, found.values())), listings)


def starts_open(document: Document, neighbours: int) -> bool:
    """Among many files, only those that every chat gets are open at first."""
    source = document.source
    if neighbours <= _FILES_SHOWN_OPEN or source.role is Role.MEMORY:
        return True
    return source.is_instructions and source.scope in (Scope.GLOBAL, Scope.PROJECT)


def usual_target(board: Board, scope: Scope) -> Source:
    newest = next((s.id for s in board.sessions if s.session and s.session.open), None)
    return board.deck.files.usual_target(scope, newest)


def _in_file_order(
    board: Board, groups: Sequence[sessions.Group], found: dict[Document, Sequence[Entry]]
) -> list[Row]:
    rows: list[Row] = []
    total = sum(len(group.documents) for group in groups)
    for group in groups:
        neighbours = len(group.documents) if group.is_open else total
        of_group: list[Row] = []
        for document in group.documents:
            if not board.query.narrows:
                of_group += _whole_file(board, document, neighbours)
            elif found[document]:
                of_group += [FileRow(document), *_under_their_sections(document, found[document])]
        if group.title and (of_group or not board.query.narrows):
            rows.append(GroupRow(group))
        rows += of_group
    return rows


def _listings(documents: Sequence[Document]) -> list[ListingRow]:
    rows = (ListingRow(kind, [d for d in documents if d.source.role is kind]) for kind in KINDS)
    return [row for row in rows if row.documents]


def _listed(board: Board, heading: ListingRow, found: dict[Document, Sequence[Entry]]) -> list[Row]:
    """Give each skill one row, under a heading that folds them all."""
    documents = heading.documents
    if board.query.narrows:
        entries = [entry for document in documents for entry in found[document]]
        return [heading, *entries] if entries else []
    if not board.opened.get(fold_key(documents[0]), len(documents) <= _FILES_SHOWN_OPEN):
        return [heading._replace(is_folded=True)]
    return [heading, *(d.entries[0] if d.entries else FileRow(d) for d in documents)]


def _whole_file(board: Board, document: Document, neighbours: int) -> list[Row]:
    is_open = board.opened.get(document.source.path, starts_open(document, neighbours))
    if not is_open and document.text.strip():
        return [FileRow(document, is_folded=True)]
    rows: list[Row] = [FileRow(document)]
    rows += [NoteRow([("! ", "warn"), (text, "warn")]) for text in board.view.warnings(document)]
    if len(document.blocks) == len(document.entries):  # It has no headings, and no tables.
        rows += document.entries
    else:
        rows += _inside(board, outline_of(document).top)
    return _with_cuts(board, document, rows)


def _inside(board: Board, section: Section) -> Iterator[Row]:
    """Yield a section's own entries, and then its subsections."""
    for passage in section.passages:
        if passage.lead_in:
            yield passage.lead_in
        if passage.table_head:
            yield TableHeadRow(passage.table_head, passage.members[0])
        yield from passage.members
    for child in section.children:
        is_open = board.opened.get(child.id, True)
        yield SectionRow(child, is_folded=not is_open)
        if is_open:
            yield from _inside(board, child)


def _under_their_sections(document: Document, entries: Sequence[Entry]) -> Sequence[Row]:
    """Put the headings of each match above it."""
    if not entries[-1].headings:
        return entries
    rows: list[Row] = []
    outline, listed = outline_of(document), set[Section]()
    for entry in entries:
        for section in outline.path_to(outline.section_of(entry)):
            if section not in listed:
                listed.add(section)
                rows.append(SectionRow(section))
        rows.append(entry)
    return rows


def _with_cuts(board: Board, document: Document, rows: list[Row]) -> list[Row]:
    """Draw a line where the entries that are left out at the file's start or end give way."""
    if document not in board.overfull:
        return rows
    entries = document.entries
    is_left_out = [verdict.fate is Fate.LEFT_OUT for verdict in board.view.verdicts(document)]
    at_end = len(list(takewhile(bool, reversed(is_left_out))))
    at_start = len(list(takewhile(bool, is_left_out)))
    if at_end:
        first = entries[-at_end]
        text = _("{agent} receives nothing below this line", agent=_who_misses(board, first))
        # The line goes above the headings that lead to the first entry that is left out.
        last_read = entries[-at_end - 1].start if at_end < len(entries) else -1
        rows.insert(_first_row_after(rows, last_read), CutRow(text))
    if 0 < at_start < len(entries):
        last = entries[at_start - 1]
        text = _("{agent} receives nothing above this line", agent=_who_misses(board, last))
        rows.insert(_first_row_after(rows, last.start), CutRow(text))
    return rows


def _first_row_after(rows: Sequence[Row], offset: int) -> int:
    for index, row in enumerate(rows):
        item = row.section if isinstance(row, SectionRow) else row
        if isinstance(item, Entry | Section) and item.start > offset:
            return index
    return len(rows)


def _who_misses(board: Board, entry: Entry) -> str:
    readers = board.view.readers(entry).items()
    missing = (name for name, verdict in readers if verdict.fate is Fate.LEFT_OUT)
    return ", ".join(_("A chat") if name == TREE else REGISTRY[name].title for name in missing)


def _ranked(
    board: Board, documents: Sequence[Document], found: dict[Document, Sequence[Entry]]
) -> list[Row]:
    """List the pane's entries across its files, oldest, costliest or least used first.

    By size, a section counts as one row, unless a filter picks entries out of it.
    """
    order = board.query.order
    if order is not Order.SIZE or board.query.narrows:
        entries = [entry for d in documents for entry in found.get(d, d.entries)]
        if order is Order.SIZE:
            return _by_size(board, entries)
        entries.sort(key=board.written if order is Order.AGE else partial(_rank_by_use, board))
        return list(entries)
    items: list[Entry | Section] = []
    for document in documents:
        top = outline_of(document).top
        items += [*top.own_entries, *top.children]
    return _by_size(board, items)


def _rank_by_use(board: Board, entry: Entry) -> tuple[bool, float, int]:
    """Put the least used first, and the longest of those. What the chats cannot tell goes last."""
    tally = board.tally_of(entry)
    if tally is None or not (tally.used or tally.is_unused):
        return True, 0, 0
    return False, tally.used / tally.chats, -len(entry.text)


def _by_size(board: Board, items: Sequence[Entry | Section]) -> list[Row]:
    def tokens(item: Entry | Section) -> int:
        if isinstance(item, Entry) and len(items) > _RANKED_EXACTLY:
            return estimate(item.text)
        return board.costs.of(item).tokens

    rows: list[Row] = []
    for item in sorted(items, key=tokens, reverse=True):
        if isinstance(item, Entry):
            rows.append(item)
        elif board.opened_when_ranked.get(item.id):
            rows += [SectionRow(item), *_by_size(board, [*item.own_entries, *item.children])]
        else:
            rows.append(SectionRow(item, is_folded=True))
    return rows


def _when_empty(board: Board, scope: Scope, keymap: Keymap) -> list[Line]:
    target = usual_target(board, scope)
    if target.scope is not scope:
        return [[(_("In the home folder, Project is the Global file."), "dim")]]
    add: Line = [(f"{keymap.label('add')} ", "key"), (_("Start {file}", file=target.name), "")]
    if scope is not Scope.PROJECT:
        return [[(_(PURPOSES[scope]), "strong")], [(_("Nothing yet."), "dim")], [], add]
    agents = (board.deck.agents.get(name) for name in REGISTRY if name != TREE)
    installed = ", ".join(agent.title for agent in agents if agent.is_installed)
    found = _("Found here: {agents}.", agents=installed) if installed else _("No agent was found.")
    return [
        [(_("This project has no memory yet."), "strong")],
        [(found, "dim")],
        [],
        *_panes_explained(keymap),
        [],
        add,
        [
            (f"{keymap.label('connect')} ", "key"),
            (_("Connect an agent, so that it keeps notes"), ""),
        ],
    ]


def _panes_explained(keymap: Keymap) -> Iterator[Line]:
    room = max(cells(_(name)) for name in NAMES.values()) + 2
    for scope, name in NAMES.items():
        key = keymap.label(f"pane_{scope}")
        yield [(f"{key} ", "key"), (padded(_(name), room), "strong"), (_(PURPOSES[scope]), "dim")]


def table_of(board: Board, entry: Entry) -> list[str]:
    """Return the head and the rows of the table that an entry is a row of."""
    passage = outline_of(board.view.snapshot[entry.source]).passage_of(entry)
    rows = [member.text for member in passage.members if member.shape is Shape.TABLE]
    return [passage.table_head.text, *rows] if passage.table_head else rows
