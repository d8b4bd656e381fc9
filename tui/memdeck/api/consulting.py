"""What a person can ask of a model. Each comes in two steps: see what would go, then send it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.agents import registry
from memdeck.api.base import BaseDeck
from memdeck.lifecycle.proposals import Decision, Proposal, Step, propose
from memdeck.store.settings import load_settings

if TYPE_CHECKING:
    from memdeck.checks.tidy import Operation
    from memdeck.lifecycle.extraction.batches import Item
    from memdeck.lifecycle.extraction.extract import Extracted
    from memdeck.model.consultation import Consultation
    from memdeck.model.routes import Route
    from memdeck.store.document import Entry


class Consulting(BaseDeck):
    def route(self) -> Route:
        """The way to the person's model, as their settings have it now."""
        from memdeck.model.routes import Route

        return Route.of(load_settings(self.settings.path, registry.options()))

    def consultation(
        self, transcripts: Sequence[Path] = (), session: str | None = None
    ) -> Consultation[Item]:
        """For EXTRACT, on these chats or the recent ones."""
        from memdeck.lifecycle.extraction.batches import consultation, unread_chats

        route = self.route()
        self._workspace.refresh()
        chats = list(map(Path, transcripts)) or unread_chats(self._workspace, session)
        return consultation(self._workspace, route, chats)

    def consult(
        self, consultation: Consultation[Item], *, session: str | None = None, force: bool = False
    ) -> Extracted:
        from memdeck.lifecycle.extraction.extract import Extraction

        run = Extraction(self._workspace, self._caller, session)
        run.consult(consultation)
        return run.conclude(force=force)

    def tidying(self, *, topics: bool = False) -> Consultation[Entry]:
        from memdeck.checks.tidy import consultation

        return consultation(self._workspace, self._workspace.refresh(), self.route(), topics=topics)

    def tidy(self, consultation: Consultation[Entry]) -> list[Proposal]:
        """Queue what the model proposes. Each batch is kept as it is answered."""
        from memdeck.checks.tidy import operations

        queued = []
        for sent, answer in consultation.answers("operations"):
            taken = {place for p in self._queue.waiting() for place in (p.old, *p.absorbed)}
            drafts = map(self._proposal, operations(answer, sent))
            queued += self._queue.offer(p for p in drafts if taken.isdisjoint((p.old, *p.absorbed)))
        return [proposal for proposal in queued if proposal.status is Decision.WAITING]

    def _proposal(self, operation: Operation) -> Proposal:
        entry, text, absorbed, why, evidence, lost = operation
        target = entry.source if text else self._workspace.memories.archive_for(entry.source)
        return propose(
            Step.REPLACE if text else Step.MOVE,
            "tidy",
            text or entry.text,
            target.path,
            entry,
            why=why,
            evidence=evidence,
            absorbed=tuple((str(other.source.path), other.id) for other in absorbed),
            lost=tuple(lost),
        )
