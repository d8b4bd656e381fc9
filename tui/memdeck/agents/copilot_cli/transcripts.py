"""Copilot CLI's chats: a folder each, for all projects together."""

from collections.abc import Collection, Iterator
from pathlib import Path

from memdeck.agents import jsonl
from memdeck.agents.copilot.transcripts import CLI_FILE, EventLog
from memdeck.agents.events import ChatEvent, Loaded
from memdeck.agents.jsonl import Row
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import Chat
from memdeck.store.reading import listing, modified

_OPENING, _CLOSING = "<custom_instruction>", "</custom_instruction>"


class SessionFolders(EventLog):
    records_what_was_sent = True
    spaces_exactly = False

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def files(self, since: float = 0) -> list[Path]:
        paths = (Path(item, CLI_FILE) for item in listing(self._folder))
        return [path for path in paths if (at := modified(path)) and at >= since]

    def chats(self, folders: Collection[Path], since: float = 0) -> Iterator[Chat]:
        return (chat for chat in map(self.chat_in, self.files(since)) if chat.folder in folders)

    def open(self, path: Path) -> Chat | None:
        return super().open(path) if path.name == CLI_FILE else None

    def describe(self, path: Path) -> Chat:
        start = jsonl.first_row(path).get("data")
        name = str(value_at(start, "sessionId") or path.parent.name)
        return Chat(
            name, path, modified(path), self.folder_named(value_at(start, "context", "cwd"))
        )

    def events(self, row: Row) -> Iterator[ChatEvent]:
        match row:
            case {"type": "system.message", "data": {"content": str(prompt)}}:
                if not row.get("agentId"):
                    files = (rest.partition(_CLOSING)[0] for rest in prompt.split(_OPENING)[1:])
                    text = "\n\n".join(map(str.strip, files))
                    yield Loaded(jsonl.time_of(row.get("timestamp")), text)
            case _:
                yield from super().events(row)
