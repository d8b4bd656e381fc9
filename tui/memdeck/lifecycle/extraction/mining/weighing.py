"""Judge whether a passage outlasts the task at hand, and what kind of memory it would be."""

import re
from itertools import chain

from memdeck.lifecycle.extraction.mining import corrections, cues, doubts, grammar, hints
from memdeck.lifecycle.extraction.mining.phrases import has_han
from memdeck.lifecycle.extraction.mining.sentences import Clause, Sentence, joint_key, length_of

_DECISIVE = (
    cues.ASKED_TO_REMEMBER,
    cues.FROM_NOW_ON,
    cues.EVERYWHERE,
    cues.ALWAYS_OR_NEVER,
    cues.TASTE,
    cues.SCARS,
)
_DECISIVE_WEIGHT = 4.0

# The weights are log-odds: a logistic regression on the tuning conversations, rounded, with the
# doubts made heavier because a wrong proposal costs more than a missed one.
_FOR = (
    (hints.DEFINITION.found_in, 3.0),
    (hints.LAYOUT.found_in, 3.0),
    (hints.MANNER.found_in, 3.0),
    (hints.AGREEMENT.found_in, 2.5),
    (hints.THIS_PROJECT.found_in, 2.5),
    (hints.HAZARD.found_in, 2.0),
    (hints.HEADS_UP.found_in, 2.0),
    (grammar.states_a_habit, 2.5),
    (grammar.states_a_method, 2.5),
    (hints.ABOUT_ME.found_in, 1.75),
    (grammar.states_a_generality, 1.5),
    (hints.ROUTINE.found_in, 1.5),
    (hints.OURS.found_in, 1.25),
    (hints.OBLIGATION.found_in, 1.25),
    (hints.CONTRAST.found_in, 1.25),
    (hints.CUSTOM.found_in, 1.25),
    (hints.BEHAVIOUR.found_in, 1.0),
    (hints.HISTORY.found_in, 1.0),
    (hints.CONDITION.found_in, 0.75),
    (hints.ENVIRONMENT.found_in, 0.75),
    (hints.CONSEQUENCE.found_in, 0.5),
    (hints.EVERY_TIME.found_in, 0.5),
)
_AGAINST = (
    (doubts.FOR_NOW.found_in, 3.5),
    (doubts.HEARSAY.found_in, 3.5),
    (doubts.BRIEF.found_in, 3.5),
    (doubts.SYMPTOM.found_in, 2.5),
    (doubts.REQUEST.found_in, 2.0),
    (grammar.reports_a_symptom, 2.0),
    (doubts.DIAGNOSIS.found_in, 1.5),
    (doubts.REQUIREMENT.found_in, 1.5),
    (doubts.SCENE.found_in, 1.25),
    (corrections.AGAIN.found_in, 0.5),
)
_ORDER_WEIGHT = 1.25
_ONE_CLAUSE_WEIGHT = 0.75
_NAME_WEIGHT = 1.0
_ENOUGH = 2.5

# People give an order or report a bug in a few words, and explain a standing fact in more. Length
# counts only so far, and never without a hint: a long bug report is still a bug report.
_SHORTEST_FACT, _USUAL_LENGTH, _LONGEST_COUNTED = 5, 12, 20
_WORD_WEIGHT = 0.3
_LEAST_SUPPORT = 0.5

# A path, flag, call, dotted or snake_case name, camelCase name or code span.
_IDENTIFIER = re.compile(r"[A-Za-z][._:][A-Za-z]{2}|[A-Za-z.]/|[a-z][A-Z]|\w\(\)|(?<!\S)--?[a-z]|`")
_LATIN = re.compile("[A-Za-z]{2}")
_PROPER_NOUN = re.compile(r"[a-z,] [A-Z][A-Za-z]")


def names_code(text: str) -> bool:
    return _IDENTIFIER.search(text) is not None


def is_decisive(key: str, *, in_a_brief: bool = False) -> bool:
    """Whether the wording says outright that it is meant to last."""
    doubted = cues.ALWAYS_OR_NEVER if in_a_brief else None
    return any(cue.found_in(key) for cue in _DECISIVE if cue is not doubted)


def without_decisive(key: str) -> str:
    """What is left of a key without the wording that only says it is to last."""
    for cue in _DECISIVE:
        key = cue.removed_from(key)
    return key


def support(key: str) -> float:
    """The weight of the wording in favour."""
    return _DECISIVE_WEIGHT * is_decisive(key) + sum(weight for sign, weight in _FOR if sign(key))


def is_passing(clause: Clause) -> bool:
    """Whether a clause that opens a sentence is about the task at hand."""
    return any(cue.found_in(clause.key) for cue in (doubts.FOR_NOW, doubts.REQUEST, doubts.ORDER))


def adds_up(sentences: list[Sentence], text: str) -> bool:
    """Whether a passage with no decisive cue is a standing fact all the same."""
    length = length_of(text)
    if length < _SHORTEST_FACT:
        return False
    clauses = list(chain.from_iterable(sentences))
    key = joint_key(clauses)
    worded = support(key)
    if worded < _LEAST_SUPPORT:
        return False
    shaped = (
        _WORD_WEIGHT * (min(length, _LONGEST_COUNTED) - _USUAL_LENGTH)
        + _NAME_WEIGHT * _names_a_tool(text)
        - _ONE_CLAUSE_WEIGHT * (len(clauses) == 1)
    )
    return worded + shaped - _doubt(key, sentences) >= _ENOUGH


def _names_a_tool(text: str) -> bool:
    name = _LATIN if has_han(text) else _PROPER_NOUN
    return names_code(text) or name.search(text) is not None


def _doubt(key: str, sentences: list[Sentence]) -> float:
    ordered = any(doubts.ORDER.found_in(sentence[0].key) for sentence in sentences)
    return _ORDER_WEIGHT * ordered + sum(weight for sign, weight in _AGAINST if sign(key))


def kind_of(key: str, text: str) -> str:
    if cues.TASTE.found_in(key):
        return "preference"
    if cues.SCARS.found_in(key) or hints.HAZARD.found_in(key):
        return "pitfall"
    if hints.MANNER.found_in(key):
        return "preference"
    warns = hints.CONSEQUENCE.found_in(key) or hints.CONDITION.found_in(key)
    if warns and not hints.LAYOUT.found_in(key):
        return "pitfall"
    return "preference" if is_standing_order(key) and not is_local(key, text) else "pattern"


def is_standing_order(key: str) -> bool:
    return any(
        cue.found_in(key) for cue in (cues.FROM_NOW_ON, cues.EVERYWHERE, cues.ALWAYS_OR_NEVER)
    )


def is_local(key: str, text: str) -> bool:
    """Whether it speaks of this project, its files or its commands."""
    places = (hints.THIS_PROJECT, hints.OURS, hints.LAYOUT, hints.AGREEMENT, hints.ENVIRONMENT)
    return names_code(text) or any(cue.found_in(key) for cue in places)
