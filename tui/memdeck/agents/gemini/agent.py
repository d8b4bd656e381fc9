"""Gemini CLI: context files in four tiers, with imports and no limit."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile
from pathlib import Path

from memdeck.agents import shells
from memdeck.agents.gemini.context import ContextFile, send_flat
from memdeck.agents.gemini.hooks import HOOKS
from memdeck.agents.gemini.mistakes import garbled_words
from memdeck.agents.gemini.transcripts import GeminiChats
from memdeck.agents.instructions_agent import InstructionsAgent, defer_nested
from memdeck.agents.load import Fate, Load, joined
from memdeck.agents.mistakes import Mistake
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import Table, first_value, strings, value_at
from memdeck.agents.site import Site, folder_from
from memdeck.base import system
from memdeck.base.i18n import _
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.reading import listing
from memdeck.store.shelf import Location, Shelf
from memdeck.store.snapshot import Snapshot

_NAME = "GEMINI.md"
_HOOK_MILLISECONDS = 10_000


class Gemini(InstructionsAgent):
    name = "gemini"
    main_files = (_NAME,)
    follows_imports = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.home = folder_from("GEMINI_CLI_HOME", site.home) / ".gemini"
        self.is_installed = os.path.isdir(self.depends_on(self.home))
        user = self.read_settings(self.home / "settings.json")
        self.is_trusted = self._trusts_project(user)
        own = self.read_settings(site.project / ".gemini/settings.json") if self.is_trusted else {}
        setting = partial(first_value, [own, user])

        listed = strings(setting("context", "fileName"))
        names = list(dict.fromkeys([*(name for name in listed if Path(name).name == name), _NAME]))
        markers = setting("context", "memoryBoundaryMarkers")
        self._top = site.nearest(*strings(".git" if markers is None else markers))
        self._is_flat = setting("context", "importFormat") == "flat"
        self._global = [self.instructions(self.home / name, Scope.GLOBAL) for name in names]
        self.extensions = dict(self._active_extensions())
        """The folder of each active extension, with its manifest."""
        self._of_extensions = self._context_of_extensions()
        folders = [f for f in site.down_from(self._top or site.project) if f != self.home]
        paths = sorted((folder / name for folder in folders for name in names), key=str)
        self._project = [self._context_file(path) for path in paths]
        self._nested = self.in_subfolders(*names, own=_NAME)

        slugs = self.read_settings(self.home / "projects.json").get("projects")
        self._slugs: Table = slugs if isinstance(slugs, dict) else {}
        self.roots = self.roots_of(site.project)
        self._private: list[Source] = []
        self._topics: list[Shelf] = []
        here = [self._context_file(site.project / name) for name in names]
        self.targets = {"global": self._global[-1], "project": self.first_existing(here, here[-1])}
        if store := self.roots.get(self.name):
            memory = partial(self._memory_file, names)
            self._private = [memory(store / "memory" / name) for name in ("MEMORY.md", *names)]
            self._topics = [Shelf(store / "memory", memory)]
            self.targets["local"] = self.first_existing(self._private, self._private[0])

    def locations(self) -> Iterator[Location]:
        yield from (*self._global, *self._private, *self._of_extensions, *self._project)
        yield from (*self._topics, *self._nested)

    def roots_of(self, project: Path) -> dict[str, Path]:
        return {self.name: store} if (store := self._store(project)) else {}

    def instruct(self, prompt: Prompt) -> None:
        sent: set[Document] = set()

        def send(sources: Iterable[Source], root: Path | None = None) -> None:
            for source in sources:
                if (document := prompt.read(source)).exists and document not in sent:
                    sent.add(document)
                    self._send(prompt, source, root or source.path.parent)

        send(self._global)
        send(self._private_files(prompt))
        for source, folder in self._of_extensions.items():
            send([source], folder)
        for source in prompt.on(*self._topics):
            if source.role is Role.TOPIC:
                prompt.defer(source, _("it is read when the index leads to it"))
        if not self.is_trusted:
            for source in (*self._project, *prompt.on(*self._nested)):
                prompt.pass_over(source, Fate.IGNORED, _("this project is untrusted in Gemini CLI"))
            return
        send(self._project, self._top)
        defer_nested(prompt, prompt.on(*self._nested))

    def mistakes(self, snapshot: Snapshot) -> Iterator[Mistake]:
        return garbled_words(self.instruction_prompt(snapshot), self._top or self.site.project)

    def index_of(self, topic: Source) -> Source | None:
        return self.targets.get("local")

    def projects(self) -> Iterator[Path]:
        return map(Path, self._slugs)

    def transcripts(self) -> GeminiChats:
        return GeminiChats(self._store)

    def recorded_part(self, load: Load) -> str:
        """Leave out Global and private memory, which come first and go in the system prompt."""
        recorded = {source.path for source in (*self._of_extensions, *self._project)}
        parts = load.parts_without_listing
        return joined(list(dropwhile(lambda part: part.path not in recorded, parts)))

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        file = (self.home if user else self.site.project / ".gemini") / "settings.json"
        return [
            *launcher.grouped_hooks(file, HOOKS.events, shells.powershell, _HOOK_MILLISECONDS),
            launcher.server(file, user=user, typed=False),
        ]

    def after_connecting(self, *, user: bool) -> str:
        return "" if user else _("Gemini CLI reads these settings only in a folder that you trust.")

    def _send(self, prompt: Prompt, source: Source, root: Path) -> None:
        if self._is_flat:
            send_flat(self, prompt, source, root)
        else:
            ContextFile(self, prompt, root).send(source)

    def _private_files(self, prompt: Prompt) -> Sequence[Source]:
        """Return the private memory that loads. `MEMORY.md` hides the files of older releases."""
        if not self._private or not prompt.read(self._private[0]).exists:
            return self._private
        index, *older = self._private
        for source in older:
            prompt.hide(source, index)
        return [index]

    def _context_file(self, path: Path) -> Source:
        return self.instructions(path, borrowed=path.name != _NAME)

    def _memory_file(self, names: Sequence[str], path: Path) -> Source:
        name = f"{self.name}:memory/{path.name}"
        if path.name in ("MEMORY.md", *names):
            return self.source(path, Scope.PROJECT, Role.MEMORY, name=name)
        return self.source(path, Scope.REPO, Role.TOPIC, name=name)

    def _store(self, project: Path) -> Path | None:
        """Return the folder of a project's memory and chats, which it has after its first chat."""
        slug = self._slugs.get(str(project).lower() if system.IS_WINDOWS else str(project))
        is_name = isinstance(slug, str) and slug.replace("-", "").isalnum()
        return self.home / f"tmp/{slug}" if is_name else None

    def _trusts_project(self, settings: Table) -> bool:
        """Tell whether the project is trusted. One that Gemini CLI has yet to ask about counts."""
        if (forced := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
            return forced == "true"
        if value_at(settings, "security", "folderTrust", "enabled") is False:
            return True
        levels = self.read_settings(self.home / "trustedFolders.json")
        for written in sorted(levels, key=len, reverse=True):
            folder = Path(written).parent if levels[written] == "TRUST_PARENT" else Path(written)
            if self.site.project.is_relative_to(folder):
                return bool(levels[written] != "DO_NOT_TRUST")
        return True

    def _active_extensions(self) -> Iterator[tuple[Path, Table]]:
        folder = self.depends_on(self.home / "extensions")
        switches = self.read_settings(folder / "extension-enablement.json")
        for item in listing(folder):
            manifest = self.read_settings(Path(item, "gemini-extension.json"))
            rules = strings(value_at(switches, str(manifest.get("name")), "overrides"))
            if manifest and _is_enabled(rules, self.site.project):
                yield Path(item), manifest

    def _context_of_extensions(self) -> dict[Source, Path]:
        """Map each extension's context files, in the order in which they load, to its folder."""
        folders = {
            Path(os.path.normpath(folder / name)): folder
            for folder, manifest in self.extensions.items()
            for name in strings(manifest.get("contextFileName") or _NAME)
        }
        return {
            self.instructions(path, Scope.GLOBAL, boundary=folders[path]): folders[path]
            for path in sorted(folders, key=str)
            if path.is_relative_to(folders[path])
        }


def _is_enabled(rules: Sequence[str], project: Path) -> bool:
    """Apply an extension's rules, such as `!/home/me/*`. The last one that matches decides."""
    here = f"/{project.as_posix().strip('/')}/"
    for rule in reversed(rules):
        folder = rule.removeprefix("!")
        if here == folder or (folder.endswith("*") and here.startswith(folder[:-1])):
            return not rule.startswith("!")
    return True


AGENT = Gemini
