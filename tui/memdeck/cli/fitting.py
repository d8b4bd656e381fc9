"""The `fit` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, sentences
from memdeck.checks.fit.candidate import Goal
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import instructions_option, say, show, warn, write_options, yes_option
from memdeck.present import fitting as present

if TYPE_CHECKING:
    from memdeck.checks.fit.candidate import Candidate
    from memdeck.checks.fit.choosing import Fitting

_BEST_SHOWN = 8


@click.command(help=_("Move what need not be in every chat to where it is read on demand."))
@instructions_option
@click.option(
    "--to",
    "tokens",
    metavar="TOKENS",
    type=click.IntRange(1),
    help=_("The size for the start of a chat. By default, a tenth of each budget is freed."),
)
@click.option("--agent", metavar="NAME", help=_("Make room for this agent alone."))
@click.option(
    "--model", is_flag=True, help=_("Have your model rank the sections of instruction files.")
)
@yes_option
@write_options
@pass_invocation
def fit(
    invocation: Invocation,
    instructions: bool,
    tokens: int | None,
    agent: str | None,
    model: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    invocation.read()
    deck = invocation.deck
    goal = Goal(instructions or model, tokens, deck.agents.get(agent).name if agent else None)
    fitting = deck.room.fitting(goal.agent)
    if model:
        consultation = deck.room.prepare(fitting, deck.model.route(), goal.agent)
        if dry_run:
            invocation.show_requests(consultation, as_json=as_json)
            return
        invocation.announce(consultation, as_json=as_json)
        fitting = deck.room.consult(fitting, consultation)
    chosen = fitting.choose(goal)
    plan = fitting.plan(chosen)
    after = deck.preview(plan, fitting.view).after if chosen else fitting.view
    unmet = fitting.unmet(goal, after)
    shortfall = present.shortfall(after, unmet, instructions=goal.instructions)
    taken = {candidate.id for candidate in chosen}
    others = [c for c in fitting.candidates(goal.agent) if c.id not in taken]
    if not chosen and not as_json:
        _show_best(fitting, others)
    if not as_json and (skills := present.skills_cost(fitting.view, deck.tokenizer, goal.agent)):
        advice = _("`memdeck skills` lists them, and can switch some off.")
        say(sentences(skills, advice), "accent")
    sys.stdout.flush()  # An error may follow on stderr.
    if not chosen and unmet:
        raise MemdeckError(shortfall)
    sizes = present.sizes(fitting.view, after, deck.tokenizer)
    if not as_json:
        show(present.listed(fitting.view, [c for c in chosen if c.section]))
        show(
            [(_("Tokens at the start:"), "dim"), (" ", ""), *present.size_line(after, size)]
            for size in sizes
        )
    if chosen or as_json:
        invocation.write(
            plan,
            yes=yes,
            dry_run=dry_run,
            as_json=as_json,
            candidates=[
                present.as_json(fitting.view, c, is_chosen=c.id in taken)
                for c in (*chosen, *others)
            ],
            sizes=[size._asdict() for size in sizes],
            reached=not unmet,
        )
    else:
        say(_("Everything fits already."), "good")
        if others and not tokens:
            say(_("To make it smaller: memdeck fit --instructions --to TOKENS"), "dim")
    if unmet:
        warn(shortfall)


def _show_best(fitting: Fitting, candidates: Sequence[Candidate]) -> None:
    if candidates:
        say(_("These could be read on demand, and would save this many tokens:"))
        show(present.listed(fitting.view, candidates[:_BEST_SHOWN]))
