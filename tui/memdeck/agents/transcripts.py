"""The interface to an agent's chats, whether it keeps them in files or in a database."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from memdeck.store.reading import real_path

if TYPE_CHECKING:
    from memdeck.agents.events import ChatEvent

Progress = Callable[[float], None]


class Chat(NamedTuple):
    id: str
    """The agent's own name for the chat, which its hooks give as the session."""
    path: Path
    """The file or database that holds it."""
    modified: float
    folder: Path | None = None
    """The real path of the folder in which it was started."""
    is_subagent: bool = False
    shares_path: bool = False
    """Whether `path` holds other chats too, as a database does."""
    agent: str = ""
    """The agent's name, which `ProjectChats` fills in."""
    title: str = ""
    """The person's first message, which `ProjectChats.recent` fills in."""
    parent: str = ""
    """The id of the chat that started this subagent, if that is recorded."""

    @property
    def key(self) -> str:
        """The name under which the state file records how much of the chat was read."""
        path = str(real_path(self.path))
        return f"{path}#{self.id}" if self.shares_path else path


class Cursor:
    """A place in a chat. Reading moves it forward."""

    def __init__(
        self, position: int = 0, *, limit: int | None = None, progress: Progress | None = None
    ) -> None:
        self.position = position
        """A byte offset in a file, or a row number in a database. It can be stored and resumed."""
        self.limit = limit
        """The most records to read, for a caller that needs only the start of a chat."""
        self.progress = progress
        self.skipped = 0
        """The number of records that were damaged, half written or too long."""


class Transcripts(ABC):
    """One agent's records of its chats."""

    records_what_was_sent: ClassVar[bool] = False
    spaces_exactly: ClassVar[bool] = True
    """Whether the text of a `Loaded` event has the same white space as memdeck's own."""
    records_slash_commands: ClassVar[bool] = False
    recall: Callable[[Path], Chat | None] | None = None
    """If set, it gives the chat in a file that has not changed, which saves opening the file."""

    @abstractmethod
    def chats(self, folders: Collection[Path], since: float = 0) -> Iterable[Chat]:
        """List the chats that were started in these folders, with their subagents' chats.

        A chat that last changed before `since` is left out, and is not opened.
        """

    @abstractmethod
    def read(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        """Yield the events after the cursor, in order, without holding the chat in memory.

        Turns that the person took back are left out. An unreadable chat raises `MemdeckError`.
        """

    def open(self, path: Path) -> Chat | None:
        """Return the chat in a file from anywhere, or `None` if this agent did not write it."""
        return None

    def near_end(self, chat: Chat) -> Cursor:
        """Return a cursor before the latest events, if the whole chat would be slow to read."""
        return Cursor()
