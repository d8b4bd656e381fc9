"""The group of a deck that finds what need not be in every chat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.checks.fit import asking, destinations
from memdeck.checks.fit.candidate import Candidate, Goal
from memdeck.checks.fit.choosing import Fitting
from memdeck.checks.fit.moves import steps
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Proposal, propose
from memdeck.store.document import Source
from memdeck.store.outline import Section
from memdeck.store.plan import Action, Plan

if TYPE_CHECKING:
    from memdeck.model.consultation import Consultation
    from memdeck.model.routes import Route


class Room:
    """`deck.room` gives the candidates for `fit`. It writes nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def fitting(self, agent: str | None = None) -> Fitting:
        """Return the candidates in the files as they are now. Raise if `agent` is not in use."""
        view = self._workspace.refresh()
        if agent and agent not in view.loads:
            title = self._workspace.agent(agent).title
            raise MemdeckError(_("{agent} is not in use in this project.", agent=title))
        return Fitting(self._workspace, view)

    def proposals(self, *, instructions: bool, to: int | None, agent: str | None) -> list[Proposal]:
        """Return a proposal for each entry of memory and each page that a goal takes."""
        fitting, goal = self.fitting(agent), Goal(instructions, to, agent)
        found = steps(self._workspace, fitting.view, fitting.choose(goal))
        return [propose(Action.FIT, step, why=first.why) for first, step in found]

    def prepare(
        self, fitting: Fitting, route: Route, agent: str | None = None
    ) -> Consultation[Candidate]:
        """Prepare the requests that ask a model about the sections."""
        sections = [candidate for candidate in fitting.candidates(agent) if candidate.section]
        return asking.consultation(fitting.view, route, sections)

    def consult(self, fitting: Fitting, consultation: Consultation[Candidate]) -> Fitting:
        """Send the requests, and return the candidates in the model's order."""
        answers, count = consultation.answers("parts"), self._workspace.tokenizer.count
        ranking = asking.ranked(fitting.view, fitting.sections, answers, count)
        return Fitting(self._workspace, fitting.view, ranking)

    def pages_for(self, sections: Sequence[Section]) -> list[Source]:
        """Return the linked page that each section would move to, or none if one cannot."""
        return [
            each.target for each in destinations.on_pages(self._workspace, sections) if each.target
        ]

    def to_pages(self, sections: Sequence[Section]) -> Plan:
        """Plan to move whole sections to linked pages, with a pointer in the place of each."""
        found = steps(
            self._workspace, self._workspace.view, destinations.on_pages(self._workspace, sections)
        )
        return Plan(Action.MOVE, tuple(intent for _first, step in found for intent in step))

    def as_skill(self, candidate: Candidate, description: str) -> Candidate:
        return destinations.as_skill(self._workspace, candidate, description)

    def as_rule(self, candidate: Candidate, globs: str) -> Candidate:
        """Send a candidate to a rule for some paths, which spaces separate."""
        return destinations.as_rule(
            self._workspace, candidate, [g.rstrip(",") for g in globs.split()]
        )

    def in_subfolder(self, candidate: Candidate, folder: str) -> Candidate:
        return destinations.in_subfolder(self._workspace, candidate, folder)
