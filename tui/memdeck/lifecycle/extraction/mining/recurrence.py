"""Merge sightings about the same thing, and keep the corrections that recur."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memdeck.lifecycle.extraction.mining.corrections import (
    AGAIN,
    LONGEST_REMINDER,
    REDIRECTS,
    TOLD_BEFORE,
)
from memdeck.lifecycle.extraction.mining.phrases import has_han
from memdeck.lifecycle.extraction.mining.sentences import Clause, clauses_of, joint_key, length_of
from memdeck.lifecycle.extraction.mining.stance import Stance, stance_of
from memdeck.lifecycle.extraction.mining.terms import terms_of
from memdeck.lifecycle.extraction.mining.weighing import is_decisive, is_standing_order, names_code
from memdeck.lifecycle.extraction.mining.wording import tidy
from memdeck.lifecycle.findings import Sighting

_LONGEST_TEXT = 500
_SAME_WORDING = 0.6  # shared terms, as a share of all the terms of both
_MOST_COMPARED = 30  # earlier sightings for each term, which keeps a common word cheap


@dataclass(frozen=True, slots=True)
class _Weighed:
    sighting: Sighting
    stance: Stance
    mentions: frozenset[str]  # its terms, with those of the complaint that came with it
    closing: frozenset[str]  # the terms of a short last clause, where a reminder usually goes
    is_rule: bool
    is_repeat: bool  # the person says, or shows, that they have asked before
    clarity: int  # how well its text would stand alone


def findings_among(sightings: Sequence[Sighting]) -> list[list[Sighting]]:
    groups: list[list[_Weighed]] = []
    by_text: dict[str, int] = {}
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    for weighed in map(_weighed, sightings):
        text = " ".join(weighed.sighting.text.casefold().split()).rstrip(".。!！")
        home = by_text.get(text)
        if home is None:
            terms = weighed.mentions
            near = {at for term in terms for at in by_term[term][-_MOST_COMPARED:]}
            fitting = (at for at in sorted(near, reverse=True) if _belongs(weighed, groups[at]))
            home = by_text[text] = next(fitting, len(groups))
            for term in terms:
                by_term[term].append(home)
        if home == len(groups):
            groups.append([])
        groups[home].append(weighed)
    return [_finding(group) for group in groups if len(group) > 1 or group[0].is_rule]


def _weighed(sighting: Sighting) -> _Weighed:
    clauses = list(clauses_of(sighting.text[:_LONGEST_TEXT]))
    key = joint_key(clauses)
    spoken = list(clauses_of(sighting.quote[:_LONGEST_TEXT]))
    said = joint_key(spoken)
    stance = stance_of([clause.text for clause in clauses])
    is_rule = sighting.kind != "correction" or is_standing_order(key)
    clarity = (
        REDIRECTS.found_in(key) + bool(stance.wanted) + bool(stance.rejected) - AGAIN.found_in(key)
    )
    exasperated = "??" in sighting.quote or "？？" in sighting.quote
    is_repeat = exasperated or TOLD_BEFORE.found_in(said) or AGAIN.found_in(said)
    complaint = terms_of(sighting.quote[:_LONGEST_TEXT]) if is_repeat else frozenset()
    closing = _closing_terms(spoken)
    return _Weighed(
        sighting, stance, stance.terms | complaint, closing, is_rule, is_repeat, clarity
    )


def _closing_terms(clauses: list[Clause]) -> frozenset[str]:
    kept = list(filter(None, map(tidy, clauses)))
    if len(kept) < 2:
        return frozenset()
    terms = terms_of(kept[-1].text)
    return terms if len(terms) <= 2 or length_of(kept[-1].text) <= LONGEST_REMINDER else frozenset()


def _belongs(weighed: _Weighed, group: list[_Weighed]) -> bool:
    recent = group[-3:]
    return any(_same(member, weighed) for member in recent) and not any(
        member.stance.opposes(weighed.stance) for member in recent
    )


def _same(earlier: _Weighed, later: _Weighed) -> bool:
    one, other = earlier.stance, later.stance
    one_chat = earlier.sighting.session == later.sighting.session
    shared = one.terms & (later.mentions if one_chat else other.terms)
    if not shared or _differ_in_number(one, other):
        return False
    # "Use tabs in Go" and "Use spaces in Go" share most of their words.
    if one.wanted and other.wanted and not (one.wanted | other.wanted) & shared:
        return False
    if len(shared) >= _SAME_WORDING * len(one.terms | other.terms):
        # A negation on one side only is a change of mind, unless that side names the offence.
        agree = bool(one.rejected) == bool(other.rejected) or bool(one.wanted & other.wanted)
        return agree or (one_chat and later.is_repeat)
    wanted, rejected = one.wanted & other.wanted, one.rejected & other.rejected
    if (wanted and rejected) or ((wanted or rejected) and shared in (one.terms, other.terms)):
        return True
    if not one_chat:
        return False
    at_issue = shared & (one.wanted | one.rejected | other.wanted | other.rejected)
    named = any(_is_name(term, earlier, later) for term in shared)
    if earlier.is_rule and later.is_rule:
        return bool(wanted or rejected or (later.is_repeat and (at_issue or named)))
    if wanted or rejected:
        return True
    # No one sign is enough: "use" and "again" turn up in most chats about one subject.
    echoed = not shared.isdisjoint(later.closing)
    # A thing named in a plain correction, and again in a complaint, is the thing corrected.
    relapsed = later.is_repeat and earlier.clarity > 0 and not earlier.is_rule
    return later.is_repeat + relapsed + bool(at_issue) + named + (len(shared) > 1) + echoed >= 2


def _differ_in_number(one: Stance, other: Stance) -> bool:
    ours, theirs = ({term for term in each.terms if term[0].isdigit()} for each in (one, other))
    return bool(ours - theirs and theirs - ours)


def _is_name(term: str, *weigheds: _Weighed) -> bool:
    """Whether a term names a tool or an identifier, as Latin letters amid Chinese usually do."""
    return term.isascii() and (
        not term.isalpha()
        or any(has_han(each.sighting.text) for each in weigheds)
        or any(term in _identifiers(each.sighting.text) for each in weigheds)
    )


def _identifiers(text: str) -> list[str]:
    words = enumerate(word.strip(",.;:!?") for word in text.split())
    return [word.lower() for at, word in words if names_code(word) or (at and word.istitle())]


def _finding(group: list[_Weighed]) -> list[Sighting]:
    best = max(group, key=lambda each: (_states_rule(each), each.clarity, len(each.stance.terms)))
    return [best.sighting, *(each.sighting for each in group if each is not best)]


def _states_rule(weighed: _Weighed) -> bool:
    """A complaint about a relapse may read as a rule, but it is worded for that one occasion."""
    if weighed.is_rule and weighed.is_repeat:
        return is_decisive(joint_key(list(clauses_of(weighed.sighting.quote[:_LONGEST_TEXT]))))
    return weighed.is_rule
