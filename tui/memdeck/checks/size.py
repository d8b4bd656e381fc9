"""Meters that are over their limit, and entries that are too long to load whole."""

from collections.abc import Iterator

from memdeck.agents.load import Fate, unit_name
from memdeck.base.i18n import _
from memdeck.checks.limits import TOKEN_BUDGET, gauges
from memdeck.checks.problem import Problem, ProblemKind, cost
from memdeck.project.view import View
from memdeck.project.workspace import Workspace


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for meter in (meter for agent in view.loads for meter in gauges(workspace, view, agent)):
        if meter.on_demand and not meter.is_over:
            continue
        judged = [pair for document in meter.covers for pair in view.judged(document, meter.agent)]
        if meter.is_over:
            lost = tuple(entry for entry, verdict in judged if verdict.fate is Fate.LEFT_OUT)
            message = _(
                "{name} needs {used} of its {limit} {unit}; left out: {count}.",
                name=view.label(meter),
                used=f"{max(meter.used, meter.wanted):,}",
                limit=f"{meter.limit:,}",
                unit=unit_name(meter.unit),
                count=meter.left_out,
            )
            if meter.name == TOKEN_BUDGET:
                lost, message = (
                    (),
                    _(
                        "{name} needs {used} of its {limit} tokens.",
                        name=view.label(meter),
                        used=f"{meter.used:,}",
                        limit=f"{meter.limit:,}",
                    ),
                )
            if lost and lost[0].source.is_instructions:
                message += " " + next(v.reason for entry, v in judged if entry is lost[0])
            own = sorted((d.source for d in meter.covers), key=lambda s: s.is_instructions)
            source = lost[0].source if lost else next(iter(own), None)
            yield Problem(
                ProblemKind.OVER_LIMIT, message, lost, (), cost(*lost), source, meter.name
            )
            continue
        for entry, verdict in judged:
            if verdict.fate is Fate.SHORTENED and meter.name != TOKEN_BUDGET:
                yield Problem(
                    ProblemKind.OVER_LIMIT, _("Shortened: {cause}", cause=verdict.reason), (entry,)
                )
