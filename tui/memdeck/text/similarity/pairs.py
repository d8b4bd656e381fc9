"""The related pairs among many texts, without comparing each with each."""

import heapq
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from zlib import crc32

from memdeck.base.pacing import paced
from memdeck.text.similarity.lexicon import FAMILIES
from memdeck.text.similarity.profile import Profile, analyse
from memdeck.text.similarity.relation import Relation, compare

_READ_ALL_UP_TO = 200
_SLOTS = 1 << 17
_KEYS_PER_TEXT = 8
_TEXTS_PER_KEY = 6
_CANDIDATES = 6
_PAIRS_PER_TEXT = 3
_LEAST_OVERLAP = 0.45


def related_pairs(texts: Sequence[str]) -> Iterator[tuple[int, int, Relation]]:
    """`(i, j, relate(texts[j], texts[i]))` for related texts, with `i < j`.

    A repeat is paired with its first occurrence only, and any other text with a few of the earlier
    ones that are most like it.
    """
    sketches: dict[int, array[int]] = {}
    firsts: dict[bytes, int] = {}
    for index, text in enumerate(paced(texts)):
        analysed = analyse(text)
        digest = blake2b(_encode(analysed.normal), digest_size=16).digest()
        first = firsts.setdefault(digest, index)
        if first == index:
            sketches[index] = _sketch(analysed)
        else:
            yield first, index, Relation.SAME

    # Profiles are too large to keep for every text, and would flush the cache that typing uses.
    @lru_cache(maxsize=256)
    def profile_at(index: int) -> Profile:
        return analyse(texts[index])

    for later, candidates in paced(_candidates(sketches)):
        for earlier in candidates:
            relation = compare(profile_at(later), profile_at(earlier))
            if relation is not Relation.UNRELATED:
                yield earlier, later, relation


def _sketch(text: Profile) -> "array[int]":
    """Four bytes for each unit, and for each kind of choice made, so that rivals meet."""
    families = [FAMILIES[unit] for unit in text.units.keys() & FAMILIES.keys()]
    return array("I", sorted({*map(crc32, map(_encode, text.units)), *families}))


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _candidates(sketches: "dict[int, array[int]]") -> Iterator[tuple[int, list[int]]]:
    """For each text, the earlier ones worth a full comparison."""
    few = len(sketches) <= _READ_ALL_UP_TO
    neighbours = _all_earlier(sketches) if few else _sharing_rare_units(sketches)
    for index, earlier in neighbours:
        units = set(sketches[index])
        scored = []
        for other in earlier:
            if shared := len(units.intersection(sketches[other])):
                score = 2 * shared / (len(units) + len(sketches[other]))
                if (
                    few
                    or score >= _LEAST_OVERLAP
                    or shared == min(len(units), len(sketches[other]))
                ):
                    scored.append((score, other))
        yield index, sorted(other for _, other in heapq.nlargest(_PAIRS_PER_TEXT, scored))


def _all_earlier(sketches: "dict[int, array[int]]") -> Iterator[tuple[int, list[int]]]:
    indexes = list(sketches)
    return ((index, indexes[:position]) for position, index in enumerate(indexes))


def _sharing_rare_units(sketches: "dict[int, array[int]]") -> Iterator[tuple[int, list[int]]]:
    counts = [0] * _SLOTS
    for sketch in paced(sketches.values()):
        for unit in sketch:
            counts[unit % _SLOTS] += 1
    holders: dict[int, tuple[int, ...]] = {}
    for index, sketch in sketches.items():
        slots = [slot for unit in sketch if counts[slot := unit % _SLOTS] > 1]
        keys = sorted(slots, key=counts.__getitem__)[:_KEYS_PER_TEXT]
        votes = Counter(chain.from_iterable(holders.get(key, ()) for key in keys))
        yield index, [other for other, _ in votes.most_common(_CANDIDATES)]
        for key in keys:
            holders[key] = (index, *holders.get(key, ())[: _TEXTS_PER_KEY - 1])
