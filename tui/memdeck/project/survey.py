"""Other projects: listing them, summarising each, and searching them all."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.load import Meter
from memdeck.agents.registry import REGISTRY, TREE
from memdeck.base import jobs
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project import outside
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.document import Document, Entry, Scope, Source
from memdeck.store.reading import real_path
from memdeck.store.state import Records

ATTACHED = Records("attached", 1000, str)
"""Where a project is now, by the path from which it has gone."""


class Summary(NamedTuple):
    path: Path
    exists: bool
    agents: list[str]
    fullest: Meter | None
    """It has its figures alone, so that a summary keeps no files."""
    left_out: int
    changes: int
    """How many changes others made since the last visit."""
    proposals: int

    @property
    def urgency(self) -> tuple[float, ...]:
        """A sort key, which is highest for the project that most needs attention."""
        share = self.fullest.used / self.fullest.limit if self.fullest else 0
        return bool(self.left_out), self.changes + self.proposals, not self.exists, share


class Match(NamedTuple):
    project: Path
    view: View
    entry: Entry


def known(workspace: Workspace) -> list[Path]:
    """Return this project, and those that the state file or an agent names."""
    named = [workspace.site.project]
    if parent := parent_with_memory(workspace):
        named.append(parent)
    named += [project.path for project in workspace.state.projects()]
    for agent in workspace.agents:
        named += agent.projects()
    usable = [path for path in dict.fromkeys(named) if path.is_absolute() and "\0" not in str(path)]
    attached = workspace.state.shared.all(ATTACHED)
    home = real_path(Path.home())
    paths = [path for path in dict.fromkeys(map(real_path, usable)) if path != home]
    return [path for path in paths if str(path) not in attached or os.path.isdir(path)]


def parent_with_memory(workspace: Workspace) -> Path | None:
    """Return a folder above, up to the git root, that has memory while the project has none."""
    project = workspace.site.project
    root = git.root_of(project)
    if root is None:
        return None
    for source in _own_files(workspace.view):
        if not source.is_instructions and source.path.is_relative_to(project):
            return None
    signs = [sign for row in REGISTRY.values() for sign in row.signs]
    for parent in project.parents:
        is_candidate = parent.is_relative_to(root) and parent != Path.home()
        if is_candidate and any(os.path.exists(parent / sign) for sign in signs):
            return parent
    return None


def summary(workspace: Workspace, path: Path, proposals: int) -> Summary | None:
    """Summarise a project, or return `None` if it has gone and left nothing behind."""
    project = _at(workspace, path)
    view = project.view
    own_files = _own_files(view)
    exists = os.path.isdir(path)
    if exists:
        outside.record_changes(project)
    elif not project.history.recent(1) and not any(source.private for source in own_files):
        return None
    own_paths = {source.path for source in own_files}
    agents = [
        name
        for name in view.loads
        if name != TREE and any(source.path in own_paths for source in view.snapshot.sources[name])
    ]
    meters = [meter for meter in view.meters if not meter.on_demand and meter.used]
    fullest = max(
        meters, key=lambda meter: (meter.left_out, meter.used / meter.limit), default=None
    )
    if fullest:
        fullest = fullest._replace(text="", covers=())
    left_out = sum(meter.left_out for meter in meters)
    changes = outside.news(project, shared=False)
    return Summary(path, exists, agents, fullest, left_out, changes, proposals)


def _own_files(view: View) -> list[Source]:
    """Return the files that exist and are not Global."""
    return [d.source for d in view.snapshot if d.exists and d.source.scope is not Scope.GLOBAL]


def search(workspace: Workspace, words: Sequence[str]) -> list[Match]:
    """Search every known project. A file that several of them read is searched once."""
    wanted = " ".join(words).casefold().split()
    if not wanted:
        raise MemdeckError(_("A keyword cannot be empty."))
    paths = list(dict.fromkeys([workspace.site.project, *known(workspace)]))
    found: list[Match] = []
    searched: set[Path] = set()
    for done, path in enumerate(paths):
        jobs.report(done / len(paths))
        view = _at(workspace, path).refresh()
        for document in view.snapshot:
            if document.text and document.source.path not in searched:
                searched.add(document.source.path)
                found += [Match(path, view, entry) for entry in _matches(document, wanted)]
    return found


def _matches(document: Document, words: Sequence[str]) -> list[Entry]:
    """Return the entries that have every word, counting the words in the file's name."""
    name, text = document.source.own_name.casefold(), document.text.casefold()
    not_in_name = [word for word in words if word not in name]
    if not all(word in text for word in not_in_name):
        return []
    if not_in_name:
        return [entry for entry in document.entries if _holds(entry, not_in_name)]
    # If only its name matches, the first entry stands for the file.
    entries = [entry for entry in document.entries if _holds(entry, words)]
    return entries or list(document.entries[:1])


def _holds(entry: Entry, words: Sequence[str]) -> bool:
    """Tell whether every word is in an entry or in one of its headings."""
    text = "\n".join([*entry.headings, entry.text]).casefold()
    return all(word in text for word in words)


def _at(workspace: Workspace, path: Path) -> Workspace:
    return workspace if path == workspace.site.project else workspace.at(path)
