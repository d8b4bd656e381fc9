"""Reading files without hanging on, or being swamped by, what is found there."""

import errno
import json
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from memdeck.base import limits, system
from memdeck.base.i18n import _
from memdeck.store.document import Document, Source
from memdeck.text.encoding import decode

_HEAD_BYTES = 256 * 1024


def open_plain(path: Path, buffer_bytes: int = -1) -> BinaryIO:
    """Open a regular file. A FIFO, a device or a folder raises `OSError`."""
    fd = os.open(path, os.O_RDONLY | system.OPEN_PLAIN)
    if not stat.S_ISREG(os.fstat(fd).st_mode):
        os.close(fd)
        raise OSError(errno.EINVAL, _("not a regular file"))
    return os.fdopen(fd, "rb", buffer_bytes)


def read_bytes(path: Path) -> bytes:
    return _read_with_status(path)[0]


def _read_with_status(path: Path) -> tuple[bytes, os.stat_result]:
    with open_plain(path) as file:
        # Asking for the whole limit would allocate it for every small file.
        if (status := os.fstat(file.fileno())).st_size > limits.FILE_BYTES:
            size_limit = limits.FILE_BYTES // limits.MIB
            raise OSError(errno.EFBIG, _("larger than {limit} MiB", limit=size_limit))
        return file.read(status.st_size), status


def read_text(path: Path) -> str:
    """Return the text of another program's small file, or nothing if it cannot be read."""
    try:
        return decode(read_bytes(path))[0]
    except (OSError, ValueError):
        return ""


def first_json(path: Path) -> object:
    """Return the JSON value that a file starts with, or `None`."""
    try:
        with open_plain(path) as file:
            head = file.read(_HEAD_BYTES).decode("utf-8-sig", errors="replace")
        return json.JSONDecoder().raw_decode(head.lstrip())[0]
    except (OSError, ValueError, RecursionError):
        return None


def real_path(path: Path) -> Path:
    """Follow every link in a path. Unlike `Path.resolve`, this does not raise on a loop."""
    return Path(os.path.realpath(path))


class RealPaths:
    """`real_path` for the many files of one scan, with each folder resolved once."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}

    def __call__(self, path: Path) -> Path:
        folder, name = os.path.split(path)
        # Windows also has its own spelling of each name.
        if system.IS_WINDOWS or name == os.pardir or os.path.islink(path):
            return real_path(path)
        if (real := self._folders.get(folder)) is None:
            real = self._folders[folder] = os.path.realpath(folder)
        return path if real == folder else Path(real, name)


def below(path: Path, folder: Path | str) -> str | None:
    """Return a path from `folder`, with forward slashes. `relative_to` is 20 times slower."""
    text, start = str(path), str(folder).rstrip(os.sep) + os.sep
    if system.IS_WINDOWS and text[: len(start)].lower() == start.lower():
        return text[len(start) :].replace(os.sep, "/")
    return text[len(start) :] if text.startswith(start) else None


def escape(
    path: Path, boundary: Path | None, resolve: Callable[[Path], Path] = real_path
) -> Path | None:
    """Return where `path` really is, if that is outside `boundary` or inside its `.git`."""
    if boundary is None:
        return None
    real = resolve(path)
    rest = below(real, boundary)
    if rest is None:
        return None if real == boundary else real
    # On macOS `.GIT` is the same folder, and resolving a path leaves its case as it was written.
    return real if ".git" in rest.casefold().split("/") else None


def read(
    source: Source, *, confined: bool = False, resolve: Callable[[Path], Path] = real_path
) -> Document:
    """Read a file. One that cannot be read becomes a document that says why.

    A person's session follows a link out of the project to another Markdown file, and says so.
    A `confined` one, run by an agent, follows none.
    """
    is_link_itself = not source.follows_link and os.path.islink(source.path)
    if is_link_itself and not escape(source.path.parent, source.boundary, resolve):
        with suppress(OSError):
            return Document(source, link=os.readlink(source.path))
    outside = escape(source.path, source.boundary, resolve)

    def unread(error: str | None) -> Document:
        return Document(source, error=error, outside=outside)

    if source.imported and not os.path.isfile(source.path):
        return Document(source, read_only=bool(outside), outside=outside)
    if outside and (confined or outside.suffix.lower() != ".md"):
        return unread(_("it links outside the project, so it is not followed"))
    try:
        raw, status = _read_with_status(source.path)
        text, codec = decode(raw)
    except FileNotFoundError:
        return unread(None)
    except OSError as error:
        return unread(error.strerror or str(error))
    except ValueError:
        return unread(_("not a text file"))
    if text.count("\n") > limits.FILE_LINES:
        return unread(_("more than {limit} lines", limit=f"{limits.FILE_LINES:,}"))
    read_only = not is_writable(source.path, status)
    return Document(
        source,
        raw,
        text,
        codec,
        read_only=read_only,
        outside=outside,
        modified=status.st_mtime,
        mode=stat.S_IMODE(status.st_mode),
    )


def is_writable(path: Path, status: os.stat_result) -> bool:
    """Tell whether a file may be written. Missing write bits count even for root."""
    return bool(status.st_mode & 0o222) and os.access(path, os.W_OK)


def listing(folder: Path | str, *, by_name: bool = True) -> list[os.DirEntry[str]]:
    """Return a folder's items, or none if it cannot be listed."""
    try:
        with os.scandir(folder) as items:
            return sorted(items, key=lambda item: item.name) if by_name else list(items)
    except OSError:
        return []


def modified(path: Path | os.DirEntry[str]) -> float:
    try:
        return path.stat().st_mtime
    except (OSError, ValueError):  # A path from a transcript may hold any character.
        return 0.0


def file_id(path: Path) -> tuple[int, int] | None:
    """Return the device and inode numbers of a file, if its file system has them."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


def stamp(path: Path) -> object:
    """Return a value that differs once the file has changed."""
    try:
        status = os.stat(path)
    except OSError as error:
        return error.errno
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
