"""Commands that only read."""

import time

import click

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
from memdeck.present import changes, entries, prompts, report
from memdeck.store.outline import outline_of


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
