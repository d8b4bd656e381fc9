"""The `memdeck` group: its options, its help, and how it reports a refusal."""

import os
import sys
from collections.abc import Iterator

import click
from click.shell_completion import shell_complete

from memdeck import __version__
from memdeck.agents import registry
from memdeck.base.errors import EncodingError, MemdeckError, SecretError
from memdeck.base.i18n import _, later, later_plural, sentences
from memdeck.cli import (
    agents,
    budget,
    changing,
    checking,
    everywhere,
    fitting,
    looking,
    skills,
    stages,
    usage,
)
from memdeck.cli.context import Invocation
from memdeck.cli.output import show, warn
from memdeck.cli.screen import has_terminal, open_screen
from memdeck.present.lines import plain, wrap

# click's own words, which it looks up in the default gettext domain.
_CLICK_MESSAGES = (
    later("Usage:"),
    later("Options"),
    later("Show this message and exit."),
    later("Show the version and exit."),
    later("Error: {message}"),
    later("Try '{command} {option}' for help."),
    later("Missing argument"),
    later("Missing option"),
    later("No such command {name!r}."),
    later("No such option {name!r}."),
    later("Option {name!r} does not take a value."),
    later("Invalid value for {param_hint}: {message}"),
    later("Choose from:\n\t{choices}"),
    later("{value!r} is not a valid {number_type}."),
    later("{value} is not in the range {range}."),
    later("Aborted!"),
    later("required"),
    later_plural("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
    later_plural("{value!r} is not {choice}.", "{value!r} is not one of {choices}."),
    later_plural(
        "Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."
    ),
    later_plural(
        "Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"
    ),
)


class Root(click.Group):
    """Lists its commands by job, and turns every refusal into one message and exit code 1."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        name_width = max(map(len, self.commands)) + 2
        for title, commands in _COMMANDS_BY_JOB.items():
            with formatter.section(title):
                for command in commands:
                    for row in _help_rows(command, name_width, formatter.width):
                        formatter.write(f"{row}\n")

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            warn(*ctx.obj.notices())
        except BrokenPipeError:
            # The reader, such as `head`, has what it wanted. Python would complain at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except (MemdeckError, OSError) as error:
            warn(*(notice for notice in ctx.obj.notices() if notice != str(error)))
            show([[(sentences(str(error), _next_step(error)), "bad")]], sys.stderr)
            ctx.exit(1)


def _help_rows(command: click.Command, name_width: int, width: int) -> Iterator[str]:
    """Yield a command's name and its whole description, wrapped.

    click would cut the description short, and would count a Chinese character as one column.
    """
    name = f"  {command.name:<{name_width}}"
    description = command.short_help or command.help or ""
    for row in wrap([(name, ""), (description, "")], width, hang=len(name)):
        yield plain(row)


def _next_step(error: Exception) -> str:
    if isinstance(error, SecretError) and error.overridable:
        return _("If it is no secret, pass --allow-secret.")
    if isinstance(error, EncodingError):
        return _("Convert it to UTF-8 with: memdeck convert FILE")
    return ""


@click.group(
    cls=Root,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    help=_(
        "See what your coding agents remember, and prune it. Without a command, opens the screen."
    ),
)
@click.option(
    "-C", "--project", metavar="DIR", default=".", help=_("The project; by default this folder.")
)
@click.option(
    "--memories", metavar="DIR", help=_("Use this one tree for user, repo and session memory.")
)
@click.option(
    "--atomcode-rules",
    type=click.Choice(registry.choices("atomcode_rules")),
    help=_("That agent's loading rules."),
)
@click.version_option(__version__, prog_name="memdeck", message="%(prog)s %(version)s")
@click.pass_context
def memdeck(
    ctx: click.Context, project: str, memories: str | None, atomcode_rules: str | None
) -> None:
    ctx.obj = Invocation(project, memories, atomcode_rules)
    if ctx.invoked_subcommand is None:
        _open(ctx.obj)


@click.command(help=_("Open the screen on a throwaway sample. No real memory is touched."))
@click.pass_context
def demo(ctx: click.Context) -> None:
    from memdeck.demo import sample  # It would add 20 ms to every other command.

    with sample() as project:
        ctx.obj = Invocation(str(project), None, None)
        _open(ctx.obj)


def _open(invocation: Invocation) -> None:
    if has_terminal():
        open_screen(invocation.project, invocation.memories, invocation.atomcode_rules)
    else:
        click.get_current_context().invoke(looking.memory, instructions=False, as_json=False)


@click.command(help=_("Print a script that completes memdeck's commands in your shell."))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    shell_complete(memdeck, {}, "memdeck", "_MEMDECK_COMPLETE", f"{shell}_source")


_COMMANDS_BY_JOB = {
    _("See what agents remember"): (
        looking.memory,
        looking.prompt,
        budget.budget,
        skills.skills,
        usage.usage,
        everywhere.projects,
        everywhere.search,
    ),
    _("Change memory"): (
        changing.remember,
        changing.forget,
        changing.edit,
        changing.move,
        everywhere.share,
        changing.convert,
    ),
    _("Prune and review"): (checking.check, fitting.fit, checking.tidy, checking.review),
    _("Go back"): (looking.history, changing.undo, changing.redo, changing.revert, changing.attach),
    _("The five stages of a session"): (
        stages.initialize,
        stages.prefetch,
        stages.sync,
        stages.checkpoint,
        stages.extract,
    ),
    _("Set up"): (demo, agents.connect, agents.disconnect, completion),
    _("Run by agents"): (agents.hook, agents.mcp),
}
for commands in _COMMANDS_BY_JOB.values():
    for command in commands:
        memdeck.add_command(command)
