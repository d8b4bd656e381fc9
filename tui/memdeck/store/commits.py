"""The commits that led to HEAD: the files that they took away, and the lines that they removed."""

import io
import os
import posixpath
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

from memdeck.base import limits
from memdeck.base.pacing import paced
from memdeck.store import repository
from memdeck.store.repository import Git, Repository

Found = TypeVar("Found", bound=Hashable)

_BLOBS_PER_BATCH = 500
_MOST_HEIRS = 60
# Imports, brackets and other short lines are in every file, and so show no kinship.
_TELLING_LINE = re.compile(rb"(?m)^[ \t]*+(?!(?:import|from|use|using) )(\S.{6,}\S)")
# One file of `--raw -z` output: its old blob, its new blob, the kind of change, and its path.
_RAW_ROW = re.compile(r":\d+ \d+ (\w+) (\w+) ([A-Z])\0([^\0]+)")


class Commit(NamedTuple):
    age: int
    """How many commits are newer."""
    id: str
    date: str
    subject: str

    @property
    def parent(self) -> str:
        return f"{self.id}^"


class FileChange(NamedTuple):
    """What one commit did to one file. A blob is empty where the file did not exist."""

    commit: Commit
    path: str
    old_blob: str
    new_blob: str


class Departure(NamedTuple):
    """A path that a commit took away, and the paths that it added which may be the same file."""

    commit: Commit
    path: str
    same_name: Sequence[str]
    same_content: Sequence[str]
    blob: str
    added: Sequence[FileChange]
    """All the files that the commit added."""

    def destination(self) -> str | None:
        """Return where the commit moved the file, if one place is likelier than all others."""
        parts = set(self.path.split("/"))
        shared = [len(parts.intersection(other.split("/"))) for other in self.same_name]
        if shared and shared.count(max(shared)) == 1:
            return self.same_name[shared.index(max(shared))]
        return self.same_content[0] if len(self.same_content) == 1 else None


class Removal(NamedTuple):
    """The commit that took something out of a file, and that file's text before and after."""

    commit: Commit
    path: str
    before: bytes
    after: bytes


