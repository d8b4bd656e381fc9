"""Taking snapshots: of the disk, reading only what has changed, or of a plan's outcome."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memdeck.base import limits
from memdeck.base.i18n import _
from memdeck.store.document import Document, Source
from memdeck.store.markdown import MARKDOWN
from memdeck.store.reading import RealPaths, file_id, read, real_path, stamp
from memdeck.store.shelf import NestedFiles, Shelf, Subfolders
from memdeck.store.snapshot import Snapshot


class _Reading(NamedTuple):
    stamp: object
    real: Path
    identity: object
    """Equal for every spelling of one file: its links, hard links, and names in another case."""
    document: Document


class DiskScan:
    """Reads files as the agents find their sources, and then makes the snapshot.

    `dirty` files are read even if `stat` shows no change, because its clock is coarse.
    """

    def __init__(
        self, last: "DiskScan | None", dirty: Collection[Path] = (), *, confined: bool
    ) -> None:
        self._shelves: dict[Shelf, Sequence[Source]] = {}
        self._last: Mapping[Source, _Reading] = last.readings if last else {}
        self.readings: dict[Source, _Reading] = {}
        self._dirty, self._confined = dirty, confined
        self._counted: set[object] = set()
        self._bytes = self._lines = 0
        self._resolve = cache(RealPaths())
        self._search = cache(Subfolders.search)

    def __getitem__(self, source: Source) -> Document:
        return self._reading_of(source).document

    def on(self, shelf: Shelf) -> Sequence[Source]:
        if shelf not in self._shelves:
            # Several agents look in every subfolder, and one search serves them all.
            self._shelves[shelf] = (
                shelf.scan(self._search) if isinstance(shelf, NestedFiles) else shelf.scan()
            )
        return self._shelves[shelf]

    def snapshot(
        self, sources: Mapping[str, Sequence[Source]], connected: tuple[str, ...] = ()
    ) -> Snapshot:
        # A link out of its project stays apart, or it would borrow the trust of its target.
        files: dict[tuple[object, bool], list[_Reading]] = {}
        # A file that is replaced during the scan shows two inodes, and is still one file.
        identities: dict[Path, object] = {}
        for source in (source for group in sources.values() for source in group):
            reading = self._reading_of(source)
            identity = identities.setdefault(reading.real, reading.identity)
            files.setdefault((identity, reading.document.outside is not None), []).append(reading)
        by_path: dict[Path, Document] = {}
        for readings in files.values():
            first = min(readings, key=_precedence) if len(readings) > 1 else readings[0]
            by_path |= {reading.document.source.path: first.document for reading in readings}
        self._last = {}
        self._search.cache_clear()
        return Snapshot(by_path, sources, self._shelves, connected)

    def _reading_of(self, source: Source) -> _Reading:
        if reading := self.readings.get(source):
            return reading
        crowded = self._bytes > limits.TOTAL_BYTES or self._lines > limits.TOTAL_LINES
        now = (crowded, stamp(source.path))
        reading = self._last.get(source)
        if reading is None or now != reading.stamp or source.path in self._dirty:
            document = self._read(source, crowded)
            if reading and _facts(reading.document) == _facts(document):
                document = reading.document
            real = self._resolve(source.path)
            inode = file_id(source.path) if document.exists else None
            reading = _Reading(now, real, inode or real, document)
        if reading.identity not in self._counted:
            self._counted.add(reading.identity)
            self._bytes += len(reading.document.raw or b"")
            self._lines += reading.document.line_count
        self.readings[source] = reading
        return reading

    def _read(self, source: Source, crowded: bool) -> Document:
        if crowded and source.path.exists():
            return Document(source, error=_("the other memory files already fill memdeck's limit"))
        return read(source, confined=self._confined, resolve=self._resolve)


class RevisedScan:
    """A snapshot with some documents replaced. Only a file that they newly import is read."""

    def __init__(self, base: Snapshot, revised: Iterable[Document], *, confined: bool) -> None:
        self._base, self._confined = base, confined
        self._revised = {document.source.path: document for document in revised}
        self._by_path = {
            path: self._revised.get(old.source.path, old) for path, old in base.by_path.items()
        } | self._revised
        self._shelves = dict(base.shelves)

    def __getitem__(self, source: Source) -> Document:
        if source.path not in self._by_path:
            document = read(source, confined=self._confined)
            linked = None if document.outside else self._by_path.get(real_path(source.path))
            self._by_path[source.path] = linked or document
        return self._by_path[source.path]

    def on(self, shelf: Shelf) -> Sequence[Source]:
        known = self._base.on(shelf) if shelf in self._base.shelves else shelf.scan()
        claimed = filter(None, map(shelf.claim, self._revised))
        if new := [source for source in claimed if source not in known]:
            known = [*known, *new] if shelf.as_listed else sorted([*known, *new], key=_by_path)
        self._shelves[shelf] = known
        return known

    def snapshot(self, sources: Mapping[str, Sequence[Source]]) -> Snapshot:
        """Make the snapshot. A file that has lost its last reader stays in, to show the loss."""
        for source in (source for group in sources.values() for source in group):
            self[source]  # Reads it, if it is new.
        return Snapshot(self._by_path, sources, self._shelves, self._base.connected)


def _by_path(source: Source) -> tuple[str, ...]:
    return source.path.parts


def _precedence(reading: _Reading) -> tuple[bool, ...]:
    """Rank the sources of one file. The first gives the file its name, pane and format."""
    source = reading.document.source
    is_link = source.path != reading.real
    is_markdown = source.format is MARKDOWN
    return source.is_listed, source.is_instructions, is_markdown, is_link, source.borrowed


def _facts(document: Document) -> object:
    status = document.read_only, document.outside, document.modified, document.mode
    return document.raw, document.error, status
