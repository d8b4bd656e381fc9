"""Purging: finding every copy that memdeck made of a text, in any project, and erasing it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.lifecycle import agent_log, mention_index
from memdeck.lifecycle.checkpoint import SLICES
from memdeck.lifecycle.extraction import sightings
from memdeck.lifecycle.proposals import PROPOSALS
from memdeck.project import hooklog
from memdeck.project.sharing import Links
from memdeck.project.workspace import Workspace
from memdeck.store.document import Scope
from memdeck.store.history import Change, History
from memdeck.store.journal import Journal
from memdeck.store.patch import Patch
from memdeck.store.plan import Action, Edit, Plan, Remove, Rewrite
from memdeck.store.purge import Purge, folded
from memdeck.store.state import PERSON, State
from memdeck.text.secrets import mask


class Copy(NamedTuple):
    place: str
    text: str
    """With its secrets masked."""


def copies(workspace: Workspace, plan: Plan) -> list[Copy]:
    """What committing the plan would erase, apart from what its own intents remove."""
    if not plan.purge:
        return []
    shared = workspace.state.shared
    purge, found = _with_earlier_wordings(workspace.state, plan.purge), []
    for project, reach, in_state in _projects(workspace, purge):
        short, state = workspace.site.short, project.state
        suffix = "" if project is workspace else f" ({short(state.folder)})"
        for entry in (intent.entry for intent in _in_files(project, reach, plan)):
            found.append(Copy(short(entry.source.path), entry.text))
        log = short(agent_log.source(project).path)
        found += (Copy(log, line) for line in agent_log.quoting(project, reach))
        for change, _kept in _in_history(state, in_state):
            lines = (raw for p in change.patches for raw in p.old.entries + p.new.entries)
            text = next(filter(purge.is_in, lines), Path(change.patches[0].path).name)
            found.append(Copy(_("Change {id}", id=change.id) + suffix, text))
        found += (
            Copy(_("Proposal") + suffix, text) for text in _proposals(state, in_state).values()
        )
        points = (
            text for phases in state.all(SLICES).values() for p in phases.values() for text in p
        )
        for text in (*_sightings(state, in_state).values(), *filter(in_state.is_in, points)):
            found.append(Copy(_("Finding") + suffix, text))
    found += (
        Copy(_("Change {id}", id=c.id), Path(c.patches[0].path).name)
        for c, _kept in _in_history(shared, purge)
    )
    found += (
        Copy(_("Shared entry"), link.wordings[-1])
        for link in Links(workspace).holding(purge).values()
    )
    touched = {source.path for source in plan.sources}
    kept = (path for path in Journal(shared).holding(purge) if path not in touched)
    found += (Copy(_("Journal"), workspace.site.short(path)) for path in kept)
    folders = workspace.site.folders
    log = workspace.site.short(hooklog.path(folders))
    found += (Copy(log, line) for line in hooklog.lines(folders) if purge.is_in(line))
    whole = _("an old copy of the state file, whole")
    found += (Copy(workspace.site.short(path), whole) for path in workspace.state.database.copies())
    return [copy._replace(text=mask(copy.text)) for copy in found]


def erase(workspace: Workspace, plan: Plan, change: int | None) -> None:
    """Call once the plan is committed, as `change`."""
    if not plan.purge:
        return
    with workspace.state.exclusive():
        purge = _with_earlier_wordings(
            workspace.state, _with_follow_ups(workspace, plan.purge, change)
        )
        own, failures = [change], []
        for project, reach, in_state in _projects(workspace, purge):
            try:
                if removals := tuple(_in_files(project, reach, Plan(Action.FORGET, ()))):
                    committer = project.committer(confined=True)
                    own.append(committer.commit(Plan(Action.FORGET, removals), actor=PERSON).change)
                agent_log.erase(project, reach)
            except MemdeckError as error:  # One file must not keep the rest from being erased.
                failures.append(str(error))
            _erase_records(project.state, in_state)
        workspace.history.rewrite({made: [] for made in own if made})
        shared, links = workspace.state.shared, Links(workspace)
        History(shared).rewrite({change.id: kept for change, kept in _in_history(shared, purge)})
        links.drop(links.holding(purge))
        Journal(workspace.state).drop(Journal(shared).holding(purge))
        mention_index.erase(workspace.site.folders)
        hooklog.erase(workspace.site.folders, purge.is_in)
        workspace.state.database.scrub(purge.is_in)
    if failures:
        raise MemdeckError(_("It is erased, except for a copy here: {cause}", cause=failures[0]))


def _erase_records(state: State, purge: Purge) -> None:
    History(state).rewrite({change.id: kept for change, kept in _in_history(state, purge)})
    state.delete(PROPOSALS, _proposals(state, purge))
    sightings.discard(state, _sightings(state, purge))
    slices = {
        name: {phase: [t for t in points if not purge.is_in(t)] for phase, points in p.items()}
        for name, p in state.all(SLICES).items()
        if any(purge.is_in(*points) for points in p.values())
    }
    state.put(SLICES, slices)


def _projects(workspace: Workspace, purge: Purge) -> Iterator[tuple[Workspace, Purge, Purge]]:
    """Each with what counts in its files, and in its state. Another's files keep a mere keyword."""
    yield workspace, purge, purge
    elsewhere = purge._replace(whole=True)
    for known in workspace.state.projects():
        if known.path != workspace.site.project:
            yield workspace.at(known.path), elsewhere._replace(fragments=()), elsewhere


