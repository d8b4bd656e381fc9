"""The deck as an agent may use it."""

from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Self

from memdeck.agents.registry import TREE
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import later
from memdeck.lifecycle.sessions import Caller, find_session, project_of
from memdeck.lifecycle.sync import REVIEW_ALL
from memdeck.project.preview import Preview
from memdeck.review.proposals import Proposal, propose
from memdeck.store.document import Entry
from memdeck.store.masking import Masker
from memdeck.store.plan import Add, Remove
from memdeck.store.reading import read_text
from memdeck.store.screening import with_hidden_secrets
from memdeck.text.digest import digest

ASKED_TO_FORGET = later("An agent asks to forget this.")
_MOST_FORGOTTEN = 20


class AgentDeck(Deck):
    """A deck whose commits can neither approve a proposal nor override the secret check."""

    _CONFINED = True
    _ACTOR = "agent"

    def acting_for(self, agent: str | None, session: str | None = None) -> Self:
        """Return a deck that acts for `agent` or, without one, for the session's agent."""
        if agent is None and session:
            agent = find_session(self._workspace.state, session, Caller()).agent
        deck = copy(self)
        deck._caller = Caller(agent or self._ACTOR, agent)  # noqa: SLF001 - one of our own
        return deck

    def project_of(self, session: str) -> Path | None:
        return project_of(self._workspace.state, session)

    def is_outdated(self) -> bool:
        """Tell whether memdeck's settings have changed since this deck was opened."""
        return read_text(self.settings.path) != self.settings.text

    def reachable(self) -> list[Entry]:
        """Return the entries of the lifecycle tree and of the agent's own files.

        An entry is left out if only the lines around it show that it holds a secret.
        """
        entries = self.entries()
        owners = (self.agent(self._caller.agent).name, TREE)
        own = [e for e in entries if e.source.agent in owners and not e.source.is_archive]
        documents = {self.view.snapshot[entry.source] for entry in own}
        hidden = {entry for document in documents for entry in with_hidden_secrets(document)}
        return [entry for entry in own if entry not in hidden]

    def ask_to_remember(self, text: str, scope: str | None) -> Preview | list[Proposal]:
        """Write an entry at once or, under `review_all`, propose it."""
        review_all = self.settings.review_all
        preview = self.remember(text, scope=scope, agent=self._caller.agent, dry_run=review_all)
        if not (review_all and preview.added):
            return preview
        entry = preview.added[0]
        held = propose("remember", [Add(entry.source, entry.text)], why=REVIEW_ALL)
        # The id includes the file, so that a rejection holds for that file alone.
        return self._queue.offer([replace(held, id=digest(held.id, held.target)[:8])])

    def ask_to_forget(self, keyword: str | None, entry_id: str | None) -> list[Proposal]:
        """Propose forgetting the entry with an id, or the entries that hold a keyword."""
        entries = self.reachable()
        masker = Masker(self.view.snapshot)
        if entry_id:
            found = [e for e in entries if entry_id in (e.id, e.id_in(e.source.path))]
        elif needle := (keyword or "").strip().lower():
            # Matching the masked text keeps a keyword from probing a secret.
            swept = [entry for entry in entries if entry.source.is_swept]
            found = [entry for entry in swept if needle in masker.mask(entry.text).lower()]
        else:
            raise MemdeckError("Give a keyword or an id.")
        if not 0 < len(found) <= _MOST_FORGOTTEN:
            raise MemdeckError(f"{len(found)} entries match. Name 1 to {_MOST_FORGOTTEN}.")
        return self._queue.offer(
            propose("forget", [Remove(e)], why=ASKED_TO_FORGET, mask=masker.mask) for e in found
        )
