"""Commands that say what to prune, and what waits for review."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.checks.problem import ProblemKind
from memdeck.cli.context import Invocation, pass_invocation
from memdeck.cli.output import (
    reading_chats,
    say,
    show,
    show_json,
    warn,
    write_options,
    yes_option,
)
from memdeck.present import problem_lines, report
from memdeck.present.lines import Line, joined
from memdeck.present.proposals import proposal_details, proposal_heading

if TYPE_CHECKING:
    from memdeck.checks.problem import Problem
    from memdeck.project.view import View
    from memdeck.review.proposals import Proposal


@click.command(help=_("List what deserves pruning. Exits 1 on a secret or an unreadable file."))
@click.option(
    "--fix", metavar="ID", help=_("Apply a problem's usual fix, or that of all of a kind.")
)
@click.option("--choice", type=click.IntRange(1), default=1, help=_("Which of its fixes."))
@click.option("--dismiss", metavar="ID", help=_("Stop listing a problem."))
@click.option("--all", "dismissed", is_flag=True, help=_("List dismissed problems too."))
@click.option(
    "--model", is_flag=True, help=_("First have your model compare entries with the code.")
)
@click.option("--topics", is_flag=True, help=_("Send the files that load on demand too."))
@yes_option
@write_options
@pass_invocation
def check(
    invocation: Invocation,
    fix: str | None,
    choice: int,
    dismiss: str | None,
    dismissed: bool,
    model: bool,
    topics: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    if (model and (fix or dismiss)) or (topics and not model):
        raise click.UsageError(_("--topics needs --model, which takes no --fix or --dismiss."))
    deck = invocation.deck
    if model:
        consultation = deck.model.prepare_check(topics=topics)
        if dry_run:
            invocation.show_requests(consultation, as_json=as_json)
            return
        invocation.announce(consultation, as_json=as_json)
        warn(*deck.model.check(consultation))
    view = invocation.read(warn_of_files=False)
    if not (dry_run or fix or dismiss):
        reading_chats(deck.chats.read_new)
    # A dismissed problem can be fixed by its id, but not along with its whole kind.
    fixes_by_id = bool(fix) and fix not in list(ProblemKind)
    problems = deck.check(dismissed=dismissed or fixes_by_id)
    if fix:
        _fix(invocation, _named(problems, fix), choice, yes=yes, dry_run=dry_run, as_json=as_json)
        return
    if dismiss:
        chosen = _named(problems, dismiss)
        problems = [problem for problem in problems if problem not in chosen]
        if not dry_run:
            deck.dismiss(*chosen)
    if as_json:
        show_json({"problems": [report.problem(view, problem) for problem in problems]})
    elif problems:
        show(line for problem in problems for line in _problem(view, problem))
        if any(problem.fixes or problem.kind is ProblemKind.OVER_LIMIT for problem in problems):
            say(_("Fix one with: memdeck check --fix ID [--choice N]"), "dim")
    else:
        say(_("Nothing to prune."), "good")
    if failing := sum(problem.fails for problem in problems):
        raise MemdeckError(
            ngettext(
                "{n} secret or unreadable file needs attention.",
                "{n} secrets or unreadable files need attention.",
                failing,
            )
        )


def _named(problems: Sequence[Problem], name: str) -> list[Problem]:
    """Return the problem that has this id, or all those of this kind."""
    found = [each for each in problems if name in (each.id, each.former_id, each.kind)]
    if not found:
        raise MemdeckError(_("No problem has the id {id}. `memdeck check` lists them.", id=name))
    return found


def _fix(
    invocation: Invocation,
    problems: list[Problem],
    choice: int,
    *,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Apply the chosen fix of one problem, or the usual fixes of several of one kind."""
    deck = invocation.deck
    if len(problems) > 1 and choice > 1:
        raise MemdeckError(_("These have to be fixed one at a time."))
    if yes and not dry_run:
        problems = _without_guesses(problems)
    are_several = len(problems) > 1
    plan = deck.plans.fixes(problems) if are_several else deck.plan_fix(problems[0], choice - 1)
    invocation.write(plan, yes=yes, dry_run=dry_run, as_json=as_json)
    if are_several and not dry_run:
        left = sum(problem.kind is problems[0].kind for problem in deck.check())
        if left:
            warn(_("Left to fix one at a time: {count}.", count=left))


