"""Purging: finding every copy that memdeck made of a text, in any project, and erasing it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.chats.index import erase_chat_indexes
from memdeck.lifecycle import agent_log
from memdeck.lifecycle.kinds import RECORD_KINDS
from memdeck.lifecycle.mentions import erase_indexes
from memdeck.project import hooklog
from memdeck.project.workspace import Workspace
from memdeck.review.records import PROPOSALS
from memdeck.store.document import Document, Role, Scope
from memdeck.store.history import Change, History
from memdeck.store.journal import Journal
from memdeck.store.patch import Patch
from memdeck.store.plan import Action, Edit, Plan, Remove, Rewrite
from memdeck.store.purge import Purge, folded
from memdeck.store.purged import note_purged
from memdeck.store.state import PERSON, State
from memdeck.text.secrets import mask


class Remnant(NamedTuple):
    """A place in which memdeck keeps a text that is to be purged."""

    place: str
    text: str
    """What is kept there, with its secrets masked."""


class _ProjectPurge(NamedTuple):
    """What a purge erases in one project."""

    project: Workspace
    in_files: Purge
    in_state: Purge


def remnants(workspace: Workspace, plan: Plan) -> list[Remnant]:
    """Return what committing the plan would erase, apart from what its own intents remove."""
    if not plan.purge:
        return []
    short, shared = workspace.site.short, workspace.state.shared
    purge = _with_earlier_wordings(workspace.state, plan.purge)
    found: list[Remnant] = []
    for project, in_files, in_state in _by_project(workspace, purge):
        for intent in _in_files(project, in_files, plan):
            found.append(Remnant(short(intent.entry.source.path), intent.entry.text))
        log = short(agent_log.source(project).path)
        found += (Remnant(log, line) for line in agent_log.lines_to_erase(project, in_files))
        suffix = "" if project is workspace else f" ({short(project.site.project)})"
        found += (
            Remnant(place + suffix, text) for place, text in _in_state(project.state, in_state)
        )
    found += _in_state(shared, purge)
    touched = {source.path for source in plan.sources}
    journaled = (path for path in Journal(shared).holding(purge) if path not in touched)
    found += (Remnant(_("Journal"), short(path)) for path in journaled)
    folders = workspace.site.folders
    log = short(hooklog.path(folders))
    found += (Remnant(log, line) for line in hooklog.lines(folders) if purge.is_in(line))
    whole = _("an old copy of the state file, whole")
    found += (Remnant(short(path), whole) for path in workspace.state.database.backups())
    return [copy._replace(text=mask(copy.text)) for copy in found]


def erase(workspace: Workspace, plan: Plan, change: int | None) -> None:
    """Erase every copy. Call this once the plan is committed, as `change`."""
    if not plan.purge:
        return
    state = workspace.state
    with state.exclusive():
        purge = _with_earlier_wordings(state, _with_follow_ups(workspace, plan.purge, change))
        # The entry may have been worded otherwise in the chat that it came from.
        proposals = state.holding(PROPOSALS, purge).values()
        quotes = [quote for proposal in proposals for quote in proposal.evidence]
        note_purged(state, [*map(mask, purge.texts), *purge.fragments, *quotes])
        own_changes, failures = [change], []
        for project, in_files, in_state in _by_project(workspace, purge):
            try:
                own_changes.append(_erase_in_files(project, in_files))
                agent_log.erase(project, in_files)
            except MemdeckError as error:  # One file must not keep the rest from being erased.
                failures.append(str(error))
            _erase_in_state(project.state, in_state)
        _erase_in_state(state.shared, purge)
        # The changes that removed the text have recorded it too.
        workspace.history.rewrite({made: [] for made in own_changes if made})
        Journal(state).drop(Journal(state).holding(purge))
        erase_indexes(workspace.site.folders)
        erase_chat_indexes(workspace.site.folders)
        hooklog.erase(workspace.site.folders, purge.is_in)
        state.database.scrub(purge.is_in)
    if failures:
        raise MemdeckError(_("It is erased, except for a copy here: {cause}", cause=failures[0]))


def _by_project(workspace: Workspace, purge: Purge) -> Iterator[_ProjectPurge]:
    """Yield what the purge erases in each project.

    In another project only whole entries count, and a mere keyword stays in its files.
    """
    yield _ProjectPurge(workspace, purge, purge)
    elsewhere = purge._replace(whole=True)
    for known in workspace.state.projects():
        if known.path != workspace.site.project:
            yield _ProjectPurge(
                workspace.at(known.path), elsewhere._replace(fragments=()), elsewhere
            )


def _in_state(state: State, purge: Purge) -> Iterator[Remnant]:
    """Yield the copies in history and in records."""
    for change, _kept in _in_history(state, purge):
        lines = (raw for patch in change.patches for raw in patch.old.entries + patch.new.entries)
        text = next(filter(purge.is_in, lines), Path(change.patches[0].path).name)
        yield Remnant(_("Change {id}", id=change.id), text)
    for kind, label in RECORD_KINDS.items():
        for body in state.holding(kind, purge).values():
            texts = kind.texts(body) if kind.texts else ()
            yield Remnant(_(label), next(filter(purge.is_in, texts)))


def _erase_in_state(state: State, purge: Purge) -> None:
    History(state).rewrite({change.id: kept for change, kept in _in_history(state, purge)})
    for kind in RECORD_KINDS:
        state.purge(kind, purge)


def _erase_in_files(workspace: Workspace, purge: Purge) -> int | None:
    """Return the change that erased the copies, if there were any."""
    intents = tuple(_in_files(workspace, purge, Plan(Action.FORGET, ())))
    if not intents:
        return None
    committer = workspace.committer(confined=True)
    return committer.commit(Plan(Action.FORGET, intents), actor=PERSON).change


def _with_follow_ups(workspace: Workspace, purge: Purge, change: int | None) -> Purge:
    """Widen a purge to the index lines that went with its entries, which may quote only a part."""
    made = workspace.history.get(change) if change and purge.texts else None
    if made is None:
        return purge
    gone = [raw for patch in made.patches for raw in patch.old.entries]
    return purge.with_texts(raw for raw in gone if not purge.is_in(raw))


def _with_earlier_wordings(state: State, purge: Purge) -> Purge:
    """Widen a purge to what its entries said before they were edited, from any project."""
    changes = [change for each in state.everywhere() for change in History(each).recent()]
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
    """Yield what erases the copies in session files, archives and notes to an agent."""
    handled = {intent.entry.id for intent in plan.intents if isinstance(intent, Edit | Remove)}
    deleted = {intent.seen.source for intent in plan.intents if isinstance(intent, Rewrite)}
    for document in _files_of_copies(workspace, with_notes=not purge.whole):
        if document.source in deleted:
            continue
        # An archive may hold the only copy of an entry that merely has the same words in it.
        narrowed = purge._replace(whole=True) if document.source.is_archive else purge
        for entry in document.entries:
            if narrowed.is_in(entry.text) and entry.id not in handled:
                masked = mask(entry.text)
                yield Remove(entry) if narrowed.is_in(masked) else Edit(entry, masked)


def _files_of_copies(workspace: Workspace, with_notes: bool) -> Iterator[Document]:
    for document in workspace.tree(archives=True):
        if document.source.scope is Scope.SESSION or document.source.is_archive:
            yield document
    if with_notes:
        # Notes to an agent are Global, so they need to be found from one project only.
        yield from (d for d in workspace.refresh().snapshot if d.source.role is Role.REQUESTS)


def _in_history(state: State, purge: Purge) -> Iterator[tuple[Change, list[Patch]]]:
    """Yield each change that holds a purged text, with the patches that it may keep."""
    for change in (*History(state).recent(), *History(state).pending()):
        kept: list[Patch] = []
        loses_other_entries = False
        for patch in change.patches:
            if clean := patch.without(purge):
                kept.append(clean)
            elif change.is_from_outside and patch.path not in purge.paths:
                # It may be the only record of other lines that went in the same write.
                kept += (part for part in patch.parts() if part.without(purge) is part)
            elif not all(map(purge.is_in, patch.old.entries)):
                loses_other_entries = True
        if loses_other_entries:
            # Undoing half of a move would take an entry out and put it nowhere.
            kept = [patch for patch in kept if not patch.new.entries]
        if kept != change.patches:
            yield change, kept
