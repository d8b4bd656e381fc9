"""Meters as bars and figures."""

import time
from collections.abc import Sequence

from memdeck.agents.load import Load, Meter, unit_name
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _
from memdeck.present.lines import Line, crop, joined, width
from memdeck.project.view import View
from memdeck.store.settings import Settings
from memdeck.text.tokens import Tokenizer

_TIGHT = 0.9
"""The share of a limit from which a bar warns."""
_TREND_DAYS = 30
_SPARKS = "▁▂▃▄▅▆▇"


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


def trend(readings: Sequence[int], size: int) -> str:
    """Scaled to its own range: it shows the direction, and the bar shows the level."""
    if len(recent := readings[-size:]) < 2:
        return ""
    low, span = min(recent), max(1, max(recent) - min(recent))
    return "".join(_SPARKS[(value - low) * (len(_SPARKS) - 1) // span] for value in recent)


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


def fullest(load: Load) -> Meter | None:
    meters = (meter for meter in load.meters if not meter.on_demand)
    return max(meters, key=lambda m: (m.left_out, m.used / m.limit), default=None)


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
    """Return one line for each meter, with every figure in full, for a terminal that wraps."""
    rows = []
    for meter in meters:
        load = view.loads[meter.agent]
        # A token budget is for all that an agent receives, instruction files included.
        tokens = tokenizer.count(meter.text if meter.on_demand else load.full)
        budget = settings.budget_for(meter.agent)
        cost = f"{tokens:,}/{budget:,}" if budget else f"{tokens:,}"
        rate = _("tok/turn") if load.every_turn else _("tok/chat")
        row: list[Line] = [
            [(view.label(meter), "strong"), (f" ({meter.note})" if meter.note else "", "dim")],
            [
                *meter_bar(meter, 16),
                (f" {figure(meter)}", ""),
                (f" {unit_name(meter.unit)}", "dim"),
            ],
            [(cost, "bad" if budget and tokens > budget else ""), (f" {rate}", "dim")],
        ]
        rows.append(row)
    sizes = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for meter, row in zip(meters, rows, strict=True):
        columns = [crop(column, size, pad=True) for column, size in zip(row, sizes, strict=True)]
        lines.append(joined([*columns, verdict(meter)], "  "))
    return lines
