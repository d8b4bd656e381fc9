"""What every agent provides."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar, cast

from memdeck.agents.load import Load
from memdeck.agents.patches import Launcher, SettingsPatch, is_installed, programs_in
from memdeck.agents.prompt import Prompt
from memdeck.agents.registry import REGISTRY
from memdeck.agents.settings import Table, read_settings
from memdeck.base.i18n import _
from memdeck.store.document import Document, Format, Role, Scope, Source
from memdeck.store.markdown import MARKDOWN
from memdeck.store.reading import below, stamp
from memdeck.store.settings import Folders, Settings, absolute
from memdeck.store.shelf import Location, Shelf, claim_on
from memdeck.store.snapshot import Files, Snapshot

if TYPE_CHECKING:
    from memdeck.agents.transcripts import Transcripts
    from memdeck.store.plan import Intent

Found = TypeVar("Found")

# A project's whole path, as one folder name, would leave no room for the file's.
_UNDER_A_SLUG = re.compile(
    r"^(?:~|/|[A-Za-z]:).*[/\\]projects[/\\][\w-]*-[\w-]*[/\\](?=memory[/\\])"
)


class Site(NamedTuple):
    """The project that memdeck was opened on, and the person's settings."""

    project: Path
    settings: Settings
    folders: Folders
    home: Path
    learned: dict[object, Any]
    """Shared with the other projects that are opened from this one."""

    def once(self, folder: Path, find: Callable[[Path], Found]) -> Found:
        """What an agent's folder for all projects tells, found again only when that changes."""
        if (key := (folder, stamp(folder), find)) not in self.learned:
            self.learned[key] = find(folder)
        return cast("Found", self.learned[key])

    def ancestors(self) -> Sequence[Path]:
        """From the project upwards. `MEMDECK_CEILING` names a folder not to go above."""
        ceiling = os.environ.get("MEMDECK_CEILING") or self.project.anchor
        return _ancestors(self.project, ceiling)

    def nearest(self, *markers: str) -> Path | None:
        holding = (p for p in self.ancestors() for m in markers if os.path.exists(f"{p}/{m}"))
        return next(holding, None)

    def down_from(self, top: Path) -> list[Path]:
        return [f for f in reversed(self.ancestors()) if f == top or below(f, top)]

    def short(self, path: Path) -> str:
        if self.project != self.home and (in_project := below(path, self.project)):
            return in_project
        in_home = below(path, self.home)
        return f"~/{in_home}" if in_home else "~" if path == self.home else str(path)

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


class Doubt(NamedTuple):
    message: str
    option: str
    """The setting that settles it."""


