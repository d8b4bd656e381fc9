"""A file's structure: its sections, and the passages that its entries form."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Final, NamedTuple

from memdeck.store.blocks import Block, Shape
from memdeck.store.document import Document, Entry, Source
from memdeck.text.digest import digest

if TYPE_CHECKING:
    from memdeck.text.tokens import Tokenizer

_BOLD_LABEL = re.compile(r"(\*\*|__)[^*_\n]{1,80}\1")
_PROHIBITION = re.compile(
    r"\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited)\b|不要|不得|不许|禁止|严禁|切勿|避免",
    re.IGNORECASE,
)


class Section:
    """A heading and all that stands under it, subsections included. It is compared by identity.

    An outline's root is a section too. It has level 0 and no heading, and spans the file.
    """

    def __init__(
        self,
        document: Document,
        heading: Block | None,
        parent: Section | None,
        opening_comment: Block | None = None,
    ) -> None:
        self.document: Final = document
        self.heading: Final = heading
        self.parent: Final = parent
        self.title: Final = heading.text if heading else ""
        self.level: Final = heading.level if heading else 0
        self.line: Final = heading.line if heading else 1
        self.headings: Final[tuple[str, ...]] = (*parent.headings, self.title) if parent else ()
        """The titles from the outermost section down to this one."""
        self.opening_comment: Final = opening_comment
        """A comment right above its heading, such as the marker of a generated section."""
        first = opening_comment or heading
        self.start: Final = first.start if first else 0
        self.end = len(document.text)
        """Where the next section of this level or a higher one starts."""
        self.children: list[Section] = []
        self.blocks: list[Block] = []
        """The blocks between its heading and its first subsection."""
        self.repeat = 0
        """How many earlier sections of the file have the same headings."""
        self.twins = 0
        """How many other sections of the file have the same headings."""

    def __repr__(self) -> str:
        return f"<Section {self.place} {self.title!r}>"

    @property
    def source(self) -> Source:
        return self.document.source

    @property
    def id(self) -> str:
        """The id depends on the headings and on how many sections share them, not on the text."""
        return digest("section", self.source.address, self.repeat, self.twins, *self.headings)

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def text(self) -> str:
        """The section as it is written, with its heading and the blank lines after it."""
        return self.document.text[self.start : self.end]

    @property
    def last_line(self) -> int:
        start = self.heading.start if self.heading else 0
        return self.line + self.document.text[start : self.end].rstrip().count("\n")

    def tokens(self, tokenizer: Tokenizer) -> int:
        """Count what the section costs an agent that reads all of it."""
        return tokenizer.count(self.text)

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Its entries, and those of its subsections."""
        return self._entries_before(self.end)

    @property
    def own_entries(self) -> tuple[Entry, ...]:
        return self._entries_before(self.children[0].start if self.children else self.end)

    def _entries_before(self, end: int) -> tuple[Entry, ...]:
        entries = self.document.entries
        first = bisect_left(entries, self.start, key=_start_of)
        return entries[first : bisect_left(entries, end, key=_start_of)]

    @cached_property
    def passages(self) -> list[Passage]:
        """Its own entries, grouped."""
        return list(_passages(self))

    def walk(self) -> Iterator[Section]:
        """Yield this section and all below it, in the file's order."""
        yield self
        for child in self.children:
            yield from child.walk()


class Passage(NamedTuple):
    """A list, a table or one other block, with the paragraph that introduces it."""

    lead_in: Entry | None
    table_head: Block | None
    members: tuple[Entry, ...]
    """The items, the rows, or the one block."""

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.lead_in, *self.members) if self.lead_in else self.members

    @property
    def shape(self) -> Shape:
        return self.members[0].shape

    @property
    def start(self) -> int:
        return (self.lead_in or self.table_head or self.members[0]).start

    @property
    def end(self) -> int:
        return self.members[-1].end


def outline_of(document: Document) -> Outline:
    """Return a document's outline, which is the same object each time."""
    return document.derived(Outline)


