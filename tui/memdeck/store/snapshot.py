"""All documents at one moment, and who reads each."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Final, Protocol

from memdeck.store.document import Document, Entry, Role, Source
from memdeck.store.shelf import Shelf

_LASTING = (Role.MEMORY, Role.ROUTES, Role.TOPIC)


class Files(Protocol):
    """All that an agent may know of the disk: a snapshot, or one that is being taken."""

    def __getitem__(self, source: Source) -> Document: ...

    def on(self, shelf: Shelf) -> Sequence[Source]: ...


class Snapshot:
    """One document for each real file, however many agents read it and by whichever links."""

    def __init__(
        self,
        by_path: Mapping[Path, Document],
        sources: Mapping[str, Sequence[Source]],
        shelves: Mapping[Shelf, Sequence[Source]],
        connected: tuple[str, ...],
        at: datetime | None = None,
    ) -> None:
        self.by_path: Final = by_path
        self.sources: Final = sources
        """What each agent reads, in its own terms."""
        self.shelves: Final = shelves
        self.connected: Final = connected
        """The agents whose hooks run memdeck."""
        self.at: Final = at or datetime.now(UTC)
        """When it was taken."""
        self._documents = list(dict.fromkeys(by_path.values()))

    def __iter__(self) -> Iterator[Document]:
        return iter(self._documents)

    def __getitem__(self, source: Source) -> Document:
        """Return a source's document, whose own source may be another reader's."""
        return self.by_path.get(source.path) or Document(source)

    def on(self, shelf: Shelf) -> Sequence[Source]:
        return self.shelves.get(shelf, ())

    def of(self, agent: str, *roles: Role) -> list[Document]:
        """List the existing files that one agent reads, optionally only those in some roles."""
        sources = (s for s in self.sources.get(agent, ()) if not roles or s.role in roles)
        return [d for d in dict.fromkeys(self.by_path[s.path] for s in sources) if d.exists]

    def readers(self, source: Source) -> Sequence[Source]:
        """Return the source of each agent that reads the same file."""
        return self._readers.get(self[source]) or [source]

    @cached_property
    def _readers(self) -> dict[Document, list[Source]]:
        readers: dict[Document, list[Source]] = {document: [] for document in self}
        for sources in self.sources.values():
            for source in sources:
                readers[self.by_path[source.path]].append(source)
        return readers

    def entries(self) -> Iterator[Entry]:
        return (entry for document in self for entry in document.entries)

    def lasting(self, agent: str) -> list[Entry]:
        """List an agent's live entries, without session notes, archives and instruction files."""
        entries = (e for d in self.of(agent, *_LASTING) if not d.source.refusal for e in d.entries)
        return [entry for entry in entries if entry.marks.is_active()]
