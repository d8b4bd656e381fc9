"""Phrase matching that is cheap to import.

A hook loads this package on every prompt, and the cues would take far longer to compile as regular
expressions than to match. So text is reduced to a *key*, and a phrase is a substring of that key.

Phrases are separated by commas or line ends, and written like this:

    i/we never      "i never" or "we never"
    i really/ like  an empty alternative makes the word optional
    so/and_then     an underscore is a space within one alternative
    | never         a bar is the start or end of a clause
    if * will       a star is a gap of any length

Case and apostrophes are ignored. English matches whole words; Chinese matches anywhere.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import product

EDGE = " | "

# An identifier is one token, so that `always_on` and `never.py` are not cues.
TOKEN = re.compile(r"[a-z0-9]+(?:[._/-]+[a-z0-9]+)*(?:\+\+|#)?|->|[^\s|]")

_CONNECTIVES = frozenset({"and", "but", "so", "also", "just", "please", "pls", "then", "oh", "ok"})


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"


def has_han(text: str) -> bool:
    return not text.isascii() and any(map(is_han, text))


def tokens_of(text: str) -> list[str]:
    """Lower-case words, single Chinese characters and punctuation marks."""
    return TOKEN.findall(text.lower().replace("'", "").replace("’", ""))


def key_of(clause: str) -> str:
    """The form of a clause that phrases are matched against. Keys can be concatenated."""
    parts = [EDGE]
    opening = True
    for token in tokens_of(clause):
        parts.append(f" {token} " if token.isascii() else token)
        # "and never ..." opens with "never" as much as with "and".
        opening = opening and token in _CONNECTIVES
        if opening:
            parts.append(EDGE)
    return "".join([*parts, EDGE])


def _spaced(word: str) -> str:
    return f" {word.replace('_', '  ')} " if word and word.isascii() else word


@cache
def _choices(slot: str) -> list[str]:
    return [_spaced(word) for word in slot.split("/")]


def _spellings(phrase: str) -> Iterable[str]:
    slots = phrase.split()
    return _choices(phrase) if slots == [phrase] else map("".join, product(*map(_choices, slots)))


def entries(listing: str) -> list[str]:
    """The items of a list that is separated by commas or line ends."""
    return [entry for item in listing.replace("\n", ",").split(",") if (entry := item.strip())]


class Phrases:
    """A set of phrases, less the longer wordings in which they mean something else."""

    def __init__(self, listing: str, *, unless: str = "") -> None:
        self._listing = listing
        self._unless = unless

    def found_in(self, key: str) -> bool:
        if not self._matches(key):
            return False
        for exception in self._exceptions:
            key = key.replace(exception, " ~ ")
        return self._matches(key)

    def removed_from(self, key: str) -> str:
        for spelling in sorted(filter(key.__contains__, self._plain), key=len, reverse=True):
            key = key.replace(spelling, EDGE)
        return key

    def _matches(self, key: str) -> bool:
        return any(map(key.__contains__, self._plain)) or any(
            _in_order(key, parts) for parts in self._gapped
        )

    @cached_property
    def _plain(self) -> list[str]:
        phrases = [phrase for phrase in entries(self._listing) if "*" not in phrase]
        return [spelling for phrase in phrases for spelling in _spellings(phrase)]

    @cached_property
    def _gapped(self) -> list[list[list[str]]]:
        phrases = [phrase for phrase in entries(self._listing) if "*" in phrase]
        return [[list(_spellings(part)) for part in phrase.split("*")] for phrase in phrases]

    @cached_property
    def _exceptions(self) -> list[str]:
        return [spelling for phrase in entries(self._unless) for spelling in _spellings(phrase)]


def _in_order(key: str, parts: list[list[str]]) -> bool:
    position = 0
    for spellings in parts:
        ends = [at + len(each) for each in spellings if (at := key.find(each, position)) >= 0]
        if not ends:
            return False
        position = min(ends)
    return True
