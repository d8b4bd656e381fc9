"""The gentlest plan that leaves a tenth of each full budget free. No unique text is deleted."""

from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from memdeck.agents.load import Fate, Meter, Unit
from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import later
from memdeck.checks.limits import gauges, overruns
from memdeck.checks.outdated import RULE
from memdeck.checks.overlap import keep_first, related
from memdeck.checks.problem import cost
from memdeck.project.preview import preview
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Scope, Source
from memdeck.store.outline import outline_of
from memdeck.store.plan import Action, Move, Plan, Remove
from memdeck.text.secrets import find_secrets
from memdeck.text.similarity import Relation

REPEAT = later("An exact repeat of another entry.")
INACTIVE = later("It has expired or is retired.")
COVERED = later("Another entry says the same, or more.")
LEAST_VALUABLE = later("It frees the most room at the least loss.")
_ORDER = (REPEAT, INACTIVE, COVERED, LEAST_VALUABLE)
_AIM = 0.9


class Relief(NamedTuple):
    entry: Entry
    target: Source | None
    """`None` drops it."""
    why: str


def fit(workspace: Workspace, view: View, *, instructions: bool) -> list[Relief]:
    steps: list[Relief] = []
    for meter in overruns(workspace, view):
        taken = {step.entry for step in steps}
        options = [
            step
            for step in _options(workspace, view, meter)
            if step.entry not in taken and (instructions or not step.entry.source.is_instructions)
        ]
        # An agent may refuse a change to an index that it makes itself.
        with suppress(MemdeckError):
            steps += _enough(workspace, view, meter, steps, options)
    return steps


def _enough(
    workspace: Workspace, view: View, meter: Meter, earlier: list[Relief], options: list[Relief]
) -> list[Relief]:
    @cache
    def strain(count: int) -> tuple[int, int]:
        steps = (*earlier, *options[:count])
        intents = tuple(Move(e, to) if to else Remove(e) for e, to, _why in steps)
        after = preview(workspace, Plan(Action.FIT, intents), view).after
        now = [m for m in gauges(workspace, after, meter.agent) if m.name == meter.name]
        return (now[0].left_out, max(0, now[0].used - int(_AIM * meter.limit))) if now else (0, 0)

    # What cannot move may be too much alone. Then the aim is the best that can be had, unless the
    # limit is only the person's own, which is no reason to empty their memory.
    best = strain(len(options))
    if meter.unit is Unit.TOKENS and best[1] > meter.limit - int(_AIM * meter.limit):
        return []
    count = bisect_left(range(len(options)), True, key=lambda count: strain(count) <= best)
    free = [step for step in options[count:] if step.why in (REPEAT, INACTIVE)]
    return options[:count] + free if count else []


def _options(workspace: Workspace, view: View, meter: Meter) -> list[Relief]:
    """Every entry that may go, gentlest first."""
    judged = [pair for document in meter.covers for pair in view.judged(document, meter.agent)]
    # A description stays with its skill, which a person can switch off instead.
    judged = [(entry, verdict) for entry, verdict in judged if not entry.source.is_listed]
    counted = [entry for entry, verdict in judged if verdict.fate is not Fate.IGNORED]
    reasons = {entry: INACTIVE for entry in counted if not entry.marks.is_active()}
    active = sorted((entry for entry in counted if entry not in reasons), key=keep_first)
    superseded = set()
    for kept, other, relation in related(view, active):
        if (kept.text, kept.source, kept.headings) == (other.text, other.source, other.headings):
            reasons[other] = REPEAT
        elif relation in (Relation.SAME, Relation.DUPLICATE, Relation.LESS, Relation.MORE):
            reasons.setdefault(kept if relation is Relation.MORE else other, COVERED)
        else:
            superseded.add(kept)

    worth = _worth(view, meter, counted, superseded)
    steps = []
    for entry in sorted(counted, key=worth.__getitem__):
        why = reasons.get(entry, LEAST_VALUABLE)
        stays = entry.marks.pinned and why != INACTIVE
        # No other file would take these. `check` deals with them.
        stays |= bool(find_secrets(entry.text)) or len(entry.text) > limits.ENTRY_CHARS
        # A lead-in goes along with what it introduces, and never without it.
        stays |= outline_of(view.snapshot[entry.source]).passage_of(entry).lead_in == entry
        target = _destination(workspace, entry, why)
        stays |= bool(target and f"({target.path.name})" in entry.text)
        if not (stays or view.snapshot[entry.source].read_only or entry.source.refusal):
            steps.append(Relief(entry, target, why))
    return sorted(steps, key=lambda step: _ORDER.index(step.why))


def _worth(
    view: View, meter: Meter, entries: list[Entry], superseded: set[Entry]
) -> dict[Entry, tuple[float, float]]:
    """Value for the room that it takes: first its section's, and then its own.

    In a plain list, the later entries are the newer. In a document the top is the overview, and a
    long section is detail, which is best moved together.
    """
    documents = {view.snapshot[entry.source] for entry in entries}
    sectioned = {d.source for d in documents if len({e.headings for e in d.entries}) > 2}
    sections: dict[object, dict[Entry, float]] = defaultdict(dict)
    for entry in entries:
        place = entry.position / len(view.snapshot[entry.source].entries)
        value = 1.5 - place / 100 if entry.source in sectioned else 1 + place
        value *= 2 if RULE.search(entry.text) else 1
        value *= 1.5 if entry.source.scope is Scope.GLOBAL else 1
        value *= 0.5 if entry in superseded else 1
        value *= 4 if "](" in entry.text else 1  # It stands for a whole file.
        section = (entry.source, entry.headings) if entry.source in sectioned else entry
        sections[section][entry] = value / (1 if meter.unit is Unit.LINES else cost(entry))
    worth: dict[Entry, tuple[float, float]] = {}
    for values in sections.values():
        together = sum(values.values()) / len(values) ** 1.5
        worth |= {entry: (together, own) for entry, own in values.items()}
    return worth


def _destination(workspace: Workspace, entry: Entry, why: str) -> Source | None:
    memories, source = workspace.memories, entry.source
    if why == REPEAT:
        return None
    # A link may be the only way to its topic, so it has to stay within reach too.
    aside = workspace.agent(source.agent).overflow(source)
    if aside and (why == LEAST_VALUABLE or "](" in entry.text):
        return aside
    if why == LEAST_VALUABLE and not source.private and source.agent != memories.name:
        return memories.repo.source(f"{source.agent}-notes.md")
    return memories.archive_for(source)
