"""Which rows each pane holds. How they look is in `widgets/pane.py`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry, Role, Scope, Source
from memdeck.ui.board import Board

if TYPE_CHECKING:
    from memdeck.lifecycle.overview import SessionStatus

_FILES_SHOWN_OPEN = 6


class FileRow(NamedTuple):
    document: Document
    is_folded: bool = False


class HeadingRow(NamedTuple):
    text: str


class NoteRow(NamedTuple):
    text: str
    role: str = "dim"


class SessionRow(NamedTuple):
    status: SessionStatus


Row = Entry | FileRow | HeadingRow | NoteRow | SessionRow


class Contents(NamedTuple):
    rows: list[Row]
    documents: list[Document]
    matches: int


def is_selectable(row: Row) -> bool:
    """A file's own row is a stop only when no entry of it is on show to stand for it."""
    return type(row) is Entry or (
        type(row) is FileRow and (row.is_folded or not row.document.entries)
    )


def contents(board: Board, scope: Scope, add_key: str) -> Contents:
    documents = [d for d in board.view.snapshot if d.source.scope is scope and d.exists]
    documents.sort(key=lambda d: (d.source.is_archive, d.source.is_instructions))
    if board.query.by_age:
        documents.sort(key=lambda d: min(board.ages.get(d, ()), default=d.modified))
    rows: list[Row] = []
    matches, many = 0, len(documents) > _FILES_SHOWN_OPEN and scope is not Scope.SESSION
    for status, group in _groups(board, scope, documents):
        start = len(rows)
        for document in group:
            is_open = board.opened.get(
                document.source.path, not many or document.source.role is Role.MEMORY
            )
            if board.query.is_empty and not is_open and document.text.strip():
                rows.append(FileRow(document, is_folded=True))
                continue
            entries = board.matches(document)
            matches += len(entries)
            if entries or board.query.is_empty:
                rows.append(FileRow(document))
                rows += [NoteRow(f"! {text}", "warn") for text in board.view.troubles(document)]
                rows += _with_headings(entries) if "#" in document.text else entries
        if status and status.id and (len(rows) > start or board.query.is_empty):
            rows.insert(start, SessionRow(status))
    if not documents:
        rows.append(NoteRow(_empty(board, scope, add_key)))
    elif not rows:
        rows.append(NoteRow(_("Nothing here matches the filter.")))
    return Contents(rows, documents, matches)


def usual_target(board: Board, scope: Scope) -> Source:
    newest = next((s.id for s in board.sessions if s.session and s.session.open), None)
    return board.deck.files.usual_target(scope, newest)


def _groups(
    board: Board, scope: Scope, documents: list[Document]
) -> list[tuple[SessionStatus | None, Sequence[Document]]]:
    if scope is not Scope.SESSION:
        return [(None, documents)]
    # The statuses come from the background, and may be a moment older than the files.
    rest = {document.source: document for document in documents}
    groups: list[tuple[SessionStatus | None, Sequence[Document]]] = [
        (status, [rest.pop(d.source) for d in status.documents if d.source in rest])
        for status in board.sessions
    ]
    return [(None, list(rest.values())), *groups]


def _with_headings(entries: Sequence[Entry]) -> list[Row]:
    rows: list[Row] = []
    heading = ""
    for entry in entries:
        if entry.heading != heading and (heading := entry.heading):
            rows.append(HeadingRow(heading))
        rows.append(entry)
    return rows


def _empty(board: Board, scope: Scope, add_key: str) -> str:
    target = usual_target(board, scope)
    if target.scope is not scope:
        return _("In the home folder, Project is the Global file.")
    return _("Nothing yet. Press {key} to start {file}", key=add_key, file=target.name)
