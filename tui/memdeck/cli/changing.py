"""Commands by which a person changes memory."""

import sys
from collections.abc import Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath

import click

from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import (
    agent_option,
    confirm,
    instructions_option,
    say,
    say_dry_run,
    secret_option,
    show,
    show_json,
    text_argument,
    text_from,
    warn,
    write_options,
    yes_option,
)
from memdeck.present import changes, entries, report
from memdeck.present.lines import Line
from memdeck.project.preview import Preview
from memdeck.project.view import View
from memdeck.store.document import Entry
from memdeck.store.outline import Section
from memdeck.store.plan import Action, Add, Convert, Edit, entries_of
from memdeck.store.reading import real_path
from memdeck.text.display import visible

_linked_option = click.option("--linked", is_flag=True, help=_("Do the same to its shared copies."))


def _linked_copies(
    invocation: Invocation, chosen: Sequence[Entry], *, wanted: bool, may_ask: bool
) -> list[Entry]:
    """Return the shared copies that are to change too. Ask the person if need be."""
    copies = invocation.deck.plans.linked(chosen)
    if wanted or not copies:
        return copies
    files = ", ".join(entry.source.name for entry in copies)
    if may_ask and sys.stdin and sys.stdin.isatty():
        question = visible(_("Do the same to its copies in {files}?", files=files))
        return copies if click.confirm(question, default=True, err=True) else []
    warn(_("It has copies in {files}. Reach them with --linked.", files=files))
    return []


@click.command(help=_("Add one entry. TEXT may be several words, or - to read it from stdin."))
@click.option("--global", "everywhere", is_flag=True, help=_("For every project."))
@click.option("--local", is_flag=True, help=_("For this project on this machine only."))
@click.option(
    "--agent",
    "agents",
    metavar="NAME",
    multiple=True,
    help=_("Whose memory. Give it several times, or say all."),
)
@secret_option
@write_options
@text_argument
@pass_invocation
def remember(
    invocation: Invocation,
    everywhere: bool,
    local: bool,
    agents: Sequence[str],
    allow_secret: bool,
    dry_run: bool,
    as_json: bool,
    words: Sequence[str],
) -> None:
    if everywhere and local:
        raise click.UsageError(_("Choose --global or --local, not both."))
    scope = "global" if everywhere else "local" if local else None
    invocation.read(warn_of_files=False)
    deck, text = invocation.deck, text_from(words)
    if len(agents) > 1 or "all" in agents:
        plan = deck.plans.remember_for(text, agents, scope)
    else:
        plan = deck.plan(
            Action.ADD, [Add(deck.files.target_in(agents[0] if agents else None, scope), text)]
        )
    if not agents and (here := deck.agents.used_here()) is not deck.agents.get():
        facts = {"default": deck.agents.get().title, "here": here.title, "name": here.name}
        warn(_("This is for {default}, but {here} is in use here. Pass --agent {name}.", **facts))
    preview = deck.commit(plan, allow_secret=allow_secret, dry_run=dry_run)
    file = ", ".join(source.name for source in plan.sources) or ", ".join(agents)
    done = (
        _("Added to {file}.", file=file)
        if preview.revisions
        else _("Already known in {file}.", file=file)
    )
    invocation.conclude(
        preview, [[(done, "")]], dry_run=dry_run, as_json=as_json, **report.remembered(preview)
    )


