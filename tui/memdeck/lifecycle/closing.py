"""Closing a session: its summary goes to the agent log, and so do the files of old ones."""

import time
from collections import defaultdict

from memdeck.agents.memories.slices import is_summary, slices_in
from memdeck.agents.registry import TREE
from memdeck.lifecycle import agent_log
from memdeck.lifecycle.extraction.proposing import in_notes
from memdeck.lifecycle.extraction.sightings import SIGHTINGS
from memdeck.lifecycle.notes import session_of
from memdeck.lifecycle.sessions import (
    Caller,
    all_sessions,
    authors_of_files,
    in_session,
)
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Role
from memdeck.store.plan import Action, Plan, Rewrite
from memdeck.text.digest import digest
from memdeck.text.secrets import mask

_SESSIONS_KEPT = 30
_ABANDONED_SECONDS = 30 * 86_400
# A backlog is worked off over several sessions, since a hook has only seconds.
_FOLDED_AT_ONCE = 100
# Folding is a commit of its own, which most sessions can then go without.
_FOLDED_AT_LEAST = 10


def close(workspace: Workspace, caller: Caller, name: str, slice_name: str = "") -> None:
    """End a session, and log the summaries that it wrote."""
    with in_session(workspace.state, name, caller, None) as session:
        session.open = False
        summaries = [
            document
            for document in workspace.tree()
            if is_summary(document) and document.source.path.name in session.files
        ]
        text = mask("\n".join(d.text for d in sorted(summaries, key=lambda d: d.modified)))
        if text and digest(text) != session.logged:
            slice_name = slice_name or session.slice or session.id
            row = {"session": session.id, "agent": session.agent, "slice": slice_name}
            agent_log.append(workspace, row | {"summary": text})
            session.logged = digest(text)
    _fold_old_sessions(workspace, caller)


def _fold_old_sessions(workspace: Workspace, caller: Caller) -> None:
    """Move old sessions' files into the log. Their text and findings are saved before they go."""
    with workspace.state.exclusive():
        if not (old := _old_sessions(workspace)):
            return
        documents = [document for files in old.values() for document in files]
        for name, files in old.items():
            texts = {document.source.path.name: mask(document.text) for document in files}
            agent_log.append(workspace, {"session": name, "files": texts})
        noted = in_notes(documents).items()
        workspace.state.put(SIGHTINGS, {key: s for key, s in noted if mask(s.quote) == s.quote})
        plan = Plan(Action.ARCHIVE, tuple(Rewrite(document, None) for document in documents))
        workspace.committer(confined=True).commit(plan, actor=caller.agent or "memdeck")


def _old_sessions(workspace: Workspace) -> dict[str, list[Document]]:
    """Return the files of the sessions that are due to be folded, by session."""
    tree, sessions = workspace.tree(), all_sessions(workspace.state)
    slices = slices_in(tree)
    # A chat's own summary is named after it, which tells even once the session's record is gone.
    authors = {file.source.path.name: s.name for s in slices if not s.is_named for file in s.files}
    authors |= authors_of_files(sessions)
    # A later chat needs every open slice that has a name or, failing those, the last summary.
    needed = [s for s in slices if s.is_open and (s.is_named or s is slices[0])]
    staying = {summary for each in needed for summary in each.summaries}
    files: dict[str, list[Document]] = defaultdict(list)
    for document in tree.of(TREE, Role.SESSION):
        name = session_of(document) or authors.get(document.source.path.name)
        can_go = document.raw is not None and not document.read_only and document not in staying
        if name and can_go:
            files[name].append(document)

    def last_active(name: str) -> float:
        return max(document.modified for document in files[name])

    def is_over(name: str) -> bool:
        is_closed = name in sessions and not sessions[name].open
        return is_closed or last_active(name) < time.time() - _ABANDONED_SECONDS

    older = list(filter(is_over, sorted(files, key=last_active)[:-_SESSIONS_KEPT]))
    if len(older) < _FOLDED_AT_LEAST:
        return {}
    return {name: files[name] for name in older[:_FOLDED_AT_ONCE]}
