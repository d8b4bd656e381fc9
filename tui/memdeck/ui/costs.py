"""What an entry, a section or a file costs. The whole screen takes its figures from here."""

from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from memdeck.base.pacing import paced
from memdeck.store.document import Document, Entry
from memdeck.store.outline import Section, outline_of
from memdeck.text.tokens import Tokenizer, estimate

_ENTRIES_KEPT = 2048
COUNTED_AT_ONCE = 5000
"""The most characters that are counted while a key waits. The background counts longer texts."""


class Cost(NamedTuple):
    chars: int = 0
    tokens: int = 0
    is_exact: bool = True

    @property
    def figure(self) -> str:
        return f"{self.tokens:,}" if self.is_exact else f"≈{self.tokens:,}"

    def plus(self, other: "Cost") -> "Cost":
        is_exact = self.is_exact and other.is_exact
        return Cost(self.chars + other.chars, self.tokens + other.tokens, is_exact)


class Costs:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._known: WeakKeyDictionary[Document | Section, Cost] = WeakKeyDictionary()
        self._listed: dict[str, Cost] = {}
        self._count_short = lru_cache(maxsize=_ENTRIES_KEPT)(tokenizer.count)
        self._long_entries: dict[int, Cost] = {}
        """By the hash of the text, since an entry cannot be a weak key."""

    def of(self, item: Entry | Section | Document) -> Cost:
        """Return the exact cost if that is known or quick to count, and otherwise an estimate."""
        if isinstance(item, Entry):
            return self._long_entries.get(hash(item.text)) or self._measure(item.text)
        if isinstance(item, Document) and is_unread(item):
            return Cost(len(item.text), estimate(item.text), is_exact=False)
        cost = self._known.get(item)
        if cost is None or (not cost.is_exact and self._is_quick(cost.chars)):
            cost = self._known[item] = self._measure(_text_of(item))
        return cost

    def of_listed(self, text: str) -> Cost:
        """Return the cost of a skill's text in a listing. Each frame sums many, so it is kept."""
        cost = self._listed.get(text)
        if cost is None or (not cost.is_exact and self._is_quick(cost.chars)):
            cost = self._listed[text] = self._measure(text)
        return cost

    def count(self, document: Document) -> None:
        """Count a file, its sections and its long entries exactly, however long that takes."""
        items: list[Document | Section] = [document, *outline_of(document).sections]
        for item in paced(items):
            if not self._known.get(item, Cost(is_exact=False)).is_exact:
                text = _text_of(item)
                self._known[item] = Cost(len(text), self._tokenizer.count(text))
        for text in (entry.text for entry in document.entries):
            if len(text) > COUNTED_AT_ONCE and hash(text) not in self._long_entries:
                self._long_entries[hash(text)] = Cost(len(text), self._tokenizer.count(text))

    def _is_quick(self, chars: int) -> bool:
        return self._tokenizer.ready and chars <= COUNTED_AT_ONCE

    def _measure(self, text: str) -> Cost:
        if not text or self._is_quick(len(text)):
            return Cost(len(text), self._count_short(text))
        return Cost(len(text), estimate(text), is_exact=False)


def is_unread(document: Document) -> bool:
    """Say whether a file is too long to parse for a frame, and the background has yet to."""
    is_long = len(document.text) > COUNTED_AT_ONCE and not document.source.is_listed
    return is_long and not document.is_parsed


def _text_of(item: Document | Section) -> str:
    if isinstance(item, Section) or item.source.format.is_free_markdown:
        return item.text
    # The agent sends only the entries of such a file, without their metadata.
    return "".join(f"{entry.text}\n" for entry in item.entries)
