"""Judge whether a passage outlasts the task at hand, and what kind of memory it would be."""

import re
from itertools import chain

from . import cues, doubts
from .phrases import has_han
from .sentences import Clause, Sentence, joint_key, length_of

ENOUGH = 3.0
_LEAST_CUED = 1.5  # length and detail never make up for having just one weak cue

_DECISIVE = (cues.ASKED_TO_REMEMBER, cues.FROM_NOW_ON, cues.ALWAYS_OR_NEVER, cues.TASTE, cues.SCARS)
_FOR = (
    (cues.DEFINITION, 2.5),
    (cues.THIS_PROJECT, 1.5),
    (cues.AGREEMENT, 1.5),
    (cues.HEADS_UP, 1.5),
    (cues.LAYOUT, 2.0),
    (cues.ROUTINE, 1.5),
    (cues.MANNER, 1.5),
    (cues.HAZARD, 1.5),
    (cues.CONSEQUENCE, 1.0),
    (cues.OURS, 1.0),
    (cues.EVERY_TIME, 1.0),
    (cues.OBLIGATION, 1.0),
    (cues.ENVIRONMENT, 0.5),
    (cues.DAMAGE, 0.5),
)
_AGAINST = (
    (doubts.FOR_NOW, 3.0),
    (doubts.HEARSAY, 3.0),
    (doubts.SYMPTOM, 2.0),
    (doubts.REQUEST, 2.0),
    (doubts.SCENE, 1.5),
)
_ORDER_PENALTY = 2.5

# A path, flag, call, dotted or snake_case name, camelCase name or code span.
_IDENTIFIER = re.compile(r"[A-Za-z][._:][A-Za-z]{2}|[A-Za-z.]/|[a-z][A-Z]|\w\(\)|(?<!\S)--?[a-z]|`")
_LATIN = re.compile("[A-Za-z]{2}")

# People give an order in a few words, and explain a standing fact in more.
_EXPLAINS = (8, 12, 16)  # words; each length reached adds half a point


def names_code(text: str) -> bool:
    return _IDENTIFIER.search(text) is not None


def is_decisive(key: str, *, in_a_brief: bool = False) -> bool:
    """Whether the wording says outright that it is meant to last."""
    doubted = cues.ALWAYS_OR_NEVER if in_a_brief else None
    return any(cue.found_in(key) for cue in _DECISIVE if cue is not doubted)


def support(key: str) -> float:
    """The weight of the cues in favour."""
    return ENOUGH * is_decisive(key) + sum(weight for cue, weight in _FOR if cue.found_in(key))


def is_passing(clause: Clause) -> bool:
    """Whether a clause that opens a sentence is about the task at hand."""
    return any(cue.found_in(clause.key) for cue in (doubts.FOR_NOW, doubts.REQUEST, doubts.ORDER))


def adds_up(sentences: list[Sentence], text: str) -> bool:
    """Whether a passage with no decisive cue is a standing fact all the same."""
    clauses = list(chain.from_iterable(sentences))
    key = joint_key(clauses)
    length = length_of(text)
    specific = names_code(text) or (has_han(text) and _LATIN.search(text) is not None)
    reasoned = sum(length_of(clause.text) >= 3 for clause in clauses) > 1
    shape = specific + reasoned + sum(length >= words for words in _EXPLAINS)
    cued = support(key)
    score = cued + 0.5 * shape
    if cued < _LEAST_CUED or score < ENOUGH:
        return False
    score -= sum(weight for cue, weight in _AGAINST if cue.found_in(key))
    score -= _ORDER_PENALTY * any(doubts.ORDER.found_in(sentence[0].key) for sentence in sentences)
    return score >= ENOUGH


def kind_of(key: str, text: str) -> str:
    if cues.TASTE.found_in(key):
        return "preference"
    if cues.SCARS.found_in(key) or cues.HAZARD.found_in(key):
        return "pitfall"
    if cues.MANNER.found_in(key):
        return "preference"
    if cues.CONSEQUENCE.found_in(key) and not cues.LAYOUT.found_in(key):
        return "pitfall"
    return "preference" if is_standing_order(key) and not is_local(key, text) else "pattern"


def is_standing_order(key: str) -> bool:
    return cues.FROM_NOW_ON.found_in(key) or cues.ALWAYS_OR_NEVER.found_in(key)


def is_local(key: str, text: str) -> bool:
    """Whether it speaks of this project, its files or its commands."""
    places = (cues.THIS_PROJECT, cues.OURS, cues.LAYOUT, cues.AGREEMENT, cues.ENVIRONMENT)
    return names_code(text) or any(cue.found_in(key) for cue in places)
