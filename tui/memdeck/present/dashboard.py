"""The meters at the top of the screen: one row for each agent in use."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memdeck.agents.load import Load, Meter, Unit, unit_name
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _
from memdeck.present import meters
from memdeck.present.lines import Line, cells, crop, joined, width
from memdeck.project.view import View
from memdeck.store.settings import Settings
from memdeck.text.tokens import Tokenizer

_NEAR = 0.5
"""The share of a limit from which it matters more than what the prompt is made of."""
_PART_ROLES = ("accent", "second", "dim")
_ROOMY = 100
_FIGURES_CELLS = 36
"""A long bar gives way until this much is left for what it measures."""


class _Row(NamedTuple):
    name: Line
    cost: Line
    trend: Line


@dataclass(frozen=True)
class Dashboard:
    view: View
    tokenizer: Tokenizer
    settings: Settings
    earlier_tokens: Mapping[str, int] = field(default_factory=dict)
    before: View | None = None
    """What `view` is a draft of, if it is one."""

    def lines(self, room: int, height: int) -> list[Line]:
        """Return at most `height` rows. If there are more agents, the last row sums up the rest."""
        names = self._agents()
        shown, rest = names, list[str]()
        if len(names) > height:
            pressing = sorted(names, key=self._urgency, reverse=True)[: max(1, height - 1)]
            shown = [name for name in names if name in pressing]
            rest = [name for name in names if name not in pressing]
        lines = self._table(shown, room)
        if rest and height > 1:
            lines.append(crop(joined(map(self._in_brief, rest), "   "), room))
        return lines

    def _agents(self) -> list[str]:
        in_use = set(meters.agents_in_use(self.view))
        if self.before:
            in_use.update(meters.agents_in_use(self.before))
        return [name for name in self.view.loads if name in in_use]

    def _urgency(self, name: str) -> tuple[bool, bool, int]:
        load = self.view.loads[name]
        is_changed = self.before is not None and self.before.loads.get(name) is not load
        limit = self._limit(name)
        return is_changed, limit is not None and limit.is_over, len(load.full)

    def _table(self, names: Sequence[str], room: int) -> list[Line]:
        """Lay the rows out in columns whose widths do not depend on the figures."""
        rows = [self._row(name, room) for name in names]
        name_size = max((width(row.name) for row in rows), default=0)
        cost_size = max([20 if room >= _ROOMY else 15, *(width(row.cost) for row in rows)])
        trend_size = 19 if room >= _ROOMY + 15 else 0
        rest = room - name_size - cost_size - trend_size - 5
        bar_size = max(4, room // 8, min(36, room // 4, rest - _FIGURES_CELLS))
        figures_size = min(64, rest - bar_size)
        is_cramped = figures_size < 12
        if is_cramped:  # The figures take the cost's place.
            figures_size = room - name_size - bar_size - 4
        lines = []
        for name, row in zip(names, rows, strict=True):
            bar, figures = self._gauge(name, bar_size, figures_size)
            line = [*crop(row.name, name_size, pad=True), ("  ", ""), *bar, ("  ", "")]
            line += crop(figures, figures_size, pad=True)
            if not is_cramped:
                line += [(" " * (1 + cost_size - width(row.cost)), ""), *row.cost]
                line += crop([("  ", ""), *row.trend], trend_size)
            lines.append(crop(line, room))
        return lines

    def _row(self, name: str, room: int) -> _Row:
        load, limit = self.view.loads[name], self._limit(name)
        title: Line = [(load.title, "strong")]
        if note := (limit.note if limit else "") or load.note:
            in_full = f" ({note})"
            title.append((in_full if cells(load.title + in_full) <= room // 5 else "?", "dim"))
        earlier = self.earlier_tokens.get(name)
        trend = meters.trend_since(earlier, self.tokenizer.count_now(load.full)) if earlier else []
        return _Row(title, self._cost(name, is_roomy=room >= _ROOMY), trend)

    def _gauge(self, name: str, bar_size: int, room: int) -> tuple[Line, Line]:
        """Return an agent's bar, and the figures beside it."""
        if limit := self._limit(name):
            return meters.meter_bar(limit, bar_size), self._limit_figures(limit, room)
        return self._composition(name, bar_size, room)

    def _limit(self, name: str) -> Meter | None:
        """Return the limit that is nearest to full, unless all of them are far off."""
        load = self.view.loads[name]
        limits = [meter for meter in load.meters if not meter.on_demand]
        if name in self.view.connected and TREE in self.view.loads:
            limits += [meter for meter in self.view.loads[TREE].meters if not meter.on_demand]
        limits += self.view.budgets(name, self.settings.budget_for(name), self.tokenizer.count_now)
        # A limit on most of the prompt is worth showing however empty it is.
        relevant = (
            meter
            for meter in limits
            if meter.is_over
            or meter.used >= _NEAR * meter.limit
            or (meter.agent == name and _covers_most(meter, load))
        )
        return max(relevant, key=lambda m: (m.left_out, m.used / m.limit), default=None)

    def _limit_figures(self, meter: Meter, room: int) -> Line:
        """Return what a meter counts, its figure and its verdict, or as much of that as fits."""
        subject = (f"{meters.subject(meter)} ", "dim")
        amount, unit = (meters.figure(meter), ""), (f" {unit_name(meter.unit)}", "dim")
        change, verdict = self._limit_change(meter), meters.verdict(meter)
        for figures in ([subject, amount, unit], [subject, amount], [amount]):
            line = joined([figures, change, verdict], "  ")
            if width(line) <= room:
                break
        return line

    def _limit_change(self, meter: Meter) -> Line:
        if self.before is None:
            return []
        if meter.unit is Unit.TOKENS:
            return self._token_change(meter.agent)
        old = next((m for m in self.before.meters if m.key == meter.key), meter)
        return _signed(max(meter.used, meter.wanted) - max(old.used, old.wanted))

    def _token_change(self, name: str) -> Line:
        old = self.before.loads.get(name) if self.before else None
        new = self.view.loads[name]
        if old is None or old is new:
            return []
        return _signed(self.tokenizer.difference(old.full, new.full))

    def _composition(self, name: str, bar_size: int, room: int) -> tuple[Line, Line]:
        """Return a bar of what the start of a chat is made of, and its legend."""
        parts = self._parts(name)
        total = sum(tokens for _label, tokens in parts)
        if not total:
            return [("─" * bar_size, "faint")], [(_("receives nothing"), "dim")]
        # It is as long as the agent's share of the costliest one's prompt, since it has no limit.
        longest = max(self.tokenizer.count_now(self.view.loads[a].full) for a in self._agents())
        length = max(1, min(bar_size, round(bar_size * total / max(1, longest))))
        bar: Line = []
        legend: list[Line] = []
        counted = 0
        for (label, tokens), role in zip(parts, _PART_ROLES, strict=False):
            counted += tokens
            if size := round(length * counted / total) - width(bar):
                # The gap at its end tells the parts apart where there is no colour.
                bar.append(("━" * size if counted == total else "━" * (size - 1) + "╸", role))
            share = f" {tokens / total:.0%}" if len(parts) > 1 else ""
            legend.append([(label, role), (share, "dim")])
        change = self._token_change(name)
        while len(legend) > 1 and width(joined([*legend, change], "  ")) > room:
            legend.pop()
        return [*bar, (" " * (bar_size - length), "")], joined([*legend, change], "  ")

    def _parts(self, name: str) -> list[tuple[str, int]]:
        """Return the three largest kinds of text that an agent gets, or files if all are alike."""
        by_kind, by_file = Counter[str](), Counter[str]()
        for path, text in self.view.loads[name].texts_by_file().items():
            document = self.view.snapshot.by_path.get(path)
            kind, file = _("memory"), path.name
            if document and document.source.is_listed:
                kind = file = _("skills")
            elif document and document.source.is_instructions:
                kind = _("instructions")
            tokens = self.tokenizer.count_now(text)
            by_kind[kind] += tokens
            by_file[file] += tokens
        if from_store := self._from_store(name):
            by_kind["memdeck"] = self.tokenizer.count_now(from_store.text)
        parts = (by_kind if len(by_kind) > 1 else by_file).most_common()
        kept = len(_PART_ROLES) - 1
        if len(parts) > len(_PART_ROLES):
            return [*parts[:kept], (_("others"), sum(tokens for _label, tokens in parts[kept:]))]
        return parts

    def _from_store(self, name: str) -> Load | None:
        """Return what memdeck's own store adds to a connected agent's chats, if anything."""
        store = self.view.loads.get(TREE)
        return store if store and store.text and name in self.view.connected else None

    def _cost(self, name: str, *, is_roomy: bool) -> Line:
        load = self.view.loads[name]
        cost: Line = [(self.tokenizer.figure(load.full), "")]
        if from_store := self._from_store(name):
            cost.append((f"+{self.tokenizer.figure(from_store.text)}", "second"))
        if is_roomy:
            rate = _("tokens a turn") if load.every_turn else _("tokens a chat")
        else:
            rate = _("tok/turn") if load.every_turn else _("tok/chat")
        return [*cost, (f" {rate}", "dim")]

    def _in_brief(self, name: str) -> Line:
        load, limit = self.view.loads[name], self._limit(name)
        line: Line = [(load.title.split()[0], "strong")]
        line.append((f" {self.tokenizer.figure(load.full)}{_(' tok')}", "dim"))
        if limit and limit.left_out:
            line.append((f" ✕{limit.left_out}", "bad"))
        return line


def _covers_most(meter: Meter, load: Load) -> bool:
    if meter.unit is Unit.TOKENS:
        return True
    paths = {path for d in meter.covers for path in (d.source.path, d.source.path.parent)}
    covered = sum(len(part.text) for part in load.parts if part.path in paths)
    return covered >= _NEAR * len(load.full)


def _signed(change: int) -> Line:
    return [(f"{change:+,}", "accent")] if change else []
