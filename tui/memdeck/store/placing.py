"""Decides where new and moved text goes in a file, so that it keeps its meaning.

Moved text goes under the headings, the lead-in and the table head that it had, and these are
written if the file lacks them. A new rule has none of these, so it goes above the first section,
and outside any list that a lead-in introduces.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.blocks import Block, Shape, start_of_next_line
from memdeck.store.cutting import run_together
from memdeck.store.document import Document, Entry
from memdeck.store.outline import Passage, Section, is_lead_in, outline_of

_DEEPEST_LEVEL = 6


class Member(NamedTuple):
    text: str
    raw: str
    """As it will be written, but with LF for its line ends."""


class Piece(NamedTuple):
    """Entries of one passage that are bound for a file, with what they need around them."""

    members: Sequence[Member]
    shape: Shape = Shape.ITEM
    path: Sequence[Section] = ()
    """The sections that it stood under, in any file."""
    lead_in: str = ""
    table_head: str = ""
    is_loose: bool = False
    """Blank lines separate its members."""
    touches_lead_in: bool = False
    """No blank line follows its lead-in."""
    section: Section | None = None
    """A section of the receiving file to use instead of `path`."""
    offset: int | None = None
    """An exact place between two blocks of the receiving file, if that is known."""


class WholeSection(NamedTuple):
    """A section that is bound for another file."""

    section: Section
    text: str
    """Its text, with its links already pointing from the new file."""


def piece_of(document: Document, moved: Sequence[tuple[Entry, Member]]) -> Piece:
    """Make a piece of some entries of one passage, each given with its new form."""
    outline, text = outline_of(document), document.text
    passage = outline.passage_of(moved[0][0])
    path = outline.path_to(outline.section_of(moved[0][0]))
    members = [member for entry, member in moved if entry != passage.lead_in]
    if not members:
        return Piece([moved[0][1]], Shape.PARAGRAPH, path)
    lead_in, head, first = passage.lead_in, passage.table_head, passage.members[0]
    second = passage.members[1] if len(passage.members) > 1 else None
    return Piece(
        members,
        passage.shape if document.source.format.is_free_markdown else Shape.ITEM,
        path,
        lead_in.text if lead_in else "",
        head.text if head else "",
        is_loose=second is not None and _is_spaced(text[first.end : second.start]),
        touches_lead_in=bool(lead_in and not _is_spaced(text[lead_in.end : (head or first).start])),
    )


def place(document: Document, arrivals: Iterable[Piece | WholeSection]) -> tuple[str, list[str]]:
    """Return the text with the arrivals in it, and each entry that was written.

    What already stands under the same headings and lead-in is not written again.
    """
    insertions = _Insertions(document)
    for arrival in arrivals:
        if isinstance(arrival, Piece):
            insertions.add_piece(arrival)
        else:
            insertions.add_section(arrival)
    return insertions.text(), [raw.replace("\n", document.newline) for raw in insertions.written]


class _Chunk(NamedTuple):
    """Lines to insert. The shapes of its first and last block decide the space around it."""

    text: str
    first: Shape
    last: Shape
    last_marker: str = ""
    """The first character of its last block."""
    touches_next: bool = False
    """No blank line follows it, if it is a heading."""
    takes_items: bool = False
    """It ends in a list that a lead-in introduces, so a bare item must not follow it."""


class _Node:
    """A section of the receiving file, or one to be made, with what arrives in it."""

    def __init__(self, level: int, section: Section | None, heading: _Chunk | None = None) -> None:
        self.level, self.section, self.heading = level, section, heading
        self.chunks: list[_Chunk] = []
        self.new_children: list[_Node] = []
        self.children: dict[str, _Node] = {}
        passages = section.passages if section else []
        self.known = {(_lead_in(p), entry.text) for p in passages for entry in p.members}

    def all_chunks(self) -> Iterator[_Chunk]:
        if self.heading:
            yield self.heading
        yield from self.chunks
        for child in self.new_children:
            yield from child.all_chunks()


class _Insertions:
    """Collects what arrives in one file, and then inserts all of it."""

    def __init__(self, document: Document) -> None:
        self._document, self._outline = document, outline_of(document)
        self._nodes: dict[Section, _Node] = {}
        self._at_offsets: dict[int, list[_Chunk]] = defaultdict(list)
        self.written: list[str] = []

    def add_piece(self, piece: Piece) -> None:
        if piece.offset is not None:
            self._write(piece, self._at_offsets[piece.offset])
            return
        node = self._node_of(piece.section) if piece.section else self._follow(piece.path)
        members = []
        for member in piece.members:
            if (piece.lead_in, member.text) not in node.known:
                node.known.add((piece.lead_in, member.text))
                members.append(member)
        if not members:
            return
        piece = piece._replace(members=members)
        if node.section and (passage := _passage_to_join(node.section, piece)):
            self._write(piece._replace(lead_in="", table_head=""), self._at_offsets[passage.end])
        else:
            self._write(piece, node.chunks)

    def add_section(self, arrival: WholeSection) -> None:
        section = arrival.section
        outline = outline_of(section.document)
        parent = self._follow(outline.path_to(section)[:-1])
        stays_title = section is outline.top and not self._document.text.strip()
        level = 1 if stays_title else self._level_under(parent)
        text = _at_level(arrival, level)
        siblings = parent.section.children if parent.section else []
        if all(_with_lf(sibling.text).rstrip() != text for sibling in siblings):
            parent.new_children.append(_Node(level, None, _Chunk(text, Shape.HEADING, Shape.FENCE)))

    def _write(self, piece: Piece, chunks: list[_Chunk]) -> None:
        self.written += (member.raw for member in piece.members)
        at = len(chunks)
        while at and _is_bare_list(piece) and chunks[at - 1].takes_items:
            at -= 1
        chunks.insert(at, _chunk_of(piece))

    def _node_of(self, section: Section) -> _Node:
        if section not in self._nodes:
            self._nodes[section] = _Node(section.level, section)
        return self._nodes[section]

    def _follow(self, path: Sequence[Section]) -> _Node:
        """Find the section with these titles, and make whichever of them are missing."""
        top = self._outline.top
        if path and top.heading and path[0].title == top.title:
            path = path[1:]
        node = self._node_of(top)
        for step in path:
            if step.title not in node.children:
                node.children[step.title] = self._child(node, step)
            node = node.children[step.title]
        return node

    def _child(self, parent: _Node, like: Section) -> _Node:
        for section in parent.section.children if parent.section else []:
            if section.title == like.title:
                return self._node_of(section)
        level = self._level_under(parent)
        touches_next = not _is_spaced(_gap_after(like.document, like.heading))
        heading = _Chunk(
            _heading(level, like), Shape.HEADING, Shape.HEADING, touches_next=touches_next
        )
        parent.new_children.append(_Node(level, None, heading))
        return parent.new_children[-1]

    def _level_under(self, parent: _Node) -> int:
        """Choose the level of a new heading. A lone one of level 1 would be the file's title."""
        if parent.level:
            return parent.level + 1
        return 1 if any(s.level == 1 for s in self._outline.root.children) else 2

    def text(self) -> str:
        blocks = self._document.blocks
        # Each key is a number of blocks, and its chunks are inserted after that many.
        inserts: dict[int, list[_Chunk]] = defaultdict(list)

        def after(offset: int) -> list[_Chunk]:
            return inserts[bisect_right(blocks, offset, key=lambda block: block.end)]

        for offset in sorted(self._at_offsets):
            after(offset).extend(self._at_offsets[offset])
        for section, node in self._nodes.items():
            for chunk in node.chunks:
                after(_free_offset(section, is_item=chunk.first is Shape.ITEM)).append(chunk)
        # Several sections can end at one place. The innermost must be continued first.
        for section in sorted(self._nodes, key=lambda section: -section.level):
            for child in self._nodes[section].new_children:
                after(section.end).extend(child.all_chunks())
        return _inserted(self._document, inserts)


