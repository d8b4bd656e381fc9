"""What git knows about paths. Without git, or outside a repository, it knows nothing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from memdeck.base.pacing import paced
from memdeck.store import repository
from memdeck.store.reading import real_path
from memdeck.store.repository import Git, GitError, GitTimeoutError, ReflogEntry, Repository
from memdeck.store.repository import root_of as root_of

_RESET_SECONDS = 5
_NO_FILE = ""
# One file of `--raw -z` output: its old blob, its new blob, the kind of change, and its path.
_RAW_ROW = re.compile(r":\d+ \d+ (\w+) (\w+) ([A-Z])\0([^\0]+)")


def main_worktree(folder: Path) -> Path | None:
    """Return the top of the work tree, or of the main one if `folder` is in a linked work tree."""
    if (root := root_of(folder)) is None:
        return None
    own, common = repository.git_folders(root)
    return root if own == common else common.parent


def _by_repository(paths: Iterable[Path]) -> Iterator[tuple[Repository, dict[Path, str]]]:
    """Yield each repository that holds some of the paths, with git's name for each of those.

    Links are followed first, because git refuses a path behind a link or inside a submodule.
    """
    by_root: dict[Path, dict[Path, str]] = defaultdict(dict)
    for path in paths:
        real = real_path(path)
        if root := root_of(real.parent):
            by_root[root][path] = real.relative_to(root).as_posix()
    for root, names in by_root.items():
        if found := repository.find(root):
            yield found, names


def _committed_blobs(git: Git) -> dict[str, str]:
    """Return the blob of each file in HEAD, by name."""
    rows = re.findall(r"\d+ \w+ (\w+)\t([^\0]+)", git.run("ls-tree", "-r", "-z", "HEAD"))
    return {name: blob for blob, name in rows}


# What git ignores


def is_ignored(path: Path) -> bool:
    """Return whether git is known to leave the file out of commits."""
    with suppress(GitError):
        for found, names in _by_repository([path]):
            return bool(_check_ignore(found, names.values()))
    return False


def would_share(path: Path) -> bool:
    return bool(shared_files([path]))


def shared_files(paths: Iterable[Path]) -> set[Path]:
    """Return the files that git tracks or would add. If git fails, assume that it would."""
    shared: set[Path] = set()
    for found, names in _by_repository(paths):
        left_out: set[str] = set()
        with suppress(GitError):
            left_out = _check_ignore(found, names.values())
        shared.update(path for path, name in names.items() if name not in left_out)
    return shared


def ignored(folder: Path, paths: Collection[str]) -> set[str]:
    """Return the paths, given from `folder`, that an ignore rule matches. May raise `GitError`."""
    matched: set[str] = set()
    for found, names in _by_repository(folder / path for path in paths):
        # Only its last slash tells git that a missing path was a folder.
        asked = {
            path: names[folder / path] + ("/" if path.endswith("/") else "")
            for path in paths
            if folder / path in names
        }
        answers = _check_ignore(found, asked.values(), "--no-index")
        matched.update(path for path, name in asked.items() if name in answers)
    return matched


def _check_ignore(found: Repository, names: Iterable[str], *options: str) -> set[str]:
    # Without the "./", git would read a leading colon as a pattern's options.
    given = "".join(f"./{name}\0" for name in names)
    with found.opened() as git:
        output = git.run("check-ignore", "-z", "--stdin", *options, given=given)
    return {name.removeprefix("./") for name in output.split("\0") if name}


def ignore(folder: Path) -> None:
    """Hide a whole folder from git, unless it has a `.gitignore` already."""
    with suppress(FileExistsError), open(folder / ".gitignore", "xb") as file:
        file.write(b"*\n")


# What git wrote


def checked_out(changes: Mapping[Path, float | None], since: float) -> set[Path]:
    """Return the changed files that are just as git left them, at some time after `since`.

    `changes` has each file's modification time, or `None` if it was deleted. A checkout, a pull,
    a reset and the like count, and a commit does not. If git fails, nothing is put down to it.
    """
    by_git: set[Path] = set()
    for found, names in _by_repository(changes):
        with suppress(GitError):
            times = {name: changes[path] for path, name in names.items()}
            written = _written_by_git(found, times, int(since))
            by_git.update(path for path, name in names.items() if name in written)
    return by_git


class _Step(NamedTuple):
    """One move of HEAD."""

    old: ReflogEntry
    new: ReflogEntry


def _written_by_git(found: Repository, times: Mapping[str, float | None], since: int) -> set[str]:
    steps = [_Step(old, new) for old, new in pairwise(found.reflog()) if new.at >= since]
    moves = [step for step in steps if not step.new.action.startswith("commit")]
    if not moves:
        return set()
    # The reflog counts whole seconds, so a commit in the first of them may have been seen already.
    commits = [s for s in steps if s.new.action.startswith("commit") and s.new.at > since]
    existing = {name: at for name, at in times.items() if at is not None}
    with found.opened() as git:
        on_disk = dict.fromkeys(times, _NO_FILE) | _blobs_on_disk(git, existing)
        left_by_git = dict(_blobs_after(git, moves)) | _blobs_reset(git, moves, existing)
        # A rebase writes a commit's files again, but the change is still its author's.
        committed = set(_blobs_after(git, commits))
    return {
        name
        for name, blob in on_disk.items()
        if left_by_git.get(name) == blob and (name, blob) not in committed
    }


def _blobs_on_disk(git: Git, names: Iterable[str]) -> dict[str, str]:
    """Return the id that git would give to each file's content."""
    asked = [name for name in names if "\n" not in name]
    given = "".join(f"./{name}\n" for name in asked)
    blobs = git.run("hash-object", "--stdin-paths", given=given).split()
    return dict(zip(asked, blobs, strict=False))


