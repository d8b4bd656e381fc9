"""Running every check."""

from memdeck.checks import (
    content,
    drift,
    failing,
    hooks,
    invisible,
    limits,
    merges,
    misplaced,
    outdated,
    overlap,
    stale,
    topics,
    uneven,
    values,
)
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.checks.wrong import problems as wrong
from memdeck.project.pages import with_linked_pages
from memdeck.project.view import View
from memdeck.project.workspace import Workspace

_CHECKS = (
    content,
    merges,
    invisible,
    hooks,
    limits,
    uneven,
    drift,
    overlap,
    values,
    topics,
    failing,
    wrong,
    stale,
    outdated,
    misplaced,
)
_ALSO_ON_PAGES = (content, merges, wrong, stale)
"""A false or harmful statement stays so when it is moved out of the prompt."""


def check(workspace: Workspace, view: View) -> list[Problem]:
    """Return the problems, worst first, and within a kind the one that saves most."""
    with_pages = with_linked_pages(workspace, view)
    problems = {
        problem.id: problem
        for kind in _CHECKS
        for problem in kind.check(workspace, with_pages if kind in _ALSO_ON_PAGES else view)
    }
    return sorted(
        problems.values(),
        key=lambda p: (list(ProblemKind).index(p.kind), not p.fails, -p.saves, -len(p.entries)),
    )
