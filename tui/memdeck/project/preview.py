"""The difference that a plan makes to what the agents receive."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from memdeck.agents.load import Fate, Meter, Verdict
from memdeck.base.i18n import _, ngettext
from memdeck.project.reach import unreached
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.document import Document, Entry, Marks, Role, Source
from memdeck.store.links import links
from memdeck.store.patch import Patch
from memdeck.store.plan import Action, Edit, Move, Plan, Revision, apply
from memdeck.store.reading import read
from memdeck.text.display import excerpt
from memdeck.text.terms import terms

_HEAD_CHARS = 600
_GENERATED = re.compile(
    r"auto-?generated|@generated|(?:is|was|file|code|<!--) (?:\w+ly )?generated"
    r"|generated (?:by|from)|do not (?:edit|modify) (?:this|directly|by hand|manually)"
    r"|DO NOT EDIT\W*$|自[动動]生成|[勿要]手[动動]",
    re.IGNORECASE | re.MULTILINE,
)


class Shift(NamedTuple):
    """An entry whose fate a plan changes, or that it brings in."""

    entry: Entry
    before: Verdict | None
    after: Verdict
    is_new: bool = False
    """Whether its text is new. If it was edited, `before` is the fate that it had."""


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
        """The agents that read a file that changes."""
        loads = self.after.loads.items()
        return [name for name, load in loads if load is not self.before.loads.get(name)]

    @cached_property
    def shifts(self) -> list[Shift]:
        found = []
        views = (self.before, self.after)
        files = [d for view in views for agent in self.agents for d in view.snapshot.of(agent)]
        for document in dict.fromkeys(self.after.snapshot[d.source] for d in files):
            old = self.before.snapshot[document.source]
            is_revised = any(document is after for _before, after in self.revisions)
            old_verdicts = self.before.verdicts(old)
            if old is document and old_verdicts == self.after.verdicts(document):
                continue
            origins = _origins(self.plan, old, document)
            for (entry, verdict), former in zip(self.after.judged(document), origins, strict=True):
                was = old_verdicts[former.position] if former else None
                is_new = is_revised and (former is None or former.text != entry.text)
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
            if shift.after.fate in lost and (shift.before is None or _gain(shift) < 0)
        ]

    @property
    def let_in(self) -> list[Shift]:
        return [shift for shift in self.shifts if shift.before and _gain(shift) > 0]

    @property
    def meters(self) -> list[tuple[Meter, Meter]]:
        """Each meter that moves, before and after."""
        old = {(meter.agent, meter.name): meter for meter in self.before.meters}
        moved = []
        for agent in self.agents:
            for now in self.after.loads[agent].meters:
                empty = now._replace(used=0, text="", left_out=0)
                was = old.get((now.agent, now.name), empty)
                if (was.used, was.left_out, was.text) != (now.used, now.left_out, now.text):
                    moved.append((was, now))
        return moved

    @cached_property
    def warnings(self) -> list[str]:
        notes = []
        moves = self.plan.moves
        for before, after in self.revisions:
            name = after.source.name
            if after.outside:
                notes.append(
                    _("{file} leads outside the project, to {path}.", file=name, path=after.outside)
                )
            if after.source.is_instructions and _GENERATED.search(before.text[:_HEAD_CHARS]):
                notes.append(
                    _("{file} says that it is generated, so this may be overwritten.", file=name)
                )
        notes += self._changes_of_audience()
        if any(
            m.entry.marks != Marks() and m.target.format is not m.entry.source.format
            for m in moves
            if not m.target.is_archive
        ):
            notes.append(_("The target has no pins, expiry or retirement, so those are dropped."))
        for was, meter in self.meters:
            if meter.used > max(meter.limit, was.used) and not meter.left_out:
                notes.append(_("{name} is over its limit.", name=self.after.label(meter)))
        if self.plan.action == Action.FIT:
            notes += self._out_of_sight([m for m in moves if not m.entry.source.is_instructions])
            notes += self._shared_files(moves)
        if self.plan.action == Action.ADD:
            notes += self._already_said()
        notes += self._orphaned()
        if self.plan.purge:
            notes.append(_("memdeck's own copies of it are erased too. It cannot be undone."))
        return notes

    def _changes_of_audience(self) -> list[str]:
        """Warn of text that git will pass on to others, or will no longer pass on."""
        routes = [(a, b) for a, b in self._routes() if not (b.private or b.git_ignored)]
        shared = git.shared_files({source.path for route in routes for source in route})
        notes = []
        for origin, target in routes:
            was_shared = origin.path in shared and not origin.private
            if target.path in shared and not was_shared:
                notes.append(
                    _("Private text moves into {file}, which git tracks.", file=target.name)
                )
            elif was_shared and target.path not in shared:
                notes.append(
                    _("Git ignores {file}, so a clone will not have it.", file=target.name)
                )
        return list(dict.fromkeys(notes))

    def _routes(self) -> list[tuple[Source, Source]]:
        """Return each pair of files between which text goes, by a move or as a new file's start."""
        written = {after.source for _before, after in self.revisions}
        routes = [(m.entry.source, m.target) for m in self.plan.moves if m.target in written]
        for new in (after for before, after in self.revisions if not before.exists):
            for old, _after in self.revisions:
                if any(old.find(entry.text) for entry in new.entries):
                    routes.append((old.source, new.source))
        return list(dict.fromkeys(routes))

    def _out_of_sight(self, moves: Sequence[Move]) -> Iterator[str]:
        """Warn of live entries that move to where their agent does not read them."""
        lost = Counter[str]()
        for entry, target, _copy in moves:
            agent = entry.source.agent
            is_reached = target.agent == agent or agent in self.after.connected
            if entry.marks.is_active() and (target.is_archive or not is_reached):
                lost[agent] += 1
        for agent, count in lost.items():
            title = self.before.loads[agent].title if agent in self.before.loads else agent
            yield ngettext(
                "{agent} will lose sight of {n} entry.",
                "{agent} will lose sight of {n} entries.",
                count,
                agent=title,
            )

    def _shared_files(self, moves: Sequence[Move]) -> Iterator[str]:
        """Warn that text leaves the chats of every agent that reads its file."""
        for source in dict.fromkeys(move.entry.source for move in moves):
            readers = self.before.receivers(self.before.snapshot[source])
            if len(readers) > 1:
                yield _(
                    "{file} is shared, so the text leaves every chat of: {agents}.",
                    file=source.name,
                    agents=", ".join(self.before.loads[name].title for name in readers),
                )

    def _orphaned(self) -> Iterator[str]:
        """Warn of topic files to which an index no longer leads."""
        for before, after in self.revisions:
            source = after.source
            if source.role is not Role.MEMORY or set(links(before.text)) <= set(links(after.text)):
                continue
            topics = [
                d
                for d in self.after.snapshot.of(source.agent, Role.TOPIC)
                if d.exists and d.source.path.is_relative_to(source.path.parent)
            ]
            earlier = [self.before.snapshot[topic.source] for topic in topics]
            already = {topic.source for topic in unreached(before, earlier)}
            lost = [t.source.path.name for t in unreached(after, topics) if t.source not in already]
            if lost:
                yield _(
                    "Nothing will lead to {files} any more.", files=excerpt(", ".join(lost), 200)
                )

    def _already_said(self) -> Iterator[str]:
        """Warn if a longer entry already says what the new one does."""
        from memdeck.text.similarity import Relation, best_match

        for new in self.added[:1]:
            old, relation = best_match(
                new.text, self.before.snapshot.lasting(new.source.agent), lambda e: e.text
            )
            is_within = old and set(terms(new.text)) < set(terms(old.text))
            if old and (relation is Relation.LESS or (relation is Relation.SIMILAR and is_within)):
                text = excerpt(self.before.masked(old), 100)
                yield _("A longer entry already says this: “{text}”", text=text)