class Agent(ABC):
    """It reads its settings when it is made, and is made again when they change."""

    name: ClassVar[str]
    """Its key in the registry."""

    def __init__(self, site: Site) -> None:
        self.site, self.title = site, REGISTRY[self.name].title
        self.roots: dict[str, Path] = {}
        """The folders that it keeps for this project elsewhere, each under a lasting name."""
        self.targets: dict[str, Source] = {}
        """Where a new entry goes, by the word that a person uses: `global`, `project`, ..."""
        self.settings_files: dict[Path, object] = {}
        """What decided the above, each with its stamp at that time."""
        self.troubles: dict[Path, str] = {}
        """Settings files that could not be read, and why."""
        self.is_installed = False

    # Files

    @abstractmethod
    def locations(self) -> Iterable[Location]:
        """Return every file and folder that it looks in, whether or not that exists.

        Finding, claiming, creating and watching all go by this list. Only imports add to it.
        """

    def roots_of(self, project: Path) -> dict[str, Path]:
        """Return the `roots` that it gives a project at this path, which need not exist."""
        return {}

    @cached_property
    def files(self) -> dict[Path, Source]:
        """The single files among its locations. The first mention of a path counts."""
        files: dict[Path, Source] = {}
        for location in self.locations():
            if isinstance(location, Source):
                files.setdefault(location.path, location)
        return files

    @cached_property
    def shelves(self) -> list[Shelf]:
        return [location for location in self.locations() if isinstance(location, Shelf)]

    def instruct(self, prompt: Prompt) -> None:  # noqa: B027 - not every agent has any
        """Go through its instruction files, in the order in which it sends them."""

    def begin(self, snapshot: Snapshot) -> Prompt:
        """For `load`: a prompt that holds the instruction files."""
        listed = {source.path for source in snapshot.sources[self.name]}
        self.instruct(prompt := Prompt(snapshot, lambda source: source.path in listed))
        return prompt

    def sources(self, files: Files) -> Iterable[Source]:
        """Return the files in its locations, and those that they import.

        Memory comes first, and then the instruction files in the order in which they are sent.
        """
        prompt = Prompt(files)
        self.instruct(prompt)
        found = [*self.files.values(), *(s for shelf in self.shelves for s in files.on(shelf))]
        memory = (source for source in found if not source.is_instructions)
        by_path: dict[Path, Source] = {}
        for source in (*memory, *prompt.sources.values(), *found):
            by_path.setdefault(source.path, source)
        return by_path.values()

    @abstractmethod
    def load(self, snapshot: Snapshot) -> Load:
        """What the model receives. Reads nothing but the snapshot and the clock."""

    def has_memory(self, existing: Sequence[Source]) -> bool:
        """Whether it can be the default agent, given those of its files that exist."""
        return not all(source.is_instructions for source in existing)

    def is_in_use(self, existing: Sequence[Source]) -> bool:
        """Whether it gets a meter, and counts as a reader of files that it shares."""
        is_here = self.is_installed or self.is_connected()
        return self.has_memory(existing) or any(is_here or not s.borrowed for s in existing)

    def doubt(self, snapshot: Snapshot) -> Doubt | None:
        """A guess about this agent that changes what is left out, for the person to settle."""
        return None

    def index_of(self, topic: Source) -> Source | None:
        """The file that has to name a topic, if the agent is to find it."""
        return None

    def overflow(self, source: Source) -> Source | None:
        """Where an entry of a full file can go, and still be within the agent's reach."""
        return None

    def confusions(self) -> list[str]:
        """Ways in which the agent mixes this project's memory up with another's."""
        return []

    def rules_target(self) -> Source | None:
        """Where a project's standing rule goes, so that it is in every prompt."""
        return self.targets.get("project")

    def claim(self, path: Path) -> Source | None:
        """Return its source for a path in one of its locations. The file need not exist."""
        if path in self.files:
            return self.files[path]
        return claim_on(self.shelves, path)

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        """The intents, and whatever else must change along with them."""
        return intents

    def source(
        self, path: Path, scope: Scope, role: Role, form: Format = MARKDOWN, **traits: Any
    ) -> Source:
        name = traits.pop("name", None) or _UNDER_A_SLUG.sub(f"{self.name}:", self.site.short(path))
        address = self.site.address(path, scope, self.roots)
        return Source(path, name, address, self.name, scope, role, form, **traits)

    def instructions(self, path: Path, scope: Scope = Scope.PROJECT, **traits: Any) -> Source:
        """Anything in the project's repository may have come with a clone."""
        if scope is not Scope.GLOBAL and below(path, self.root):
            traits = {"private": False, "boundary": self.root, **traits}
        return self.source(path, scope, Role.INSTRUCTIONS, **traits)

    def imported(self, path: Path, by: Source) -> Source:
        """An import is a link, and so has to stay within its importer's boundary."""
        source = self.source(path, by.scope, Role.INSTRUCTIONS, imported=True)
        return source._replace(private=by.private, boundary=by.boundary, borrowed=by.borrowed)

    @cached_property
    def root(self) -> Path:
        """The repository's, or outside one the project."""
        return self.site.nearest(".git") or self.site.project

    # Settings

    def read_settings(self, path: Path) -> Table:
        """A bad file counts as empty, and is reported."""
        try:
            return read_settings(self.depends_on(path))
        except ValueError as error:
            self.troubles[path] = str(error)
            return {}

    def rejects(self, file: Path) -> str | None:
        """Why the agent would discard a settings file that memdeck can parse."""
        return None

    def rejection(self, file: Path) -> str | None:
        if not (cause := self.rejects(file)):
            return None
        facts = {"agent": self.title, "file": self.site.short(file), "cause": cause}
        return _("{agent} rejects all of {file}: {cause}. Correct that first.", **facts)

    def depends_on(self, path: Path) -> Path:
        """Call before reading a settings file or looking for a folder."""
        self.settings_files[path] = stamp(path)
        return path

    def is_outdated(self) -> bool:
        return any(stamp(path) != seen for path, seen in self.settings_files.items())

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        """What connects it, for this project or for all."""
        return ()

    def after_connecting(self, *, user: bool) -> str:
        """What the person has still to do."""
        return ""

    @cached_property
    def launcher(self) -> Launcher:
        return Launcher(self.name, self.site.project, self.site.settings.memories)

    def programs(self, *, user: bool | None = None) -> dict[str, Path]:
        """The installations of memdeck that its hooks run, each with the file that says so."""
        files = (file for file, level in self._hook_files.items() if user in (None, level))
        return {program: file for file in files for program in programs_in(file, stamp(file))}

    def is_connected(self, *, user: bool | None = None) -> bool:
        """Whether its settings run memdeck's hooks, at one level or at either."""
        return any(map(is_installed, self.programs(user=user)))

    @cached_property
    def _hook_files(self) -> dict[Path, bool]:
        # Only the files matter, so a path that its shell cannot be given must not be refused here.
        launcher = self.launcher._replace(memories=None)
        return {
            patch.file: user
            for user in (False, True)
            for patch in self.patches(launcher, user=user)
            if not patch.is_server
        }

    # Chats

    def projects(self) -> Iterable[Path]:
        """The folders that its records name. A folder's slug cannot be reversed."""
        return ()

    def transcripts(self) -> Transcripts | None:
        return None


def folder_from(variable: str, default: Path) -> Path:
    value = os.environ.get(variable)
    return absolute(os.path.expanduser(value)) if value else default
