"""An agent's budget: its limits, what the start of a chat is made of, and how that grew."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdeck.agents.load import Load, Meter, Unit, unit_name
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _, later
from memdeck.present import changes, diffs, markdown, meters, skills
from memdeck.present.chart import Chart, Point
from memdeck.present.lines import Line, cells, crop, joined, spread, tail
from memdeck.project.spending import PartKind
from memdeck.store.blocks import split_lines
from memdeck.store.document import Entry
from memdeck.store.history import Change
from memdeck.store.splices import find_splices
from memdeck.store.versions import Commit, Content, PastRevision
from memdeck.text.display import excerpt
from memdeck.text.encoding import decode
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.api.deck import Deck
    from memdeck.project.growth import Cost, CostStep
    from memdeck.project.spending import ItemCost, PartCost
    from memdeck.project.view import View

_PARTS = {
    PartKind.INSTRUCTIONS: later("instructions"),
    PartKind.MEMORY: later("memory"),
    PartKind.SKILLS: later("skills"),
}
_NEAR = 0.5
"""The share of a limit from which the chart follows that limit, and not the tokens."""
_COSTLIEST = 10
_FILES_LISTED = 5
_CHART_LINES = 10
_ROOM_FOR_YEARS = 40
_ROOM_FOR_TOTALS = 56


# Today


class Spending(NamedTuple):
    """An agent's figures for today. Counting them may take a while, and drawing them does not."""

    tokens: int
    rate: str
    limits: Sequence[Meter]
    parts: Sequence[PartCost]
    from_memdeck: int
    """What memdeck's hook adds, if the agent is connected."""
    costliest: Sequence[ItemCost]
    note: str
    """It says so if the agent's loading rule is unverified."""

    @classmethod
    def of(cls, deck: Deck, view: View, agent: str) -> Spending:
        load, store = view.loads[agent], view.loads.get(TREE)
        return cls(
            deck.tokenizer.count(load.full),
            _rate(load),
            [meter for meter in deck.agents.limits(view, agent) if not meter.on_demand],
            deck.agents.parts(view, agent),
            deck.tokenizer.count(store.text) if store and agent in view.connected else 0,
            deck.agents.costliest(view, agent)[:_COSTLIEST],
            load.note,
        )


def _rate(load: Load) -> str:
    return _("tokens a turn") if load.every_turn else _("tokens a chat")


def spending(
    deck: Deck,
    view: View,
    today: Spending,
    real: Sequence[Line],
    room: int,
    most_files: int | None = None,
) -> list[Line]:
    """List the limits, the real cost, the parts with their files, and the costliest sections."""
    limits = [line for meter in today.limits for line in _limit(meter, room)]
    # A limit matters most when it is near. Otherwise it follows what does cost something.
    is_near = any(meter.is_over or meter.used >= _NEAR * meter.limit for meter in today.limits)
    parts = list(_parts(deck, today, room, most_files))
    costliest = [_item(view, cost, room) for cost in today.costliest]
    groups = [(_("Real first request"), real), (_("By part"), parts), (_("Costliest"), costliest)]
    groups.insert(0 if is_near else len(groups), (_("Limits"), limits))
    lines: list[Line] = [[(f"? {today.note}", "dim")]] if today.note else []
    for title, rows in groups:
        if rows:
            lines += [[(title, "heading"), (" " + "─" * (room - cells(title) - 1), "faint")], *rows]
    return lines or [[(_("receives nothing"), "dim")]]


def file_costs(deck: Deck, view: View, agent: str) -> Iterator[Line]:
    """Yield an agent's tokens for the command line: in all, by part and by file."""
    load, parts = view.loads[agent], deck.agents.parts(view, agent)
    total = f"  {deck.tokenizer.count(load.full):,} {_rate(load)}"
    yield [(load.title, "strong"), (f" ({load.note})" if load.note else "", "dim"), (total, "")]
    for part in parts:
        if len(parts) > 1:
            yield [(f"  {_(_PARTS[part.kind])}", ""), (f" {part.tokens:,}", "dim")]
        files = list(part.files.items())
        shown = files[:_FILES_LISTED] if part.kind is PartKind.SKILLS else files
        for path, tokens in shown:
            yield [(f"  {tokens:>7,}{_(' tok')}  ", "dim"), (deck.files.name_of(path), "")]
        if rest := [tokens for _path, tokens in files[len(shown) :]]:
            more = _("{count} more: memdeck skills", count=f"{len(rest):,}")
            yield [(f"  {sum(rest):>7,}{_(' tok')}  {more}", "dim")]
    yield from skills.servers(deck.agents.get(agent).servers())


