"""The deck as an agent may use it."""

from memdeck.api.deck import Deck
from memdeck.api.stages import Stages
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import later
from memdeck.lifecycle.proposals import Proposal, propose
from memdeck.lifecycle.sessions import Caller
from memdeck.lifecycle.sync import REVIEW_ALL
from memdeck.project.view import Preview
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry
from memdeck.text.secrets import mask

ASKED_TO_FORGET = later("An agent asks to forget this.")
_MOST_FORGOTTEN = 20


class AgentDeck(Deck):
    """The commit holds it to an agent's limits: no approving, and no overriding a secret."""

    def __init__(self, workspace: Workspace, agent: str | None) -> None:
        Stages.__init__(self, workspace, Caller(agent or "agent", agent))

    def reachable(self) -> list[Entry]:
        """The lifecycle tree, and the agent's own files."""
        owners = (self.caller.agent or self.workspace.default_agent().name, "memories")
        return [e for e in self.entries() if e.source.agent in owners and not e.source.is_archive]

    def ask_to_remember(self, text: str, scope: str | None) -> Preview | list[Proposal]:
        """Written at once, unless `review_all` holds it."""
        review_all = self.workspace.site.settings.review_all
        preview = self.remember(text, scope=scope, agent=self.caller.agent, dry_run=review_all)
        if not (review_all and preview.added):
            return preview
        entry = preview.added[0]
        held = propose("add", "remember", entry.text, entry.source.path, why=REVIEW_ALL)
        return self.queue.offer([held])

    def ask_to_forget(self, keyword: str | None, entry_id: str | None) -> list[Proposal]:
        if entry_id:
            found = [entry for entry in self.reachable() if entry.id == entry_id]
        elif needle := (keyword or "").strip().lower():
            # Matching the masked text keeps a keyword from probing a secret.
            found = [entry for entry in self.reachable() if needle in mask(entry.text).lower()]
        else:
            raise MemdeckError("Give a keyword or an id.")
        if not 0 < len(found) <= _MOST_FORGOTTEN:
            raise MemdeckError(f"{len(found)} entries match. Name 1 to {_MOST_FORGOTTEN}.")
        return self.queue.offer(
            propose("forget", "forget", e.text, e.source.path, e, why=ASKED_TO_FORGET)
            for e in found
        )
