"""The vocabulary as look-up tables, and the cutting of Chinese into words."""

import re
from collections.abc import Iterator

from memdeck.text.similarity import vocabulary
from memdeck.text.terms import STOP_WORDS, stem

NOT = "not"
FILLER = ""


def _entries(table: str) -> list[list[str]]:
    return [entry.split() for entry in re.split(r"[|\n]", table.strip())]


def _meanings() -> dict[str, str]:
    meanings = dict.fromkeys([*STOP_WORDS, *vocabulary.FILLER.split()], FILLER)
    for table in (vocabulary.SYNONYMS, vocabulary.RIVALS, vocabulary.NUMBERS):
        meanings |= {word: entry[0] for entry in _entries(table) for word in entry}
    meanings |= dict.fromkeys(vocabulary.NEGATIONS.split(), NOT)
    # A listed word keeps its own meaning even when it is also the stem of another.
    stems = {"_".join(map(stem, word.split("_"))): meaning for word, meaning in meanings.items()}
    return stems | meanings


MEANINGS = _meanings()
CONCEPTS = frozenset(MEANINGS.values())
FAMILIES = {
    entry[0]: family
    for family, paragraph in enumerate(vocabulary.RIVALS.split("\n\n"))
    for entry in _entries(paragraph)
}
PHRASE_STARTS = frozenset(word.partition("_")[0] for word in MEANINGS if "_" in word)


def _lengths() -> dict[str, list[int]]:
    lengths: dict[str, set[int]] = {}
    for word in MEANINGS:
        if len(word) > 1 and not word.isascii():
            lengths.setdefault(word[:2], set()).add(len(word))
    return {start: sorted(found, reverse=True) for start, found in lengths.items()}


_LENGTHS = _lengths()


def segment(run: str) -> Iterator[str]:
    """The longest known words of a run of Chinese, and single characters between them."""
    at = 0
    while at < len(run):
        word = run[at]
        for length in _LENGTHS.get(run[at : at + 2], ()):
            if run[at : at + length] in MEANINGS:
                word = run[at : at + length]
                break
        yield word
        at += len(word)
