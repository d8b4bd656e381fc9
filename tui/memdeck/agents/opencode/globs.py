"""The files that a glob in OpenCode's `instructions` setting names."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from memdeck.base import limits
from memdeck.store.document import Source
from memdeck.store.reading import below, listing
from memdeck.store.shelf import Location, Shelf

_NEVER_SEARCHED = (".git", "node_modules")


def location_of(folder: Path, glob: str, describe: Callable[[Path], Source]) -> Location:
    """Return the one file that a glob names from a folder, or a shelf of all that it matches."""
    parts = Path(glob).parts
    plain = list(takewhile(lambda part: set(part).isdisjoint("*?["), parts))
    start = Path(os.path.normpath(folder.joinpath(*plain)))
    rest = parts[len(plain) :]
    return _Matches(start, describe, rest) if rest else describe(start)


class _Matches(Shelf):
    def __init__(
        self, folder: Path, describe: Callable[[Path], Source], glob: Sequence[str]
    ) -> None:
        super().__init__(folder, describe)
        self._glob = glob

    def claim(self, path: Path) -> Source | None:
        places = {0}
        for name in (below(path, self.folder) or "").split("/"):
            places = self._after(places, name) if name else set()
        return self._describe(path) if len(self._glob) in places else None

    def _walk(self, folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
        waiting = deque([(folder, {0})])
        for _count in range(limits.FOLDERS_SEARCHED):
            if not waiting:
                return
            current, places = waiting.popleft()
            for item in listing(current):
                reached = self._after(places, item.name)
                if not item.is_dir(follow_symlinks=False):
                    if len(self._glob) in reached:
                        yield item
                elif reached - {len(self._glob)} and item.name not in _NEVER_SEARCHED:
                    waiting.append((item.path, reached))
        if waiting:
            self._note_partial_search()

    def _after(self, places: set[int], name: str) -> set[int]:
        """Return how many parts of the glob may have matched after one more part of a path."""
        reached = set()
        for place in places:
            for index in range(place, len(self._glob)):
                if fnmatchcase(name, self._glob[index]):
                    reached.add(index + 1)
                # `**` matches any number of folders, so it may go on, or be skipped.
                if self._glob[index] != "**":
                    break
                reached.add(index)
        return reached
