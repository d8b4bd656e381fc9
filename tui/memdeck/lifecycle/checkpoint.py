"""CHECKPOINT: the phase changes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from memdeck.agents.memories.folders import safe_name
from memdeck.agents.memories.slices import CHAT_PHASE, CLOSED, Slice, find_slice, slices_in, title
from memdeck.agents.parts import continuations, existing_parts
from memdeck.base.i18n import _, later, sentences
from memdeck.lifecycle import summary
from memdeck.lifecycle.extraction.extract import Extracted
from memdeck.lifecycle.extraction.proposing import novel
from memdeck.lifecycle.findings import Kind
from memdeck.lifecycle.notes import Note, note_files, notes_in, session_of
from memdeck.lifecycle.sessions import (
    Caller,
    Session,
    all_sessions,
    in_session,
    save_session,
    tiers,
)
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Proposal, propose
from memdeck.review.queue import Queue
from memdeck.store.document import Document, Source
from memdeck.store.masking import Masker
from memdeck.store.plan import Action, Add, Edit, Intent, Plan, Rewrite, apply
from memdeck.store.purge import Purge
from memdeck.store.screening import refuse_secrets
from memdeck.store.snapshot import Snapshot
from memdeck.store.state import Records, State, expect_all
from memdeck.text.secrets import mask
from memdeck.text.similarity import Relation, best_match

RECURS = later("It came up in more than one phase.")


def _read_points(body: Any) -> dict[str, list[str]]:
    return {phase: expect_all(points, str) for phase, points in body.items()}


def _all_points(phases: dict[str, list[str]]) -> list[str]:
    return [point for points in phases.values() for point in points]


def _purged_points(phases: dict[str, list[str]], purge: Purge) -> dict[str, list[str]]:
    return {
        phase: [point for point in points if not purge.is_in(point)]
        for phase, points in phases.items()
    }


PHASE_POINTS = Records("slice", 200, _read_points, texts=_all_points, purged=_purged_points)
"""The points made in each phase of a slice."""
_PHASES_KEPT, _POINTS_KEPT = 50, 200
_FIRST_PHASE = "start"
"""A hook gives this phase to a slice that has been named, but has no summary yet."""
_SAME_POINT = (Relation.SAME, Relation.LESS, Relation.MORE, Relation.DUPLICATE)


class Checkpointed(NamedTuple):
    session: str
    summary: Source | None
    """`None` if there was nothing to summarise."""
    metrics: Source | None
    proposals: list[Proposal]
    """What came up in more than one phase."""
    extracted: Extracted | None = None

    @property
    def message(self) -> str:
        files = ", ".join(source.name for source in (self.summary, self.metrics) if source)
        text = _("Wrote {files}.", files=files) if files else _("Nothing new to summarise.")
        return sentences(text, self.extracted.message) if self.extracted else text


def checkpoint(
    workspace: Workspace,
    caller: Caller,
    slice_name: str,
    phase: str,
    name: str | None,
    *,
    text: str = "",
    metrics: Sequence[tuple[str, str]] = (),
    close: bool = False,
    dry_run: bool = False,
) -> Checkpointed:
    """Summarise a phase of a slice that the caller names. The session then works on that slice."""
    for given in (text, slice_name, phase):
        refuse_secrets(given)
    slice_name, phase = safe_name(slice_name), safe_name(phase)
    with in_session(workspace.state, name, caller, "CHECKPOINT", save=not dry_run) as session:
        step = _Checkpoint(workspace, caller, session)
        notes = step.unplaced_notes(slice_name)
        # The slice takes over the notes of the chat's own summary, which is then closed.
        own = find_slice(step.slices, session.id) if session.guessed else None
        replaced = [file.source for file in own.files] if own and own.name != slice_name else []
        done = step.run(
            slice_name, phase, notes, text, metrics, replaced=replaced, close=close, dry_run=dry_run
        )
        session.slice = "" if close else slice_name
        session.has_named_slice, session.guessed = not close, []
    return done


def continue_slice(workspace: Workspace, caller: Caller, name: str) -> None:
    """Add a session's new notes to the slice that it named or resumed, or to its own summary."""
    with in_session(workspace.state, name, caller, "CHECKPOINT") as session:
        step = _Checkpoint(workspace, caller, session)
        known = find_slice(step.slices, session.slice)
        if known and known.is_open:
            slice_name, phase = known.name, known.phase
        elif session.slice and session.has_named_slice:
            slice_name, phase = session.slice, _FIRST_PHASE
        else:
            slice_name, phase = session.id, CHAT_PHASE
        notes = step.new_notes()
        if not session.has_named_slice:
            session.guessed += [note.key for note in notes]
        step.run(slice_name, phase, notes)


