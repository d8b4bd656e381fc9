"""Hooks that failed in the last week."""

from collections.abc import Iterator

from memdeck import hooklog
from memdeck.checks.problem import Problem
from memdeck.text.i18n import ngettext
from memdeck.view import View
from memdeck.workspace import Workspace


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    if failures := hooklog.recent(workspace.site.folders):
        message = ngettext(
            "A hook failed: {last} (see {file})",
            "Hooks failed {n} times, most recently: {last} (see {file})",
            len(failures),
            last=failures[-1],
            file=workspace.site.short(hooklog.path(workspace.site.folders)),
        )
        yield Problem("hook_error", message, about=failures[-1])
