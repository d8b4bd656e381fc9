"""What a text is about: its words reduced to weighted units of meaning."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from memdeck.text.similarity.lexicon import FILLER, MEANINGS, NOT, PHRASE_STARTS, segment
from memdeck.text.similarity.normal import normalise
from memdeck.text.terms import HAN, stem

# Only the start of a longer text is analysed.
LONGEST = 1500
ARTICLES = frozenset({"the", "a", "an"})
BREAKS = frozenset(",;.!?:()。—")

_LETTERS = rf"[^\W{HAN}]+"
_TOKEN = re.compile(
    rf"([{HAN}]+)|((?:--?|[.~]{{0,2}}/|\.(?<!\w\.))?{_LETTERS}(?:(?:[-./@']|[:,](?=\d)(?<=\d.)){_LETTERS})*"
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


def is_negated(words: Sequence[str]) -> bool:
    """Whether `words` hold a negation."""
    return any(unit == NOT for word in _join_phrases(words) for unit, _ in units_of(word))


def read(words: Sequence[str]) -> list[tuple[str, float, bool]]:
    """Each unit in `words`, with its weight and whether a negation governs it."""
    found: list[tuple[str, float, bool]] = []
    clause, negation, denied = 0, 0, False
    for word in [*_join_phrases(words), "."]:
        # A colon passes on a bare negation, as in `Never: …`, and ends one that has its object.
        if word in _ENDS_NEGATION or (word == ":" and denied and negation < len(found)):
            if denied and negation == len(found):
                # With nothing after it, it denies what came before: `sed -i is not allowed`.
                found[clause:] = [(unit, weight, True) for unit, weight, _ in found[clause:]]
            clause, denied = len(found), False
            continue
        for unit, weight in units_of(word):
            if unit == NOT:
                negation, denied = len(found), not denied
            else:
                found.append((unit, weight, denied))
    return found


def _join_phrases(words: Sequence[str]) -> list[str]:
    joined: list[str] = []
    start = ""
    for word in words:
        root = _stem(word)
        if start in PHRASE_STARTS and (phrase := f"{start}_{root}") in MEANINGS:
            joined[-1], start = phrase, ""
        else:
            joined.append(word)
            start = root
    if "over" in joined and ("prefer" in joined or "prefers" in joined):
        joined[joined.index("over")] = NOT
    return joined


_stem = lru_cache(maxsize=8192)(stem)


@lru_cache(maxsize=8192)
def units_of(word: str) -> tuple[tuple[str, float], ...]:
    """The weighted units of one word: none for filler, two for `30s` or `force-push`."""
    if word.endswith("n't"):
        return ((NOT, 0),)
    word = word.removesuffix("'s")
    meaning = MEANINGS.get(word.replace("-", "_"), MEANINGS.get(stem(word)))
    if meaning is not None:
        return () if meaning == FILLER else ((meaning, 1),)
    if quantity := _QUANTITY.fullmatch(word):
        number, suffix = quantity.groups()
        return ((number.replace(",", ""), 1), *(units_of(suffix) if suffix else ()))
    if len(word) < 2:
        # A Chinese word that the vocabulary lacks is about two characters long.
        return ((word, 0.5),) if word.isalnum() else ()
    head, _, tail = word.partition("-")
    if head.isalpha() and tail.isalpha():
        return units_of(head) + units_of(tail)
    return ((stem(word), 1),)
