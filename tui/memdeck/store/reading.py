"""Reading files without hanging on, or being swamped by, what is found there."""

import errno
import json
import os
import stat
from pathlib import Path
from typing import BinaryIO

from memdeck.base import limits, system
from memdeck.base.i18n import _
from memdeck.store.document import Document, Source
from memdeck.text.encoding import decode

_HEAD_BYTES = 256 * 1024


def open_plain(path: Path) -> BinaryIO:
    """Open a regular file. A FIFO, a device or a folder raises `OSError`."""
    fd = os.open(path, os.O_RDONLY | system.OPEN_PLAIN)
    if not stat.S_ISREG(os.fstat(fd).st_mode):
        os.close(fd)
        raise OSError(errno.EINVAL, _("not a regular file"))
    return os.fdopen(fd, "rb")


def read_bytes(path: Path) -> bytes:
    with open_plain(path) as file:
        # Asking for the whole limit would allocate it for every small file.
        size = os.fstat(file.fileno()).st_size
        if size > limits.FILE_BYTES:
            size_limit = limits.FILE_BYTES // limits.MIB
            raise OSError(errno.EFBIG, _("larger than {limit} MiB", limit=size_limit))
        return file.read(size)


def read_text(path: Path) -> str:
    """Another program's small file, or nothing if it cannot be read."""
    try:
        return decode(read_bytes(path))[0]
    except (OSError, ValueError):
        return ""


def first_json(path: Path) -> object:
    """The JSON value that a file starts with, or `None`. A transcript's first row is one."""
    try:
        with open_plain(path) as file:
            head = file.read(_HEAD_BYTES).decode("utf-8-sig", errors="replace")
        return json.JSONDecoder().raw_decode(head.lstrip())[0]
    except (OSError, ValueError, RecursionError):
        return None


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a link loop."""
    return Path(os.path.realpath(path))


def escape(path: Path, boundary: Path | None) -> Path | None:
    """Where `path` really is, if that is outside `boundary` or inside its `.git`."""
    if boundary is None:
        return None
    real = real_path(path)
    inside = real.is_relative_to(boundary) and ".git" not in real.parts[len(boundary.parts) :]
    return None if inside else real


def read(source: Source, *, confined: bool = False) -> Document:
    """Never raises: a file that cannot be read becomes a document that says why.

    A person's session follows a link out of the project to another Markdown file, and says so.
    A `confined` one, run by an agent, follows none.
    """
    outside = escape(source.path, source.boundary)

    def unread(error: str | None) -> Document:
        return Document(source, error=error, outside=outside)

    if source.imported and not os.path.isfile(source.path):
        return Document(source, read_only=bool(outside), outside=outside)
    if outside and (confined or outside.suffix.lower() != ".md"):
        return unread(_("it links outside the project, so it is not followed"))
    try:
        status = source.path.stat()
        raw = read_bytes(source.path)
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
    """The mode counts even for root: whoever removed the write bits meant it."""
    return bool(status.st_mode & 0o222) and os.access(path, os.W_OK)


def listing(folder: Path | str, *, by_name: bool = True) -> list[os.DirEntry[str]]:
    """A folder's items, or none if it cannot be listed."""
    try:
        with os.scandir(folder) as items:
            return sorted(items, key=lambda item: item.name) if by_name else list(items)
    except OSError:
        return []


def modified(path: Path | os.DirEntry[str]) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


def stamp(path: Path) -> object:
    """Differs once a file has changed."""
    try:
        status = os.stat(path)
    except OSError as error:
        return error.errno
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
