"""When each entry was written: the earliest of all that vouches for it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from memdeck.base.errors import MemdeckError
from memdeck.base.pacing import paced
from memdeck.project.view import View
from memdeck.store import git
from memdeck.store.document import Document
from memdeck.store.reading import real_path
from memdeck.store.state import Records, State, expect_all

_PATIENCE_SECONDS = 0.2
_BLAMED_FILES = 100
_known: WeakKeyDictionary[Document, Sequence[float]] = WeakKeyDictionary()


def _read(body: Any) -> dict[int, int]:
    return dict(zip(expect_all(body[0], int), expect_all(body[1], int), strict=True))


_FIRST_SEEN = Records("ages", 2000, _read)
"""By file: its entries' fingerprints, and how old the file was when each was first seen."""


def ages(state: State, view: View, *, remember: bool) -> dict[Document, Sequence[float]]:
    """An entry is no newer than its file, its metadata, its commit, or our first sight of it."""
    documents = [document for document in view.snapshot if document.entries]
    new = [document for document in documents if document not in _known]
    stored, changed = state.all(_FIRST_SEEN) if new else {}, {}
    for number, document in enumerate(paced(new)):
        source = document.source
        seen = stored.get(str(source.path), {})
        is_unseen = any(entry.fingerprint not in seen for entry in document.entries)
        # A private folder is often a link into the repository.
        real = real_path(source.path)
        may_be_tracked = real != source.path or not (source.private or source.git_ignored)
        is_blamed = is_unseen and may_be_tracked and number < _BLAMED_FILES
        lines = git.line_times(real) if is_blamed else []
        times = {
            entry.fingerprint: int(
                min(
                    seen.get(entry.fingerprint, document.modified),
                    max(lines[entry.line - 1 : entry.last_line], default=document.modified),
                    source.format.written(entry.raw) or document.modified,
                )
            )
            for entry in document.entries
        }
        _known[document] = [times[entry.fingerprint] for entry in document.entries]
        if times != seen:
            changed[str(source.path)] = [list(times), list(times.values())]
    if remember and changed:
        with suppress(MemdeckError), state.exclusive(_PATIENCE_SECONDS):
            state.put(_FIRST_SEEN, changed)
    return {document: _known[document] for document in documents}
