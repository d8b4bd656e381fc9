"""What the screen knows, apart from any widget."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from memdeck.agents.load import Verdict
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.pacing import paced
from memdeck.checks.problem import ProblemKind
from memdeck.project.preview import Preview
from memdeck.project.view import View
from memdeck.store.document import Document, Entry, Role
from memdeck.store.plan import Action, Edit, Plan, Remove
from memdeck.text.tokens import estimate
from memdeck.ui import updates
from memdeck.ui.query import Query

if TYPE_CHECKING:
    from memdeck.agents.base import Doubt
    from memdeck.checks.problem import Problem
    from memdeck.lifecycle.overview import SessionStatus
    from memdeck.review.proposals import Proposal
    from memdeck.store.history import Change


_COUNTED_AT_ONCE = 5000


class Board:
    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.view = deck.refresh()
        self.query = Query()
        self.marks: dict[str, Entry] = {}
        self.draft: Preview | None = None
        """What the text being typed, or forgetting the marked entries, would do."""
        self.proposals: Sequence[Proposal] = ()
        self.maybe: Sequence[Proposal] = ()
        self.sessions: Sequence[SessionStatus] = deck.chats.sessions(count=False)
        self.problems: Sequence[Problem] | None = None
        self.history: Sequence[Change] | None = None
        """Kept current only while it is on show."""
        self.ages: Mapping[Document, Sequence[float]] = {}
        self.news = self.last_visit = 0
        """How many changes others have made, and the id of the last one before this visit."""
        self.opened: dict[Path, bool] = {}
        """The files that the person has opened or folded."""
        self.doubts: Sequence[Doubt] = ()
        self.former_folder: Path | None = None
        self.flagged: dict[str, Problem] = {}
        self.readings: Mapping[str, Sequence[int]] = {}
        self.seen: set[int] | None = None
        self.own: set[int] = set()
        """Fingerprints of what the person wrote on this screen, which is not flagged as new."""
        self.tokens: WeakKeyDictionary[Document, int] = WeakKeyDictionary()
        """Exact counts, filled in from the background."""
        self._vanished: dict[Path, Document] = {}
        """Files that have gone or are empty, perhaps only while an editor saves them."""
        self._vanished_marks: list[Entry] = []
        self._tried: Plan | None = None
        self._sizes: WeakKeyDictionary[Document, tuple[int, int]] = WeakKeyDictionary()
        self._folded: WeakKeyDictionary[Document, list[str]] = WeakKeyDictionary()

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
                self.readings = update.readings
            case updates.Ages():
                self.ages = update.written
            case updates.Checked():
                self.problems, self.flagged = update.problems, flags(update.problems)
            case updates.Doubts():
                self.doubts = update.doubts
            case updates.Renamed():
                self.former_folder = update.former_folder

    def move_to(self, view: View) -> list[Entry]:
        """Take a newer view, and return the entries that other programs have added."""
        before = {**self.view.snapshot.by_path, **self._vanished}
        self.view = view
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

    def try_out(self, plan: Plan | None) -> MemdeckError | None:
        """Show a plan on the meters; without one, what forgetting the marked entries frees."""
        self._tried = plan
        plan = plan or Plan(Action.FORGET, tuple(map(Remove, self.marks.values())))
        try:
            self.draft = self.deck.preview(plan, self.view) if plan.intents else None
        except MemdeckError as error:
            self.draft = None
            return error
        return None

    def drafted(self, entry: Entry) -> tuple[Entry, Verdict]:
        """An entry and its fate under the draft; as they are now, if the draft removes it."""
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

    def has_new(self, document: Document) -> bool:
        return self.seen is not None and any(map(self.is_new, document.entries))

    def size(self, document: Document) -> tuple[int, int, bool]:
        """Its entries' characters and tokens, and whether the tokens are exact."""
        if len(document.text) > _COUNTED_AT_ONCE and not document.is_parsed:
            return (
                len(document.text),
                estimate(document.text),
                False,
            )  # The first frame cannot wait.
        if document not in self._sizes:
            text = "".join(entry.text for entry in document.entries)
            self._sizes[document] = len(text), estimate(text)
        chars, about = self._sizes[document]
        exact = self.tokens.get(document)
        if exact is None and self.deck.tokenizer.ready and chars < _COUNTED_AT_ONCE:
            exact = self.count(document)
        return chars, about if exact is None else exact, exact is not None or not chars

    def count(self, document: Document) -> int:
        count = self.deck.tokenizer.count
        total = self.tokens[document] = sum(count(entry.text) for entry in paced(document.entries))
        return total

    def matches(self, document: Document) -> Sequence[Entry]:
        query, entries = self.query, document.entries
        readers = self.view.snapshot.readers(document.source)
        if not any(query.admits_agent(source.agent) for source in readers):
            return ()
        name = document.source.name.casefold()
        if not all(part in name for part in query.files):
            return ()
        found: Sequence[int] = range(len(entries))
        # Of a file's name, only what tells it from its neighbours counts as its words.
        stem = document.source.path.stem.casefold() if document.source.role is Role.TOPIC else ""
        for word in (word for word in query.words if word not in stem):
            folded = self.folded(document)
            found = [position for position in found if word in folded[position]]
        if query.states is not None:
            found = [position for position in found if self._is_in(entries[position], query.states)]
        if query.older_days or query.by_age:
            latest = time.time() - query.older_days * 86_400 if query.older_days else math.inf
            dated = sorted(
                (self.written(entries[at]) * query.by_age, at)
                for at in found
                if self.written(entries[at]) <= latest
            )
            return [entries[position] for _written, position in dated]
        return entries if len(found) == len(entries) else [entries[position] for position in found]

    def written(self, entry: Entry) -> float:
        document = self.view.snapshot[entry.source]
        times = self.ages.get(document, ())
        return times[entry.position] if entry.position < len(times) else document.modified

    def folded(self, document: Document) -> list[str]:
        if document not in self._folded:
            texts = (entry.text for entry in document.entries)
            # Most Chinese text has no case, and needs no second copy.
            self._folded[document] = [t if (low := t.casefold()) == t else low for t in texts]
        return self._folded[document]

    def _is_in(self, entry: Entry, states: frozenset[str]) -> bool:
        readers = self.view.readers(entry).items()
        fates = {verdict.fate for agent, verdict in readers if self.query.admits_agent(agent)}
        return (
            not states.isdisjoint(fates or [self.view.verdict(entry).fate])
            or ("instructions" in states and entry.source.is_instructions)
            or ("pinned" in states and entry.marks.pinned)
            or ("new" in states and self.is_new(entry))
            or ("problem" in states and entry.id in self.flagged)
        )


def flags(problems: Sequence[Problem]) -> dict[str, Problem]:
    """Return each entry's worst problem, by id. Being left out is shown as its fate instead."""
    return {
        entry.id: problem
        for problem in reversed(problems)
        if problem.kind is not ProblemKind.OVER_LIMIT
        for entry in problem.entries
    }
