"""The filter line: words, `is:` and `agent:`."""

from typing import NamedTuple, Self

from memdeck.agents.load import Fate

FLAGS = ("pinned", "new", "problem", "instructions")
_STATES = (*Fate, *FLAGS)


class Query(NamedTuple):
    words: tuple[str, ...] = ()
    states: frozenset[str] | None = None
    agents: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """A half-typed `is:le` already matches, so the panes do not blink empty on the way."""
        words, agents = [], []
        states: set[str] | None = None
        for word in text.casefold().split():
            name, colon, value = word.replace("：", ":").partition(":")
            if colon and name == "is":
                wanted = value.replace("-", "").replace("_", "")
                states = (states or set()) | {
                    state for state in _STATES if state.replace("_", "").startswith(wanted)
                }
            elif colon and name == "agent":
                agents.append(value)
            else:
                words.append(word)
        return cls(tuple(words), None if states is None else frozenset(states), tuple(agents))

    @property
    def is_empty(self) -> bool:
        return self == Query()

    def admits_agent(self, agent: str) -> bool:
        return not self.agents or agent.startswith(self.agents)
