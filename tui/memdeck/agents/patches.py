"""What `connect` puts into an agent's settings, and how it is recognised there later."""

import json
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.base import system
from memdeck.store.reading import read_text

SERVER = "memdeck"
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
    memories: Path | None

    @property
    def words(self) -> list[str]:
        # -P keeps a project's own modules from shadowing memdeck's.
        tree = ["--memories", str(self.memories)] if self.memories else []
        return [sys.executable, "-P", "-m", "memdeck", *tree]

    @property
    def hook(self) -> str:
        return system.join_command([*self.words, "hook", self.agent])

    def grouped_hooks(self, file: Path, events: Iterable[str]) -> list[SettingsPatch]:
        """In the most common shape: under each event, a list of groups of hooks."""
        group = {"hooks": [{"type": "command", "command": self.hook, "timeout": 10}]}
        return [SettingsPatch(file, ("hooks", event), [group]) for event in events]

    def server(self, file: Path, key: str = "mcpServers") -> SettingsPatch:
        program, *arguments = self.words
        entry = {"type": "stdio", "command": program, "args": [*arguments, "mcp"]}
        return SettingsPatch(file, (key, SERVER), entry, is_server=True)


def is_ours(value: object) -> bool:
    """Whether a hook or a server in some settings is one that `connect` wrote, in any release."""
    match value:
        case {"command": str(command), "args": [*arguments, "mcp"]}:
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
                programs.append(system.split_command(command)[0])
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
