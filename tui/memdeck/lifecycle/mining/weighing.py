"""Judge whether a passage outlasts the task at hand, and what kind of memory it would be."""

import re
from itertools import chain

from memdeck.lifecycle.mining import cues, doubts, grammar
from memdeck.lifecycle.mining.phrases import has_han
from memdeck.lifecycle.mining.sentences import Clause, Sentence, joint_key, length_of

# People give an order or report a bug in a few words, and explain a standing fact in more. So the
# less the cues weigh, the longer the statement must be: these are pairs of weight and words.
_SHORTEST_FACT = 5
_ENOUGH = ((3.0, _SHORTEST_FACT), (2.5, 7), (2.0, 10), (1.5, 12))

_DECISIVE = (
    cues.ASKED_TO_REMEMBER,
    cues.FROM_NOW_ON,
    cues.EVERYWHERE,
    cues.ALWAYS_OR_NEVER,
    cues.TASTE,
    cues.SCARS,
)
_DECISIVE_WEIGHT = 3.0
_FOR = (
    (cues.DEFINITION, 3.0),
    (cues.THIS_PROJECT, 1.5),
    (cues.AGREEMENT, 1.5),
    (cues.HEADS_UP, 1.5),
    (cues.LAYOUT, 2.0),
    (cues.ROUTINE, 1.5),
    (cues.MANNER, 1.5),
    (cues.HAZARD, 1.5),
)
# Tasks and bug reports are full of these too, so they need a name or an anchor beside them.
_COMMON = (
    cues.CONSEQUENCE,
    cues.CONDITION,
    cues.HISTORY,
    cues.OURS,
    cues.EVERY_TIME,
    cues.OBLIGATION,
)
_ANCHORS = (cues.ENVIRONMENT, cues.HISTORY)
_GRAMMAR = (grammar.states_a_habit, grammar.states_a_method)
_GRAMMAR_WEIGHT = 1.5
_AGAINST = (
    (doubts.FOR_NOW, 3.0),
    (doubts.HEARSAY, 3.0),
    (doubts.SYMPTOM, 2.0),
    (doubts.REQUEST, 2.0),
    (doubts.SCENE, 1.5),
)
_ORDER_WEIGHT = 2.0
_SYMPTOM_WEIGHT = 2.0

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


def support(key: str) -> float:
    """The weight of the cues in favour."""
    return _telling(key) + sum(cue.found_in(key) for cue in _COMMON)


def _telling(key: str) -> float:
    worded = sum(weight for cue, weight in _FOR if cue.found_in(key))
    formed = any(form(key) for form in _GRAMMAR)
    return _DECISIVE_WEIGHT * is_decisive(key) + worded + _GRAMMAR_WEIGHT * formed


def is_passing(clause: Clause) -> bool:
    """Whether a clause that opens a sentence is about the task at hand."""
    return any(cue.found_in(clause.key) for cue in (doubts.FOR_NOW, doubts.REQUEST, doubts.ORDER))


def adds_up(sentences: list[Sentence], text: str) -> bool:
    """Whether a passage with no decisive cue is a standing fact all the same."""
    length = length_of(text)
    if length < _SHORTEST_FACT:
        return False
    key = joint_key(list(chain.from_iterable(sentences)))
    if not (_telling(key) or _names_a_tool(text) or any(cue.found_in(key) for cue in _ANCHORS)):
        return False
    weight = support(key) - _doubt(key, sentences)
    return any(weight >= least and length >= words for least, words in _ENOUGH)


def _names_a_tool(text: str) -> bool:
    name = _LATIN if has_han(text) else _PROPER_NOUN
    return names_code(text) or name.search(text) is not None


def _doubt(key: str, sentences: list[Sentence]) -> float:
    ordered = any(doubts.ORDER.found_in(sentence[0].key) for sentence in sentences)
    worded = sum(weight for cue, weight in _AGAINST if cue.found_in(key))
    return worded + _ORDER_WEIGHT * ordered + _SYMPTOM_WEIGHT * grammar.reports_a_symptom(key)


def kind_of(key: str, text: str) -> str:
    if cues.TASTE.found_in(key):
        return "preference"
    if cues.SCARS.found_in(key) or cues.HAZARD.found_in(key):
        return "pitfall"
    if cues.MANNER.found_in(key):
        return "preference"
    warns = cues.CONSEQUENCE.found_in(key) or cues.CONDITION.found_in(key)
    if warns and not cues.LAYOUT.found_in(key):
        return "pitfall"
    return "preference" if is_standing_order(key) and not is_local(key, text) else "pattern"


def is_standing_order(key: str) -> bool:
    return any(
        cue.found_in(key) for cue in (cues.FROM_NOW_ON, cues.EVERYWHERE, cues.ALWAYS_OR_NEVER)
    )


def is_local(key: str, text: str) -> bool:
    """Whether it speaks of this project, its files or its commands."""
    places = (cues.THIS_PROJECT, cues.OURS, cues.LAYOUT, cues.AGREEMENT, cues.ENVIRONMENT)
    return names_code(text) or any(cue.found_in(key) for cue in places)
