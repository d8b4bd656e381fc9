"""Where a file mentions each term: all that ranking needs to know of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from memdeck.text.terms import narrow, terms

_HEADING = re.compile(r"#|(?:name|description|title):")
_SECTION_CHARS = 1000


class Mentions(NamedTuple):
    size: int
    """The file's, in characters. 0 for a blank one."""
    places: Mapping[str, Sequence[int]]
    """For each line that holds a term: twice its section's number, plus one in a heading."""


def mentions(text: str, wanted: Collection[str] | None = None) -> Mentions:
    """Of some terms, or of all."""
    lines = text.split("\n")
    may_hold = [True] * len(lines) if wanted is None else _may_hold(text, wanted)
    places: dict[str, list[int]] = defaultdict(list)
    for number, section in enumerate(sections(lines) if any(may_hold) else ()):
        for line in (lines[at] for at in section if may_hold[at]):
            place = 2 * number + bool(_HEADING.match(line))
            for term in dict.fromkeys(terms(line)):
                if wanted is None or term in wanted:
                    places[term].append(place)
    return Mentions(len(text) if text.strip() else 0, places)


def sections(lines: Sequence[str]) -> list[range]:
    """From one heading to the next. A long one counts as several."""
    starts, size = [0], 0
    for number, line in enumerate(lines):
        is_headed = size > 0 and line.startswith("#") and not lines[starts[-1]].startswith("---")
        if is_headed or (size > 0 and size + len(line) > _SECTION_CHARS):
            starts.append(number)
            size = 0
        size += 0 if line.startswith("#") else len(line)
    return [range(*ends) for ends in pairwise([*starts, len(lines)])]


def _may_hold(text: str, wanted: Collection[str]) -> list[bool]:
    """For each line, whether it is worth splitting into terms."""
    folded = narrow(text).casefold()
    # Stemming may have changed a term's last letter.
    stems = [stem for term in wanted if (stem := term[:-1] if len(term) > 3 else term) in folded]
    return [any(stem in line for stem in stems) for line in folded.split("\n")] if stems else []
