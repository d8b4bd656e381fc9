"""An entry in its place. A label, a field or a code block means little without its context."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memdeck.store.document import Document, Entry, Role, Shape
from memdeck.store.links import without_targets
from memdeck.text.terms import terms

_TERMS_TO_STAND_ALONE = 10
_ENOUGH_CHARS = 200
_LABEL = re.compile(r".*[:：][*_]{0,2}|(\*\*|__)[^*_]{1,40}\1")
_FIELD = re.compile(r"(\*\*|__)[^*_]{1,40}(?:\1[:：]|[:：]\1)")


class Fact(NamedTuple):
    entry: Entry
    label: str
    """The one that introduces it, if any."""

    @property
    def context(self) -> tuple[str, str]:
        return self.entry.heading, self.label

    @property
    def stands_alone(self) -> bool:
        """Whether it says the same wherever it is put."""
        entry = self.entry
        if entry.shape is Shape.FENCE:
            return entry.text.count("\n") > 3
        is_bare = not (entry.heading or self.label or _FIELD.match(entry.text))
        if is_bare and entry.source.role is not Role.TOPIC:
            return True
        words = re.sub("`[^`]*`", " x1 ", entry.text[: 2 * _ENOUGH_CHARS])
        return len(terms(words)) >= _TERMS_TO_STAND_ALONE


def facts_in(document: Document) -> Iterator[Fact]:
    """Its entries, less labels and bare lists of links."""
    label, heading = "", ""
    for entry in document.entries:
        text = entry.text
        if entry.heading != heading or entry.shape is Shape.PARAGRAPH:
            label, heading = "", entry.heading
        if (
            len(text) < _ENOUGH_CHARS
            and _LABEL.fullmatch(text)
            and (entry.shape is not Shape.ITEM or text.rstrip("*_")[-1:] in ":：")
        ):
            label = text
        elif "]" not in text or len(terms(without_targets(text))) > 2:
            yield Fact(entry, label)
