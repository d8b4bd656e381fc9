"""Reading a chat into the few facts that the index keeps of it. None of them is text."""

import re
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from memdeck.agents.events import (
    ChatEvent,
    Loaded,
    Message,
    SlashCommand,
    Speaker,
    ToolCall,
    ToolResult,
    Usage,
)
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.chats import keys
from memdeck.chats.errors import FailedRun, Failures, files_named, is_missing_file, main_steps

_AWAITED_CALLS = 50
_MOST_KEYS = 100_000
_MOST_ERRORS = 300
_NAMED_BY_THE_PERSON = re.compile(r"(?:^/|(?<!\S)\$)([A-Za-z][\w:-]{0,100})")


class Occurrence(NamedTuple):
    """The first time that one error came up in a chat, or the first time that it was put right."""

    signature: int
    at: float
    position: int
    """A place in the chat from which its text can be read again."""
    command_keys: list[int]
    """The keys of what failed. There are none if it only showed or opened something."""
    fix: int
    """A checksum of the command that then worked, or 0."""
    file_keys: list[int]
    """The keys of the files that the error names."""
    is_missing_file: bool


class Resumption(NamedTuple):
    """Where the next reading starts, and how many records were skipped before that."""

    position: int = 0
    skipped: int = 0


class Summary(NamedTuple):
    began: float = 0
    """The time of the first event, or 0 if there is none."""
    ended: float = 0
    first_tokens: int = 0
    """The size of the first request, or 0 if none is recorded."""
    cached_tokens: int = 0
    was_cut: bool = False
    is_damaged: bool = False
    resumption: Resumption = Resumption()
    occurrences: tuple[Occurrence, ...] = ()
    keys: bytes = b""
    """The keys of `chats/keys.py`, packed."""

    @property
    def unpacked_keys(self) -> Iterable[int]:
        return array("I", self.keys)


class Summarizer:
    """Adds a chat's later events to its summary. Reading an event twice changes nothing."""

    def __init__(self, chat: Chat, earlier: Summary) -> None:
        self._chat, self._summary = chat, earlier
        self._folder = chat.folder.as_posix() if chat.folder else ""
        self._keys = set(earlier.unpacked_keys)
        self._occurrences = {each.signature: each for each in earlier.occurrences}
        self._awaited: dict[str, tuple[ToolCall, Resumption]] = {}
        self._failures = Failures()
        self._ended = earlier.ended
        self._before_record = self._after_record = earlier.resumption
        self.cursor = Cursor(earlier.resumption.position)
        self.cursor.skipped = earlier.resumption.skipped

    def read(self, events: Iterable[ChatEvent]) -> Iterator[FailedRun]:
        """Take in the events that follow `cursor`, and yield each failed run with its text."""
        cursor = self.cursor
        for event in events:
            if cursor.position != self._after_record.position:
                self._before_record = self._after_record
                self._after_record = Resumption(cursor.position, cursor.skipped)
            if event.at:
                self._ended = event.at
                if not self._summary.began:
                    self._summary = self._summary._replace(began=event.at)
            if type(event) is not ToolResult:
                self._take(event)
            elif awaited := self._awaited.pop(event.call_id, None):
                call, start = awaited
                yield from map(self._noted, self._failures.take(call, event, start.position))
        yield from map(self._noted, self._failures.open)

    def summary(self) -> Summary:
        # The next reading goes back to what is unfinished, so that it sees how that ends.
        unfinished = [start for _call, start in self._awaited.values()]
        skipped = self._after_record.skipped
        unfinished += (Resumption(run.position, skipped) for run in self._failures.open)
        untimed = self._chat.modified if self._after_record.position else 0
        return self._summary._replace(
            began=self._summary.began or untimed,
            ended=self._ended or untimed,
            is_damaged=self.cursor.skipped > 0,
            resumption=min(unfinished, default=self._after_record),
            occurrences=tuple(self._occurrences.values()),
            keys=array("I", self._keys).tobytes(),
        )

    def _take(self, event: ChatEvent) -> None:
        if type(event) is ToolCall:
            self._awaited[event.id] = (event, self._before_record)
            if len(self._awaited) > _AWAITED_CALLS:
                del self._awaited[next(iter(self._awaited))]
            if len(self._keys) < _MOST_KEYS:
                self._take_call(event)
        elif type(event) is Usage:
            if not self._summary.first_tokens:
                self._summary = self._summary._replace(
                    first_tokens=event.input_tokens, cached_tokens=event.cached_tokens
                )
        elif type(event) is Message:
            if event.speaker is Speaker.PERSON:
                self._keys.update(map(keys.of_invoked, _NAMED_BY_THE_PERSON.findall(event.text)))
        elif type(event) is SlashCommand:
            self._keys.add(keys.of_invoked(event.name))
        elif type(event) is Loaded:
            if event.was_cut:
                self._summary = self._summary._replace(was_cut=True)
            for path in event.paths if event.on_demand else ():
                self._keys |= keys.for_opening(str(path), self._folder)

    def _take_call(self, call: ToolCall) -> None:
        self._keys |= keys.for_calling(call.name)
        if call.invokes:
            self._keys.add(keys.of_invoked(call.invokes))
        if call.command:
            self._keys |= keys.for_command(call.command, self._folder)
        for path in call.files:
            self._keys |= keys.for_opening(path[:1000], self._folder)

    def _noted(self, run: FailedRun) -> FailedRun:
        for signature, error in run.errors.items():
            known = self._occurrences.get(signature)
            is_new = known is None and len(self._occurrences) < _MOST_ERRORS
            if is_new or (known and run.worked and not known.fix):
                self._occurrences[signature] = self._occurrence(run, signature, error)
        return run

    def _occurrence(self, run: FailedRun, signature: int, error: str) -> Occurrence:
        ran = {key for step in main_steps(run.command) for key in keys.for_running(step)}
        ran |= keys.for_calling(run.tool)
        named = {key for path in files_named(error) for key in keys.for_missing(path, self._folder)}
        return Occurrence(
            signature,
            run.at or self._chat.modified,
            run.position,
            sorted(ran),
            crc32(run.worked.encode(errors="surrogatepass")),
            sorted(named),
            is_missing_file(error),
        )
