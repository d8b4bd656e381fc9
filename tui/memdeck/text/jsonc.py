"""Editing JSON with comments in place, so that everything else keeps its bytes."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_SKIP = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_SCALAR = re.compile(rf"{_STRING.pattern}|[-+.\w]+")
_DEPTH = 100


class Node(NamedTuple):
    start: int
    """Where it starts; for a member of an object, where its key does."""
    value_start: int
    end: int
    value: Any
    key: str | None = None
    children: tuple["Node", ...] = ()

    def find(self, path: Sequence[str | int]) -> "Node | None":
        """Follow keys and list indexes. Of two equal keys the last counts, as in `json`."""
        if not path:
            return self
        step = path[0]
        if isinstance(step, int):
            matching = list(self.children[step : step + 1])
        else:
            matching = [child for child in self.children if child.key == step]
        return matching[-1].find(path[1:]) if matching else None


def parse(text: str) -> Node:
    """Return the root node, or raise `json.JSONDecodeError`, which knows its line."""
    node = _value(text, _skip(text, 0), 0)
    if _skip(text, node.end) != len(text):
        raise json.JSONDecodeError("text after the end", text, _skip(text, node.end))
    return node


def insert(text: str, parent: Node, key: str | None, value: object) -> str:
    """Add a last member to an object, or a last element to an array."""
    newline = "\r\n" if "\r\n" in text else "\n"
    indented_key = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    step = indented_key[0] if indented_key else "  "
    outer = _indent(text, parent.start)
    item = json.dumps(value, indent=step, ensure_ascii=False)
    if key:
        item = f"{json.dumps(key)}: {item}"
    item = item.replace("\n", newline + outer + step)

    # The item goes after any comments, and before the space in front of the closing bracket.
    at = len(text[: parent.end - 1].rstrip())
    head, tail = text[:at], text[at:]
    if parent.children:
        last_end = parent.children[-1].end
        has_trailing_comma = text[_skip(text, last_end)] == ","
        if has_trailing_comma:
            item += ","
        else:
            head = f"{head[:last_end]},{head[last_end:]}"
    elif "\n" not in text[at : parent.end]:
        tail = newline + outer + tail
    return f"{head}{newline}{outer}{step}{item}{tail}"


def replace(text: str, node: Node, value: object) -> str:
    """Give a node another value, written on one line."""
    return text[: node.value_start] + json.dumps(value, ensure_ascii=False) + text[node.end :]


def remove(text: str, parent: Node, child: Node) -> str:
    """Undo an `insert`, wherever the child now stands."""
    before, after = text[: child.start], text[child.end :]
    comma = _skip(after, 0)
    if after[comma] == ",":
        after = after[:comma] + after[comma + 1 :]
    elif len(parent.children) > 1:
        comma = _skip(text, parent.children[-2].end)
        before = before[:comma] + before[comma + 1 :]
    trimmed = before.rstrip()
    if len(trimmed) == parent.value_start + 1 and after.lstrip()[0] in "]}":
        return trimmed + after.lstrip()
    # Without its line end, a `//` comment would swallow what follows.
    last_line = _STRING.sub("", trimmed.rpartition("\n")[2])
    needs_line_end = "//" in last_line and not after.lstrip(" \t\r").startswith("\n")
    return (before if needs_line_end else trimmed) + after


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _skip(text: str, at: int) -> int:
    """Return the first position from `at` that is neither white space nor a comment."""
    found = _SKIP.match(text, at)
    return found.end() if found else at


def _value(text: str, at: int, depth: int) -> Node:
    if text[at : at + 1] in ("{", "[") and depth < _DEPTH:
        return _container(text, at, depth)
    found = _SCALAR.match(text, at)
    literal = found[0] if found else ""
    try:
        return Node(at, at, at + len(literal), json.loads(literal))
    except ValueError:
        raise json.JSONDecodeError("expected a value", text, at) from None


def _container(text: str, start: int, depth: int) -> Node:
    closer = "}" if text[start] == "{" else "]"
    children = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        child = _value(text, at, depth + 1)
        if closer == "}":
            colon = _skip(text, child.end)
            if not isinstance(child.value, str) or not text.startswith(":", colon):
                raise json.JSONDecodeError("expected a key and a colon", text, at)
            member = _value(text, _skip(text, colon + 1), depth + 1)
            child = member._replace(start=at, key=child.value)
        children.append(child)
        at = _skip(text, child.end)
        if text.startswith(",", at):
            at = _skip(text, at + 1)
        elif not text.startswith(closer, at):
            raise json.JSONDecodeError(f"expected a comma or {closer}", text, at)
    value = {c.key: c.value for c in children} if closer == "}" else [c.value for c in children]
    return Node(start, start, at + 1, value, None, tuple(children))


def not_strict(text: str) -> Iterator[tuple[str, int]]:
    """Yield each comment (`/`) and trailing comma (`,`), with its line."""
    for found in re.finditer(rf"{_STRING.pattern}|//[^\n]*|/\*.*?\*/|,", text, re.DOTALL):
        following = text[_skip(text, found.end()) :][:1] if found[0] == "," else ""
        if found[0][0] == "/" or following in ("]", "}"):
            yield found[0][0], text.count("\n", 0, found.start()) + 1
