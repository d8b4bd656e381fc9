"""Where the agents work: the project's folder, the folders above it, and their own folders."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from memdeck.store.document import Scope
from memdeck.store.reading import below, stamp
from memdeck.store.settings import Folders, Settings, absolute
from memdeck.text.encoding import utf16_length

Found = TypeVar("Found")


class Site(NamedTuple):
    """The project that memdeck was opened on, and the person's settings."""

    project: Path
    settings: Settings
    folders: Folders
    home: Path
    cache: dict[object, Any]
    """It is shared with the other projects that are opened from this one."""

    def cached(self, folder: Path, find: Callable[[Path], Found]) -> Found:
        """Cache `find(folder)` until the folder changes. Projects share the cache."""
        key = (folder, stamp(folder), find)
        if key not in self.cache:
            self.cache[key] = find(folder)
        return cast("Found", self.cache[key])

    def ancestors(self) -> Sequence[Path]:
        """Return the project and its parents, up to the folder in `MEMDECK_CEILING` if set."""
        ceiling = os.environ.get("MEMDECK_CEILING") or self.project.anchor
        return _ancestors(self.project, ceiling)

    def nearest(self, *markers: str) -> Path | None:
        """Return the nearest of `ancestors` that holds one of these names."""
        for folder in self.ancestors():
            if any(os.path.exists(f"{folder}/{marker}") for marker in markers):
                return folder
        return None

    def down_from(self, top: Path) -> list[Path]:
        """Return the folders from `top` down to the project."""
        return [f for f in reversed(self.ancestors()) if f == top or below(f, top)]

    def short(self, path: Path) -> str:
        """Return a path for display: relative to the project, or else to the home folder."""
        if self.project != self.home and (in_project := below(path, self.project)):
            return in_project
        if in_home := below(path, self.home):
            return f"~/{in_home}"
        return "~" if path == self.home else str(path)

    def address(self, path: Path, scope: Scope, agent_roots: Mapping[str, Path]) -> str:
        """Return a name for a file that survives moving the project or the home folder."""
        roots = [*agent_roots.items(), ("project", self.project), ("home", self.home)]
        for name, folder in roots:
            # A Global file has one address, whichever project it is seen from.
            if (scope is not Scope.GLOBAL or name == "home") and (rest := below(path, folder)):
                return f"{name}:{rest}"
        return str(path)


@lru_cache(maxsize=8)
def _ancestors(project: Path, ceiling: str) -> Sequence[Path]:
    return (project, *(parent for parent in project.parents if parent.is_relative_to(ceiling)))


def folder_from(variable: str, default: Path) -> Path:
    """Return the folder that an environment variable names, or else the default."""
    value = os.environ.get(variable)
    return absolute(os.path.expanduser(value)) if value else default


def slug(folder: Path) -> str:
    """Return the name under which some agents file a project's memory and chats."""
    name = unicodedata.normalize("NFC", str(folder))
    # JavaScript replaces each half of a surrogate pair.
    return re.sub(r"[^a-zA-Z0-9]", lambda char: "-" * utf16_length(char[0]), name)
