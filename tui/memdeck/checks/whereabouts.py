"""What became of a path or a glob that the project no longer has, where there is evidence."""

import fnmatch
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import product
from typing import NamedTuple

from memdeck.checks.project import Project
from memdeck.checks.references import Reference, is_source_file
from memdeck.store.commits import Commit, Departure, Log
from memdeck.store.document import Entry
from memdeck.store.reading import listing

_TOO_COMMON = ("index", "main", "readme", "__init__", "utils", "types", "config", "package")
_MOST_BRACES = 3
_FEW_NAMESAKES = 3
_MOST_OF_A_FILE = 0.5
_MUCH_OF_A_FILE = 0.2


class Whereabouts(NamedTuple):
    """What became of something that the project lacks."""

    now: str | None = None
    """Its new place or name, or `None` if it is gone."""
    commit: Commit | None = None
    """The commit that took it away, if history had it."""
    origin: str = ""
    """The file that it was, or was in."""
    fits_in_place: bool = True
    """Whether `now` can replace the old words. A row of a drawn tree cannot leave its folder."""
    lives_on: bool = False
    """Whether much of a file that is gone went into others, so that words about it still count."""


class Mention(NamedTuple):
    entry: Entry
    reference: Reference


class Loss(NamedTuple):
    """An entry's reference to something that the project lacks."""

    entry: Entry
    reference: Reference
    whereabouts: Whereabouts
    """Its `now` is spelled as it should replace the written words."""