def preview(workspace: Workspace, plan: Plan, view: View) -> Preview:
    """Return what a plan would do to the files as a view has them."""

    @cache
    def current(source: Source) -> Document:
        if source.follows_link and source.path in view.snapshot.by_path:
            return view.snapshot[source]
        return read(source, confined=workspace.confined)

    plan = workspace.complete(plan, current)
    return compare(workspace, plan, apply(plan, current), view)


def compare(workspace: Workspace, plan: Plan, revisions: Sequence[Revision], view: View) -> Preview:
    """Return the preview of some revisions, which may start from newer files than `view`."""
    if any(view.snapshot[before.source].raw != before.raw for before, _after in revisions):
        view = workspace.revised(view, [revision.before for revision in revisions])
    after = workspace.revised(view, [revision.after for revision in revisions])
    return Preview(plan, view, after, revisions)


def _origins(plan: Plan, old: Document, new: Document) -> Sequence[Entry | None]:
    """Return, for each entry of `new`, the entry of `old` that the plan turned into it."""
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
        key = (entry.text, entry.repeat)
        if key not in taken:
            text = entry.text if new.find(*key) else replayed.get(entry.text, entry.text)
            becoming[edited.get(key, text)].append(entry)
    return [becoming[e.text].popleft() if becoming[e.text] else None for e in new.entries]


def _gain(shift: Shift) -> int:
    """Return a number that is positive if more of the entry reaches the model than before."""
    if shift.before is None:
        return 0
    ranks = {Fate.LOADED: 2, Fate.SHORTENED: 1}
    return ranks.get(shift.after.fate, 0) - ranks.get(shift.before.fate, 0)
