"""CHECKPOINT: the phase changes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from memdeck.agents.memories.agent import Memories, safe_name
from memdeck.agents.memories.opening import CLOSED, is_closed
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _, later
from memdeck.lifecycle import summary
from memdeck.lifecycle.extraction.extract import Extracted
from memdeck.lifecycle.extraction.proposing import novel
from memdeck.lifecycle.findings import Kind
from memdeck.lifecycle.notes import Note, note_files, notes_in, session_of
from memdeck.lifecycle.sessions import Caller, Session, in_session
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Proposal, propose
from memdeck.review.queue import Queue
from memdeck.store.document import Document, Role, Source
from memdeck.store.masking import Masker
from memdeck.store.plan import Action, Add, Edit, Intent, Plan, Rewrite, apply
from memdeck.store.purge import Purge
from memdeck.store.screening import screen
from memdeck.store.snapshot import Snapshot
from memdeck.store.state import Records, expect_all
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


SLICES = Records("slice", 200, _read_points, texts=_all_points, purged=_purged_points)
"""The points made in each phase of a slice."""
_PHASES, _POINTS = 50, 200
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
        return f"{text} {self.extracted.message}" if self.extracted else text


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
    screen(text)
    screen(slice_name)
    screen(phase)
    slice_name, phase, memories = safe_name(slice_name), safe_name(phase), workspace.memories
    with in_session(workspace.state, name, caller, "CHECKPOINT", save=not dry_run) as session:
        tree = workspace.tree()
        own = [document for document in note_files(tree) if session_of(document) == session.id]
        notes = [note for _entry, note in notes_in(own)]
        masker = Masker(own)
        fresh = [
            note._replace(text=masker.mask(" ".join(note.text.split())))
            for note in notes
            if note.key not in session.summarised
        ]
        fresh += summary.items_in_text(text)

        target = memories.session.source(f"summary-{slice_name}-{phase}.md")
        written = _summary(memories, tree, target, slice_name, phase, fresh)
        uses = memories.session.source(f"skill-metrics-{slice_name}.md")
        counted = Plan(Action.CHECKPOINT, _uses(memories, tree, uses, phase, metrics))
        counted = workspace.complete(counted, tree.__getitem__) if metrics else counted
        written |= {after.source: after.text for _old, after in apply(counted, tree.__getitem__)}
        if close:
            written = _closed(tree, written, slice_name, session)
        plan = Plan(
            Action.CHECKPOINT, tuple(Rewrite(tree[file], new) for file, new in written.items())
        )
        phases = workspace.state.get(SLICES, slice_name) or {}
        proposals = _recurring(workspace, session, phases, phase, fresh)
        if written:
            workspace.committer(confined=True).commit(plan, actor=caller.actor, dry_run=dry_run)
        if not dry_run:
            Queue(workspace).offer(proposals)
            points = [*phases.get(phase, []), *(note.text for note in _points(fresh))]
            kept = dict([*phases.items(), (phase, points[-_POINTS:])][-_PHASES:])
            workspace.state.put(SLICES, {slice_name: kept} if points else {})
        session.summarised = [note.key for note in notes]
        session.files = list(dict.fromkeys(session.files + [s.path.name for s in plan.sources]))
    has_summary = any(map(summary.as_item, fresh))
    return Checkpointed(
        session.id, target if has_summary else None, uses if metrics else None, proposals
    )


def _summary(
    memories: Memories,
    tree: Snapshot,
    target: Source,
    slice_name: str,
    phase: str,
    fresh: list[Note],
) -> dict[Source, str]:
    """A second checkpoint in one phase adds to the first."""
    items = list(filter(None, map(summary.as_item, fresh)))
    written = {}
    for part in memories.continuations(target):
        if not items:
            break
        text, items = summary.extend(tree[part], summary.title(slice_name, phase), items)
        if text != tree[part].text:
            written[part] = text
    return written


def _closed(
    tree: Snapshot, written: dict[Source, str], slice_name: str, session: Session
) -> dict[Source, str]:
    """Mark the slice's files and the session's notes, so that INITIALIZE passes over them."""

    def belongs(document: Document) -> bool:
        name, text = document.source.path.name, document.text
        if text.startswith("# Summary: ") and " / " in text.partition("\n")[0]:
            return text.startswith(summary.title(slice_name))
        return name.startswith(f"summary-{slice_name}-") or name in (
            f"skill-metrics-{slice_name}.md",
            f"notes-{session.id}.md",
        )

    documents = [
        d for d in tree.of(TREE, Role.SESSION) if belongs(d) and d.text and not is_closed(d)
    ]
    texts = {document.source: document.text for document in documents} | written
    ends = {source: tree[source].newline for source in texts}
    return {s: ends[s].join([text.rstrip("\r\n"), CLOSED, ""]) for s, text in texts.items()}


def _uses(
    memories: Memories,
    tree: Snapshot,
    target: Source,
    phase: str,
    metrics: Sequence[tuple[str, str]],
) -> tuple[Intent, ...]:
    known = {note.text: (entry, note) for entry, note in notes_in(memories.parts(tree, target))}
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
    """What could recur as a finding. A to-do that comes back is just unfinished."""
    return [note for note in notes if note.kind not in (Kind.OPEN, Kind.NEXT, Kind.CORRECTION)]


def _recurring(
    workspace: Workspace,
    session: Session,
    phases: dict[str, list[str]],
    phase: str,
    fresh: list[Note],
) -> list[Proposal]:
    elsewhere = [
        (other, text) for other, texts in phases.items() if other != phase for text in texts
    ]
    drafts = []
    for note in _points(fresh) if elsewhere else ():
        earlier, relation = best_match(note.text, elsewhere, lambda pair: pair[1])
        if earlier and relation in _SAME_POINT:
            other, text = earlier
            kind = note.kind if note.kind is Kind.DECISION else Kind.PATTERN
            target = workspace.memories.topic_file(workspace.tree(), note.topic or "general")
            quotes = (f"{other}: {text}", f"{phase}: {note.text}")
            if mask(best := max(note.text, text, key=len)) == best:
                intents = [Add(target, best)]
                drafts.append(
                    propose(kind, intents, evidence=quotes, session=session.id, why=RECURS)
                )
    return novel(workspace, drafts)
