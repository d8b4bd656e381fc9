"""Adding memdeck's entries to the text of a settings file, and removing them again.

These rules hold for every syntax. Settings that cannot take an entry raise `ValueError`.
"""

from collections.abc import Sequence
from typing import Any

from memdeck.agents.patches import COMMAND_KEYS, SettingsPatch, find_entries, is_ours
from memdeck.base.i18n import _
from memdeck.text.settings_syntax import KeyPath, Syntax, value_in


def existing_keys(syntax: Syntax, text: str, patches: Sequence[SettingsPatch]) -> list[list[str]]:
    """Return the key paths on the way to the patches' places that the file already has."""
    settings = syntax.read(text)
    paths = {patch.place[:depth] for patch in patches for depth in range(len(patch.place) + 1)}
    return [list(path) for path in sorted(paths) if value_in(settings, path) is not None]


def add(syntax: Syntax, text: str, patches: Sequence[SettingsPatch]) -> str:
    """Add the missing entries and update memdeck's. One that the person wrote stays as it is."""
    for patch in patches:
        entries = find_entries(patch, syntax.read(text))
        if not entries:
            text = _insert(syntax, text, patch)
        for path, entry in entries.items():
            if is_ours(entry):
                text = _update(syntax, text, path, entry, patch.entry)
    return text


def remove(
    syntax: Syntax, text: str, patches: Sequence[SettingsPatch], keep: list[list[str]]
) -> str:
    """Remove memdeck's entries, and the containers that they leave empty, except `keep`."""
    for patch in reversed(patches):
        # The last goes first, so that the indexes of the others stay valid.
        for path, entry in reversed(find_entries(patch, syntax.read(text)).items()):
            if not is_ours(entry):
                continue
            is_in_group = len(path) > len(patch.place) + 1
            if is_in_group and len(value_in(syntax.read(text), path[:-1])) == 1:
                text = syntax.delete(text, path[:-2], keep)
            else:
                text = syntax.delete(text, path, keep)
    return text


def _insert(syntax: Syntax, text: str, patch: SettingsPatch) -> str:
    settings, place = syntax.read(text), patch.place
    parent, depth = settings, 0
    while depth < len(place) and isinstance(parent, dict) and place[depth] in parent:
        parent = parent[place[depth]]
        depth += 1

    if depth < len(place) and isinstance(parent, dict):
        value = patch.value
        for key in reversed(place[depth + 1 :]):
            value = {key: value}
        return syntax.put(text, place[: depth + 1], value)
    if depth == len(place) and not isinstance(patch.value, list):
        raise syntax.error(text, place, _("“{key}” is already something else", key=place[-1]))
    if depth == len(place) and isinstance(parent, list):
        return syntax.put(text, (*place, len(parent)), patch.value[0])
    raise syntax.error(text, place[:depth], _("this is not the shape that the agent documents"))


def _update(
    syntax: Syntax, text: str, path: KeyPath, entry: dict[str, Any], wanted: dict[str, Any]
) -> str:
    """Set what an entry runs and add its missing keys. The person's values and keys stay."""
    for key, value in wanted.items():
        if isinstance(value, list) and isinstance(entry.get(key), list):
            text = _update_list(syntax, text, (*path, key), entry[key], value)
        elif key not in entry or (key in COMMAND_KEYS and entry[key] != value):
            text = syntax.put(text, (*path, key), value)
    return text


def _update_list(syntax: Syntax, text: str, path: KeyPath, old: list[str], new: list[str]) -> str:
    """Change a list item by item, which keeps the comments inside it."""
    for index, item in enumerate(new):
        if index >= len(old) or old[index] != item:
            text = syntax.put(text, (*path, index), item)
    for index in reversed(range(len(new), len(old))):
        text = syntax.delete(text, (*path, index), [])
    return text
