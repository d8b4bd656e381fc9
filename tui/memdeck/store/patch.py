"""What one commit did to one file, in a form that can be applied forwards or backwards later.

A patch holds the changed lines only. Their neighbours are kept as checksums, so history is small
and copies no text that was not touched.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from zlib import crc32

from memdeck.errors import ConflictError
from memdeck.store.document import Document, split_lines
from memdeck.text.encoding import Codec
from memdeck.text.i18n import _
from memdeck.text.refusals import entry_changed

_EDGE = -1
_CANDIDATES = 200


class Splice(NamedTuple):
    old_at: int
    new_at: int
    old: list[str]
    new: list[str]
    above: int
    below: int

    def inverse(self) -> Splice:
        return Splice(self.new_at, self.old_at, self.new, self.old, self.above, self.below)


class Side(NamedTuple):
    """The file before or after."""

    checksum: int | None
    """`None` if there was no file."""
    codec: Codec
    entries: list[str]
    """The entries, as written, that the other side lacks."""


class Patch(NamedTuple):
    path: str
    old: Side
    new: Side
    splices: list[Splice]

    @classmethod
    def between(cls, before: Document, after: Document) -> Patch:
        had, has = _entries(before), _entries(after)
        return cls(
            str(before.source.path),
            Side(_checksum(before), before.codec, list((had - has).elements())),
            Side(_checksum(after), after.codec, list((has - had).elements())),
            list(splices(split_lines(before.text), split_lines(after.text))),
        )

    @classmethod
    def from_json(cls, data: Any) -> Patch:
        path, old, new, spliced = data
        old, new = (Side(checksum, Codec(*codec), raws) for checksum, codec, raws in (old, new))
        return cls(path, old, new, [Splice(*splice) for splice in spliced])

    def inverse(self) -> Patch:
        return Patch(self.path, self.new, self.old, [splice.inverse() for splice in self.splices])

    def is_applied(self, document: Document) -> bool:
        """Whether an interrupted commit got as far as this file."""
        if _checksum(document) in (self.old.checksum, self.new.checksum):
            return _checksum(document) == self.new.checksum
        present = _entries(document)
        if self.new.entries:
            return all(raw in present for raw in self.new.entries)
        return not any(raw in present for raw in self.old.entries)

    def apply(self, document: Document) -> Document:
        """Exact if nobody wrote since. Otherwise their lines are kept."""
        present = _entries(document)
        if missing := Counter(self.old.entries) - present:
            raise entry_changed(next(iter(missing)), document.source.name)
        codec = self.new.codec if self.new.codec != self.old.codec else document.codec
        text = _splice(document, self.splices)
        wanted = present - Counter(self.old.entries) + Counter(self.new.entries)
        if text is None or _entries(document.holding(text, codec)) != wanted:
            text = self._by_entries(document)
        after = document.holding(text if text or self.new.checksum is not None else None, codec)
        is_exact, broken = _checksum(after) == self.new.checksum, document.source.format.broken
        if not is_exact and broken(after) and not broken(document):
            raise ConflictError(
                _("The agent could no longer read {file}.", file=document.source.name)
            )
        return after

    def _by_entries(self, document: Document) -> str:
        """For when others' changes leave no place where the lines fit as they were."""
        positions = defaultdict(list)
        for entry in document.entries:
            positions[_plain(entry.raw)].append(entry.position)
        new = (raw.replace("\n", document.newline) for raw in self.new.entries)
        changed = {positions[raw].pop(): next(new, None) for raw in self.old.entries}
        return document.source.format.rewrite(document, changed, list(new))

    def without(self, texts: Sequence[str]) -> Patch | None:
        """This patch with every trace of `texts` gone, or `None` if nothing is left of it."""

        def tainted(piece: str) -> bool:
            return any(text in " ".join(piece.lower().split()) for text in texts)

        erased = [raw for raw in self.old.entries + self.new.entries if tainted(raw)]
        lines = {line.strip() for raw in erased for line in raw.split("\n")} - {""}

        def clean(pieces: list[str]) -> list[str]:
            return [piece for piece in pieces if piece.strip() not in lines and not tainted(piece)]

        spliced = [s._replace(old=clean(s.old), new=clean(s.new)) for s in self.splices]
        if spliced == self.splices and not erased:
            return self
        if self.old.entries and self.new.entries:
            return None  # Half an edit would undo as a deletion.
        old, new = (side._replace(entries=clean(side.entries)) for side in (self.old, self.new))
        return Patch(self.path, old, new, spliced) if old.entries or new.entries else None


def splices(old: list[str], new: list[str]) -> Iterator[Splice]:
    from difflib import SequenceMatcher

    # Most changes touch one spot, and the matcher is quadratic at worst.
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[~n] != new[~n]), shorter - head)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for tag, *bounds in matcher.get_opcodes():
        if tag != "equal":
            start, stop, new_start, new_stop = (head + bound for bound in bounds)
            above = _sum(old[start - 1]) if start else _EDGE
            below = _sum(old[stop]) if stop < len(old) else _EDGE
            yield Splice(start, new_start, old[start:stop], new[new_start:new_stop], above, below)


def _splice(document: Document, changes: list[Splice]) -> str | None:
    lines = split_lines(document.text)
    sums = [*map(_sum, lines), _EDGE]
    places = defaultdict(list)
    for at, checksum in enumerate(sums):
        places[checksum].append(at)
    result: list[str] = []
    done = shift = 0
    for splice in changes:
        start = _locate(splice, sums, places, done, splice.old_at + shift)
        if start is None:
            return None
        result += lines[done:start] + splice.new
        done, shift = start + len(splice.old), start - splice.old_at
    result += lines[done:]
    # What was the last line may now have another writer's lines after it.
    ended = [line if line.endswith("\n") else line + document.newline for line in result[:-1]]
    return "".join(ended + result[-1:])


def _locate(
    splice: Splice, sums: list[int], places: dict[int, list[int]], first: int, expected: int
) -> int | None:
    """Where a splice belongs now: beside its old neighbours, and near its old place."""
    wanted = [_sum(line) for line in splice.old]
    if wanted:
        starts = places[wanted[0]][:_CANDIDATES]
    else:
        below_above = [(at + 1) % len(sums) for at in places[splice.above][:_CANDIDATES]]
        starts = below_above + places[splice.below][:_CANDIDATES]
    fitting = [
        start
        for start in (min(expected, len(sums) - 1), *starts)
        if start >= first and sums[start : start + len(wanted)] == wanted
    ]

    def distance(start: int) -> tuple[int, int]:
        strangers = (sums[start - 1] != splice.above) + (sums[start + len(wanted)] != splice.below)
        return strangers, abs(start - expected)

    return min(fitting, key=distance, default=None)


def _sum(line: str) -> int:
    return crc32(line.rstrip("\r\n").encode(errors="surrogatepass"))


def _checksum(document: Document) -> int | None:
    return None if document.raw is None else crc32(document.raw)


def _plain(raw: str) -> str:
    return raw.replace("\r\n", "\n")


def _entries(document: Document) -> Counter[str]:
    return Counter(_plain(entry.raw) for entry in document.entries)