def _limit(meter: Meter, room: int) -> Iterator[Line]:
    figure = [(meters.figure(meter), ""), (f" {unit_name(meter.unit)}", "dim")]
    yield spread([(meters.subject(meter), "")], figure, room)
    note = meters.verdict(meter) or ([(meter.note, "dim")] if meter.note else [])
    bar = meters.meter_bar(meter, room // 2 if note else room)
    yield crop(joined([bar, note], " "), room)


def _parts(deck: Deck, today: Spending, room: int, most_files: int | None) -> Iterator[Line]:
    for part in today.parts:
        share = [
            (f"{part.tokens / max(1, today.tokens):.0%} ", "dim"),
            (f"{part.tokens:>6,}", "strong"),
        ]
        yield spread([(_(_PARTS[part.kind]), "strong")], share, room)
        files = list(part.files.items())
        for path, tokens in files[:most_files]:
            name = tail(deck.files.name_of(path).removesuffix("/SKILL.md"), room - 10)
            yield spread([(f"  {name}", "")], [(f"{tokens:,}", "")], room)
        if rest := [tokens for _path, tokens in files[most_files or len(files) :]]:
            more = _("  … and {count} more", count=f"{len(rest):,}")
            yield spread([(more, "dim")], [(f"{sum(rest):,}", "dim")], room)
    if today.from_memdeck:
        added = [(f"+{today.from_memdeck:,}", "strong")]
        yield spread([(_("from memdeck"), "strong")], added, room)


def _item(view: View, cost: ItemCost, room: int) -> Line:
    item = cost.item
    text = excerpt(view.masked(item), 300) if isinstance(item, Entry) else mask(item.title)
    marker = "• " if isinstance(item, Entry) else "§ "
    return spread([(marker, "dim"), *markdown.inline(text, "")], [(f"{cost.tokens:,}", "")], room)


# Over time


class Measure(NamedTuple):
    """What an agent's chart follows: a limit that it has come near, or else its tokens."""

    unit: Unit = Unit.TOKENS
    limit: int | None = None
    meter: str = ""

    @classmethod
    def choose(cls, limits: Sequence[Meter], steps: Sequence[CostStep]) -> Measure:
        def fullest_ever(measure: Measure) -> float:
            return max((measure.of(step.cost) for step in steps), default=0) / (measure.limit or 1)

        today, measures = steps[-1].cost, []
        for meter in limits:
            if meter.name not in today.needed:
                # A team's budget leaves out private files, and then it is no limit on this curve.
                if meter.used == today.tokens:
                    measures.append(cls(meter.unit, meter.limit))
            # A limit on a small part of the prompt would hide how the rest has grown.
            elif meter.is_over or len(meter.text) >= _NEAR * today.chars:
                measures.append(cls(meter.unit, meter.limit, meter.name))
        measures = [measure for measure in measures if measure.shows_most_of(steps)]
        # A budget that the person has set is drawn however far off it is.
        near = (m for m in measures if fullest_ever(m) >= _NEAR or not m.meter)
        return max(near, key=fullest_ever, default=cls())

    def shows_most_of(self, steps: Sequence[CostStep]) -> bool:
        """Tell whether this figure moves in the steps that made most of the change in tokens."""
        moved = [(step, abs(Measure().change(step))) for step in steps]
        shown = sum(tokens for step, tokens in moved if self.change(step))
        return shown >= _NEAR * sum(tokens for _step, tokens in moved)

    def of(self, cost: Cost) -> int:
        return cost.needed.get(self.meter, 0) if self.meter else cost.tokens

    def change(self, step: CostStep) -> int:
        return self.of(step.cost) - self.of(step.before) if step.before else 0

    @property
    def title(self) -> Line:
        unit = unit_name(self.unit)
        name = _("{unit} needed", unit=unit) if self.meter else unit
        limit = [("╌ ", "warn"), (_("limit {limit}", limit=f"{self.limit or 0:,}"), "dim")]
        return joined([[(name, "dim")], limit if self.limit else []], "  ")


def chart(
    steps: Sequence[CostStep], measure: Measure, *, since: float = 0, chosen: CostStep | None = None
) -> Chart:
    """Return the chart of some steps, which may start in the middle of one."""
    points = [Point(step.at, measure.of(step.cost)) for step in steps if step.at >= since]
    before = 0 if steps[0].revision else measure.of(steps[0].cost)
    if earlier := [step for step in steps if step.at < since]:
        before = measure.of(earlier[-1].cost)
        points.insert(0, Point(since, before))
    end = max(time.time(), points[-1].at)
    return Chart(points, end, measure.limit, chosen.at if chosen else None, before)


def history(
    title: str, steps: Sequence[CostStep], measure: Measure, since: float, room: int
) -> Iterator[Line]:
    """Yield an agent's chart and its steps, oldest first, for the command line."""
    yield joined([[(title, "strong")], measure.title], "  ")
    yield from chart(steps, measure, since=since).lines(room, _CHART_LINES)
    yield from (step_row(step, measure, room) for step in steps if step.at >= since)
    yield []


def trend(steps: Sequence[CostStep]) -> Line:
    earlier = [step for step in steps if step.at < meters.start_of_trend()]
    return meters.trend_since(earlier[-1].cost.tokens, steps[-1].cost.tokens) if earlier else []


def step_row(step: CostStep, measure: Measure, room: int) -> Line:
    """Return a step's date, change, total and reason. A narrow row drops the total and the year."""
    change = measure.change(step)
    date = "%Y-%m-%d" if room >= _ROOM_FOR_YEARS else "%m-%d"
    return [
        (time.strftime(date, time.localtime(step.at)), "dim"),
        (f" {change:>+7,}" if change else " " * 8, "warn" if change > 0 else "good"),
        (f" {measure.of(step.cost):>7,}" if room >= _ROOM_FOR_TOTALS else "", "dim"),
        (f"  {reason(step)}", ""),
    ]


def reason(step: CostStep) -> str:
    """Say in a few words what made a step."""
    if step.revision is None:
        return _("The earliest known cost")
    cause = step.revision.cause
    if isinstance(cause, Commit):
        return excerpt(mask(cause.subject), 200)
    if isinstance(cause, Change):
        action, summary = changes.action_name(cause.action), changes.summary(cause)
        if cause.is_from_outside:
            return summary
        return _("{action}: {outcome}", action=action, outcome=summary)
    return _("Edits that are not committed")


def origin(step: CostStep) -> Line:
    """Return when a step was made, by whom, and its commit or its number in history."""
    parts: list[Line] = [[(time.strftime("%Y-%m-%d %H:%M", time.localtime(step.at)), "dim")]]
    cause = step.revision.cause if step.revision else None
    if isinstance(cause, Commit):
        parts += [[(cause.id[:7], "accent")], [(cause.author, "dim")]]
    elif isinstance(cause, Change):
        parts.append([(_("change {id}", id=cause.id), "accent")])
        parts.append([] if cause.is_persons else [(changes.author(cause), "dim")])
    return joined(parts)


def step_in_full(deck: Deck, step: CostStep, measure: Measure) -> list[Line]:
    """Return a step's reason, its figures on either side, and the change behind it."""
    lines: list[Line] = [[(reason(step), "strong")]]
    if step.before is None or step.revision is None:
        note = _("Neither git nor memdeck's history goes back further. Later changes appear here.")
        return [*lines, [(note, "dim")]]
    before, after = step.before, step.cost
    figures = [_from_to(before.tokens, after.tokens, _("tokens"))]
    if measure.meter:
        figures.insert(0, _from_to(measure.of(before), measure.of(after), unit_name(measure.unit)))
    if before.left_out or after.left_out:
        left_out = _("left out {before} → {after}", before=before.left_out, after=after.left_out)
        figures.append([(left_out, "bad" if after.left_out else "good")])
    lines.append(joined(figures))
    return diffs.limited(chain(lines, _changed_files(deck, step.revision)))


def _changed_files(deck: Deck, revision: PastRevision) -> Iterator[Line]:
    """Yield each file's diff, after a list of the files if there are several."""
    old, new = revision.before, revision.after

    def added_bytes(path: Path) -> int:
        return len(new[path].raw or b"") - len(old[path].raw or b"")

    def name(path: Path) -> str:
        # Today's name for a link is that of its target.
        return path.name if old[path].is_link or new[path].is_link else deck.files.name_of(path)

    # The file that changed most is the likeliest cause.
    paths = sorted(new, key=lambda path: abs(added_bytes(path)), reverse=True)
    if len(paths) > 1:
        for path in paths[:_FILES_LISTED]:
            change = added_bytes(path)
            amount = (f"{change:>+8,} ", "warn" if change > 0 else "good")
            yield [amount, (f"{unit_name(Unit.BYTES)}  ", "dim"), (name(path), "")]
        if (rest := len(paths) - _FILES_LISTED) > 0:
            yield [(_("  … and {count} more", count=f"{rest:,}"), "dim")]
    for path in paths:
        yield from ([], [(name(path), "title")])
        before, after = _lines_of(old[path]), _lines_of(new[path])
        yield from diffs.hunks(list(find_splices(before, after)), before)


def _from_to(before: int, after: int, unit: str) -> Line:
    return [(f"{before:,} → {after:,}", ""), (f" {unit}", "dim")]


def _lines_of(content: Content) -> list[str]:
    try:
        text = decode(content.raw or b"")[0]
    except ValueError:
        return [_("not a text file")]
    return [_("a link to {path}", path=text)] if content.is_link else split_lines(text)
