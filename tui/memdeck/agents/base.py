"""What every agent provides."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from memdeck.agents.installation import is_installed, programs_in
from memdeck.agents.load import Load
from memdeck.base import limits
from memdeck.store.document import Document, Format, Scope, Source
from memdeck.store.markdown import MARKDOWN
from memdeck.store.settings import Folders, Settings, absolute
from memdeck.store.snapshot import Snapshot, stamp

if TYPE_CHECKING:
    from memdeck.store.plan import Intent


class Site(NamedTuple):
    """The project that memdeck was opened on, and the person's settings."""

    project: Path
    settings: Settings
    folders: Folders

    def short(self, path: Path) -> str:
        home = Path.home()
        if self.project != home and path != self.project and path.is_relative_to(self.project):
            return path.relative_to(self.project).as_posix()
        return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)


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


class Wiring(NamedTuple):
    """Where an agent's settings take hooks and MCP servers, and in what shape."""

    hooks_file: Path
    hooks: Callable[[str], Mapping[tuple[str, ...], Any]]
    """Given the command: the value for each place. A list is merged into the list there."""
    mcp_file: Path
    mcp_key: str = "mcpServers"
    next_step: str = ""


class Agent(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    instruction_files: ClassVar[tuple[str, ...]] = ()
    """The first of these in the project also reaches the model."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.files: list[Source] = []
        self.shelves: list[Shelf] = []
        self.targets: dict[str, Source] = {}
        """Where a new entry goes, by the word that a person uses: `global`, `project`, ..."""

    @abstractmethod
    def load(self, snapshot: Snapshot) -> Load:
        """What the model receives. Reads nothing but the snapshot and the clock."""

    def sources(self) -> list[Source]:
        return self.files + [source for shelf in self.shelves for source in shelf.scan()]

    def claim(self, path: Path) -> Source | None:
        known = next((source for source in self.files if source.path == path), None)
        return known or next(filter(None, (shelf.claim(path) for shelf in self.shelves)), None)

    def is_found(self, snapshot: Snapshot) -> bool:
        return bool(snapshot.of(self.name))

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        """The intents, and whatever else must change along with them."""
        return intents

    def transcripts(self) -> list[Path]:
        """This project's chats."""
        return []

    def wiring(self, *, user: bool) -> Wiring | None:
        return None

    def programs(self, *, user: bool | None = None) -> dict[str, Path]:
        """The installations of memdeck that its hooks run, each with the file that says so."""
        levels = (False, True) if user is None else (user,)
        files = (wiring.hooks_file for level in levels if (wiring := self.wiring(user=level)))
        return {program: file for file in files for program in programs_in(file, stamp(file))}

    def is_connected(self, *, user: bool | None = None) -> bool:
        """Whether its settings run memdeck's hooks, at one level or at either."""
        return any(map(is_installed, self.programs(user=user)))

    def source(
        self, path: Path, scope: Scope, role: str, form: Format = MARKDOWN, **traits: Any
    ) -> Source:
        name = traits.pop("name", None) or self.site.short(path)
        return Source(path, name, self.name, scope, role, form, **traits)


def folder_from(variable: str, default: Path) -> Path:
    value = os.environ.get(variable)
    return absolute(os.path.expanduser(value)) if value else default


def listing(folder: Path | str) -> list[os.DirEntry[str]]:
    """A folder's items by name, or none if it cannot be listed."""
    try:
        with os.scandir(folder) as items:
            return sorted(items, key=lambda item: item.name)
    except OSError:
        return []


def modified(path: Path | os.DirEntry[str]) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0
