"""Changes settings in JSON with comments, and keeps their layout. Its errors know their line."""

import json
from typing import Any

from memdeck.text import jsonc
from memdeck.text.settings_syntax import KeyPath

EMPTY = "{}\n"


def read(text: str) -> Any:
    return jsonc.parse(text).value


def put(text: str, path: KeyPath, value: Any) -> str:
    parent, key = _node(text, path[:-1]), path[-1]
    if old := parent.find([key]):
        return jsonc.replace(text, old, value)
    return jsonc.insert(text, parent, key if isinstance(key, str) else None, value)


def delete(text: str, path: KeyPath, keep: list[list[str]]) -> str:
    parent_path = path[:-1]
    text = jsonc.remove(text, _node(text, parent_path), _node(text, path))
    parent = _node(text, parent_path)
    # A container that still holds a comment is not empty.
    is_empty = text[parent.value_start : parent.end] in ("{}", "[]")
    if parent_path and is_empty and list(parent_path) not in keep:
        return delete(text, parent_path, keep)
    return text


def error(text: str, path: KeyPath, message: str) -> ValueError:
    return json.JSONDecodeError(message, text, _node(text, path).start)


def _node(text: str, path: KeyPath) -> jsonc.Node:
    node = jsonc.parse(text).find(path)
    if node is None:
        raise ValueError(f"{path} is missing")
    return node
