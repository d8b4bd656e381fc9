"""Copilot CLI's chats: a folder each, for all projects together."""

from collections.abc import Collection, Iterator
from pathlib import Path

from memdeck.agents import jsonl
from memdeck.agents.copilot.transcripts import CLI_FILE, EventLog
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import Chat
from memdeck.store.reading import listing, modified


class SessionFolders(EventLog):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def files(self, since: float = 0) -> list[Path]:
        paths = (Path(item, CLI_FILE) for item in listing(self._folder))
        return [path for path in paths if (at := modified(path)) and at >= since]

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        return (chat for chat in map(self.describe, self.files(since)) if chat.folder in folders)

    def open(self, path: Path) -> Chat | None:
        return super().open(path) if path.name == CLI_FILE else None

    def describe(self, path: Path) -> Chat:
        start = jsonl.first_row(path).get("data")
        name = str(value_at(start, "sessionId") or path.parent.name)
        return Chat(
            name, path, modified(path), jsonl.folder_named(value_at(start, "context", "cwd"))
        )