class _Checkpoint:
    """One checkpoint of one session."""

    def __init__(self, workspace: Workspace, caller: Caller, session: Session) -> None:
        self._workspace, self._caller, self._session = workspace, caller, session
        self._tree = tiers(workspace, caller)
        self._note_files = self._note_files_of(session.id)
        self._notes = [note for _entry, note in notes_in(self._note_files)]
        self.slices = slices_in(self._tree)

    def new_notes(self) -> list[Note]:
        return [note for note in self._notes if note.key not in self._session.summarised]

    def unplaced_notes(self, slice_name: str) -> list[Note]:
        """Return the new notes, after those that a hook put elsewhere for want of a name."""
        known = find_slice(self.slices, slice_name)
        placed = {entry.text for file in known.files for entry in file.entries} if known else set()
        return [
            note
            for note in self._notes
            if note.key not in self._session.summarised
            or (note.key in self._session.guessed and note.text not in placed)
        ]

    def run(
        self,
        slice_name: str,
        phase: str,
        notes: list[Note],
        text: str = "",
        metrics: Sequence[tuple[str, str]] = (),
        *,
        replaced: Sequence[Source] = (),
        close: bool = False,
        dry_run: bool = False,
    ) -> Checkpointed:
        workspace, session, tree = self._workspace, self._session, self._tree
        known = find_slice(self.slices, slice_name)
        slice_name = known.name if known else slice_name
        masker = Masker(self._note_files)
        notes = [note._replace(text=masker.mask(" ".join(note.text.split()))) for note in notes]
        notes += summary.notes_in_text(text)
        items = [item for item in map(summary.as_item, notes) if item]

        summary_file = workspace.memories.session.source(f"summary-{slice_name}-{phase}.md")
        metrics_file = workspace.memories.session.source(f"skill-metrics-{slice_name}.md")
        texts = self._summaries(known, summary_file, title(slice_name, phase), items)
        if metrics:
            texts |= self._metrics(metrics_file, phase, metrics)
        finished = list(replaced)
        if close:
            finished += [*self._finished(known, slice_name), *texts, metrics_file]
        texts |= self._marked_closed(finished, texts)

        phases = workspace.state.get(PHASE_POINTS, slice_name) or {}
        proposals = _recurring(workspace, tree, session, phases, phase, notes)
        if texts:
            rewrites = tuple(Rewrite(tree[file], new) for file, new in texts.items())
            workspace.committer(confined=True).commit(
                Plan(Action.CHECKPOINT, rewrites), actor=self._caller.actor, dry_run=dry_run
            )
        if not dry_run:
            Queue(workspace).offer(proposals)
            _keep_points(workspace.state, slice_name, phases, phase, notes)
            if close:
                self._release_other_sessions(slice_name)
        session.summarised = [note.key for note in self._notes]
        session.has_new_notes = False
        session.files = list(dict.fromkeys(session.files + [file.path.name for file in texts]))
        return Checkpointed(
            session.id,
            summary_file if items else None,
            metrics_file if metrics else None,
            proposals,
        )

    def _summaries(
        self, known: Slice | None, target: Source, first_line: str, items: list[summary.Item]
    ) -> dict[Source, str]:
        """Return the new text of each summary that changes. A phase's file is only added to."""
        revised: dict[Source, Document] = {}
        if known and known.is_open:
            items = items + summary.settled_by(items, known)
            revised = {d.source: summary.without_settled(d, items) for d in known.summaries}
        texts = {source: document.text for source, document in revised.items()}
        for part in continuations(target):
            if not items:
                break
            texts[part], items = summary.extend(
                revised.get(part, self._tree[part]), first_line, items
            )
        return {source: text for source, text in texts.items() if text != self._tree[source].text}

    def _metrics(
        self, target: Source, phase: str, metrics: Sequence[tuple[str, str]]
    ) -> dict[Source, str]:
        """Return the new text of the metrics file, or of its parts."""
        current = self._tree.__getitem__
        plan = Plan(Action.CHECKPOINT, _uses(self._tree, target, phase, metrics))
        revisions = apply(self._workspace.complete(plan, current), current)
        return {after.source: after.text for _before, after in revisions}

    def _finished(self, known: Slice | None, slice_name: str) -> list[Source]:
        """Return a slice's summaries, and the notes of every session that worked on it."""
        files = [*known.files] if known else []
        for session in [self._session, *self._other_sessions(slice_name)]:
            notes = self._workspace.memories.session.source(f"notes-{session.id}.md")
            files += existing_parts(self._tree, notes)
        return [document.source for document in files]

    def _marked_closed(self, files: list[Source], texts: dict[Source, str]) -> dict[Source, str]:
        """Return the files' texts with the last line that makes INITIALIZE pass over them."""
        marked = {}
        for source in files:
            document = self._tree[source]
            text = texts.get(source, document.text).rstrip("\r\n")
            if text and not text.rstrip().endswith(CLOSED):
                marked[source] = document.newline.join([text, CLOSED, ""])
        return marked

    def _release_other_sessions(self, slice_name: str) -> None:
        """End their part in a closed slice, so that their hooks do not open it again."""
        for other in self._other_sessions(slice_name):
            other.slice, other.has_named_slice, other.guessed = "", False, []
            other.summarised = [
                note.key for _entry, note in notes_in(self._note_files_of(other.id))
            ]
            other.has_new_notes = False
            save_session(self._workspace.state, other)

    def _other_sessions(self, slice_name: str) -> list[Session]:
        return [
            session
            for session in all_sessions(self._workspace.state).values()
            if session.slice.casefold() == slice_name.casefold() and session.id != self._session.id
        ]

    def _note_files_of(self, session_id: str) -> list[Document]:
        return [file for file in note_files(self._tree) if session_of(file) == session_id]


