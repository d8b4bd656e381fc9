"""What the start of a chat is made of today: by kind of text, by file and by section."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from memdeck.base.pacing import paced
from memdeck.project.view import View
from memdeck.store.document import Document, Entry
from memdeck.store.outline import Section, outline_of
from memdeck.text.tokens import Tokenizer


class PartKind(StrEnum):
    INSTRUCTIONS = "instructions"
    MEMORY = "memory"


class PartCost(NamedTuple):
    kind: PartKind
    files: dict[Path, int]
    """The tokens of each file, costliest first."""

    @property
    def tokens(self) -> int:
        return sum(self.files.values())


class ItemCost(NamedTuple):
    item: Section | Entry
    tokens: int


def by_part(view: View, agent: str, tokenizer: Tokenizer) -> list[PartCost]:
    """Return the cost of each kind of text that an agent receives, costliest first."""
    texts = view.loads[agent].texts_by_file()
    tokens = {path: tokenizer.count(text) for path, text in texts.items()}
    by_kind: dict[PartKind, dict[Path, int]] = defaultdict(dict)
    for path in sorted(tokens, key=tokens.__getitem__, reverse=True):
        document = view.snapshot.by_path.get(path)
        is_instructions = document is not None and document.source.is_instructions
        by_kind[PartKind.INSTRUCTIONS if is_instructions else PartKind.MEMORY][path] = tokens[path]
    parts = [PartCost(kind, files) for kind, files in by_kind.items()]
    return sorted(parts, key=lambda part: part.tokens, reverse=True)


def costliest(view: View, agent: str, tokenizer: Tokenizer) -> Sequence[ItemCost]:
    """Return the sections and loose entries that an agent receives, costliest first."""
    costs = []
    for document, verdicts in view.loads[agent].verdicts.items():
        if any(verdict.fate.is_received for verdict in verdicts):
            for item in paced(_main_items(document)):
                entries = item.entries if isinstance(item, Section) else (item,)
                if any(verdicts[entry.position].fate.is_received for entry in entries):
                    costs.append(ItemCost(item, tokenizer.count(item.text)))
    return sorted(costs, key=lambda cost: cost.tokens, reverse=True)


def _main_items(document: Document) -> Iterator[Section | Entry]:
    """Yield a file's main sections, and the entries above them. A lone title is no section."""
    section = outline_of(document).root
    yield from section.own_entries
    while len(section.children) == 1:
        section = section.children[0]
        yield from section.own_entries
    yield from section.children
