"""The entry most related to one text."""

import heapq
import re
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from memdeck.text.similarity.contrast import are_bare_rivals, overlap
from memdeck.text.similarity.normal import normalise
from memdeck.text.similarity.profile import LONGEST, profile
from memdeck.text.similarity.relation import Relation, compare
from memdeck.text.terms import HAN, narrow

Item = TypeVar("Item")

# Lower is closer. A text that is already covered matters most to someone about to add it.
_RANKS = {
    Relation.DUPLICATE: 1,
    Relation.LESS: 2,
    Relation.MORE: 3,
    Relation.CONFLICT: 4,
    Relation.SIMILAR: 4,
}
_READ_ALL_UP_TO = 400
_SHORTLIST = 40
_PROBES = 8
_SAMPLE = 100
_PROBE = re.compile(rf"[{HAN}]{{2}}|[^\W{HAN}]+")
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]")


def closest(text: str, others: Sequence[str]) -> tuple[int, Relation] | None:
    """The index of the most related of `others` and how `text` stands to it, if any is related."""
    new = profile(text)
    indexes = range(len(others)) if len(others) <= _READ_ALL_UP_TO else _shortlist(text, others)
    scored = []
    for index in indexes:
        old = profile(others[index])
        if old.normal == new.normal:
            return index, Relation.SAME
        nested = new.units.keys() <= old.units.keys() or old.units.keys() <= new.units.keys()
        if (score := overlap(new, old)) or are_bare_rivals(new, old):
            scored.append((nested, score, -index))
    verdicts = [
        (-index, compare(new, profile(others[-index])))
        for _, _, index in heapq.nlargest(_SHORTLIST, scored)
    ]
    related = [verdict for verdict in verdicts if verdict[1] is not Relation.UNRELATED]
    return min(related, key=lambda verdict: _RANKS[verdict[1]], default=None)


def _shortlist(text: str, others: Sequence[str]) -> list[int]:
    """The entries that hold most of the text's rarer words. Substring search needs no analysis."""
    folded = [_fold(other[:LONGEST]) for other in others]
    sample = "\n".join(folded[:: len(folded) // _SAMPLE])
    normal = normalise(text)
    words = list(dict.fromkeys(_PROBE.findall(normal[:LONGEST]))) or [normal[:1]]
    hits = [0] * len(others)
    for probe in heapq.nsmallest(_PROBES, words[:100], key=sample.count):
        for index in [index for index, other in enumerate(folded) if probe in other]:
            hits[index] += 1
    best = heapq.nsmallest(
        _SHORTLIST,
        (index for index, count in enumerate(hits) if count),
        key=lambda index: (-hits[index], abs(len(others[index]) - len(text))),
    )
    return sorted(best)


def _fold(text: str) -> str:
    return (text if text.isascii() or not _FULL_WIDTH.search(text) else narrow(text)).casefold()


def best_match(
    text: str, items: Sequence[Item], text_of: Callable[[Item], str]
) -> tuple[Item, Relation] | tuple[None, Literal[Relation.UNRELATED]]:
    """`closest`, for things that have a text."""
    if found := closest(text, [text_of(item) for item in items]):
        return items[found[0]], found[1]
    return None, Relation.UNRELATED