def _uses(
    tree: Snapshot,
    target: Source,
    phase: str,
    metrics: Sequence[tuple[str, str]],
) -> tuple[Intent, ...]:
    """Return the intents that count each skill's outcome, on one line for each."""
    known = {note.text: (entry, note) for entry, note in notes_in(existing_parts(tree, target))}
    counts = Counter(
        " ".join(f"`{skill}`: {outcome} (in {phase})".split()) for skill, outcome in metrics
    )
    intents: list[Intent] = []
    for text, count in counts.items():
        if text in known:
            entry, note = known[text]
            intents.append(Edit(entry, str(note._replace(repeats=note.repeats + count))))
        else:
            intents.append(Add(target, str(Note(None, text, count))))
    return tuple(intents)


def _points(notes: list[Note]) -> list[Note]:
    """Return the notes that could recur as a finding. A to-do that recurs is just unfinished."""
    return [note for note in notes if note.kind not in (Kind.OPEN, Kind.NEXT, Kind.CORRECTION)]


def _keep_points(
    state: State, slice_name: str, phases: dict[str, list[str]], phase: str, notes: list[Note]
) -> None:
    points = phases.get(phase, []) + [note.text for note in _points(notes)]
    if points:
        updated = phases | {phase: points[-_POINTS_KEPT:]}
        state.put(PHASE_POINTS, {slice_name: dict(list(updated.items())[-_PHASES_KEPT:])})


def _recurring(
    workspace: Workspace,
    tree: Snapshot,
    session: Session,
    phases: dict[str, list[str]],
    phase: str,
    notes: list[Note],
) -> list[Proposal]:
    """Return proposals for the points that another phase of the slice made too."""
    elsewhere = [
        (other, text) for other, texts in phases.items() if other != phase for text in texts
    ]
    drafts = []
    for note in _points(notes):
        earlier, relation = best_match(note.text, elsewhere, lambda pair: pair[1])
        if earlier and relation in _SAME_POINT:
            other, text = earlier
            kind = note.kind if note.kind is Kind.DECISION else Kind.PATTERN
            target = workspace.memories.topic_file(tree, note.topic or "general")
            quotes = (f"{other}: {text}", f"{phase}: {note.text}")
            best = max(note.text, text, key=len)
            if mask(best) == best:
                intents = [Add(target, best)]
                drafts.append(
                    propose(kind, intents, evidence=quotes, session=session.id, why=RECURS)
                )
    return novel(workspace, drafts)
