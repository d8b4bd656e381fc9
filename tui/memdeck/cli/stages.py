"""The five stages as commands."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import (
    reading_chats,
    say,
    say_dry_run,
    secret_option,
    session_option,
    show,
    show_json,
    show_text,
    text_argument,
    text_from,
    warn,
    write_options,
)
from memdeck.lifecycle.findings import KINDS
from memdeck.present import report
from memdeck.present.proposals import proposal_heading

if TYPE_CHECKING:
    from memdeck.agents.transcripts import Chat
    from memdeck.review.proposals import Proposal

_RECENT_CHATS = 5
_MOST_DAYS = 3650


@click.command(help=_("INITIALIZE: open a session, and print what it starts with."))
@click.option("--session", metavar="ID", help=_("A name for it; by default a new one."))
@write_options
@pass_invocation
def initialize(invocation: Invocation, session: str | None, dry_run: bool, as_json: bool) -> None:
    result = invocation.deck.initialize(session=session, dry_run=dry_run)
    _mention_unread(invocation)
    if as_json:
        show_json(report.initialized(result))
    else:
        show_text(result.text)


@click.command(help=_("PREFETCH: print at most five repo files that match the words."))
@click.option(
    "--slice", "slice_name", default="", help=_("Work on this slice, and print its state.")
)
@session_option
@write_options
@click.argument("words", metavar="WORD...", nargs=-1)
@pass_invocation
def prefetch(
    invocation: Invocation,
    slice_name: str,
    session: str | None,
    dry_run: bool,
    as_json: bool,
    words: Sequence[str],
) -> None:
    if not (words or slice_name):
        raise click.UsageError(_("Give some words, or --slice."))
    result = invocation.deck.prefetch(words, slice=slice_name, session=session, dry_run=dry_run)
    _mention_unread(invocation)
    if as_json:
        show_json(report.prefetched(result))
    elif result.text:
        show_text(result.text)
    else:
        warn(_("No repo file is relevant."))


@click.command(help=_("SYNC: record a finding."))
@click.option("--kind", required=True, type=click.Choice(KINDS), help=_("Decides where it goes."))
@click.option("--topic", help=_("Names the repo file."))
@click.option("--new", is_flag=True, help=_("Keep it beside a similar entry."))
@click.option("--update", is_flag=True, help=_("Propose it in place of the closest entry."))
@click.option("--replace", metavar="ID", help=_("Put it in this entry's place."))
@session_option
@secret_option
@write_options
@text_argument
@pass_invocation
def sync(
    invocation: Invocation,
    kind: str,
    topic: str | None,
    new: bool,
    update: bool,
    replace: str | None,
    session: str | None,
    allow_secret: bool,
    dry_run: bool,
    as_json: bool,
    words: Sequence[str],
) -> None:
    deck = invocation.deck
    result = deck.sync(
        kind,
        text_from(words),
        topic=topic,
        session=session,
        new=new,
        update=update,
        replace=deck.entry(replace) if replace else None,
        allow_secret=allow_secret,
        dry_run=dry_run,
    )
    if as_json:
        show_json(report.synced(result))
        return
    say(result.message)
    if result.proposal and result.entry and not update:
        say(_("Answer with --new, or with --replace {id}.", id=result.entry.id), "dim")
    _note_dry_run(dry_run)


@click.command(help=_("CHECKPOINT: summarise a phase."))
@click.option("--slice", "slice_name", required=True, help=_("The piece of work."))
@click.option("--phase", required=True, help=_("The step that has ended."))
@click.option("--summary", default="", help=_("Your own lines, or - for stdin."))
@click.option(
    "--metric",
    "metrics",
    metavar="SKILL=OUTCOME",
    multiple=True,
    help=_("Count one use of a skill."),
)
@click.option("--close", is_flag=True, help=_("The slice is finished: run EXTRACT."))
@session_option
@write_options
@pass_invocation
def checkpoint(
    invocation: Invocation,
    slice_name: str,
    phase: str,
    summary: str,
    metrics: Sequence[str],
    close: bool,
    session: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    pairs = [_skill_and_outcome(metric) for metric in metrics]
    result = invocation.deck.checkpoint(
        slice_name,
        phase,
        summary=text_from([summary]),
        metrics=pairs,
        session=session,
        close=close,
        dry_run=dry_run,
    )
    if as_json:
        show_json(report.checkpointed(result))
        return
    if dry_run:
        show([[(source.name, "strong")] for source in (result.summary, result.metrics) if source])
    else:
        say(result.message)
    _list(invocation, result.proposals + (result.extracted.proposals if result.extracted else []))
    _note_dry_run(dry_run)


def _skill_and_outcome(metric: str) -> tuple[str, str]:
    skill, _equals, outcome = metric.partition("=")
    if not skill.strip() or not outcome.strip():
        raise click.UsageError(_("Write a metric as SKILL=OUTCOME."))
    return skill, outcome


@click.command(help=_("EXTRACT: queue proposals from session notes and chats. Writes no memory."))
@click.option(
    "--session", metavar="ID", help=_("One chat; by default all notes and the recent chats.")
)
@click.option(
    "--transcript",
    "transcripts",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),
    help=_("Read this transcript."),
)
@click.option(
    "--days",
    metavar="N",
    type=click.IntRange(1, _MOST_DAYS),
    help=_("Read the chats of the last N days."),
)
@click.option("--force", is_flag=True, help=_("Go ahead with fewer than three findings."))
@click.option(
    "--model",
    "with_model",
    is_flag=True,
    help=_("Send your messages to the model in your settings, which finds far more."),
)
@write_options
@pass_invocation
def extract(
    invocation: Invocation,
    session: str | None,
    transcripts: Sequence[Path],
    days: int | None,
    force: bool,
    with_model: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    deck = invocation.deck
    chats: Sequence[Chat | Path] = transcripts
    if days:
        if session or transcripts:
            raise click.UsageError(_("--days does not go with --session or --transcript."))
        chats = deck.chats.of_last_days(days)[::-1]
        if not chats:
            raise MemdeckError(_("This project has no chat in that time."))
    if with_model:
        consultation = reading_chats(
            lambda: deck.model.prepare_extract(chats, session, dry_run=dry_run)
        )
        if dry_run:
            invocation.show_requests(consultation, as_json=as_json)
            return
        invocation.announce(consultation, as_json=as_json)
        result = deck.model.extract(consultation, session=session, force=force)
    else:
        if not (session or chats):
            chats = deck.chats.recent(_RECENT_CHATS)[::-1]
        result = reading_chats(
            lambda: deck.extract(session=session, transcripts=chats, force=force, dry_run=dry_run)
        )
    if as_json:
        show_json(report.extracted(result))
        return
    say(result.message)
    if result.findings and not result.proposals:
        say(_("To propose them anyway, pass --force."), "dim")
    _list(invocation, result.proposals)
    if not with_model and chats:
        say(
            _("Without a model, only what was said outright or again is found. See --model."), "dim"
        )
    _note_dry_run(dry_run)


def _list(invocation: Invocation, proposals: Sequence[Proposal]) -> None:
    for proposal in proposals:
        heading = proposal_heading(invocation.deck, proposal)
        show([[(f"[{proposal.id}] ", "key"), *heading], [(f"  {proposal.text}", "")]])
    if proposals:
        say(_("Next: memdeck review"), "dim")


def _mention_unread(invocation: Invocation) -> None:
    for document in invocation.deck.files.unread_by_stages():
        warn(f"{document.source.name}: {document.error}")


def _note_dry_run(dry_run: bool) -> None:
    if dry_run:
        say_dry_run()
