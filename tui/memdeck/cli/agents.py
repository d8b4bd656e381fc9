"""Commands that connect agents, and those that agents run."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path

import click

from memdeck.agents import registry
from memdeck.agents.patches import ANY_PROJECT
from memdeck.base.i18n import _, sentences, use_language
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import confirm, say, say_dry_run, show, show_json, write_options, yes_option
from memdeck.store.reading import real_path
from memdeck.store.settings import absolute

_CONNECTABLE = click.Choice(registry.connectable())


def _wiring_command(name: str, help_text: str) -> click.Command:
    """Build `connect` or `disconnect`, which differ only in the edits that they plan."""

    @click.command(name, help=help_text)
    @click.option("--user", is_flag=True, help=_("For every project, not just this one."))
    @yes_option
    @write_options
    @click.argument("agent", type=_CONNECTABLE)
    @pass_invocation
    def command(
        invocation: Invocation, user: bool, yes: bool, dry_run: bool, as_json: bool, agent: str
    ) -> None:
        from memdeck.connect import wiring  # It would add 45 ms to every other command.

        deck = invocation.deck
        adding = name == "connect"
        plan_edits = wiring.connect if adding else wiring.disconnect
        edits = plan_edits(deck, agent, user=user)
        lines = [line for edit in edits for line in wiring.described(edit)]
        lines += wiring.wrapper_notices(deck, agent, user=user)
        show(lines, sys.stderr if as_json else None)
        if edits and not dry_run:
            confirm(_("Write this?"), yes)
            wiring.write(deck, edits)
        if as_json:
            show_json({"files": [str(edit.path) for edit in edits], "dry_run": dry_run})
        elif not edits:
            say(_("Nothing to change."))
        elif dry_run:
            say_dry_run()
        elif adding:
            next_step = deck.agents.get(agent).after_connecting(user=user)
            say(sentences(_("Connected. Start a new chat."), next_step), "good")
        else:
            say(_("Disconnected."), "good")

    return command


connect = _wiring_command(
    "connect", _("Add memdeck's hooks and MCP server to an agent's settings.")
)
disconnect = _wiring_command("disconnect", _("Remove what connect added."))


@click.command(help=_("Handle one of an agent's events, read from stdin. Always exits 0."))
@click.argument("agent", type=_CONNECTABLE)
def hook(agent: str) -> None:
    """Do nothing. This lists the command in `--help`; `__main__` runs a hook without click."""


@click.command(help=_("Serve the five stages and the memory tools over stdio."))
@click.option(
    "--agent", metavar="NAME", help=_("The calling agent; by default told from the client's name.")
)
@click.option(
    ANY_PROJECT,
    "any_project",
    is_flag=True,
    help=_("Take each call's project from its session or roots."),
)
@pass_invocation
def mcp(invocation: Invocation, agent: str | None, any_project: bool) -> None:
    use_language("en")
    # The MCP library takes a second or two to import.
    from memdeck.api.agent_deck import AgentDeck
    from memdeck.connect.projects import Projects
    from memdeck.connect.server import serve

    # An agent that starts its servers in the home folder is not working there.
    is_in_home = invocation.project == "." and real_path(absolute(".")) == real_path(Path.home())
    project = None if any_project or is_in_home else Path(invocation.project)
    open_deck = partial(
        AgentDeck.open, memories=invocation.memories, atomcode_rules=invocation.atomcode_rules
    )
    serve(Projects(open_deck, project), agent)
