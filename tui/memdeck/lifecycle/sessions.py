"""Sessions: what memdeck keeps about each chat, so that every process sees the same."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.agents.memories.folders import safe_name
from memdeck.agents.registry import REGISTRY
from memdeck.project.workspace import Workspace
from memdeck.store.screening import refuse_secrets
from memdeck.store.snapshot import Snapshot
from memdeck.store.state import PERSON, Records, State

APPENDS = 10
"""How often one session may append to one file."""
FINDINGS = 3
"""How many findings EXTRACT waits for."""


class Caller(NamedTuple):
    """Who runs a stage: a person, or an agent through its hooks or the MCP server."""

    actor: str = PERSON
    agent: str | None = None

    @property
    def is_person(self) -> bool:
        return self.actor == PERSON

    @property
    def other_trees(self) -> list[str]:
        """The agents whose own `/memories/` its stages cover: any for a person, else its own."""
        names = [name for name, row in REGISTRY.items() if row.has_tiers]
        return names if self.is_person else [name for name in names if name == self.agent]


def tiers(workspace: Workspace, caller: Caller) -> Snapshot:
    """Return the user, repo and session files that a caller's stages work on."""
    return workspace.tree(also=caller.other_trees)


class Session:
    """The record of one chat. Its attribute names are part of the state file's format."""

    def __init__(self, name: str, stored: Mapping[str, object] | None = None) -> None:
        self.id = name
        self.agent: str | None = None
        self.connected = False
        """Whether it reached memdeck itself, and so can be given the lifecycle tree."""
        self.stage = "INITIALIZE"
        self.open = True
        self.extracted = False
        self.at = 0.0
        self.appends: dict[str, int] = {}
        self.prefetched: list[str] = []
        """The repo files whose text it was given."""
        self.hinted: list[str] = []
        """The repo files of which it was given only the name and one line."""
        self.files: list[str] = []
        """The summaries and metrics that it wrote, whose names do not name it."""
        self.slice = ""
        """The slice that it last named or resumed."""
        self.has_named_slice = False
        """Whether it gave that name to a stage. Otherwise the slice is memdeck's guess."""
        self.has_new_notes = False
        self.summarised: list[str] = []
        """The keys of its notes that a checkpoint has taken."""
        self.guessed: list[str] = []
        """The keys of those that a hook took before the chat had named a slice."""
        self.last_prompt = ""
        """A digest of the last message, if it held a finding."""
        self.logged = ""
        """A digest of the summary that the agent log has."""
        self.transcript = ""
        self.transcript_read = 0
        self.stopped = False
        """Whether its last event was the end of a turn."""
        self.started = ""
        """The cause of its start, as long as no other event has followed."""
        for attribute, value in (stored or {}).items():
            setattr(self, attribute, value)


_TYPES = {name: type(value) for name, value in vars(Session("")).items() if value is not None}


def _read_session(body: Any) -> Session:
    session = Session(body["id"], body)
    for name, kind in _TYPES.items():
        if not isinstance(getattr(session, name), kind):
            raise TypeError(name)
    return session


SESSIONS = Records("session", 500, _read_session)


def all_sessions(state: State) -> dict[str, Session]:
    """Return the sessions by their ids, newest first."""
    sessions = state.all(SESSIONS).values()
    return {session.id: session for session in sorted(sessions, key=lambda s: -s.at)}


def find_session(state: State, name: str | None, caller: Caller) -> Session:
    """Return the named session, else the latest open one, else a new one. Nothing is saved."""
    if name:
        refuse_secrets(name)
        session = state.get(SESSIONS, safe_name(name)) or Session(safe_name(name))
    else:
        session = next((s for s in all_sessions(state).values() if s.open), Session(new_id()))
    session.agent = session.agent or caller.agent
    session.connected |= not caller.is_person
    return session


@contextmanager
def in_session(
    state: State, name: str | None, caller: Caller, stage: str | None, *, save: bool = True
) -> Iterator[Session]:
    """Yield a session to change, and then save it. Every other memdeck process waits."""
    if not save:
        yield find_session(state, name, caller)
        return
    with state.exclusive():
        session = find_session(state, name, caller)
        session.stage, session.at = stage or session.stage, time.time()
        session.started, session.stopped = "", False
        yield session
        save_session(state, session)


def save_session(state: State, session: Session) -> None:
    state.put(SESSIONS, {session.id: vars(session)})


def project_of(state: State, name: str) -> Path | None:
    """Return the project in which a session was last active."""
    times = {}
    for known in state.projects():
        if session := state.of(known.path).get(SESSIONS, safe_name(name)):
            times[known.path] = session.at
    return max(times, key=times.__getitem__, default=None)


def new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M')}-{os.urandom(2).hex()}"


def authors_of_files(sessions: Mapping[str, Session]) -> dict[str, str]:
    """Map each file's name to the newest session that wrote to it."""
    return {name: s.id for s in reversed([*sessions.values()]) for name in s.files}
