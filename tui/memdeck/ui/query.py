"""The filter line: words, `is:`, `agent:`, `file:`, `older:` and `sort:`."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from memdeck.agents.load import Fate
from memdeck.agents.registry import REGISTRY

_STATES = (*Fate, "pinned", "new", "problem", "instructions", "used", "unused")
_AGE = re.compile(r"([0-9]{0,5})([dwmy]?)")
_DAYS_IN = {"w": 7, "m": 30, "y": 365}


class Order(StrEnum):
    FILE = "file"
    SIZE = "size"
    AGE = "age"
    USE = "use"


@dataclass
class Query:
    """A half-typed `is:le` already matches, so that the list does not blink empty on the way."""

    text: str = ""
    words: list[str] = field(default_factory=list)
    states: set[str] = field(default_factory=set)
    agents: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    older_days: int = 0
    order: Order = Order.FILE
    unknown: list[str] = field(default_factory=list)
    """The terms that have a filter's name but none of its values. They filter nothing."""

    def __post_init__(self) -> None:
        for term in self.text.casefold().split():
            name, colon, value = term.replace("：", ":").partition(":")
            if not colon or name not in ("is", "agent", "file", "older", "sort"):
                self.words.append(term)
            elif not self._take(name, value):
                self.unknown.append(term)

    def _take(self, name: str, value: str) -> bool:
        """Add one filter, and return whether its value is known."""
        if name == "is":
            wanted = value.replace("-", "").replace("_", "")
            states = {state for state in _STATES if state.replace("_", "").startswith(wanted)}
            self.states |= states
            return bool(states)
        if name == "agent":
            agents = [agent for agent in REGISTRY if agent.startswith(value)]
            self.agents += agents
            return bool(agents)
        if name == "older":
            if age := _AGE.fullmatch(value):
                self.older_days = int(age[1] or 0) * _DAYS_IN.get(age[2], 1)
            return age is not None
        if name == "sort":
            orders = [order for order in Order if order.startswith(value)]
            self.order = orders[0] if orders else self.order
            return bool(orders)
        self.files.append(value)
        return True

    @property
    def narrows(self) -> bool:
        """Whether it may hide entries."""
        return bool(self.words or self.states or self.agents or self.files or self.older_days)

    def admits_agent(self, agent: str) -> bool:
        return not self.agents or agent in self.agents

    @property
    def asks_about_use(self) -> bool:
        return self.order is Order.USE or (bool(self.states) and self.states <= {"used", "unused"})

    def in_next_order(self, *, has_chats: bool) -> "Query":
        """Return the same filter, sorted by size, then by age, then by use, then as written."""
        orders = [order for order in Order if has_chats or order is not Order.USE]
        later_ones = orders[orders.index(self.order) + 1 :] if self.order in orders else []
        order = later_ones[0] if later_ones else Order.FILE
        terms = [term for term in self.text.split() if not re.match("(?i)sort[:：]", term)]
        return Query(" ".join(terms if order is Order.FILE else [*terms, f"sort:{order}"]))
