"""Qwen Code: context files, rules, and its user, project and team memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from memdeck.agents import shells
from memdeck.agents.base import Agent
from memdeck.agents.indexes import LINES
from memdeck.agents.load import Load, Meter, Unit, joined
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.agents.prompt import Prompt
from memdeck.agents.qwen.context import ContextFile, send_rule
from memdeck.agents.qwen.memory import Memory
from memdeck.agents.qwen.transcripts import QwenChats
from memdeck.agents.settings import strings, value_at
from memdeck.agents.site import Site, folder_from, slug
from memdeck.base import system
from memdeck.store.document import Document, Scope, Source
from memdeck.store.plan import Intent
from memdeck.store.reading import listing
from memdeck.store.shelf import Location, Shelf
from memdeck.store.snapshot import Snapshot

_NAMES = ("QWEN.md", "AGENTS.md")
# A headless run fires no `SessionEnd`.
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreCompact", "Stop", "SessionEnd")


class Qwen(Agent):
    name = "qwen"
    main_files = ("QWEN.md",)
    follows_imports = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.home = folder_from("QWEN_HOME", site.home / ".qwen")
        self.is_installed = os.path.isdir(self.depends_on(self.home))
        layers = [
            self.read_settings(f / "settings.json") for f in (site.project / ".qwen", self.home)
        ]

        def setting(*keys: str) -> object:
            values = (value_at(layer, *keys) for layer in layers)
            return next((value for value in values if value is not None), None)

        names = [
            name for name in strings(setting("context", "fileName")) if Path(name).name == name
        ]
        self._context = self._context_files(names or _NAMES)
        self._rules = [
            Shelf(self.home / "rules", partial(self.instructions, scope=Scope.GLOBAL), depth=8),
            Shelf(self.root / ".qwen/rules", self.instructions, depth=8),
        ]
        user = Memory(self, self.home / "memories", Scope.GLOBAL, "user")
        self.roots = self.roots_of(self.root)
        project = Memory(self, self.roots[self.name] / "memory", Scope.PROJECT, "project")
        shared = {"private": False, "boundary": self.root}
        team = Memory(self, self.root / ".qwen/team-memory", Scope.PROJECT, "team", **shared)
        is_on = setting("memory", "enableManagedAutoMemory") is not False
        is_team_on = is_on and setting("memory", "enableTeamMemory") is True
        self._memories = {user: is_on, project: is_on, team: is_team_on}
        self.targets = {"global": user.index, "project": project.index}
        if is_team_on:
            self.targets["team"] = team.index

    def locations(self) -> Iterator[Location]:
        for memory in self._memories:
            yield from (memory.index, memory.shelf)
        yield from self._context
        yield from self._rules

    def roots_of(self, project: Path) -> dict[str, Path]:
        return {self.name: self._project_folder(project)}

    def instruct(self, prompt: Prompt) -> None:
        for source, root in self._context.items():
            ContextFile(self, prompt, root).send(source)
        for shelf in dict.fromkeys(self._rules):
            for source in sorted(prompt.on(shelf), key=lambda source: str(source.path)):
                send_rule(prompt, source)

    def load(self, snapshot: Snapshot) -> Load:
        prompt = self.instruction_prompt(snapshot)
        meters: list[Meter] = []
        for memory, is_on in self._memories.items():
            meters += memory.send(prompt, enabled=is_on)
        meters = meters or [Meter(self.name, "project", 0, LINES, Unit.LINES, "", [])]
        return prompt.load(self.title, joined(prompt.parts), meters)

    def has_memory(self, existing: Sequence[Source]) -> bool:
        """Never become the default agent, so that commands keep their released default."""
        return False

    def follow_up(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        for memory in self._memories:
            intents = memory.follow_up(current, intents)
        return intents

    def projects(self) -> Iterator[Path]:
        for folder in listing(self.home / "projects"):
            yield from self.transcripts().folders_in(Path(folder), 3)

    def transcripts(self) -> QwenChats:
        return QwenChats(self._project_folder)

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        file = (self.home if user else self.site.project / ".qwen") / "settings.json"
        return [
            *launcher.grouped_hooks(file, _EVENTS, shells.cmd),
            launcher.server(file, user=user, typed=False),
        ]

    def _context_files(self, names: Sequence[str]) -> dict[Source, Path]:
        """Map each context file, in order, to the folder that its imports must stay in."""
        site, repository = self.site, self.site.nearest(".git")
        below_the_root = [folder for folder in site.ancestors() if folder.parent != folder]
        top = (repository or site.home).parent
        if site.project == site.home:
            folders = [site.project]
        elif top in below_the_root:
            folders = site.down_from(top)
        else:
            folders = list(reversed(below_the_root))
        files: dict[Source, Path] = {}
        for name in names:
            files[self.instructions(self.home / name, Scope.GLOBAL)] = self.home
            for folder in folders:
                if folder == self.home:
                    continue
                root = repository if repository and folder.is_relative_to(repository) else folder
                files[self.instructions(folder / name, borrowed=name != _NAMES[0])] = root
        if repository:
            files[self.instructions(repository / ".qwen/QWEN.local.md", private=True)] = repository
        return files

    def _project_folder(self, folder: Path) -> Path:
        name = slug(folder)
        return self.home / "projects" / (name.lower() if system.IS_WINDOWS else name)


AGENT = Qwen
