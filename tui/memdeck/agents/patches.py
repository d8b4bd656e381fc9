"""What `connect` puts into an agent's settings, and how it is recognised there later.

An entry is one hook or one server. It is "ours" if its command is exactly what some release of
`connect` writes. Any other entry that runs memdeck, such as a wrapper, belongs to the person.
"""

import ntpath
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.agents import registry, shells
from memdeck.agents.settings import read_settings
from memdeck.base import system
from memdeck.store.reading import read_text
from memdeck.text.settings_syntax import KeyPath, value_in

SERVER = "memdeck"
ANY_PROJECT = "--any-project"
COMMAND_KEYS = ("command", "bash", "powershell", "windows", "linux", "osx")
"""The keys under which an entry gives its command, for every system or for one."""

_OUR_HOOK = re.compile(r"(?P<program>.+) -P -m memdeck(?: --memories (?P<tree>.+))? hook [\w-]+")
_OUR_SERVER_ARGUMENTS = re.compile(
    rf"-P\n-m\nmemdeck\n(?:--memories\n.+\n)?(?:-C\n.+\n)?mcp(?:\n{ANY_PROJECT})?"
)


class SettingsPatch(NamedTuple):
    """One value in a JSON or TOML file. A list has one item, which joins the list that is there."""

    file: Path
    place: tuple[str, ...]
    value: Any
    is_server: bool = False
    """Agents that share a file share its server, whereas a hook is one agent's."""

    @property
    def entry(self) -> dict[str, Any]:
        """The hook or server itself, without the list or the group around it."""
        item = self.value[0] if isinstance(self.value, list) else self.value
        entry: dict[str, Any] = item["hooks"][0] if "hooks" in item else item
        return entry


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
        self, file: Path, events: Iterable[str], windows_shell: shells.Shell, timeout: int = 10
    ) -> list[SettingsPatch]:
        """Return hooks in the most common shape: under each event, a list of groups of hooks."""
        hook = {"type": "command", "command": self.hook(windows_shell), "timeout": timeout}
        return [SettingsPatch(file, ("hooks", event), [{"hooks": [hook]}]) for event in events]

    def server(
        self, file: Path, key: str = "mcpServers", *, user: bool, typed: bool = True
    ) -> SettingsPatch:
        """Return the server's entry. It names its project, as it may be started in any folder."""
        program, *arguments = self.words
        if user:
            arguments += ["mcp", ANY_PROJECT]
        elif str(self.project).isprintable():
            arguments += ["-C", str(self.project), "mcp"]
        else:
            # JSON cannot hold a name that is not UTF-8, so the server uses its working folder.
            arguments += ["mcp"]
        entry = {"type": "stdio"} if typed else {}
        command = {"command": program, "args": arguments}
        return SettingsPatch(file, (key, SERVER), {**entry, **command}, is_server=True)


def find_entries(patch: SettingsPatch, settings: object) -> dict[KeyPath, dict[str, Any]]:
    """Return the entries that already do a patch's job, both ours and the person's, in order."""
    found = value_in(settings, patch.place)
    if isinstance(patch.value, list):
        return {path: hook for path, hook in _entries(found, patch.place) if _runs_hook(hook)}

    entries: dict[KeyPath, dict[str, Any]] = {}
    if isinstance(found, dict) and any("memdeck" in line.lower() for line in _commands(found)):
        entries[patch.place] = found
    if "event" in patch.entry:
        # Such hooks are stored by name, and the person's wrapper may have any name.
        table = patch.place[:-1]
        for path, hook in _entries(value_in(settings, table), table):
            if hook.get("event") == patch.entry["event"] and _runs_hook(hook):
                entries[path] = hook
    return entries


def is_ours(entry: dict[str, Any]) -> bool:
    """Tell whether an entry runs exactly what some release of `connect` wrote."""
    match entry:
        case {"command": str(program), "args": [*arguments]}:
            return _is_our_server(program, arguments)
        case {"command": [str(program), *arguments]}:
            return _is_our_server(program, arguments)
        case {"command": str()}:
            return all(map(_is_our_hook_command, _commands(entry)))
    return False


