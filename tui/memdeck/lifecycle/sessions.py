"""What is counted for each chat, across processes."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.agents.memories.agent import safe_name
from memdeck.store.screening import screen
from memdeck.store.state import PERSON, Records, State

APPENDS = 10
FINDINGS = 3
CHAT_PHASE = "chat"
"""For a hook, the slice is the session, and this is its one phase."""


class Caller(NamedTuple):
    """Who runs a stage: a person, or an agent through its hooks or the MCP server."""

    actor: str = PERSON
    agent: str | None = None

    @property
    def is_person(self) -> bool:
        return self.actor == PERSON


class Session:
    """Its attribute names are part of the state file's format."""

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
        self.summarised: list[str] = []
        self.last_prompt = ""
        self.logged = ""
        self.transcript = ""
        self.transcript_read = 0
        self.stopped = False
        """Whether the last that was heard of it is the end of a turn."""
        self.started = ""
        """What started it, while that is still the last event."""
        vars(self).update(stored or {})


_TYPES = {name: type(value) for name, value in vars(Session("")).items() if value is not None}


def _read_session(body: Any) -> Session:
    session = Session(body["id"], body)
    for name, kind in _TYPES.items():
        if not isinstance(getattr(session, name), kind):
            raise TypeError(name)
    return session


SESSIONS = Records("session", 500, _read_session)


def all_sessions(state: State) -> dict[str, Session]:
    """Newest first."""
    sessions = state.all(SESSIONS).values()
    return {session.id: session for session in sorted(sessions, key=lambda s: -s.at)}


def find_session(state: State, name: str | None, caller: Caller) -> Session:
    """The named session, else the latest open one, else a new one. Nothing is saved."""
    if name:
        screen(name)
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
    """A session to change, while every other memdeck process waits."""
    if not save:
        yield find_session(state, name, caller)
        return
    with state.exclusive():
        session = find_session(state, name, caller)
        session.stage, session.at = stage or session.stage, time.time()
        session.started, session.stopped = "", False
        yield session
        state.put(SESSIONS, {session.id: vars(session)})


def project_of(state: State, name: str) -> Path | None:
    """The project in which a session was last active."""
    homes = (
        (state.of(known.path).get(SESSIONS, safe_name(name)), known.path)
        for known in state.projects()
    )
    return max(((session.at, path) for session, path in homes if session), default=(0, None))[1]


def new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M')}-{os.urandom(2).hex()}"


def authors_of_files(sessions: Mapping[str, Session]) -> dict[str, str]:
    """By file name, the newest session that wrote to it."""
    return {name: s.id for s in reversed([*sessions.values()]) for name in s.files}
