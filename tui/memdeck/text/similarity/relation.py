"""The verdict on two texts."""

from enum import StrEnum

from memdeck.text.similarity.contrast import Contrast, are_bare_rivals, overlap
from memdeck.text.similarity.profile import Profile, profile
from memdeck.text.similarity.wording import is_continued, is_part, is_rewording, is_within

_LEAST_OVERLAP = 0.25  # below this, nothing further is worth working out
_ALIKE = 0.5
_ALIKE_IF_SHORT = 0.55
# Weights, in words.
_TOPIC = 2  # one shared word is chance
_LONG = 8  # in a text this long, one odd word no longer makes another fact
_COPULAS = frozenset({"is", "are", "be", "是", ":"})


class Relation(StrEnum):
    """How a new text stands to an old one."""

    SAME = "same"  # equal but for case, width, spacing and end punctuation
    LESS = "less"  # whole sentences of the old one
    MORE = "more"  # the old one word for word, then a further sentence or a reason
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
        return Relation.CONFLICT if are_bare_rivals(new, old) else Relation.UNRELATED
    if is_rewording(new, old):
        return Relation.DUPLICATE
    if is_part(new, old):
        return Relation.LESS
    if is_continued(old, new):
        return Relation.MORE
    is_close = overlap(new, old) >= _LEAST_OVERLAP
    relation = _suggest(Contrast(new, old)) if is_close else Relation.UNRELATED
    if relation is Relation.UNRELATED and (
        is_within(new, old) or is_within(old, new) or is_part(old, new)
    ):
        return Relation.SIMILAR
    return relation


def _suggest(pair: Contrast) -> Relation:
    """The verdict on texts whose wording settles nothing."""
    alike = pair.agreement >= (_ALIKE if pair.common > _TOPIC else _ALIKE_IF_SHORT)
    one_subject = alike and pair.least_rest <= pair.common / _LONG
    if one_subject and (pair.changes_value() or pair.changes_polarity() or pair.changes_order()):
        return Relation.CONFLICT
    if pair.fills_one_slot():
        # `Logs are rotated` and `Logs are huge` can both be true.
        doubtful = pair.common < _TOPIC and not _COPULAS.isdisjoint(pair.a.words)
        return Relation.SIMILAR if doubtful else Relation.CONFLICT
    if pair.common < _LONG and pair.changes_subject() and not pair.changes_ending():
        return Relation.UNRELATED
    if one_subject or (alike and pair.common >= _TOPIC):
        return Relation.SIMILAR
    return Relation.UNRELATED
