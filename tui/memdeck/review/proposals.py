"""A proposal is a change to memory that waits for a person.

It holds intents, as a plan does. A plan's intents point into one reading of the files. A proposal
may wait for weeks, so its intents name their entries and sections, and `Queue.plan` looks them up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdeck.store.document import Entry
from memdeck.store.plan import Add, Create, Edit, Move, MoveSection, Remove, RemoveSection
from memdeck.text import secrets
from memdeck.text.digest import digest

if TYPE_CHECKING:
    from memdeck.store.outline import Section

ProposableIntent = Add | Create | Edit | Move | MoveSection | Remove | RemoveSection


class Step(StrEnum):
    """What an intent does."""

    ADD = "add"
    REPLACE = "replace"
    FORGET = "forget"
    MOVE = "move"
    COPY = "copy"
    CREATE = "create"


class Decision(StrEnum):
    WAITING = "waiting"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class StoredSubject(NamedTuple):
    """Names an entry or a section, so that it can be found in a later reading of its file."""

    path: Path
    id: str
    checksum: str = ""
    """Of a section's text. An entry needs none, because its id changes with its text."""
    first_path: Path | None = None
    """Where the file was before `attach`. Earlier releases made an entry's id from that path."""

    @classmethod
    def to(cls, subject: Entry | Section) -> StoredSubject:
        if isinstance(subject, Entry):
            return cls(subject.source.path, subject.id)
        return cls(subject.source.path, subject.id, digest(subject.text.rstrip()))

    @property
    def is_section(self) -> bool:
        return bool(self.checksum)


class StoredIntent(NamedTuple):
    """An intent of a plan, in a form that can be stored."""

    action: Step
    target: Path
    text: str
    """The new text. An intent without one has its entry's text or its section's title here."""
    subject: StoredSubject | None = None
    """What is replaced, forgotten, moved or copied, or the section that is added to."""
    pointer: str = ""
    """The line that a moved section leaves behind."""


class Quote(NamedTuple):
    """One piece of evidence. A quotation from a chat has its time and the words around it."""

    text: str
    at: float = 0
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Proposal:
    """Its field names are part of the state file's format."""

    id: str
    kind: str
    intents: tuple[StoredIntent, ...]
    """They are written together. The first gives the proposal its action, text and target."""
    quotes: tuple[Quote, ...] = ()
    why: str = ""
    """The reason, in English. `_` translates it."""
    session: str = ""
    found: str = ""
    """The text as it was first proposed, which is not proposed again after an edit."""
    sightings: tuple[str, ...] = ()
    """The keys of the sightings that it was made from."""
    target_existed: bool = False
    status: Decision = Decision.WAITING
    change: int | None = None
    """The change that wrote it."""
    sure: bool = True
    """An unsure proposal is a maybe. It is accepted only by name, and does not count as waiting."""
    lost: tuple[str, ...] = ()
    """The paths, commands, numbers and negations that the new text leaves out."""
    by_tool: bool = False
    """Its evidence is from a command or its output, and not from the person."""

    @property
    def action(self) -> Step:
        return self.intents[0].action

    @property
    def text(self) -> str:
        return self.intents[0].text

    @property
    def target(self) -> Path:
        return self.intents[0].target

    @property
    def targets(self) -> list[Path]:
        return list(dict.fromkeys(intent.target for intent in self.intents))

    @property
    def evidence(self) -> tuple[str, ...]:
        return tuple(quote.text for quote in self.quotes)

    @property
    def subjects(self) -> list[StoredSubject]:
        """The entries and sections that it would change."""
        changing = (intent for intent in self.intents if intent.action is not Step.ADD)
        return [intent.subject for intent in changing if intent.subject]

    @property
    def old(self) -> StoredSubject | None:
        """The entry or section that its first intent would change."""
        return None if self.action is Step.ADD else self.intents[0].subject

    @property
    def has_new_text(self) -> bool:
        return self.action in (Step.ADD, Step.REPLACE, Step.CREATE)

    def with_text(self, text: str) -> Proposal:
        """Return the proposal with another text, in every file that was to get the present one."""
        intents = (
            intent._replace(text=text)
            if (intent.action, intent.text) == (self.action, self.text)
            else intent
            for intent in self.intents
        )
        return replace(self, intents=tuple(intents))

    def with_copies(self, targets: Iterable[Path]) -> Proposal:
        """Return the proposal with its new entry added to further files, for other agents."""
        copies = [StoredIntent(Step.ADD, target, self.text) for target in targets]
        return replace(self, intents=(*self.intents, *copies))

    def without_copies(self) -> Proposal:
        first, *rest = self.intents
        others = (i for i in rest if (i.action, i.text) != (Step.ADD, first.text))
        return replace(self, intents=(first, *others))

    def with_intents(self, intents: Iterable[ProposableIntent]) -> Proposal:
        """Return the proposal with other intents. It keeps its id and its evidence."""
        stored = tuple(_stored(intent, secrets.mask) for intent in intents)
        return replace(self, intents=stored, target_existed=stored[0].target.exists())


