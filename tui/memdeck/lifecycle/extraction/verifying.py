"""Check a model's findings against what it was sent. Its answer is untrusted input."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memdeck.lifecycle.extraction.batches import CUT, Item
from memdeck.lifecycle.findings import KINDS, SCOPES, Finding, Kind
from memdeck.model.answers import is_fit_to_keep
from memdeck.text.terms import narrow

_TEXT_CHARS = 500
# Anything shorter than "use pnpm", or than three Chinese characters, is in almost every chat.
_LEAST_QUOTED_WORDS = 2
_LEAST_QUOTED_BYTES = 7
_PLAIN_QUOTES = str.maketrans("“”‘’", "\"\"''")
_WORD_OR_MARK = re.compile(r"&lt;|[0-9A-Za-z０-９Ａ-Ｚａ-ｚ]+|\S")


class _Words(NamedTuple):
    """A text as whole words, single marks and single Chinese characters.

    Models tidy spacing, case, width and quotation marks as they copy, so those are left out.
    """

    text: str
    plain: list[str]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str) -> "_Words":
        plain, spans = [], []
        for match in _WORD_OR_MARK.finditer(text):
            word = narrow(match[0]).translate(_PLAIN_QUOTES).casefold().replace("&lt;", "<")
            # One character may stand for several marks, as … does.
            for piece in _WORD_OR_MARK.findall(word):
                plain.append(piece)
                spans.append(match.span())
        return cls(text, plain, spans)

    def find(self, wanted: list[str]) -> str | None:
        """Return the part of the text that consists of these words, as the text spells it."""
        for start, word in enumerate(self.plain):
            end = start + len(wanted)
            if word == wanted[0] and self.plain[start:end] == wanted:
                return self.text[self.spans[start][0] : self.spans[end - 1][1]]
        return None


def verified(answer: Sequence[object], items: Sequence[Item]) -> Iterator[tuple[Item, Finding]]:
    """Yield each finding whose quotation is really in an item, with that item."""
    persons_first = sorted(items, key=lambda item: item.by_tool)
    sent = [(item, _Words.of(part)) for item in persons_first for part in item.text.split(CUT)]
    for found in answer:
        match found:
            case {"text": str(text), "quote": str(quote), **details}:
                if source := _source_of(quote, sent):
                    item, evidence = source
                    if finding := _finding(text, evidence, details, by_tool=item.by_tool):
                        yield item, finding


def _finding(
    text: str, evidence: str, details: Mapping[object, object], *, by_tool: bool
) -> Finding | None:
    """Return a model's finding with defaults for its unknown values, or None if it is refused."""
    text = " ".join(text.split())
    if len(text) > _TEXT_CHARS or not is_fit_to_keep(text):
        return None
    kind = str(details["kind"]) if details.get("kind") in KINDS else Kind.PATTERN
    scope = str(details["scope"]) if details.get("scope") in SCOPES else "project"
    if by_tool:
        # A tool's output can tell about the project, but never about the person.
        if kind in (Kind.PREFERENCE, Kind.CORRECTION):
            return None
        scope = "project"
    return Finding(kind, text, evidence, scope=scope, sure=details.get("sure") is True)


def _source_of(quote: str, sent: Sequence[tuple[Item, _Words]]) -> tuple[Item, str] | None:
    """Return the item that holds a quotation, and the quotation as that item spells it."""
    wanted = _Words.of(quote).plain
    words = [word for word in wanted if word.isalnum()]
    size = len("".join(words).encode())
    if len(words) < _LEAST_QUOTED_WORDS or size < _LEAST_QUOTED_BYTES:
        return None
    for item, text in sent:
        if quoted := text.find(wanted):
            return item, quoted
    return None
