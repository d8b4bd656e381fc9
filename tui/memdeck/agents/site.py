"""Where the agents work: the project's folder, the folders above it, and their own folders."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from memdeck.store.document import Format, Role, Scope, Source
from memdeck.store.markdown import MARKDOWN
from memdeck.store.reading import below, stamp
from memdeck.store.settings import Folders, Settings, absolute
from memdeck.text.encoding import utf16_length

Found = TypeVar("Found")

# A slug is too long to show, so a file's name drops everything up to `memory/`.
_UNDER_A_SLUG = re.compile(
    r"^(?:~|/|[A-Za-z]:).*[/\\]projects[/\\][\w-]*-[\w-]*[/\\](?=memory[/\\])"
)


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

    def has_any(self, traces: Sequence[str]) -> bool:
        """Tell whether any of these paths exists.

        A path starts with `~` or a variable, or else is sought in the project and its parents.
        """
        paths = [os.path.expandvars(trace) for trace in traces if trace.startswith("$")]
        paths += (f"{self.home}{trace[1:]}" for trace in traces if trace.startswith("~"))
        if any(os.path.exists(os.path.expanduser(path)) for path in paths):
            return True
        return bool(self.nearest(*(trace for trace in traces if not trace.startswith(("$", "~")))))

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

    def source(
        self,
        agent: str,
        agent_roots: Mapping[str, Path],
        path: Path,
        scope: Scope,
        role: Role,
        form: Format = MARKDOWN,
        **traits: Any,
    ) -> Source:
        """Return an agent's source for a path. `traits` are further fields of `Source`."""
        name = traits.pop("name", None) or _UNDER_A_SLUG.sub(f"{agent}:", self.short(path))
        address = self.address(path, scope, agent_roots)
        return Source(path, name, address, agent, scope, role, form, **traits)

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
