"""One entry for several agents. The copies stay linked, so that they can be kept alike."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.agents.registry import TREE
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project.preview import Preview, preview
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Entry, Scope, Source
from memdeck.store.links import links
from memdeck.store.outline import Section
from memdeck.store.plan import (
    Action,
    Add,
    Edit,
    Intent,
    Move,
    MoveSection,
    Plan,
    Remove,
    entries_of,
    moving,
)
from memdeck.store.state import Records, Relocation, expect_all

ALL = "all"
_WORDINGS = 10
_LINKED_FOLDER = re.compile(r"\]\([^():\s]*/")


class Link(NamedTuple):
    """The record that some files hold copies of one entry."""

    paths: list[str]
    wordings: list[str]
    """Every wording that memdeck has given the entry, so that an undo breaks no link."""
    change: int
    left: Sequence[str] = ()
    """The paths from which the person removed the entry, so that it is not missed there."""


def _read(body: Any) -> Link:
    return Link(
        expect_all(body[0], str), expect_all(body[1], str), int(body[2]), expect_all(body[3], str)
    )


def _relocated(link: Link, moved: Relocation) -> Link:
    return link._replace(
        paths=[str(moved(Path(path))) for path in link.paths],
        left=[str(moved(Path(path))) for path in link.left],
    )


LINKS = Records("link", 2000, _read, texts=lambda link: link.wordings, relocated=_relocated)


class Links:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._state = workspace, workspace.state.shared

    def copies(self) -> Iterator[tuple[Link, dict[Document, Entry | None]]]:
        """Yield each link with its files in this project, and each file's copy if it has one."""
        known = self._state.all(LINKS).values()
        by_path = self._workspace.view.snapshot.by_path
        undone = self._workspace.history.taken_back() if known else set()
        for link in known:
            if link.change not in undone:
                files = [by_path[path] for path in map(Path, link.paths) if path in by_path]
                yield link, {document: _copy_in(document, link) for document in files}

    def others(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the other copies of these entries."""
        given = {entry.id for entry in entries}
        groups = [{e.id: e for e in copies.values() if e} for _link, copies in self.copies()]
        linked: dict[str, Entry] = {}
        # Sharing again later makes a second link, which has one copy in common with the first.
        while True:
            reached = given | linked.keys()
            touching = [group for group in groups if not reached.isdisjoint(group)]
            if not touching:
                return [entry for entry in linked.values() if entry.id not in given]
            for group in touching:
                linked |= group
                groups.remove(group)

    def follow(self, done: Preview, change: int) -> None:
        """Update the links after a commit that edited, removed, moved or shared entries."""
        known = self._state.all(LINKS)
        changed: dict[str, Link] = {}
        changes = [intent for intent in done.plan.intents if isinstance(intent, Edit | Remove)]
        intents: list[Edit | Remove | Move] = [*changes, *done.plan.moves]
        for intent in intents:
            path, text = str(intent.entry.source.path), intent.entry.text
            for key, link in (known | changed).items():
                if path not in link.paths or text not in link.wordings:
                    continue
                left = [*link.left, path]
                if isinstance(intent, Edit):
                    new = intent.entry.source.format.clean(intent.text)
                    changed[key] = link._replace(wordings=[*link.wordings, new][-_WORDINGS:])
                elif isinstance(intent, Remove):
                    changed[key] = link._replace(left=left)
                elif not intent.copy:
                    moved = [] if intent.target.is_archive else [str(intent.target.path)]
                    changed[key] = link._replace(paths=link.paths + moved, left=left)
        if done.plan.action == Action.SHARE:
            changed |= _linked(_shared_copies(done), change)
        elif done.plan.action == Action.REVIEW:
            changed |= _linked(_accepted_copies(done), change)
        with suppress(MemdeckError):  # The files are written, so this is no refusal.
            self._state.put(LINKS, changed)


def _shared_copies(done: Preview) -> list[list[Entry]]:
    """Group the copies that a share made: one group for an entry, or for each one of a section."""
    # An index line that an agent makes for a copy is no copy.
    written = {after.source.path.name for _before, after in done.revisions}
    copies = [move.entry for move in done.plan.moves]
    copies += (e for e in done.added if written.isdisjoint(map(os.path.basename, links(e.text))))
    is_section = any(isinstance(intent, MoveSection) for intent in done.plan.intents)
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in copies:
        groups[_comparable(entry.text) if is_section else ""].append(entry)
    return list(groups.values())


def _accepted_copies(done: Preview) -> list[list[Entry]]:
    """Group the copies of each rule that a review added to several files."""
    texts = [_comparable(intent.text) for intent in done.plan.intents if isinstance(intent, Add)]
    groups: dict[str, list[Entry]] = {text: [] for text in texts}
    for entry in done.added:
        if _comparable(entry.text) in groups:
            groups[_comparable(entry.text)].append(entry)
    return [group for group in groups.values() if len(group) > 1]


def _linked(groups: Sequence[Sequence[Entry]], change: int) -> dict[str, Link]:
    found = {}
    for number, group in enumerate(groups):
        paths = list(dict.fromkeys(str(entry.source.path) for entry in group))
        wordings = list(dict.fromkeys(entry.text for entry in group))
        found[f"{change}.{number}" if number else str(change)] = Link(paths, wordings, change)
    return found


def _copy_in(document: Document, link: Link) -> Entry | None:
    """Return the file's entry with the link's newest wording, or else with an earlier one."""
    for wording in reversed(link.wordings):
        if entry := document.find(wording):
            return entry
    return None


def plan_share(workspace: Workspace, part: Entry | Section, agents: Sequence[str]) -> Plan:
    """Plan to copy an entry or a section to each agent that does not receive all of it."""
    scope = "global" if part.source.scope is Scope.GLOBAL else "project"

    def copy_to(target: Source) -> Intent:
        # A section's links are rewritten for their new place, but an entry keeps its words.
        for link in links(part.text) if isinstance(part, Entry) else ():
            here, there = (os.path.exists(s.path.parent / link) for s in (part.source, target))
            if here and not there:
                raise MemdeckError(
                    _("Other agents cannot reach {file}. Share an entry from it.", file=link)
                )
        return moving(part, target, copy=True)

    texts = [entry.text for entry in entries_of([part])]
    return _plan(workspace, texts, agents, scope, copy_to)


def plan_remember(
    workspace: Workspace, text: str, agents: Sequence[str], scope: str | None
) -> Plan:
    return _plan(workspace, [text], agents, scope or "project", lambda target: Add(target, text))


def copies_of(workspace: Workspace, rule: Add) -> list[Source]:
    """Return the further files that a new rule needs, for every agent in use to receive it."""
    scope = "global" if rule.target.scope is Scope.GLOBAL else "project"
    plan = _plan(workspace, [rule.text], (), scope, lambda target: Add(target, rule.text), [rule])
    return [source for source in plan.sources if source.path != rule.target.path]


def receivers_of(workspace: Workspace, texts: Sequence[str]) -> dict[str, frozenset[str]]:
    """Return the agents in use that receive each of these texts already."""
    view = workspace.refresh()
    received = {name: _received(view, name) for name in _in_use(workspace, view)}
    return {
        text: frozenset(name for name in received if _comparable(text) in received[name])
        for text in texts
    }


def _plan(
    workspace: Workspace,
    texts: Sequence[str],
    agents: Sequence[str],
    scope: str,
    intent_for: Callable[[Source], Intent],
    planned: Sequence[Intent] = (),
) -> Plan:
    view = workspace.refresh()
    is_named = bool(agents) and ALL not in agents
    targets = {}
    for name in agents if is_named else _in_use(workspace, view):
        agent = workspace.agent(name)
        # A project's fact never goes to a file that every project loads.
        target = agent.rules_target() if scope == "project" else agent.targets.get(scope)
        if target:
            targets[name] = target
        elif is_named:
            raise MemdeckError(_("{agent} has no file for that here.", agent=agent.title))
    plan = Plan(Action.SHARE, tuple(planned))
    now = preview(workspace, plan, view).after if planned else view
    # Several agents read an instruction file, so one copy there may serve them all.
    for name, target in sorted(
        targets.items(), key=lambda pair: (not pair[1].borrowed, not pair[1].is_instructions)
    ):
        if not _receives(workspace.revised(now, [], name), name, texts):
            plan = plan._replace(intents=(*plan.intents, intent_for(target)))
            now = preview(workspace, plan, view).after
    return plan


def _in_use(workspace: Workspace, view: View) -> Iterator[str]:
    for agent in workspace.agents:
        if agent.name == TREE:
            continue
        existing = [s for s in view.snapshot.sources[agent.name] if view.snapshot[s].exists]
        if agent.is_installed or agent.is_in_use(existing):
            yield agent.name


def _receives(view: View, agent: str, texts: Sequence[str]) -> bool:
    """Tell whether an agent receives all of some entries, apart from case, spacing and paths."""
    return _received(view, agent).issuperset(map(_comparable, texts))


def _received(view: View, agent: str) -> set[str]:
    names = [agent, TREE] if agent in view.connected else [agent]
    loads = [view.loads[name] for name in names if name in view.loads]
    return {
        _comparable(entry.text)
        for load in loads
        for document, verdicts in load.verdicts.items()
        for entry, verdict in zip(document.entries, verdicts, strict=False)
        if verdict.fate.is_received
    }


def _comparable(text: str) -> str:
    """Return a text without case, spacing and its links' folders, in which copies differ."""
    return " ".join(_LINKED_FOLDER.sub("](", text).casefold().split())
