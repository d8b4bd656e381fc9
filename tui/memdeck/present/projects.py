"""Many projects at a glance, and what a search found in them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from memdeck.agents.registry import REGISTRY
from memdeck.base.i18n import _
from memdeck.present import meters, problem_lines
from memdeck.present.lines import Line, joined
from memdeck.text.display import excerpt_at
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.project.survey import Match, Summary


def standing(summary: Summary) -> Line:
    """Return a project in one line: its fullest meter, what needs attention, and its agents."""
    parts: list[Line] = []
    if meter := summary.fullest:
        parts.append([*meters.meter_bar(meter, 8), (f" {meter.used / meter.limit:>4.0%}", "")])
    if summary.left_out:
        parts.append([(_("{count} left out", count=summary.left_out), "bad")])
    if summary.changes:
        parts.append([(_("{count} changed", count=summary.changes), "accent")])
    if summary.proposals:
        parts.append([(_("{count} to review", count=summary.proposals), "key")])
    if not summary.exists:
        parts.append([(_("the folder has gone"), "warn")])
    agents = ", ".join(REGISTRY[name].title for name in summary.agents)
    return joined([*parts, [(agents or _("no memory"), "dim")]])


def as_json(summary: Summary) -> dict[str, Any]:
    fields = summary._asdict()
    fullest = fields.pop("fullest")
    return fields | {
        "path": str(summary.path),
        "fullest": round(fullest.used / fullest.limit, 2) if fullest else None,
    }


def matched(match: Match, words: Sequence[str], length: int) -> Line:
    """Return an excerpt with the words marked. Its headings lead if it lacks one of them."""
    text = match.view.masked(match.entry)
    if not all(word.casefold() in text.casefold() for word in words):
        text = " › ".join([*map(mask, match.entry.headings), text])
    places = ((text.lower().find(word.lower()), len(word)) for word in words)
    parts = [text[at : at + size] for at, size in places if at >= 0]
    return problem_lines.highlighted(excerpt_at(text, parts, length), parts)
