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
    SKILLS = "skills"
    """With commands and subagents: the descriptions that are listed in every chat."""


class PartCost(NamedTuple):
    kind: PartKind
    tokens: int
    files: dict[Path, int]
    """The tokens of each file, costliest first."""


class ItemCost(NamedTuple):
    item: Section | Entry
    tokens: int


def by_part(view: View, agent: str, tokenizer: Tokenizer) -> list[PartCost]:
    """Return the cost of each kind of text that an agent receives, costliest first."""
    load = view.loads[agent]
    tokens = {path: tokenizer.count(text) for path, text in load.texts_by_file().items()}
    by_kind: dict[PartKind, dict[Path, int]] = defaultdict(dict)
    for path in sorted(tokens, key=tokens.__getitem__, reverse=True):
        by_kind[kind_of(view, path)][path] = tokens[path]
    parts = [PartCost(kind, sum(files.values()), files) for kind, files in by_kind.items()]
    parts.sort(key=lambda part: part.tokens, reverse=True)
    if parts:
        # The line ends between files go to the largest part, so that the parts add up.
        between_files = tokenizer.count(load.full) - sum(tokens.values())
        parts[0] = parts[0]._replace(tokens=parts[0].tokens + between_files)
    return parts


def kind_of(view: View, path: Path) -> PartKind:
    """Return the kind of text that a file adds to a prompt."""
    document = view.snapshot.by_path.get(path)
    if document is None or not document.source.is_instructions:
        return PartKind.MEMORY
    return PartKind.SKILLS if document.source.is_listed else PartKind.INSTRUCTIONS


def costliest(view: View, agent: str, tokenizer: Tokenizer) -> Sequence[ItemCost]:
    """Return the sections and loose entries that an agent receives, costliest first."""
    costs = []
    for document, verdicts in view.loads[agent].verdicts.items():
        if not document.source.is_listed and any(v.fate.is_received for v in verdicts):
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
