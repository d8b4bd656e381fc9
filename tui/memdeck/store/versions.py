"""The earlier versions of files, as git's commits and memdeck's own history hold them."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from memdeck.base import jobs, limits
from memdeck.base.pacing import paced
from memdeck.store.document import Document
from memdeck.store.history import Change, Status
from memdeck.store.patch import Patch
from memdeck.store.repository import Git, Repository
from memdeck.store.splices import spliced_text

_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_NO_FILE_MODE = "000000"
# One file of `--raw -z` output: its old and new mode, its old and new blob, and its path.
_RAW_ROW = re.compile(r":(\d+) (\d+) (\w+) (\w+) [A-Z]\0([^\0]+)")


class Content(NamedTuple):
    """What was at a path at one time."""

    raw: bytes | None = None
    """The file's bytes, a link's target, or `None` if nothing was there."""
    is_link: bool = False


class Commit(NamedTuple):
    id: str
    author: str
    subject: str


class PastRevision(NamedTuple):
    """One change to some files."""

    at: float
    cause: Commit | Change | None
    """`None` stands for edits that are neither committed nor in memdeck's history."""
    before: Mapping[Path, Content]
    after: Mapping[Path, Content]


class PastRevisions(NamedTuple):
    newest_first: list[PastRevision]
    is_complete: bool
    """False if older ones were past a limit, or missing from a partial clone."""


# From git


class _Blob(NamedTuple):
    mode: str
    id: str


class _LoggedCommit(NamedTuple):
    at: float
    commit: Commit
    before: dict[Path, _Blob]
    after: dict[Path, _Blob]


def committed(
    repository: Repository, places: Collection[Path], is_wanted: Callable[[Path], bool]
) -> PastRevisions:
    """Return the commits that changed the wanted files in some places. May raise `GitError`.

    A place is a file or a folder. A branch counts as one change, at the time of its merge.
    """
    if not places or not repository.head():
        return PastRevisions([], is_complete=True)
    with repository.opened() as git:
        logged = _log(git, repository.root, places, is_wanted)
        kept = _within_limits(git, logged)
        blobs = _read_blobs(git, {blob for commit in kept for blob in _blob_ids(commit)})

    def contents(side: Mapping[Path, _Blob]) -> dict[Path, Content]:
        return {p: Content(blobs.get(blob.id), blob.mode == _LINK_MODE) for p, blob in side.items()}

    revisions = [PastRevision(c.at, c.commit, contents(c.before), contents(c.after)) for c in kept]
    return PastRevisions(revisions, is_complete=len(kept) == len(logged))


def _log(
    git: Git, root: Path, places: Collection[Path], is_wanted: Callable[[Path], bool]
) -> list[_LoggedCommit]:
    names = (place.relative_to(root).as_posix() for place in places)
    given = "HEAD\n--\n" + "".join(f":(literal){name}\n" for name in names if name.isprintable())
    options = ("--first-parent", "-m", "--root", "--no-renames", "--raw", "--no-abbrev", "-z")
    # No message or name can hold a NUL, so three in a row can only start a commit.
    fields = "--format=%x00%x00%x00%H%x00%ct%x00%P%x00%an%x00%B"
    output = git.run_for_bytes("log", *options, fields, "--stdin", given=given)
    commits: list[_LoggedCommit] = []
    for record in re.split(r"\0\0\0(?=\w{40})", output.decode(errors="surrogateescape"))[1:]:
        commit_id, at, parents, author, message, rows = f"{record}\0".split("\0", 5)
        before, after = {}, {}
        for old_mode, new_mode, old, new, name in _RAW_ROW.findall(rows):
            if _SUBMODULE_MODE not in (old_mode, new_mode) and is_wanted(path := root / name):
                before[path], after[path] = _Blob(old_mode, old), _Blob(new_mode, new)
        if after:
            # A wrong clock can date a commit after its successor.
            in_order = min(float(at or 0), commits[-1].at) if commits else float(at or 0)
            subject = _subject(message, is_merge=" " in parents)
            commits.append(
                _LoggedCommit(in_order, Commit(commit_id, author, subject), before, after)
            )
    return commits


