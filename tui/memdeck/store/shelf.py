"""Folders of memory files."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from memdeck.base import limits
from memdeck.store.document import Source
from memdeck.store.reading import listing, modified


class Shelf:
    """A folder in which every file is a memory file."""

    def __init__(
        self,
        folder: Path,
        describe: Callable[[Path], Source],
        *,
        suffix: str = ".md",
        depth: int = 0,
    ) -> None:
        self.folder, self._describe, self._suffix, self._depth = folder, describe, suffix, depth
        self._sources: dict[str, Source] = {}
        self.overflows = False

    def scan(self) -> list[Source]:
        items = list(self._walk(str(self.folder), 0))
        self.overflows = len(items) > limits.FILES_PER_FOLDER
        if self.overflows:
            newest = set(sorted(items, key=modified)[-limits.FILES_PER_FOLDER :])
            items = [item for item in items if item in newest]
        self._sources = {
            item.path: self._sources.get(item.path) or self._describe(Path(item)) for item in items
        }
        return list(self._sources.values())

    def source(self, name: str) -> Source:
        return self._describe(self.folder / name)

    def claim(self, path: Path) -> Source | None:
        """The source that a scan would find at this path, if a file were there."""
        parts = path.relative_to(self.folder).parts if path.is_relative_to(self.folder) else ()
        fits = 0 < len(parts) <= self._depth + 1 and path.name.lower().endswith(self._suffix)
        hidden = any(part.startswith(".") for part in parts)
        return self._describe(path) if fits and not hidden else None

    def _walk(self, folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
        for item in listing(folder):
            if item.name.startswith("."):
                continue
            if item.is_dir(follow_symlinks=False):
                if depth < self._depth:
                    yield from self._walk(item.path, depth + 1)
            elif item.name.lower().endswith(self._suffix):
                yield item
