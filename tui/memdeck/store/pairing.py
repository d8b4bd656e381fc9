"""Tells which removed entries were reworded into which added ones, in near linear time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice, pairwise

_WORD = re.compile(r"[a-z0-9]+|\w")
_RARE_FEATURES = 12
_ENTRIES_PER_FEATURE = 20
_CANDIDATES = 3
_LONGEST_COMPARED = 2000
_ALIKE = 0.55


def pair_rewordings(removed: Sequence[str], added: Sequence[str]) -> dict[int, int]:
    """Map the index of each reworded entry in `removed` to that of its new form in `added`.

    An entry is compared only with the few that share its rarest words, and with the first few
    that are still unpaired.
    """
    return dict(_pair(tuple(removed), tuple(added)))


@lru_cache(maxsize=8)  # One purge asks about the same change several times.
def _pair(removed: tuple[str, ...], added: tuple[str, ...]) -> dict[int, int]:
    holders: dict[str, dict[int, None]] = defaultdict(dict)
    for index, raw in enumerate(added):
        for feature in _features(raw):
            holders[feature][index] = None
    unpaired = dict(enumerate(added))
    pairs = {}
    for index, raw in enumerate(removed):
        if len(raw) >= _LONGEST_COMPARED:
            continue
        shared = [holders[feature] for feature in _features(raw) if holders.get(feature)]
        votes: dict[int, float] = defaultdict(float)
        for entries in sorted(shared, key=len)[:_RARE_FEATURES]:
            for other in islice(entries, _ENTRIES_PER_FEATURE):
                votes[other] += 1 / len(entries)
        likely = sorted(votes, key=votes.__getitem__, reverse=True)[:_CANDIDATES]
        candidates = {
            _without_bullet(added[other]): other
            for other in (*islice(unpaired, _CANDIDATES), *likely)
        }
        likeliest_first = [*(_without_bullet(added[other]) for other in likely), *candidates]
        text = _closest(_without_bullet(raw), dict.fromkeys(likeliest_first))
        if text is not None:
            pairs[index] = candidates[text]
            for feature in _features(unpaired.pop(candidates[text])):
                del holders[feature][candidates[text]]
    return pairs


def _closest(text: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that is most like a text, if any is alike enough."""
    matcher = SequenceMatcher(b=text)
    closest, best = None, _ALIKE
    for candidate in candidates:
        matcher.set_seq1(candidate)
        # The quick ratio is an upper bound, so after a close match it rules out most others.
        if matcher.quick_ratio() > best and (ratio := matcher.ratio()) > best:
            closest, best = candidate, ratio
    return closest


def _features(raw: str) -> list[str]:
    """List an entry's words and pairs of words. A Chinese character counts as a word."""
    words = _WORD.findall(raw[:_LONGEST_COMPARED].lower())
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))


def _without_bullet(raw: str) -> str:
    return raw.lstrip("-* ")
