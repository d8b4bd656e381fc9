"""What one commit did to one file, in a form that can be applied forwards or backwards later.

A patch holds the changed lines only. Their neighbours are kept as checksums, so history is small
and copies no text that was not touched.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

from memdeck.base.errors import ConflictError
from memdeck.base.i18n import _
from memdeck.store.blocks import split_lines
from memdeck.store.document import Document, Source
from memdeck.store.pairing import pair_rewordings
from memdeck.store.purge import Purge
from memdeck.store.splices import Splice, find_splices, line_checksum, spliced_text
from memdeck.store.state import expect, expect_all
from memdeck.text.encoding import UTF8, Codec, decode
from memdeck.text.refusals import entry_changed

Rewording = tuple[str, str]
"""An entry's text before and after an edit."""

_NO_FILE_MATCHES = -1


class Side(NamedTuple):
    """The file before or after."""

    checksum: int | None
    """`None` if there was no file."""
    codec: Codec
    entries: list[str]
    """The entries, as written, that the other side lacks."""
    mode: int | None = None
    link: str | None = None
    """The target of a link that stood in the file's place."""
    folders: int = 0
    """If there was no file: how many of the folders above it were missing too."""


class Patch(NamedTuple):
    """The change to one file. Its fields, in this order, are part of the state file's format."""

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
            Side(_checksum(before), before.codec, list(gone.elements()), before.mode, before.link),
            Side(_checksum(after), after.codec, list(come.elements()), after.mode, after.link),
            list(find_splices(split_lines(before.text), split_lines(after.text))),
            reworded,
            [line_checksum(raw) for raw in gone | come for _twin in range(min(had[raw], has[raw]))],
        )

    @classmethod
    def from_json(cls, data: Any) -> Patch:
        path, old, new, spliced, *more = data
        old, new = (
            Side(checksum, Codec(*codec), expect_all(raws, str), *optional)
            for checksum, codec, raws, *optional in (old, new)
        )
        # The first release recorded neither.
        reworded, twins = more if more else (_lone_rewording(old, new), [])
        spliced = [Splice(*splice) for splice in spliced]
        for splice in spliced:
            expect_all(splice.old + splice.new, str)
        return cls(expect(path, str), old, new, spliced, [(a, b) for a, b in reworded], twins)

    def making_folders(self, count: int) -> Patch:
        """Record that the change makes so many folders, so that its undo can remove them."""
        return self._replace(old=self.old._replace(folders=count))

    def inverse(self) -> Patch:
        return self._replace(
            old=self.new,
            new=self.old,
            splices=[splice.inverse() for splice in self.splices],
            rewordings=[(new, old) for old, new in self.rewordings],
        )

    def parts(self) -> list[Patch]:
        """Split it into one patch for each entry that came, went or was reworded."""
        removed, added = self.old.entries, self.new.entries
        pairs = pair_rewordings(removed, added)
        splice_by_line: dict[str, Splice] = {}
        for splice in self.splices:
            for line in splice.old:
                splice_by_line.setdefault(line.rstrip("\r\n"), splice)
        parts = []
        for index, raw in enumerate(removed):
            if index in pairs:
                parts.append(self._part([raw], [added[pairs[index]]], []))
            elif found := splice_by_line.get(raw.partition("\n")[0]):
                alone = found._replace(old=split_lines(f"{raw}\n"), new=[])
                parts.append(self._part([raw], [], [alone]))
            else:
                parts.append(self._part([raw], [], []))
        paired = set(pairs.values())
        return parts + [
            self._part([], [raw], []) for at, raw in enumerate(added) if at not in paired
        ]

    def _part(self, old: list[str], new: list[str], spliced: list[Splice]) -> Patch:
        before = self.old._replace(checksum=_NO_FILE_MATCHES, entries=old)
        after = self.new._replace(checksum=_NO_FILE_MATCHES, entries=new)
        rewordings = _lone_rewording(before, after)
        return self._replace(old=before, new=after, splices=spliced, rewordings=rewordings)

    def is_applied(self, document: Document) -> bool:
        """Say whether an interrupted commit got as far as this file."""
        if _checksum(document) in (self.old.checksum, self.new.checksum):
            return _checksum(document) == self.new.checksum
        present = _entries(document)
        if self.new.entries:
            return all(raw in present for raw in self.new.entries)
        return not any(raw in present for raw in self.old.entries)

    def apply(self, document: Document, whole: Patch | None = None) -> Document:
        """Make this change to a file. What others wrote since is kept, and no entry is doubled.

        For one of `parts`, `whole` is the patch that it is part of.
        """
        recorded = self._as_recorded(document)
        after = self._apply(recorded, whole)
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

    def _apply(self, document: Document, whole: Patch | None) -> Document:
        is_untouched = _checksum(document) == self.old.checksum
        if is_untouched:
            exact = self._holding(document, spliced_text(document, self.splices) or "")
            if _checksum(exact) == self.new.checksum:
                return exact
        elif _checksum(document) == self.new.checksum:
            return document
        after = self._merged_into(document, whole, is_untouched)
        is_readable = document.source.format.is_readable
        if not is_readable(after) and is_readable(document):
            raise ConflictError(
                _("The agent could no longer read {file}.", file=document.source.name)
            )
        return after

    def _holding(self, document: Document, text: str) -> Document:
        if not text and self.new.checksum is None:
            return Document(document.source, outside=document.outside, link=self.new.link)
        return document.holding(text, self._codec_for(document), self.new.mode)

    def _merged_into(self, document: Document, whole: Patch | None, is_untouched: bool) -> Document:
        """Make the change in a file that is no longer as the patch found it."""
        had, has = (_with_tables_as_rows(side, document.source) for side in (self.old, self.new))
        present, removing, coming = _entries(document), had - has, has - had
        lacking = coming if is_untouched else self._not_yet_in(present, coming)
        adding = list(lacking.elements())
        missing = removing - present
        if coming and not adding and missing == removing:
            return document  # Something else has made this change already.
        if missing:
            raise entry_changed(next(iter(missing)), document.source.name)
        # A part's own lines lack the headings that went with them, so it goes by the whole.
        is_placed_by_whole = whole and adding and document.source.format.is_free_markdown
        for apart in () if is_placed_by_whole else (False, True):
            if (text := spliced_text(document, self.splices, apart=apart)) is not None:
                after = self._holding(document, text)
                if _entries(after) == present - removing + Counter(adding):
                    return after
        if not (removing or coming):  # Only entries can be found again once their lines differ.
            name = document.source.name
            raise ConflictError(_("{file} has changed. Nothing was written.", file=name))
        return self._holding(
            document, _by_entries(document, list(removing.elements()), adding, whole or self)
        )

    def _not_yet_in(self, present: Counter[str], coming: Counter[str]) -> Counter[str]:
        """Leave out the entries that something else, such as git, has put back already."""
        twins = Counter(self.twins)
        back = Counter({raw: max(0, present[raw] - twins[line_checksum(raw)]) for raw in coming})
        return coming - back

    def _codec_for(self, document: Document) -> Codec:
        """Choose the encoding to write. A file of only ASCII shows none, so the patch decides."""
        is_plain = (document.raw or b"").isascii() and document.codec == UTF8
        is_ambiguous = is_plain and self.old.codec.encode("- ") == b"- "
        recoded = self.new.codec != self.old.codec
        return self.new.codec if recoded or is_ambiguous or not document.exists else document.codec

    def without(self, purge: Purge) -> Patch | None:
        """Return this patch with no trace of a purge's texts, or `None` if nothing is left."""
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


