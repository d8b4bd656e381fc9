"""Running git so that a repository cannot make it start a program.

A repository's settings and hooks can name programs for git to run: filters, text converters, a
file monitor, gpg, a transport for objects that it lacks. So git is never shown them. Commands run
in a temporary git folder of ours, which borrows only the repository's data: its objects, index and
HEAD. Nothing there depends on who owns the repository, or on how it stores its refs.

Only three fixed commands see the real git folder. They read settings, HEAD and HEAD's log, and
none of them opens a file's content.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memdeck.base import system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.reading import read_text, real_path

Command = Literal[
    "blame",
    "cat-file",
    "check-ignore",
    "diff-tree",
    "grep",
    "hash-object",
    "log",
    "ls-files",
    "ls-tree",
]
"""These only read. `status` and `diff` are left out, since they start git again in each submodule,
with that submodule's settings."""

SECONDS = 10
PATIENT_SECONDS = 300
"""For an answer that the person has asked for, and can stop waiting for."""
# These say how to read the work tree, and none can name a program.
_WORK_TREE_SETTINGS = r"^core\.(excludesfile|ignorecase|precomposeunicode|autocrlf|eol)$"


class GitError(MemdeckError):
    """Git gave no answer."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(_("Git could not read {path}: {cause}", path=folder, cause=cause))


class GitTimeoutError(GitError):
    def __init__(self, folder: Path, seconds: int) -> None:
        super().__init__(folder, _("it took more than {n} seconds", n=seconds))


class ReflogEntry(NamedTuple):
    commit: str
    at: int
    action: str
    """Such as `commit (amend): Fix a typo`, or `checkout: moving from main to next`."""


class Git(NamedTuple):
    """The git program, with the folder that it starts in and what it is told of the repository."""

    program: str
    folder: Path
    variables: Mapping[str, str]
    options: Sequence[str] = ()
    is_patient: bool = False

    def run(self, command: Command, *arguments: str, given: str = "") -> str:
        """Return the command's output, which is empty if it found nothing. `given` is its input."""
        return os.fsdecode(self.run_for_bytes(command, *arguments, given=given))

    def run_for_bytes(self, command: Command, *arguments: str, given: str = "") -> bytes:
        """Return the command's output as bytes, since it may be in any encoding."""
        return _run(self, [command, *arguments], given)


