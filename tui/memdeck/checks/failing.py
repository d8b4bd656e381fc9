"""Entries whose instruction makes the agent fail, going by the chats that were read so far."""

from collections.abc import Iterator

from memdeck.base.i18n import _
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.project.usage.gathering import recurring_failures
from memdeck.project.view import View
from memdeck.project.workspace import Workspace


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    """Offer no fix, since only a person knows whether the entry or the project should change."""
    for failure in recurring_failures(workspace, view, read_new=False, remember=False):
        if cause := failure.cause:
            message = _(
                "Line {line} names {name}, and {count} chats failed with: {error}",
                line=cause.line,
                name=cause.text,
                count=failure.chats,
                error=failure.text,
            )
            worked = _("This then worked: {command}", command=failure.worked)
            yield Problem(
                ProblemKind.FAILING,
                message,
                (cause.entry,),
                about=str(failure.signature),
                matched=(cause.text,),
                proofs=(worked,) if failure.worked else (),
            )
