"""Sightings that say the same thing, and what being said again makes of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from memdeck.lifecycle.extraction.rules.phrases import anywhere, fold
from memdeck.lifecycle.extraction.rules.reach import is_local
from memdeck.lifecycle.findings import Sighting, Strength
from memdeck.text.terms import terms

_SHARED = 0.5
"""The share of all their terms that two sightings of one thing have in common."""
_MOST_COMPARED = 30
"""How many earlier groups are compared for each term, so that a common word stays cheap."""
_SHORT = 5
_TIMES_FOR_AN_ASIDE = 3


class _Gist(NamedTuple):
    terms: frozenset[str]
    rejected: frozenset[str]
    """The terms that follow a negation in their clause."""

    @classmethod
    def of(cls, text: str) -> "_Gist":
        key = fold(text[:500])
        tails = (anywhere("negation").split(clause, 1)[1:] for clause in re.split("[,;，；]", key))
        return cls(_terms(key), _terms(" ".join(chain(*tails))))

    def agrees_with(self, other: "_Gist") -> bool:
        shared, either = self.terms & other.terms, self.terms | other.terms
        if len(shared) < _SHARED * len(either) or shared & (self.rejected ^ other.rejected):
            return False
        ours, theirs = self.terms - shared, other.terms - shared
        # With a word or a number of its own on each side, a short rule is another rule.
        is_slight = len(either) > _SHORT and not any(term[0].isdigit() for term in ours | theirs)
        return not ours or not theirs or is_slight


def _terms(key: str) -> frozenset[str]:
    return frozenset(terms(" ".join(anywhere("empty").split(key))))


def groups(sightings: Sequence[Sighting]) -> list[list[int]]:
    """Group the indexes of sightings that say the same thing, the most outright first."""
    found: list[list[int]] = []
    gists: list[_Gist] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    for at, sighting in enumerate(sightings):
        gist = _Gist.of(sighting.text)
        keys = gist.terms or {sighting.text}
        near = sorted({number for key in keys for number in by_term[key][-_MOST_COMPARED:]})
        for number in near:
            if gists[number].agrees_with(gist):
                found[number].append(at)
                break
        else:
            for key in keys:
                by_term[key].append(len(found))
            found.append([at])
            gists.append(gist)
    return [sorted(group, key=lambda at: -sightings[at].strength) for group in found]


def strength_of(group: Sequence[Sighting]) -> Strength:
    """Return how sure a finding is, given how often it was said.

    An agent's note of a correction and the person's own message count as one.
    """
    counts = Counter((sighting.session, sighting.stated) for sighting in group)
    times = Counter[str]()
    for (session, _stated), count in counts.items():
        times[session] = max(times[session], count)
    best = max(sighting.strength for sighting in group)
    is_aside = best is Strength.IF_REPEATED and not any(sighting.stated for sighting in group)
    if is_aside:
        is_habit = times.total() >= _TIMES_FOR_AN_ASIDE or (
            len(times) > 1 and not is_local(group[0].text)
        )
        return Strength.SURE if is_habit else best
    return Strength.SURE if times.total() > 1 else best
