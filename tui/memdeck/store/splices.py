"""Changes to runs of lines: finding them, and making them again in a file that has changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from memdeck.store.blocks import split_lines
from memdeck.store.document import Document

_EDGE_OF_FILE = -1
_PLACES_TRIED = 200


class Splice(NamedTuple):
    """Lines that were replaced. Its fields, in this order, are part of the state file's format."""

    old_at: int
    new_at: int
    old: list[str]
    new: list[str]
    above: int
    """The checksum of the line above."""
    below: int

    def inverse(self) -> Splice:
        return Splice(self.new_at, self.old_at, self.new, self.old, self.above, self.below)


def find_splices(old: list[str], new: list[str]) -> Iterator[Splice]:
    from difflib import SequenceMatcher

    # Most changes touch one spot, and the matcher is quadratic at worst.
    shorter = min(len(old), len(new))
    head = tail = 0
    while head < shorter and old[head] == new[head]:
        head += 1
    while head + tail < shorter and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for tag, *bounds in matcher.get_opcodes():
        if tag != "equal":
            start, stop, new_start, new_stop = (head + bound for bound in bounds)
            above = line_checksum(old[start - 1]) if start else _EDGE_OF_FILE
            below = line_checksum(old[stop]) if stop < len(old) else _EDGE_OF_FILE
            yield Splice(start, new_start, old[start:stop], new[new_start:new_stop], above, below)


def spliced_text(
    document: Document, splices: list[Splice], *, force: bool = False, apart: bool = False
) -> str | None:
    """Return the text with the splices made, or `None` if the lines of one are not there.

    With `force`, such a splice's new lines are inserted near their old place, and none is removed.
    With `apart`, a blank line parts the new lines from a neighbour that they did not have before.
    """
    lines = split_lines(document.text)
    finder = _Finder(lines)
    result: list[str] = []
    done = shift = 0
    for splice in splices:
        expected, length = splice.old_at + shift, len(splice.old)
        start = finder.locate(splice, done, expected)
        if start is None:
            if not force:
                return None
            start, length = finder.locate(splice._replace(old=[]), done, expected) or done, 0
        result += lines[done:start]
        if apart:
            following = lines[start + length : start + length + 1]
            result += _kept_apart(
                splice, "".join(result[-1:]), "".join(following), document.newline
            )
        else:
            result += splice.new
        done, shift = start + length, start - splice.old_at
    result += lines[done:]
    # What was the last line may now have another writer's lines after it.
    ended = [line if line.endswith("\n") else line + document.newline for line in result[:-1]]
    return "".join(ended + result[-1:])


def _kept_apart(splice: Splice, above: str, below: str, newline: str) -> list[str]:
    """Return a splice's new lines, with a blank one where they would touch another writer's."""
    new = list(splice.new)
    if new and new[0].strip() and above.strip() and line_checksum(above) != splice.above:
        new.insert(0, newline)
    if new and new[-1].strip() and below.strip() and line_checksum(below) != splice.below:
        new.append(newline)
    return new


def line_checksum(line: str) -> int:
    return crc32(line.rstrip("\r\n").encode(errors="surrogatepass"))


class _Finder:
    def __init__(self, lines: list[str]) -> None:
        # The last one stands below the last line and, as index -1, above the first.
        self._checksums = [*map(line_checksum, lines), _EDGE_OF_FILE]
        self._places: dict[int, list[int]] = defaultdict(list)
        for at, checksum in enumerate(self._checksums):
            self._places[checksum].append(at)

    def locate(self, splice: Splice, first: int, expected: int) -> int | None:
        """Find where a splice belongs now: beside its old neighbours, and near its old place."""
        checksums = self._checksums
        wanted = [line_checksum(line) for line in splice.old]
        if wanted:
            starts = self._places[wanted[0]][:_PLACES_TRIED]
        else:
            aboves = self._places[splice.above][:_PLACES_TRIED]
            starts = [(at + 1) % len(checksums) for at in aboves]
            starts += self._places[splice.below][:_PLACES_TRIED]
        fitting = [
            start
            for start in (min(expected, len(checksums) - 1), *starts)
            if start >= first and checksums[start : start + len(wanted)] == wanted
        ]

        def distance(start: int) -> tuple[int, int]:
            neighbours_match = [
                checksums[start - 1] == splice.above,
                checksums[start + len(wanted)] == splice.below,
            ]
            return neighbours_match.count(False), abs(start - expected)

        return min(fitting, key=distance, default=None)