def _blobs_after(git: Git, steps: Sequence[_Step]) -> list[tuple[str, str]]:
    """Return the name and the new blob of each file that the steps changed, in their order."""
    given = "".join(f"{step.new.commit} {step.old.commit}\n" for step in steps)
    rows = _RAW_ROW.findall(git.run("diff-tree", "--stdin", "-r", "-z", given=given))
    return [(name, _NO_FILE if kind == "D" else new) for _old, new, kind, name in rows]


def _blobs_reset(git: Git, moves: Sequence[_Step], times: Mapping[str, float]) -> dict[str, str]:
    """Return HEAD's blob for each file that was written during a reset.

    A hard reset, or a stash, also rewrites files that are the same in both commits.
    """
    resets = [move.new.at for move in moves if move.new.action.startswith("reset")]
    names = {
        name
        for name, written in times.items()
        if any(0 <= reset - int(written) < _RESET_SECONDS for reset in resets)
    }
    blobs = _committed_blobs(git) if names else {}
    return {name: blobs[name] for name in names if name in blobs}


# History


class LineTimes(NamedTuple):
    by_path: dict[Path, list[float]]
    """For each committed file, when each line was committed. Other lines have the present time."""
    failures: list[GitError]


def line_times(paths: Iterable[Path]) -> LineTimes:
    """Return what `git blame` says of the files. After a time-out, the rest are not tried."""
    times = LineTimes({}, [])
    for found, names in _by_repository(paths):
        try:
            if found.head():
                with found.opened() as git:
                    _blame(git, names, times)
        except GitError as error:
            times.failures.append(error)
    return times


def _blame(git: Git, names: Mapping[Path, str], times: LineTimes) -> None:
    committed = _committed_blobs(git)
    for path in paced(path for path in names if names[path] in committed):
        try:
            blame = git.run("blame", "--line-porcelain", "--", names[path])
        except GitTimeoutError:
            raise
        except GitError as error:  # A partial clone may lack this file's earlier versions.
            times.failures.append(error)
        else:
            times.by_path[path] = [float(t) for t in re.findall(r"(?m)^author-time (\d+)$", blame)]