def _without_guesses(problems: Sequence[Problem]) -> list[Problem]:
    """Leave out the fixes that guess an encoding, since with --yes nobody sees the result."""
    guesses = [problem for problem in problems if any(fix.is_guess for fix in problem.fixes)]
    if not guesses:
        return list(problems)
    message = _(
        "The encoding of {files} is only a guess. Leave out --yes to see the result first, or "
        "name it with: memdeck convert --from NAME FILE",
        files=", ".join(problem.source.name for problem in guesses if problem.source),
    )
    if len(guesses) == len(problems):
        raise MemdeckError(message)
    warn(message)
    return [problem for problem in problems if problem not in guesses]


def _problem(view: View, problem: Problem) -> Iterator[Line]:
    place = [(problem.source.name, "dim")] if problem.source and not problem.entries else []
    heading = [
        [problem_lines.problem_kind(problem.kind)],
        [(problem.message, "")],
        place,
        problem_lines.saving(problem),
    ]
    yield [*joined(heading), (f"  [{problem.id}]", "dim")]
    yield from problem_lines.evidence(view, problem, most=4, length=80, with_ids=True)
    is_meter = problem.kind is ProblemKind.OVER_LIMIT and problem.about
    labels = [_("Make room")] if is_meter else [fix.label for fix in problem.fixes]
    if fixes := ", ".join(f"{number} {label}" for number, label in enumerate(labels, 1)):
        yield [("  → ", "dim"), (fixes, "accent")]
    yield []


@click.command(help=_("Have your model propose merges, shorter wordings and retirements."))
@click.option("--topics", is_flag=True, help=_("Send the files that load on demand too."))
@write_options
@pass_invocation
def tidy(invocation: Invocation, topics: bool, dry_run: bool, as_json: bool) -> None:
    deck = invocation.deck
    consultation = deck.model.prepare_tidy(topics=topics)
    if dry_run:
        invocation.show_requests(consultation, as_json=as_json)
        return
    invocation.announce(consultation, as_json=as_json)
    proposals = deck.model.tidy(consultation)
    if as_json:
        show_json({"proposals": list(map(report.proposal, proposals))})
    else:
        _list(invocation, proposals)


