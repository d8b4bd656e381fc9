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


def check(workspace: Workspace, view: View) -> list[Problem]:
    """Return the problems, worst first, and within a kind the one that saves most."""
    problems = {problem.id: problem for kind in _CHECKS for problem in kind.check(workspace, view)}
    return sorted(
        problems.values(),
        key=lambda p: (list(ProblemKind).index(p.kind), not p.fails, -p.saves, -len(p.entries)),
    )
