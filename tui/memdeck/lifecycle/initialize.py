"""INITIALIZE: a session starts."""

from typing import NamedTuple

from memdeck.agents.hooks import Cap
from memdeck.agents.memories.opening import Opening, opening
from memdeck.lifecycle.resuming import resume
from memdeck.lifecycle.sessions import Caller, in_session, new_id, tiers
from memdeck.project.workspace import Workspace
from memdeck.review import announcing
from memdeck.review.queue import Queue


class Initialized(NamedTuple):
    session: str
    text: str
    opening: Opening
    waiting: int
    """The number of proposals that wait for review."""


def initialize(
    workspace: Workspace, caller: Caller, name: str | None, *, cap: Cap | None, save: bool
) -> Initialized:
    """Open a session. One that starts again, as after compaction, gets its own slice back."""
    with in_session(workspace.state, name or new_id(), caller, "INITIALIZE", save=save) as session:
        start = opening(tiers(workspace, caller), cap, session.slice or session.id, caller.agent)
        session.open = True
        resume(session, start.slice)
    introduction = f'memdeck session: {session.id} (pass it as "session" to the memdeck tools)\n'
    waiting = len(Queue(workspace).waiting())
    text = start.text + introduction + announcing.for_the_model(waiting)
    return Initialized(session.id, text, start, waiting)
