"""Meters as bars and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memdeck.agents.load import Load, Meter, unit_name
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _
from memdeck.present.lines import Line, crop, joined, plain, width
from memdeck.project.view import View
from memdeck.store.settings import DEFAULT_TOKEN_BUDGET, Settings
from memdeck.text.tokens import Tokenizer

_TIGHT = 0.9
_SPARKS = "▁▂▃▄▅▆▇"


def tone(used: int, limit: int, *, over: bool = False) -> str:
    return "bad" if over or used > limit else "warn" if used >= _TIGHT * limit else "good"


def bar(used: int, limit: int, size: int, *, wanted: int = 0, over: bool = False) -> Line:
    """What is past the limit is dashed, so that the state does not rest on colour."""
    total = max(limit, used, wanted)
    spill = max(1, round(size * (total - limit) / total)) if total > limit else 0
    filled = size - spill if spill else max(bool(used), round(size * used / limit))
    role = "warn" if spill else tone(used, limit, over=over)
    return [("━" * filled, role), ("╍" * spill, "bad"), ("─" * (size - filled - spill), "faint")]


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


def verdict(meter: Meter) -> Line:
    if meter.left_out:
        return [(_("{count} left out", count=f"{meter.left_out:,}"), "bad")]
    return [(_("over the limit"), "bad")] if meter.is_over else []


def fullest(load: Load) -> Meter | None:
    meters = (meter for meter in load.meters if not meter.on_demand)
    return max(meters, key=lambda m: (m.left_out, m.used / m.limit), default=None)


@dataclass(frozen=True)
class Dashboard:
    view: View
    tokenizer: Tokenizer
    settings: Settings
    readings: Mapping[str, Sequence[int]] = field(default_factory=dict)
    before: View | None = None
    """What `view` is a draft of, if it is one."""

    def lines(self, room: int, height: int) -> list[Line]:
        """A row for each agent in use. Past `height`, the least pressing share one more."""
        tops = [top for load in self.view.loads.values() if (top := fullest(load))]
        tops = [top for top in tops if top.used or top.agent != TREE or self._change(top)]
        pressing = sorted(tops, key=lambda m: (not self._change(m), not m.is_over, not m.used))
        rows = self.table([m for m in tops if m in pressing[:height]], room, roomy=room >= 110)
        folded = joined(map(self._compact, pressing[height:]))
        return [*rows, crop(folded, room)] if folded and height > 1 else rows

    def listed(self, meters: Sequence[Meter]) -> list[Line]:
        """Every figure in full with short bars, for a terminal that wraps."""
        return self.table(meters, 400, roomy=True, longest=16)

    def table(
        self, meters: Sequence[Meter], room: int, *, roomy: bool, longest: int = 44
    ) -> list[Line]:
        columns = [self._columns(meter, roomy) for meter in meters]
        sizes = [max(map(width, column)) for column in zip(*columns, strict=True)]
        free = room - sum(sizes) - 2 * sum(map(bool, sizes)) - 2
        token_bar = max(3, min(longest // 3, free // 3))
        main_bar = max(4, min(longest, free - token_bar))
        rows = []
        for meter, row in zip(meters, columns, strict=True):
            name, used, tokens, *rest = (
                crop(c, n, pad=True) for c, n in zip(row, sizes, strict=True)
            )
            count, budget = self._tokens(meter)
            measured = [*meter_bar(meter, main_bar), (" ", ""), *used]
            counted = [*bar(count, budget, token_bar), (" ", ""), *tokens]
            while rest and not plain(rest[-1]).strip():
                rest.pop()
            rows.append(crop(joined([name, measured, counted, *rest], "  "), room))
        return rows

    def _columns(self, meter: Meter, roomy: bool) -> list[Line]:
        count, budget = self._tokens(meter)
        rate = _("tok/turn") if self.view.loads[meter.agent].every_turn else _("tok/chat")
        tokens = self.tokenizer.figure(self._text(meter)) + (f"/{budget:,}" if roomy else "")
        note = f" ({meter.note})" if roomy else f" {meter.note}"
        label = self.view.label(meter) if roomy else self.view.loads[meter.agent].title
        return [
            [(label, "strong"), (note if meter.note else "", "dim")],
            [(figure(meter), ""), (f" {unit_name(meter.unit)}", "dim")],
            [(tokens, "bad" if count > budget else ""), (f" {rate if roomy else _('tok')}", "dim")],
            [(trend(self.readings.get(meter.key, ()), 12), "accent")] if roomy else [],
            joined([self._change(meter), verdict(meter)], " "),
        ]

    def _compact(self, meter: Meter) -> Line:
        name = self.view.loads[meter.agent].title.split()[0] + ("?" if meter.note else "")
        lost = f" ✕{meter.left_out}" if meter.left_out else ""
        return [(name, "strong"), (f" {meter.used / meter.limit:.0%}", "dim"), (lost, "bad")]

    def _tokens(self, meter: Meter) -> tuple[int, int]:
        budget = self.settings.budget_for(meter.agent) or DEFAULT_TOKEN_BUDGET
        return self.tokenizer.count_now(self._text(meter)), budget

    def _text(self, meter: Meter) -> str:
        """The token budget is for all that an agent receives, instruction files included."""
        return meter.text if meter.on_demand else self.view.loads[meter.agent].full

    def _change(self, meter: Meter) -> Line:
        meters = self.before.meters if self.before else ()
        was = next((m for m in meters if m.key == meter.key), meter)
        change = max(meter.used, meter.wanted) - max(was.used, was.wanted)
        return [(f"{change:+,}", "accent")] if change else []
