"""Printing, and the options that most commands share."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from contextvars import copy_context
from typing import Any, TextIO, TypeVar

import click

from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, use_language
from memdeck.base.jobs import Job
from memdeck.present.lines import ANSI_STYLES, Line, plain
from memdeck.text.display import visible
from memdeck.text.encoding import decode

Command = TypeVar("Command", bound=Callable[..., Any])
Result = TypeVar("Result")

# Room for the longest entry in any encoding.
_STDIN_BYTES = 8 * limits.ENTRY_CHARS


def show(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    if stream.isatty():
        # rich takes 50 ms to import, which a pipe need not wait for.
        from rich.console import Console
        from rich.text import Text

        console = Console(file=stream, soft_wrap=True)
        for line in lines:
            console.print(
                Text.assemble(*((visible(text), ANSI_STYLES[role]) for text, role in line))
            )
    else:
        stream.writelines(f"{plain(line)}\n" for line in lines)
    stream.flush()


def say(message: str, role: str = "") -> None:
    show([[(message, role)]])


def say_dry_run() -> None:
    say(_("Dry run: nothing was written."), "dim")


def warn(*messages: str) -> None:
    show(([(message, "warn")] for message in messages), sys.stderr)


def show_text(text: str) -> None:
    """Print a text exactly, or on a terminal with its control characters made visible."""
    if sys.stdout.isatty():
        show([(line, "")] for line in text.removesuffix("\n").split("\n"))
    else:
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def show_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    if not text.replace("\n", "").isprintable():
        # JSON leaves C1 controls and direction characters raw, and a terminal obeys them.
        text = "".join(c if c == "\n" or c.isprintable() else json.dumps(c)[1:-1] for c in text)
    print(text, flush=True)


def reading_chats(work: Callable[[], Result]) -> Result:
    """Do work that reads chats. On a terminal, one line says how far it is."""
    if not sys.stderr.isatty():
        return work()

    def draw(share: float) -> None:
        print(f"\r{_('Reading the chats…')} {share:.0%}", end="", file=sys.stderr, flush=True)

    try:
        return copy_context().run(Job(on_progress=draw).run, work)
    finally:
        print("\r" + " " * 40 + "\r", end="", file=sys.stderr, flush=True)


def confirm(question: str, yes: bool) -> None:
    """Ask on stderr, unless `yes`. Raise a refusal if the person does not agree."""
    if yes:
        return
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer.endswith("\n") or not sys.stdin.isatty():
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes", "是"):
        raise MemdeckError(_("Nothing was written. Answer y, or pass --yes."))


def text_from(words: Sequence[str]) -> str:
    """Join the words, or read stdin if the only word is a dash."""
    if list(words) != ["-"]:
        return " ".join(words)
    raw = sys.stdin.buffer.read(_STDIN_BYTES + 1)
    if len(raw) > _STDIN_BYTES:
        raise MemdeckError(
            _(
                "An entry holds at most {limit} characters. Link to a file instead.",
                limit=f"{limits.ENTRY_CHARS:,}",
            )
        )
    try:
        return decode(raw)[0]
    except ValueError:
        raise MemdeckError(_("That text holds bytes that are not characters.")) from None


def _in_english(_context: click.Context, _option: click.Parameter, as_json: bool) -> bool:
    if as_json:
        use_language("en")
    return as_json


def json_option(command: Command) -> Command:
    return click.option(
        "--json", "as_json", is_flag=True, callback=_in_english, help=_("Print JSON.")
    )(command)


def write_options(command: Command) -> Command:
    dry_run = click.option(
        "--dry-run", is_flag=True, help=_("Show what would change; write nothing.")
    )
    return dry_run(json_option(command))


agent_option = click.option(
    "--agent", metavar="NAME", help=_("Another agent than the default one.")
)
secret_option = click.option(
    "--allow-secret", is_flag=True, help=_("Keep text that only looks like a password.")
)
session_option = click.option(
    "--session", metavar="ID", help=_("The chat; by default the latest open one.")
)
yes_option = click.option("--yes", "-y", is_flag=True, help=_("Do not ask before writing."))
text_argument = click.argument("words", metavar="TEXT", nargs=-1, required=True)
instructions_option = click.option(
    "--instructions", is_flag=True, help=_("Include instruction files, such as AGENTS.md.")
)
