"""Chats on disk: whose transcript a file is, and what the person said in it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.transcripts import Rows, Speaker
from memdeck.base.errors import MemdeckError
from memdeck.project.workspace import Workspace
from memdeck.store.reading import modified
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

_ROWS_TO_TELL = 200


class Transcript:
    """The format is told from its rows, so a file can come from anywhere."""

    def __init__(self, workspace: Workspace, path: Path) -> None:
        readers = {a.name: reader for a in workspace.agents if (reader := a.transcripts())}
        head = Rows(path, most=_ROWS_TO_TELL)
        known = (name for row in head for name in readers if readers[name].recognises(row))
        self.path, self.agent = path, next(known, None)
        self.is_foreign = self.agent is None and bool(head.position or head.skipped)
        """It has rows, but none of a known agent."""
        self._reader = readers.get(self.agent or "")

    def said(self, rows: Rows) -> Iterator[str]:
        """The person's own messages."""
        for speaker, text in self._reader.messages(rows) if self._reader else ():
            if speaker is Speaker.PERSON and text.strip():
                yield text.encode(errors="replace").decode()


class Chat(NamedTuple):
    path: Path
    agent: str
    modified: float
    title: str
    """The person's first message."""


def transcripts(workspace: Workspace) -> dict[Path, str]:
    """This project's, each with its agent."""
    readers = ((agent.name, agent.transcripts()) for agent in workspace.agents)
    return {path: name for name, reader in readers if reader for path in reader.find()}


def recent_chats(workspace: Workspace, most: int) -> list[Chat]:
    """This project's newest chats with agents that are not connected."""
    found = transcripts(workspace).items()
    unread = [
        (modified(p), p, agent) for p, agent in found if agent not in workspace.view.connected
    ]
    chats = []
    for when, path, agent in sorted(unread, reverse=True)[:most]:
        try:
            first = next(Transcript(workspace, path).said(Rows(path, most=_ROWS_TO_TELL)), "")
        except MemdeckError:
            continue
        chats.append(Chat(path, agent, when, excerpt(mask(first[:2000]), 80)))
    return chats
