"""Chooses the fewest candidates that bring each meter down to its aim."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from memdeck.agents.load import Fate, Meter, Unit
from memdeck.agents.registry import TREE
from memdeck.base.errors import MemdeckError
from memdeck.checks.fit import memory, sections
from memdeck.checks.fit.candidate import Candidate, Goal
from memdeck.checks.fit.moves import steps
from memdeck.checks.limits import gauges
from memdeck.project.preview import preview
from memdeck.project.view import TOKEN_BUDGET, View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Entry
from memdeck.store.plan import Action, Plan

_SHARE_OF_LIMIT = 0.9
"""A meter that is over its limit is brought down to this share, so that it has room to grow."""


class Fitting:
    """The candidates of one view. A model's `ranking` replaces memdeck's own for the sections."""

    def __init__(
        self, workspace: Workspace, view: View, ranking: Sequence[Candidate] | None = None
    ) -> None:
        self._workspace, self.view, self._ranking = workspace, view, ranking
        self._memory: dict[tuple[Entry, ...], list[Candidate]] = {}

    @cached_property
    def sections(self) -> Sequence[Candidate]:
        """The candidates in instruction files, the least needed first."""
        if self._ranking is not None:
            return self._ranking
        return sections.candidates(self._workspace, self.view)

    def candidates(self, agent: str | None = None) -> list[Candidate]:
        """Return all that could leave the start of a chat, the least needed first."""
        found: dict[Entry, Candidate] = {}
        for name in [agent] if agent else chatting(self.view):
            sent = [d for meter in self._sizes(self.view, name, 1) for d in meter.covers]
            for candidate in self._options(name, sent, instructions=True):
                found.setdefault(candidate.entries[0], candidate)
        return _gentlest_first(list(found.values()))

    def plan(self, chosen: Sequence[Candidate]) -> Plan:
        found = steps(self._workspace, self.view, chosen)
        return Plan(Action.FIT, tuple(intent for _first, step in found for intent in step))

    def unmet(self, goal: Goal, view: View | None = None) -> list[Meter]:
        """Return the meters that are over the goal, in this view or in a later one."""
        view = view or self.view
        measured = chatting(view) if goal.tokens else view.loads
        agents = [goal.agent] if goal.agent else measured
        return [m for agent in agents for m in self._meters(view, agent, goal) if m.is_over]

    def choose(self, goal: Goal) -> list[Candidate]:
        """Return the candidates that meet a goal, or that come as near as they can.

        If no size is asked for and nothing is over, they are those that a model has advised.
        """
        unmet = self.unmet(goal)
        if self._ranking and not unmet and not goal.tokens:
            return [candidate for candidate in self._ranking if not candidate.is_central]
        chosen: list[Candidate] = []
        for meter in unmet:
            taken = {candidate.entries for candidate in chosen}
            options = self._options(meter.agent, meter.covers, instructions=goal.instructions)
            options = [option for option in options if option.entries not in taken]
            options = [o for o in options if not any(e.id in goal.keep for e in o.entries)]
            # An agent may refuse a change to an index that it makes itself.
            with suppress(MemdeckError):
                chosen += self._enough(goal, meter, chosen, options)
        return chosen

    def _meters(self, view: View, agent: str, goal: Goal) -> Iterator[Meter]:
        if goal.tokens:
            return self._sizes(view, agent, goal.tokens)
        return gauges(self._workspace, view, agent)

    def _sizes(self, view: View, agent: str, tokens: int) -> Iterator[Meter]:
        """Yield a meter for the whole start of a chat, as if its budget were `tokens`."""
        meters = view.budgets(agent, tokens, self._workspace.tokenizer.count)
        return (meter for meter in meters if meter.name == TOKEN_BUDGET)

    def _options(
        self, agent: str, files: Sequence[Document], *, instructions: bool
    ) -> list[Candidate]:
        judged = (pair for document in files for pair in self.view.judged(document, agent))
        counted = [entry for entry, verdict in judged if verdict.fate is not Fate.IGNORED]
        entries = tuple(entry for entry in counted if not entry.source.is_instructions)
        if entries not in self._memory:
            self._memory[entries] = memory.candidates(self._workspace, self.view, entries)
        in_files = set(counted)
        parts = [c for c in self.sections if c.entries[0] in in_files] if instructions else []
        return _gentlest_first([*self._memory[entries], *parts])

    def _enough(
        self, goal: Goal, meter: Meter, earlier: list[Candidate], options: list[Candidate]
    ) -> list[Candidate]:
        aim = meter.limit if goal.tokens else int(_SHARE_OF_LIMIT * meter.limit)

        @cache
        def excess(count: int) -> tuple[int, int]:
            """Return the entries left out, and the amount over the aim, after `count` options."""
            plan = self.plan([*earlier, *options[:count]])
            after = preview(self._workspace, plan, self.view).after
            now = [m for m in self._meters(after, meter.agent, goal) if m.name == meter.name]
            return (now[0].left_out, max(0, now[0].used - aim)) if now else (0, 0)

        # What cannot move may already exceed the limit. If that limit is only a person's wish, it
        # is no reason to empty their memory.
        if meter.unit is Unit.TOKENS and aim + excess(len(options))[1] > meter.limit:
            return [option for option in options if option.section]
        best = excess(len(options))
        count = bisect_left(range(len(options)), True, key=lambda count: excess(count) <= best)
        free = [c for c in options[count:] if c.why in (memory.REPEAT, memory.INACTIVE)]
        return options[:count] + free if count else []


def chatting(view: View) -> list[str]:
    """Return the loads that start a chat. memdeck's own store does once an agent is connected."""
    return [name for name in view.in_use if name != TREE or view.connected]


def _gentlest_first(candidates: list[Candidate]) -> list[Candidate]:
    """Sort candidates by what an agent would miss. Within each group, they keep their order."""

    def group(candidate: Candidate) -> int:
        if candidate.why in memory.REDUNDANT:
            return 0
        if candidate.section:
            return 4 if candidate.is_central else 1  # The team's rules are the very last.
        return 3 if candidate.is_central else 2

    return sorted(candidates, key=group)
