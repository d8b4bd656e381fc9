"""`connect` and `disconnect`: memdeck's hooks and server in an agent's settings, and no more."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.agents.base import Agent, Wiring
from memdeck.agents.installation import HOOK_COMMAND
from memdeck.base import system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.connect import jsonc
from memdeck.connect.jsonc import Node
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.atomic import Replacement
from memdeck.store.reading import escape, is_writable, read_bytes
from memdeck.store.state import Records, State, expect_all
from memdeck.text.encoding import UTF8, Codec, decode
from memdeck.text.refusals import cannot_read, leads_outside, read_only, writing

Places = Mapping[tuple[str, ...], Any]

_SERVER = "memdeck"
_EMPTY = "{}\n"
_CONTAINERS = Records("settings", 2000, lambda body: [expect_all(keys, str) for keys in body])


class SettingsEdit(NamedTuple):
    path: Path
    name: str
    before: str | None
    after: str | None
    codec: Codec
    theirs: list[list[str]] | None = None
    """Empty containers that were there before memdeck, which `disconnect` must leave."""
    shared: bool = False
    """Whether git would pass this file, with this machine's path in it, on to others."""


def connect(workspace: Workspace, name: str, *, user: bool) -> list[SettingsEdit]:
    agent, wiring = _wiring(workspace, name, user)
    # -P keeps a project's own modules from shadowing memdeck's.
    program = [sys.executable, "-P", "-m", "memdeck"]
    if memories := workspace.site.settings.memories:
        program += ["--memories", str(memories)]
    server = {"type": "stdio", "command": program[0], "args": [*program[1:], "mcp"]}
    files: dict[Path, Places] = {
        wiring.hooks_file: wiring.hooks(system.join_command([*program, "hook", agent.name])),
        wiring.mcp_file: {(wiring.mcp_key, _SERVER): server},
    }
    return _edits(workspace, files, _with_memdeck, user=user)


def disconnect(workspace: Workspace, name: str, *, user: bool) -> list[SettingsEdit]:
    agent, wiring = _wiring(workspace, name, user)
    files = {wiring.hooks_file: wiring.hooks("")}
    others = (
        a.wiring(user=user)
        for a in workspace.agents
        if a is not agent and a.is_connected(user=user)
    )
    if not any(other and other.mcp_file == wiring.mcp_file for other in others):
        files[wiring.mcp_file] = {(wiring.mcp_key, _SERVER): {}}
    return _edits(workspace, files, _without_memdeck, user=user)


def write(workspace: Workspace, edits: list[SettingsEdit]) -> None:
    """Every file is staged before any is replaced, so that a refusal leaves no half."""
    with ExitStack() as stack:
        staged = []
        for edit in edits:
            before, after = (
                None if text is None else edit.codec.encode(text)
                for text in (edit.before, edit.after)
            )
            staged.append(Replacement(edit.path, before, after))
            with writing(edit.name):
                staged[-1].stage()
                stack.callback(staged[-1].discard)
        theirs = {str(edit.path): edit.theirs for edit in edits if edit.theirs is not None}
        _records(workspace).put(_CONTAINERS, theirs)
        for edit, replacement in zip(edits, staged, strict=True):
            with writing(edit.name):
                replacement.install()


def _wiring(workspace: Workspace, name: str, user: bool) -> tuple[Agent, Wiring]:
    agent = workspace.agent(name)
    if (wiring := agent.wiring(user=user)) is None:
        raise MemdeckError(_("{agent} has no hooks to connect.", agent=agent.title))
    return agent, wiring


def _records(workspace: Workspace) -> State:
    """A user's settings may be connected from one project and disconnected from another."""
    return workspace.state.of(Path())


def _with_memdeck(workspace: Workspace, edit: SettingsEdit, places: Places) -> SettingsEdit:
    text = _with_object(edit.before)
    edit = edit._replace(after=_add(text, places), shared=git.would_share(edit.path))
    if edit.before is None:
        return edit._replace(theirs=[])
    is_first = _remove(text, places, []) == text
    return edit._replace(theirs=_containers(text, places)) if is_first else edit


def _without_memdeck(workspace: Workspace, edit: SettingsEdit, places: Places) -> SettingsEdit:
    text, theirs = (
        _with_object(edit.before),
        _records(workspace).get(_CONTAINERS, str(edit.path)) or [],
    )
    if (after := _remove(text, places, theirs)) == text:
        return edit
    was_made_by_memdeck = after == _EMPTY and [] not in theirs
    return edit._replace(after=None if was_made_by_memdeck else after)


def _edits(
    workspace: Workspace,
    files: Mapping[Path, Places],
    change: Callable[[Workspace, SettingsEdit, Places], SettingsEdit],
    *,
    user: bool,
) -> list[SettingsEdit]:
    edits = []
    for path, places in files.items():
        name = workspace.site.short(path)
        if not user and escape(path, workspace.site.project):
            raise leads_outside(name)
        before, codec = _read(path, name)
        try:
            edits.append(change(workspace, SettingsEdit(path, name, before, before, codec), places))
        except json.JSONDecodeError as error:
            raise MemdeckError(
                _(
                    "{file}, line {line}: {problem}. It was left as it is.",
                    file=name,
                    line=error.lineno,
                    problem=error.msg,
                )
            ) from None
    return [edit for edit in edits if edit.after != edit.before]


def _read(path: Path, name: str) -> tuple[str | None, Codec]:
    try:
        if not is_writable(path, path.stat()):
            raise read_only(name)
        return decode(read_bytes(path))
    except FileNotFoundError:
        return None, UTF8
    except (OSError, ValueError) as error:
        raise cannot_read(name, error) from None


def _with_object(text: str | None) -> str:
    return text if text and text.strip() else _EMPTY


def _containers(text: str, places: Places) -> list[list[str]]:
    root = jsonc.parse(text)
    paths = {place[:depth] for place in places for depth in range(len(place) + 1)}
    return [list(path) for path in sorted(paths) if root.find(path)]


def _add(text: str, places: Places) -> str:
    for place, value in places.items():
        root = jsonc.parse(text)
        node = root.find(place)
        if (
            node
            and node.value != value
            and not (isinstance(value, list) and _holds(node, value[0]))
        ):
            if not isinstance(value, list) and not _is_ours(node.value):
                raise json.JSONDecodeError(
                    _("“{key}” is already something else", key=place[-1]), text, node.start
                )
            text = _remove(text, {place: value}, _containers(text, places))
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


def _remove(text: str, places: Places, keep: list[list[str]]) -> str:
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
        return (parent, node) if _is_ours(node.value) else None
    for item in node.children:
        # Claude Code groups hooks, and a person may have put one of theirs in memdeck's group.
        group = item.find(["hooks"])
        ours = [hook for hook in group.children if _is_ours(hook.value)] if group else []
        if group and ours and len(ours) < len(group.children):
            return group, ours[0]
        if ours or _is_ours(item.value):
            return node, item
    return None


def _is_ours(value: object) -> bool:
    match value:
        case {"command": str(command), "args": [*arguments, "mcp"]}:
            return "memdeck" in arguments or "memdeck" in Path(command).name
        case {"command": str(command)}:
            return HOOK_COMMAND.search(command) is not None
    return False
