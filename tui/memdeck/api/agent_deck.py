"""The deck as an agent may use it."""

from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Self

from memdeck.agents.registry import TREE
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import later
from memdeck.lifecycle.proposals import Proposal, Step, propose
from memdeck.lifecycle.sessions import Caller, find_session, project_of
from memdeck.lifecycle.sync import REVIEW_ALL
from memdeck.project.preview import Preview
from memdeck.store.document import Entry
from memdeck.store.reading import read_text
from memdeck.store.screening import with_hidden_secrets
from memdeck.text.digest import digest
from memdeck.text.secrets import mask

ASKED_TO_FORGET = later("An agent asks to forget this.")
_MOST_FORGOTTEN = 20


class AgentDeck(Deck):
    """The commit holds it to an agent's limits: no approving, and no overriding a secret."""

    _CONFINED = True
    _ACTOR = "agent"

    def acting_for(self, agent: str | None, session: str | None = None) -> Self:
        """The same files, for one call. An agent that gave no name is told from its session."""
        if agent is None and session:
            agent = find_session(self._workspace.state, session, Caller()).agent
        deck = copy(self)
        deck._caller = Caller(agent or self._ACTOR, agent)  # noqa: SLF001 - one of our own
        return deck

    def project_of(self, session: str) -> Path | None:
        return project_of(self._workspace.state, session)

    def is_outdated(self) -> bool:
        """Whether memdeck's settings have changed, so that a new deck is due."""
        return read_text(self.settings.path) != self.settings.text

    def reachable(self) -> list[Entry]:
        """The lifecycle tree and the agent's own files, less secrets that cannot be masked."""
        entries, owners = self.entries(), (self.agent(self._caller.agent).name, TREE)
        own = [e for e in entries if e.source.agent in owners and not e.source.is_archive]
        documents = {self.view.snapshot[entry.source] for entry in own}
        hidden = {entry for document in documents for entry in with_hidden_secrets(document)}
        return [entry for entry in own if entry not in hidden]

    def ask_to_remember(self, text: str, scope: str | None) -> Preview | list[Proposal]:
        """Written at once, unless `review_all` holds it."""
        review_all = self.settings.review_all
        preview = self.remember(text, scope=scope, agent=self._caller.agent, dry_run=review_all)
        if not (review_all and preview.added):
            return preview
        entry = preview.added[0]
        held = propose(Step.ADD, "remember", entry.text, entry.source.path, why=REVIEW_ALL)
        # Rejecting it for one file says nothing of another.
        return self._queue.offer([replace(held, id=digest(held.id, held.target)[:8])])

    def ask_to_forget(self, keyword: str | None, entry_id: str | None) -> list[Proposal]:
        if entry_id:
            found = [
                entry
                for entry in self.reachable()
                if entry_id in (entry.id, entry.id_in(entry.source.path))
            ]
        elif needle := (keyword or "").strip().lower():
            # Matching the masked text keeps a keyword from probing a secret.
            found = [
                entry
                for entry in self.reachable()
                if entry.source.is_swept and needle in mask(entry.text).lower()
            ]
        else:
            raise MemdeckError("Give a keyword or an id.")
        if not 0 < len(found) <= _MOST_FORGOTTEN:
            raise MemdeckError(f"{len(found)} entries match. Name 1 to {_MOST_FORGOTTEN}.")
        return self._queue.offer(
            propose(Step.FORGET, "forget", e.text, e.source.path, e, why=ASKED_TO_FORGET)
            for e in found
        )
