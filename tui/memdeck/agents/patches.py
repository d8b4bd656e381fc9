"""What `connect` puts into an agent's settings, and how it is recognised there later."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.agents import shells
from memdeck.agents.settings import value_at
from memdeck.base import system
from memdeck.store.reading import read_text

Places = Mapping[tuple[str, ...], Any]
"""Values for a settings file, by their keys."""

SERVER = "memdeck"
ANY_PROJECT = "--any-project"
_HOOK_COMMAND = re.compile(r"\bmemdeck(?: --memories .+?)? hook [a-z][\w-]*$")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')


class SettingsPatch(NamedTuple):
    """One value in a JSON or TOML file. A list is merged into the list that is there."""

    file: Path
    place: tuple[str, ...]
    value: Any
    is_server: bool = False
    """Agents that share a file share its server, whereas a hook is one agent's."""


class Launcher(NamedTuple):
    """How an agent can run this installation of memdeck, with nothing on its PATH."""

    agent: str
    project: Path
    memories: Path | None

    @property
    def words(self) -> list[str]:
        # -P keeps a project's own modules from shadowing memdeck's.
        tree = ["--memories", str(self.memories)] if self.memories else []
        return [sys.executable, "-P", "-m", "memdeck", *tree]

    @property
    def hook_words(self) -> list[str]:
        return [*self.words, "hook", self.agent]

    def hook(self, windows_shell: shells.Shell) -> str:
        if system.IS_WINDOWS:
            return shells.any_on_windows(self.hook_words, windows_shell)
        return shells.bash(self.hook_words)

    def grouped_hooks(
        self, file: Path, events: Iterable[str], windows_shell: shells.Shell
    ) -> list[SettingsPatch]:
        """In the most common shape: under each event, a list of groups of hooks."""
        group = {"hooks": [{"type": "command", "command": self.hook(windows_shell), "timeout": 10}]}
        return [SettingsPatch(file, ("hooks", event), [group]) for event in events]

    def server(
        self, file: Path, key: str = "mcpServers", *, user: bool, typed: bool = True
    ) -> SettingsPatch:
        """An agent may start it in any folder, so it is told its project, or that it has none."""
        program, *arguments = self.words
        # JSON cannot hold a name that is not UTF-8. Such a project has to go by the folder.
        named = ["-C", str(self.project)] if str(self.project).isprintable() else []
        ending = ["mcp", ANY_PROJECT] if user else [*named, "mcp"]
        entry = {"type": "stdio"} if typed else {}
        command = {"command": program, "args": [*arguments, *ending]}
        return SettingsPatch(file, (key, SERVER), {**entry, **command}, is_server=True)


def is_current(patch: SettingsPatch, settings: object) -> bool:
    """Whether some settings have what this release needs, whichever installation they run."""
    found = value_at(settings, *patch.place)
    if patch.is_server:
        theirs, ours = (value_at(entry, "args") or [] for entry in (found, patch.value))
        is_pinned = is_ours(found) and "-C" in theirs and "-C" in ours
        return not is_pinned or theirs[-2] == ours[-2]
    wanted = patch.value[0] if isinstance(patch.value, list) else patch.value
    items = found if isinstance(found, list) else [found]
    return any(
        isinstance(item, dict) and wanted.keys() <= item.keys() and "memdeck" in str(item)
        for item in items
    )


def is_ours(value: object) -> bool:
    """Whether a hook or a server in some settings is one that `connect` wrote, in any release."""
    match value:
        case {"command": str(command), "args": [*arguments]} if "mcp" in arguments[-2:]:
            return "memdeck" in arguments or "memdeck" in Path(command).name
        case {"command": str(command)}:
            return _HOOK_COMMAND.search(command) is not None
    return False


@lru_cache(maxsize=32)
def programs_in(settings: Path, _stamp: object) -> list[str]:
    """The installations that a file's hooks run."""
    programs = []
    for quoted in _STRING.findall(read_text(settings)):
        with suppress(ValueError):
            if "memdeck" in quoted and _HOOK_COMMAND.search(command := json.loads(quoted)):
                programs.append(shells.program_of(command))
    return programs


def is_installed(program: str) -> bool:
    """A bare name is looked up on the agent's PATH, which cannot be known, and so is trusted."""
    if program == sys.executable or not os.path.isabs(program):
        return True
    environment = Path(program).parent.parent
    if "include-system-site-packages = false" not in read_text(environment / "pyvenv.cfg"):
        return os.path.exists(program)
    places = ("lib/*/site-packages/*memdeck*", "Lib/site-packages/*memdeck*")
    return os.path.exists(program) and any(any(environment.glob(place)) for place in places)
