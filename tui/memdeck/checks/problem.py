"""A problem, its evidence, and its fixes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from memdeck.base.i18n import ngettext
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Source
from memdeck.store.plan import Edit, Intent, Move, Remove
from memdeck.store.purge import Purge
from memdeck.text.digest import digest
from memdeck.text.secrets import mask


class ProblemKind(StrEnum):
    """Worst first."""

    SECRET = "secret"
    SUSPICIOUS = "suspicious"
    MERGE_CONFLICT = "merge_conflict"
    INVISIBLE = "invisible"
    HOOK_ERROR = "hook_error"
    OVER_LIMIT = "over_limit"
    UNEVEN = "uneven"
    DRIFT = "drift"
    CONFLICT = "conflict"
    ORPHAN = "orphan"
    FAILING = "failing"
    WRONG = "wrong"
    STALE = "stale"
    DUPLICATE = "duplicate"
    OUTDATED = "outdated"
    MISPLACED = "misplaced"
    SIMILAR = "similar"

    @property
    def is_suggestion(self) -> bool:
        return self is ProblemKind.SIMILAR

    @property
    def compares_entries(self) -> bool:
        return self in (
            ProblemKind.DRIFT,
            ProblemKind.CONFLICT,
            ProblemKind.DUPLICATE,
            ProblemKind.SIMILAR,
        )


class Fix(NamedTuple):
    label: str
    intents: tuple[Intent, ...]
    purge: Purge | None = None
    rewrite: Callable[[str], str] | None = None
    """What its edits do to a text, so that several fixes can change one entry together."""
    is_guess: bool = False
    """Whether it may garble text, so that a person has to see the result first."""
    for_review: tuple[Move, ...] = ()
    """Moves to propose once the fix is written."""


@dataclass(frozen=True, eq=False)
class Problem:
    kind: ProblemKind
    message: str
    """Secrets in it are masked."""
    entries: tuple[Entry, ...] = ()
    fixes: tuple[Fix, ...] = ()
    """The first is the usual one. An `over_limit` problem is fixed by `Deck.fit`."""
    saves: int = 0
    """Characters that the usual fix frees."""
    source: Source | None = None
    about: str = ""
    """What identifies a problem that has no entries, in any language."""
    fails: bool = False
    """Whether `memdeck check` exits 1 for it."""
    matched: tuple[str, ...] = ()
    """The words in its entries that it is about."""
    proofs: tuple[str, ...] = ()
    """What the code says instead, each on one line with its place."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", mask(self.message))
        if self.source is None and self.entries:
            object.__setattr__(self, "source", self.entries[0].source)

    @cached_property
    def id(self) -> str:
        """Stable while its entries are, so that a dismissed problem stays dismissed."""
        return self._id_with(lambda source: source.address)

    @cached_property
    def former_id(self) -> str:
        """The id that earlier releases printed and stored. They named a file by its path."""
        return self._id_with(lambda source: str(source.path))

    def _id_with(self, name_of: Callable[[Source], str]) -> str:
        file = name_of(self.source) if self.source and not self.entries else ""
        entries = sorted(entry.id_in(name_of(entry.source)) for entry in self.entries)
        return digest(self.kind, file, self.about, *entries)

    @property
    def evidence(self) -> list[str]:
        return [*(mask(entry.text) for entry in self.entries), *self.proofs]


def forgetting(*entries: Entry, label: str | None = None) -> Fix:
    return Fix(
        label or ngettext("Forget it", "Forget all {n}", len(entries)), tuple(map(Remove, entries))
    )


def archiving(workspace: Workspace, *entries: Entry, label: str | None = None) -> Fix:
    moves = (Move(entry, workspace.memories.archive_for(entry.source)) for entry in entries)
    return Fix(label or ngettext("Archive it", "Archive all {n}", len(entries)), tuple(moves))


def rewriting(label: str, entries: Sequence[Entry], rewrite: Callable[[str], str]) -> Fix:
    return Fix(label, tuple(Edit(entry, rewrite(entry.text)) for entry in entries), None, rewrite)


def cost(*entries: Entry) -> int:
    """Return the characters that entries take, each with its bullet and its line end."""
    return sum(len(entry.text) + 3 for entry in entries)
