"""SYNC: something was found."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memdeck.agents.memories.folders import safe_name
from memdeck.agents.memories.opening import USER_LINES
from memdeck.agents.parts import existing_parts
from memdeck.agents.registry import TREE
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, later
from memdeck.lifecycle import routing
from memdeck.lifecycle.findings import Finding, Kind, require_kind
from memdeck.lifecycle.notes import Note, notes_in
from memdeck.lifecycle.sessions import APPENDS, Caller, Session, in_session, tiers
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Decision, Proposal, Quote, propose
from memdeck.review.queue import Queue
from memdeck.store.document import Entry, Role, Scope, Source
from memdeck.store.markdown import MARKDOWN
from memdeck.store.masking import Masker
from memdeck.store.plan import Action, Add, Edit, Intent, Plan
from memdeck.store.screening import refuse_secrets, without_secrets
from memdeck.store.snapshot import Snapshot
from memdeck.text.similarity import Relation, best_match
from memdeck.text.similarity.relation import overlap
from memdeck.text.terms import terms

SIMILAR = later("It resembles an entry that is already there.")
UPDATE = later("It was sent as an update of an entry.")
TOO_MANY = later("This session has appended to that file 10 times.")
FULL = later("User memory is full at 200 lines. Trim it, then accept this.")
REVIEW_ALL = later("The setting review_all holds every write for review.")

_LEAST_OVERLAP_OF_AN_UPDATE = 0.25


class Synced(NamedTuple):
    outcome: str
    """`added`, `known`, `updated` or `held`."""
    source: Source
    """The file that now holds it."""
    session: str
    entry: Entry | None = None
    """The entry that was already there."""
    proposal: Proposal | None = None
    entry_text: str = ""
    """That entry's text, with the secrets of its file masked."""

    @property
    def message(self) -> str:
        file, old = self.source.name, self.entry_text
        if self.proposal is None:
            return {
                "added": _("Added to {file}.", file=file),
                "known": _("Already in {file}: “{text}”", file=file, text=old),
                "updated": _("Updated in {file}. It was: “{text}”", file=file, text=old),
            }[self.outcome]
        if self.proposal.status is Decision.REJECTED:
            return _("Not kept: this was rejected in review before.")
        held = _("Held for review: {why}", why=_(self.proposal.why))
        if self.entry is None:
            return held
        if self.proposal.why == UPDATE:
            return f"{held} [{self.entry.id}] “{old}”"
        advice = _("Send it again as new to keep both.")
        return f"{held} [{self.entry.id}] “{old}” {advice}"


def sync(
    workspace: Workspace,
    caller: Caller,
    finding: Finding,
    name: str | None,
    *,
    new: bool = False,
    update: bool = False,
    replaces: Entry | None = None,
    allow_secret: bool = False,
    dry_run: bool = False,
) -> Synced:
    """Record a finding, and say what became of it.

    `new` keeps it beside a similar entry. `replaces` names the entry that it corrects, and
    `update` says that it corrects one, which is then looked for.
    """
    if new and update:
        raise MemdeckError(_("A finding is either new or an update."))
    kind, topic = require_kind(finding.kind), finding.topic
    refuse_secrets(finding.text, allow_secret=allow_secret)
    refuse_secrets(topic or "")
    note = Note(kind, MARKDOWN.clean(finding.text), topic=topic and safe_name(topic))
    with in_session(workspace.state, name, caller, "SYNC", save=not dry_run) as session:
        session.open = True
        step = _Sync(
            workspace, tiers(workspace, caller), caller, session, note, allow_secret, dry_run
        )
        if replaces:
            done = step.replace(replaces)
        else:
            done = step.propose_update() if update else step.run(new=new)
        return done._replace(entry_text=step.masked(done.entry)) if done.entry else done


