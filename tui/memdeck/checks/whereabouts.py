"""What became of a path that is no longer in the project, where there is evidence."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from memdeck.checks.project import Project
from memdeck.store import git
from memdeck.store.reading import listing

_TOO_COMMON = ("index", "main", "readme", "__init__", "utils", "types", "config", "package")
_DATA = (".cfg", ".conf", ".ini", ".json", ".txt", ".xml", ".yaml", ".yml", ".toml")


class Whereabouts(NamedTuple):
    now: str | None
    """`None` if it is gone."""
    event: tuple[str, ...]
    """Shared by all the paths that one move or one commit took away."""


class Tracer:
    """Finds where missing paths went, from git's history and from the files that exist now."""

    def __init__(self, project: Project, departures: Sequence[git.Departure]) -> None:
        self._project = project
        self._by_part: dict[str, list[git.Departure]] = defaultdict(list)
        for departure in departures:
            for part in set(departure.path.split("/")):
                self._by_part[part].append(departure)

    def trace(self, path: str) -> Whereabouts | None:
        """Return what became of a path, or `None` if it may never have been this project's."""
        path = path.removeprefix("./")
        departures = self._departures_of(path)
        if path.endswith("/"):
            return self._trace_folder(path, departures) if departures else None
        if departures:
            return self._trace_file(path, departures)
        return self._trace_without_history(path) if "/" in path else None

    def _trace_file(self, path: str, departures: list[git.Departure]) -> Whereabouts | None:
        places = {self._follow(departure) for departure in departures}
        if len(places) > 1:
            return None  # Several files had this name, and they went different ways.
        first, last = departures[0], departures[-1]
        if now := places.pop() or self._only_namesake(path) or self._renamed(last.path):
            return _moved(first.path, now)
        if "/" not in path and path.endswith(_DATA):
            return None  # The bare name of a data file may well mean another program's.
        return Whereabouts(None, (last.commit,))

    def _trace_folder(self, path: str, departures: list[git.Departure]) -> Whereabouts | None:
        """Say that a folder is now wherever most of its files went."""
        new_folders: Counter[str] = Counter()
        old_folders: dict[str, str] = {}
        for departure in departures:
            below_folder = f"/{departure.path}".partition(f"/{path}")[2]
            now = self._follow(departure)
            if now and now.endswith(f"/{below_folder}"):
                new_folder = now.removesuffix(below_folder)
                new_folders[new_folder] += 1
                old_folders.setdefault(new_folder, departure.path.removesuffix(below_folder))
        if new_folders:
            new_folder, _count = new_folders.most_common(1)[0]
            return _moved(old_folders[new_folder], new_folder)
        # One word and a slash is too often prose, or a folder that is made when needed.
        return Whereabouts(None, (departures[-1].commit,)) if path.count("/") > 1 else None

    def _trace_without_history(self, path: str) -> Whereabouts | None:
        if now := self._only_namesake(path):
            return None if _is_shortened(path, now) or self._is_list(path) else _moved(path, now)
        folder = posixpath.dirname(path)
        if not self._project.has(folder) or self._project.namesakes(path):
            return None
        # With a history that never had it, only a deep folder shows that it belongs here.
        if self._by_part and "/" not in folder:
            return None
        return Whereabouts(None, (path,))

    def _is_list(self, path: str) -> bool:
        """Return whether the slashes separate names, as in `read/write/sync.py` for three files."""
        *parts, name = path.split("/")
        suffix = posixpath.splitext(name)[1]
        return any(self._ever_had(part + suffix) and not self._ever_had(part) for part in parts)

    def _ever_had(self, name: str) -> bool:
        return self._project.has(name) or name in self._by_part

    def _follow(self, departure: git.Departure) -> str | None:
        """Return where a file is after all its moves, or `None` if it ended by being deleted."""
        visited = {departure.path}
        path = departure.destination()
        while path and path not in visited:
            if (self._project.root / path).exists():
                return path
            visited.add(path)
            later = [each for each in self._departures_of(path) if each.path == path]
            path = later[-1].destination() if later else None
        return None

    def _only_namesake(self, path: str) -> str | None:
        """Return the one file that has this name, unless the name is too common to tell."""
        found = self._project.namesakes(path)
        stem = posixpath.basename(path).partition(".")[0].lower()
        return found[0] if len(found) == 1 and stem not in _TOO_COMMON else None

    def _renamed(self, path: str) -> str | None:
        """Return the one file in the same folder that has almost the same name."""
        folder, name = posixpath.split(path)
        neighbours = [item.name for item in listing(self._project.root / folder)]
        alike = get_close_matches(name, neighbours, n=2, cutoff=0.95)
        return posixpath.join(folder, alike[0]) if len(alike) == 1 else None

    def _departures_of(self, path: str) -> list[git.Departure]:
        """Return the departures of files that end with `path`, or lay in it if it is a folder."""
        candidates = self._by_part.get(posixpath.basename(path.rstrip("/")), ())
        if path.endswith("/"):
            return [each for each in candidates if f"/{path}" in f"/{each.path}"]
        return [each for each in candidates if f"/{each.path}".endswith(f"/{path}")]


def _is_shortened(path: str, full_path: str) -> bool:
    """Return whether `path` is `full_path` with some folders left out."""
    # Each search uses up the iterator as far as its match, so the parts must come in order.
    remaining = iter(full_path.split("/"))
    return all(part in remaining for part in path.split("/"))


def _moved(old: str, new: str) -> Whereabouts:
    """Name a move by the two paths without their shared end, so files moved together share it."""
    before, after = old.rstrip("/").split("/"), new.rstrip("/").split("/")
    while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
        before.pop()
        after.pop()
    return Whereabouts(new, ("/".join(before), "/".join(after)))
