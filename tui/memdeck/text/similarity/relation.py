"""The verdict on two texts."""

from enum import StrEnum

from memdeck.text.similarity.contrast import overlap
from memdeck.text.similarity.profile import Profile, is_number, profile
from memdeck.text.similarity.wording import is_part, is_rewording


class Relation(StrEnum):
    """How a new text stands to an old one."""

    SAME = "same"  # equal but for case, width, spacing and end punctuation
    LESS = "less"  # says only part of what the old one says
    MORE = "more"  # says all of it, with more detail
    DUPLICATE = "duplicate"  # a rewording: either can be dropped
    SIMILAR = "similar"  # worth seeing side by side
    CONFLICT = "conflict"  # the same subject with another number, polarity, order or choice
    UNRELATED = "unrelated"


def relate(new: str, old: str) -> Relation:
    """How `new` stands to `old`."""
    return compare(profile(new), profile(old))


def compare(new: Profile, old: Profile) -> Relation:
    """`relate` for texts that are already analysed."""
    if new.normal == old.normal:
        return Relation.SAME
    if new.units.keys().isdisjoint(old.units):
        return Relation.UNRELATED
    if is_rewording(new, old):
        return Relation.DUPLICATE
    if is_part(new, old):
        return Relation.LESS
    if is_part(old, new):
        return Relation.MORE
    if overlap(new, old) < 0.6:
        return Relation.UNRELATED
    if new.denied != old.denied or any(map(is_number, new.units.keys() ^ old.units.keys())):
        return Relation.CONFLICT
    return Relation.SIMILAR
