"""The figures of the budget page. They are slow to work out, so a thread does that."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memdeck.api.deck import Deck
from memdeck.present.budget import Measure, Spending
from memdeck.project.growth import CostStep
from memdeck.project.view import View


class AgentBudget(NamedTuple):
    today: Spending
    steps: Sequence[CostStep]
    measure: Measure


class Budgets(NamedTuple):
    """All that the page shows, as of one view."""

    view: View
    by_agent: Mapping[str, AgentBudget]
    notices: Sequence[str]

    @classmethod
    def work_out(cls, deck: Deck) -> "Budgets":
        deck.activity.record_outside_changes()
        view = deck.view
        growth = deck.agents.growth(view)
        by_agent = {}
        for agent, steps in growth.steps.items():
            today = Spending.of(deck, view, agent)
            by_agent[agent] = AgentBudget(today, steps, Measure.choose(today.limits, steps))
        return cls(view, by_agent, growth.notices)
