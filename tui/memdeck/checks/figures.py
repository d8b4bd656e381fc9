"""The figures in an entry that the project could confirm: lengths, counts and its own version."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from memdeck.checks import drawn_trees
from memdeck.checks.outdated import DATE
from memdeck.checks.references import paths_in
from memdeck.store.blocks import Shape
from memdeck.store.document import Entry
from memdeck.text.terms import STOP_WORDS


class Quantity(Enum):
    LENGTH = auto()
    """The lines of a file."""
    COUNT = auto()
    VERSION = auto()


class Figure(NamedTuple):
    entry: Entry
    quantity: Quantity
    line: str
    """The entry's line that gives it."""
    start: int
    value: str
    """As it stands in that line from `start`, such as `1,200`, `eight` or `0.4.1`."""
    written: str
    """The value with the words that say what it is."""
    words: tuple[str, ...] = ()
    """What a count is of, ending in its noun, such as `lifecycle hooks`."""
    paths: tuple[str, ...] = ()
    """The file of a length, or the places that the line of a count names."""

    @property
    def number(self) -> int:
        digits = self.value.replace(",", "")
        if digits.isdigit():
            return int(digits)
        return _NUMBER_WORDS.index(digits.lower()) + _LEAST_COUNT

    @property
    def is_rough(self) -> bool:
        return self.value.endswith("00") or bool(_ROUGHLY.search(self.line, 0, self.start))

    @property
    def is_minimum(self) -> bool:
        return self.line.startswith("+", self.start + len(self.value))


# Smaller numbers than these match something by chance.
_NUMBER_WORDS = ("four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_LEAST_COUNT = 4
_LEAST_LENGTH = 40
_NUMBER = re.compile(
    rf"(?<![\w.,/#§:$=-])(?:\d{{1,3}}(?:,\d{{3}})+|[1-9]\d{{0,5}}|(?i:{'|'.join(_NUMBER_WORDS)}))"
    r"(?![\w%/]|[.,:-]\d)",
    re.ASCII,
)
_ROUGHLY = re.compile(r"(?i)(?:[~≈约]|about|around|roughly|approx\w*\.?) ?\Z")
# A limit, an aim or one end of a range is no statement about the project as it is.
_NO_STATEMENT = re.compile(
    r"(?i)(?:[<>≤≥–]=?|\b(?:under|below|over|than|max\w*|min\w*|most|least|first|last|top|to|from"
    r"|lines?|per|step|phase|exceeds?|within)|超过|最多|至少)[ ~*]*\Z"
)
_LINES = re.compile(r"(?i)\+?[ -]?(?:lines?\b|loc\b|行)")
_NO_UNIT = re.compile(r"\+?[*`]*\s*(?:[|,;.)，）]|$)")
_WORDS_AFTER = re.compile(r"\+?\** ((?:[A-Za-z][\w-]* ){0,2}?[A-Za-z-]{2,}[^\Ws]s)\b", re.ASCII)
_NO_TOTAL = STOP_WORDS | {"other", "more", "new", "remaining", "extra", "additional"}
_NOUN_BEFORE = re.compile(r"\b([A-Za-z]{3,}s)\** ?[(:]\** ?~?\Z")
_CHINESE_TESTS = re.compile(r"\+? ?[个条项](?:单元)?(?:测试|用例)")
_VERSION = re.compile(r"(?<![\w.@=^~<>/-])v?(\d+\.\d+\.\d+)(?![\w+-]|\.\d)", re.ASCII)
_DATES_A_CHANGE = re.compile(
    r"(?i)(?:\b(?:in|since|from|of|before|after|until|than|to|for|with|e\.g\.,?)|自|从)"
    r"(?: version)?[ `*(]*\Z"
)
_TELLS_OF_THE_PAST = re.compile(r"(?i)\b(?:added|removed|was|were|had|shipped|landed)\b|→|新增")
_RECORDS = re.compile(r"(?i)history|change ?log|recent|\bphase|milestone|roadmap|example|历史|变更")
_LONGEST_LINE = 2000
_NEARBY = 80


def figures_in(entry: Entry) -> Iterator[Figure]:
    """Yield whatever may be such a figure. Whether it is one is for the project's past to say."""
    if _RECORDS.search(entry.heading):
        return
    is_code = entry.shape is Shape.FENCE
    rows = {row.line: row for row in drawn_trees.rows_in(entry.text)} if is_code else {}
    for number, line in enumerate(entry.text.split("\n")):
        if len(line) > _LONGEST_LINE:
            continue
        yield from _versions(entry, line)
        for found in _NUMBER.finditer(line):
            if _is_stated_of_today(found, _NO_STATEMENT):
                figure = Figure(entry, Quantity.COUNT, line, found.start(), found[0], found[0])
                yield from _understood(figure, rows.get(number))


def _is_stated_of_today(number: re.Match[str], bad_lead: re.Pattern[str]) -> bool:
    """Tell whether no words near a number date it, and no `bad_lead` comes just before it."""
    line, start = number.string, max(0, number.start() - _NEARBY)
    nearby = line[start : number.end() + _NEARBY]
    is_dated = DATE.search(nearby) or _TELLS_OF_THE_PAST.search(nearby)
    return not is_dated and not bad_lead.search(line, start, number.start())


def _versions(entry: Entry, line: str) -> Iterator[Figure]:
    for found in _VERSION.finditer(line):
        if _is_stated_of_today(found, _DATES_A_CHANGE):
            yield Figure(entry, Quantity.VERSION, line, found.start(1), found[1], found[0])


def _understood(figure: Figure, row: drawn_trees.Row | None) -> Iterator[Figure]:
    """Yield a number as a length or as a count, if the words around it allow that."""
    line, value = figure.line, figure.value
    before, after = line[: figure.start], line[figure.start + len(value) :]
    if figure.number < _LEAST_COUNT:
        return
    unit = _LINES.match(after)
    if (unit or _NO_UNIT.match(after)) and figure.number >= _LEAST_LENGTH:
        files = [row.path] if row else [path for path in paths_in(before) if path[-1] != "/"]
        if files:
            written = value + (unit[0] if unit else "")
            yield figure._replace(quantity=Quantity.LENGTH, written=written, paths=(files[-1],))
    if unit:
        return
    paths = (row.path,) if row else tuple(paths_in(line))
    if found := _WORDS_AFTER.match(after):
        words = tuple(found[1].lower().split())
        if _NO_TOTAL.isdisjoint(words):
            yield figure._replace(written=value + found[0], words=words, paths=paths)
    elif found := _CHINESE_TESTS.match(after):
        yield figure._replace(written=value + found[0], words=("tests",), paths=paths)
    elif (found := _NOUN_BEFORE.search(before)) and _NO_UNIT.match(after):
        written = found[0] + value + (")" if after.startswith(")") else "")
        yield figure._replace(written=written, words=(found[1].lower(),), paths=paths)
