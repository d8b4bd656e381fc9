"""Meters as bars and figures."""

import time
from collections.abc import Sequence

from memdeck.agents.load import Meter, unit_name
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _, later
from memdeck.present.lines import Line, crop, joined, width
from memdeck.project.view import View
from memdeck.store.settings import Settings
from memdeck.text.tokens import Tokenizer

_TIGHT = 0.9
"""The share of a limit from which a bar warns."""
_TREND_DAYS = 30
_SUBJECTS = {
    "memory": later("memory"),
    "user": later("memory"),
    "project": later("memory"),
    "summary": later("memory"),
    "skills": later("skills"),
    "token_budget": later("your budget"),
}


def bar(used: int, limit: int, size: int, *, wanted: int = 0, over: bool = False) -> Line:
    """Draw a bar of `size` cells. What is past the limit is dashed, to show without colour too."""
    total = max(limit, used, wanted)
    if total > limit:
        past_limit = max(1, round(size * (total - limit) / total))
        return [("━" * (size - past_limit), "warn"), ("╍" * past_limit, "bad")]
    filled = max(1, round(size * used / limit)) if used else 0
    if over:
        role = "bad"
    elif used >= _TIGHT * limit:
        role = "warn"
    else:
        role = "good"
    return [("━" * filled, role), ("─" * (size - filled), "faint")]


def meter_bar(meter: Meter, size: int) -> Line:
    return bar(meter.used, meter.limit, size, wanted=meter.wanted, over=meter.is_over)


def figure(meter: Meter) -> str:
    return f"{meter.used:,}/{meter.limit:,}"


def subject(meter: Meter) -> str:
    """Say in a word or two what a meter counts."""
    if meter.agent == TREE:
        return "memdeck"
    if meter.name in _SUBJECTS:
        return _(_SUBJECTS[meter.name])
    if meter.name == "size":  # It is the second limit on one file.
        return meter.covers[0].source.path.name if meter.covers else _("size")
    return meter.name


def start_of_trend() -> float:
    """Return the time with which today's cost is compared."""
    return time.time() - _TREND_DAYS * 86_400


def trend_since(earlier: int, today: int) -> Line:
    """Say by how much a cost has changed since `start_of_trend`, if by a percent or more."""
    if not earlier or abs(share := today / earlier - 1) < 0.01:
        return []
    text = _("{change} in {days} days", change=f"{share:+.0%}", days=_TREND_DAYS)
    return [(text, "warn" if share > 0 else "good")]


def verdict(meter: Meter) -> Line:
    """Say what is wrong with a meter, if anything."""
    if meter.left_out:
        return [(_("{count} left out", count=f"{meter.left_out:,}"), "bad")]
    return [(_("over the limit"), "bad")] if meter.is_over else []


def agents_in_use(view: View) -> list[str]:
    """Return the agents that have a file here. memdeck's own store is not one of them."""
    snapshot = view.snapshot
    return [
        name
        for name in view.loads
        if name != TREE and any(snapshot[source].exists for source in snapshot.sources[name])
    ]


def table(
    view: View, meters: Sequence[Meter], tokenizer: Tokenizer, settings: Settings
) -> list[Line]:
    """Return one line for each meter, and one for each agent that has no limit.

    Every figure is given in full, for a terminal that wraps.
    """

    def cost(agent: str, text: str) -> Line:
        tokens, budget = tokenizer.count(text), settings.budget_for(agent)
        amount = f"{tokens:,}/{budget:,}" if budget else f"{tokens:,}"
        rate = _("tok/turn") if view.loads[agent].every_turn else _("tok/chat")
        return [(amount, "bad" if budget and tokens > budget else ""), (f" {rate}", "dim")]

    def label(name: str, note: str) -> Line:
        return [(name, "strong"), (f" ({note})" if note else "", "dim")]

    rows: list[list[Line]] = []
    for agent, load in view.loads.items():
        if not load.meters:
            rows.append(
                [label(load.title, load.note), [(_("no limit"), "dim")], cost(agent, load.full), []]
            )
        for meter in (meter for meter in meters if meter.agent == agent):
            used = [(f" {figure(meter)}", ""), (f" {unit_name(meter.unit)}", "dim")]
            # A token budget is for all that an agent receives, instruction files included.
            text = meter.text if meter.on_demand else load.full
            name = label(view.label(meter), meter.note or load.note)
            rows.append([name, meter_bar(meter, 16) + used, cost(agent, text), verdict(meter)])
    sizes = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for *columns, outcome in rows:
        padded = [
            crop(column, size, pad=True) for column, size in zip(columns, sizes, strict=False)
        ]
        lines.append(joined([*padded, outcome], "  "))
    return lines
