"""The `budget` command: the meters, what each agent's tokens go to, and their history."""

import shutil
import time

import click

from memdeck.agents.load import Meter, unit_name
from memdeck.agents.registry import REGISTRY
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.checks.gate import Gate, Overrun
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import json_option, say, show, show_json, warn
from memdeck.present import budget as drawing
from memdeck.present import meters, report
from memdeck.project.team import TEAM_FILE
from memdeck.project.view import View

_NEARLY_FULL = 0.8
_DAY = 86_400
_WIDEST_CHART = 100


@click.command(help=_("Show the meters, and what the tokens go to."))
@click.option("--check", is_flag=True, help=_("Exit 1 if anything is left out or over a limit."))
@click.option("--line", is_flag=True, help=_("One short line, for a status bar."))
@click.option("--history", is_flag=True, help=_("How the cost grew, and which changes did it."))
@click.option(
    "--days",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help=_("Only the history of the last N days."),
)
@click.option(
    "--agent",
    "agents",
    type=click.Choice(list(REGISTRY)),
    multiple=True,
    metavar="NAME",
    help=_("Only this agent, installed or not. It may be repeated."),
)
@click.option(
    "--max",
    "most_tokens",
    type=click.IntRange(1),
    metavar="TOKENS",
    help=_("Check against this token budget instead of your own."),
)
@json_option
@pass_invocation
def budget(
    invocation: Invocation,
    check: bool,
    line: bool,
    history: bool,
    days: int | None,
    agents: tuple[str, ...],
    most_tokens: int | None,
    as_json: bool,
) -> None:
    history = history or days is not None
    if line and history:
        raise click.UsageError(_("--line has no room for the history."))
    deck = invocation.deck
    view = deck.refresh() if line else invocation.read()
    if view.team.error and (check or not line):
        raise MemdeckError(
            _("The team's budget is unknown until {file} is corrected.", file=TEAM_FILE)
        )
    gate = deck.agents.gate(agents, most_tokens)
    view, check = gate.view, check or (most_tokens is not None and not line)
    if history:
        _show_history(deck, view, time.time() - days * _DAY if days else 0, as_json=as_json)
    elif as_json:
        over = {"over": report.overruns(gate.overruns(), deck.tokenizer)} if check else {}
        show_json(report.budget(deck, view) | over)
    elif line:
        _show_line(deck, gate)
    else:
        _show_meters(deck, gate)
    if check:
        _refuse_overruns(gate)


def _show_meters(deck: Deck, gate: Gate) -> None:
    view = gate.view
    shown = [m for m in view.meters if not m.on_demand or m.used >= _NEARLY_FULL * m.limit]
    shown += (m for agent in view.loads for m in gate.limits(agent) if m.name == TEAM_FILE)
    show(meters.table(view, shown, deck.tokenizer, gate.settings))
    for agent, load in view.loads.items():
        has_details = len(load.parts) > 1 or (load.parts and not load.meters)
        if has_details or deck.agents.get(agent).servers():
            show([[], *drawing.file_costs(deck, view, agent)])
    say(_("Tokens are counted with {tokenizer}.", tokenizer=deck.tokenizer.name), "dim")


def _show_line(deck: Deck, gate: Gate) -> None:
    """Print each agent's worst limit, or else its tokens.

    The limit of a file that is read on demand counts only once it is exceeded.
    """
    view, parts = gate.view, []
    for agent, load in view.loads.items():
        name = _short_name(view, agent)
        limits = [m for m in gate.limits(agent) if m.used and (m.is_over or not m.on_demand)]
        if limits:
            worst = max(limits, key=lambda m: (m.is_over, m.used / m.limit))
            parts.append(f"{name} {_share(worst)}")
        elif load.full:
            parts.append(f"{name} {deck.tokenizer.count(load.full):,}{_(' tok')}")
    parts += [f"! {document.source.name}" for document in view.snapshot if view.fault(document)]
    say(" · ".join(parts) or _("no memory"))


def _short_name(view: View, agent: str) -> str:
    """Return the first word of an agent's title, or all of it if another starts the same way."""
    title = view.loads[agent].title
    first_words = [load.title.split()[0] for load in view.loads.values()]
    word = title.split()[0]
    return word if first_words.count(word) == 1 else title


def _share(meter: Meter) -> str:
    lost = f" ✕{meter.left_out}" if meter.left_out else ""
    return f"{100 * meter.used // meter.limit}%{lost}"


def _show_history(deck: Deck, view: View, since: float, *, as_json: bool) -> None:
    growth = deck.agents.growth(view)
    warn(*growth.notices)
    if as_json:
        show_json(report.budget(deck, view) | {"history": report.growth(growth, since)})
        return
    room = min(_WIDEST_CHART, shutil.get_terminal_size().columns)
    for agent, steps in growth.steps.items():
        measure = drawing.Measure.choose(deck.agents.limits(view, agent), steps)
        show(drawing.history(view.loads[agent].title, steps, measure, since, room))
    if not growth.steps:
        say(_("No agent has received anything here yet."), "dim")


def _refuse_overruns(gate: Gate) -> None:
    if unread := gate.unread():
        raise MemdeckError(
            _("Not read at all: {names}. Try: memdeck check", names=", ".join(unread))
        )
    overruns = gate.overruns()
    names = ", ".join(map(_overrun, overruns))
    if any(overrun.meter.name != "skills" for overrun in overruns):
        raise MemdeckError(_("Over budget: {names}. Try: memdeck fit", names=names))
    if overruns:
        raise MemdeckError(_("Over budget: {names}. Try: memdeck skills", names=names))


def _overrun(overrun: Overrun) -> str:
    meter = overrun.meter
    text = f"{overrun.label} ({meters.figure(meter)} {unit_name(meter.unit)})"
    if not overrun.folder:
        return text
    return _("{limit} with -C {folder}", limit=text, folder=overrun.folder)
