"""What git knows about a path. Without git, or outside a repository, the answer is no."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdeck.store.reading import read_text, real_path

if TYPE_CHECKING:
    from subprocess import CompletedProcess

_COMMITS = 5000
_NAMESAKES = 200


def root_of(folder: Path) -> Path | None:
    return next((p for p in (folder, *folder.parents) if os.path.exists(p / ".git")), None)


def main_worktree(folder: Path) -> Path | None:
    root = root_of(folder)
    if root is None or not (pointer := read_text(root / ".git")).startswith("gitdir:"):
        return root
    private = root / pointer.removeprefix("gitdir:").strip().replace("\0", "")
    common = read_text(private / "commondir").strip().replace("\0", "")
    # A submodule also has a `.git` file, but no common folder.
    return real_path(private / common).parent if common else root


def checkouts(path: Path) -> list[int]:
    """When git last rewrote the work tree that holds a path, by its reflog."""
    if (root := root_of(path.parent)) is None:
        return []
    pointer = read_text(root / ".git").removeprefix("gitdir:").strip().replace("\0", "")
    log = read_text(root / (pointer or ".git") / "logs/HEAD")[-10_000:]
    moves = re.findall(r"> (\d+) [+-]\d+\t(?:checkout|pull|merge|rebase|reset|revert|cherry)", log)
    return list(map(int, moves))


def is_ignored(path: Path) -> bool:
    return _git(path, "check-ignore", "--quiet") == 0


def would_share(path: Path) -> bool:
    """Whether git tracks the file, or would pick it up with the next `git add`."""
    return _git(path, "check-ignore", "--quiet") == 1


def ignore(folder: Path) -> None:
    """Hide a whole folder from git, unless it has a `.gitignore` already."""
    with suppress(FileExistsError), open(folder / ".gitignore", "xb") as file:
        file.write(b"*\n")


def _git(path: Path, *arguments: str) -> int | None:
    path = real_path(path)
    if (root := root_of(path.parent)) is None:
        return None
    run = _run(root, [*arguments, "--", str(path)])
    return run.returncode if run else None


class Departure(NamedTuple):
    """A path that a commit took away, and where it put it, if anywhere."""

    commit: str
    path: str
    to: str | None


def departures(folder: Path) -> list[Departure]:
    """Oldest first, by paths from `folder`. Moves are told without reading any file's content."""
    head = _output(folder, "rev-parse", "HEAD")
    return _departures(folder, head) if head else []


@lru_cache(maxsize=2)
def _departures(folder: Path, _head: str) -> list[Departure]:
    options = ("--no-renames", "--raw", "--no-abbrev", "--diff-filter=AD", "--relative", "-z")
    log = _output(folder, "log", f"-{_COMMITS}", "--reverse", "--format=%x01%h", *options)
    found: dict[str, Departure] = {}
    for commit in log.split("\x01")[1:]:
        rows = re.findall(r":\d+ \d+ (\w+) (\w+) ([AD])\0([^\0]+)", commit)
        by_content, by_name = defaultdict(list), defaultdict(list)
        for _old, new, _status, path in (row for row in rows if row[2] == "A"):
            found.pop(path, None)
            by_content[new].append(path)
            by_name[posixpath.basename(path)].append(path)
        for old, _new, _status, path in (row for row in rows if row[2] == "D"):
            named, same = by_name[posixpath.basename(path)], by_content[old]
            to = _closest(path, named[:_NAMESAKES]) or (same[0] if len(same) == 1 else None)
            found[path] = Departure(commit[:7], path, to)
    return list(found.values())


def _closest(path: str, namesakes: list[str]) -> str | None:
    parts = set(path.split("/"))
    shared = [len(parts.intersection(other.split("/"))) for other in namesakes]
    return (
        namesakes[shared.index(max(shared))] if shared and shared.count(max(shared)) == 1 else None
    )


def ignored(folder: Path, paths: Collection[str]) -> set[str]:
    given = "".join(f"{path}\0" for path in paths)
    return (
        set(_output(folder, "check-ignore", "-z", "--stdin", given=given).split("\0"))
        if paths
        else set()
    )


def line_times(path: Path) -> list[float]:
    """When each line of a tracked file was committed. An uncommitted one is given as now."""
    if root_of(path.parent) is None:
        return []
    blame = _output(path.parent, "blame", "--no-textconv", "--line-porcelain", "--", path.name)
    return [float(time) for time in re.findall(r"(?m)^author-time (\d+)$", blame)]


def _output(folder: Path, *arguments: str, given: str = "") -> str:
    run = _run(folder, arguments, given) if root_of(folder) else None
    return os.fsdecode(run.stdout) if run and run.returncode == 0 else ""


def _run(folder: Path, arguments: Sequence[str], given: str = "") -> CompletedProcess[bytes] | None:
    import subprocess

    # A repository's own settings could otherwise have git start a program.
    safely = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-C", str(folder)]
    try:
        return subprocess.run(
            ["git", *safely, *arguments],
            input=os.fsencode(given),
            capture_output=True,
            timeout=10,
            env=os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"},
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
