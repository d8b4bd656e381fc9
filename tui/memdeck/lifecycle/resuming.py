"""Which slice a session works on: the one that it resumes at its start, or that it names later."""

import re
from collections.abc import Sequence

from memdeck.agents.hooks import Cap
from memdeck.agents.memories.folders import safe_name
from memdeck.agents.memories.opening import slice_state
from memdeck.agents.memories.slices import CHAT_PHASE, Slice, find_slice, slices_in
from memdeck.lifecycle.sessions import Caller, Session, find_session, in_session
from memdeck.project.workspace import Workspace
from memdeck.store.scanning import DiskScan
from memdeck.store.screening import refuse_secrets


def resume(session: Session, given: Slice | None) -> None:
    """Make the slice that INITIALIZE gave the session's own, unless it has named another."""
    if given and given.is_named and not session.has_named_slice:
        session.slice = given.name


def name_slice(
    workspace: Workspace, caller: Caller, name: str | None, slice_name: str, *, save: bool
) -> str:
    """Turn a session to the slice that it names. Return its state, unless the agent has that."""
    refuse_secrets(slice_name)
    slices = _open_slices(workspace, caller)
    # A model may say "refund API" for the slice "refund".
    known = find_slice(slices, safe_name(slice_name)) or _only_one_in(slice_name, slices)
    with in_session(workspace.state, name, caller, None, save=save) as session:
        has_state = not caller.is_person and known is not None and known.name == session.slice
        session.slice = known.name if known else safe_name(slice_name)
        session.has_named_slice = session.open = True
    return "" if has_state else slice_state(known, None, len).text


def follow_message(workspace: Workspace, caller: Caller, name: str, message: str, cap: Cap) -> str:
    """Turn a session to the open slice that the person mentions, and return that slice's state.

    A slice's name may be an ordinary word, so this never overrules a name that the agent gave.
    """
    mentioned = _only_one_in(message, _open_slices(workspace, caller))
    if mentioned is None:
        return ""
    last = find_session(workspace.state, name, caller)
    if last.has_named_slice or last.slice == mentioned.name:
        return ""
    with in_session(workspace.state, name, caller, None) as session:
        session.slice = mentioned.name
    return slice_state(mentioned, cap.room // 2, cap.measure).text


def _open_slices(workspace: Workspace, caller: Caller) -> list[Slice]:
    """Return the open slices that have a name. It runs on every prompt, so it reads little."""
    scan = DiskScan(None, confined=True)
    others = (shelf for agent in caller.other_trees for shelf in workspace.agent(agent).tiers)
    sources = [
        source
        for shelf in (workspace.tree_folders.session, *others)
        for source in scan.on(shelf)
        if source.path.name.startswith("summary-")
        and not source.path.stem.endswith(f"-{CHAT_PHASE}")
    ]
    return [s for s in slices_in(scan[source] for source in sources) if s.is_open and s.is_named]


def _only_one_in(text: str, slices: Sequence[Slice]) -> Slice | None:
    """Return the slice whose name stands in a text as a whole word, if exactly one does."""
    mentioned = []
    for each in slices:
        words = r"[-\s]".join(map(re.escape, each.name.split("-")))
        if re.search(rf"(?<![a-z\d_/-]){words}(?![a-z\d_/-])", text, re.IGNORECASE):
            mentioned.append(each)
    return mentioned[0] if len(mentioned) == 1 else None
