"""A project whose folder was renamed: recognising it, and carrying over what memdeck kept."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.lifecycle.kinds import RECORD_KINDS
from memdeck.project import survey
from memdeck.project.workspace import Workspace
from memdeck.store.atomic import make_folder
from memdeck.store.document import Source
from memdeck.store.history import History
from memdeck.store.journal import Journal
from memdeck.store.patch import Patch
from memdeck.store.plan import Action, Add, Intent, Plan, Replay, Rewrite, apply
from memdeck.store.reading import read, real_path
from memdeck.store.shelf import Shelf
from memdeck.store.state import PERSON, KnownProject, Relocation, landmarks
from memdeck.text.refusals import writing

_CHANGES_COMPARED = 20


def former_folder(workspace: Workspace) -> Path | None:
    """Return a project that is gone, and that this folder looks like."""
    gone = [known for known in workspace.state.projects() if not os.path.lexists(known.path)]
    here = landmarks(workspace.site.project) if gone else []
    for known in gone:
        if known.landmarks.intersection(here) or _wrote_a_file_here(workspace, known):
            return known.path
    return None


def attach(workspace: Workspace, folder: Path) -> None:
    """Make everything that was kept for a project that has gone this project's."""
    state = workspace.state
    with state.exclusive():
        folder = require_gone(workspace, folder)
        roots = _moved_roots(workspace, folder)
        # This comes first, because it can be refused.
        _copy_agents_memory(workspace, roots)
        archives = _move_archives(workspace, roots)
        moved = Relocation({**roots, folder: workspace.site.project}, archives)
        with state.transaction():
            state.take_over(state.of(folder))
            workspace.history.relocate(moved)
            Journal(state).relocate(moved)
            for each in state.everywhere():
                each.relocate(RECORD_KINDS, moved)
            state.shared.put(survey.ATTACHED, {str(folder): str(workspace.site.project)})
    workspace.refresh()


def require_gone(workspace: Workspace, folder: Path) -> Path:
    """Return the old project's path as it was recorded, or refuse to attach it."""
    if os.path.lexists(folder):
        raise MemdeckError(_("{path} is still there, and keeps its own history.", path=folder))
    known = survey.known(workspace)
    # A path from another machine has to be taken as it is written.
    for path in (real_path(folder), folder):
        if path in known or any(map(os.path.isdir, _moved_roots(workspace, path))):
            return path
    raise MemdeckError(_("memdeck keeps nothing for {path}.", path=folder))


def _moved_roots(workspace: Workspace, folder: Path) -> dict[Path, Path]:
    """Map each folder that an agent filed under the old path to the one that it uses now."""
    moved = {}
    for agent in workspace.agents:
        for name, old in agent.roots_of(folder).items():
            if agent.roots.get(name, old) != old:
                moved[old] = agent.roots[name]
    return moved


def _copy_agents_memory(workspace: Workspace, roots: Mapping[Path, Path]) -> None:
    """Copy the agents' memory to the new roots. The old files are theirs, and so they stay."""
    intents: list[Intent] = []
    for agent in workspace.agents:
        if agent is workspace.memories:
            continue
        for path, target in _files_under(agent.shelves, roots):
            stored, present = read(target._replace(path=path)), read(target)
            if present.exists:
                intents += (Add(target, entry.text) for entry in stored.entries)
            elif stored.text:
                intents.append(Rewrite(present, stored.text))
    revisions = apply(Plan(Action.COPY, tuple(intents)), read)
    # A patch, unlike new text, is not refused for holding a secret.
    replays = (Replay(after.source, Patch.between(before, after)) for before, after in revisions)
    workspace.committer().commit(Plan(Action.COPY, tuple(replays)), actor=PERSON)


def _files_under(
    shelves: Iterable[Shelf], roots: Mapping[Path, Path]
) -> Iterator[tuple[Path, Source]]:
    """Yield each file under an old root, with the source that it becomes."""
    for shelf, (old, new) in product(shelves, roots.items()):
        if shelf.folder.is_relative_to(new):
            old_folder = old / shelf.folder.relative_to(new)
            for path in shelf.paths_in(old_folder):
                yield path, shelf.source(path.relative_to(old_folder).as_posix())


def _move_archives(workspace: Workspace, roots: Mapping[Path, Path]) -> dict[Path, Path]:
    """Move the private archive's files, and return where each went. None is overwritten."""
    moved = {}
    for path, target in _files_under([workspace.memories.private_archive], roots):
        new_path, number = target.path, 1
        while os.path.lexists(new_path):
            number += 1
            new_path = target.path.with_stem(f"{target.path.stem}-{number}")
        with writing(target.name):
            make_folder(new_path.parent)
            moved[path] = path.rename(new_path)
    return moved


def _wrote_a_file_here(workspace: Workspace, known: KnownProject) -> bool:
    """Tell whether a file here is as a recent change of that project left it.

    This recognises a project that was last used by a release that noted no landmarks.
    """
    if known.landmarks:
        return False
    documents, project = workspace.view.snapshot.by_path, workspace.site.project
    for change in History(workspace.state.of(known.path)).recent(_CHANGES_COMPARED):
        for patch in change.patches:
            path = Path(patch.path)
            if not (patch.new.entries and path.is_relative_to(known.path)):
                continue
            document = documents.get(project / path.relative_to(known.path))
            if document and patch.is_applied(document):
                return True
    return False