class Repository(NamedTuple):
    """One work tree, and where git keeps its data."""

    root: Path
    git_folder: Path
    common_folder: Path
    """Holds the objects. It differs from `git_folder` only in a linked work tree."""
    program: str
    is_patient: bool = False
    """Whether each command may take `PATIENT_SECONDS`."""

    def head(self) -> str:
        """Return the commit that is checked out, or nothing before the first commit."""
        return self._ask("rev-parse", "--quiet", "--verify", "HEAD").strip()

    def reflog(self) -> list[ReflogEntry]:
        """Return each commit that HEAD has been at, oldest first."""
        if not self.head():
            return []
        options = ("--no-show-signature", "--date=unix", "--format=%H %gd %gs")
        log = self._ask("log", "--walk-reflogs", *options, "HEAD", "--")
        rows = re.findall(r"(?m)^(\w+) HEAD@\{(\d+)\} (.*)$", log)
        return [ReflogEntry(commit, int(at), action) for commit, at, action in reversed(rows)]

    @contextmanager
    def opened(self, folder: Path | None = None) -> Iterator[Git]:
        """Yield a git that sees the repository's data alone. It starts in `folder`, or the root."""
        import tempfile

        options = [word for setting in self._work_tree_settings() for word in ("-c", setting)]
        try:
            with tempfile.TemporaryDirectory(prefix="memdeck-git-") as stand_in:
                self._fill(Path(stand_in))
                variables = {
                    "GIT_DIR": stand_in,
                    "GIT_WORK_TREE": str(self.root),
                    "GIT_OBJECT_DIRECTORY": str(self.common_folder / "objects"),
                    "GIT_INDEX_FILE": str(self.git_folder / "index"),
                    # A repository's attributes can also pick one of the person's own filters.
                    "GIT_CONFIG_GLOBAL": os.devnull,
                    "GIT_CONFIG_NOSYSTEM": "1",
                }
                yield Git(self.program, folder or self.root, variables, options, self.is_patient)
        except OSError as error:
            raise GitError(self.root, error.strerror or str(error)) from error

    def _fill(self, stand_in: Path) -> None:
        """Make an empty folder into a git folder at the repository's HEAD."""
        import shutil

        head = ""
        # A git that is too old for the repository's refs can still say what is ignored.
        with suppress(GitError):
            head = self.head()
        (stand_in / "HEAD").write_text(head or "ref: refs/heads/unborn", "ascii")
        (stand_in / "refs").mkdir()
        (stand_in / "info").mkdir()
        if self._ask("config", "extensions.objectformat").strip() == "sha256":
            config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
            (stand_in / "config").write_text(config, "ascii")
        copied = {name: self.common_folder / name for name in ("shallow", "info/exclude")}
        copied |= {path.name: path for path in self.git_folder.glob("sharedindex.*")}
        for name, path in copied.items():
            if os.path.isfile(path):
                shutil.copyfile(path, stand_in / name)

    def _work_tree_settings(self) -> list[str]:
        """Return each as `name=value`, the person's own first and the repository's last."""
        listed = self._ask("config", "--null", "--get-regexp", _WORK_TREE_SETTINGS)
        return [setting.replace("\n", "=", 1) for setting in listed.split("\0") if setting]

    def _ask(self, *arguments: str) -> str:
        """Run a command in the real git folder. Naming that folder lets another user own it."""
        variables = {"GIT_DIR": str(self.git_folder)}
        variables |= {k: v for k, v in os.environ.items() if k.startswith("GIT_CONFIG_")}
        git = Git(self.program, self.root, variables, is_patient=self.is_patient)
        return os.fsdecode(_run(git, arguments))


def root_of(folder: Path) -> Path | None:
    """Return the top of the work tree that holds a folder. A submodule is its own work tree."""
    return next((p for p in (folder, *folder.parents) if os.path.exists(p / ".git")), None)


def git_folders(root: Path) -> tuple[Path, Path]:
    """Return a work tree's own git folder, and the one that it shares with other work trees."""
    own = root / ".git"
    if (pointer := read_text(own)).startswith("gitdir:"):
        own = root / pointer.removeprefix("gitdir:").strip().replace("\0", "")
    common = read_text(own / "commondir").strip().replace("\0", "")
    return real_path(own), real_path(own / common)


def find(folder: Path) -> Repository | None:
    """Return the repository that holds a folder, or `None` if there is none or git is missing."""
    if (root := root_of(folder)) is None or (program := system.find_program("git")) is None:
        return None
    own, common = git_folders(root)
    return Repository(root, own, common, program) if os.path.isdir(common / "objects") else None


def _run(git: Git, arguments: Sequence[str], given: str = "") -> bytes:
    import subprocess

    # Inside a git hook, git's variables describe that hook's repository, which may be another.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # With no transport allowed, a partial clone cannot fetch what it lacks.
    offline = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
    seconds = PATIENT_SECONDS if git.is_patient else SECONDS
    try:
        done = subprocess.run(
            [git.program, "-C", str(git.folder), *git.options, *arguments],
            input=os.fsencode(given),
            capture_output=True,
            timeout=seconds,
            env={**inherited, **offline, **git.variables},
        )
    except OSError as error:
        raise GitError(git.folder, error.strerror or str(error)) from error
    except subprocess.TimeoutExpired:
        raise GitTimeoutError(git.folder, seconds) from None
    # Git exits with 1 when it finds nothing.
    if done.returncode not in (0, 1):
        raise GitError(git.folder, " ".join(done.stderr.decode(errors="replace").split()))
    return done.stdout