def _lead_in(passage: Passage) -> str:
    return passage.lead_in.text if passage.lead_in else ""


def _is_bare_list(piece: Piece) -> bool:
    return piece.shape is Shape.ITEM and not piece.lead_in


def _passage_to_join(section: Section, piece: Piece) -> Passage | None:
    """Find the list with the same lead-in, or the table with the same head."""
    if piece.shape in (Shape.ITEM, Shape.TABLE) and not _is_bare_list(piece):
        for passage in section.passages:
            head = passage.table_head.text if passage.table_head else ""
            is_alike = passage.shape is piece.shape and head == piece.table_head
            if is_alike and _lead_in(passage) == piece.lead_in:
                return passage
    return None


def _free_offset(section: Section, *, is_item: bool) -> int:
    """Find the last place above the subsections where nothing would introduce a new block."""
    blocks = section.blocks
    count = len(blocks)
    # A rule or a comment that stands right above the next heading belongs to that heading.
    while count and _opens_next_section(section.document, blocks[count - 1]):
        count -= 1
    last = blocks[count - 1] if count else section.heading
    offset = last.end if last else 0
    for passage in reversed(section.passages):
        would_join_list = is_item and passage.lead_in and passage.shape is Shape.ITEM
        if not would_join_list and not is_lead_in(passage.members[-1]):
            break
        offset = passage.start
    return offset


