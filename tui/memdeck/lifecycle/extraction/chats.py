"""Chats on disk: whose transcript a file is, and what the person said in it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.transcripts import Message, Rows, Speaker
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project.workspace import Workspace
from memdeck.store.reading import modified, real_path
from memdeck.store.state import Records, expect_all
from memdeck.text.digest import digest
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

_ROWS_TO_TELL = 200
JUDGED = Records("judged", 2000, lambda marks: expect_all(marks, str))
"""For each chat, a mark for each part that a model has read."""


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

    def require_known(self) -> None:
        if self.is_foreign:
            raise MemdeckError(_("{file} is not a transcript of a known agent.", file=self.path))

    def messages(self, rows: Rows) -> Iterator[Message]:
        for speaker, text in self._reader.messages(rows) if self._reader else ():
            if text.strip():
                yield Message(speaker, text.encode(errors="replace").decode())

    def said(self, rows: Rows) -> Iterator[str]:
        """The person's own messages."""
        return (text for speaker, text in self.messages(rows) if speaker is Speaker.PERSON)


def chat_key(path: Path) -> str:
    return str(real_path(path))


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


def recent_chats(workspace: Workspace, most: int, *, connected: bool) -> list[Chat]:
    """This project's newest. A connected agent's are left out unless asked for: hooks read them."""
    found = transcripts(workspace).items()
    unread = [
        (modified(p), p, agent)
        for p, agent in found
        if connected or agent not in workspace.view.connected
    ]
    chats = []
    for when, path, agent in sorted(unread, reverse=True)[:most]:
        try:
            first = next(Transcript(workspace, path).said(Rows(path, most=_ROWS_TO_TELL)), "")
        except MemdeckError:
            continue
        chats.append(Chat(path, agent, when, excerpt(mask(first[:2000]), 80)))
    return chats


def judged_mark(text: str, nth: int) -> str:
    """What `JUDGED` keeps of the nth message in a chat with this text."""
    return f"{digest(text)}{nth}"