def is_current(patch: SettingsPatch, settings: object) -> bool:
    """Tell whether some settings have what this release needs, whichever installation they run."""
    entries = find_entries(patch, settings).values()
    if not patch.is_server:
        return any(not is_ours(hook) or patch.entry.keys() <= hook.keys() for hook in entries)
    wanted = _named_project(patch.entry)
    named = [_named_project(server) for server in entries if is_ours(server)]
    return wanted is None or all(project in (None, wanted) for project in named)


@lru_cache(maxsize=32)
def programs_in(settings: Path, _stamp: object) -> list[str]:
    """Return the programs that run memdeck in a file's hooks, or in a server's list of words."""
    programs: list[str] = []
    with suppress(ValueError):
        for path, entry in _entries(read_settings(settings), ()):
            if path[-1:] == (SERVER,) and isinstance(entry.get("command"), list):
                programs += map(str, entry["command"][:1])
            elif _runs_hook(entry):
                programs.append(shells.program_of(_commands(entry)[0]))
    return programs


def is_installed(program: str) -> bool:
    """Tell whether a program exists and, if it is in a virtual environment, memdeck does too.

    A bare name is trusted, because the agent's PATH is not known.
    """
    if program == sys.executable or not os.path.isabs(program):
        return True
    if not os.path.exists(program):
        return False
    environment = Path(program).parent.parent
    if "include-system-site-packages = false" not in read_text(environment / "pyvenv.cfg"):
        return True
    patterns = ("lib/*/site-packages/*memdeck*", "Lib/site-packages/*memdeck*")
    return any(any(environment.glob(pattern)) for pattern in patterns)


def _entries(value: object, path: KeyPath) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    """Yield every table inside `value` that has a command, with its path."""
    if isinstance(value, dict) and _commands(value):
        yield path, value
    elif isinstance(value, dict):
        for key, child in value.items():
            yield from _entries(child, (*path, key))
    elif isinstance(value, list):
        for index, child in enumerate(value):
            yield from _entries(child, (*path, index))


def _commands(entry: dict[str, Any]) -> list[str]:
    """Return each command that an entry gives, followed by any separate arguments."""
    if isinstance(words := entry.get("command"), list) and words:
        return [" ".join(map(str, words))]
    arguments = entry["args"] if isinstance(entry.get("args"), list) else []
    commands = [entry[key] for key in COMMAND_KEYS if isinstance(entry.get(key), str)]
    return [" ".join([command, *map(str, arguments)]) for command in commands if command.strip()]


def _runs_hook(entry: dict[str, Any]) -> bool:
    """Tell whether an entry runs `memdeck hook AGENT`, whatever stands around it."""
    agents = "|".join(registry.with_hooks())
    ending = re.compile(rf"\shook\s+['\"]?(?:{agents})\b")
    return any(ending.search(line.lower().partition("memdeck")[2]) for line in _commands(entry))


def _is_our_server(program: str, arguments: Iterable[object]) -> bool:
    lines = "\n".join(map(str, arguments))
    return _is_python(program) and _OUR_SERVER_ARGUMENTS.fullmatch(lines) is not None


def _is_our_hook_command(command: str) -> bool:
    found = _OUR_HOOK.fullmatch(command)
    if found is None or not shells.is_one_word(found["program"]):
        return False
    if found["tree"] and not shells.is_one_word(found["tree"]):
        return False
    return _is_python(shells.program_of(command))


def _is_python(program: str) -> bool:
    """Tell whether this could be the `sys.executable` of an installation, on any system."""
    is_absolute = program.startswith("/") or ntpath.isabs(program)
    name = ntpath.basename(program).lower()
    return program == sys.executable or (is_absolute and name.startswith(("python", "pypy")))


def _named_project(server: dict[str, Any]) -> str | None:
    words = server["command"]
    arguments: list[str] = words if isinstance(words, list) else server["args"]
    return arguments[arguments.index("-C") + 1] if "-C" in arguments else None
