"""Group the sightings that say the same thing, and judge how sure being said again makes them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from memdeck.lifecycle.extraction.rules.phrases import anywhere, fold, is_local
from memdeck.lifecycle.findings import Sighting, Strength
from memdeck.text.terms import terms

_LEAST_SHARE = 0.5
"""The share of all their terms that two sightings of one thing have in common."""
_GROUPS_PER_TERM = 30
"""How many earlier groups are compared for each term, so that a common word stays cheap."""
_TERMS_OF_A_SHORT_RULE = 5
_TIMES_FOR_AN_ASIDE = 3
_CHARS_AROUND_IN_A_TEMPLATE = 60
"""With this much of the same text around it, a sentence was copied and not typed again."""


class _Gist(NamedTuple):
    """The terms by which two sightings are compared."""

    terms: frozenset[str]
    negated: frozenset[str]
    """The terms that follow a negation in their clause."""

    @classmethod
    def of(cls, text: str) -> "_Gist":
        folded = fold(text[:500])
        negated: set[str] = set()
        for clause in re.split("[,;，；]", folded):
            if negation := anywhere("negation").search(clause):
                negated |= _telling_terms(clause[negation.end() :])
        return cls(_telling_terms(folded), frozenset(negated))

    def agrees_with(self, other: "_Gist") -> bool:
        shared, either = self.terms & other.terms, self.terms | other.terms
        negated_by_one = self.negated ^ other.negated
        if len(shared) < _LEAST_SHARE * len(either) or shared & negated_by_one:
            return False
        if shared in (self.terms, other.terms):
            return True
        # Each has a term of its own. That makes another rule if it is a number or they are short.
        differs_in_a_number = any(term[0].isdigit() for term in either - shared)
        return len(either) > _TERMS_OF_A_SHORT_RULE and not differs_in_a_number


def _telling_terms(folded: str) -> frozenset[str]:
    return frozenset(terms(anywhere("empty").removed_from(folded)))


def groups(sightings: Sequence[Sighting]) -> list[list[int]]:
    """Group the indexes of sightings that say the same thing. Each group has its surest first."""
    found: list[list[int]] = []
    gists: list[_Gist] = []
    groups_with: defaultdict[str, list[int]] = defaultdict(list)
    for index, sighting in enumerate(sightings):
        gist = _Gist.of(sighting.text)
        keys = gist.terms or {sighting.text}
        near = sorted({group for key in keys for group in groups_with[key][-_GROUPS_PER_TERM:]})
        same = next((group for group in near if gists[group].agrees_with(gist)), None)
        if same is not None:
            found[same].append(index)
            continue
        for key in keys:
            groups_with[key].append(len(found))
        found.append([index])
        gists.append(gist)
    return [sorted(group, key=lambda index: -sightings[index].strength) for group in found]


def strength_of(group: Sequence[Sighting]) -> Strength:
    """Return how sure a finding is, given how often it was said."""
    times = _times_by_session(group)
    if all(sighting.is_aside for sighting in group):
        is_general = len(times) > 1 and not is_local(group[0].text)
        is_said_again = is_general or times.total() >= _TIMES_FOR_AN_ASIDE
    else:
        is_said_again = times.total() > 1
    return Strength.SURE if is_said_again else max(sighting.strength for sighting in group)


def _times_by_session(group: Sequence[Sighting]) -> Counter[str]:
    """Count how often each session has it.

    A long message sets out one task, and does not count. The copies of a template count once.
    """
    counted = []
    templates = set()
    for sighting in group:
        around = sighting.before + sighting.after
        if not sighting.in_long_message and around not in templates:
            counted.append(sighting)
        if len(around) >= _CHARS_AROUND_IN_A_TEMPLATE:
            templates.add(around)
    noted = Counter(sighting.session for sighting in counted if sighting.stated)
    typed = Counter(sighting.session for sighting in counted if not sighting.stated)
    # The agent may have noted the very messages that were typed, so the larger count stands.
    return noted | typed