@dataclass
class _Sync:
    """One finding on its way into a file."""

    workspace: Workspace
    tree: Snapshot
    caller: Caller
    session: Session
    note: Note
    allow_secret: bool
    dry_run: bool

    def run(self, *, new: bool) -> Synced:
        finding = Finding(self.note.kind or "", self.note.text, topic=self.note.topic)
        target = routing.for_sync(self.workspace.memories, self.tree, finding, self.session.id)
        if target.scope is Scope.SESSION:
            return self._to_session(target, new=new)
        tier = [entry for document in self.tree.of(TREE, target.role) for entry in document.entries]
        old, relation = best_match(self.note.text, tier, lambda entry: entry.text)
        if new and relation is not Relation.SAME:
            old = None
        review_all = self.workspace.site.settings.review_all
        if old and relation in (Relation.SAME, Relation.LESS):
            return Synced("known", old.source, self.session.id, old)
        if old and relation is Relation.MORE and not review_all:
            return self._update(old, self.note.text)
        if old or review_all:
            return self._hold(old.source if old else target, SIMILAR if old else REVIEW_ALL, old)
        user_files = self.tree.of(TREE, Role.MEMORY)
        used = sum(d.line_count for d in user_files if d.source.path.parent == target.path.parent)
        if target.scope is Scope.GLOBAL and used + self.note.text.count("\n") >= USER_LINES:
            return self._hold(target, FULL)
        return self._append(target, self.note.text)

    def replace(self, old: Entry) -> Synced:
        """Overwrite an entry. Outside the session tier, an agent may only propose that."""
        if self.caller.is_person or old.source.scope is Scope.SESSION:
            return self._update(old, self._as_written(old.source))
        return self._hold(old.source, UPDATE, old)

    def propose_update(self) -> Synced:
        """Propose to replace the closest entry. If none is close, record the finding as usual."""
        view = self.workspace.refresh()
        lasting = view.snapshot.lasting(TREE) + view.snapshot.lasting(
            self.caller.agent or view.default
        )
        documents = {view.snapshot[entry.source] for entry in lasting}
        # The reply quotes the entry, so one that holds part of a secret is left out.
        safe = {entry for d in documents if not d.outside for entry in without_secrets(d)}
        entries = [entry for entry in lasting if entry in safe]
        old, relation = best_match(self.note.text, entries, lambda entry: entry.text)
        if old and relation is Relation.SAME:
            return Synced("known", old.source, self.session.id, old)
        old = old or _closest(self.note.text, entries)
        return self._hold(old.source, UPDATE, old) if old else self.run(new=False)

    def masked(self, entry: Entry) -> str:
        """Return an entry's text without the secrets that its file had before this step."""
        if document := self.tree.by_path.get(entry.source.path):
            return Masker([document]).mask(entry.text)
        return self.workspace.view.masked(entry)

    def _as_written(self, target: Source) -> str:
        """Return the finding as the target holds it. Only session notes name their kind."""
        is_note = target.scope is Scope.SESSION and self.note.kind is not Kind.DEVIATION
        return str(self.note) if is_note else self.note.text

    def _update(self, old: Entry, text: str) -> Synced:
        self._write(Edit(old, text))
        return Synced("updated", old.source, self.session.id, old)

    def _to_session(self, target: Source, *, new: bool) -> Synced:
        self.session.has_new_notes = True
        notes = notes_in(existing_parts(self.tree, target))
        earlier = [(entry, note) for entry, note in notes if note.kind == self.note.kind]
        found, relation = best_match(self.note.text, earlier, lambda pair: pair[1].text)
        same_note = (Relation.SAME,) if new else (Relation.SAME, Relation.LESS, Relation.MORE)
        if found is None or relation not in same_note:
            return self._append(target, self._as_written(target))
        entry, old = found
        # A repeated note goes into the next summary again.
        self.session.summarised = [key for key in self.session.summarised if key != old.key]
        times = old.repeats + 1 if old.kind is Kind.CORRECTION else old.repeats
        revised = Note.parse(entry.text)._replace(repeats=times)
        if relation is Relation.MORE:
            return self._update(entry, str(revised._replace(text=self.note.text)))
        if revised.repeats > old.repeats:
            self._write(Edit(entry, str(revised)))
        return Synced("known", entry.source, self.session.id, entry)

    def _append(self, target: Source, text: str) -> Synced:
        count = self.session.appends.get(target.name, 0)
        if count >= APPENDS:
            return self._hold(target, TOO_MANY)
        part = self._add(target, text)
        self.session.appends[target.name] = count + 1
        return Synced("added", part, self.session.id)

    def _hold(self, target: Source, why: str, old: Entry | None = None) -> Synced:
        note = self.note
        refuse_secrets(note.text)  # No proposal may hold a secret, whatever the caller allows.
        text = self._as_written(target)
        proposal = propose(
            note.kind or "",
            [Edit(old, text) if old else Add(target, text)],
            evidence=[Quote(note.text, time.time()), *([self.masked(old)] if old else [])],
            why=why,
            session=self.session.id,
        )
        held = self._add(
            self.workspace.memories.session.source(f"held-{self.session.id}.md"), str(note)
        )
        if not self.dry_run:
            (proposal,) = Queue(self.workspace).offer([proposal])
        return Synced("held", held, self.session.id, old, proposal)

    def _add(self, target: Source, text: str) -> Source:
        return self._write(Add(target, text))

    def _write(self, intent: Intent) -> Source:
        """Commit an intent, and return the file that was written, which may be a later part."""
        done = self.workspace.committer(confined=True).commit(
            Plan(Action.SYNC, (intent,)),
            actor=self.caller.actor,
            allow_secret=self.allow_secret,
            dry_run=self.dry_run,
        )
        source = done.plan.sources[0]
        if source.scope is not Scope.SESSION and not self.dry_run:
            # This answers the proposal under which the same finding was held.
            queue = Queue(self.workspace)
            queue.settle(
                [p.id for p in queue.waiting() if p.found == self.note.text], Decision.ACCEPTED
            )
        return source


def _closest(text: str, entries: Sequence[Entry]) -> Entry | None:
    """Return the entry that shares most words with a text, unless it shares too few."""
    ours = frozenset(terms(text))
    scores = {entry: overlap(ours, set(terms(entry.text))) for entry in entries}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _LEAST_OVERLAP_OF_AN_UPDATE else None
