"""Plans are intents, not bytes, so they can be applied again to a file that has changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry, Marks, Source
from memdeck.text.refusals import read_only

if TYPE_CHECKING:
    from memdeck.store.draft import Draft
    from memdeck.store.outline import Section
    from memdeck.store.patch import Patch, Rewording
    from memdeck.store.purge import Purge


class Add(NamedTuple):
    """Add an entry, unless the file, or the section, already has it apart from ASCII case."""

    target: Source
    text: str
    section: Section | None = None
    """It goes at the end of this section's own text. `store/placing.py` decides otherwise."""


class Edit(NamedTuple):
    entry: Entry
    text: str


class Remove(NamedTuple):
    entry: Entry


class Move(NamedTuple):
    """Move an entry. In Markdown it takes its headings, lead-in and table head along."""

    entry: Entry
    target: Source
    copy: bool = False


class RemoveSection(NamedTuple):
    """Remove a section with its subsections, if it is still as it was seen."""

    section: Section


class MoveSection(NamedTuple):
    """Move a section word for word, apart from heading levels and relative links."""

    section: Section
    target: Source
    copy: bool = False
    pointer: str = ""
    """A line to leave under its heading, in place of the text."""


class Create(NamedTuple):
    """Make a file that must not exist yet. Later intents of the plan can add to it."""

    target: Source
    text: str


class Swap(NamedTuple):
    entry: Entry
    other: Entry


class Mark(NamedTuple):
    entry: Entry
    marks: Marks
    at: datetime
    """Fixed in the plan, so that the preview is what gets written."""


class Convert(NamedTuple):
    """Save a file as UTF-8 without a BOM."""

    target: Source
    encoding: str = ""
    """The encoding that it is in now; detected if empty."""


class Rewrite(NamedTuple):
    """Replace or delete (`None`) a whole file, if it is still as it was seen."""

    seen: Document
    text: str | None


class Replay(NamedTuple):
    """Apply a recorded patch: undo, redo and crash recovery."""

    target: Source
    patch: Patch
    whole: Patch | None = None
    """If `patch` is one part of a larger one: that one, which tells where its entry stood."""


Intent = (
    Add
    | Edit
    | Remove
    | Move
    | Swap
    | Mark
    | RemoveSection
    | MoveSection
    | Create
    | Convert
    | Rewrite
    | Replay
)


def removing(part: Entry | Section) -> Remove | RemoveSection:
    """Return the intent that removes an entry or a section."""
    return Remove(part) if isinstance(part, Entry) else RemoveSection(part)


def moving(part: Entry | Section, target: Source, copy: bool = False) -> Move | MoveSection:
    """Return the intent that moves or copies an entry or a section."""
    return Move(part, target, copy) if isinstance(part, Entry) else MoveSection(part, target, copy)


def entries_of(parts: Iterable[Entry | Section]) -> list[Entry]:
    """List some entries and the entries of some sections, each once."""
    groups = ([part] if isinstance(part, Entry) else part.entries for part in parts)
    return list(dict.fromkeys(entry for group in groups for entry in group))


class Action(StrEnum):
    """The names under which history lists memdeck's own plans."""

    ADD = "add"
    EDIT = "edit"
    FORGET = "forget"
    MOVE = "move"
    COPY = "copy"
    REORDER = "reorder"
    MARK = "mark"
    SWITCH = "switch"
    CONVERT = "convert"
    REVIEW = "review"
    FIT = "fit"
    FIX = "fix"
    CLEAR = "clear"
    ARCHIVE = "archive"
    REVERT = "revert"
    UNDO = "undo"
    REDO = "redo"
    SYNC = "sync"
    CHECKPOINT = "checkpoint"
    SHARE = "share"
    CHANGE = "change"
    CHECKOUT = "checkout"


