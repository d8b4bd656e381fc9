"""Settings patches in TOML. A refusal is a `ValueError`.

A patch is appended as text, since tomlkit would put it beside its siblings and shift blank lines
that it cannot put back. Only where the file's layout rules that out does tomlkit edit in place.
"""

import tomllib
from contextlib import suppress
from typing import Any

import tomlkit

from memdeck.agents.patches import Places, is_ours
from memdeck.base.i18n import _

EMPTY = ""


def containers(text: str, places: Places) -> list[list[str]]:
    """Those on the way to the places that exist."""
    root = tomllib.loads(text)
    paths = {place[:depth] for place in places for depth in range(len(place) + 1)}
    return [list(path) for path in sorted(paths) if _at(root, path) is not None]


def add(text: str, places: Places) -> str:
    for place, value in places.items():
        found = _at(tomllib.loads(text), place)
        if found == value or (isinstance(found, list) and value[:1] and value[0] in found):
            continue
        if found is not None and not (type(found) is list is type(value) or is_ours(found)):
            raise ValueError(_("“{key}” is already something else", key=place[-1]))
        text = _insert(remove(text, {place: value}, []), place, value)
    return text


def remove(text: str, places: Places, keep: list[list[str]]) -> str:
    """Take out what is memdeck's, then the containers that only it needed."""
    for place in reversed(list(places)):
        found = _at(tomllib.loads(text), place)
        ours = [[item] for item in found if _holds_ours(item)] if isinstance(found, list) else []
        for value in [found] if is_ours(found) else ours:
            text = _delete(text, place, value, keep)
    return text


def _insert(text: str, place: tuple[str, ...], value: Any) -> str:
    document = tomlkit.parse(text)
    parent: Any = document
    for key in place[:-1]:
        parent = parent.setdefault(key, {})
        if not isinstance(parent, dict):
            raise ValueError(_("this is not the shape that the agent documents"))
    if place[-1] in parent:
        parent[place[-1]].extend(value)
    else:
        parent[place[-1]] = value
    with suppress(ValueError):
        if tomllib.loads(appended := text + _block(text, place, value)) == document.unwrap():
            return appended
    tomllib.loads(edited := tomlkit.dumps(document))
    return edited


def _delete(text: str, place: tuple[str, ...], value: Any, keep: list[list[str]]) -> str:
    document = tomlkit.parse(text)
    if isinstance(value, list):
        items = _at(document, place)
        del items[items.unwrap().index(value[0])]
    else:
        del _at(document, place[:-1])[place[-1]]
    for path in (place[:depth] for depth in range(len(place), 0, -1)):
        if _at(document, path) in ({}, []) and list(path) not in keep:
            del _at(document, path[:-1])[path[-1]]
    for block in (_block(text, place, value), _block("", place, value)):
        with suppress(ValueError):
            if tomllib.loads(cut := text.replace(block, "", 1)) == document.unwrap():
                return cut
    return tomlkit.dumps(document)


def _block(text: str, place: tuple[str, ...], value: Any) -> str:
    for key in reversed(place):
        value = {key: value}
    block = "\n" * bool(text) + tomlkit.dumps(value)
    return block.replace("\n", "\r\n") if "\r\n" in text else block


def _holds_ours(item: object) -> bool:
    group = item.get("hooks") if isinstance(item, dict) else None
    return is_ours(item) or (isinstance(group, list) and bool(group) and all(map(is_ours, group)))


def _at(table: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None
    return table
