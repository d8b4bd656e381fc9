"""The command that says what the chats show about memory."""

import sys
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

import click

from memdeck.base.i18n import _
from memdeck.base.jobs import Job
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import json_option, show, show_json, warn

Result = TypeVar("Result")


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
    found = _with_progress(lambda: deck.chats.usage(view, days))
    if as_json:
        show_json(drawing.as_json(found))
    else:
        agents = sorted({each.agent for each in found.starts} | {each.agent for each in found.cuts})
        show(drawing.report(found, {name: deck.agents.get(name).title for name in agents}))
    if found.damaged:
        warn(drawing.damage(found))


def _with_progress(work: Callable[[], Result]) -> Result:
    """Do the work as a job. On a terminal, one line says how far it is."""
    if not sys.stderr.isatty():
        return work()

    def draw(share: float) -> None:
        print(f"\r{_('Reading the chats…')} {share:.0%}", end="", file=sys.stderr, flush=True)

    try:
        return copy_context().run(Job(on_progress=draw).run, work)
    finally:
        print("\r" + " " * 40 + "\r", end="", file=sys.stderr, flush=True)
