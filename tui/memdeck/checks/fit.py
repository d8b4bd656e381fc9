"""The gentlest plan under which nothing is left out. No unique text is deleted."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from memdeck.agents.load import Fate, Meter, Unit
from memdeck.base import limits
from memdeck.base.i18n import later
from memdeck.checks.overlap import keep_first, related
from memdeck.project.preview import preview
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Scope, Source
from memdeck.store.plan import Action, Plan, Remove
from memdeck.text.secrets import find_secrets
from memdeck.text.similarity import Relation

REPEAT = later("An exact repeat of another entry.")
INACTIVE = later("It has expired or is retired.")
COVERED = later("Another entry says the same, or more.")
LEAST_VALUABLE = later("Old and long, so it frees the most room at the least loss.")
_ORDER = (REPEAT, INACTIVE, COVERED, LEAST_VALUABLE)
_RULE = re.compile(
    r"(?i)\b(?:always|never|must|don't|do not|prefers?)\b|必须|不要|禁止|严禁|不得|偏好|铁律"
)
_SECOND_LOOKS = 60


class Relief(NamedTuple):
    entry: Entry
    target: Source | None
    """`None` drops it."""
    why: str


def fit(workspace: Workspace, view: View, *, instructions: bool) -> list[Relief]:
    steps: list[Relief] = []
    for meter in view.meters:
        if meter.is_over and (
            instructions or not any(d.source.is_instructions for d in meter.covers)
        ):
            steps += _relieve(workspace, view, meter, steps)
    return steps


def _relieve(workspace: Workspace, view: View, meter: Meter, earlier: list[Relief]) -> list[Relief]:
    def strain(steps: Sequence[Relief]) -> tuple[int, int]:
        plan = Plan(Action.FIT, tuple(Remove(step.entry) for step in (*earlier, *steps)))
        meters = preview(workspace, plan, view).after.loads[meter.agent].meters
        now = next((m for m in meters if m.name == meter.name), None)
        return (now.left_out, max(0, now.used - now.limit)) if now else (0, 0)

    taken = {step.entry for step in earlier}
    options = [step for step in _options(workspace, view, meter) if step.entry not in taken]
    # Pinned entries alone may be too much; then the aim is the best that can be had.
    best = strain(options)
    count = bisect_left(range(len(options)), True, key=lambda n: strain(options[:n]) <= best)
    chosen = options[:count]
    for step in reversed(chosen[-_SECOND_LOOKS:]):
        without = [other for other in chosen if other is not step]
        if step.why == LEAST_VALUABLE and strain(without) <= best:
            chosen = without
    free = [step for step in options[count:] if step.why in (REPEAT, INACTIVE)]
    return chosen + free if chosen else []


def _options(workspace: Workspace, view: View, meter: Meter) -> list[Relief]:
    """Every entry that may go, gentlest first."""
    judged = [pair for document in meter.covers for pair in view.judged(document, meter.agent)]
    counted = [entry for entry, verdict in judged if verdict.fate is not Fate.IGNORED]
    reasons = {entry: INACTIVE for entry in counted if not entry.marks.is_active()}
    active = sorted((entry for entry in counted if entry not in reasons), key=keep_first)
    superseded = set()
    for kept, other, relation in related(active):
        if (kept.text, kept.source, kept.heading) == (other.text, other.source, other.heading):
            reasons[other] = REPEAT
        elif relation in (Relation.SAME, Relation.DUPLICATE, Relation.LESS, Relation.MORE):
            reasons.setdefault(kept if relation is Relation.MORE else other, COVERED)
        else:
            superseded.add(kept)

    def worth(entry: Entry) -> float:
        """Value for each character spent: newer entries, rules and Global ones have more."""
        value = 1 + entry.position / len(view.snapshot[entry.source].entries)
        value *= 2 if _RULE.search(entry.text) else 1
        value *= 1.5 if entry.source.scope is Scope.GLOBAL else 1
        value *= 0.5 if entry in superseded else 1
        return value if meter.unit is Unit.LINES else value / (len(entry.text) + 3)

    steps = []
    for entry in sorted(counted, key=worth):
        why = reasons.get(entry, LEAST_VALUABLE)
        stays = entry.marks.pinned and why != INACTIVE
        # No other file would take these. `check` deals with them.
        stays |= bool(find_secrets(entry.text)) or len(entry.text) > limits.ENTRY_CHARS
        if not (stays or view.snapshot[entry.source].read_only):
            steps.append(Relief(entry, _destination(workspace, entry, why), why))
    return sorted(steps, key=lambda step: _ORDER.index(step.why))


def _destination(workspace: Workspace, entry: Entry, why: str) -> Source | None:
    memories, source = workspace.memories, entry.source
    if why == REPEAT:
        return None
    if why == LEAST_VALUABLE and not source.private and source.agent != memories.name:
        return memories.repo.source(f"{source.agent}-notes.md")
    return memories.archive_for(source)