def _subject(message: str, *, is_merge: bool) -> str:
    """Return a message's first line. A forge puts a merged request's title on the second."""
    lines = [line.strip() for line in message.split("\n") if line.strip()] or [""]
    has_title = is_merge and len(lines) > 1 and lines[0].startswith("Merge ")
    return lines[1] if has_title and not lines[1].startswith("#") else lines[0]


def _blob_ids(commit: _LoggedCommit) -> set[str]:
    blobs = (*commit.before.values(), *commit.after.values())
    return {blob.id for blob in blobs if blob.mode != _NO_FILE_MODE}


def _within_limits(git: Git, commits: list[_LoggedCommit]) -> list[_LoggedCommit]:
    """Return the newest commits, up to the first whose files are missing or too large."""
    commits = commits[: limits.PAST_VERSIONS]
    given = "".join(f"{blob}\n" for commit in commits for blob in _blob_ids(commit))
    listed = re.findall(
        r"(?m)^(\w+) blob (\d+)$", git.run("cat-file", "--batch-check", given=given)
    )
    sizes = {blob: int(size) for blob, size in listed if int(size) <= limits.FILE_BYTES}
    needed: set[str] = set()
    total = 0
    for count, commit in enumerate(commits):
        new = _blob_ids(commit) - needed
        total += sum(sizes.get(blob, 0) for blob in new)
        if total > limits.PAST_BYTES or not new <= sizes.keys():
            return commits[:count]
        needed |= new
    return commits


def _read_blobs(git: Git, ids: Collection[str]) -> dict[str, bytes]:
    given = "".join(f"{blob}\n" for blob in ids)
    output = io.BytesIO(git.run_for_bytes("cat-file", "--batch", given=given))
    blobs = {}
    while header := output.readline():
        blob, _kind, size = header.decode().split()
        blobs[blob] = output.read(int(size))
        output.readline()
    return blobs


# From memdeck's history


def recorded(
    changes: Iterable[Change],
    file_now: Callable[[Path], Document | None],
    is_wanted: Callable[[Change, Document], bool],
) -> PastRevisions:
    """Take back the changes in memory, newest first, to find what each file held before them.

    `file_now` gives `None` for a file that does not matter. A file's past ends at the first
    change that is not wanted, or that no longer fits, as after a purge.
    """
    files: dict[str, Document | None] = {}
    last_changed: dict[str, float] = {}
    revisions: list[PastRevision] = []
    total = 0
    for change in paced(changes):
        jobs.check()
        if change.status in (Status.UNDONE, Status.DROPPED):
            continue
        before, after, at = {}, {}, change.at
        for patch in change.patches:
            if patch.path not in files:
                files[patch.path] = file_now(Path(patch.path))
            newer = files[patch.path]
            older = _before(patch, newer) if newer and is_wanted(change, newer) else None
            files[patch.path] = older
            if newer and older:
                path = newer.source.path
                before[path], after[path] = Content(older.raw), Content(newer.raw)
                at = min(at, last_changed.get(patch.path, at))
                total += len(older.raw or b"")
        if total > limits.PAST_BYTES or len(revisions) >= limits.PAST_VERSIONS:
            return PastRevisions(revisions, is_complete=False)
        if after:
            last_changed |= {patch.path: at for patch in change.patches}
            revisions.append(PastRevision(at, change, before, after))
    return PastRevisions(revisions, is_complete=True)


def _before(patch: Patch, document: Document) -> Document | None:
    """Return a file as it was before a patch, or `None` if that cannot be told."""
    if patch.old.link or patch.new.link:
        return None
    if patch.old.checksum is None:
        return Document(document.source)
    text = spliced_text(document, patch.inverse().splices)
    if text is None:
        return None
    try:
        return Document(document.source, patch.old.codec.encode(text), text, patch.old.codec)
    except UnicodeError:
        return None
