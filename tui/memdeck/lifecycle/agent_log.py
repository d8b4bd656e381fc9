"""The agent log: one JSON line for each closed session, kept out of git."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime

from memdeck.project.workspace import Workspace
from memdeck.store.atomic import append_line, make_folder, replace_file
from memdeck.store.document import Source
from memdeck.store.purge import Purge
from memdeck.store.reading import escape, open_plain, read_text
from memdeck.text.refusals import leads_outside, writing

_NAME = "agent-log.jsonl"
_KEYS_NEVER_PURGED = ("at", "agent")


def source(workspace: Workspace) -> Source:
    return workspace.memories.archive.source(_NAME)


def append(workspace: Workspace, row: Mapping[str, object]) -> None:
    log = source(workspace)
    if escape(log.path, log.boundary):
        raise leads_outside(log.name)
    at = datetime.now(UTC).isoformat(timespec="seconds")
    with writing(log.name):
        make_folder(log.path.parent)
        ignore = log.path.with_name(".gitignore")
        if _NAME not in read_text(ignore).split():
            append_line(ignore, f"\n{_NAME}" if ignore.exists() else _NAME)
        append_line(log.path, json.dumps({"at": at, **row}, ensure_ascii=False))


def lines_to_erase(workspace: Workspace, purge: Purge) -> list[str]:
    """Return the lines of logged text that a purge would erase."""
    erased: list[str] = []
    for line in _lines(source(workspace)):
        _purged_row(line, purge, erased)
    return erased


def erase(workspace: Workspace, purge: Purge) -> None:
    log = source(workspace)
    lines = list(_lines(log))
    kept = [_purged_row(line, purge, []) for line in lines]
    if kept != lines:
        with writing(log.name):
            replace_file(log.path, b"".join(lines), b"".join(kept))


def _lines(log: Source) -> Iterator[bytes]:
    if not escape(log.path, log.boundary):
        with suppress(OSError), open_plain(log.path) as file:
            yield from file


def _purged_row(line: bytes, purge: Purge, erased: list[str]) -> bytes:
    """Return a row without the purged text, and add that text to `erased`."""
    text = line.decode(errors="replace")
    try:
        row = json.loads(text)
        cleaned = _purged_value(row, purge, erased)
    except (ValueError, RecursionError):
        # A damaged row cannot be edited, so it stays or goes whole.
        return line if _purged_value(text, purge, erased) == text else b""
    if cleaned == row:
        return line
    return f"{json.dumps(cleaned, ensure_ascii=False)}\n".encode(errors="replace")


def _purged_value(value: object, purge: Purge, erased: list[str]) -> object:
    if isinstance(value, dict):
        return {
            key: item if key in _KEYS_NEVER_PURGED else _purged_value(item, purge, erased)
            for key, item in value.items()
        }
    if not isinstance(value, str) or not purge.is_in(value):
        return value
    lines = value.split("\n")
    matching = [line for line in lines if purge.is_in(line)]
    erased.extend(matching or [value])
    rest = "\n".join(line for line in lines if line not in matching)
    # A purged text may span several lines, and then the whole value goes.
    return "" if purge.is_in(rest) else rest