class Log:
    """The changes to the files in one folder, by their paths from there.

    Its methods may raise `GitError`. They pass over a version that a partial clone lacks.
    """

    def __init__(self, found: Repository, folder: Path, head: str) -> None:
        self._repository = found
        self._folder = folder
        # Git's own search for renames reads every file: it is slow, and fails in a partial clone.
        options = ("--no-renames", "--raw", "--no-abbrev", "--relative", "-z")
        fields = "--format=%x00%x00%H%x00%cs%x00%s"
        with found.opened(folder) as git:
            output = git.run("log", f"-{limits.COMMITS + 1}", fields, *options, head, "--")
        records = re.split(r"\0\0(?=\w{40,64}\0)", output)[1:]
        self.is_complete = len(records) <= limits.COMMITS
        self._newest_first = [
            _changes_in(age, record) for age, record in enumerate(paced(records[: limits.COMMITS]))
        ]

    @cached_property
    def departures(self) -> list[Departure]:
        """The files that left and did not come back, oldest first."""
        departed: dict[str, Departure] = {}
        for changes in reversed(self._newest_first):
            by_name, by_content = defaultdict(list), defaultdict(list)
            new_files = [change for change in changes if not change.old_blob]
            for added in new_files:
                departed.pop(added.path, None)
                by_name[posixpath.basename(added.path)].append(added.path)
                by_content[added.new_blob].append(added.path)
            for commit, path, blob, _new in (change for change in changes if not change.new_blob):
                same_name = by_name[posixpath.basename(path)]
                departed[path] = Departure(
                    commit, path, same_name, by_content[blob], blob, new_files
                )
        return list(departed.values())

    @cached_property
    def by_path(self) -> dict[str, list[FileChange]]:
        """Each file's changes, newest first."""
        by_path = defaultdict(list)
        for changes in self._newest_first:
            for change in changes:
                by_path[change.path].append(change)
        return dict(by_path)

    def files(self) -> list[str]:
        """List the files that git tracks now, or would add."""
        with self._repository.opened(self._folder) as git:
            listed = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return [path for path in listed.split("\0") if path]

    def spelled_in_code(self, texts: Collection[str]) -> set[str]:
        """Return those of the texts that some tracked file has, other than a Markdown page."""
        if not texts:
            return set()
        with self._repository.opened(self._folder) as git:
            options = ("-I", "-F", "-o", "-h", "-f", "-", "--", ".", ":!*.md", ":!*.md[cx]")
            found = git.run("grep", *options, given="\n".join(texts))
        return {text for text in texts if text in found}

    def blobs_at(self, commit: str) -> dict[str, str]:
        """Return the blob of each plain file that a commit has."""
        with self._repository.opened(self._folder) as git:
            listed = git.run("ls-tree", "-r", "-z", commit)
        return {path: blob for blob, path in re.findall(r"100\d+ blob (\w+)\t([^\0]+)", listed)}

    def texts(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Return the content of those blobs that can be read, or none if they are too much."""
        with self._repository.opened(self._folder) as git:
            sizes = _sizes(git, blobs)
            return dict(_read(git, sizes)) if sum(sizes.values()) <= limits.OLD_CODE_BYTES else {}

    def heirs(self, departure: Departure) -> dict[str, float]:
        """Return the files that came as one left, each with the share of its lines that it has."""
        folder, suffix = posixpath.dirname(departure.path), posixpath.splitext(departure.path)[1]
        alike = [new for new in departure.added if posixpath.splitext(new.path)[1] == suffix]
        alike.sort(key=lambda new: -len(posixpath.commonpath([folder, new.path])))
        if not (nearest := alike[:_MOST_HEIRS]):
            return {}
        texts = self.texts([departure.blob, *(new.new_blob for new in nearest)])
        lines = {blob: set(_TELLING_LINE.findall(text)) for blob, text in texts.items()}
        old = lines.get(departure.blob)
        if not old:
            return {}
        return {new.path: len(old & lines.get(new.new_blob, set())) / len(old) for new in nearest}

    def texts_at(self, commits: Collection[str], paths: Collection[str]) -> dict[str, list[bytes]]:
        """Return what those of the files that existed held at each commit, such as `ID^`."""
        asked = [(commit, path) for commit in commits for path in paths if path.isprintable()]
        with self._repository.opened(self._folder) as git:
            given = "".join(f"{commit}:./{path}\n" for commit, path in asked)
            blobs = git.run("cat-file", "--batch-check=%(objectname)", given=given).splitlines()
            texts = dict(_read(git, _sizes(git, filter(str.isalnum, blobs))))
        held: dict[str, list[bytes]] = {commit: [] for commit in commits}
        for (commit, _path), blob in zip(asked, blobs, strict=False):
            if blob in texts:
                held[commit].append(texts[blob])
        return held

    def first_holders(
        self, paths: Iterable[str], find: Callable[[bytes], set[Found]]
    ) -> dict[Found, Commit]:
        """Return the commit with which the files first held each thing that `find` sees."""
        changes = [change for path in paths for change in self.by_path.get(path, ())]
        first: dict[Found, Commit] = {}
        with self._repository.opened(self._folder) as git:
            sizes = _sizes(git, (change.new_blob for change in changes))
            newest = sorted(change for change in changes if change.new_blob in sizes)
            totals = accumulate(sizes[change.new_blob] for change in newest)
            fitting = sum(total <= limits.OLD_CODE_BYTES for total in totals)
            oldest = newest[:fitting][::-1]
            texts = _unseen_lines(git, [("", change.new_blob) for change in oldest])
            for change, text in zip(oldest, texts, strict=True):
                first = dict.fromkeys(find(text), change.commit) | first
        return first

    def removals(
        self,
        paths: Iterable[str],
        find: Callable[[bytes], set[Found]],
        at: Collection[Commit] = (),
        since: Commit | None = None,
    ) -> dict[Found, Removal]:
        """Return the last commit that removed each thing that `find` sees in the files' past.

        `find` is given whole lines, in any order. In a long history it first sees only a sample:
        the files as they were `at` some commits, and every second or further version of each.
        Commits before `since` are not read.
        """
        oldest = since.age if since else limits.COMMITS
        changes = [
            [c for c in self.by_path.get(path, ()) if c.old_blob and c.commit.age <= oldest]
            for path in paths
        ]
        if not any(changes):
            return {}
        with self._repository.opened(self._folder) as git:
            sizes = _sizes(git, (change.old_blob for file in changes for change in file))
            readable = [[c for c in file if c.old_blob in sizes] for file in changes]
            stretches = _stretches(readable, sizes, sorted(commit.age for commit in at))
            holders = _newest_holders(git, stretches, find)
            # Of the files that held a thing, the one that lost it last has the stretch to search.
            likeliest = {
                stretch
                for held in holders.values()
                for stretch in sorted(held, key=lambda stretch: stretch[0].commit.age)[:2]
            }
            singles = [(change,) for stretch in sorted(likeliest) for change in stretch]
            last = {
                thing: min(stretch[0] for stretch in held)
                for thing, held in _newest_holders(git, singles, find).items()
            }
            blobs = {b for change in last.values() for b in (change.old_blob, change.new_blob)}
            texts = {"": b""} | dict(_read(git, _sizes(git, blobs)))
        remaining = {
            c.new_blob: find(texts[c.new_blob]) for c in set(last.values()) if c.new_blob in texts
        }
        return {
            thing: Removal(commit, path, texts[old], texts[new])
            for thing, (commit, path, old, new) in last.items()
            if new in remaining and thing not in remaining[new]
        }


def log_of(folder: Path) -> Log | None:
    """Return a folder's log, or `None` if it has no commits. May raise `GitError`."""
    found = repository.find(folder)
    head = found.head() if found else ""
    return _cached_log(found, folder, head) if found and head else None


_cached_log = lru_cache(maxsize=2)(Log)


def _changes_in(age: int, record: str) -> list[FileChange]:
    commit_id, date, subject, rows = f"{record}\0".split("\0", 3)
    commit = Commit(age, commit_id, date, os.fsencode(subject).decode(errors="replace"))
    return [
        FileChange(commit, path, "" if kind == "A" else old, "" if kind == "D" else new)
        for old, new, kind, path in _RAW_ROW.findall(rows)
    ]


_Stretch = tuple[FileChange, ...]
"""Consecutive changes to one file, newest first. The text before the oldest stands for them all."""


def _stretches(
    files: Sequence[Sequence[FileChange]], sizes: Mapping[str, int], ages: Sequence[int]
) -> list[_Stretch]:
    """Cut the files' changes evenly, and also at the given ages.

    Return the newest stretches whose texts together fit `limits.OLD_CODE_BYTES`.
    """
    total = sum(sizes[change.old_blob] for file in files for change in file)
    length = 1 + 3 * total // limits.OLD_CODE_BYTES
    stretches: list[_Stretch] = []
    for file in files:
        for _period, grouped in groupby(file, lambda change: bisect(ages, change.commit.age)):
            changes = tuple(grouped)
            stretches += (
                changes[start : start + length] for start in range(0, len(changes), length)
            )
    stretches.sort()
    totals = accumulate(sizes[stretch[-1].old_blob] for stretch in stretches)
    return stretches[: sum(total <= limits.OLD_CODE_BYTES for total in totals)]


def _newest_holders(
    git: Git, stretches: Sequence[_Stretch], find: Callable[[bytes], set[Found]]
) -> dict[Found, list[_Stretch]]:
    """Return, for each thing that is found, the newest stretch of each file that holds it."""
    in_order = sorted(stretches, key=lambda stretch: (stretch[0].path, stretch[0].commit.age))
    texts = _unseen_lines(git, [(stretch[0].path, stretch[-1].old_blob) for stretch in in_order])
    holders: dict[Found, dict[str, _Stretch]] = defaultdict(dict)
    for stretch, text in zip(in_order, texts, strict=True):
        for thing in find(text):
            holders[thing].setdefault(stretch[0].path, stretch)
    return {thing: list(by_path.values()) for thing, by_path in holders.items()}


def _unseen_lines(git: Git, versions: Sequence[tuple[str, str]]) -> Iterator[bytes]:
    """Yield the text of each version, which is a path and a blob.

    Versions of one file share most of their lines, so those that follow each other repeat none.
    """
    texts = _read(git, [blob for _path, blob in versions])
    last_path = None
    seen: set[bytes] = set()
    for (path, _blob), (_same_blob, text) in zip(versions, texts, strict=True):
        if path != last_path:
            last_path, seen = path, set()
        lines = set(text.split(b"\n")) - seen
        seen |= lines
        yield b"\n".join(lines)


def _sizes(git: Git, blobs: Iterable[str]) -> dict[str, int]:
    """Return the size of each blob that is here and small enough to read."""
    given = "".join(f"{blob}\n" for blob in set(blobs) if blob)
    rows = re.findall(r"(?m)^(\w+) blob (\d+)$", git.run("cat-file", "--batch-check", given=given))
    return {blob: int(size) for blob, size in rows if int(size) <= limits.OLD_FILE_BYTES}


def _read(git: Git, blobs: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each blob with its content, in order."""
    listed = list(blobs)
    for start in range(0, len(listed), _BLOBS_PER_BATCH):
        batch = listed[start : start + _BLOBS_PER_BATCH]
        given = "".join(f"{blob}\n" for blob in batch)
        output = io.BytesIO(git.run_for_bytes("cat-file", "--batch", given=given))
        for blob in paced(batch):
            size = output.readline().split()[-1]
            yield blob, output.read(int(size) + 1)[:-1] if size.isdigit() else b""
