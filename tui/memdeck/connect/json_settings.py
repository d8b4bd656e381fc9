"""Settings patches in JSON with comments. A refusal is a `ValueError` that knows its line."""

import json
from typing import Any

from memdeck.agents.patches import Places, is_ours
from memdeck.base.i18n import _
from memdeck.text import jsonc
from memdeck.text.jsonc import Node

EMPTY = "{}\n"


def containers(text: str, places: Places) -> list[list[str]]:
    """Those on the way to the places that exist."""
    root = jsonc.parse(text)
    paths = {place[:depth] for place in places for depth in range(len(place) + 1)}
    return [list(path) for path in sorted(paths) if root.find(path)]


def add(text: str, places: Places) -> str:
    for place, value in places.items():
        root = jsonc.parse(text)
        node = root.find(place)
        if (
            node
            and node.value != value
            and not (isinstance(value, list) and _holds(node, value[0]))
        ):
            if not isinstance(value, list) and not is_ours(node.value):
                raise json.JSONDecodeError(
                    _("“{key}” is already something else", key=place[-1]), text, node.start
                )
            text = remove(text, {place: value}, containers(text, places))
            text = _insert(text, place, value)
        elif node is None:
            text = _insert(text, place, value)
    return text


def _holds(node: Node, item: object) -> bool:
    return isinstance(node.value, list) and item in node.value


def _insert(text: str, place: tuple[str, ...], value: Any) -> str:
    root = jsonc.parse(text)
    depth, parent = next(
        (n, node) for n in range(len(place), -1, -1) if (node := root.find(place[:n]))
    )
    if not isinstance(parent.value, list if depth == len(place) else dict):
        raise json.JSONDecodeError(
            _("this is not the shape that the agent documents"), text, parent.start
        )
    if depth == len(place):
        return jsonc.insert(text, parent, None, value[0])
    for key in reversed(place[depth + 1 :]):
        value = {key: value}
    return jsonc.insert(text, parent, place[depth], value)


def remove(text: str, places: Places, keep: list[list[str]]) -> str:
    """Take out what is memdeck's, then the containers that only it needed."""
    for place in places:
        before = text
        while (root := jsonc.parse(text)).find(place) and (found := _first_of_ours(root, place)):
            text = jsonc.remove(text, *found)
        for depth in range(len(place), 0, -1) if text != before else ():
            root = jsonc.parse(text)
            parent, node = root.find(place[: depth - 1]), root.find(place[:depth])
            is_bare = node and text[node.opening : node.end] in ("{}", "[]")
            if parent and node and is_bare and list(place[:depth]) not in keep:
                text = jsonc.remove(text, parent, node)
    return text


def _first_of_ours(root: Node, place: tuple[str, ...]) -> tuple[Node, Node] | None:
    parent, node = root.find(place[:-1]), root.find(place)
    if not parent or not node:
        return None
    if not isinstance(node.value, list):
        return (parent, node) if is_ours(node.value) else None
    for item in node.children:
        # Where hooks come in groups, a person may have put one of theirs in memdeck's group.
        group = item.find(["hooks"])
        ours = [hook for hook in group.children if is_ours(hook.value)] if group else []
        if group and ours and len(ours) < len(group.children):
            return group, ours[0]
        if ours or is_ours(item.value):
            return node, item
    return None
