"""The command that lists skills, commands and subagents, and switches them off or on."""

from collections.abc import Mapping, Sequence

import click

from memdeck.agents.load import Load
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import agent_option, say, show, show_json, write_options, yes_option
from memdeck.present import skills as drawing
from memdeck.project.view import View
from memdeck.store.document import Source
from memdeck.store.reading import real_path


@click.command(
    short_help=_("List skills, commands and subagents, or switch them off."),
    help=_(
        "List the skills, commands and subagents, with what each costs in every chat. "
        "NAME may also be a file's path, or its description's id."
    ),
)
@click.option("--off", "switch_off", is_flag=True, help=_("Switch off those that are named."))
@click.option("--on", "switch_on", is_flag=True, help=_("Switch them on again."))
@agent_option
@yes_option
@write_options
@click.argument("names", metavar="[NAME]...", nargs=-1)
@pass_invocation
def skills(
    invocation: Invocation,
    switch_off: bool,
    switch_on: bool,
    agent: str | None,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    names: Sequence[str],
) -> None:
    if (switch_off and switch_on) or ((switch_off or switch_on) and not names):
        raise click.UsageError(_("Give either --off or --on, and at least one NAME."))
    deck, view = invocation.deck, invocation.read(warn_of_files=False)
    loads = {agent: deck.agents.load(agent)} if agent else view.loads
    chosen = {source for name in names for source in _named(deck, loads, name)}
    if switch_off or switch_on:
        plan = deck.plans.switch(chosen, on=switch_on, agent=agent)
        invocation.write(plan, yes=yes, dry_run=dry_run, as_json=as_json)
        return
    if chosen:
        loads = {
            name: load._replace(listed=[item for item in load.listed if item.source in chosen])
            for name, load in loads.items()
        }
    if as_json:
        _show_json(deck, view, loads)
    else:
        _show_table(deck, view, loads, in_full=bool(chosen))


def _named(deck: Deck, loads: Mapping[str, Load], name: str) -> list[Source]:
    """Return the files that a name, a path or an id stands for."""
    items = [item for load in loads.values() for item in load.listed]
    path = real_path(deck.project / name)
    found = [item for item in items if item.name == name] or [
        item
        for item in items
        if name in (entry.id for entry in item.document.entries)
        or path in map(real_path, (item.source.path, item.source.path.parent))
    ]
    if not found:
        message = _("Nothing is called {name}. `memdeck skills` lists the names.", name=name)
        raise MemdeckError(message)
    return [item.source for item in found]


def _show_json(deck: Deck, view: View, loads: Mapping[str, Load]) -> None:
    items = [
        drawing.as_json(view, agent, item, deck.tokenizer)
        for agent, load in loads.items()
        for item in load.listed
    ]
    servers = [
        {"agent": agent, "name": name, "path": str(file)}
        for agent in loads
        for name, file in deck.agents.get(agent).servers().items()
    ]
    show_json({"skills": items, "servers": servers})


def _show_table(deck: Deck, view: View, loads: Mapping[str, Load], *, in_full: bool) -> None:
    for agent, load in loads.items():
        lines = list(drawing.table(view, load.listed, deck.tokenizer, in_full=in_full))
        if not in_full:
            lines += drawing.servers(deck.agents.get(agent).servers())
        if lines:
            show([[(load.title, "title")], *lines])
    if not any(load.listed for load in loads.values()):
        say(_("No agent has a skill, a command or a subagent here."), "dim")
