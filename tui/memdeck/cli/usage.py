"""The command that says what the chats show about memory."""

import click

from memdeck.base.i18n import _
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import json_option, reading_chats, show, show_json, warn


@click.command(help=_("Show what the chats used, what they cost, and what keeps failing."))
@click.option(
    "--days",
    type=click.IntRange(1, 36_500),
    metavar="N",
    help=_("Only the chats of the last days."),
)
@json_option
@pass_invocation
def usage(invocation: Invocation, days: int | None, as_json: bool) -> None:
    from memdeck.present import usage as drawing  # No other command should wait for this import.

    deck, view = invocation.deck, invocation.read(warn_of_files=False)
    found = reading_chats(lambda: deck.chats.usage(view, days))
    if as_json:
        show_json(drawing.as_json(found))
    else:
        agents = sorted({each.agent for each in found.starts} | {each.agent for each in found.cuts})
        show(drawing.report(found, {name: deck.agents.get(name).title for name in agents}))
    if found.damaged:
        warn(drawing.damage(found))
