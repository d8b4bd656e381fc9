"""What a text is about: its words reduced to weighted units of meaning."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from memdeck.text.similarity.lexicon import FILLER, MEANINGS, NOT, PHRASE_STARTS, segment
from memdeck.text.similarity.normal import normalise
from memdeck.text.terms import HAN, stem

# Only the start of a longer text is analysed.
LONGEST = 1500
BREAKS = frozenset(",;.!?:()。—")

_LETTERS = rf"[^\W{HAN}]+"
_TOKEN = re.compile(
    rf"([{HAN}]+)|((?:--?|\.(?<!\w\.)|[~/]+)?{_LETTERS}(?:(?:[-./@']|[:,](?=\d)(?<=\d.)){_LETTERS})*"
    r"[+#]*|[^\s`\"“”])"
)
_QUANTITY = re.compile(r"v?(\d+(?:[-.:,/]\d+)*)([a-z]{0,7})")
_ENDS_NEGATION = BREAKS - {":"} | {"but", "because", "so", "但", "但是", "因为"}


@dataclass(frozen=True, slots=True)
class Profile:
    """A text, analysed once."""

    normal: str
    words: tuple[str, ...]  # as written, punctuation included
    units: dict[str, float]  # with their weights, in order of appearance
    denied: frozenset[str]  # the units that only ever appear under a negation
    weight: float

    def weigh(self, units: Iterable[str]) -> float:
        """The weight of some of this text's units."""
        return sum(map(self.units.__getitem__, units))


def analyse(text: str) -> Profile:
    """The profile of `text`."""
    normal = normalise(text)
    words: list[str] = []
    for run, word in _TOKEN.findall(normal[:LONGEST].replace("’", "'")):
        if run:
            words += segment(run)
        else:
            words.append(word)
    units: dict[str, float] = {}
    affirmed: set[str] = set()
    for unit, weight, denied in read(words):
        units[unit] = weight
        if not denied:
            affirmed.add(unit)
    return Profile(
        normal, tuple(words), units, frozenset(units.keys() - affirmed), sum(units.values())
    )


_remembered = lru_cache(maxsize=1024)(analyse)


def profile(text: str) -> Profile:
    """The profile of `text`, remembered unless the text is too long to keep."""
    return _remembered(text) if len(text) <= LONGEST else analyse(text)


def is_number(unit: str) -> bool:
    """Whether a unit is a count, a version, a date or a time."""
    return unit[0].isdigit() and unit[-1].isdigit()


def read(words: Iterable[str]) -> Iterator[tuple[str, float, bool]]:
    """Each unit in `words`, with its weight and whether a negation governs it."""
    denied = False
    for word in _join_phrases(words):
        if word in _ENDS_NEGATION:
            denied = False
            continue
        for unit, weight in _units(word):
            if unit == NOT:
                denied = not denied
            else:
                yield unit, weight, denied


def _join_phrases(words: Iterable[str]) -> list[str]:
    joined = [""]
    for word in words:
        start = _stem(joined[-1])
        if start in PHRASE_STARTS and (phrase := f"{start}_{_stem(word)}") in MEANINGS:
            joined[-1] = phrase
        else:
            joined.append(word)
    return joined[1:]


_stem = lru_cache(maxsize=8192)(stem)


@lru_cache(maxsize=8192)
def _units(word: str) -> tuple[tuple[str, float], ...]:
    if word.endswith("n't"):
        return ((NOT, 0),)
    word = word.removesuffix("'s")
    meaning = MEANINGS.get(word.replace("-", "_"), MEANINGS.get(stem(word)))
    if meaning is not None:
        return () if meaning == FILLER else ((meaning, 1),)
    if quantity := _QUANTITY.fullmatch(word):
        number, suffix = quantity.groups()
        return ((number.replace(",", ""), 1), *(_units(suffix) if suffix else ()))
    if len(word) < 2:
        # A Chinese word that the vocabulary lacks is about two characters long.
        return ((word, 0.5),) if word.isalnum() else ()
    head, _, tail = word.partition("-")
    if head.isalpha() and tail.isalpha():
        return _units(head) + _units(tail)
    return ((stem(word), 1),)