class Tracer:
    """Finds where missing paths went, from git's history and from the files that exist now."""

    def __init__(self, project: Project, log: Log | None) -> None:
        self._project = project
        self._log = log
        self._departures = log.departures if log else []
        self._traced: dict[str, Whereabouts | None] = {}
        self._heirs: dict[str, dict[str, float]] = {}
        self._by_part: dict[str, list[Departure]] = defaultdict(list)
        for departure in self._departures:
            for part in set(departure.path.split("/")):
                self._by_part[part].append(departure)

    def trace(self, path: str) -> Whereabouts | None:
        """Return what became of a path, or `None` if history does not say."""
        if path not in self._traced:
            self._traced[path] = self._trace(path)
        return self._traced[path]

    def _trace(self, path: str) -> Whereabouts | None:
        if not path.endswith("/") and (departures := self._departures_of(path)):
            return self._trace_file(path, departures)
        folder = f"{path.rstrip('/')}/"
        if not (departures := self._departures_of(folder)):
            return None
        found = self._trace_folder(folder, departures)
        if not found.now:
            return None if self._come_and_go(departures) else found
        return found if path == folder else found._replace(now=found.now.rstrip("/"))

    def trace_glob(self, glob: str, *, from_root: bool = False) -> Whereabouts | None:
        """Return what became of a glob's files, or `None` if it has some or never had any."""
        pattern = _compiled(glob)
        # People write a glob from the folder that they are in, unless a program reads it.
        anywhere = pattern if from_root else _compiled(f"*{glob.removeprefix('./')}")
        part = _fixed_part(glob)
        if not pattern or not anywhere or self._project.may_match(anywhere, part):
            return None
        departures = [d for d in self._departures if part in d.path and pattern.match(d.path)]
        if not departures:
            return None
        folder = posixpath.dirname(re.split(r"[*?{\[]", glob)[0])
        moved = self._trace_folder(f"{folder}/", departures).now if folder else None
        now = moved and moved + glob.removeprefix(f"{folder}/")
        if not now and self._come_and_go(departures):
            return None
        return Whereabouts(now, departures[-1].commit, departures[-1].path)

    def has_files(self, glob: str) -> bool:
        """Tell whether a glob may match a file, from the root."""
        pattern = _compiled(glob)
        return not pattern or self._project.may_match(pattern, _fixed_part(glob))

    def first_commit(self, folder: str) -> Commit | None:
        """Return the commit that made a folder which has since gone, if the log reaches to it."""
        by_path = self._log.by_path if self._log else {}
        firsts = [by_path[departure.path][-1] for departure in self._departures_of(folder)]
        return max(firsts).commit if firsts and not max(firsts).old_blob else None

    def belongs_here(self, path: str) -> bool:
        """Tell whether a file that history never had is surely meant to be in this project."""
        folder = posixpath.dirname(path)
        if not is_source_file(path) or not folder or self._project.namesakes(path):
            return False
        if self._log is None:
            return self._project.has(folder)
        # One folder's name, such as `src`, could be any project's.
        return "/" in folder and folder in self._project.namesakes(folder)

    def _come_and_go(self, departures: list[Departure]) -> bool:
        """Tell whether the files' place was empty before and filled again, as one for drafts is."""
        by_path = self._log.by_path if self._log else {}
        lives = sorted(
            ((by_path[d.path][-1].commit.age, d.commit.age) for d in departures), reverse=True
        )
        emptied = lives[0][1]
        for came, went in lives[1:]:
            if came < emptied:
                return True
            emptied = min(emptied, went)
        return False

    def _trace_file(self, path: str, departures: list[Departure]) -> Whereabouts:
        last = departures[-1]
        # Comparing contents takes git some time, which a common name is not worth.
        step = self._next_place if len(departures) <= _FEW_NAMESAKES else Departure.destination
        places = {self._follow(departure, step) for departure in departures} - {None}
        if not places:
            places = {self._successor(last)}
        # If files of this name went different ways, nothing says which of them is meant.
        if len(places) == 1 and (now := places.pop()):
            return Whereabouts(now, last.commit, last.path)
        lives_on = not last.destination() and sum(self._heirs_of(last).values()) >= _MUCH_OF_A_FILE
        return Whereabouts(None, last.commit, last.path, lives_on=lives_on or len(places) > 1)

    def _next_place(self, departure: Departure) -> str | None:
        """Return where a commit put a file, even if it edited it or split it into a package."""
        package = f"{posixpath.splitext(departure.path)[0]}/"
        if sum(new.path.startswith(package) for new in departure.added) > 1:
            return package
        if moved := departure.destination():
            return moved
        heirs = [p for p, share in self._heirs_of(departure).items() if share >= _MOST_OF_A_FILE]
        return heirs[0] if len(heirs) == 1 else None

    def _heirs_of(self, departure: Departure) -> dict[str, float]:
        if self._log and departure.path not in self._heirs:
            self._heirs[departure.path] = self._log.heirs(departure)
        return self._heirs.get(departure.path, {})

    def _trace_folder(self, path: str, departures: list[Departure]) -> Whereabouts:
        """Say that a folder is now wherever most of the files that it last held went."""
        last = departures[-1]
        new_folders: Counter[str] = Counter()
        for departure in departures:
            below_folder = f"/{departure.path}".partition(f"/{path}")[2]
            now = self._follow(departure, Departure.destination)
            if now and now.endswith(f"/{below_folder}"):
                new_folders[now.removesuffix(below_folder)] += 1
        last_held = sum(departure.commit == last.commit for departure in departures)
        for new_folder, count in new_folders.most_common(1):
            if count * 2 >= last_held:
                return Whereabouts(new_folder, last.commit, last.path)
        return Whereabouts(None, last.commit, last.path)

    def _follow(self, departure: Departure, step: Callable[[Departure], str | None]) -> str | None:
        """Return where a file is after all its moves, or `None` if it ended by being deleted."""
        visited = {departure.path}
        path = step(departure)
        while path and path not in visited:
            if (self._project.root / path).exists():
                return path
            if path.endswith("/"):
                held = self._departures_of(path)
                return self._trace_folder(path, held).now if held else None
            visited.add(path)
            later = [each for each in self._departures_of(path) if each.path == path]
            path = step(later[-1]) if later else None
        return None

    def _successor(self, departure: Departure) -> str | None:
        """Return what took a deleted file's place: a namesake, or a neighbour of like name."""
        folder, name = posixpath.split(departure.path)
        stem = posixpath.splitext(name)[0]
        namesakes = self._project.namesakes(name)
        if len(namesakes) == 1 and stem.lower() not in _TOO_COMMON:
            return namesakes[0] if self._came_after(namesakes[0], departure) else None
        neighbours = listing(self._project.root / folder)
        # A module becomes a package of the same name, or is rewritten in another language.
        alike = [
            posixpath.join(folder, item.name + ("/" if item.is_dir() else ""))
            for item in neighbours
            if posixpath.splitext(item.name)[0] == stem
            or get_close_matches(name, [item.name], cutoff=0.95)
        ]
        alike = [path for path in alike if self._came_after(path, departure)]
        return alike[0] if len(alike) == 1 else None

    def _came_after(self, path: str, departure: Departure) -> bool:
        """Tell whether a file or a folder is no older than a departure."""
        by_path = self._log.by_path if self._log else {}
        files = (
            [each for each in by_path if each.startswith(path)] if path.endswith("/") else [path]
        )
        return all(by_path[f][-1].commit.age <= departure.commit.age for f in files if f in by_path)

    def _departures_of(self, path: str) -> list[Departure]:
        """Return the departures of files that end with `path`, or lay in it if it is a folder.

        Those that start at the root leave no room for others.
        """
        candidates: Sequence[Departure] = self._by_part.get(
            posixpath.basename(path.rstrip("/")), ()
        )
        if path.endswith("/"):
            found = [each for each in candidates if f"/{path}" in f"/{each.path}"]
        else:
            found = [each for each in candidates if f"/{each.path}".endswith(f"/{path}")]
        return [each for each in found if each.path.startswith(path)] or found


def _fixed_part(glob: str) -> str:
    """Return the longest text that every path has which a glob matches."""
    return max(re.split(r"\{.*\}|\[.*\]|\*\*/|[*?]", glob.removeprefix("./")), key=len)


def _compiled(glob: str) -> re.Pattern[str] | None:
    """Return a pattern for every path that a glob could mean, or `None` if it is too complex."""
    pieces = re.split(r"\{([^{}]*)\}", glob.removeprefix("./").replace("**/", "*"))
    if len(pieces) > 2 * _MOST_BRACES + 1 or len(glob) > 200:
        return None
    # The split puts the braces' contents at the odd places.
    choices = [piece.split(",") if at % 2 else [piece] for at, piece in enumerate(pieces)]
    return re.compile("|".join(fnmatch.translate("".join(each)) for each in product(*choices)))
