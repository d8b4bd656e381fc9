"""Listing a project's chats and reading them as events. All other code reads chats here."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memdeck.agents import jsonl
from memdeck.agents.base import Agent
from memdeck.agents.events import ChatEvent, Message, Speaker, ToolCall, ToolResult
from memdeck.agents.transcripts import Chat, Cursor, Transcripts
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store import repository
from memdeck.store.purged import Purged
from memdeck.store.reading import listing, read_text, real_path
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

_RECORDS_BEFORE_A_TITLE = 200
_TITLE_CHARS = 80


class ProjectChats:
    """The chats that some agents held in one project. Every list has the newest first."""

    def __init__(
        self,
        agents: Iterable[Agent],
        project: Path,
        purged: Purged | None = None,
        strangers: Callable[[], Iterable[Agent]] = tuple,
    ) -> None:
        """`strangers` gives more agents, which are asked about a file that none of these wrote."""
        self._project, self._purged, self._strangers = project, purged, strangers
        self._transcripts: dict[str, Transcripts] = {}
        for agent in agents:
            if transcripts := agent.transcripts():
                self._transcripts[agent.name] = transcripts

    def recall_with(self, recall: Callable[[Path], Chat | None]) -> None:
        """Have later lists ask this for the chat in a file, before they open it."""
        for transcripts in self._transcripts.values():
            transcripts.recall = recall

    def all(self, since: float = 0) -> list[Chat]:
        """List every chat that changed since then, with those of subagents and other worktrees."""
        return self._started_in({self._project, *_in_each_worktree(self._project)}, since)

    def own(self) -> list[Chat]:
        """List the chats that the person held in the project's own folder."""
        chats = self._started_in({self._project}, 0)
        return [
            chat for chat in chats if chat.folder in (self._project, None) and not chat.is_subagent
        ]

    def of_session(self, session: str) -> list[Chat]:
        """List the chats that have this id, or whose file has this name."""
        named = (chat for chat in self.all() if session in (chat.id, chat.path.stem))
        return [chat for chat in named if not chat.is_subagent]

    def recent(self, most: int, *, without_agents: Collection[str] = ()) -> list[Chat]:
        """List the newest of the person's own chats, with their titles."""
        chats = [chat for chat in self.own() if chat.agent not in without_agents]
        titled = []
        for chat in chats[:most]:
            with suppress(MemdeckError):
                first = next(self.said(chat, Cursor(limit=_RECORDS_BEFORE_A_TITLE)), "")
                titled.append(chat._replace(title=excerpt(mask(first[:2000]), _TITLE_CHARS)))
        return titled

    def given(
        self, chats: Iterable[Chat | Path], likely_agent: str | None = None, *, strict: bool = True
    ) -> Iterator[Chat]:
        """Yield these chats, and the chat in each of these files, which may come from anywhere.

        If `strict`, a file raises unless it is empty or a known agent wrote it.
        """
        for given in chats:
            if isinstance(given, Chat):
                yield given
            elif chat := self._open(Path(given), likely_agent):
                yield chat
            elif strict and not jsonl.is_blank(Path(given)):
                raise MemdeckError(_("{file} is not a transcript of a known agent.", file=given))

    def events(self, chat: Chat, cursor: Cursor | None = None) -> Iterator[ChatEvent]:
        """Yield a chat's events from the cursor on, without blank messages and purged text."""
        for event in self._transcripts[chat.agent].read(chat, cursor or Cursor()):
            if self._purged and self._purged.covers(_text_of(event), event.at or chat.modified):
                continue
            if not isinstance(event, Message):
                yield event
            # What looks like the person in a subagent's chat is the model that started it.
            elif event.text.strip() and not (chat.is_subagent and event.speaker is Speaker.PERSON):
                yield event._replace(text=_encodable(event.text))

    def raw_events(self, chat: Chat, cursor: Cursor) -> Iterator[ChatEvent]:
        """Yield every event, which is quicker. Ask `was_purged` before keeping any of its text."""
        return self._transcripts[chat.agent].read(chat, cursor)

    def was_purged(self, text: str, said_at: float) -> bool:
        return bool(self._purged and self._purged.covers(text, said_at))

    def said(self, chat: Chat, cursor: Cursor | None = None) -> Iterator[str]:
        """Yield the person's own messages."""
        for event in self.events(chat, cursor):
            if isinstance(event, Message) and event.speaker is Speaker.PERSON:
                yield event.text

    def latest_events(self, chat: Chat) -> Iterator[ChatEvent]:
        """Yield the events near the end of a chat, which is quick however long the chat is."""
        return self.events(chat, self._transcripts[chat.agent].near_end(chat))

    def _open(self, path: Path, likely_agent: str | None) -> Chat | None:
        for name in sorted(self._transcripts, key=lambda name: name != likely_agent):
            if chat := self._transcripts[name].open(path):
                return chat._replace(agent=name)
        for agent in self._strangers():
            transcripts = None if agent.name in self._transcripts else agent.transcripts()
            if transcripts and (chat := transcripts.open(path)):
                self._transcripts[agent.name] = transcripts
                return chat._replace(agent=agent.name)
        return None

    def _started_in(self, folders: Collection[Path], since: float) -> list[Chat]:
        chats = [
            chat if chat.agent else chat._replace(agent=name)
            for name, transcripts in self._transcripts.items()
            for chat in transcripts.chats(folders, since)
        ]
        return sorted(chats, key=lambda chat: (chat.modified, str(chat.path)), reverse=True)


class CommandRun(NamedTuple):
    """A shell command, joined with its result."""

    at: float | None
    command: str
    output: str
    failed: bool


def messages_and_commands(events: Iterable[ChatEvent]) -> Iterator[Message | CommandRun]:
    """Yield each message, and each command at the moment when it ended."""
    running: dict[str, str] = {}
    for event in events:
        if isinstance(event, Message):
            yield event
        elif isinstance(event, ToolCall) and event.command:
            running[event.id] = event.command
        elif isinstance(event, ToolResult) and (command := running.pop(event.call_id, "")):
            yield CommandRun(event.at, _encodable(command), _encodable(event.output), event.failed)


def _text_of(event: ChatEvent) -> str:
    """Return the text of an event from which something could be proposed."""
    match event:
        case Message(text=text) | ToolCall(command=text) | ToolResult(output=text, failed=True):
            return text
    return ""


def _encodable(text: str) -> str:
    """Replace each half of a surrogate pair, which JSON allows and UTF-8 does not."""
    return text.encode(errors="replace").decode()


def _in_each_worktree(project: Path) -> list[Path]:
    """Return the project's folder in each worktree of its repository."""
    root = repository.root_of(project)
    if root is None:
        return []
    _own, common = repository.git_folders(root)
    roots = [common.parent] if common.name == ".git" else []
    for record in listing(common / "worktrees"):
        if pointer := read_text(Path(record, "gitdir")).strip():
            roots.append(real_path(Path(record, pointer)).parent)
    return [each / project.relative_to(root) for each in roots]
