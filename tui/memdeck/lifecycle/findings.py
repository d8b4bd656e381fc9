"""Findings, their kinds, and their sightings."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from memdeck.base.errors import MemdeckError
from memdeck.text.refusals import not_one_of


class Kind(StrEnum):
    PITFALL = "pitfall"
    CAPABILITY = "capability"
    PREFERENCE = "preference"
    DEBUGGING = "debugging"
    PROGRESS = "progress"
    DECISION = "decision"
    CORRECTION = "correction"
    PATTERN = "pattern"
    DEVIATION = "deviation"
    OPEN = "open"
    NEXT = "next"


KINDS = tuple(kind.value for kind in Kind if kind not in (Kind.OPEN, Kind.NEXT))
"""The kinds that SYNC takes. The other two are only headings of a summary."""

SCOPES = ("global", "project")


class Strength(IntEnum):
    """How clearly a sighting asks to be kept."""

    IF_REPEATED = 0
    UNSURE = 1
    SURE = 2


class Finding(NamedTuple):
    """Something worth keeping."""

    kind: str
    text: str
    evidence: str = ""
    topic: str | None = None
    scope: str | None = None
    """One of `SCOPES`. Without it, the kind decides."""
    sure: bool = True


class Sighting(NamedTuple):
    """One occurrence of a finding, in a message or a note. Its fields are a stored format."""

    kind: str
    text: str
    quote: str
    session: str
    stated: bool = False
    """It was handed in as a finding. Otherwise the rules picked it out of the person's words."""
    topic: str | None = None
    scope: str | None = None
    strength: Strength = Strength.SURE
    by_tool: bool = False
    """The quotation is from a command or its output, and not from the person."""
    at: float = 0
    """When it was said, if that is known."""
    before: str = ""
    """The words of the message that stand before the quotation."""
    after: str = ""
    in_long_message: bool = False
    """It is part of a long description of a task, so saying it again there does not count."""

    @property
    def is_aside(self) -> bool:
        """Whether this is an ordinary request beside a task, which counts only if said again."""
        return self.strength is Strength.IF_REPEATED and not self.stated


def require_kind(kind: str | None) -> Kind:
    if kind not in KINDS:
        raise MemdeckError(not_one_of(kind, KINDS))
    return Kind(kind)
