"""What is over a limit. `budget --check`, `check` and `fit` all go by this."""

from collections.abc import Iterator

from memdeck.agents.load import Fate, Meter, Unit, Verdict, unit_name
from memdeck.base.i18n import _, sentences
from memdeck.checks.problem import Problem, ProblemKind, cost
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry


def gauges(workspace: Workspace, view: View, agent: str) -> Iterator[Meter]:
    """Yield the agent's own meters, and then those of the token budgets."""
    yield from view.loads[agent].meters
    own = workspace.site.settings.budget_for(agent)
    yield from view.budgets(agent, own, workspace.tokenizer.count)


def overruns(workspace: Workspace, view: View) -> list[Meter]:
    return [m for agent in view.loads for m in gauges(workspace, view, agent) if m.is_over]


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    """Report the meters that are over their limit, and the entries too long to load whole."""
    for agent in view.loads:
        for meter in gauges(workspace, view, agent):
            if meter.is_over:
                yield _overrun(view, meter)
            elif not meter.on_demand and meter.unit is not Unit.TOKENS:
                for entry, verdict in _with_fate(view, meter, Fate.SHORTENED):
                    message = _("Shortened: {cause}", cause=verdict.reason)
                    yield Problem(ProblemKind.OVER_LIMIT, message, (entry,))


def _overrun(view: View, meter: Meter) -> Problem:
    name, limit = view.label(meter), f"{meter.limit:,}"
    # The problem belongs to a memory file rather than to one of the team's, if there is one.
    sources = sorted((d.source for d in meter.covers), key=lambda source: source.is_instructions)
    source = sources[0] if sources else None
    if meter.unit is Unit.TOKENS:
        used = f"{meter.used:,}"
        message = _("{name} needs {used} of its {limit} tokens.", name=name, used=used, limit=limit)
        return Problem(ProblemKind.OVER_LIMIT, message, source=source, about=meter.name)
    message = _(
        "{name} needs {used} of its {limit} {unit}; left out: {count}.",
        name=name,
        used=f"{max(meter.used, meter.wanted):,}",
        limit=limit,
        unit=unit_name(meter.unit),
        count=meter.left_out,
    )
    left_out = _with_fate(view, meter, Fate.LEFT_OUT)
    if left_out:
        first, verdict = left_out[0]
        source = first.source
        if source.is_instructions:
            message = sentences(message, verdict.reason)
    if source and source.is_listed:
        advice = _("Shorten some descriptions, or switch some off: memdeck skills")
        message = sentences(message, advice)
    entries = tuple(entry for entry, _verdict in left_out)
    saves = cost(*entries)
    return Problem(ProblemKind.OVER_LIMIT, message, entries, (), saves, source, about=meter.name)


def _with_fate(view: View, meter: Meter, fate: Fate) -> list[tuple[Entry, Verdict]]:
    judged = (pair for document in meter.covers for pair in view.judged(document, meter.agent))
    return [(entry, verdict) for entry, verdict in judged if verdict.fate is fate]