def propose(
    kind: str,
    intents: Sequence[ProposableIntent],
    *,
    evidence: Iterable[Quote | str] = (),
    why: str = "",
    session: str = "",
    sightings: Iterable[str] = (),
    sure: bool = True,
    lost: Iterable[str] = (),
    by_tool: bool = False,
    mask: Callable[[str], str] = secrets.mask,
) -> Proposal:
    """Make a proposal to carry out these intents, with every secret masked. It is not queued."""
    stored = tuple(_stored(intent, mask) for intent in intents)
    masked = (_masked(quote, mask) for quote in evidence)
    quotes = {quote.text: quote for quote in masked}
    return Proposal(
        id=_id_of(stored[0]),
        kind=kind,
        intents=stored,
        quotes=tuple(quotes.values()),
        why=why,
        session=session,
        found=stored[0].text,
        sightings=tuple(sightings),
        target_existed=stored[0].target.exists(),
        sure=sure,
        lost=tuple(lost),
        by_tool=by_tool,
    )


def _stored(intent: ProposableIntent, mask: Callable[[str], str]) -> StoredIntent:
    match intent:
        case Add(target, text, section):
            place = StoredSubject.to(section) if section else None
            stored = StoredIntent(Step.ADD, target.path, text, place)
        case Create(target, text):
            stored = StoredIntent(Step.CREATE, target.path, text)
        case Edit(entry, text):
            stored = StoredIntent(Step.REPLACE, entry.source.path, text, StoredSubject.to(entry))
        case Remove(entry):
            stored = StoredIntent(
                Step.FORGET, entry.source.path, entry.text, StoredSubject.to(entry)
            )
        case RemoveSection(section):
            path = section.source.path
            stored = StoredIntent(Step.FORGET, path, section.title, StoredSubject.to(section))
        case Move(entry, target, copy):
            action = Step.COPY if copy else Step.MOVE
            stored = StoredIntent(action, target.path, entry.text, StoredSubject.to(entry))
        case MoveSection(section, target, copy, pointer):
            action = Step.COPY if copy else Step.MOVE
            subject = StoredSubject.to(section)
            stored = StoredIntent(action, target.path, section.title, subject, mask(pointer))
    return stored._replace(text=mask(stored.text))


def _masked(evidence: Quote | str, mask: Callable[[str], str]) -> Quote:
    quote = Quote(evidence) if isinstance(evidence, str) else evidence
    return Quote(mask(quote.text), quote.at, mask(quote.before), mask(quote.after))


def _id_of(intent: StoredIntent) -> str:
    """Return an id that is the same whenever the same thing is proposed, so a rejection lasts.

    Stored proposals have ids that were made in this way, so it must not change.
    """
    place = (str(intent.subject.path), intent.subject.id) if intent.subject else None
    forgotten = place if intent.action is Step.FORGET else False
    moved = place if intent.action in (Step.MOVE, Step.COPY) else False
    return digest(forgotten, moved, intent.text)[:8]
