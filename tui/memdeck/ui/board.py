"""What the screen knows, apart from any widget."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.agents.load import Verdict
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.checks.problem import ProblemKind
from memdeck.present.skills import sent_text
from memdeck.project.preview import Preview
from memdeck.project.view import View
from memdeck.store.document import Document, Entry
from memdeck.store.outline import Section, outline_of
from memdeck.store.plan import Action, Edit, Plan, entries_of, removing
from memdeck.ui import updates
from memdeck.ui.costs import Cost, Costs
from memdeck.ui.query import Order, Query

if TYPE_CHECKING:
    from memdeck.agents.base import Doubt
    from memdeck.checks.problem import Problem
    from memdeck.lifecycle.overview import SessionStatus
    from memdeck.project.usage.facts import Tally
    from memdeck.review.proposals import Proposal
    from memdeck.store.history import Change
    from memdeck.ui.budgets import Budgets
    from memdeck.ui.chat_facts import ChatFacts


class Board:
    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.view = deck.refresh()
        self.overfull = _overfull(self.view)
        self.syncs = 0
        """How often the screen has been brought up to date. What was drawn before is stale."""
        self.query = Query()
        self.marks: dict[str, Entry] = {}
        self.marked_sections: set[str] = set()
        """The ids of the sections that were marked whole, so that their headings go along."""
        self.draft: Preview | None = None
        """What the text being typed, or forgetting the marked entries, would do."""
        self.proposals: Sequence[Proposal] = ()
        self.maybe: Sequence[Proposal] = ()
        self.sessions: Sequence[SessionStatus] = deck.chats.sessions(count=False)
        self.problems: Sequence[Problem] | None = None
        self.history: Sequence[Change] | None = None
        """Kept current only while it is on show."""
        self.budgets: Budgets | None = None
        """Kept current only while it is on show."""
        self.chat_facts: ChatFacts | None = None
        self.share_of_chats_read: float | None = None
        """Set while the chats are being read, if that takes long enough to show."""
        self.ages: Mapping[Document, Sequence[float]] = {}
        self.news = self.last_visit = 0
        """How many changes others have made, and the id of the last one before this visit."""
        self.opened: dict[Path | str, bool] = {}
        """What the person has opened or folded: files by path, and sections by id."""
        self.opened_when_ranked: dict[Path | str, bool] = {}
        """The same for the list by size, in which sections start folded."""
        self.authors: Mapping[tuple[str, str], str] = {}
        self.doubts: Sequence[Doubt] = ()
        self.former_folder: Path | None = None
        self.flagged: dict[str, Problem] = {}
        self.earlier_tokens: Mapping[str, int] = {}
        self.seen: set[int] | None = None
        self.own: set[int] = set()
        """Fingerprints of what the person wrote on this screen, which is not flagged as new."""
        self.costs = Costs(deck.tokenizer)
        self.counted: View | None = None
        """The latest view whose tokens are all counted exactly."""
        self._vanished: dict[Path, Document] = {}
        """Files that have gone or are empty, perhaps only while an editor saves them."""
        self._vanished_marks: list[Entry] = []
        self._tried: Plan | None = None

    def learn(self, update: updates.Update) -> None:
        match update:
            case updates.Stored():
                self.proposals, self.maybe = update.proposals, update.maybe
                if self.history is not None and update.history is not None:
                    self.history = update.history
            case updates.LastVisit():
                self.seen, self.last_visit = update.seen, update.last_change
            case updates.Activity():
                self.news, self.sessions = update.news, update.sessions
            case updates.EarlierCosts():
                self.earlier_tokens = update.tokens
            case updates.Budgeted() if self.budgets:
                self.budgets = update.budgets
            case updates.ReadingChats():
                self.share_of_chats_read = update.share
            case updates.ChatsRead():
                self.chat_facts = update.facts
            case updates.Ages():
                self.ages = update.written
            case updates.Authors():
                self.authors = update.by_entry
            case updates.Counted():
                self.counted = update.view
            case updates.Checked():
                self.problems, self.flagged = update.problems, _flags(update.problems)
            case updates.Doubts():
                self.doubts = update.doubts
            case updates.Renamed():
                self.former_folder = update.former_folder

    def move_to(self, view: View) -> list[Entry]:
        """Take a newer view, and return the entries that other programs have added."""
        before = {**self.view.snapshot.by_path, **self._vanished}
        self.view, self.overfull = view, _overfull(view)
        self._vanished = {
            document.source.path: document
            for document in before.values()
            if document.text and not view.snapshot[document.source].text
        }
        self._carry_marks()
        self.try_out(self._tried)
        added: list[Entry] = []
        for document in view.snapshot:
            old = before.get(document.source.path) or Document(document.source)
            if document is not old:
                added += [entry for entry in document.entries if not old.find(entry.text)]
        return [entry for entry in added if entry.fingerprint not in self.own]

    def _carry_marks(self) -> None:
        """Move each mark to its entry in the new view. Those of a vanished file wait for it."""
        marked = [*self.marks.values(), *self._vanished_marks]
        self.marks, self._vanished_marks = {}, []
        for old in marked:
            document = self.view.snapshot[old.source]
            entry = document.find(old.text, old.repeat)
            if not document.text:
                self._vanished_marks.append(old)
            elif entry and entry.twins >= old.twins:  # If a twin has gone, it may be this one.
                self.marks[entry.id] = entry

    def expect(self, preview: Preview) -> None:
        """Keep the person's own entries from being flagged as new. Any thread may call."""
        self.own.update([entry.fingerprint for entry in preview.added])

    def unmark(self, preview: Preview) -> None:
        """Take the marks off what the person has removed, so that an undo does not revive them."""
        self._vanished_marks = []
        for source in preview.plan.sources:
            for entry in preview.plan.taken_from(source):
                self.marks.pop(entry.id, None)
        deleted = {after.source for _before, after in preview.revisions if not after.text}
        self.marks = {key: e for key, e in self.marks.items() if e.source not in deleted}

    def set_marks(self, marks: dict[str, Entry]) -> None:
        self.marks = marks
        if not marks:
            self.marked_sections.clear()
        self.try_out(None)

    def marked_parts(self) -> list[Entry | Section]:
        """Return the sections that are marked with all their entries, and the other entries."""
        sections: list[Section] = []
        sources = dict.fromkeys(entry.source for entry in self.marks.values())
        for source in sources if self.marked_sections else ():
            end = 0  # Of the last section that was taken, which holds its subsections.
            for section in outline_of(self.view.snapshot[source]).sections:
                if section.start < end or section.id not in self.marked_sections:
                    continue
                if section.entries and all(entry.id in self.marks for entry in section.entries):
                    sections.append(section)
                    end = section.end
        inside = {entry.id for entry in entries_of(sections)}
        return [*sections, *(entry for key, entry in self.marks.items() if key not in inside)]

    def try_out(self, plan: Plan | None) -> MemdeckError | None:
        """Show a plan on the meters; without one, what forgetting the marked entries frees."""
        self._tried = plan
        plan = plan or Plan(Action.FORGET, tuple(map(removing, self.marked_parts())))
        try:
            self.draft = self.deck.preview(plan, self.view) if plan.intents else None
        except MemdeckError as error:
            self.draft = None
            return error
        return None

    def drafted(self, entry: Entry) -> tuple[Entry, Verdict]:
        """Return an entry and its fate under the draft, or as now if the draft removes it."""
        if self.draft and entry.id not in self.marks:
            after, intent = self.draft.after, self.draft.plan.intents[0]
            twin = after.snapshot[entry.source].find(entry.text, entry.repeat)
            if isinstance(intent, Edit) and intent.entry.id == entry.id:
                twin = next(iter(self.draft.added), twin)
            if twin:
                return twin, after.verdict(twin)
        return entry, self.view.verdict(entry)

    def is_new(self, entry: Entry) -> bool:
        mark = entry.fingerprint
        return self.seen is not None and mark not in self.seen and mark not in self.own

    def written(self, entry: Entry) -> float:
        document = self.view.snapshot[entry.source]
        times = self.ages.get(document, ())
        return times[entry.position] if entry.position < len(times) else document.modified

    def author_of(self, entry: Entry) -> str:
        """Return who wrote an entry, if the history tells. It cannot tell twins apart."""
        if entry.twins:
            return ""
        return self.authors.get((str(entry.source.path), entry.raw), "")

    @property
    def has_chats(self) -> bool:
        return self.chat_facts is not None and self.chat_facts.usage.chats > 0

    def tally_of(self, entry: Entry) -> Tally | None:
        return self.chat_facts.tally_of(entry) if self.chat_facts else None

    def problems_of(self, entries: Sequence[Entry]) -> list[Problem]:
        """Return the worst problem of each entry that has any, each problem once."""
        found = (self.flagged.get(entry.id) for entry in entries) if self.flagged else ()
        return list(dict.fromkeys(filter(None, found)))

    def cost_of(self, *documents: Document) -> Cost:
        """Return what some files cost. A skill costs its place in a listing, and not its body."""
        total = Cost()
        for document in documents:
            if document.source.is_listed:
                total = total.plus(self.costs.of_listed(sent_text(self.view, document)))
            else:
                total = total.plus(self.costs.of(document))
        return total

    def set_open(self, item: Entry | Section | Document, is_open: bool) -> None:
        opened = self.opened_when_ranked if self.query.order is Order.SIZE else self.opened
        opened[fold_key(item)] = is_open

    def unfold_to(self, item: Entry | Section | Document) -> None:
        """Open the file and the sections that hold an item."""
        document = self.view.snapshot[item.source]
        self.set_open(document, True)
        if not isinstance(item, Document):
            for section in outline_of(document).sections:
                if section.start < item.start < section.end:
                    self.set_open(section, True)


def fold_key(item: Entry | Section | Document) -> Path | str:
    """Return what folds an item: its section, its file, or the heading of its pane's skills."""
    if isinstance(item, Section):
        return item.id
    source = item.source
    return f"{source.scope} {source.role}" if source.is_listed else source.path


def _overfull(view: View) -> set[Document]:
    """Return the files under a limit that leaves something out."""
    return {document for meter in view.meters if meter.left_out for document in meter.covers}


def _flags(problems: Sequence[Problem]) -> dict[str, Problem]:
    """Return each entry's worst problem, by id. Being left out is shown as its fate instead."""
    return {
        entry.id: problem
        for problem in reversed(problems)
        if problem.kind is not ProblemKind.OVER_LIMIT
        for entry in problem.entries
    }
