"""What one commit did to one file, in a form that can be applied forwards or backwards later.

A patch holds the changed lines only. Their neighbours are kept as checksums, so history is small
and copies no text that was not touched.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

from memdeck.base.errors import ConflictError
from memdeck.base.i18n import _
from memdeck.store.document import Document, split_lines
from memdeck.store.purge import Purge
from memdeck.store.state import expect, expect_all
from memdeck.text.encoding import UTF8, Codec, decode
from memdeck.text.refusals import entry_changed

Rewording = tuple[str, str]
"""An entry's text before and after an edit."""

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
    mode: int | None = None


class Patch(NamedTuple):
    """Its fields, in this order, are part of the state file's format."""

    path: str
    old: Side
    new: Side
    splices: list[Splice]
    rewordings: Sequence[Rewording] = ()
    twins: Sequence[int] = ()
    """The checksum of each untouched entry that is identical to one that came or went."""

    @classmethod
    def between(
        cls, before: Document, after: Document, reworded: Sequence[Rewording] = ()
    ) -> Patch:
        had, has = _entries(before), _entries(after)
        gone, come = had - has, has - had
        return cls(
            str(before.source.path),
            Side(_checksum(before), before.codec, list(gone.elements()), before.mode),
            Side(_checksum(after), after.codec, list(come.elements()), after.mode),
            list(splices(split_lines(before.text), split_lines(after.text))),
            reworded,
            [_sum(raw) for raw in gone | come for _twin in range(min(had[raw], has[raw]))],
        )

    @classmethod
    def from_json(cls, data: Any) -> Patch:
        path, old, new, spliced, *more = data
        old, new = (
            Side(checksum, Codec(*codec), expect_all(raws, str), *mode)
            for checksum, codec, raws, *mode in (old, new)
        )
        reworded, twins = more or (_lone_rewording(old, new), [])
        spliced = [Splice(*splice) for splice in spliced]
        for splice in spliced:
            expect_all(splice.old + splice.new, str)
        return cls(expect(path, str), old, new, spliced, [(a, b) for a, b in reworded], twins)

    def inverse(self) -> Patch:
        return self._replace(
            old=self.new,
            new=self.old,
            splices=[splice.inverse() for splice in self.splices],
            rewordings=[(new, old) for old, new in self.rewordings],
        )

    def parts(self) -> list[Patch]:
        """One for each entry that came, went or was reworded, to be taken back alone."""
        from difflib import get_close_matches

        added, parts = list(self.new.entries), []
        for raw in self.old.entries:
            words = {other.lstrip("-* "): other for other in added[:_CANDIDATES]}
            alike = get_close_matches(raw.lstrip("-* "), words, 1, 0.55) if len(raw) < 2000 else []
            like = [words[text] for text in alike]
            added = [other for other in added if other not in like]
            lines = split_lines(f"{raw}\n")
            # Back where it stood, if its neighbours are still there.
            homes = (
                s for s in self.splices if not like and raw.split("\n")[0] in _plain("".join(s.old))
            )
            parts.append(
                self._part([raw], like, [s._replace(old=lines, new=[]) for s in islice(homes, 1)])
            )
        return parts + [self._part([], [raw], []) for raw in added]

    def _part(self, old: list[str], new: list[str], spliced: list[Splice]) -> Patch:
        sides = (
            s._replace(checksum=_EDGE, entries=e) for s, e in ((self.old, old), (self.new, new))
        )
        before, after = sides
        return Patch(self.path, before, after, spliced, _lone_rewording(before, after), self.twins)

    def is_applied(self, document: Document) -> bool:
        """Whether an interrupted commit got as far as this file."""
        if _checksum(document) in (self.old.checksum, self.new.checksum):
            return _checksum(document) == self.new.checksum
        present = _entries(document)
        if self.new.entries:
            return all(raw in present for raw in self.new.entries)
        return not any(raw in present for raw in self.old.entries)

    def apply(self, document: Document) -> Document:
        """Exact if nobody wrote since. Otherwise their lines are kept, and none is doubled."""
        recorded = self._as_recorded(document)
        after = self._apply(recorded)
        if recorded is document or after.raw is None:
            return after
        return after.holding(*decode(after.raw))

    def _as_recorded(self, document: Document) -> Document:
        """Read the file in the encoding of the patch's lines, which may be another guess."""
        codec = self.old.codec
        if document.raw is None or document.codec == codec:
            return document
        is_untouched = _checksum(document) == self.old.checksum
        if not is_untouched and not (codec.is_legacy and document.codec.is_legacy):
            return document
        text = codec.decode(document.raw)
        return document if text is None else document.holding(text, codec)

    def _apply(self, document: Document) -> Document:
        is_untouched = _checksum(document) == self.old.checksum
        present = _entries(document)
        adding = self.new.entries if is_untouched else self._not_yet_in(present)
        missing = Counter(self.old.entries) - present
        is_done = bool(self.new.entries) and not adding and missing == Counter(self.old.entries)
        if not is_untouched and (is_done or _checksum(document) == self.new.checksum):
            return document
        if missing:
            raise entry_changed(next(iter(missing)), document.source.name)
        codec = self._codec_for(document)
        text = _splice(document, self.splices)
        wanted = present - Counter(self.old.entries) + Counter(adding)
        if text is None or _entries(document.holding(text, codec)) != wanted:
            text = self._by_entries(document, adding)
        exists = text or self.new.checksum is not None
        after = document.holding(text if exists else None, codec, self.new.mode)
        is_exact, broken = _checksum(after) == self.new.checksum, document.source.format.broken
        if not is_exact and broken(after) and not broken(document):
            raise ConflictError(
                _("The agent could no longer read {file}.", file=document.source.name)
            )
        return after

    def _not_yet_in(self, present: Counter[str]) -> list[str]:
        """The new entries, less those that something else, such as git, has put back already."""
        twins = Counter(self.twins)
        back = Counter({raw: present[raw] - twins[_sum(raw)] for raw in self.new.entries})
        return list((Counter(self.new.entries) - +back).elements())

    def _codec_for(self, document: Document) -> Codec:
        """A file that is down to ASCII no longer shows its encoding, so the record decides."""
        is_plain = (document.raw or b"").isascii() and document.codec == UTF8
        is_ambiguous = is_plain and self.old.codec.encode("- ") == b"- "
        recoded = self.new.codec != self.old.codec
        return self.new.codec if recoded or is_ambiguous or not document.exists else document.codec

    def _by_entries(self, document: Document, adding: list[str]) -> str:
        """For when others' changes leave no place where the lines fit as they were."""
        positions = defaultdict(list)
        for entry in document.entries:
            positions[_plain(entry.raw)].append(entry.position)
        new = (raw.replace("\n", document.newline) for raw in adding)
        changed = {positions[raw].pop(): next(new, None) for raw in self.old.entries}
        return document.source.format.rewrite(document, changed, list(new))

    def without(self, purge: Purge) -> Patch | None:
        """This patch with every trace of a purge's texts gone, or `None` if nothing is left."""
        if self.path in purge.paths:
            return None
        erased = [raw for raw in self.old.entries + self.new.entries if purge.is_in(raw)]
        lines = {line.strip() for raw in erased for line in raw.split("\n")} - {""}

        def clean(pieces: list[str]) -> list[str]:
            return [p for p in pieces if p.strip() not in lines and not purge.is_in(p)]

        spliced = [s._replace(old=clean(s.old), new=clean(s.new)) for s in self.splices]
        is_reworded = any(purge.is_in(*pair) for pair in self.rewordings)
        if spliced == self.splices and not erased and not is_reworded:
            return self
        if is_reworded or (self.old.entries and self.new.entries):
            return None  # With only its new half left, undoing an edit would delete the entry.
        old, new = (side._replace(entries=clean(side.entries)) for side in (self.old, self.new))
        patch = self._replace(old=old, new=new, splices=spliced)
        return patch if old.entries or new.entries else None


def _lone_rewording(old: Side, new: Side) -> list[Rewording]:
    """Where edits were not recorded, one entry out and one in is taken for one."""
    texts = [re.sub(r"^\s*[-*+] +| <!--.*-->$", "", raw) for raw in old.entries + new.entries]
    return [(texts[0], texts[1])] if len(old.entries) == len(new.entries) == 1 else []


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
