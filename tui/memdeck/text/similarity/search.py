"""Finding related texts among many, without comparing each with each."""

import heapq
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, TypeVar

from memdeck.base.pacing import paced
from memdeck.text.similarity.relation import Relation, Wording, compare, dice, normalise, overlap
from memdeck.text.terms import HAN, narrow

Item = TypeVar("Item")

_CLOSEST_FIRST = list(Relation)
_COMPARE_ALL_UP_TO = 400
_SHORTLIST = 40
_RAREST_WORDS = 8
_PROBE = re.compile(rf"[{HAN}]{{2}}|[^\W{HAN}]+")

_LISTED_OVERLAP = 0.65
"""The overlap from which `related_pairs` calls two texts similar. Nobody asked about these two, so
it takes more than for a new text."""
_TEXTS_PER_KEY = 8
_PAIRS_PER_TEXT = 3
_LONGEST_RULE = 200

# The screen compares what is being typed with the same entries on every key.
_cached_wording = lru_cache(maxsize=_COMPARE_ALL_UP_TO + _SHORTLIST)(Wording)


def best_match(
    text: str, items: Sequence[Item], text_of: Callable[[Item], str]
) -> tuple[Item, Relation] | tuple[None, Literal[Relation.UNRELATED]]:
    """Return the item that is most closely related to a text, and how the text stands to it."""
    new, texts = Wording(text), [text_of(item) for item in items]
    indexes = range(len(texts)) if len(texts) <= _COMPARE_ALL_UP_TO else _shortlist(new, texts)
    ranked = []
    for index in indexes:
        old = _cached_wording(texts[index])
        relation = compare(new, old)
        if relation is not Relation.UNRELATED:
            ranked.append((_CLOSEST_FIRST.index(relation), -overlap(new.terms, old.terms), index))
    if not ranked:
        return None, Relation.UNRELATED
    rank, _overlap, index = min(ranked)
    return items[index], _CLOSEST_FIRST[rank]


def _shortlist(new: Wording, texts: Sequence[str]) -> list[int]:
    """Return the texts that hold most of the new one's rarest words, by plain substring search."""
    folded = [narrow(text).casefold() for text in texts]
    sample = "\n".join(folded[:: len(folded) // 100])
    words = list(dict.fromkeys(_PROBE.findall(new.normal))) or [new.normal[:1]]
    hits: Counter[int] = Counter()
    for word in heapq.nsmallest(_RAREST_WORDS, words, key=sample.count):
        hits.update(index for index, text in enumerate(folded) if word in text)

    def distance(index: int) -> tuple[int, int]:
        return -hits[index], abs(len(folded[index]) - len(new.normal))

    return heapq.nsmallest(_SHORTLIST, hits, key=distance)


def related_pairs(
    texts: Sequence[str],
    may_pair: Callable[[int, int], bool] = lambda _earlier, _later: True,
    may_oppose: Callable[[int, int], bool] = lambda _rule, _denial: False,
) -> Iterator[tuple[int, int, Relation]]:
    """Yield `(earlier, later, how the later stands to the earlier)` for related texts, by index.

    A repeat is paired only with its first occurrence. Any other text is paired with a few of the
    earlier texts that are most like it. A rule and its plain denial are also paired wherever
    `may_oppose` allows, which is asked apart from `may_pair`.
    """
    # Keeping every text's `Wording` would take too much memory, so this keeps a number per term.
    numbers: dict[str, int] = {}
    terms: dict[int, Sequence[int]] = {}
    skeletons: dict[int, int] = {}
    occurrences: dict[int, list[int]] = defaultdict(list)
    for later, text in enumerate(paced(texts)):
        wording = Wording(text)
        same = occurrences[hash(wording.normal)]
        allowed = (earlier for earlier in same[-_TEXTS_PER_KEY:] if may_pair(earlier, later))
        first = next((e for e in allowed if normalise(texts[e]) == wording.normal), None)
        if first is None:
            same.append(later)
            own = [numbers.setdefault(term, len(numbers)) for term in sorted(wording.terms)]
            terms[later] = array("I", own)
            skeletons[later] = hash(wording.skeleton)
        else:
            yield first, later, Relation.SAME
    occurrences.clear()
    numbers.clear()

    for later, candidates in paced(_candidates(terms, skeletons)):
        ours = frozenset(terms[later])
        scores = {}
        for earlier in candidates:
            theirs = terms[earlier]
            shared = len(ours.intersection(theirs))
            score = dice(shared, len(ours) + len(theirs))
            is_nested = shared > 0 and shared in (len(ours), len(theirs))
            is_near = score >= _LISTED_OVERLAP or skeletons[earlier] == skeletons[later]
            if (is_near or is_nested) and may_pair(earlier, later):
                scores[earlier] = score
        if not scores:
            continue
        new = Wording(texts[later])
        for earlier in sorted(heapq.nlargest(_PAIRS_PER_TEXT, scores, key=scores.__getitem__)):
            relation = compare(new, Wording(texts[earlier]))
            is_faint = relation is Relation.SIMILAR and scores[earlier] < _LISTED_OVERLAP
            if relation is not Relation.UNRELATED and not is_faint:
                yield earlier, later, relation

    for rule, denial in _opposites(texts, skeletons):
        if may_oppose(rule, denial):
            yield min(rule, denial), max(rule, denial), Relation.CONFLICT


def _opposites(texts: Sequence[str], skeletons: dict[int, int]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of a rule and of its denial, which has the same words and one negation."""
    alike: dict[int, list[int]] = defaultdict(list)
    for index, skeleton in skeletons.items():
        if len(texts[index]) <= _LONGEST_RULE:
            alike[skeleton].append(index)
    for indexes in paced(group for group in alike.values() if len(group) > 1):
        wordings = {index: Wording(texts[index]) for index in indexes}
        denials = {tuple(w.numbers): index for index, w in wordings.items() if w.negations == 1}
        for index, wording in wordings.items():
            denial = denials.get(tuple(wording.numbers))
            if denial is not None and not wording.negations and len(wording.skeleton) > 1:
                yield index, denial


def _candidates(
    terms: dict[int, Sequence[int]], skeletons: dict[int, int]
) -> Iterator[tuple[int, list[int]]]:
    """Yield each text with the earlier ones that share its skeleton or one of its rarest terms."""
    counts = Counter(term for own in paced(terms.values()) for term in own)
    counts.update(skeletons.values())
    holders: dict[int, list[int]] = defaultdict(list)
    for index, own in terms.items():
        shared = (term for term in own if counts[term] > 1)
        keys = [skeletons[index]] if counts[skeletons[index]] > 1 else []
        keys += heapq.nsmallest(_RAREST_WORDS, shared, key=counts.__getitem__)
        earlier = {other for key in keys for other in holders[key]}
        yield index, sorted(earlier)
        for key in keys:
            holders[key] = [*holders[key], index][-_TEXTS_PER_KEY:]
