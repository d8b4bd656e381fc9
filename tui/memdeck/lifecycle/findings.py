"""Findings, their kinds, and each time that one was seen."""

from enum import StrEnum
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
"""Those that SYNC takes. The other two are only headings of a summary."""


class Finding(NamedTuple):
    """Something worth keeping."""

    kind: str
    text: str
    evidence: str = ""
    topic: str | None = None


class Sighting(NamedTuple):
    """One occurrence of a finding, in a message or a note. Its fields are a stored format."""

    kind: str
    text: str
    quote: str
    session: str
    stated: bool = False
    """It was handed in as a finding, and not picked out of the person's words."""
    topic: str | None = None


def require_kind(kind: str | None) -> Kind:
    if kind not in KINDS:
        raise MemdeckError(not_one_of(kind, KINDS))
    return Kind(kind)
