"""One figure that is given with several values, such as a count of tests."""

import re
from collections import defaultdict
from collections.abc import Iterator

from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.checks.dates import DATE
from memdeck.checks.overlap import audiences
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Shape
from memdeck.text.terms import STOP_WORDS

# A long or dated entry tells of one occasion, when the figure may well have been different.
_LONGEST = 120
_FIGURE = re.compile(
    r"(?<![\w.,/#§:~-])(\d[\d,]+)\+? ([a-z]{3,}s [a-z]{3,}|[a-z]{3,} [a-z]{3,}s)\b"
)


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for entries in audiences(workspace, view):
        given: dict[tuple[str, ...], dict[Entry, re.Match[str]]] = defaultdict(dict)
        for entry in paced(entries):
            if len(entry.text) <= _LONGEST and entry.shape is not Shape.FENCE:
                for figure in _FIGURE.finditer(entry.text):
                    words = tuple(sorted(figure[2].split()))
                    if STOP_WORDS.isdisjoint(words) and not DATE.search(entry.text):
                        given[words][entry] = figure
        for figures in given.values():
            values = dict.fromkeys(figure[1] for figure in figures.values())
            if len(values) > 1 and len({entry.source for entry in figures}) > 1:
                message = _(
                    "“{what}” is given as {values}.",
                    what=next(iter(figures.values()))[2],
                    values=", ".join(list(values)[:6]),
                )
                matched = tuple(figure[0] for figure in figures.values())
                yield Problem(ProblemKind.CONFLICT, message, tuple(figures), matched=matched)
