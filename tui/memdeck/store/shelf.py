"""The folders in which agents look for files."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memdeck.base import limits
from memdeck.base.i18n import _
from memdeck.store.document import Source
from memdeck.store.reading import below, listing, modified

_DEPENDENCIES = ("node_modules", "venv", "vendor", "target", "build", "dist")
# Searching a whole project is slow, so the next search waits this many times as long.
_SEARCH_PAUSE = 100
SKILL_FILE = "SKILL.md"
_SKILL_DEPTH = 6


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
        self.overflow = ""
        """A message that says which limit kept the last scan from finding every file."""

    def scan(self) -> list[Source]:
        return self._keep(self._walk(str(self.folder), 0))

    def _keep(self, found: Iterator[os.DirEntry[str]]) -> list[Source]:
        """Make these files the shelf's sources, as far as the limit allows."""
        self.overflow = ""
        items = list(found)
        if len(items) > limits.FILES_PER_FOLDER:
            self.overflow = _(
                "Only the newest {limit} files of {path} are read.",
                limit=f"{limits.FILES_PER_FOLDER:,}",
                path=self.folder,
            )
            newest = set(sorted(items, key=modified)[-limits.FILES_PER_FOLDER :])
            items = [item for item in items if item in newest]
        self._sources = {
            item.path: self._sources.get(item.path) or self._describe(Path(item)) for item in items
        }
        return list(self._sources.values())

    def _note_partial_search(self) -> None:
        self.overflow = _(
            "Only the nearest {limit} folders of {path} were searched for instruction files.",
            limit=f"{limits.FOLDERS_SEARCHED:,}",
            path=self.folder,
        )

    def paths_in(self, folder: Path) -> list[Path]:
        """Return the files that a scan would find if the shelf were another folder."""
        return [Path(item) for item in self._walk(str(folder), 0)]

    def source(self, name: str) -> Source:
        return self._describe(self.folder / name)

    def claim(self, path: Path) -> Source | None:
        """Return the source that a scan would find at this path, if a file were there."""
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


class Subfolders(NamedTuple):
    """One search of a folder's subfolders, which several shelves can share."""

    items: list[os.DirEntry[str]]
    is_complete: bool
    seconds: float

    @classmethod
    def search(cls, folder: str) -> "Subfolders":
        """Search the nearest folders first, so that a huge project loses only its deepest files."""
        started, folders, items = time.thread_time(), [folder], []
        for current in islice(folders, limits.FOLDERS_SEARCHED):
            for item in listing(current):
                if item.is_dir(follow_symlinks=False):
                    if not _is_tooling(item.name):
                        folders.append(item.path)
                elif current != folder:
                    items.append(item)
        return cls(items, len(folders) <= limits.FOLDERS_SEARCHED, time.thread_time() - started)


class NestedFiles(Shelf):
    """Files of certain names in any subfolder."""

    def __init__(self, folder: Path, describe: Callable[[Path], Source], *names: str) -> None:
        super().__init__(folder, describe)
        self._names = names
        self._next_search = 0.0
        self._claimed: dict[str, Source] = {}

    def scan(self, search: Callable[[str], Subfolders] = Subfolders.search) -> list[Source]:
        if time.monotonic() >= self._next_search:
            found = search(str(self.folder))
            self._keep(self._named_in(found))
            self._next_search = time.monotonic() + found.seconds * _SEARCH_PAUSE
        # A file that memdeck has just written must not wait for the next search.
        claimed = self._claimed.copy().items()
        written = {path: source for path, source in claimed if os.path.lexists(path)}
        return list((self._sources | written).values())

    def claim(self, path: Path) -> Source | None:
        *folders, name = (below(path, self.folder) or "").split("/")
        if not folders or name not in self._names or any(map(_is_tooling, folders)):
            return None
        return self._claimed.setdefault(str(path), self._describe(path))

    def _walk(self, folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
        return self._named_in(Subfolders.search(folder))

    def _named_in(self, found: Subfolders) -> Iterator[os.DirEntry[str]]:
        yield from (item for item in found.items if item.name in self._names)
        if not found.is_complete:
            self._note_partial_search()


class SkillShelf(Shelf):
    """A folder of skills. It also finds those that are misnamed or misplaced."""

    def claim(self, path: Path) -> Source | None:
        parts = rest.split("/") if (rest := below(path, self.folder)) else []
        if not parts or any(part.startswith(".") for part in parts):
            return None
        return self._describe(path) if _may_be_skill(path.name, len(parts) - 1) else None

    def _walk(self, folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
        """Follow links, by which skills are shared, but stay out of a skill's own folders."""
        folders, visited = [(folder, depth)], set()
        for current, level in islice(folders, limits.FOLDERS_SEARCHED):
            items = [item for item in listing(current) if not item.name.startswith(".")]
            skills = [item for item in items if _may_be_skill(item.name, level)]
            yield from [item for item in skills if item.name == SKILL_FILE and level] or skills
            if (skills and level) or level == _SKILL_DEPTH:
                continue
            real = os.path.realpath(current) if items else current
            if real not in visited:
                visited.add(real)
                inner = (i for i in items if i.name != "node_modules" and os.path.isdir(i))
                folders += ((item.path, level + 1) for item in inner)
        if len(folders) > limits.FOLDERS_SEARCHED:
            self._note_partial_search()


Location = Source | Shelf
"""A file or a folder in which an agent looks."""


def claim_on(shelves: Iterable[Shelf], path: Path) -> Source | None:
    """Return the source for a path from the first shelf that would hold it."""
    for shelf in shelves:
        if source := shelf.claim(path):
            return source
    return None


def _is_tooling(name: str) -> bool:
    return name.startswith((".", "__")) or name in _DEPENDENCIES


def _may_be_skill(name: str, depth: int) -> bool:
    """Tell a skill from the files beside one. A name in capitals, as in README.md, is none."""
    if name.lower() == SKILL_FILE.lower():
        return True
    return depth == 0 and name.endswith(".md") and not name.partition(".")[0].isupper()
