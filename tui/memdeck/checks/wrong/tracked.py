"""All that a model may see of a project: the files that git tracks, with their secrets masked."""

import os
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from memdeck.base import jobs, limits
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store import git, repository
from memdeck.store.blocks import split_lines
from memdeck.store.reading import read_bytes, real_path
from memdeck.store.repository import Git, GitError
from memdeck.text.encoding import decode
from memdeck.text.secrets import mask_commands, mask_together

_MOST_FILE_BYTES = limits.MIB
_MOST_MATCHING_FILES = 300
_MOST_PATH_CHARS = 1000
_TOO_COMMON_FOR_A_SECRET = 40
_SHORT_FILE_CHARS = 6000
_NEARBY_LINES = 6
_LINE_CHARS = 1000
_FILES_KEPT = 64
_SEARCH_CHARS = range(2, 201)
_PROSE_SUFFIXES = (".md", ".mdx", ".mdc", ".rst")
_WORD = re.compile(r"\w{4,}", re.ASCII)
# What such files hold is secret even where it does not look it.
_KEY_FILE = re.compile(
    r"(?i)(?:^|/)(?:\.env(?!.*\.(?:example|sample|template)$)(?:\.[^/]*)?"
    r"|\.netrc|id_(?:rsa|ecdsa|ed25519)|[^/]*\.(?:pem|key))$"
)


class RefusedError(Exception):
    """A look-up or a proof is not accepted. The message is for the model, so it is in English."""


class MatchingLine(NamedTuple):
    path: str
    line: int


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE_SUFFIXES)


def from_project(path: str) -> str:
    """Return a path as git spells it, or refuse one that leaves the project."""
    parts = [part for part in path.strip().split("/") if part not in ("", ".")]
    is_outside = ".." in parts or re.match(r"\s*(?:[/~]|\w:)", path) or "\\" in path
    if is_outside or len(path) > _MOST_PATH_CHARS or not path.strip().isprintable():
        raise RefusedError("give a path inside the project, from its root")
    return "/".join(parts)


