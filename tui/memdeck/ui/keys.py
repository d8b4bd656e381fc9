"""The keys in effect, which the settings may change, and their names on the screen."""

from collections.abc import Iterable, Mapping

from memdeck.base.i18n import _
from memdeck.store.settings import Settings
from memdeck.ui.bindings import ACTIONS, GROUPS

_NAMES = {
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "delete": "Del",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}


class Keymap:
    """The default keys, with the person's in place of some."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._chosen = _chosen(settings) if settings else {}

    def keys(self, action: str) -> tuple[str, ...]:
        return self._chosen.get(action) or ACTIONS[action].keys

    def label(self, action: str) -> str:
        return key_name(self.keys(action)[0])

    def lookup(self, groups: Iterable[str]) -> Mapping[str, str]:
        """Return each key's action. A key that the person chose beats a default."""
        actions = [action.id for group in groups for action in GROUPS[group][1]]
        actions.sort(key=self._chosen.__contains__)
        return {key: action for action in actions for key in self.keys(action)}


def key_name(key: str) -> str:
    """Return a key's name as people read it, such as `Ctrl+P`."""
    if len(key) == 1:
        return key
    return "+".join(_NAMES.get(part, part.title()) for part in key.split("+"))


def key_named(label: str) -> str | None:
    """Return the key that a hint names, for a click on it. Of several keys, it is the first."""
    name = label if len(label) == 1 else label.partition("/")[0]
    for key, shown in _NAMES.items():
        if shown == name:
            return key
    if len(name) == 1:
        return name
    return name.lower() if _is_name_of_key(name.lower()) else None


def _chosen(settings: Settings) -> dict[str, tuple[str, ...]]:
    chosen = {}
    for action, text in settings.keys.items():
        if action not in ACTIONS:
            raise settings.mistake(
                action, _("`{key}` is not an action. See docs/keys.md.", key=action)
            )
        keys = [text] if len(text) == 1 else [key.strip() for key in text.split(",")]
        chosen[action] = tuple(key if len(key) == 1 else key.lower() for key in keys)
        for key in chosen[action]:
            if len(key) != 1 and not _is_name_of_key(key) and not key.startswith("alt+"):
                raise settings.mistake(action, _("`{key}` is not the name of a key.", key=key))
    return chosen


def _is_name_of_key(name: str) -> bool:
    from textual.keys import Keys  # The first frame does not wait for Textual.

    return name in ("space", "backspace") or any(name == key.value for key in Keys)
