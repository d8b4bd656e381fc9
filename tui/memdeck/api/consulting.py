"""The group of a deck that asks a language model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.agents import registry
from memdeck.lifecycle.sessions import Caller
from memdeck.project.workspace import Workspace
from memdeck.review.corrections import WRONG_ENTRIES, WrongEntry
from memdeck.review.proposals import Decision, Proposal, propose
from memdeck.review.queue import Queue
from memdeck.store.plan import Edit, Move, Remove
from memdeck.store.settings import load_settings

if TYPE_CHECKING:
    from memdeck.agents.transcripts import Chat
    from memdeck.checks.tidy import Operation
    from memdeck.lifecycle.extraction.batches import Item
    from memdeck.lifecycle.extraction.extract import Extracted
    from memdeck.model.consultation import Consultation
    from memdeck.model.routes import Route
    from memdeck.store.document import Entry


class Model:
    """`deck.model` has two methods for each job: one prepares the requests, and one sends them."""

    def __init__(self, workspace: Workspace, caller: Caller) -> None:
        self._workspace = workspace
        self._caller = caller
        self._queue = Queue(workspace)

    def route(self) -> Route:
        """Return the route to the person's model, read afresh from their settings."""
        from memdeck.model.routes import Route

        return Route.of(load_settings(self._workspace.site.settings.path, registry.options()))

    def prepare_extract(
        self,
        transcripts: Sequence[Chat | Path] = (),
        session: str | None = None,
        *,
        dry_run: bool = False,
    ) -> Consultation[Item]:
        """Prepare EXTRACT's requests, for these chats or else the recent ones."""
        from memdeck.lifecycle.extraction.batches import consultation

        route = self.route()
        self._workspace.refresh()
        return consultation(self._workspace, route, transcripts, session, dry_run=dry_run)

    def extract(
        self, consultation: Consultation[Item], *, session: str | None = None, force: bool = False
    ) -> Extracted:
        """Send EXTRACT's requests, and propose what the model finds."""
        from memdeck.lifecycle.extraction.extract import Extraction

        run = Extraction(self._workspace, self._caller, session)
        run.consult(consultation)
        return run.conclude(force=force)

    def prepare_check(self, *, topics: bool = False) -> Consultation[Entry]:
        """Prepare the first requests of `check --model`."""
        from memdeck.checks.wrong.rounds import consultation

        route = self.route()
        return consultation(self._workspace, self._workspace.refresh(), route, topics=topics)

    def check(self, consultation: Consultation[Entry]) -> list[str]:
        """Keep what the model proves wrong, for `Deck.check`. Return notices of any refusals."""
        from memdeck.checks.wrong.rounds import Inquiry

        return Inquiry(self._workspace, consultation).run()

    def wrong_entries(self) -> dict[str, WrongEntry]:
        """Return what a model has proved wrong, by the entry's id."""
        return self._workspace.state.all(WRONG_ENTRIES)

    def prepare_tidy(self, *, topics: bool = False) -> Consultation[Entry]:
        """Prepare the requests for `tidy`."""
        from memdeck.checks.tidy import consultation

        return consultation(self._workspace, self._workspace.refresh(), self.route(), topics=topics)

    def tidy(self, consultation: Consultation[Entry]) -> list[Proposal]:
        """Queue what the model proposes. Each batch is kept as it is answered."""
        from memdeck.checks.tidy import operations

        queued = []
        for sent, answer in consultation.answers("operations"):
            queued += self._queue.offer(self._unclaimed(operations(answer, sent)))
        return [proposal for proposal in queued if proposal.status is Decision.WAITING]

    def _unclaimed(self, operations: Iterable[Operation]) -> list[Proposal]:
        """Return a proposal for each operation whose entries no waiting proposal would change."""
        claimed = {subject.id for waiting in self._queue.waiting() for subject in waiting.subjects}
        drafts = [self._proposal(operation) for operation in operations]
        return [d for d in drafts if claimed.isdisjoint(subject.id for subject in d.subjects)]

    def _proposal(self, operation: Operation) -> Proposal:
        entries, text, why, evidence, lost = operation
        intents: list[Edit | Move | Remove]
        if text:
            intents = [Edit(entries[0], text), *map(Remove, entries[1:])]
        else:
            archive_for = self._workspace.memories.archive_for
            intents = [Move(entry, archive_for(entry.source)) for entry in entries]
        return propose("tidy", intents, why=why, evidence=evidence, lost=lost)
