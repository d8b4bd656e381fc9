"""Hooks that failed in the last week, or can no longer run."""

from collections.abc import Iterator

from memdeck.agents.patches import is_installed
from memdeck.base.i18n import _, ngettext
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.project import hooklog
from memdeck.project.view import View
from memdeck.project.workspace import Workspace


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for agent in workspace.agents:
        for program, file in agent.programs().items():
            if not is_installed(program):
                message = _(
                    "{file} runs memdeck from {program}, which is gone. Run: {command}",
                    file=workspace.site.short(file),
                    program=program,
                    command=f"memdeck connect {agent.name}"
                    + " --user" * (program in agent.programs(user=True)),
                )
                yield Problem(ProblemKind.HOOK_ERROR, message, about=f"{file} {program}")
    if failures := hooklog.recent(workspace.site.folders):
        message = ngettext(
            "A hook failed: {last} (see {file})",
            "Hooks failed {n} times, most recently: {last} (see {file})",
            len(failures),
            last=failures[-1],
            file=workspace.site.short(hooklog.path(workspace.site.folders)),
        )
        yield Problem(ProblemKind.HOOK_ERROR, message, about=failures[-1])
