"""Plans are intents, not bytes, so they can be applied again to a file that has changed."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.store import conflicts
from memdeck.store.document import Document, Entry, Marks, Shape, Source
from memdeck.text.display import excerpt
from memdeck.text.encoding import UTF8, convert
from memdeck.text.refusals import cannot_read, entry_changed, read_only

if TYPE_CHECKING:
    from memdeck.store.patch import Patch, Rewording
    from memdeck.store.purge import Purge


class Add(NamedTuple):
    """Append an entry, unless the file already has it apart from ASCII case."""

    target: Source
    text: str


class Edit(NamedTuple):
    entry: Entry
    text: str


class Remove(NamedTuple):
    entry: Entry


class Move(NamedTuple):
    entry: Entry
    target: Source
    copy: bool = False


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


Intent = Add | Edit | Remove | Move | Swap | Mark | Convert | Rewrite | Replay


class Action(StrEnum):
    """What history calls memdeck's own plans."""

    ADD = "add"
    EDIT = "edit"
    FORGET = "forget"
    MOVE = "move"
    COPY = "copy"
    REORDER = "reorder"
    MARK = "mark"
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

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(s for intent in self.intents for s in _sources(intent)))

    def retargeted(self, place: Callable[[Source], Source]) -> Plan:
        intents = (
            intent._replace(target=place(intent.target))
            if isinstance(intent, Add | Move | Convert)
            else intent
            for intent in self.intents
        )
        return self._replace(intents=tuple(intents))

    def rewordings(self, source: Source) -> list[Rewording]:
        """The old and the new text of each entry that it edits in one file."""
        found: list[Rewording] = []
        for intent in self.intents:
            if isinstance(intent, Edit) and intent.entry.source == source:
                found.append((intent.entry.text, source.format.clean(intent.text)))
            elif isinstance(intent, Replay) and intent.target == source:
                found += intent.patch.rewordings
        return found

    def taken_from(self, source: Source) -> list[Entry]:
        """The entries that it removes from one file, or moves out of it."""
        leaving = (
            intent.entry
            for intent in self.intents
            if isinstance(intent, Remove) or (isinstance(intent, Move) and not intent.copy)
        )
        return [entry for entry in leaving if entry.source == source]


class Revision(NamedTuple):
    before: Document
    after: Document


def apply(plan: Plan, current: Callable[[Source], Document]) -> list[Revision]:
    """What the plan makes of each file that it changes."""
    drafts = {source: _Draft(current(source), plan.action == Action.FIT) for source in plan.sources}
    for intent in plan.intents:
        draft = drafts[_sources(intent)[0]]
        match intent:
            case Add(text=text):
                draft.add(text, None)
            case Edit(entry=entry, text=text):
                draft.edit(entry, text)
            case Remove(entry=entry):
                draft.put(entry, None)
            case Move(entry=entry, target=target, copy=copy):
                if target == entry.source:
                    raise MemdeckError(_("That entry is already in {file}.", file=target.name))
                drafts[target].add(entry.text, draft.locate(entry))
                if not copy:
                    draft.put(entry, None)
            case Swap(entry=entry, other=other):
                draft.put(entry, draft.locate(other).raw)
                draft.put(other, draft.locate(entry).raw)
            case Mark(entry=entry, marks=marks, at=at):
                found = draft.locate(entry)
                draft.put(entry, draft.format.mark(draft.base, found, marks, at))
            case Convert(encoding=encoding):
                draft.convert(encoding)
            case Rewrite(seen=seen, text=text):
                draft.rewrite(seen, text)
            case Replay(patch=patch):
                draft.base = patch.apply(draft.base)
    revisions = (Revision(draft.before, draft.finish()) for draft in drafts.values())
    return [_checked(change) for change in revisions if change.before.raw != change.after.raw]


def _sources(intent: Intent) -> tuple[Source, ...]:
    match intent:
        case Move():
            return intent.entry.source, intent.target
        case Add() | Convert() | Replay():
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


