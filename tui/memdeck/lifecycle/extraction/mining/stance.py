"""What a statement asks for and against."""

from typing import NamedTuple

from memdeck.lifecycle.extraction.mining.terms import (
    MARKERS,
    REJECTS_WHAT_PRECEDES,
    is_term,
    stem,
    words_of,
)


class Stance(NamedTuple):
    """The terms of a statement, and those among them that it favours or rules out."""

    terms: frozenset[str]
    wanted: frozenset[str]
    rejected: frozenset[str]

    def opposes(self, other: "Stance") -> bool:
        return bool(self.wanted & other.rejected or self.rejected & other.wanted)


def stance_of(clauses: list[str]) -> Stance:
    terms: set[str] = set()
    sides: dict[bool, set[str]] = {True: set(), False: set()}
    for clause in clauses:
        side: bool | None = None
        previous = ""
        for word in words_of(clause):
            if word in REJECTS_WHAT_PRECEDES and previous:
                sides[False].add(previous)
                side = MARKERS.get(word) or None
            elif word in MARKERS:
                # In "don't use X", the negation outranks the verb.
                side = MARKERS[word] and side is not False
            elif is_term(word):
                previous = stem(word)
                terms.add(previous)
                if side is not None:
                    sides[side].add(previous)
                side = None
    wanted, rejected = sides[True], sides[False]
    return Stance(frozenset(terms), frozenset(wanted - rejected), frozenset(rejected - wanted))
