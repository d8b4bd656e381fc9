"""Folders of memory files."""

import math
import os
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from memdeck.base import limits
from memdeck.store.document import Source
from memdeck.store.reading import below, listing, modified

_SEARCH_EVERY_SECONDS = 60
_DEPENDENCIES = ("node_modules", "venv", "vendor", "target", "build", "dist")


class Shelf:
    """A folder in which every file is a memory file."""

    def __init__(
        self,
        folder: Path,
        describe: Callable[[Path], Source],
        *,
        suffix: str = ".md",
        depth: int = 0,
        as_listed: bool = False,
    ) -> None:
        """`as_listed` takes what the system lists, in its order and with hidden files."""
        self.as_listed = as_listed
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
        parts = rest.split("/") if (rest := below(path, self.folder)) else []
        fits = 0 < len(parts) <= self._depth + 1 and path.name.lower().endswith(self._suffix)
        hidden = not self.as_listed and any(part.startswith(".") for part in parts)
        return self._describe(path) if fits and not hidden else None

    def _walk(self, folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
        for item in listing(folder, by_name=not self.as_listed):
            if item.name.startswith(".") and not self.as_listed:
                continue
            if item.is_dir(follow_symlinks=False):
                if depth < self._depth:
                    yield from self._walk(item.path, depth + 1)
            elif item.name.lower().endswith(self._suffix):
                yield item


class NestedFiles(Shelf):
    """Files of certain names anywhere below a folder. The search is costly, and so is rare."""

    def __init__(self, folder: Path, describe: Callable[[Path], Source], *names: str) -> None:
        super().__init__(folder, describe)
        self._names, self._searched_at = names, -math.inf

    def scan(self) -> list[Source]:
        if time.monotonic() - self._searched_at > _SEARCH_EVERY_SECONDS:
            self._searched_at = time.monotonic()
            super().scan()
        return list(self._sources.values())

    def claim(self, path: Path) -> Source | None:
        is_below = path.parent != self.folder and path.is_relative_to(self.folder)
        return self._describe(path) if is_below and path.name in self._names else None

    def _walk(self, folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
        """Nearest first, so that a huge project costs only its deepest files."""
        folders = [folder]
        for current in islice(folders, limits.FOLDERS_SEARCHED):
            for item in listing(current):
                if item.name in self._names and current != folder:
                    yield item
                elif item.is_dir(follow_symlinks=False) and not _is_tooling(item.name):
                    folders.append(item.path)


def _is_tooling(name: str) -> bool:
    return name.startswith((".", "__")) or name in _DEPENDENCIES
