"""The facts that threads read for the screen. `Shell.sync` takes them, and `Board` keeps them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdeck.api.deck import Deck
from memdeck.store.document import Document

if TYPE_CHECKING:
    from memdeck.agents.base import Doubt
    from memdeck.checks.problem import Problem
    from memdeck.lifecycle.overview import SessionStatus
    from memdeck.project.view import View
    from memdeck.review.proposals import Proposal
    from memdeck.store.history import Change
    from memdeck.ui.budgets import Budgets
    from memdeck.ui.chat_facts import ChatFacts


class Stored(NamedTuple):
    """What the state file holds for the pages. Any write may change it."""

    proposals: Sequence[Proposal]
    maybe: Sequence[Proposal]
    history: Sequence[Change] | None

    @classmethod
    def read(cls, deck: Deck, *, with_history: bool) -> Stored:
        return cls(deck.proposals(), deck.maybe(), deck.history() if with_history else None)


class LastVisit(NamedTuple):
    seen: set[int]
    """The fingerprints of the entries that the person has seen."""
    last_change: int


class Activity(NamedTuple):
    """What other programs have been doing."""

    news: int
    sessions: Sequence[SessionStatus]


class EarlierCosts(NamedTuple):
    tokens: Mapping[str, int]
    """What each agent received at the time with which the header compares today's cost."""


class Budgeted(NamedTuple):
    budgets: Budgets


class ReadingChats(NamedTuple):
    share: float | None
    """How much is read. `None` says that the reading has ended."""


class ChatsRead(NamedTuple):
    facts: ChatFacts


class Ages(NamedTuple):
    written: Mapping[Document, Sequence[float]]


class Authors(NamedTuple):
    by_entry: Mapping[tuple[str, str], str]
    """Who wrote each entry that the history knows, by its file's path and its raw text."""


class Counted(NamedTuple):
    view: View
    """Its tokens are counted, so that no figure on the screen is an estimate any more."""


class Checked(NamedTuple):
    problems: Sequence[Problem]


class Doubts(NamedTuple):
    doubts: Sequence[Doubt]


class Renamed(NamedTuple):
    former_folder: Path | None


Update = (
    Stored
    | LastVisit
    | Activity
    | EarlierCosts
    | Budgeted
    | ReadingChats
    | ChatsRead
    | Ages
    | Authors
    | Counted
    | Checked
    | Doubts
    | Renamed
)
