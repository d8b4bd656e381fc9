"""What git knows about a path. Without git, or outside a repository, the answer is no."""

import os
from contextlib import suppress
from pathlib import Path

from memdeck.store.reading import read_text, real_path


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
    import subprocess

    command = ["git", "-c", "core.fsmonitor=false", "-C", str(root), *arguments, "--", str(path)]
    try:
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return run.returncode
