"""OpenCode: `AGENTS.md` or its fallbacks, and the files that its settings name."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from memdeck.agents.instructions_agent import InstructionsAgent, defer_nested
from memdeck.agents.load import as_utf8
from memdeck.agents.opencode.globs import location_of
from memdeck.agents.opencode.transcripts import Sessions
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import strings
from memdeck.agents.site import Site, folder_from
from memdeck.base.i18n import _
from memdeck.store.document import Role, Scope, Source
from memdeck.store.shelf import Location, Shelf

_SETTINGS = ("opencode.json", "opencode.jsonc")


class OpenCode(InstructionsAgent):
    name = "opencode"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._config = folder_from("XDG_CONFIG_HOME", site.home / ".config") / "opencode"
        self._data = folder_from("XDG_DATA_HOME", site.home / ".local/share") / "opencode"
        self.home = folder_from("OPENCODE_CONFIG_DIR", self._config)
        self.is_installed = any(os.path.isdir(self.depends_on(f)) for f in (self.home, self._data))
        reads_claudes = not is_set(
            "OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"
        )
        self._global = [self.instructions(self.home / "AGENTS.md", Scope.GLOBAL)]
        names = ["AGENTS.md", "CONTEXT.md"]
        if reads_claudes:
            claudes = site.home / ".claude/CLAUDE.md"
            self._global.append(self.instructions(claudes, Scope.GLOBAL, borrowed=True))
            names.insert(1, "CLAUDE.md")

        shared = partial(self.instructions, borrowed=True)
        self._folders = site.down_from(site.nearest(".git") or site.ancestors()[-1])[::-1]
        """The project and the folders above it, nearest first."""
        if is_set("OPENCODE_DISABLE_PROJECT_CONFIG"):
            self._folders = []
        self._by_name = [[shared(folder / name) for folder in self._folders] for name in names]
        self._nested = self.in_subfolders(*names)
        self._listed = list(self._listed_locations())
        # A new `AGENTS.md` would hide the file that it reads now.
        active = self.first_existing(
            [source for group in self._by_name for source in group],
            shared(site.project / names[0]),
        )
        self.targets = {
            "global": self.first_existing(self._global, self._global[0]),
            "project": shared(site.project / active.path.name),
        }

    def locations(self) -> Iterator[Location]:
        yield from self._global
        for group in self._by_name:
            yield from group
        yield from (*self._listed, *self._nested)

    def is_in_use(self, existing: Sequence[Source]) -> bool:
        """Count a project's settings file as its own, since it shares all of its other files."""
        own = (folder / name for folder in self._folders for name in (*_SETTINGS, ".opencode"))
        return super().is_in_use(existing) or (bool(existing) and any(map(os.path.exists, own)))

    def instruct(self, prompt: Prompt) -> None:
        first = prompt.first_of(self._global, blank_counts=True)
        chosen = [*([first] if first else []), *self._project_files(prompt)]
        for location in self._listed:
            chosen += prompt.on(location) if isinstance(location, Shelf) else [location]
        by_path: dict[Path, Source] = {}
        for source in chosen:
            by_path.setdefault(source.path, source)
        for source in by_path.values():
            prompt.send(source, as_utf8(prompt.read(source)), separator="\n")
        self._defer_nested(prompt)

    def projects(self) -> set[Path]:
        return {chat.folder for chat in self.transcripts().all() if chat.folder}

    def transcripts(self) -> Sessions:
        return Sessions(self._data / (os.environ.get("OPENCODE_DB") or "opencode.db"))

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        files = [(self._config if user else self.site.project) / name for name in _SETTINGS]
        file = next((file for file in files if os.path.exists(file)), files[0])
        server = launcher.server(file, "mcp", user=user)
        command = [server.value["command"], *server.value["args"]]
        return [server._replace(value={"type": "local", "command": command})]

    def after_connecting(self, *, user: bool) -> str:
        return _("OpenCode has no hooks, so its model reaches memory only by calling the tools.")

    def _project_files(self, prompt: Prompt) -> list[Source]:
        """Return every copy of the first name that is found anywhere, which hides the others."""
        found: list[Source] = []
        for group in self._by_name:
            if found:
                for source in group:
                    prompt.hide(source, found[0])
            else:
                found = [source for source in group if prompt.read(source).exists]
        return found

    def _defer_nested(self, prompt: Prompt) -> None:
        """Judge the subfolders' files. In each, the first name that exists loads on demand."""
        firsts: dict[Path, Source] = {}
        # The names happen to rank in alphabetical order.
        for source in sorted(prompt.on(*self._nested), key=lambda source: source.path.name):
            if (first := firsts.setdefault(source.path.parent, source)) is not source:
                prompt.hide(source, first)
        defer_nested(prompt, firsts.values())

    def _listed_locations(self) -> Iterator[Location]:
        """Yield what the `instructions` setting names, in the user's files and the project's."""
        users = [self._config / name for name in ("config.json", *_SETTINGS)]
        users.append(folder_from("OPENCODE_CONFIG", users[0]))
        users += (self.home / name for name in _SETTINGS)
        folders = [*reversed(self._folders), *(folder / ".opencode" for folder in self._folders)]
        for file in dict.fromkeys([*users, *(f / name for f in folders for name in _SETTINGS)]):
            describe = partial(self._listed_file, is_users_choice=file in users)
            for glob in strings(self.read_settings(file).get("instructions")):
                if "://" in glob or "{" in glob:
                    self.note = _("without URLs and globs with braces")
                elif os.path.isabs(glob := os.path.expanduser(glob)):
                    yield location_of(self.site.project, glob, describe)
                else:
                    yield from (location_of(folder, glob, describe) for folder in self._folders)

    def _listed_file(self, path: Path, *, is_users_choice: bool) -> Source:
        if is_users_choice:
            scope = Scope.PROJECT if path.is_relative_to(self.root) else Scope.GLOBAL
            return self.instructions(path, scope, borrowed=True)
        # A cloned project's settings can name any file, so it is treated like an import.
        source = self.source(path, Scope.PROJECT, Role.INSTRUCTIONS, imported=True, borrowed=True)
        return source._replace(private=False, boundary=self.root)


def is_set(*variables: str) -> bool:
    return any(os.environ.get(name, "").lower() in ("1", "true") for name in variables)


AGENT = OpenCode
