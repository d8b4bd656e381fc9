"""A proposal as a person reads it: what it would do, why, and with what consequences."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, later, ngettext
from memdeck.present import changes
from memdeck.present.lines import Line, joined
from memdeck.review.proposals import Proposal, Step

if TYPE_CHECKING:
    from memdeck.api.deck import Deck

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
    Step.COPY: later("Copy"),
    Step.CREATE: later("Create"),
}


def proposal_heading(deck: Deck, proposal: Proposal) -> Line:
    """Return one line with a proposal's action, kind and files."""
    action = [(_(_ACTIONS[proposal.action]), "strong")]
    is_section = proposal.old is not None and proposal.old.is_section
    section = [(_("section"), "accent")] if is_section else []
    count = len(proposal.subjects)
    several = [(ngettext("{n} entry", "{n} entries", count), "accent")] if count > 1 else []
    kind = [(_(proposal.kind), "accent")] if proposal.kind in _KINDS else []
    origin = [(_("from a tool"), "warn")] if proposal.by_tool else []
    files = " + ".join(deck.files.name_of(path) for path in proposal.targets)
    return joined([action, section or several, kind, origin, [(files, "dim")]])


def proposal_details(deck: Deck, proposal: Proposal) -> Iterator[Line]:
    """Yield a proposal's warnings, reason and evidence, and then what accepting it would do."""
    for warning in _warnings(deck, proposal):
        yield [("! ", "warn"), (warning, "warn")]
        yield []
    if proposal.why:
        yield [(_(proposal.why), "")]
        yield []
    yield from _evidence(proposal)
    try:
        preview = deck.preview(deck.plan_accept([proposal]), deck.view)
    except MemdeckError:
        yield [(proposal.text, "")]
    else:
        yield from changes.consequences(preview, deck)


def _warnings(deck: Deck, proposal: Proposal) -> Iterator[str]:
    if obstacle := deck.review.obstacle(proposal):
        yield obstacle
    if proposal.lost:
        yield _("The new text leaves out: {parts}", parts=", ".join(proposal.lost))
    if proposal.by_tool:
        yield _("A command or its output says this. You did not.")


def _evidence(proposal: Proposal) -> Iterator[Line]:
    """Yield each quotation among the words around it, under the time at which it was said."""
    if not proposal.quotes:
        return
    yield [(_("Evidence"), "title"), (f"  {proposal.session}", "faint")]
    last_time = ""
    for quote in proposal.quotes:
        said = time.strftime("%Y-%m-%d %H:%M", time.localtime(quote.at)) if quote.at else ""
        if said and said != last_time:
            yield [(said, "accent")]
        last_time = said
        yield [
            ("│ ", "accent"),
            (quote.before, "dim"),
            (quote.text, "strong"),
            (quote.after, "dim"),
        ]
    yield []
