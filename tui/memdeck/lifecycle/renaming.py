"""A project whose folder was renamed: recognising it, and carrying over what memdeck kept."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.lifecycle.proposals import Proposal, Queue, ids_of
from memdeck.project import survey
from memdeck.project.workspace import Workspace
from memdeck.store.atomic import make_folder
from memdeck.store.history import History
from memdeck.store.patch import Patch
from memdeck.store.plan import Action, Add, Intent, Plan, Replay, Rewrite, apply
from memdeck.store.reading import read
from memdeck.store.state import PERSON, KnownProject, landmarks
from memdeck.text.refusals import writing

_CHANGES_COMPARED = 20


def former_folder(workspace: Workspace) -> Path | None:
    """A project that is gone, and that this folder looks like."""
    gone = [known for known in workspace.state.projects() if not os.path.lexists(known.path)]
    here = landmarks(workspace.site.project) if gone else []
    alike = (
        known
        for known in gone
        if known.landmarks.intersection(here) or _wrote_a_file_here(workspace, known)
    )
    return next((known.path for known in alike), None)


def attach(workspace: Workspace, folder: Path) -> None:
    """Make a gone project's history, proposals and archive this one's."""
    with workspace.state.exclusive():
        require_gone(workspace, folder)
        old = workspace.at(folder)
        # First, since it can be refused. Patches, unlike new text, are not screened for secrets.
        copies = apply(Plan(Action.COPY, tuple(_agents_stores(old, workspace))), read)
        replays = tuple(Replay(copy.after.source, Patch.between(*copy)) for copy in copies)
        workspace.committer().commit(Plan(Action.COPY, replays), actor=PERSON)
        moved = _move_archive(old, workspace) | {
            source.path: target.path
            for agent in old.agents
            for word, source in agent.targets.items()
            if (target := workspace.agent(agent.name).targets.get(word))
        }

        def now_at(path: Path) -> Path:
            if path.is_relative_to(folder):
                return workspace.site.project / path.relative_to(folder)
            return moved.get(path, path)

        def entry_now_at(place: tuple[str, str]) -> tuple[str, str]:
            document = documents.get(path := now_at(Path(place[0])))
            entries = document.entries if document else ()
            found = (e for e in entries if place[1] in ids_of(e, Path(place[0])))
            return next(((str(path), entry.id) for entry in found), place)

        def carried(proposal: Proposal) -> Proposal:
            return replace(
                proposal,
                target=now_at(proposal.target),
                old=proposal.old and entry_now_at(proposal.old),
                absorbed=tuple(map(entry_now_at, proposal.absorbed)),
            )

        documents = workspace.refresh().snapshot.by_path
        old.history.rewrite(
            {
                change.id: [p._replace(path=str(now_at(Path(p.path)))) for p in change.patches]
                for change in (*old.history.recent(), *old.history.pending())
            }
        )
        Queue(old).save(map(carried, Queue(old).all()))
        workspace.state.take_over(old.state)
        workspace.state.shared.put(survey.ATTACHED, {str(folder): str(workspace.site.project)})


def _agents_stores(old: Workspace, new: Workspace) -> Iterator[Intent]:
    """What agents filed in the home folder under the old path. It is copied, and so also stays."""
    for agent in (agent for agent in old.agents if agent is not old.memories):
        for was, now in zip(agent.shelves, new.agent(agent.name).shelves, strict=False):
            for source in was.scan() if was.folder != now.folder else ():
                stored = read(source)
                target = new.view.snapshot[
                    new.claim(now.folder / source.path.relative_to(was.folder))
                ]
                if target.exists:
                    yield from (Add(target.source, entry.text) for entry in stored.entries)
                elif stored.text:
                    yield Rewrite(target, stored.text)


def require_gone(workspace: Workspace, folder: Path) -> None:
    if folder not in survey.known(workspace):
        raise MemdeckError(_("memdeck keeps nothing for {path}.", path=folder))
    if os.path.lexists(folder):
        raise MemdeckError(_("{path} is still there, and keeps its own history.", path=folder))


def _wrote_a_file_here(workspace: Workspace, known: KnownProject) -> bool:
    """For a project last used by a release that noted no landmarks."""
    if known.landmarks:
        return False
    documents, project = workspace.view.snapshot.by_path, workspace.site.project
    return any(
        (path := Path(patch.path)).is_relative_to(known.path)
        and (document := documents.get(project / path.relative_to(known.path)))
        and patch.new.entries
        and patch.is_applied(document)
        for change in History(workspace.state.of(known.path)).recent(_CHANGES_COMPARED)
        for patch in change.patches
    )


def _move_archive(old: Workspace, new: Workspace) -> dict[Path, Path]:
    """The private archive is filed under the project's path. A name in use is not overwritten."""
    moved, folder = {}, new.memories.private_archive.folder
    for source in old.memories.private_archive.scan():
        names = (f"{source.path.stem}{f'-{n}' * (n > 1)}.md" for n in count(1))
        target = next(folder / name for name in names if not os.path.lexists(folder / name))
        with writing(source.name):
            make_folder(folder)
            moved[source.path] = source.path.rename(target)
    return moved
