"""The part of a plan that concerns one file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.store import conflicts
from memdeck.store.blocks import Shape
from memdeck.store.cutting import cut
from memdeck.store.definitions import with_definitions
from memdeck.store.document import Document, Entry, Source
from memdeck.store.markdown_editing import unindented
from memdeck.store.outline import Section, outline_of
from memdeck.store.placing import Member, Piece, WholeSection, piece_of, place
from memdeck.store.rebasing import rebased
from memdeck.text.display import excerpt
from memdeck.text.encoding import UTF8, convert
from memdeck.text.refusals import cannot_read, entry_changed


class _Added(NamedTuple):
    text: str
    section: Section | None


class Draft:
    """Collects the changes to one file. `finish` makes them."""

    def __init__(self, document: Document) -> None:
        if document.error:
            raise cannot_read(document.source.name, document.error)
        self.before = document
        self.base = document
        """The file after the intents that replace all of it. Entries are located in this."""
        self.format = document.source.format
        self._changed: dict[int, str | None] = {}
        self._moved_out: list[Entry] = []
        self._cut_sections: dict[Section, str | None] = {}
        self._added: list[_Added] = []
        self._moved_in: dict[Document, dict[int, Entry]] = {}
        self._sections_in: list[WholeSection] = []
        self._origins: dict[Document, None] = {}
        """The files whose link definitions its text may need after a move."""

    # Entries

    def locate(self, entry: Entry) -> Entry:
        """Find an entry in the file as it is now."""
        # Once one of several identical lines has gone, nothing tells which is which.
        if (found := self.base.find(entry.text, entry.repeat)) and found.twins >= entry.twins:
            return found
        raise entry_changed(entry.text, entry.source.name)

    def put(self, entry: Entry, raw: str | None) -> None:
        """Replace an entry as it is written, or remove it."""
        position = self.locate(entry).position
        if raw is None and entry.shape is not Shape.FENCE and conflicts.markers(entry.raw):
            name = entry.source.name
            raise MemdeckError(
                _("That entry holds a merge marker. Finish the merge in {file}.", file=name)
            )
        if self._changed.setdefault(position, raw) != raw:
            raise MemdeckError(
                _("Two changes ask different things of “{text}”.", text=excerpt(entry.text))
            )

    def edit(self, entry: Entry, text: str) -> None:
        text = self.format.clean(text)
        self.put(entry, self.format.compose(self.base, text, self.locate(entry)))

    def swap(self, entry: Entry, other: Entry) -> None:
        """Let two entries change places. Numbered steps leave their numbers where they are."""
        pair = self.locate(entry), self.locate(other)
        are_steps = all(
            each.shape is Shape.ITEM and each.raw.lstrip()[0].isdigit() for each in pair
        )
        for here, there in (pair, pair[::-1]):
            if are_steps:
                self.put(here, self.format.compose(self.base, there.text, here))
            else:
                self.put(here, there.raw)

    def add(self, text: str, section: Section | None) -> None:
        self._added.append(_Added(self.format.clean(text), section))

    def move(self, entry: Entry, target: Draft, *, copy: bool) -> None:
        if target is self:
            raise MemdeckError(_("That entry is already in {file}.", file=entry.source.name))
        found = self.locate(entry)
        target._moved_in.setdefault(self.base, {})[found.position] = found
        target._take_definitions_from(self)
        if not copy:
            self.put(entry, None)
            if target.format.is_free_markdown and self.format.is_free_markdown:
                self._moved_out.append(found)

    def _take_definitions_from(self, origin: Draft) -> None:
        if self.format.is_free_markdown and origin.format.is_free_markdown:
            self._origins[origin.base] = None
            origin._origins[origin.base] = None  # A definition may leave while a use stays.

    # Sections

    def remove_section(self, section: Section, pointer: str = "") -> None:
        found = self._locate_section(section)
        if _has_merge_marker(found):
            name = section.source.name
            raise MemdeckError(
                _("That section holds a merge marker. Finish the merge in {file}.", file=name)
            )
        for entry in found.entries:
            self.put(entry, None)
        line = self.format.clean(pointer).replace("\n", self.base.newline) if pointer else None
        if line and found.heading:
            # Without its heading, the pointer would come to stand under the section above.
            heading = self.base.text[found.heading.start : found.heading.end]
            line = heading + self.base.newline + line
        self._cut_sections[found] = line

    def receive_section(self, section: Section, origin: Draft) -> None:
        if origin is self:
            raise MemdeckError(_("That section is already in {file}.", file=section.source.name))
        found = origin._locate_section(section)
        if found.source.format is self.format:
            text = found.text
            if not (found.source.is_archive or self.base.source.is_archive):
                titles = [inner.title for inner in found.walk()]
                text = rebased(text, found.source.path, self.base.source.path, titles)
            self._sections_in.append(WholeSection(found, text))
            self._take_definitions_from(origin)
            return
        # Another format can take the entries, but nothing that stands between them.
        if not _is_only_entries(found, allow_code=self.format.multiline):
            raise MemdeckError(
                _(
                    "{file} cannot hold all of “{title}” as it is. Choose a file of the same "
                    "kind, or move its entries.",
                    file=self.base.source.name,
                    title=excerpt(found.title),
                )
            )
        for entry in found.entries:
            origin.move(entry, self, copy=True)

    def _locate_section(self, section: Section) -> Section:
        """Find a section that is still as it was seen, so that no unseen line goes with it."""
        found = outline_of(self.base).find(section.headings, section.repeat)
        if found and found.twins >= section.twins and found.text.rstrip() == section.text.rstrip():
            return found
        raise entry_changed(section.title, section.source.name)

    # The whole file

    def create(self, text: str) -> None:
        if self.base.exists:
            raise ConflictError(_("{file} exists already.", file=self.base.source.name))
        self.base = self.base.holding(text)

    def convert(self, encoding: str) -> None:
        if self.base.raw is not None:
            self.base = self.base.holding(convert(self.base.raw, encoding).text, UTF8)

    def rewrite(self, seen: Document, text: str | None) -> None:
        if seen.raw != self.before.raw or (self._cut_sections and text is not None):
            name = seen.source.name
            raise ConflictError(_("{file} has changed. Nothing was written.", file=name))
        if self._cut_sections:  # They go with the file.
            self._cut_sections.clear()
            self._changed.clear()
        self.base = self.base.holding(text)

    def finish(self) -> Document:
        """Return the file with every change made."""
        is_gaining = self._added or self._moved_in or self._sections_in
        if not (self._changed or self._cut_sections or is_gaining):
            return self.base
        self._remove_emptied_introductions()
        pieces = [*self._added_pieces(), *self._moved_pieces()]
        appended = [] if self.format.is_free_markdown else self._to_append(pieces)
        if self._cut_sections:
            after = self.base.holding(cut(self.base, self._changed, self._cut_sections.items()))
            if appended:
                after = after.holding(self.format.rewrite(after, {}, appended))
        elif self._changed or appended:
            after = self.base.holding(self.format.rewrite(self.base, self._changed, appended))
        else:
            after = self.base
        placed = [_relocated(after, p) for p in pieces if self.format.is_free_markdown or p.section]
        written = [*appended, *filter(None, self._changed.values())]
        if placed or self._sections_in:
            text, raws = place(after, [*placed, *self._sections_in])
            after, written = after.holding(text), written + raws
        self._verify(after, written)
        self._verify_sections(after)
        for origin in self._origins:
            after = with_definitions(after, origin)
        return after

    def _verify(self, after: Document, written: list[str]) -> None:
        name = after.source.name
        if written and not set(written) <= {entry.raw for entry in after.entries}:
            raise MemdeckError(_("That would not be one entry in {file}.", file=name))
        if not self.format.is_readable(after) and self.format.is_readable(self.before):
            raise MemdeckError(_("The agent could no longer read {file}.", file=name))

    def _verify_sections(self, after: Document) -> None:
        """Refuse a section that its new neighbours would turn into something else, such as code."""
        if not self._sections_in:
            return
        present = {entry.text for entry in after.entries}
        is_intact = all(entry.text in present for entry in self._staying())
        for arrival in self._sections_in:
            moved = Document(after.source, text=arrival.text).entries
            if not is_intact or any(entry.text not in present for entry in moved):
                raise MemdeckError(
                    _(
                        "“{title}” would be read differently in {file}. Close any open block of "
                        "code first.",
                        title=excerpt(arrival.section.title),
                        file=after.source.name,
                    )
                )

    def _remove_emptied_introductions(self) -> None:
        """Remove each lead-in and heading whose entries have all moved to another file."""
        if not self._moved_out:
            return
        outline, moved = outline_of(self.base), {entry.position for entry in self._moved_out}
        passages = (outline.passage_of(entry) for entry in self._moved_out)
        for passage in {passage.start: passage for passage in passages}.values():
            if passage.lead_in and all(entry.position in moved for entry in passage.members):
                self._changed.setdefault(passage.lead_in.position, None)
        removed = {position for position, raw in self._changed.items() if raw is None}
        left = {outline.section_of(entry) for entry in self._moved_out}
        for section in {step for inner in left for step in outline.path_to(inner)}:
            is_emptied = all(entry.position in removed for entry in section.entries)
            if is_emptied and not (_says_more_than_its_entries(section) or self._gains(section)):
                self._cut_sections.setdefault(section, None)

    def _gains(self, section: Section) -> bool:
        """Tell whether a new entry or a pointer will stand in a section."""
        gaining = [added.section for added in self._added if added.section]
        gaining += (inner for inner, pointer in self._cut_sections.items() if pointer)
        depth = len(section.headings)
        return any(inner.headings[:depth] == section.headings for inner in gaining)

    def _staying(self) -> list[Entry]:
        kept = (entry for entry in self.base.entries if entry.position not in self._changed)
        return [entry for entry in kept if self.format.counts(self.base, entry)]

    def _added_pieces(self) -> Iterator[Piece]:
        """Yield each new entry, unless its file or section has it apart from ASCII case."""
        known: dict[Section | None, set[bytes]] = {}
        for text, section in self._added:
            if section not in known:
                staying = self._staying()
                if section:
                    staying = [entry for entry in staying if entry.headings == section.headings]
                known[section] = {_folded(entry.text) for entry in staying}
            if _folded(text) not in known[section]:
                known[section].add(_folded(text))
                path = outline_of(section.document).path_to(section) if section else ()
                raw = self.format.compose(self.base, text, None).replace("\r\n", "\n")
                under = section if section and section.heading else None
                yield Piece([Member(text, raw)], path=path, section=under)

    def _moved_pieces(self) -> Iterator[Piece]:
        for document, moved in self._moved_in.items():
            by_passage: dict[int, list[Entry]] = defaultdict(list)
            for _position, entry in sorted(moved.items()):
                by_passage[outline_of(document).passage_of(entry).start].append(entry)
            for group in by_passage.values():
                piece = piece_of(document, [(entry, self._member(entry)) for entry in group])
                yield piece._replace(lead_in=self._with_links_from(document.source, piece.lead_in))

    def _member(self, entry: Entry) -> Member:
        """Return a moved entry in this file's format. From Markdown to Markdown it is unchanged."""
        text = self.format.clean(self._with_links_from(entry.source, entry.text))
        if self.format.is_free_markdown and entry.source.format.is_free_markdown:
            return Member(text, self._with_links_from(entry.source, unindented(entry)))
        return Member(text, self.format.compose(self.base, text, entry).replace("\r\n", "\n"))

    def _with_links_from(self, origin: Source, text: str) -> str:
        """Rewrite relative links in text that moves between instruction files.

        An entry of memory keeps its exact words, by which its copies are recognised.
        """
        target = self.base.source
        if origin.is_instructions and target.is_instructions:
            return rebased(text, origin.path, target.path)
        return text

    def _to_append(self, pieces: list[Piece]) -> list[str]:
        """List the entries for a format whose order is their age, without those that it has."""
        known = {entry.text for entry in self._staying()} if pieces else set()
        raws = []
        for member in (m for piece in pieces if not piece.section for m in piece.members):
            if member.text not in known:
                known.add(member.text)
                raws.append(member.raw.replace("\n", self.base.newline))
        return raws


