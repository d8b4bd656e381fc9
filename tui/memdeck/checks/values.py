"""One figure that is given with several values, such as a count of tests."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.checks.outdated import DATE
from memdeck.checks.overlap import audiences
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.blocks import Shape
from memdeck.store.document import Entry
from memdeck.store.links import CODE_SPAN
from memdeck.text.terms import STOP_WORDS

# A long entry, or one with a date in it or in its file's name, tells of one occasion, when the
# figure may well have been different.
_LONGEST = 120
# A number and two words, one of them a plural: "1,567 tests passing". After a name, as in
# "Next.js 15 client components", the number is a version and counts nothing.
_FIGURE = re.compile(
    r"(?:(?P<name>\b[A-Z][\w.]*\w)[*`]* |(?<![\w.,/#§:~-]))(?P<value>\d[\d,]+)\+? "
    r"(?P<subject>[a-z]{3,}s [a-z]{3,}|[a-z]{3,} [a-z]{3,}s)\b"
)
_BEFORE_A_COUNT = STOP_WORDS | {"all", "now", "currently", "only", "over"}


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for entries in audiences(workspace, view):
        for figures in _figures_by_subject(entries):
            values = list(dict.fromkeys(figure["value"] for figure in figures.values()))
            files = {entry.source for entry in figures}
            if len(values) > 1 and len(files) > 1:
                subject = next(iter(figures.values()))["subject"]
                shown = ", ".join(values[:6])
                message = _("“{what}” is given as {values}.", what=subject, values=shown)
                matched = tuple(figure[0] for figure in figures.values())
                yield Problem(ProblemKind.CONFLICT, message, tuple(figures), matched=matched)


def _figures_by_subject(entries: list[Entry]) -> Iterable[dict[Entry, re.Match[str]]]:
    """Group the figures by what they count: two words in either order, and the place."""
    groups: dict[object, dict[Entry, re.Match[str]]] = defaultdict(dict)
    for entry in paced(entries):
        if len(entry.text) > _LONGEST or entry.shape is Shape.FENCE:
            continue
        if DATE.search(entry.source.path.name):
            continue
        for figure in _FIGURE.finditer(entry.text):
            words = frozenset(figure["subject"].split())
            is_version = figure["name"] and figure["name"].lower() not in _BEFORE_A_COUNT
            if STOP_WORDS.isdisjoint(words) and not is_version and not DATE.search(entry.text):
                groups[words, _counted_in(entry)][entry] = figure
    return groups.values()


def _counted_in(entry: Entry) -> object:
    """Return what tells where an entry counts: the names in it, and a subfolder's own file."""
    source = entry.source
    folder = source.name.rpartition("/")[0] if source.is_instructions else ""
    return frozenset(CODE_SPAN.findall(entry.text)), "" if folder.startswith(".") else folder
