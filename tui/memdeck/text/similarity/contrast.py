"""What two texts share, and whether their differences contradict each other."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby

from memdeck.text.similarity.lexicon import CONCEPTS, FAMILIES
from memdeck.text.similarity.profile import (
    ARTICLES,
    BREAKS,
    Profile,
    is_negated,
    is_number,
    read,
    units_of,
)
from memdeck.text.terms import word_set

Words = tuple[str, ...]

_CODE_NAME = re.compile(r"[a-z][_/.]\w")
_NEGATIVE_PREFIX = re.compile(r"(?:un|in|im|dis|non|de)(?=...)")
# What follows one of these is the value that the sentence gives its subject.
_USES = word_set("use uses using prefer prefers 用 使用 采用 选")
_VALUE_VERBS = _USES | word_set("is are be : = 是 为 走 成 默认")
_PLACES = word_set("with in on at to by via under from as 在 放在 位于 到 由")
# Around these, order carries meaning.
_ORDERING = word_set("before after then over than from 再 然后 前 后 之前 之后 比 于")
_PROHIBITIONS = word_set("not never don't no 不要 别 禁止")
_EXCEPTIONS = word_set("without unless until 除非")


def overlap(a: Profile, b: Profile) -> float:
    """The share of their weight that two texts have in common, from 0 to 1."""
    shared = a.units.keys() & b.units.keys()
    return 2 * a.weigh(shared) / (a.weight + b.weight) if shared else 0.0


def are_bare_rivals(a: Profile, b: Profile) -> bool:
    """Whether each text names one choice and nothing else: `Use pnpm`, `Use yarn`."""
    if len(a.units) != 1 or len(b.units) != 1 or a.denied or b.denied:
        return False
    first, second = (FAMILIES.get(unit) for unit in (*a.units, *b.units))
    return first is not None and first == second


class Contrast:
    """Two texts side by side, with their units sorted into what agrees and what does not."""

    def __init__(self, a: Profile, b: Profile) -> None:
        self.a, self.b = a, b
        self.shared = a.units.keys() & b.units.keys()
        only_a = [unit for unit in a.units if unit not in self.shared]
        only_b = [unit for unit in b.units if unit not in self.shared]
        # Numbers and choices that the other text answers with one of its own.
        self.opposed_a = _opposed(only_a, only_b)
        self.opposed_b = _opposed(only_b, only_a)
        self.rest_a = [unit for unit in only_a if unit not in self.opposed_a]
        self.rest_b = [unit for unit in only_b if unit not in self.opposed_b]
        self.common = a.weigh(self.shared)
        self.least_rest, self.most_rest = sorted((a.weigh(self.rest_a), b.weigh(self.rest_b)))
        self._gap = self._find_gap()

    @property
    def agreement(self) -> float:
        """Like `overlap`, but two answers to one question count for the texts, not against."""
        common = 2 * self.common + min(len(self.opposed_a), len(self.opposed_b), 1)
        return common / (common + self.least_rest + self.most_rest)

    def changes_value(self) -> bool:
        """Whether a number or a choice is replaced by a rival."""
        if not self.opposed_a or self._differs_twice():
            return False
        # Rejecting one choice agrees with taking, or also rejecting, another.
        return any(
            is_number(unit) or not (unit in self.a.denied or self.b.denied & self.opposed_b)
            for unit in self.opposed_a
        )

    def changes_polarity(self) -> bool:
        """Whether one text denies what the other affirms."""
        flipped = (self.a.denied ^ self.b.denied) & self.shared
        if not flipped or self.opposed_a:
            return False
        # One denial, placed differently: `Never commit it`, `It must not be committed`.
        agreed = self.a.denied & self.b.denied
        if agreed and _negations(self.a) == _negations(self.b):
            return False
        # Two texts that deny the same thing may still differ over some word in passing.
        if self.a.weigh(flipped) < self.a.weigh(agreed):
            return False
        return not (_has_exception(self.a) or _has_exception(self.b))

    def changes_order(self) -> bool:
        """Whether two things have traded places, where their places matter."""
        if self.most_rest or self.opposed_a:
            return False
        moved = [pair for pair in zip(self.a.units, self.b.units, strict=True) if len({*pair}) > 1]
        if any(_kind(x) == _kind(y) is not None and (y, x) in moved for x, y in moved):
            return True
        pivots = [word for word in self.a.words if word in _ORDERING]
        if not pivots or pivots != [word for word in self.b.words if word in _ORDERING]:
            return False
        first, second = _after_pivot(self.a), _after_pivot(self.b)
        return bool(first - second and second - first)

    def fills_one_slot(self) -> bool:
        """Whether one sentence is given two values: `Deploy on Fly`, `Deploy on Render`."""
        if not self._gap:
            return False
        lead, trail = self._gap
        if not lead:
            return trail[:2] == ("is", "the")
        marker = next((word for word in reversed(lead) if word not in ARTICLES), "")
        # In `Use tabs in Go` the value is already given, and what follows is its scope.
        return marker in _VALUE_VERBS or (marker in _PLACES and _USES.isdisjoint(lead))

    def changes_ending(self) -> bool:
        """Whether only the last words differ, which is where a sentence tends to put its point."""
        gap = self._gap
        return gap is not None and not gap[1] and "for" not in gap[0][-3:]

    def changes_subject(self) -> bool:
        """Whether the texts say one thing of two subjects, rather than one thing in two ways."""
        if self._differs_twice():
            return True
        if not (self.rest_a and self.rest_b):
            return False
        if _names_code(self.rest_a) and _names_code(self.rest_b):
            return True
        # Someone who restates a fact changes the small words too; a sibling fact copies them.
        return _frame(self.a, self.shared) == _frame(self.b, self.shared)

    def _differs_twice(self) -> bool:
        """In `Python: 4 spaces` and `YAML: 2 spaces`, one of the differences is the subject."""
        places = [at for at, unit in enumerate(self.a.units) if unit in self.opposed_a]
        return len(places) > 1 and (places[0] == 0 or places[-1] - places[0] >= len(places))

    def _find_gap(self) -> tuple[Words, Words] | None:
        """The words before and after the one short, affirmed stretch in which the texts differ."""
        if not (self.rest_a and self.rest_b) or self.a.denied.intersection(self.rest_a):
            return None
        a, b = self.a.words, self.b.words
        start = _common_length(a, b)
        end = _common_length(a[start:][::-1], b[start:][::-1])
        stretches = a[start : len(a) - end], b[start : len(b) - end]
        if any(len(words) > 3 or BREAKS.intersection(words) for words in stretches):
            return None
        return a[:start], a[len(a) - end :]


def _kind(unit: str) -> int | None:
    return -1 if is_number(unit) else FAMILIES.get(unit)


def _opposed(units: Iterable[str], others: Collection[str]) -> set[str]:
    """The units that have a rival among `others`: another number, another choice, `un`-itself."""
    kinds = {_kind(other) for other in others} - {None}
    roots = {_root(other) for other in others}
    return {
        unit for unit in units if _kind(unit) in kinds or unit in roots or _root(unit) in others
    }


def _root(unit: str) -> str | None:
    prefix = _NEGATIVE_PREFIX.match(unit)
    return unit[prefix.end() :] if prefix else None


def _names_code(units: list[str]) -> bool:
    return any(_CODE_NAME.search(unit) for unit in units if unit not in CONCEPTS)


def _has_exception(text: Profile) -> bool:
    """`Never push without asking` does not deny pushing."""
    return not (_EXCEPTIONS.isdisjoint(text.words) or _PROHIBITIONS.isdisjoint(text.words))


def _negations(text: Profile) -> int:
    return sum(is_negated([word]) for word in text.words)


def _after_pivot(text: Profile) -> set[str]:
    """The units that follow the last ordering word."""
    pivot = max((at for at, word in enumerate(text.words) if word in _ORDERING), default=0)
    return {unit for unit, _, _ in read(text.words[pivot + 1 :])}


def _common_length(a: Words, b: Words) -> int:
    differences = (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))


def _frame(text: Profile, shared: set[str]) -> list[str]:
    """The words of a text, with a blank for each stretch that the other text lacks."""
    kept = (word if shared.issuperset(dict(units_of(word))) else "" for word in text.words)
    return [word for word, _ in groupby(kept)]