def _relocated(document: Document, piece: Piece) -> Piece:
    """Point a piece at its section in the file as it is now. One that has gone is made again."""
    if section := piece.section:
        return piece._replace(section=outline_of(document).find(section.headings, section.repeat))
    return piece


def _has_merge_marker(section: Section) -> bool:
    blocks = (block for inner in section.walk() for block in inner.blocks)
    return any(b.shape is Shape.SEPARATOR and conflicts.MARKER.match(b.text) for b in blocks)


def _says_more_than_its_entries(section: Section) -> bool:
    """Say whether it holds a comment, a merge marker, or a heading with nothing under it."""
    for inner in section.walk():
        is_bare = not inner.children and not inner.own_entries
        if (
            is_bare
            or inner.opening_comment
            or any(block.shape is Shape.COMMENT for block in inner.blocks)
        ):
            return True
    return _has_merge_marker(section)


def _is_only_entries(section: Section, *, allow_code: bool) -> bool:
    blocks = [block for inner in section.walk() for block in inner.blocks]
    if any(block.shape in (Shape.COMMENT, Shape.TABLE_HEAD) for block in blocks):
        return False
    if not allow_code and any(block.shape is Shape.FENCE for block in blocks):
        return False
    # A line format has lines that are no blocks at all.
    text, headings = section.document.text, filter(None, (s.heading for s in section.walk()))
    covered = sum(len("".join(text[b.start : b.end].split())) for b in (*blocks, *headings))
    return covered == len("".join(section.text.split()))


def _folded(text: str) -> bytes:
    return text.encode(errors="surrogatepass").lower()
