"""Many projects at a glance, and what a search found in them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from memdeck.agents.registry import REGISTRY
from memdeck.base.i18n import _
from memdeck.present import findings, meters
from memdeck.present.lines import Line, joined
from memdeck.text.display import excerpt_at
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.project.survey import Match, Summary


def standing(summary: Summary) -> Line:
    fullest = summary.fullest
    share = (
        [*meters.meter_bar(fullest, 8), (f" {fullest.used / fullest.limit:>4.0%}", "")]
        if fullest
        else []
    )
    counts = [
        (summary.left_out, _("{count} left out", count=summary.left_out), "bad"),
        (summary.changes, _("{count} changed", count=summary.changes), "accent"),
        (summary.proposals, _("{count} to review", count=summary.proposals), "key"),
        (not summary.exists, _("the folder has gone"), "warn"),
    ]
    agents = ", ".join(REGISTRY[name].title for name in summary.agents)
    facts = ([(text, role)] for count, text, role in counts if count)
    return joined([share, *facts, [(agents or _("no memory"), "dim")]])


def as_json(summary: Summary) -> dict[str, Any]:
    fields = summary._asdict()
    fullest = fields.pop("fullest")
    return fields | {
        "path": str(summary.path),
        "fullest": fullest and round(fullest.used / fullest.limit, 2),
    }


def matched(match: Match, words: Sequence[str], length: int) -> Line:
    text = match.view.masked(match.entry)
    if not all(word.casefold() in text.casefold() for word in words):
        text = " › ".join([*map(mask, match.entry.headings), text])
    places = ((text.lower().find(word.lower()), len(word)) for word in words)
    parts = [text[at : at + size] for at, size in places if at >= 0]
    return findings.highlighted(excerpt_at(text, parts, length), parts)