class Outline:
    """The tree of a document's sections. `outline_of` gives it."""

    def __init__(self, document: Document) -> None:
        self.root: Final = Section(document, None, None)
        self.sections: Final[list[Section]] = []
        """Every section but the root, in the file's order."""
        current = self.root
        for block in document.blocks:
            if block.shape is Shape.HEADING:
                comment = current.blocks.pop() if _ends_in_opening_comment(current, block) else None
                while current.parent and current.level >= block.level:
                    current.end = (comment or block).start
                    current = current.parent
                section = Section(document, block, current, comment)
                current.children.append(section)
                self.sections.append(section)
                current = section
            else:
                current.blocks.append(block)
        self._by_headings: dict[tuple[tuple[str, ...], int], Section] = {((), 0): self.root}
        counts = Counter[tuple[str, ...]]()
        for section in self.sections:
            section.repeat = counts[section.headings]
            counts[section.headings] += 1
            self._by_headings[section.headings, section.repeat] = section
        for section in self.sections:
            section.twins = counts[section.headings] - 1

    @cached_property
    def top(self) -> Section:
        """The section that stands for the whole file: its title, if it has one, or else the root.

        A title is a first-level heading with every entry and every other heading under it. It
        names the file, so it does not qualify the rules below it, unless it is a prohibition.
        """
        sections = self.root.children
        has_title = len(sections) == 1 and sections[0].level == 1 and not self.root.own_entries
        is_name = has_title and not _PROHIBITION.search(sections[0].title)
        return sections[0] if is_name else self.root

    def find(self, headings: tuple[str, ...], repeat: int = 0) -> Section | None:
        return self._by_headings.get((headings, repeat))

    def path_to(self, section: Section) -> list[Section]:
        """List the sections that lead down to one, with it, and without the file's title."""
        path = []
        while section.parent and section is not self.top:
            path.append(section)
            section = section.parent
        return path[::-1]

    def section_of(self, entry: Entry) -> Section:
        """Return the innermost section that holds an entry."""
        count = bisect_right(self.sections, entry.start, key=_start_of)
        return self.sections[count - 1] if count else self.root

    def passage_of(self, entry: Entry) -> Passage:
        passages = self.section_of(entry).passages
        return passages[bisect_right(passages, entry.start, key=_start_of) - 1]


def is_lead_in(block: Block | Entry) -> bool:
    """Say whether a paragraph announces what follows: it ends in a colon, or is a bold label."""
    if block.shape is not Shape.PARAGRAPH:
        return False
    return block.text.rstrip("*_").endswith((":", "：")) or bool(_BOLD_LABEL.fullmatch(block.text))


def _ends_in_opening_comment(section: Section, next_heading: Block) -> bool:
    """Tell whether a section's last block is a comment that belongs to the next heading.

    Such a comment touches that heading, and a blank line separates it from the block above.
    """
    blocks = [section.heading, *section.blocks[-2:]]
    if len(blocks) < 2:
        return False
    above, last = blocks[-2:]
    if above is None or last is None or last.shape is not Shape.COMMENT:
        return False
    text = section.document.text
    touches_heading = text.count("\n", last.end, next_heading.start) == 1
    return touches_heading and text.count("\n", above.end, last.start) > 1


def _passages(section: Section) -> Iterator[Passage]:
    waiting: Entry | None = None  # A lead-in, until the next block shows what it introduces.
    for head, members in _runs(section):
        if is_lead_in(members[0]):
            if waiting:
                yield Passage(None, None, (waiting,))
            waiting = members[0]
        else:
            yield Passage(waiting, head, tuple(members))
            waiting = None
    if waiting:
        yield Passage(None, None, (waiting,))


def _runs(section: Section) -> list[tuple[Block | None, list[Entry]]]:
    """Group a section's own entries into lists, tables with their heads, and single blocks."""
    entries = {entry.start: entry for entry in section.own_entries}
    runs: list[tuple[Block | None, list[Entry]]] = []
    previous: Block | None = None
    for block in section.blocks:
        if entry := entries.get(block.start):
            is_member = block.shape in (Shape.ITEM, Shape.TABLE)
            if is_member and previous and previous.shape is block.shape:
                runs[-1][1].append(entry)
            elif previous and previous.shape is Shape.TABLE_HEAD and block.shape is Shape.TABLE:
                runs.append((previous, [entry]))
            else:
                runs.append((None, [entry]))
        previous = block
    return runs


def _start_of(item: Entry | Section | Passage) -> int:
    return item.start
