"""The agent log: one JSON line for each closed session, kept out of git."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from memdeck.project.workspace import Workspace
from memdeck.store.atomic import append_line, make_folder, replace_file
from memdeck.store.document import Source
from memdeck.store.purge import Purge
from memdeck.store.reading import escape, open_plain, read_text
from memdeck.text.refusals import leads_outside, writing

_NAME = "agent-log.jsonl"
_FACTS = ("at", "agent")


def source(workspace: Workspace) -> Source:
    return workspace.memories.archive.source(_NAME)


def append(workspace: Workspace, row: Mapping[str, object]) -> None:
    log = source(workspace)
    if escape(log.path, log.boundary):
        raise leads_outside(log.name)
    at = datetime.now(UTC).isoformat(timespec="seconds")
    with writing(log.name):
        make_folder(log.path.parent)
        if _NAME not in read_text(ignore := log.path.with_name(".gitignore")).split():
            append_line(ignore, f"\n{_NAME}" if ignore.exists() else _NAME)
        append_line(log.path, json.dumps({"at": at, **row}, ensure_ascii=False))


def quoting(workspace: Workspace, purge: Purge) -> list[str]:
    """The lines of logged text that a purge would erase."""
    found: list[str] = []
    for line in _lines(source(workspace)):
        _without(line, purge, found)
    return found


def erase(workspace: Workspace, purge: Purge) -> None:
    log = source(workspace)
    lines = list(_lines(log))
    if (kept := [_without(line, purge, []) for line in lines]) != lines:
        with writing(log.name):
            replace_file(log.path, b"".join(lines), b"".join(kept))


def _lines(log: Source) -> Iterator[bytes]:
    if not escape(log.path, log.boundary):
        with suppress(OSError), open_plain(log.path) as file:
            yield from file


def _without(line: bytes, purge: Purge, erased: list[str]) -> bytes:
    """The rest of a session's row stays."""

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key in _FACTS else clean(item) for key, item in value.items()}
        if not isinstance(value, str) or not purge.is_in(value):
            return value
        lines = value.split("\n")
        rest = "\n".join(line for line in lines if not purge.is_in(line))
        erased.extend([*filter(purge.is_in, lines)] or [value])
        return "" if purge.is_in(rest) else rest

    text = line.decode(errors="replace")
    try:
        row = json.loads(text)
        cleaned = clean(row)
    except (ValueError, RecursionError):
        return line if clean(text) == text else b""
    if cleaned == row:
        return line
    return f"{json.dumps(cleaned, ensure_ascii=False)}\n".encode(errors="replace")
