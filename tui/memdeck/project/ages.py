"""Estimating when each entry was written."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.project.view import View
from memdeck.store import git
from memdeck.store.document import Document, Entry, Source
from memdeck.store.reading import real_path
from memdeck.store.state import Records, State, expect_all

_PATIENCE_SECONDS = 0.2
_cache: WeakKeyDictionary[Document, Sequence[float]] = WeakKeyDictionary()


def _read_times(body: Any) -> dict[int, int]:
    fingerprints, times = expect_all(body[0], int), expect_all(body[1], int)
    return dict(zip(fingerprints, times, strict=True))


_STORED_TIMES = Records("ages", 2000, _read_times)
"""For each file, the time that was found for each entry's fingerprint."""


def ages(state: State, view: View, *, remember: bool) -> dict[Document, Sequence[float]]:
    """Return the time of each entry of each document. `remember` stores them for the next run."""
    documents = [document for document in view.snapshot if document.entries]
    if uncached := [document for document in documents if document not in _cache]:
        changed = _estimate(state, uncached)
        if remember and changed:
            with suppress(MemdeckError), state.exclusive(_PATIENCE_SECONDS):
                state.put(_STORED_TIMES, changed)
    return {document: _cache[document] for document in documents}


def _estimate(state: State, documents: Sequence[Document]) -> dict[str, object]:
    """Cache the documents' times, and return the records that need to be stored again."""
    records = state.all(_STORED_TIMES)
    stored = {document: records.get(str(document.source.path), {}) for document in documents}
    to_blame = [
        document.source.path
        for document in paced(documents)
        if _may_be_tracked(document.source)
        and any(entry.fingerprint not in stored[document] for entry in document.entries)
    ]
    blamed = git.line_times(to_blame)
    if blamed.failures:
        cause = blamed.failures[0]
        notice = _("Some entries may be older than they are shown. {cause}", cause=cause)
        state.database.notices.add(notice)
    changed: dict[str, object] = {}
    for document in paced(documents):
        line_times = blamed.by_path.get(document.source.path, [])
        times = {
            entry.fingerprint: _earliest(entry, document, stored[document], line_times)
            for entry in document.entries
        }
        _cache[document] = [times[entry.fingerprint] for entry in document.entries]
        if times != stored[document]:
            changed[str(document.source.path)] = [list(times), list(times.values())]
    return changed


def _may_be_tracked(source: Source) -> bool:
    # A private folder is often a link into the repository.
    is_behind_link = real_path(source.path) != source.path
    return is_behind_link or not (source.private or source.git_ignored)


def _earliest(
    entry: Entry, document: Document, stored: Mapping[int, int], line_times: Sequence[float]
) -> int:
    """Return the earliest of an entry's stored time, its last commit and its own metadata."""
    first_seen = stored.get(entry.fingerprint, document.modified)
    committed = max(line_times[entry.line - 1 : entry.last_line], default=document.modified)
    declared = document.source.format.written(entry.raw) or document.modified
    return int(min(first_seen, committed, declared))
