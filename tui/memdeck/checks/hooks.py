"""Hooks that failed in the last week, and connections that no longer work."""

from collections.abc import Iterator
from contextlib import suppress

from memdeck.agents.base import Agent
from memdeck.agents.patches import is_current, is_installed
from memdeck.agents.settings import read_settings
from memdeck.base.i18n import _, ngettext
from memdeck.checks.problem import Problem, ProblemKind
from memdeck.project import hooklog
from memdeck.project.view import View
from memdeck.project.workspace import Workspace


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for agent in workspace.agents:
        for user in (False, True):
            # One command mends them all, so only the worst is reported.
            if faults := list(_faults(agent, user=user)):
                command = f"memdeck connect {agent.name}"
                if user:
                    command += " --user"
                message = _("{cause} Run: {command}", cause=faults[-1], command=command)
                yield Problem(ProblemKind.HOOK_ERROR, message, about=command)
    if failures := hooklog.recent(workspace.site.folders):
        message = ngettext(
            "A hook failed: {last} (see {file})",
            "Hooks failed {n} times, most recently: {last} (see {file})",
            len(failures),
            last=failures[-1],
            file=workspace.site.short(hooklog.path(workspace.site.folders)),
        )
        yield Problem(ProblemKind.HOOK_ERROR, message, about=failures[-1])


def _faults(agent: Agent, *, user: bool) -> Iterator[str]:
    """Yield what is wrong with an agent's connection, the mildest fault first."""
    programs, short = agent.programs(user=user), agent.site.short
    patches = agent.patches(agent.launcher, user=user) if programs else ()
    for file in dict.fromkeys(patch.file for patch in patches):
        with suppress(ValueError):
            settings = read_settings(file)
            if not all(is_current(patch, settings) for patch in patches if patch.file == file):
                yield _("The connection in {file} is out of date.", file=short(file))
        if rejection := agent.rejection(file):
            yield rejection
    for program, file in programs.items():
        if not is_installed(program):
            yield _(
                "{file} runs memdeck from {program}, which is gone.",
                file=short(file),
                program=program,
            )