@click.command(help=_("Show the proposals that wait, and accept or reject them."))
@click.option("--accept", metavar="ID...", multiple=True, help=_("Write these proposals."))
@click.option("--accept-all", is_flag=True, help=_("Write every proposal."))
@click.option(
    "--reject", metavar="ID...", multiple=True, help=_("Drop these, and never propose them again.")
)
@click.option("--maybe", "unsure", is_flag=True, help=_("List the unsure findings instead."))
@click.option(
    "--rejected", "list_rejected", is_flag=True, help=_("List the rejected ones instead.")
)
@click.option("--restore", metavar="ID...", multiple=True, help=_("Let rejected ones wait again."))
@click.option("--no-share", is_flag=True, help=_("Write a rule to its first file alone."))
@yes_option
@write_options
@click.argument("more", metavar="", nargs=-1)
@pass_invocation
def review(
    invocation: Invocation,
    accept: Sequence[str],
    accept_all: bool,
    reject: Sequence[str],
    unsure: bool,
    list_rejected: bool,
    restore: Sequence[str],
    no_share: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    more: Sequence[str],
) -> None:
    if restore or list_rejected:
        if accept or accept_all or reject or unsure or (more and not restore):
            raise click.UsageError(_("Use --rejected and --restore on their own."))
        if restore:
            _restore(invocation, [*restore, *more], dry_run=dry_run, as_json=as_json)
        else:
            _list_rejected(invocation, as_json=as_json)
        return
    if more and bool(accept) == bool(reject):
        raise click.UsageError(_("Put --accept or --reject before each id."))
    deck = invocation.deck
    waiting, maybe = deck.proposals(), deck.maybe()
    rejected = _chosen(waiting + maybe, [*reject, *more] if reject else [])
    accepted = _chosen(waiting + maybe, [*accept, *more] if accept else [])
    if set(accepted) & set(rejected):
        raise click.UsageError(_("A proposal cannot be both accepted and rejected."))
    if accept_all:
        accepted = [p for p in waiting if p not in rejected] + [p for p in accepted if not p.sure]
    if no_share:
        accepted = [proposal.without_copies() for proposal in accepted]
    if accepted:
        listed = list(map(report.proposal, accepted))
        invocation.write(
            deck.plan_accept(accepted),
            yes=yes,
            dry_run=dry_run,
            as_json=as_json,
            proposals=listed,
        )
    if rejected and not dry_run:
        deck.reject(rejected)
    if as_json and not accepted:
        listed = [
            report.proposal(p) | {"trouble": deck.review.obstacle(p)} for p in deck.proposals()
        ]
        show_json({"proposals": listed, "maybe": list(map(report.proposal, deck.maybe()))})
    elif rejected and not as_json:
        say(
            _("Dry run: nothing was written.")
            if dry_run
            else _("Rejected: {count}.", count=len(rejected))
        )
    elif not accepted:
        _list(invocation, maybe if unsure else waiting)
        if maybe and not unsure:
            say(_("Unsure findings: {count}. List them with --maybe.", count=len(maybe)), "dim")


def _list_rejected(invocation: Invocation, *, as_json: bool) -> None:
    deck = invocation.deck
    rejected = deck.review.rejected()
    if as_json:
        show_json({"proposals": list(map(report.proposal, rejected))})
        return
    for proposal in rejected:
        heading = proposal_heading(deck, proposal)
        show([[(f"[{proposal.id}] ", "key"), *heading], [(f"  {proposal.text}", "")]])
    if rejected:
        say(_("Take one back with: memdeck review --restore ID"), "dim")
    else:
        say(_("Nothing has been rejected."), "dim")


def _restore(invocation: Invocation, ids: Sequence[str], *, dry_run: bool, as_json: bool) -> None:
    deck = invocation.deck
    rejected = {proposal.id: proposal for proposal in deck.review.rejected()}
    if unknown := [wanted for wanted in ids if wanted not in rejected]:
        raise MemdeckError(
            _(
                "No rejected proposal has the id {id}. `memdeck review --rejected` lists them.",
                id=unknown[0],
            )
        )
    chosen = [rejected[wanted] for wanted in dict.fromkeys(ids)]
    if not dry_run:
        deck.review.restore(chosen)
    if as_json:
        show_json({"proposals": list(map(report.proposal, chosen)), "dry_run": dry_run})
    elif dry_run:
        say(_("Dry run: nothing was written."))
    else:
        say(_("Back in review: {count}.", count=len(chosen)))


def _list(invocation: Invocation, waiting: Sequence[Proposal]) -> None:
    deck = invocation.deck
    for proposal in waiting:
        show([[(f"[{proposal.id}] ", "key"), *proposal_heading(deck, proposal)]])
        show([*proposal_details(deck, proposal), []])
    say(
        _("Write with: memdeck review --accept ID")
        if waiting
        else _("Nothing is waiting for review."),
        "dim",
    )


def _chosen(waiting: Sequence[Proposal], ids: Sequence[str]) -> list[Proposal]:
    by_id = {proposal.id: proposal for proposal in waiting}
    if unknown := [wanted for wanted in ids if wanted not in by_id]:
        raise MemdeckError(
            _("No waiting proposal has the id {id}. `memdeck review` lists them.", id=unknown[0])
        )
    return [by_id[wanted] for wanted in dict.fromkeys(ids)]
