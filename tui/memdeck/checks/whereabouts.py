"""What became of a path that is no longer in the project, where there is evidence."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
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
    def __init__(self, project: Project, departures: Sequence[git.Departure]) -> None:
        self._project = project
        self._departures = departures

    def trace(self, path: str) -> Whereabouts | None:
        """Nothing, if it may never have been this project's."""
        path = path.removeprefix("./")
        ours = self._departed(path)
        if ours and path.endswith("/"):
            return self._of_folder(path, ours)
        if len(homes := {self._followed(departure) for departure in ours}) == 1:
            if now := homes.pop() or self._only_namesake(path) or self._renamed(ours[-1].path):
                return _moved(ours[0].path, now)
            # The bare name of a data file may well mean another program's.
            is_ours = "/" in path or not path.endswith(_DATA)
            return Whereabouts(None, (ours[-1].commit,)) if is_ours else None
        if ours or "/" not in path or path.endswith("/"):
            return None
        if now := self._only_namesake(path):
            # A note may leave out the middle of a long path, or list names with slashes.
            steps = iter(now.split("/"))
            is_shortened = all(part in steps for part in path.split("/"))
            return None if is_shortened or self._is_list(path) else _moved(path, now)
        folder = posixpath.dirname(path)
        # With a history that never had it, only a deep folder shows that it belongs here.
        is_ours = self._project.has(folder) and ("/" in folder or not self._by_part)
        return Whereabouts(None, (path,)) if is_ours and not self._project.namesakes(path) else None

    def _is_list(self, path: str) -> bool:
        """As in `read/write/sync.py`, for three modules."""
        *parts, name = path.split("/")
        suffix = posixpath.splitext(name)[1]
        return any(self._ever_had(part + suffix) and not self._ever_had(part) for part in parts)

    def _ever_had(self, name: str) -> bool:
        return self._project.has(name) or name in self._by_part

    def _of_folder(self, path: str, ours: list[git.Departure]) -> Whereabouts | None:
        homes, origins = Counter[str](), dict[str, str]()
        for departure in ours:
            rest = f"/{departure.path}".partition(f"/{path}")[2]
            if (now := self._followed(departure)) and now.endswith(f"/{rest}"):
                homes[home := now.removesuffix(rest)] += 1
                origins.setdefault(home, departure.path.removesuffix(rest))
        for home, _count in homes.most_common(1):
            return _moved(origins[home], home)
        # One word and a slash is too often prose, or a folder that is made when needed.
        return Whereabouts(None, (ours[-1].commit,)) if path.count("/") > 1 else None

    def _followed(self, departure: git.Departure) -> str | None:
        seen, path = {departure.path}, departure.destination()
        while path and path not in seen and not (self._project.root / path).exists():
            seen.add(path)
            path = next(
                (d.destination() for d in reversed(self._departed(path)) if d.path == path), None
            )
        return None if path in seen else path

    def _only_namesake(self, path: str) -> str | None:
        found = self._project.namesakes(path)
        stem = posixpath.basename(path).partition(".")[0].lower()
        return found[0] if len(found) == 1 and stem not in _TOO_COMMON else None

    def _renamed(self, path: str) -> str | None:
        """The one file beside where it was, with almost its name."""
        folder, name = posixpath.split(path)
        alike = get_close_matches(
            name, [item.name for item in listing(self._project.root / folder)], 2, 0.95
        )
        return posixpath.join(folder, alike[0]) if len(alike) == 1 else None

    def _departed(self, path: str) -> list[git.Departure]:
        near = self._by_part.get(posixpath.basename(path.rstrip("/")), ())
        if path.endswith("/"):
            return [departure for departure in near if f"/{path}" in f"/{departure.path}"]
        return [departure for departure in near if f"/{departure.path}".endswith(f"/{path}")]

    @cached_property
    def _by_part(self) -> dict[str, list[git.Departure]]:
        found = defaultdict(list)
        for departure in self._departures:
            for part in set(departure.path.split("/")):
                found[part].append(departure)
        return dict(found)


def _moved(old: str, new: str) -> Whereabouts:
    """The move is what is left once the end that they share is taken off."""
    before, after = old.rstrip("/").split("/"), new.rstrip("/").split("/")
    while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
        before.pop()
        after.pop()
    return Whereabouts(new, ("/".join(before), "/".join(after)))
