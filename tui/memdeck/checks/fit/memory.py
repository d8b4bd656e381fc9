"""The entries of memory that `fit` may move aside. No unique text is deleted."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import mean

from memdeck.base import limits
from memdeck.base.i18n import later
from memdeck.checks.fit.candidate import Candidate
from memdeck.checks.fit.staying import everyday_commands
from memdeck.checks.outdated import RULE
from memdeck.checks.overlap import keep_first, related
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Scope, Source
from memdeck.store.outline import outline_of
from memdeck.text.similarity import Relation

REPEAT = later("An exact repeat of another entry.")
INACTIVE = later("It has expired or is retired.")
COVERED = later("Another entry says the same, or more.")
NOTE = later("A note that states no rule.")
RULE_OR_LINK = later("A rule or a link, so it is among the last to go.")
REDUNDANT = (REPEAT, INACTIVE, COVERED)
"""The reasons for which an agent loses nothing that it should know, in the order of use."""


def candidates(workspace: Workspace, view: View, entries: Sequence[Entry]) -> list[Candidate]:
    """Return those of one agent's entries that may go, the least valuable first."""
    reasons = {entry: INACTIVE for entry in entries if not entry.marks.is_active()}
    active = sorted((entry for entry in entries if entry not in reasons), key=keep_first)
    superseded = set()
    for kept, other, relation in related(view, active):
        if (kept.text, kept.source, kept.headings) == (other.text, other.source, other.headings):
            reasons[other] = REPEAT
        elif relation in (Relation.SAME, Relation.DUPLICATE, Relation.LESS, Relation.MORE):
            reasons.setdefault(kept if relation is Relation.MORE else other, COVERED)
        else:
            superseded.add(kept)

    found = []
    values = _values(view, entries, superseded)
    commands = _commands([entry for entry in entries if entry not in reasons])
    for entry in sorted(entries, key=values.__getitem__):
        why = reasons.get(entry, RULE_OR_LINK if _is_rule_or_link(entry) else NOTE)
        target = _destination(workspace, entry, why)
        if entry not in commands and not _must_stay(view, entry, why, target):
            tokens = workspace.tokenizer.count(entry.raw) + 1
            found.append(Candidate((entry,), target, why, tokens, is_central=why == RULE_OR_LINK))
    order = (*REDUNDANT, NOTE, RULE_OR_LINK)
    return sorted(found, key=lambda candidate: order.index(candidate.why))


def _commands(entries: Sequence[Entry]) -> set[Entry]:
    """Return each file's everyday commands. Agents that share a file then agree on them."""
    by_file = groupby(entries, lambda entry: entry.source)
    return {entry for _source, group in by_file for entry in everyday_commands(group)}


def _is_rule_or_link(entry: Entry) -> bool:
    return "](" in entry.text or bool(RULE.search(entry.text))


def _must_stay(view: View, entry: Entry, why: str, target: Source | None) -> bool:
    document = view.snapshot[entry.source]
    if document.read_only or entry.source.refusal or (entry.marks.pinned and why != INACTIVE):
        return True
    # No other file would take these. `check` deals with them.
    if view.masked(entry) != entry.text or len(entry.text) > limits.ENTRY_CHARS:
        return True
    # A lead-in goes along with what it introduces, and never without it.
    if outline_of(document).passage_of(entry).lead_in == entry:
        return True
    return target is not None and f"({target.path.name})" in entry.text


def _values(
    view: View, entries: Sequence[Entry], superseded: set[Entry]
) -> dict[Entry, tuple[float, float]]:
    """Return the value of each entry's section, and then its own. Length has no part in either.

    In a plain list, the later entries are the newer. In a document, the top is the overview, and
    a section's entries move together.
    """
    documents = {view.snapshot[entry.source] for entry in entries}
    sectioned = {d.source for d in documents if len({e.headings for e in d.entries}) > 2}
    groups: dict[object, dict[Entry, float]] = defaultdict(dict)
    for entry in entries:
        place = entry.position / len(view.snapshot[entry.source].entries)
        value = 2 - place if entry.source in sectioned else 1 + place
        value *= 2 if RULE.search(entry.text) else 1
        value *= 1.5 if entry.source.scope is Scope.GLOBAL else 1
        value *= 0.5 if entry in superseded else 1
        group = (entry.source, entry.headings) if entry.source in sectioned else entry
        groups[group][entry] = value
    values: dict[Entry, tuple[float, float]] = {}
    for group_values in groups.values():
        together = mean(group_values.values())
        values |= {entry: (together, own) for entry, own in group_values.items()}
    return values


def _destination(workspace: Workspace, entry: Entry, why: str) -> Source | None:
    memories, source = workspace.memories, entry.source
    if why == REPEAT:
        return None
    # A link may be the only way to its topic, so it has to stay within reach too.
    overflow = workspace.agent(source.agent).overflow(source)
    if overflow and (why not in REDUNDANT or "](" in entry.text):
        return overflow
    if why not in REDUNDANT and not source.private and source.agent != memories.name:
        return memories.repo.source(f"{source.agent}-notes.md")
    return memories.archive_for(source)
