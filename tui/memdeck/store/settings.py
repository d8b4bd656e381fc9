"""memdeck's own folders, and the one optional settings file."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, later
from memdeck.store.reading import read_bytes
from memdeck.text.encoding import decode
from memdeck.text.refusals import cannot_read, not_one_of, writing

Option = tuple[str, ...] | type[Path]
"""What an agent's own setting holds: one of some words, or a path."""
_Reader = tuple[Callable[[object], Any], str]
"""A function that returns a valid value or `None`, and what to call the valid ones."""

LANGUAGES = ("auto", "en", "zh-CN")


class Folders(NamedTuple):
    config: Path
    data: Path
    state: Path

    @classmethod
    def find(cls) -> Self:
        if not os.path.isabs(os.path.expanduser("~")):
            raise MemdeckError(_("There is no home folder. Set HOME."))
        if home := os.environ.get("MEMDECK_HOME"):
            root = absolute(os.path.expanduser(home))
            return cls(root, root, root / "state")
        from platformdirs import PlatformDirs

        dirs = PlatformDirs("memdeck", appauthor=False)
        return cls(dirs.user_config_path, dirs.user_data_path, dirs.user_state_path)

    @property
    def settings(self) -> Path:
        return self.config / "settings.toml"


class ModelSettings(NamedTuple):
    """The table `[model]`. Exactly one of the first three is set."""

    agent: str = ""
    url: str = ""
    command: tuple[str, ...] = ()
    name: str = ""
    key_variable: str = ""
    timeout: float = 300
    """Seconds, for each request."""
    request_tokens: int = 0


class Settings(NamedTuple):
    path: Path
    text: str = ""
    default_agent: str | None = None
    memories: Path | None = None
    token_budget: int | Mapping[str, int] | None = None
    tokenizer: Path | None = None
    review_all: bool = False
    language: str = "auto"
    theme: str | None = None
    keys: Mapping[str, str] = MappingProxyType({})
    model: ModelSettings | None = None
    options: Mapping[str, Any] = MappingProxyType({})
    """The settings that agents declare for themselves."""
    agents: tuple[str, ...] = ()
    """Only a team's file sets this."""

    def budget_for(self, agent: str) -> int | None:
        """Return the token budget that the person set for this agent, if any."""
        budget = self.token_budget
        return budget.get(agent) if isinstance(budget, Mapping) else budget

    def mistake(self, key: str, problem: str) -> MemdeckError:
        """Return an error that names the line on which `key` is set."""
        setting = re.compile(rf"""(^|[\[{{,.])\s*["']?{re.escape(key)}["']?\s*[=\].]""")
        lines = enumerate(self.text.split("\n"), 1)
        line = next((n for n, text in lines if setting.search(text.partition("#")[0])), 1)
        return _mistake(self.path, line, problem)


def absolute(path: Path | str) -> Path:
    """Make a path absolute. For a relative path, that fails if the current folder is deleted."""
    try:
        return Path(path).absolute()
    except OSError:
        raise MemdeckError(_("The current folder no longer exists.")) from None


def load_settings(path: Path, options: Mapping[str, Option]) -> Settings:
    readers = _READERS | {
        key: _choice(kind) if isinstance(kind, tuple) else _PATH for key, kind in options.items()
    }
    text, values = _read_values(path, readers)
    chosen = {key: values.pop(key) for key in options if key in values}
    return Settings(path, text, options=chosen, **values)


def load_team_settings(path: Path) -> Settings:
    """Read a project's file. It comes with a clone, so it can choose no model, program or path."""
    text, values = _read_values(path, _TEAM_READERS)
    return Settings(path, text, **values)


def _read_values(path: Path, readers: Mapping[str, _Reader]) -> tuple[str, dict[str, Any]]:
    """Return a file's text and its checked values. A key without a reader is refused."""
    if not os.path.isfile(path):
        return "", {}
    import tomllib

    try:
        text = decode(read_bytes(path))[0]
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        raise _mistake(path, line, str(error)) from None
    except (OSError, ValueError, RecursionError) as error:
        raise cannot_read(path, error) from None

    blank = Settings(path, text)
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in readers:
            raise blank.mistake(key, not_one_of(key, readers))
        read, expected = readers[key]
        if (parsed := read(value)) is None:
            raise blank.mistake(key, _("`{key}` must be {kind}", key=key, kind=_(expected)))
        values[key] = path.parent / parsed if isinstance(parsed, Path) else parsed
    return text, values


def save_setting(settings: Settings, key: str, value: object) -> None:
    """Change one value, keeping the file's comments and layout."""
    import tomlkit

    from memdeck.store.atomic import replace_file

    path = settings.path
    with writing(path):
        before = path.read_bytes() if path.is_file() else None
    try:
        document = tomlkit.parse(decode(before or b"")[0])
    except ValueError as error:
        raise cannot_read(path, error) from None
    document[key] = value
    with writing(path):
        replace_file(path, before, tomlkit.dumps(document).encode())


def _mistake(path: Path, line: int, problem: str) -> MemdeckError:
    return MemdeckError(_("{file}, line {line}: {problem}", file=path, line=line, problem=problem))


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value and "\0" not in value else None


def _path(value: object) -> Path | None:
    return Path(os.path.expanduser(text)) if (text := _text(value)) else None


def _budget(value: object) -> object:
    counts = value.values() if isinstance(value, dict) else [value]
    return value if all(type(count) is int and count > 0 for count in counts) else None


def _names(value: object) -> object:
    return tuple(value) if isinstance(value, list) and all(map(_text, value)) else None


def _keys(value: object) -> object:
    if not isinstance(value, dict):
        return None
    lists = {action: keys if isinstance(keys, list) else [keys] for action, keys in value.items()}
    if not all(keys and all(map(_text, keys)) for keys in lists.values()):
        return None
    return {action: ",".join(keys) for action, keys in lists.items()}


def read_model(value: object) -> ModelSettings | None:
    if not isinstance(value, dict) or len(value.keys() & {"agent", "url", "command"}) != 1:
        return None
    for key, item in value.items():
        match key, item:
            case "agent" | "name" | "key_variable", str() if _text(item):
                pass
            case "url", str() if re.fullmatch(r"https?://[^\s/]+\S*", item) and "name" in value:
                pass
            case "command", [_, *_] if all(isinstance(w, str) and "\0" not in w for w in item):
                pass
            case ("timeout", int() | float()) | ("request_tokens", int()) if 0 < item < 1e7:
                pass
            case _:
                return None
    return ModelSettings(**value)._replace(command=tuple(value.get("command", ())))


def _choice(choices: tuple[str, ...]) -> _Reader:
    spellings = {choice.lower(): choice for choice in choices}
    return (lambda value: spellings.get(str(value).lower().replace("_", "-"))), " | ".join(choices)


_PATH = _path, later("a path in quotes")
_READERS: dict[str, _Reader] = {
    "default_agent": (_text, later("a name in quotes")),
    "memories": _PATH,
    "token_budget": (_budget, later("a positive whole number, or a table of them by agent")),
    "tokenizer": _PATH,
    "review_all": (lambda value: value if isinstance(value, bool) else None, "true | false"),
    "language": _choice(LANGUAGES),
    "theme": (_text, later("a name in quotes")),
    "model": (
        read_model,
        later("a table with one of `agent`, `command` (a list), or `url` together with `name`"),
    ),
    "keys": (_keys, later("a table of actions and their keys in quotes")),
}
_TEAM_READERS: dict[str, _Reader] = {
    "token_budget": _READERS["token_budget"],
    "agents": (_names, later("a list of names in quotes")),
}
