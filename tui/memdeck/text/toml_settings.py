"""Changes settings in TOML, and keeps their layout.

A new table is appended as text, since tomlkit would put it beside its siblings and shift blank
lines that it cannot put back. tomlkit makes every other edit.
"""

import tomllib
from difflib import SequenceMatcher
from itertools import dropwhile
from typing import Any

import tomlkit

from memdeck.text.settings_syntax import KeyPath, value_in

EMPTY = ""


def read(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, path: KeyPath, value: Any) -> str:
    document = tomlkit.parse(text)
    parent, key = value_in(document, path[:-1]), path[-1]
    if isinstance(parent, list) and key == len(parent):
        parent.append(value)
    else:
        parent[key] = value
    if isinstance(value, dict | list):
        appended = text + _block(text, path, value)
        if _means(appended, document.unwrap()):
            return appended
    return _written(document)


def delete(text: str, path: KeyPath, keep: list[list[str]]) -> str:
    document = tomlkit.parse(text)
    value = value_in(read(text), path)
    del value_in(document, path[:-1])[path[-1]]
    for depth in range(len(path) - 1, 0, -1):
        container = path[:depth]
        if value_in(document, container) in ({}, []) and list(container) not in keep:
            del value_in(document, container[:-1])[container[-1]]
    # A block that is still as `put` wrote it is cut out, with the blank line that came with it.
    for block in (_block(text, path, value), _block("", path, value)):
        without_block = text.replace(block, "", 1)
        if _means(without_block, document.unwrap()):
            return without_block
    return _with_comments_of(text, _written(document))


def error(text: str, path: KeyPath, message: str) -> ValueError:
    """tomllib does not tell on which line a value stands, so the error names none."""
    return ValueError(message)


def _block(text: str, path: KeyPath, value: Any) -> str:
    """Return the lines that define `value` at `path` when they are appended to `text`."""
    for key in reversed(path):
        value = {key: value} if isinstance(key, str) else [value]
    block = tomlkit.dumps(value)
    if text:
        block = f"\n{block}"
    return block.replace("\n", "\r\n") if "\r\n" in text else block


def _means(text: str, settings: dict[str, Any]) -> bool:
    try:
        return tomllib.loads(text) == settings
    except ValueError:
        return False


def _written(document: tomlkit.TOMLDocument) -> str:
    """Return a document's text, or raise `ValueError` if the edit made it invalid."""
    text = tomlkit.dumps(document)
    tomllib.loads(text)
    return text


def _with_comments_of(before: str, after: str) -> str:
    """Put back the comment lines that a deletion took.

    tomlkit deletes a table up to the next header, including the comment above that header.
    """
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    lines: list[str] = []
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for change, old_start, old_end, new_start, new_end in changes:
        if change == "delete":
            kept = [line for line in old[old_start:old_end] if line.strip()[:1] in ("#", "")]
            lines += dropwhile(str.isspace, kept)
        else:
            lines += new[new_start:new_end]
    return "".join(lines)