@click.command(help=_("Remove the entries that hold KEYWORD, in any case."))
@click.option(
    "--id", "ids", metavar="ID", multiple=True, help=_("Remove this entry or section, in any file.")
)
@click.option("--file", metavar="FILE", help=_("Remove a whole memory file."))
@click.option("--all", "everywhere", is_flag=True, help=_("Search every agent's files."))
@click.option("--purge", is_flag=True, help=_("Erase it from history too. This cannot be undone."))
@_linked_option
@instructions_option
@agent_option
@yes_option
@write_options
@click.argument("words", metavar="KEYWORD", nargs=-1)
@pass_invocation
def forget(
    invocation: Invocation,
    ids: Sequence[str],
    file: str | None,
    everywhere: bool,
    purge: bool,
    linked: bool,
    instructions: bool,
    agent: str | None,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    words: Sequence[str],
) -> None:
    if sum(map(bool, (ids, file, words))) != 1:
        raise click.UsageError(_("Give one of: a KEYWORD, --id or --file."))
    deck, view = invocation.deck, invocation.read()
    keyword = text_from(words).strip()
    if file or ids:
        view = deck.files.with_linked_pages(view)
    sections: list[Section] = []
    if file:
        document = view.snapshot[deck.target(file)]
        found = list(document.entries)
    elif ids:
        parts = [deck.files.entry_or_section(each) for each in ids]
        sections = list(dict.fromkeys(part for part in parts if isinstance(part, Section)))
        found = entries_of(parts)
    else:
        found = deck.files.matching(
            view, keyword, agent=agent, everywhere=everywhere, instructions=instructions
        )
        if not found:
            _point_to_other_matches(deck, view, keyword, instructions=instructions)
    if file:
        plan = deck.plans.forget_file(document, purge=purge)
    else:
        found += _linked_copies(
            invocation, found, wanted=linked, may_ask=not (yes or as_json or dry_run)
        )
        plan = deck.plans.forget([*sections, *found], purge=purge, keyword=keyword)
    erased = deck.plans.remnants(plan)
    if purge and not dry_run and not yes:
        going = [file] if file else []
        going += [view.masked(entry) for entry in found]
        show(([(f"  - {text}", "")] for text in going), sys.stderr)
    if not (as_json and (yes or dry_run)):
        show(changes.erased(erased), sys.stderr)
    if purge and not dry_run:
        confirm(_("Erase this from memory and from history? It cannot be undone."), yes)
    preview = deck.commit(plan, dry_run=dry_run)
    invocation.conclude(
        preview,
        entries.forgotten(view, found, sections),
        dry_run=dry_run,
        as_json=as_json,
        removed=[report.entry(view, entry) for entry in found],
        erased=[copy._asdict() for copy in erased],
    )


def _point_to_other_matches(deck: Deck, view: View, keyword: str, *, instructions: bool) -> None:
    """Name the option that would reach a keyword which the files searched do not hold."""
    if count := len(deck.files.matching(view, keyword, everywhere=True)):
        warn(_("Other files hold {count} matches. Reach them with --all.", count=count))
    if keyword and not instructions:
        matches = deck.files.matching(view, keyword, everywhere=True, instructions=True)
        if count := sum(entry.source.is_instructions for entry in matches):
            warn(
                _(
                    "Instruction files hold {count} matches. Reach them with --instructions.",
                    count=count,
                )
            )


@click.command(help=_("Replace an entry's text."))
@_linked_option
@secret_option
@write_options
@click.argument("entry_id", metavar="ID")
@text_argument
@pass_invocation
def edit(
    invocation: Invocation,
    linked: bool,
    allow_secret: bool,
    dry_run: bool,
    as_json: bool,
    entry_id: str,
    words: Sequence[str],
) -> None:
    deck = invocation.deck
    entry, text = deck.entry(entry_id), text_from(words)
    copies = _linked_copies(invocation, [entry], wanted=linked, may_ask=not (as_json or dry_run))
    plan = deck.plan(Action.EDIT, [Edit(each, text) for each in (entry, *copies)])
    preview = deck.commit(plan, allow_secret=allow_secret, dry_run=dry_run)
    invocation.conclude(preview, _written(invocation, preview), dry_run=dry_run, as_json=as_json)


@click.command(
    short_help=_("Move or copy an entry or a section."),
    help=_(
        "Move an entry or a section. TARGET is global, project, local, user, repo, repo:TOPIC, "
        "archive, AGENT:SCOPE, or the path of a file that an agent reads, which may be new."
    ),
)
@click.option("--copy", is_flag=True, help=_("Keep the original too."))
@secret_option
@write_options
@click.argument("entry_id", metavar="ID")
@click.argument("target")
@pass_invocation
def move(
    invocation: Invocation,
    copy: bool,
    allow_secret: bool,
    dry_run: bool,
    as_json: bool,
    entry_id: str,
    target: str,
) -> None:
    deck = invocation.deck
    part = deck.files.entry_or_section(entry_id)
    preview = deck.move(part, target, copy=copy, allow_secret=allow_secret, dry_run=dry_run)
    invocation.conclude(preview, _written(invocation, preview), dry_run=dry_run, as_json=as_json)


