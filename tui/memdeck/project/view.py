"""A snapshot as the agents see it, and the difference that a plan makes to that."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.load import Fate, Load, Meter, Verdict
from memdeck.base.i18n import _
from memdeck.store import git
from memdeck.store.document import Document, Entry, Marks
from memdeck.store.patch import Patch
from memdeck.store.plan import Edit, Move, Plan, Revision
from memdeck.store.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class View:
    snapshot: Snapshot
    loads: Mapping[str, Load]
    """By agent, for the agents that were found."""

    @cached_property
    def entries(self) -> list[Entry]:
        return list(self.snapshot.entries())

    @cached_property
    def meters(self) -> list[Meter]:
        return [meter for load in self.loads.values() for meter in load.meters]

    def verdict(self, entry: Entry) -> Verdict:
        return self.loads[entry.source.agent].verdicts[entry.source.path][entry.position]

    def verdicts(self, document: Document) -> Sequence[Verdict]:
        load = self.loads.get(document.source.agent)
        return load.verdicts.get(document.source.path, ()) if load else ()

    def judged(self, document: Document) -> Iterator[tuple[Entry, Verdict]]:
        """Each entry of a file with its verdict."""
        return zip(document.entries, self.verdicts(document), strict=False)

    def label(self, meter: Meter) -> str:
        """A meter's name for people: the agent's, unless it has several."""
        load = self.loads[meter.agent]
        if meter.on_demand:
            return meter.name
        return load.title if meter.name in ("memory", "user") else f"{load.title} {meter.name}"

    def gauge(self, document: Document) -> Meter | None:
        return self._gauges.get(document.source.path)

    @cached_property
    def _gauges(self) -> dict[Path, Meter]:
        return {meter.covers[0].source.path: meter for meter in self.meters if meter.on_demand}

    def fault(self, document: Document) -> str | None:
        """Why memdeck or the agent reads nothing from this file."""
        load = self.loads.get(document.source.agent)
        return document.error or (load.faults.get(document.source.path) if load else None)

    def troubles(self, document: Document) -> list[str]:
        """Everything that a person should know about a file."""
        outside, joined = document.outside, document.source.format.run_together(document.text)
        notes = [
            self.fault(document),
            joined and joined[0],
            _("read-only") if document.read_only else None,
            _("leads outside the project, to {path}", path=outside) if outside else None,
        ]
        return [note for note in notes if note]


class Shift(NamedTuple):
    """An entry whose fate a plan changes, or that it brings in."""

    entry: Entry
    before: Verdict | None
    after: Verdict
    is_new: bool = False
    """Its text is new. If it was edited, `before` is the fate that it had."""


@dataclass(frozen=True, eq=False)
class Preview:
    plan: Plan
    before: View
    after: View
    revisions: Sequence[Revision]
    """The files that change. None do if the plan adds only what is already there."""

    @cached_property
    def patches(self) -> list[Patch]:
        return [Patch.between(*revision) for revision in self.revisions]

    @cached_property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(after.source.agent for _before, after in self.revisions))

    @cached_property
    def shifts(self) -> list[Shift]:
        found = []
        for agent in self.agents:
            for document in self.after.snapshot.of(agent):
                old = self.before.snapshot[document.source]
                old_verdicts = self.before.verdicts(old)
                if old is document and old_verdicts == self.after.verdicts(document):
                    continue
                origins = _origins(self.plan, old, document)
                for (entry, verdict), former in zip(
                    self.after.judged(document), origins, strict=False
                ):
                    was = old_verdicts[former.position] if former and old_verdicts else None
                    is_new = former is None or former.text != entry.text
                    if is_new or was is None or was.fate is not verdict.fate:
                        found.append(Shift(entry, was, verdict, is_new))
        return found

    @property
    def added(self) -> list[Entry]:
        return [shift.entry for shift in self.shifts if shift.is_new]

    @property
    def pushed_out(self) -> list[Shift]:
        """Entries that will not load whole because of this plan, new ones included."""
        lost = (Fate.SHORTENED, Fate.LEFT_OUT, Fate.IGNORED)
        return [
            shift
            for shift in self.shifts
            if shift.after.fate in lost and (shift.before is None or _rank(shift) < 0)
        ]

    @property
    def let_in(self) -> list[Shift]:
        return [shift for shift in self.shifts if shift.before and _rank(shift) > 0]

    @property
    def meters(self) -> list[tuple[Meter, Meter]]:
        """Each meter that moves, before and after."""
        old = {(meter.agent, meter.name): meter for meter in self.before.meters}
        pairs = [
            (old.get((meter.agent, meter.name), meter._replace(used=0, text="", left_out=0)), meter)
            for agent in self.agents
            if agent in self.after.loads
            for meter in self.after.loads[agent].meters
        ]
        return [
            (a, b) for a, b in pairs if (a.used, a.left_out, a.text) != (b.used, b.left_out, b.text)
        ]

    @cached_property
    def warnings(self) -> list[str]:
        notes = []
        moves = [intent for intent in self.plan.intents if isinstance(intent, Move)]
        exposing = {move.target for move in moves if move.entry.source.private}
        for _before, after in self.revisions:
            name = after.source.name
            if after.outside:
                notes.append(
                    _("{file} leads outside the project, to {path}.", file=name, path=after.outside)
                )
            exposed = after.source in exposing and not after.source.private
            if exposed and not after.source.git_ignored and git.would_share(after.source.path):
                notes.append(_("Private text moves into {file}, which git tracks.", file=name))
        if any(
            m.entry.marks != Marks() and m.target.format is not m.entry.source.format
            for m in moves
            if not m.target.is_archive
        ):
            notes.append(_("The target has no pins, expiry or retirement, so those are dropped."))
        for was, meter in self.meters:
            if meter.used > max(meter.limit, was.used) and not meter.left_out:
                notes.append(_("{name} is over its limit.", name=self.after.label(meter)))
        if self.plan.purge:
            notes.append(_("memdeck's own copies of it are erased too. It cannot be undone."))
        return notes


def _origins(plan: Plan, old: Document, new: Document) -> Sequence[Entry | None]:
    """For each entry of `new`, the one of `old` that it was, going by the plan's intents."""
    if old is new:
        return old.entries
    taken = {(entry.text, entry.repeat) for entry in plan.taken_from(old.source)}
    edited = {
        (intent.entry.text, intent.entry.repeat): old.source.format.clean(intent.text)
        for intent in plan.intents
        if isinstance(intent, Edit) and intent.entry.source == old.source
    }
    # An undo knows which texts it rewords, but not which of several identical lines.
    replayed = dict(plan.rewordings(old.source))
    becoming: dict[str, deque[Entry]] = defaultdict(deque)
    for entry in old.entries:
        if (key := (entry.text, entry.repeat)) not in taken:
            text = entry.text if new.find(*key) else replayed.get(entry.text, entry.text)
            becoming[edited.get(key, text)].append(entry)
    return [queue.popleft() if (queue := becoming.get(e.text)) else None for e in new.entries]


def _rank(shift: Shift) -> int:
    """Positive if more of the entry reaches the model than before."""
    ranks = {Fate.LOADED: 2, Fate.SHORTENED: 1}
    return ranks.get(shift.after.fate, 0) - ranks.get((shift.before or shift.after).fate, 0)
