"""All documents at one moment, and keeping that picture current cheaply."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Final

from memdeck.base import limits
from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry, Scope, Source
from memdeck.store.reading import read


class Snapshot:
    def __init__(self, documents: Mapping[Path, Document]) -> None:
        self.documents: Final = documents

    def __iter__(self) -> Iterator[Document]:
        return iter(self.documents.values())

    def __getitem__(self, source: Source) -> Document:
        return self.documents.get(source.path) or Document(source)

    def of(self, agent: str, *roles: str) -> list[Document]:
        """One agent's existing files, optionally only those in some roles."""
        owned = self._by_agent.get(agent, [])
        return [document for document in owned if not roles or document.source.role in roles]

    @cached_property
    def _by_agent(self) -> dict[str, list[Document]]:
        groups: dict[str, list[Document]] = {}
        for document in self:
            if document.exists:
                groups.setdefault(document.source.agent, []).append(document)
        return groups

    def entries(self) -> Iterator[Entry]:
        return (entry for document in self for entry in document.entries)

    def lasting(self, agent: str) -> list[Entry]:
        """One agent's live entries, without its session notes and archives."""
        kept = (d for d in self.of(agent) if d.source.scope is not Scope.SESSION)
        entries = (entry for d in kept if not d.source.is_archive for entry in d.entries)
        return [entry for entry in entries if entry.marks.is_active()]

    def replacing(self, documents: Iterable[Document]) -> "Snapshot":
        return Snapshot({**self.documents, **{doc.source.path: doc for doc in documents}})


class Reader:
    """Takes snapshots, reading only the files that changed since the last one."""

    def __init__(self, *, confined: bool) -> None:
        self._confined = confined
        self._known: dict[Path, tuple[object, Document]] = {}

    def take(self, sources: Iterable[Source], dirty: Collection[Path] = ()) -> Snapshot:
        """`dirty` files are read even if `stat` shows no change: its clock is coarse."""
        known: dict[Path, tuple[object, Document]] = {}
        size = lines = 0
        for source in sources:
            if source.path in known:
                continue
            crowded = size > limits.TOTAL_BYTES or lines > limits.TOTAL_LINES
            now = crowded, stamp(source.path)
            last_stamp, document = self._known.get(source.path, (None, None))
            if document is None or now != last_stamp or source.path in dirty:
                document = self._read(source, document, crowded)
            known[source.path] = now, document
            size += len(document.raw or b"")
            lines += document.line_count
        self._known = known
        return Snapshot({path: document for path, (_stamp, document) in known.items()})

    def _read(self, source: Source, last: Document | None, crowded: bool) -> Document:
        if crowded and source.path.exists():
            new = Document(source, error=_("the other memory files already fill memdeck's limit"))
        else:
            new = read(source, confined=self._confined)
        return last if last and _facts(last) == _facts(new) else new


def _facts(document: Document) -> object:
    status = document.read_only, document.outside, document.modified, document.mode
    return document.raw, document.error, status


def stamp(path: Path) -> object:
    """Differs once a file has changed."""
    try:
        status = os.stat(path)
    except OSError as error:
        return error.errno
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