def _with_follow_ups(workspace: Workspace, purge: Purge, change: int | None) -> Purge:
    """An index line that went with an entry may quote only the start of it."""
    made = workspace.history.get(change) if change and purge.texts else None
    gone = (raw for patch in (made.patches if made else ()) for raw in patch.old.entries)
    return purge.with_texts(raw for raw in gone if not purge.is_in(raw))


def _with_earlier_wordings(state: State, purge: Purge) -> Purge:
    """A Global entry may have been edited from any project."""
    states = [state.shared, *(state.of(known.path) for known in state.projects())]
    changes = [change for each in states for change in History(each).recent()]
    wordings = {folded(text) for text in purge.texts}
    for change in sorted(changes, key=lambda change: -change.id):
        pairs = [pair for patch in change.patches for pair in patch.rewordings]
        is_named = Purge(tuple(wordings)).is_in
        if change.is_from_outside and any(is_named(*p.new.entries) for p in change.patches):
            pairs += (pair for part in change.parts() for pair in part.rewordings)
        for old, new in pairs:
            if folded(new) in wordings:
                wordings.add(folded(old))
    return purge.with_texts(sorted(wordings))


def _in_files(workspace: Workspace, purge: Purge, plan: Plan) -> Iterator[Edit | Remove]:
    """In the session files and archives, which memdeck writes."""
    handled = {intent.entry.id for intent in plan.intents if isinstance(intent, Edit | Remove)}
    deleted = {intent.seen.source for intent in plan.intents if isinstance(intent, Rewrite)}
    for document in workspace.tree(archives=True):
        source = document.source
        is_copy = source.scope is Scope.SESSION or source.is_archive
        # An archive may hold the only copy of an entry that merely has the same words in it.
        reach = purge._replace(whole=True) if source.is_archive else purge
        for entry in document.entries if is_copy and source not in deleted else ():
            if reach.is_in(entry.text) and entry.id not in handled:
                masked = mask(entry.text)
                yield Remove(entry) if reach.is_in(masked) else Edit(entry, masked)


def _in_history(state: State, purge: Purge) -> Iterator[tuple[Change, list[Patch]]]:
    for change in (*History(state).recent(), *History(state).pending()):
        kept, is_torn = [], False
        for patch in change.patches:
            if clean := patch.without(purge):
                kept.append(clean)
            elif change.is_from_outside and patch.path not in purge.paths:
                # It may be the only record of other lines that went in the same write.
                kept += (part for part in patch.parts() if part.without(purge) is part)
            else:
                is_torn |= not all(map(purge.is_in, patch.old.entries))
        if is_torn:  # Undoing half of a move would take an entry out and put it nowhere.
            kept = [patch for patch in kept if not patch.new.entries]
        if kept != change.patches:
            yield change, kept


def _proposals(state: State, purge: Purge) -> dict[str, str]:
    proposals = state.all(PROPOSALS).items()
    return {
        key: p.text for key, p in proposals if purge.is_in(p.text, p.found, *p.evidence, *p.lost)
    }


def _sightings(state: State, purge: Purge) -> dict[str, str]:
    return {
        key: r.text for key, r in sightings.stored(state).items() if purge.is_in(r.text, r.quote)
    }