class Plan(NamedTuple):
    action: str
    """An `Action`, or a program's own word."""
    intents: tuple[Intent, ...]
    purge: Purge | None = None
    """What to erase from memdeck's own copies afterwards. Such a plan cannot be undone."""
    accepts: tuple[str, ...] = ()
    """The proposals that it carries out."""
    settles: int | None = None
    """For an undo, a redo or a revert: the change that it is about."""
    for_review: tuple[Move, ...] = ()
    """Moves to propose once it is written."""

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(s for intent in self.intents for s in _sources(intent)))

    @property
    def moves(self) -> list[Move]:
        """A `Move` for each entry that it moves or copies, alone or with its section."""
        found = []
        for intent in self.intents:
            if isinstance(intent, Move):
                found.append(intent)
            elif isinstance(intent, MoveSection):
                found += (Move(e, intent.target, intent.copy) for e in intent.section.entries)
        return found

    def with_entries_of_sections(self) -> Plan:
        """Add a `Remove` for each entry that leaves with a section.

        That writes nothing more, but lets an agent's follow-ups treat them like any other entries.
        """
        named = {intent.entry for intent in self.intents if isinstance(intent, Remove)}
        removals = []
        for intent in self.intents:
            match intent:
                case RemoveSection() | MoveSection(copy=False, pointer=""):
                    removals += [Remove(e) for e in intent.section.entries if e not in named]
        return self._replace(intents=(*self.intents, *removals))

    def retargeted(self, place: Callable[[Source], Source]) -> Plan:
        """Return the plan with each target replaced by what `place` makes of it."""
        intents = (
            intent._replace(target=place(intent.target))
            if isinstance(intent, Add | Move | MoveSection | Create | Convert)
            else intent
            for intent in self.intents
        )
        return self._replace(intents=tuple(intents))

    def rewordings(self, source: Source) -> list[Rewording]:
        """List the old and the new text of each entry that it edits in one file."""
        found: list[Rewording] = []
        for intent in self.intents:
            if isinstance(intent, Edit) and intent.entry.source == source:
                found.append((intent.entry.text, source.format.clean(intent.text)))
            elif isinstance(intent, Replay) and intent.target == source:
                found += intent.patch.rewordings
        return found

    def taken_from(self, source: Source) -> list[Entry]:
        """List the entries that it removes from one file, or moves out of it."""
        leaving = [intent.entry for intent in self.intents if isinstance(intent, Remove)]
        leaving += (move.entry for move in self.moves if not move.copy)
        return [entry for entry in leaving if entry.source == source]


class Revision(NamedTuple):
    before: Document
    after: Document


def apply(plan: Plan, current: Callable[[Source], Document]) -> list[Revision]:
    """Work out what the plan makes of each file that it changes. Nothing is written."""
    from memdeck.store.draft import Draft  # The first frame needs the intents, but not this.

    drafts = {source: Draft(current(source)) for source in plan.sources}
    for intent in plan.intents:
        _carry_out(intent, drafts)
    revisions = (Revision(draft.before, draft.finish()) for draft in drafts.values())
    return [_checked(change) for change in revisions if change.before.raw != change.after.raw]


def _carry_out(intent: Intent, drafts: Mapping[Source, Draft]) -> None:
    draft = drafts[_sources(intent)[0]]
    match intent:
        case Add(text=text, section=section):
            draft.add(text, section)
        case Edit(entry=entry, text=text):
            draft.edit(entry, text)
        case Remove(entry=entry):
            draft.put(entry, None)
        case Move(entry=entry, target=target, copy=copy):
            draft.move(entry, drafts[target], copy=copy)
        case Swap(entry=entry, other=other):
            draft.swap(entry, other)
        case Mark(entry=entry, marks=marks, at=at):
            draft.put(entry, draft.format.mark(draft.base, draft.locate(entry), marks, at))
        case RemoveSection(section=section):
            draft.remove_section(section)
        case MoveSection(section=section, target=target, copy=copy, pointer=pointer):
            drafts[target].receive_section(section, draft)
            if not copy:
                draft.remove_section(section, pointer)
        case Create(text=text):
            draft.create(text)
        case Convert(encoding=encoding):
            draft.convert(encoding)
        case Rewrite(seen=seen, text=text):
            draft.rewrite(seen, text)
        case Replay(patch=patch, whole=whole):
            draft.base = patch.apply(draft.base, whole)


def _sources(intent: Intent) -> tuple[Source, ...]:
    """List the files that an intent touches. The one that it starts from is first."""
    match intent:
        case Move():
            return intent.entry.source, intent.target
        case MoveSection():
            return intent.section.source, intent.target
        case RemoveSection():
            return (intent.section.source,)
        case Add() | Create() | Convert() | Replay():
            return (intent.target,)
        case Rewrite():
            return (intent.seen.source,)
        case _:
            return (intent.entry.source,)


def _checked(revision: Revision) -> Revision:
    source = revision.before.source
    if source.refusal:
        raise MemdeckError(f"{source.name}: {_(source.refusal)}")
    if revision.before.read_only:
        raise read_only(source.name)
    return revision