def _opens_next_section(document: Document, block: Block) -> bool:
    is_last = not document.text[block.end : block.end + 80].strip()
    is_rule = block.shape is Shape.SEPARATOR and block.text.strip()[:1] in ("-", "*", "_")
    is_label = block.shape is Shape.COMMENT and not _is_spaced(_gap_after(document, block))
    return not is_last and (is_rule or is_label)


def _chunk_of(piece: Piece) -> _Chunk:
    text = ("\n\n" if piece.is_loose else "\n").join(member.raw for member in piece.members)
    first = piece.shape
    if piece.table_head:
        text, first = f"{piece.table_head}\n{text}", Shape.TABLE_HEAD
    if piece.lead_in:
        touches_next = piece.touches_lead_in and not run_together(piece.lead_in, text)
        text, first = piece.lead_in + ("\n" if touches_next else "\n\n") + text, Shape.PARAGRAPH
    takes_items = bool(piece.lead_in) and piece.shape is Shape.ITEM
    return _Chunk(text, first, piece.shape, piece.members[-1].raw[:1], takes_items=takes_items)


def _existing(document: Document, block: Block) -> _Chunk:
    raw = document.text[block.start : block.end]
    touches_next = not _is_spaced(_gap_after(document, block))
    return _Chunk(raw, block.shape, block.shape, raw.lstrip()[:1], touches_next)


def _inserted(document: Document, inserts: dict[int, list[_Chunk]]) -> str:
    """Return the text with chunks inserted. Each key says how many blocks stand above them."""
    text, blocks, newline = document.text, document.blocks, document.newline
    kept, done = [], 0
    for count in sorted(inserts):
        above = _existing(document, blocks[count - 1]) if count else None
        below = _existing(document, blocks[count]) if count < len(blocks) else None
        at = start_of_next_line(text, blocks[count - 1].end) if count else 0
        # A line format can hold lines that are no blocks. They stay above what is added.
        if below is None and text[at:].strip():
            at = len(text)
        lines = "\n" if at and text[at - 1] != "\n" else ""
        for chunk in inserts[count]:
            if above and _needs_blank(above, chunk):
                lines += "\n"
            lines += chunk.text + "\n"
            above = chunk
        if above and below and blocks[count].start == at and _needs_blank(above, below):
            lines += "\n"
        kept += [text[done:at], lines.replace("\n", newline)]
        done = at
    return "".join(kept) + text[done:]


def _needs_blank(above: _Chunk, below: _Chunk) -> bool:
    """Tell whether a blank line must separate two chunks."""
    if above.last is Shape.HEADING:
        return not above.touches_next or below.first is Shape.HEADING
    if below.first is Shape.TABLE:
        return False
    if below.first is Shape.ITEM and above.last is Shape.ITEM:
        return above.last_marker.isdigit() != below.text.lstrip()[:1].isdigit()
    return below.first is not Shape.ITEM or above.last not in (Shape.FRONTMATTER, Shape.SEPARATOR)


def _at_level(arrival: WholeSection, level: int) -> str:
    """Return a section's text with its heading at `level`, and its subsections moved alike."""
    section = arrival.section
    moved = Document(section.source, text=arrival.text)
    text, shift = arrival.text, level - section.level
    if shift:
        for inner in reversed(outline_of(moved).sections):
            if heading := inner.heading:
                text = (
                    text[: heading.start]
                    + _heading(inner.level + shift, inner)
                    + text[heading.end :]
                )
    return _with_lf(text).rstrip()


def _heading(level: int, like: Section) -> str:
    if level > _DEEPEST_LEVEL:
        raise MemdeckError(
            _("“{title}” would be nested deeper than Markdown's six levels.", title=like.title)
        )
    return f"{'#' * level} {like.title}".rstrip()


def _gap_after(document: Document, block: Block | None) -> str:
    following = document.text[block.end : block.end + 80] if block else ""
    return following[: len(following) - len(following.lstrip())]


def _is_spaced(gap: str) -> bool:
    return gap.count("\n") > 1 and gap.isspace()


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")
