"""Commands that only read."""

import time

import click

from memdeck.agents.load import Meter
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import (
    agent_option,
    instructions_option,
    json_option,
    say,
    show,
    show_json,
    show_text,
)
from memdeck.present import changes, entries, meters, prompts, report
from memdeck.project.view import View
from memdeck.store.outline import outline_of

_NEARLY_FULL = 0.8


@click.command(help=_("List every entry, with its id and its fate."))
@click.option(
    "--older",
    type=click.IntRange(0),
    metavar="DAYS",
    help=_("Only entries this old, oldest first."),
)
@instructions_option
@json_option
@pass_invocation
def memory(invocation: Invocation, older: int | None, instructions: bool, as_json: bool) -> None:
    view = invocation.read(warn_of_files=as_json)
    if older is None and not as_json:
        show(entries.listing(view, instructions=instructions))
        return
    listed = [
        d for d in view.snapshot if d.exists and (instructions or not d.source.is_instructions)
    ]
    ages = invocation.deck.files.ages()
    dated = [pair for d in listed for pair in zip(ages.get(d, ()), d.entries, strict=False)]
    if older is not None:
        latest = time.time() - older * 86_400
        dated = sorted((pair for pair in dated if pair[0] <= latest), key=lambda pair: pair[0])
    if as_json:
        found = [report.entry(view, entry, written, exact=True) for written, entry in dated]
        files = [report.file(view, document) for document in listed]
        sections = [
            report.section(section, invocation.deck.tokenizer, exact=True)
            for document in listed
            for section in outline_of(document).sections
        ]
        show_json({"entries": found, "files": files, "sections": sections})
    else:
        show(entries.by_age(view, dated))


@click.command(help=_("Print the exact text that the model receives."))
@click.option("--full", is_flag=True, help=_("With every instruction file, in the agent's order."))
@click.option(
    "--sent", is_flag=True, help=_("What the latest chat was sent, and how today's differs.")
)
@agent_option
@json_option
@pass_invocation
def prompt(
    invocation: Invocation, full: bool, sent: bool, agent: str | None, as_json: bool
) -> None:
    deck, view = invocation.deck, invocation.read()
    agent = agent or view.default
    load = deck.agents.load(agent)
    comparison = deck.chats.sent(agent) if sent else None
    if as_json:
        fields = report.prompt(agent, load, full=full)
        if comparison:
            fields |= report.sent(comparison)
        show_json(fields)
    elif comparison:
        show_text(comparison.sent.removesuffix("\n") + "\n")
        show([[], *prompts.compared(comparison)])
    else:
        show_text(load.full if full else load.text)


@click.command(help=_("Show the meters."))
@click.option("--check", is_flag=True, help=_("Exit 1 if anything is left out or over a limit."))
@click.option("--line", is_flag=True, help=_("One short line, for a status bar."))
@json_option
@pass_invocation
def budget(invocation: Invocation, check: bool, line: bool, as_json: bool) -> None:
    deck = invocation.deck
    view = deck.refresh() if line else invocation.read()
    if as_json:
        totals = [
            report.cost(agent, load, deck.tokenizer, deck.settings.budget_for(agent))
            for agent, load in view.loads.items()
        ]
        show_json(
            {"meters": [report.meter(m, deck.tokenizer) for m in view.meters], "agents": totals}
        )
    elif line:
        fullest = filter(None, map(meters.fullest, view.loads.values()))
        parts = [_brief(view, meter) for meter in fullest if meter.used]
        parts += [f"! {document.source.name}" for document in view.snapshot if view.fault(document)]
        say(" · ".join(parts) or _("no memory"))
    else:
        deck.tokenizer.load()
        shown = [m for m in view.meters if not m.on_demand or m.used >= _NEARLY_FULL * m.limit]
        show(meters.table(view, shown, deck.tokenizer, deck.settings))
        for load in view.loads.values():
            if len(load.parts) > 1:
                show([[], [(load.title, "strong")], *prompts.costs(deck, load)])
        say(_("Tokens are counted with {tokenizer}.", tokenizer=deck.tokenizer.name), "dim")
    if check:
        _refuse_overruns(deck, view)


def _refuse_overruns(deck: Deck, view: View) -> None:
    if unread := [document.source.name for document in view.snapshot if view.fault(document)]:
        raise MemdeckError(
            _("Not read at all: {names}. Try: memdeck check", names=", ".join(unread))
        )
    if over := [view.label(meter) for meter in deck.agents.overruns()]:
        raise MemdeckError(_("Over budget: {names}. Try: memdeck fit", names=", ".join(over)))


def _brief(view: View, meter: Meter) -> str:
    lost = f" ✕{meter.left_out}" if meter.left_out else ""
    return f"{view.loads[meter.agent].title.split()[0]} {100 * meter.used // meter.limit}%{lost}"


@click.command(help=_("List the changes made from this project, newest first."))
@click.option("--diff", is_flag=True, help=_("Show each change's lines."))
@click.option(
    "--limit", "-n", type=click.IntRange(1, 10**6), default=200, help=_("How many to list.")
)
@json_option
@pass_invocation
def history(invocation: Invocation, diff: bool, limit: int, as_json: bool) -> None:
    found = invocation.deck.history(limit)
    if as_json:
        show_json({"changes": list(map(report.change, found))})
        return
    for change in found:
        show([changes.history_row(change)])
        if diff:
            show(changes.recorded(change, invocation.deck))
    if not found:
        say(_("No changes yet."), "dim")
