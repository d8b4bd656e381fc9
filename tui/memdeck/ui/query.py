"""The filter line: words, `is:`, `agent:`, `file:`, `older:` and `sort:age`."""

import re
from typing import NamedTuple, Self

from memdeck.agents.load import Fate

FLAGS = ("pinned", "new", "problem", "instructions")
_DAYS = {"w": 7, "m": 30, "y": 365}
_STATES = (*Fate, *FLAGS)


class Query(NamedTuple):
    words: tuple[str, ...] = ()
    states: frozenset[str] | None = None
    agents: tuple[str, ...] = ()
    older_days: int = 0
    by_age: bool = False
    files: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """A half-typed `is:le` already matches, so the panes do not blink empty on the way."""
        words, agents, files, older_days, by_age = [], [], [], 0, False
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
            elif colon and name == "file":
                files.append(value)
            elif colon and name == "older":
                digits = re.match(r"[0-9]{0,5}", value)
                older_days = int((digits and digits[0]) or 0) * _DAYS.get(value[-1:], 1)
            elif colon and name == "sort":
                by_age = True
            else:
                words.append(word)
        wanted_states = None if states is None else frozenset(states)
        return cls(tuple(words), wanted_states, tuple(agents), older_days, by_age, tuple(files))

    @property
    def is_empty(self) -> bool:
        return self == Query()

    def admits_agent(self, agent: str) -> bool:
        return not self.agents or agent.startswith(self.agents)
