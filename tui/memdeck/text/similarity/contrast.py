"""What two texts share, and whether their differences contradict each other."""

from collections.abc import Collection
from dataclasses import dataclass

from memdeck.text.similarity.lexicon import FAMILIES
from memdeck.text.similarity.profile import Profile, is_number

_NEGATIVE_PREFIXES = ("un", "in", "im", "dis", "non", "de", "no-", "--no-")


@dataclass(frozen=True, slots=True)
class Contrast:
    """Two texts side by side."""

    a: Profile
    b: Profile
    shared: set[str]
    only_a: list[str]
    only_b: list[str]


def overlap(a: Profile, b: Profile) -> float:
    """The share of their weight that two texts have in common, from 0 to 1."""
    shared = a.units.keys() & b.units.keys()
    return (a.weigh(shared) + b.weigh(shared)) / (a.weight + b.weight) if shared else 0.0
