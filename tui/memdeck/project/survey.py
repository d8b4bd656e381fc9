"""Every project that memdeck or an agent knows: how each stands, and searching them all."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.load import Meter
from memdeck.agents.registry import TREE
from memdeck.base import jobs
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project import nearby, outside
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Scope
from memdeck.store.reading import real_path
from memdeck.store.state import Records

ATTACHED = Records("attached", 1000, str)
"""By the path of a project that has gone: where it is now."""


class Summary(NamedTuple):
    path: Path
    exists: bool
    agents: list[str]
    fullest: Meter | None
    left_out: int
    changes: int
    proposals: int

    @property
    def urgency(self) -> tuple[float, ...]:
        share = self.fullest.used / self.fullest.limit if self.fullest else 0
        return bool(self.left_out), self.changes + self.proposals, not self.exists, share


class Match(NamedTuple):
    project: Path
    view: View
    entry: Entry


def known(workspace: Workspace) -> list[Path]:
    named = [
        *filter(None, [workspace.site.project, nearby.parent_with_memory(workspace)]),
        *(project.path for project in workspace.state.projects()),
        *(folder for agent in workspace.agents for folder in agent.projects()),
    ]
    usable = (path for path in dict.fromkeys(named) if path.is_absolute() and "\0" not in str(path))
    attached, home = workspace.state.shared.all(ATTACHED), real_path(Path.home())
    paths = (path for path in dict.fromkeys(map(real_path, usable)) if path != home)
    return [p for p in paths if str(p) not in attached or os.path.isdir(p)]


def summary(workspace: Workspace, path: Path, proposals: int) -> Summary | None:
    project, exists = _at(workspace, path), os.path.isdir(path)
    view = project.view
    own = {d.source.path for d in view.snapshot if d.exists and d.source.scope is not Scope.GLOBAL}
    if exists:
        outside.record_changes(project)
    elif not (
        project.history.recent(1) or any(view.snapshot.by_path[p].source.private for p in own)
    ):
        return None
    agents = [
        name
        for name in view.loads
        if name != TREE and any(s.path in own for s in view.snapshot.sources[name])
    ]
    meters = [meter for meter in view.meters if not meter.on_demand and meter.used]
    fullest = max(
        meters, key=lambda meter: (meter.left_out, meter.used / meter.limit), default=None
    )
    left_out = sum(meter.left_out for meter in meters)
    return Summary(
        path, exists, agents, fullest, left_out, outside.news(project, shared=False), proposals
    )


def search(workspace: Workspace, words: Sequence[str]) -> list[Match]:
    """A file whose name has every word stands for itself with its first entry."""
    if not (wanted := " ".join(words).casefold().split()):
        raise MemdeckError(_("A keyword cannot be empty."))
    paths = [workspace.site.project, *known(workspace)]
    found: list[Match] = []
    searched: set[Path] = set()
    for done, path in enumerate(dict.fromkeys(paths)):
        jobs.report(done / len(paths))
        view = _at(workspace, path).refresh()
        for document in (d for d in view.snapshot if d.text and d.source.path not in searched):
            searched.add(document.source.path)
            name, text = document.source.path.name.casefold(), document.text.casefold()
            if all(word in name or word in text for word in wanted):
                missing = [word for word in wanted if word not in name]
                entries = [e for e in document.entries if _holds(e, missing or wanted)]
                if not entries and not missing:
                    entries = list(document.entries[:1])
                found += (Match(path, view, entry) for entry in entries)
    return found


def _holds(entry: Entry, words: Sequence[str]) -> bool:
    """Tell whether every word is in an entry or in one of its headings."""
    text = "\n".join([*entry.headings, entry.text]).casefold()
    return all(word in text for word in words)


def _at(workspace: Workspace, path: Path) -> Workspace:
    return workspace if path == workspace.site.project else workspace.at(path)