def _by_entries(document: Document, removed: list[str], adding: list[str], whole: Patch) -> str:
    """Make the change entry by entry, for when its lines no longer fit as they were."""
    from memdeck.store.restoring import restore

    positions = defaultdict(list)
    for entry in document.entries:
        positions[_plain(entry.raw)].append(entry.position)
    form = document.source.format
    written = [raw.replace("\n", document.newline) for raw in adding]
    changed: dict[int, str | None] = {}
    if not form.is_free_markdown:
        new = iter(written)
        changed = {positions[raw].pop(): next(new, None) for raw in removed}
        return form.rewrite(document, changed, list(new))
    # Only a rewording may take another entry's place, and so its headings.
    pairs = {0: 0} if len(removed) == len(adding) == 1 else pair_rewordings(removed, adding)
    for index, raw in enumerate(removed):
        changed[positions[raw].pop()] = written[pairs[index]] if index in pairs else None
    kept = Document(document.source, text=form.rewrite(document, changed, []))
    paired = set(pairs.values())
    returning = [raw for index, raw in enumerate(adding) if index not in paired]
    if not returning:
        return kept.text
    earlier = spliced_text(document, whole.splices, force=True) or ""
    return restore(kept, Document(document.source, text=earlier), returning)


def _with_tables_as_rows(side: Side, source: Source) -> Counter[str]:
    """Count a side's entries. Earlier releases recorded a whole table as one."""
    found = Counter[str]()
    for raw in side.entries:
        is_table = raw.lstrip().startswith("|") and source.format.is_free_markdown
        found.update(_entries(Document(source, text=raw)) if is_table else [raw])
    return found


def _lone_rewording(old: Side, new: Side) -> list[Rewording]:
    """Take one entry out and one in for an edit, where edits were not recorded."""
    texts = [re.sub(r"^\s*[-*+] +| <!--.*-->$", "", raw) for raw in old.entries + new.entries]
    return [(texts[0], texts[1])] if len(old.entries) == len(new.entries) == 1 else []


def _checksum(document: Document) -> int | None:
    return None if document.raw is None else crc32(document.raw)


def _plain(raw: str) -> str:
    return raw.replace("\r\n", "\n")


def _entries(document: Document) -> Counter[str]:
    return Counter(_plain(entry.raw) for entry in document.entries)
