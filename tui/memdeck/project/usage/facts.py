"""What a project's chats show, as the front ends receive it."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from statistics import median
from typing import NamedTuple

from memdeck.store.document import Document, Entry

ENOUGH_CHATS = 5
"""With fewer chats than this, nothing is said to be unused."""


class Tally(NamedTuple):
    """How often something was used, in the chats that had it."""

    used: int
    chats: int
    """The chats of the agents that receive it, which began after `since`."""
    last: float | None
    """When the latest chat that used it ended."""
    since: float | None
    """When it was written, if that is known."""

    @property
    def has_few_chats(self) -> bool:
        return self.chats < ENOUGH_CHATS

    @property
    def is_unused(self) -> bool:
        return self.last is None and not self.has_few_chats


class UseKind(StrEnum):
    COMMAND = "command"
    """A command, or an option that is named alone."""
    FILE = "file"
    """A file, or a folder, which is used when a file in it is opened."""
    TOOL = "tool"


class Use(NamedTuple):
    """A command, a file or a tool that an entry names."""

    entry: Entry
    line: int
    kind: UseKind
    text: str
    """It is masked, like every text here."""
    tally: Tally


class OfferKind(StrEnum):
    SKILL = "skill"
    COMMAND = "command"
    SUBAGENT = "subagent"
    TOPIC = "topic"
    SERVER = "server"


class Offer(NamedTuple):
    """Something that every chat is told about, and that an agent uses only if it chooses to."""

    kind: OfferKind
    name: str
    path: Path
    """Its file, or for a server the settings that name it."""
    document: Document | None
    agents: Sequence[str]
    tokens: int | None
    """What it adds to every chat. A server's tools cannot be counted without starting it."""
    tally: Tally


class Start(NamedTuple):
    """A chat's first request, as its agent recorded it."""

    agent: str
    at: float
    tokens: int
    cached: int
    """The part of `tokens` that was read from the provider's cache."""


class Cut(NamedTuple):
    """A chat which recorded that its agent left out some of the memory."""

    agent: str
    at: float


class Failure(NamedTuple):
    """An error that came up in several chats."""

    text: str
    command: str
    """One command that failed so. It is empty if another tool than the shell failed."""
    worked: str
    """The command that then worked, if one did."""
    chats: int
    last: float
    cause: Use | None
    """The instruction whose command fails so in at least half of the chats that run it."""
    signature: int
    """It stays the same while the error does."""
    chat_ids: frozenset[str]


class ProjectUsage(NamedTuple):
    chats: int = 0
    """A subagent's chat counts as part of the chat that started it."""
    damaged: int = 0
    """The transcripts that could not be read, or in which records were skipped."""
    starts: Sequence[Start] = ()
    """Oldest first, as are the cuts."""
    cuts: Sequence[Cut] = ()
    uses: Sequence[Use] = ()
    """In the order of the files."""
    offers: Sequence[Offer] = ()
    """Costliest first."""
    failures: Sequence[Failure] = ()
    """Those of the most chats first."""

    @property
    def has_few_chats(self) -> bool:
        return self.chats < ENOUGH_CHATS

    @property
    def unused(self) -> list[Offer]:
        return [offer for offer in self.offers if offer.tally.is_unused]

    def usual_start(self, agent: str | None = None) -> Start | None:
        """Return the median tokens and cached tokens of one agent's first requests, or of all."""
        starts = [start for start in self.starts if agent in (None, start.agent)]
        if not starts:
            return None
        tokens = round(median(start.tokens for start in starts))
        cached = round(median(start.cached for start in starts))
        return Start(agent or "", starts[-1].at, tokens, cached)
