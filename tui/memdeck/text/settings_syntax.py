"""What `json_settings` and `toml_settings` have in common."""

from typing import Any, Protocol

KeyPath = tuple[str | int, ...]
"""The keys and list indexes that lead to a value in some settings."""


class Syntax(Protocol):
    """Reads and edits one kind of settings file. An edit leaves all other lines as they are."""

    EMPTY: str
    """The text of a file without settings."""

    def read(self, text: str) -> Any: ...

    def put(self, text: str, path: KeyPath, value: Any) -> str:
        """Set a key or an item whose parent exists. An index past the end appends."""

    def delete(self, text: str, path: KeyPath, keep: list[list[str]]) -> str:
        """Delete a value, and the containers that it leaves empty unless they are in `keep`."""

    def error(self, text: str, path: KeyPath, message: str) -> ValueError:
        """Return an error about the value at `path`."""


def value_in(settings: Any, path: KeyPath) -> Any:
    """Return the value at `path`, or `None` if there is none."""
    for key in path:
        if isinstance(settings, list) and isinstance(key, int) and key < len(settings):
            settings = settings[key]
        elif isinstance(settings, dict):
            settings = settings.get(key)
        else:
            return None
    return settings