class TrackedFiles:
    """Lists, reads and searches the tracked files as they are on disk. It follows no link."""

    def __init__(self, program: Git, memory_files: Collection[Path]) -> None:
        self._git = program
        self._root = real_path(program.folder)
        self._memory_files = {real_path(path) for path in memory_files}
        listed = dict.fromkeys(program.run("ls-files", "-z").split("\0"))
        self.paths = [path for path in listed if path and os.path.lexists(self._root / path)]
        self._tracked = frozenset(self.paths)
        self._unmasked_lines = lru_cache(_FILES_KEPT)(self._read_lines)

    def __contains__(self, path: str) -> bool:
        return path in self._tracked

    def under(self, place: str) -> list[str]:
        """Return the files that a file's path, a folder or a glob stands for."""
        place = from_project(place)
        if not place:
            return self.paths
        if exact := [path for path in self.paths if f"{path}/".startswith(f"{place}/")]:
            return exact
        glob = place.replace("**/", "*")
        return [path for path in self.paths if fnmatchcase(path, glob)]

    def lacks(self, place: str) -> bool:
        """Return whether a path is surely missing, and not merely untracked or unbuilt."""
        place = from_project(place)
        if self.under(place) or os.path.lexists(self._root / place):
            return False
        if any(parent.as_posix() in self for parent in Path(place).parents):
            return False  # It would be inside a submodule, or behind a link.
        try:
            return not git.ignored(self._root, [place, f"{place}/"])
        except GitError:
            return False

    def lines(self, path: str, first: int, last: int) -> list[str]:
        """Return some lines of a file, masked. They count from 1."""
        lines = self._unmasked_lines(path)
        # Masking takes seconds for a megabyte, so in a long file it sees only the lines nearby.
        is_short = sum(map(len, lines)) <= _SHORT_FILE_CHARS
        if is_short or any("PRIVATE KEY" in line for line in lines):
            return _masked(lines)[first - 1 : last]
        start = max(0, first - 1 - _NEARBY_LINES)
        return _masked(lines[start : last + _NEARBY_LINES])[first - 1 - start : last - start]

    def line_count(self, path: str) -> int:
        return len(self._unmasked_lines(path))

    def find(self, path: str, words: str, near: int) -> int | None:
        """Return the line nearest to `near` on which some words start, whatever their spacing."""
        lines = [_spaced(line) for line in self._unmasked_lines(path)]
        ends = list(accumulate(map(len, lines)))
        spans = [
            (bisect_right(ends, match.start()) + 1, bisect_right(ends, match.end() - 1) + 1)
            for match in re.finditer(re.escape(words), "".join(lines))
        ]
        if not spans:
            return None
        first, last = min(spans, key=lambda span: abs(span[0] - near))
        is_visible = words in "".join(map(_spaced, self.lines(path, first, last)))
        return first if is_visible else None

    def _read_lines(self, path: str) -> tuple[str, ...]:
        return tuple(line.rstrip("\r\n") for line in split_lines(self._text(path)))

    def _text(self, path: str) -> str:
        """Return a file's text unmasked, or refuse it."""
        jobs.check()
        file = self._root / path
        if path not in self:
            raise RefusedError("no tracked file has this path")
        if real_path(file) != file:
            raise RefusedError("links are not followed")
        if _KEY_FILE.search(path):
            raise RefusedError("files of keys and passwords are not read")
        if file in self._memory_files:
            raise RefusedError("this file holds entries, so it proves nothing about them")
        try:
            if file.stat().st_size > _MOST_FILE_BYTES:
                raise RefusedError("the file is larger than 1 MiB")
            text = decode(read_bytes(file))[0]
        except (OSError, ValueError):
            raise RefusedError("it cannot be read as text") from None
        # Bytes that are not characters could be neither sent nor stored.
        return text.encode(errors="replace").decode()

    def search(self, text: str, place: str) -> list[MatchingLine]:
        """Return the lines that hold a text. Case is ignored if the text has no capital letter."""
        candidates = self.holding(text, place)
        if len(candidates) > _MOST_MATCHING_FILES:
            raise RefusedError(f"more than {_MOST_MATCHING_FILES} files match; narrow it down")
        hits = []
        for path in candidates:
            with suppress(RefusedError):
                numbered = enumerate(self._unmasked_lines(path), 1)
                hits += [
                    MatchingLine(path, number) for number, line in numbered if _holds(line, text)
                ]
        if len(hits) > _TOO_COMMON_FOR_A_SECRET:
            return hits
        # A match that masking hides would confirm a guess at a secret.
        return [hit for hit in hits if _holds(self.text_of(hit), text)]

    def text_of(self, hit: MatchingLine) -> str:
        return "".join(self.lines(hit.path, hit.line, hit.line))

    def holding(self, text: str, place: str, *, as_word: bool = False) -> list[str]:
        """Return the files in which git finds a text, even unreadable ones, but no memory file."""
        if len(text) not in _SEARCH_CHARS or not text.isprintable():
            raise RefusedError("search for 2 to 200 characters on one line")
        if not (allowed := set(self.under(place))):
            raise RefusedError("no tracked file is there")
        options = ["-l", "-z"]
        if text == text.lower():
            options.append("--ignore-case")
        if as_word:
            options.append("--word-regexp")
        jobs.check()
        try:
            listed = self._git.run("grep", "-I", "-F", "-f", "-", *options, given=text)
        except GitError:
            raise RefusedError("the search failed or took too long") from None
        found = (path for path in listed.split("\0") if path in allowed)
        return [path for path in found if self._root / path not in self._memory_files]

    @cached_property
    def words_in_code(self) -> set[str] | None:
        """The words in all files other than prose, or `None` if there is too much to read."""
        words: set[str] = set()
        chars = 0
        for path in (path for path in self.paths if not is_prose(path)):
            with suppress(RefusedError):
                text = self._text(path)
                words.update(_WORD.findall(text))
                chars += len(text)
            if chars > limits.TOTAL_BYTES:
                return None
        return words


def _holds(line: str, text: str) -> bool:
    return text in line or text in line.lower()


def _spaced(line: str) -> str:
    return "".join(f"{word} " for word in line.split())


@lru_cache(_FILES_KEPT)
def _masked(lines: tuple[str, ...]) -> list[str]:
    """Mask the start of each line. It is cut afterwards too, as half a key is not recognised."""
    masked = mask_together([line[: 3 * _LINE_CHARS] for line in lines])
    text = mask_commands("".join(f"{line}\n" for line in masked))
    return [line[:_LINE_CHARS] for line in text.split("\n")[:-1]]


@contextmanager
def tracked_files(project: Path, memory_files: Collection[Path]) -> Iterator[TrackedFiles]:
    """Yield a project's tracked files, or raise an error if it has none."""
    if found := repository.find(project):
        with found.opened(project) as program:
            files = TrackedFiles(program, memory_files)
            if files.paths:
                yield files
                return
    raise MemdeckError(
        _("A model sees only the files that git tracks, and {path} has none.", path=project)
    )
