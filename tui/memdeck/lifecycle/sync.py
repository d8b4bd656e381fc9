"""SYNC: something was found."""

from dataclasses import dataclass
from typing import NamedTuple

from memdeck.agents.memories.agent import safe_name
from memdeck.agents.memories.opening import USER_LINES
from memdeck.agents.parts import existing_parts
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _, later
from memdeck.lifecycle import routing
from memdeck.lifecycle.findings import Finding, Kind, require_kind
from memdeck.lifecycle.notes import Note, notes_in
from memdeck.lifecycle.sessions import APPENDS, Caller, Session, in_session
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Decision, Proposal, propose
from memdeck.review.queue import Queue
from memdeck.store.document import Entry, Role, Scope, Source
from memdeck.store.markdown import MARKDOWN
from memdeck.store.plan import Action, Add, Edit, Intent, Plan
from memdeck.store.screening import screen
from memdeck.store.snapshot import Snapshot
from memdeck.text.secrets import mask
from memdeck.text.similarity import Relation, best_match

SIMILAR = later("It resembles an entry that is already there.")
TOO_MANY = later("This session has appended to that file 10 times.")
FULL = later("User memory is full at 200 lines. Trim it, then accept this.")
REVIEW_ALL = later("The setting review_all holds every write for review.")


class Synced(NamedTuple):
    outcome: str
    """`added`, `known`, `updated` or `held`."""
    source: Source
    """The file that now holds it."""
    session: str
    entry: Entry | None = None
    """The entry that was already there."""
    proposal: Proposal | None = None

    @property
    def message(self) -> str:
        file, old = self.source.name, mask(self.entry.text) if self.entry else ""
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
        advice = _("Send it again as new to keep both.")
        return f"{held} [{self.entry.id}] “{old}” {advice}"


def sync(
    workspace: Workspace,
    caller: Caller,
    finding: Finding,
    name: str | None,
    *,
    new: bool = False,
    replaces: Entry | None = None,
    allow_secret: bool = False,
    dry_run: bool = False,
) -> Synced:
    kind, topic = require_kind(finding.kind), finding.topic
    screen(finding.text, allow_secret=allow_secret)
    screen(topic or "")
    note = Note(kind, MARKDOWN.clean(finding.text), topic=topic and safe_name(topic))
    with in_session(workspace.state, name, caller, "SYNC", save=not dry_run) as session:
        session.open = True
        step = _Sync(workspace, workspace.tree(), caller, session, note, allow_secret, dry_run)
        return step.replace(replaces) if replaces else step.run(new=new)


@dataclass
class _Sync:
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
        used = sum(document.line_count for document in self.tree.of(TREE, Role.MEMORY))
        if target.scope is Scope.GLOBAL and used + self.note.text.count("\n") >= USER_LINES:
            return self._hold(target, FULL)
        return self._append(target, self.note.text)

    def replace(self, old: Entry) -> Synced:
        return self._update(old, self._as_written(old.source))

    def _as_written(self, target: Source) -> str:
        """Only session notes name their kind."""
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
        repeats = (Relation.SAME,) if new else (Relation.SAME, Relation.LESS, Relation.MORE)
        if found is None or relation not in repeats:
            return self._append(target, self._as_written(target))
        entry, old = found
        # A repeated note goes into the next summary again.
        self.session.summarised = [key for key in self.session.summarised if key != old.key]
        revised = Note.parse(entry.text)._replace(
            repeats=old.repeats + (old.kind is Kind.CORRECTION)
        )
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
        screen(note.text)  # No proposal may hold a secret, whatever the caller allows.
        text = self._as_written(target)
        proposal = propose(
            note.kind or "",
            [Edit(old, text) if old else Add(target, text)],
            evidence=[note.text, *([old.text] if old else [])],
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
        """Returns the file that was written, which may be a later part."""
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
