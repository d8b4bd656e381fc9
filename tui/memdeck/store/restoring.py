"""Puts removed entries back where they stood, in a file that has changed around them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry
from memdeck.store.outline import Passage, Section, outline_of
from memdeck.store.placing import Member, Piece, piece_of, place


def restore(document: Document, earlier: Document, raws: Sequence[str]) -> str:
    """Return the text with some entries back under their headings.

    `earlier` is the file as it was, as nearly as can be told. It says where they stood.
    """
    missing = _missing(document, earlier, raws)
    restoring = _Restoring(document, earlier, set(missing))
    sections = dict.fromkeys(outline_of(earlier).section_of(entry) for entry in missing)
    pieces = [piece for section in sections for piece in restoring.pieces(section)]
    unplaced = Counter(raws) - Counter(_member(entry).raw for entry in missing)
    pieces += (Piece([Member(raw, raw)]) for raw in unplaced.elements())
    return place(document, pieces)[0]


def _missing(document: Document, earlier: Document, raws: Sequence[str]) -> list[Entry]:
    """Find the wanted entries. Of identical lines, take those whose section now lacks them."""
    wanted = Counter(raws)
    present = Counter((entry.headings, entry.text) for entry in document.entries)
    lacking, others = [], []
    for entry in earlier.entries:
        present[entry.headings, entry.text] -= 1
        if present[entry.headings, entry.text] < 0:
            lacking.append(entry)
        else:
            others.append(entry)
    found = []
    for entry in lacking + others:
        if wanted[raw := _member(entry).raw] > 0:
            wanted[raw] -= 1
            found.append(entry)
    return sorted(found, key=lambda entry: entry.start)


class _Restoring:
    """Finds a place for each missing entry, beside the neighbours that it had."""

    def __init__(self, document: Document, earlier: Document, missing: set[Entry]) -> None:
        self._outline, self._earlier, self._missing = outline_of(document), earlier, missing
        self._present = {(entry.headings, entry.text): entry for entry in document.entries}

    def pieces(self, section: Section) -> Iterator[Piece]:
        above: Entry | None = None
        first = self._first_survivor(section.own_entries)
        for passage in section.passages:
            if missing := [entry for entry in passage.entries if entry in self._missing]:
                if neighbour := self._first_survivor(passage.members):
                    yield from self._among_survivors(passage, neighbour)
                else:
                    piece = piece_of(self._earlier, [(e, _member(e)) for e in missing])
                    yield self._as_a_passage(piece, passage, above, first)
            above = self._first_survivor(reversed(passage.entries)) or above

    def _among_survivors(self, passage: Passage, first: Entry) -> Iterator[Piece]:
        """Put each entry after the nearest one above it that is still in its list or table."""
        offset = first.start
        if passage.lead_in and passage.lead_in in self._missing:
            start = self._outline.passage_of(first).start
            yield Piece([_member(passage.lead_in)], Shape.PARAGRAPH, offset=start)
        for entry in passage.members:
            if entry in self._missing:
                yield Piece([_member(entry)], entry.shape, offset=offset)
            elif survivor := self._first_survivor([entry]):
                offset = survivor.end

    def _as_a_passage(
        self, piece: Piece, passage: Passage, above: Entry | None, first: Entry | None
    ) -> Piece:
        """Place a passage that has no member left: after what was above it, or else first."""
        if passage.lead_in and (lead_in := self._first_survivor([passage.lead_in])):
            return piece._replace(lead_in="", offset=lead_in.end)
        if above:
            neighbour = self._outline.passage_of(above)
            would_join_it = neighbour.lead_in and piece.shape is Shape.ITEM and not piece.lead_in
            return piece if would_join_it else piece._replace(offset=neighbour.end)
        return piece._replace(offset=self._outline.passage_of(first).start) if first else piece

    def _first_survivor(self, entries: Iterable[Entry]) -> Entry | None:
        """Return today's form of the first of some entries that is still in its section."""
        for entry in entries:
            survivor = self._present.get((entry.headings, entry.text))
            if survivor and entry not in self._missing:
                return survivor
        return None


def _member(entry: Entry) -> Member:
    return Member(entry.text, entry.raw.replace("\r\n", "\n"))
