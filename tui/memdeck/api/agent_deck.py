"""The deck as an agent may use it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from memdeck.agents.registry import TREE
from memdeck.api.deck import deck_for, finish_interrupted_change
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import later
from memdeck.checks.wrong.requests import entry_lines
from memdeck.checks.wrong.rounds import checked_entries, code_of
from memdeck.checks.wrong.verifying import Verifier
from memdeck.lifecycle.checkpoint import Checkpointed
from memdeck.lifecycle.extraction.extract import Extracted
from memdeck.lifecycle.findings import Finding
from memdeck.lifecycle.initialize import Initialized
from memdeck.lifecycle.prefetch import Prefetched
from memdeck.lifecycle.sessions import Caller, find_session, project_of
from memdeck.lifecycle.sync import REVIEW_ALL, Synced
from memdeck.model.consultation import packed
from memdeck.project.preview import Preview
from memdeck.project.site import open_site
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Proposal, propose
from memdeck.review.queue import Queue
from memdeck.store.document import Entry
from memdeck.store.masking import Masker
from memdeck.store.plan import Add, Remove
from memdeck.store.reading import read_text
from memdeck.store.screening import with_hidden_secrets
from memdeck.text.digest import digest
from memdeck.text.tokens import estimate

ASKED_TO_FORGET = later("An agent asks to forget this.")
_MOST_FORGOTTEN = 20
_PAGE_TOKENS = 5000
_UNKNOWN_AGENT = "agent"


class AgentDeck:
    """Wraps a deck, and offers no way to approve a proposal, purge, or allow a secret."""

    def __init__(self, workspace: Workspace, agent: str | None = None) -> None:
        self._workspace = workspace
        self._agent = agent
        self._deck = deck_for(workspace, Caller(agent or _UNKNOWN_AGENT, agent))

    @classmethod
    def open(
        cls, project: Path | str = ".", memories: str | None = None, **options: str | None
    ) -> Self:
        workspace = Workspace(open_site(project, memories, **options), confined=True)
        finish_interrupted_change(workspace)
        return cls(workspace)

    def acting_for(self, agent: str | None, session: str | None = None) -> Self:
        """Return a deck that acts for `agent` or, without one, for the session's agent."""
        if agent is None and session:
            agent = find_session(self._workspace.state, session, Caller()).agent
        return type(self)(self._workspace, agent)

    def project_of(self, session: str) -> Path | None:
        return project_of(self._workspace.state, session)

    def is_outdated(self) -> bool:
        """Tell whether memdeck's settings have changed since this deck was opened."""
        return read_text(self._deck.settings.path) != self._deck.settings.text

    def refresh(self) -> View:
        return self._deck.refresh()

    @property
    def view(self) -> View:
        return self._deck.view

    # The five stages

    def initialize(self, *, session: str | None = None) -> Initialized:
        return self._deck.initialize(session=session)

    def prefetch(
        self,
        words: Sequence[str],
        *,
        slice: str = "",  # noqa: A002 - the lifecycle's own word
        session: str | None = None,
    ) -> Prefetched:
        return self._deck.prefetch(words, slice=slice, session=session)

    def sync(
        self,
        kind: str,
        text: str,
        *,
        topic: str | None = None,
        session: str | None = None,
        new: bool = False,
        update: bool = False,
        replaces: str | None = None,
    ) -> Synced:
        """Record a finding. `replaces` is the id of the entry that it updates."""
        old = None
        if replaces:
            named = (e for e in self.reachable() if replaces in (e.id, e.id_in(e.source.path)))
            old = next(named, None)
            if old is None:
                raise MemdeckError("No entry has that id. The memory tool lists them.")
        return self._deck.sync(
            kind, text, topic=topic, session=session, new=new, update=update, replace=old
        )

    def checkpoint(
        self,
        slice: str,  # noqa: A002 - the lifecycle's own word
        phase: str,
        *,
        summary: str = "",
        metrics: Sequence[tuple[str, str]] = (),
        session: str | None = None,
        close: bool = False,
    ) -> Checkpointed:
        return self._deck.checkpoint(
            slice, phase, summary=summary, metrics=metrics, session=session, close=close
        )

    def extract(
        self, *, session: str | None = None, findings: Sequence[Finding] = (), force: bool = False
    ) -> Extracted:
        return self._deck.extract(session=session, findings=findings, force=force)

    # Comparing entries with the code

    def pages_to_check(self) -> list[str]:
        """Return the entries that the agent may compare with the code, in pages of text."""
        pages = packed(self._entries_to_check(), lambda entry: estimate(entry.text), _PAGE_TOKENS)
        return ["\n".join(entry_lines(page)).strip() for page in pages]

    def report_wrong(self, findings: Sequence[object]) -> list[str]:
        """Keep the findings whose evidence holds, and return a line about each finding."""
        entries = self._entries_to_check()
        with code_of(self._workspace, self.view) as files:
            verifier = Verifier(self._workspace, files, entries)
            verifier.resume()
            return [*verifier.add(findings), *verifier.kept_lines()]

    def _entries_to_check(self) -> list[Entry]:
        """Return the project's entries, but none from another agent's private files."""
        owners = (self._deck.agents.get(self._agent).name, TREE)
        entries = checked_entries(self._workspace, self.refresh(), topics=True)
        return [e for e in entries if not e.source.private or e.source.agent in owners]

    # The agent's own memory

    def reachable(self) -> list[Entry]:
        """Return the entries of the lifecycle tree and of the agent's own files.

        An entry is left out if only the lines around it show that it holds a secret.
        """
        entries = self._deck.entries()
        owners = (self._deck.agents.get(self._agent).name, TREE)
        own = [e for e in entries if e.source.agent in owners and not e.source.is_archive]
        documents = {self.view.snapshot[entry.source] for entry in own}
        hidden = {entry for document in documents for entry in with_hidden_secrets(document)}
        return [entry for entry in own if entry not in hidden]

    def ask_to_remember(self, text: str, scope: str | None) -> Preview | list[Proposal]:
        """Write an entry at once or, under `review_all`, propose it."""
        review_all = self._deck.settings.review_all
        self._deck.activity.record_outside_changes()  # A commit would not name their authors.
        preview = self._deck.remember(text, scope=scope, agent=self._agent, dry_run=review_all)
        if not (review_all and preview.added):
            return preview
        entry = preview.added[0]
        held = propose("remember", [Add(entry.source, entry.text)], why=REVIEW_ALL)
        # The id includes the file, so that a rejection holds for that file alone.
        return Queue(self._workspace).offer([replace(held, id=digest(held.id, held.target)[:8])])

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
        return Queue(self._workspace).offer(
            propose("forget", [Remove(e)], why=ASKED_TO_FORGET, mask=masker.mask) for e in found
        )
