"""Commands that span projects or agents."""

from collections.abc import Sequence

import click

from memdeck.base.i18n import _
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import json_option, say, show, show_json, write_options, yes_option
from memdeck.present import projects as listing
from memdeck.present import report


@click.command(help=_("List every project, those that need attention first."))
@json_option
@pass_invocation
def projects(invocation: Invocation, as_json: bool) -> None:
    deck = invocation.deck
    found = deck.projects.summaries()
    if as_json:
        show_json({"projects": list(map(listing.as_json, found))})
        return
    for summary in found:
        show(
            [
                [(deck.projects.name_of(summary.path), "strong")],
                [("  ", ""), *listing.standing(summary)],
            ]
        )
    if not found:
        say(_("No project is known yet."), "dim")


@click.command(help=_("Find entries and file names in every project."))
@json_option
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@pass_invocation
def search(invocation: Invocation, as_json: bool, words: Sequence[str]) -> None:
    deck = invocation.deck
    found = deck.projects.search(words)
    if as_json:
        entries = [report.entry(m.view, m.entry) | {"project": str(m.project)} for m in found]
        show_json({"entries": entries})
        return
    for match in found:
        place = f"{deck.projects.name_of(match.project)}  {match.entry.place} [{match.entry.id}]"
        show(
            [[(place, "dim")], [("  ", ""), *listing.matched(match, " ".join(words).split(), 160)]]
        )
    if not found:
        say(_("Nothing was found."), "dim")


@click.command(help=_("Copy an entry or a section to each agent in use that lacks it."))
@click.option("--agent", "agents", metavar="NAME", multiple=True, help=_("Only to this agent."))
@yes_option
@write_options
@click.argument("entry_id", metavar="ID")
@pass_invocation
def share(
    invocation: Invocation,
    agents: Sequence[str],
    yes: bool,
    dry_run: bool,
    as_json: bool,
    entry_id: str,
) -> None:
    deck = invocation.deck
    plan = deck.plans.share(deck.files.entry_or_section(entry_id), agents)
    invocation.write(plan, yes=yes, dry_run=dry_run, as_json=as_json)
