"""What every agent provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from memdeck.agents.load import Load
from memdeck.agents.patches import Launcher, SettingsPatch, is_installed, programs_in
from memdeck.agents.prompt import Prompt
from memdeck.agents.registry import REGISTRY
from memdeck.agents.settings import Table, read_settings, value_at
from memdeck.agents.site import Site
from memdeck.base.i18n import _
from memdeck.store.document import Document, Format, Role, Scope, Source
from memdeck.store.markdown import MARKDOWN
from memdeck.store.reading import below, stamp
from memdeck.store.shelf import Location, Shelf, claim_on
from memdeck.store.snapshot import Files, Snapshot

if TYPE_CHECKING:
    from memdeck.agents.listing import Listing
    from memdeck.agents.mistakes import Mistake
    from memdeck.agents.transcripts import Transcripts
    from memdeck.store.plan import Intent


class Doubt(NamedTuple):
    """A guess about an agent that changes what is left out, and that a setting can settle."""

    message: str
    option: str
    """The setting that settles it."""


class Agent(ABC):
    """One agent's files and loading rule in one project.

    It reads the agent's settings when it is made, and is made again when they change.
    """

    name: ClassVar[str]
    """Its key in the registry."""
    main_files: ClassVar[tuple[str, ...]] = ()
    """Its own files for a project's rules, as paths from the project. The usual one is first."""
    follows_imports: ClassVar[bool] = False
    """Whether `@path` in those files brings in another file."""

    def __init__(self, site: Site) -> None:
        self.site, self.title = site, REGISTRY[self.name].title
        self.roots: dict[str, Path] = {}
        """The folders that it keeps for this project elsewhere, each under a lasting name."""
        self.targets: dict[str, Source] = {}
        """Where a new entry goes, by the word that a person uses: `global`, `project`, ..."""
        self.settings_files: dict[Path, object] = {}
        """The paths that it depends on, each with its stamp when the agent was made."""
        self.unreadable_settings: dict[Path, str] = {}
        """Settings files that could not be read, and why."""
        self.tiers: list[Shelf] = []
        """The folders of user, repo and session files that the five stages cover."""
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

    @cached_property
    def listing(self) -> Listing | None:
        """Its rule for skills, commands and subagents, which is imported on first use."""
        row = REGISTRY[self.name]
        if not row.has_listing:
            return None
        listing: Listing = import_module(f"{row.package}.listing").LISTING(self)
        return listing

    @property
    def _listed_shelves(self) -> list[Shelf]:
        return [folder.shelf for folder in self.listing.folders] if self.listing else []

    def instruct(self, prompt: Prompt) -> None:  # noqa: B027 - not every agent has any
        """Add its instruction files to the prompt, in the order in which it sends them."""

    def instruction_prompt(self, snapshot: Snapshot) -> Prompt:
        """Return a prompt that holds the instruction files, for `load` to add memory to."""
        listed = {source.path for source in snapshot.sources[self.name]}
        prompt = Prompt(snapshot, lambda source: source.path in listed)
        self.instruct(prompt)
        return prompt

    def sources(self, files: Files) -> Iterable[Source]:
        """Return the files in its locations, and those that they import.

        Memory comes first, and then the instruction files in the order in which they are sent.
        """
        prompt = Prompt(files)
        self.instruct(prompt)
        shelves = (*self.shelves, *self._listed_shelves)
        found = [*self.files.values(), *(s for shelf in shelves for s in files.on(shelf))]
        memory = (source for source in found if not source.is_instructions)
        by_path: dict[Path, Source] = {}
        for source in (*memory, *prompt.sources.values(), *found):
            by_path.setdefault(source.path, source)
        return by_path.values()

    @abstractmethod
    def load(self, snapshot: Snapshot) -> Load:
        """Return what the model receives. It is pure: even the time comes from the snapshot."""

    def load_with_listing(self, snapshot: Snapshot) -> Load:
        """Return all that a chat starts with: `load`, and the skills, commands and subagents."""
        load = self.load(snapshot)
        return self.listing.added_to(load, snapshot) if self.listing else load

    def has_memory(self, existing: Sequence[Source]) -> bool:
        """Tell whether it can be the default agent, given those of its files that exist."""
        return not all(source.is_instructions for source in existing)

    def is_in_use(self, existing: Sequence[Source]) -> bool:
        """Tell whether it gets a meter, and counts as a reader of the files that it shares."""
        is_here = self.is_installed or self.is_connected()
        return self.has_memory(existing) or any(is_here or not s.borrowed for s in existing)

    def observe(self, snapshot: Snapshot) -> None:
        """Take note of the files as they really are. `load` also sees planned and past files."""
        return

    def doubt(self, snapshot: Snapshot) -> Doubt | None:
        """Return a guess about this agent that the person should settle, if there is one."""
        return None

    def index_of(self, topic: Source) -> Source | None:
        """Return the index that must name a topic file for the agent to find it."""
        return None

    def overflow(self, source: Source) -> Source | None:
        """Return where a full file's entries can go and still be found by the agent."""
        return None

    def project_clashes(self) -> list[str]:
        """Describe each way in which the agent mixes up this project's memory and another's."""
        return []

    def mistakes(self, snapshot: Snapshot) -> Iterable[Mistake]:
        """Return what keeps its files from loading as they were meant to. It may read the disk."""
        return ()

    def rules_target(self) -> Source | None:
        """Return the file for a project's rule that must be in every prompt."""
        return self.targets.get("project")

    def rule_for_paths(self, name: str, globs: Sequence[str]) -> tuple[Path, str] | None:
        """Return the path and frontmatter of a rule that loads only for files that match."""
        return None

    def claim(self, path: Path) -> Source | None:
        """Return its source for a path in one of its locations. The file need not exist."""
        if path in self.files:
            return self.files[path]
        return claim_on(self.shelves, path) or claim_on(self._listed_shelves, path)

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        """Return the intents, with whatever else must change along with them."""
        return intents

    def source(
        self, path: Path, scope: Scope, role: Role, form: Format = MARKDOWN, **traits: Any
    ) -> Source:
        """Return its source for a path. `traits` are further fields of `Source`."""
        return self.site.source(self.name, self.roots, path, scope, role, form, **traits)

    def instructions(self, path: Path, scope: Scope = Scope.PROJECT, **traits: Any) -> Source:
        """Return the source of an instruction file.

        A file in the repository may have come with a clone, so its links must stay inside.
        """
        if scope is not Scope.GLOBAL and below(path, self.root):
            traits = {"private": False, "boundary": self.root, **traits}
        return self.source(path, scope, Role.INSTRUCTIONS, **traits)

    def imported(self, path: Path, by: Source) -> Source:
        """Return the source of an imported file, which must stay in its importer's boundary."""
        source = self.source(path, by.scope, Role.INSTRUCTIONS, imported=True)
        return source._replace(private=by.private, boundary=by.boundary, borrowed=by.borrowed)

    @cached_property
    def root(self) -> Path:
        """The repository's root, or the project if it is in no repository."""
        return self.site.nearest(".git") or self.site.project

    # Settings

    def read_settings(self, path: Path) -> Table:
        """Read a settings file. A bad one counts as empty, and goes in `unreadable_settings`."""
        try:
            return read_settings(self.depends_on(path))
        except ValueError as error:
            self.unreadable_settings[path] = str(error)
            return {}

    def rejects(self, file: Path) -> str | None:
        """Return why the agent would discard a settings file that memdeck can parse."""
        return None

    def rejection(self, file: Path) -> str | None:
        """Return the cause from `rejects` as a message for the person."""
        if not (cause := self.rejects(file)):
            return None
        facts = {"agent": self.title, "file": self.site.short(file), "cause": cause}
        return _("{agent} rejects all of {file}: {cause}. Correct that first.", **facts)

    def depends_on(self, path: Path) -> Path:
        """Note that the agent must be made again if this path changes, and return the path."""
        self.settings_files[path] = stamp(path)
        return path

    def is_outdated(self) -> bool:
        """Tell whether a path given to `depends_on` has changed since."""
        return any(stamp(path) != seen for path, seen in self.settings_files.items())

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        """Return the settings that connect it, for this project or (`user`) for all."""
        return ()

    def server_tables(self) -> Iterable[tuple[Path, tuple[str, ...]]]:
        """Return each settings file that can name MCP servers, with the keys of their table."""
        launcher = self.launcher._replace(memories=None)
        patches = (patch for user in (True, False) for patch in self.patches(launcher, user=user))
        return [(patch.file, patch.place[:-1]) for patch in patches if patch.is_server]

    def servers(self) -> dict[str, Path]:
        """Map the name of each of its MCP servers to the file that has it. None is started."""
        found = {}
        for file, keys in self.server_tables():
            with suppress(ValueError):
                table = value_at(read_settings(file), *keys)
                for name, server in table.items() if isinstance(table, dict) else ():
                    if isinstance(server, dict) and server.get("enabled") is not False:
                        found[str(name)] = file
        return found

    def after_connecting(self, *, user: bool) -> str:
        """Say what the person still has to do after connecting, if anything."""
        return ""

    @cached_property
    def launcher(self) -> Launcher:
        return Launcher(self.name, self.site.project, self.site.settings.memories)

    def programs(self, *, user: bool | None = None) -> dict[str, Path]:
        """Map each installation of memdeck that its hooks run to the file that says so."""
        files = (file for file, level in self._hook_files.items() if user in (None, level))
        return {program: file for file in files for program in programs_in(file, stamp(file))}

    def is_connected(self, *, user: bool | None = None) -> bool:
        """Tell whether its settings run memdeck's hooks, at one level or at either."""
        return any(map(is_installed, self.programs(user=user)))

    @cached_property
    def _hook_files(self) -> dict[Path, bool]:
        """The files that can hold its hooks, or else its server, and whether each is the user's."""
        # Only the files matter, so a path that its shell cannot be given must not be refused here.
        launcher = self.launcher._replace(memories=None)
        return {
            patch.file: user
            for user in (False, True)
            for patch in self.patches(launcher, user=user)
            if not patch.is_server or REGISTRY[self.name].has_server_only
        }

    # Chats

    def projects(self) -> Iterable[Path]:
        """Return the projects that its chats and settings name."""
        return ()

    def transcripts(self) -> Transcripts | None:
        """Return the reader of its chats, if memdeck has one."""
        return None

    def recorded_part(self, load: Load) -> str:
        """Return as much of a load's text as its chats record."""
        return load.text