class _Draft:
    """One file's share of a plan. Entries are located first and all changed in one pass."""

    def __init__(self, document: Document, moves_headings: bool) -> None:
        if document.error:
            raise cannot_read(document.source.name, document.error)
        self.before = self.base = document
        self.format = document.source.format
        self._changed: dict[int, str | None] = {}
        self._added: dict[str | bytes, str] = {}
        self._moves_headings = moves_headings
        self._origins: dict[str, Entry] = {}

    def locate(self, entry: Entry) -> Entry:
        # Once one of several identical lines has gone, nothing tells which is which.
        if (found := self.base.find(entry.text, entry.repeat)) and found.twins >= entry.twins:
            return found
        raise entry_changed(entry.text, entry.source.name)

    def put(self, entry: Entry, raw: str | None) -> None:
        position = self.locate(entry).position
        if raw is None and entry.shape is not Shape.FENCE and conflicts.markers(entry.raw):
            name = entry.source.name
            raise MemdeckError(
                _("That entry holds a merge marker. Finish the merge in {file}.", file=name)
            )
        if self._changed.setdefault(position, raw) != raw:
            raise MemdeckError(
                _("Two changes ask different things of “{text}”.", text=excerpt(entry.text))
            )

    def edit(self, entry: Entry, text: str) -> None:
        text = self.format.clean(text)
        self.put(entry, self.format.compose(self.base, text, self.locate(entry)))

    def add(self, text: str, like: Entry | None) -> None:
        """New text is known if it differs only in case. Moved text must be there exactly."""
        text = self.format.clean(text)
        raw = self.format.compose(self.base, text, like)
        self._added.setdefault(text if like else _folded(text), raw)
        if like:
            self._origins[raw] = like

    def convert(self, encoding: str) -> None:
        if self.base.raw is not None:
            self.base = self.base.holding(convert(self.base.raw, encoding).text, UTF8)

    def rewrite(self, seen: Document, text: str | None) -> None:
        if seen.raw != self.before.raw:
            name = seen.source.name
            raise ConflictError(_("{file} has changed. Nothing was written.", file=name))
        self.base = self.base.holding(text)

    def finish(self) -> Document:
        if not self._changed and not self._added:
            return self.base
        known = {
            form
            for entry in (self.base.entries if self._added else ())
            if entry.position not in self._changed and self.format.counts(self.base, entry)
            for form in (entry.text, _folded(entry.text))
        }
        added = [raw for form, raw in self._added.items() if form not in known]
        after = self.base.holding(self._rewritten(added))
        written = {*added, *filter(None, self._changed.values())}
        if not written <= {entry.raw for entry in after.entries}:
            name = after.source.name
            raise MemdeckError(_("That would not be one entry in {file}.", file=name))
        if self.format.broken(after) and not self.format.broken(self.before):
            name = after.source.name
            raise MemdeckError(_("The agent could no longer read {file}.", file=name))
        return after

    def _rewritten(self, added: list[str]) -> str:
        base, form = self.base, self.format
        if not self._moves_headings:
            return form.rewrite(base, self._changed, added)
        sections = {"": [raw for raw in added if raw not in self._origins]}
        for raw in sorted(
            filter(self._origins.get, added), key=lambda raw: self._origins[raw].line
        ):
            sections.setdefault(self._origins[raw].heading, []).append(raw)
        headed = [
            raw if place else form.under(base, heading, raw)
            for heading, raws in sections.items()
            for place, raw in enumerate(raws)
        ]
        left = {base.entries[at].heading for at, raw in self._changed.items() if raw is None}
        kept = form.without_headings(form.rewrite(base, self._changed, []), left)
        return form.rewrite(base.holding(kept), {}, headed)


def _folded(text: str) -> bytes:
    return text.encode(errors="surrogatepass").lower()
