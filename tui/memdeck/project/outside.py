"""Noticing what was changed outside memdeck, and counting it since the last visit."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Source
from memdeck.store.journal import Journal, LastSeen, is_journaled, is_too_large
from memdeck.store.reading import read
from memdeck.store.snapshot import Snapshot
from memdeck.store.state import Records

_PATIENCE_SECONDS = 0.5
_VISITED = Records("visited", 1, int)


def record_changes(workspace: Workspace, files: Snapshot | None = None) -> None:
    """Record how these files, or the last view's, differ from the journal, and who changed them."""
    journal = Journal(workspace.state)
    known = journal.files()
    present = {
        str(document.source.path): document
        for document in (workspace.view.snapshot if files is None else files)
        if document.raw is not None and is_journaled(document)
    }
    differing = [d.source for path, d in present.items() if known.get(path) != _last_seen(d)]
    gone = list(_gone(workspace, known, present))
    if gone or differing or (known and not journal.is_watching):
        _record(workspace, [*gone, *differing])


def unrecorded(workspace: Workspace) -> list[str]:
    """Return a notice for each file that is too large for the journal."""
    return [
        _(
            "{file} is larger than {limit} MiB, so changes from outside are not recorded.",
            file=document.source.name,
            limit=limits.JOURNAL_FILE_BYTES // limits.MIB,
        )
        for document in workspace.view.snapshot
        if is_too_large(document)
    ]


def _last_seen(document: Document) -> LastSeen:
    return LastSeen(crc32(document.raw or b""), os.path.islink(document.source.path))


def _gone(
    workspace: Workspace, known: Mapping[str, LastSeen], present: Mapping[str, Document]
) -> Iterator[Source]:
    """Yield the files that were deleted, or replaced by a link to another file."""
    for path, seen in known.items():
        if path in present and _last_seen(present[path]).checksum == seen.checksum:
            continue
        if not os.path.lexists(path) or (os.path.islink(path) and not seen.was_link):
            yield workspace.former_source(Path(path))
        elif not os.path.exists(path):  # It was a link, and its target has gone.
            yield workspace.former_source(Path(path))._replace(follows_link=True)


def _record(workspace: Workspace, sources: Sequence[Source]) -> None:
    """Record these files. A failure is ignored, since memory can be read without the journal."""
    journal = Journal(workspace.state)

    def on_disk() -> list[Document]:
        by_path: dict[Path, Document] = {}
        for source in sources:
            by_path.setdefault(source.path, read(source, confined=workspace.confined))
        return list(by_path.values())

    authors: dict[Path, str] = {}
    # This reads chats, which is too slow to do under the lock.
    if changes := journal.changes(on_disk()):
        from memdeck.chats.authors import authors_of

        authors = authors_of(workspace.chats(), changes)
    with suppress(MemdeckError), workspace.state.exclusive(_PATIENCE_SECONDS):
        if not workspace.history.pending():
            # Another memdeck may have written in the meantime.
            journal.record(on_disk(), authors)
            journal.watch()


def news(workspace: Workspace, *, shared: bool) -> int:
    """Count the changes that others made since the last visit. `shared` includes Global ones."""
    changes = workspace.history.news(last_visit(workspace), shared=shared)
    return sum(not change.is_bookkeeping(workspace.view.snapshot) for change in changes)


def last_visit(workspace: Workspace) -> int:
    """Return the id of the newest change at the person's last visit."""
    return workspace.state.get(_VISITED) or 0


def visit(workspace: Workspace) -> None:
    """Note that the person has seen every change so far."""
    latest = workspace.history.latest_id()
    if latest != last_visit(workspace):
        with suppress(MemdeckError), workspace.state.exclusive(_PATIENCE_SECONDS):
            workspace.state.put(_VISITED, {"": latest})
