"""Replacing a file in one step, beside writers that take no lock."""

import errno
import os
import stat
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from memdeck.base import system
from memdeck.base.errors import ConflictError
from memdeck.base.i18n import _
from memdeck.store.reading import file_id, is_writable, open_plain, real_path
from memdeck.text.digest import digest

_LATE_WRITER_SECONDS = 0.2
_READER_SECONDS = 2.0


class OvertakenError(ConflictError):
    """The file was rewritten after it was read."""

    def __init__(self, path: Path) -> None:
        super().__init__(_("{file} has changed. Nothing was written.", file=path))


class Replacement:
    """New content for one file, which is staged beside it and then renamed into place.

    Staging comes first so that a full disk stops a plan before any file changes.
    `before` and `after` are `None` for no file. Links are followed, and stay links. An existing
    file keeps its mode, and a new one gets `mode` if that is given.
    """

    def __init__(
        self,
        path: Path,
        before: bytes | None,
        after: bytes | None,
        mode: int | None = None,
        *,
        follows_link: bool = True,
    ) -> None:
        """Without `follows_link`, a link at the path counts as no file, and is replaced."""
        self.path = real_path(path) if follows_link else real_path(path.parent) / path.name
        self._before, self._after, self._mode = before, after, mode
        self._temp = self.path.with_name(f"{_temp_prefix(self.path)}{os.getpid()}.tmp")

    def stage(self) -> None:
        make_folder(self.path.parent)
        self.discard()
        try:
            if self._after is not None:
                self._write_temp(self._after)
        except BaseException:
            self.discard()
            raise

    def _write_temp(self, data: bytes) -> None:
        restricted = self._mode is not None or self._before is not None
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | system.OPEN_PLAIN
        with os.fdopen(os.open(self._temp, flags, 0o600 if restricted else 0o666), "wb") as temp:
            if self._before is not None:
                try:
                    like = self.path.stat()
                except FileNotFoundError:
                    raise OvertakenError(self.path) from None
                system.copy_owner(temp.fileno(), like)
                self._temp.chmod(stat.S_IMODE(like.st_mode))
            elif self._mode is not None:
                self._temp.chmod(self._mode)
            temp.write(data)
            temp.flush()
            system.flush_to_disk(temp.fileno())

    def install(self, names: Iterable[Path] = ()) -> None:
        """Put the staged file in place. Any of `names` that was a hard link to it stays one."""
        if self._before is None:
            self._create()
        else:
            old = file_id(self.path)
            self._replace(self._before)
            for name in names:
                if old and file_id(name) == old:
                    self._link_again(real_path(name))
        system.sync_folder(self.path.parent)

    def write(self) -> None:
        """Stage and install in one step."""
        try:
            self.stage()
            self.install()
        finally:
            self.discard()

    def discard(self) -> None:
        self._temp.unlink(missing_ok=True)

    def _link_again(self, name: Path) -> None:
        if self._after is not None:
            os.link(self.path, self._temp)
            os.replace(self._temp, name)

    def _create(self) -> None:
        try:
            # Unlike a rename, a link fails if another writer has just made the file.
            os.link(self._temp, self.path)
        except OSError:
            if self.path.exists() and not self.path.is_symlink():
                raise OvertakenError(self.path) from None
            os.replace(self._temp, self.path)

    def _replace(self, before: bytes) -> None:
        """Replace the file. On Windows, wait for any program that has it open, even to read."""
        deadline = time.monotonic() + (0 if system.REPLACES_OPEN_FILES else _READER_SECONDS)
        while True:
            try:
                return self._compare_and_replace(before)
            except PermissionError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.01)

    def _compare_and_replace(self, before: bytes) -> None:
        """Replace the file if it still starts with `before`, and keep what was appended since."""
        with ExitStack() as stack:
            try:
                old = stack.enter_context(open_plain(self.path))
                has_same_start = old.read(len(before)) == before
                is_same_file = os.path.samestat(os.fstat(old.fileno()), self.path.stat())
            except FileNotFoundError:
                raise OvertakenError(self.path) from None
            appended = old.read()
            can_keep_appended = self._after is not None and before[-1:] in (b"", b"\n")
            if not has_same_start or not is_same_file or (appended and not can_keep_appended):
                raise OvertakenError(self.path)
            if appended and self._after is not None:
                os.truncate(self._temp, len(self._after))  # Drops what an earlier try appended.
                _append(self._temp, appended)
            if not system.REPLACES_OPEN_FILES:
                old.close()
            if self._after is None:
                self.path.unlink()
            else:
                os.replace(self._temp, self.path)
            if not old.closed:
                # A writer that opened the old file before the rename still appends to it.
                system.wait_for_writers(old.fileno(), _LATE_WRITER_SECONDS)
                _append(self.path, old.read())


def replace_file(
    path: Path, before: bytes | None, after: bytes | None, mode: int | None = None
) -> None:
    Replacement(path, before, after, mode).write()


def append_line(path: Path, line: str) -> None:
    """Add to a log of memdeck's own. Neither a link nor a FIFO in its place is written to."""
    make_folder(path.parent)
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | system.OPEN_PLAIN | system.OPEN_NO_FOLLOW
    with os.fdopen(os.open(path, flags, 0o600), "ab") as log:
        log.write(f"{line}\n".encode(errors="replace"))


def make_folder(folder: Path) -> None:
    existing = next(parent for parent in (folder, *folder.parents) if parent.exists())
    if not is_writable(existing, existing.stat()):
        raise PermissionError(errno.EACCES, _("its folder is read-only"))
    folder.mkdir(parents=True, exist_ok=True)


def missing_folders(path: Path) -> int:
    """Count the folders that would have to be made for a file."""
    return sum(not os.path.lexists(folder) for folder in path.parents)


def remove_empty_folders(path: Path, count: int) -> None:
    """Remove up to `count` of the folders above a path, as long as they are empty."""
    with suppress(OSError):
        for folder in path.parents[:count]:
            with suppress(FileNotFoundError):
                folder.rmdir()


def discard_leftovers(path: Path) -> None:
    """Remove what a killed process had staged for this file."""
    real = real_path(path)
    for temp in real.parent.glob(f"{_temp_prefix(real)}*.tmp"):
        temp.unlink(missing_ok=True)


def _temp_prefix(path: Path) -> str:
    # The leading dot keeps an agent from loading it as a memory.
    return f".memdeck-{digest(path.name)}-"


def _append(path: Path, data: bytes) -> None:
    if data:
        with path.open("ab") as file:
            file.write(data)
