"""Proposals and problems, with their evidence."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, later
from memdeck.checks.problem import ProblemKind
from memdeck.lifecycle.proposals import Step
from memdeck.present import changes
from memdeck.present.lines import Line, joined
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.api.deck import Deck
    from memdeck.checks.problem import Problem
    from memdeck.lifecycle.proposals import Proposal

_PROBLEMS = {
    ProblemKind.SECRET: (later("secret"), "bad"),
    ProblemKind.SUSPICIOUS: (later("suspicious"), "bad"),
    ProblemKind.MERGE_CONFLICT: (later("merge conflict"), "bad"),
    ProblemKind.INVISIBLE: (later("invisible"), "warn"),
    ProblemKind.HOOK_ERROR: (later("hook error"), "warn"),
    ProblemKind.OVER_LIMIT: (later("over limit"), "warn"),
    ProblemKind.CONFLICT: (later("conflict"), "warn"),
    ProblemKind.DUPLICATE: (later("duplicate"), "accent"),
    ProblemKind.STALE: (later("stale"), "accent"),
    ProblemKind.MISPLACED: (later("misplaced"), "accent"),
    ProblemKind.SIMILAR: (later("similar"), "dim"),
}
_KINDS = (
    later("pitfall"),
    later("capability"),
    later("preference"),
    later("debugging"),
    later("progress"),
    later("decision"),
    later("correction"),
    later("pattern"),
    later("deviation"),
)
_ACTIONS = {
    Step.ADD: later("Add"),
    Step.REPLACE: later("Replace"),
    Step.FORGET: later("Forget"),
    Step.MOVE: later("Move"),
}


def problem_kind(kind: ProblemKind) -> tuple[str, str]:
    name, role = _PROBLEMS[kind]
    return _(name), role


def saving(problem: Problem) -> Line:
    return [(_("saves {count} chars", count=f"{problem.saves:,}"), "good")] if problem.saves else []


def evidence(problem: Problem, most: int, length: int) -> Iterator[Line]:
    for number, entry in enumerate(problem.entries[:most], 1):
        text = excerpt(mask(entry.text), length)
        yield [(f"  #{number} ", "key"), (text, ""), (f"  {entry.place} [{entry.id}]", "dim")]
    if (more := len(problem.entries) - most) > 0:
        yield [(_("  … and {count} more", count=f"{more:,}"), "dim")]


def proposal_heading(deck: Deck, proposal: Proposal) -> Line:
    target = deck.name_of(proposal.target)
    kind = [(_(proposal.kind), "accent")] if proposal.kind in _KINDS else []
    return joined([[(_(_ACTIONS[proposal.action]), "strong")], kind, [(target, "dim")]])


def proposal_details(deck: Deck, proposal: Proposal) -> Iterator[Line]:
    if trouble := deck.trouble(proposal):
        yield from ([("! ", "warn"), (trouble, "warn")], [])
    if proposal.why:
        yield from ([(_(proposal.why), "")], [])
    if proposal.evidence:
        yield [(_("Evidence"), "title"), (f"  {proposal.session}", "dim")]
        yield from ([("│ ", "accent"), (quote, "")] for quote in proposal.evidence)
        yield []
    try:
        preview = deck.preview(deck.plan_accept([proposal]))
    except MemdeckError:
        yield [("+ ", "added"), (proposal.text, "added")]
    else:
        yield from changes.consequences(preview, deck)
