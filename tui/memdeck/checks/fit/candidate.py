"""What a person asks of `fit`, and what it offers to take out of every chat."""

from typing import NamedTuple

from memdeck.store.document import Entry, Source
from memdeck.store.outline import Section


class Candidate(NamedTuple):
    """An entry of memory, or some of a section of an instruction file. No two share an entry."""

    entries: tuple[Entry, ...]
    target: Source | None
    """Where it goes. `None` drops it, which only an exact repeat may be."""
    why: str
    """The reason, in English. `_` translates it."""
    tokens: int
    """What its text costs. A pointer to it takes a little of that back."""
    section: Section | None = None
    """The section that it is taken from. An entry of memory has none."""
    staying: tuple[Entry, ...] = ()
    """The entries that stay behind, such as prohibitions."""
    when: str = ""
    """A model's words for when to read it, as in "before a release"."""
    frontmatter: str = ""
    """What a new target must start with, if it is a skill or a rule for some paths."""
    is_central: bool = False
    """Whether most chats seem to need it, so that it is among the last to go."""

    @property
    def source(self) -> Source:
        return self.entries[0].source

    @property
    def id(self) -> str:
        return self.entries[0].id

    @property
    def title(self) -> str:
        """Its section's title, or else its first words."""
        return (self.section.title if self.section else "") or self.entries[0].text


class Goal(NamedTuple):
    """What a person asks of `fit`."""

    instructions: bool = False
    """Whether sections of instruction files may move."""
    tokens: int | None = None
    """The size for the start of a chat. Without it, the goal is to be within every limit."""
    agent: str | None = None
    """The one agent to serve."""
    keep: frozenset[str] = frozenset()
    """The ids of the entries that room is being made for. They do not move."""