@click.command(help=_("Save a memory file as UTF-8 without a byte order mark."))
@click.option(
    "--from", "encoding", metavar="NAME", default="", help=_("Its encoding, such as gbk or cp1252.")
)
@write_options
@click.argument("file")
@pass_invocation
def convert(invocation: Invocation, encoding: str, dry_run: bool, as_json: bool, file: str) -> None:
    deck = invocation.deck
    plan = deck.plan(Action.CONVERT, [Convert(deck.target(file), encoding)])
    preview = deck.commit(plan, dry_run=dry_run)
    conversion = next(iter(changes.conversions(preview).values()), None)
    done = _written(invocation, preview)
    if conversion:
        done += changes.converted(conversion)
    invocation.conclude(
        preview,
        done,
        dry_run=dry_run,
        as_json=as_json,
        encoding=conversion.encoding if conversion else None,
    )


@click.command(help=_("Take back your last change."))
@write_options
@pass_invocation
def undo(invocation: Invocation, dry_run: bool, as_json: bool) -> None:
    preview = invocation.deck.undo(dry_run=dry_run)
    _conclude_with_diff(invocation, preview, dry_run=dry_run, as_json=as_json)


@click.command(help=_("Make an undone change again."))
@write_options
@pass_invocation
def redo(invocation: Invocation, dry_run: bool, as_json: bool) -> None:
    preview = invocation.deck.redo(dry_run=dry_run)
    _conclude_with_diff(invocation, preview, dry_run=dry_run, as_json=as_json)


@click.command(help=_("Take back one change from history, such as an agent's."))
@click.option("--only", metavar="TEXT", help=_("Just the lines of it that hold this."))
@write_options
@click.argument("change", type=click.IntRange(1, 10**15))
@pass_invocation
def revert(
    invocation: Invocation, only: str | None, dry_run: bool, as_json: bool, change: int
) -> None:
    preview = invocation.deck.commit(invocation.deck.plan_revert(change, only), dry_run=dry_run)
    _conclude_with_diff(invocation, preview, dry_run=dry_run, as_json=as_json)


def _conclude_with_diff(
    invocation: Invocation, preview: Preview, *, dry_run: bool, as_json: bool
) -> None:
    done = _written(invocation, preview) + changes.diff(preview)
    invocation.conclude(preview, done, dry_run=dry_run, as_json=as_json)


@click.command(
    short_help=_("Carry over a renamed project's history."),
    help=_("Carry over the history, proposals and archive of FOLDER, this project's old path."),
)
@yes_option
@write_options
@click.argument("folder", required=False)
@pass_invocation
def attach(
    invocation: Invocation, yes: bool, dry_run: bool, as_json: bool, folder: str | None
) -> None:
    deck = invocation.deck
    old = _as_former_path(folder) if folder else deck.projects.former_folder()
    if old is None:
        raise MemdeckError(_("No project that has gone looks like this one. Name its FOLDER."))
    deck.projects.attach(old, dry_run=True)
    if not dry_run:
        confirm(
            _("Carry over the history, proposals and archive of {path}?", path=visible(str(old))),
            yes,
        )
        deck.projects.attach(old)
    if as_json:
        show_json({"from": str(old), "dry_run": dry_run})
    elif dry_run:
        say_dry_run()
    else:
        say(_("Carried over from {path}.", path=old), "good")


def _as_former_path(folder: str) -> Path:
    """Resolve a relative path. An absolute one may be another machine's, so it stays as typed."""
    is_absolute = PurePosixPath(folder).is_absolute() or PureWindowsPath(folder).is_absolute()
    return Path(folder.rstrip("/\\") or folder) if is_absolute else real_path(Path(folder))


def _written(invocation: Invocation, preview: Preview) -> list[Line]:
    return [[(changes.outcome(preview, invocation.deck), "")]]
