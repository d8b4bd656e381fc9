"""What mining yields."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Remark:
    """Something a person said that may be worth keeping."""

    kind: str  # "preference", "pattern", "pitfall" or "correction"
    text: str  # one line that stands alone as a memory entry
    quote: str  # the person's words, on one line
    chat: str  # the conversation it came from


@dataclass(frozen=True, slots=True)
class Finding:
    """Something worth proposing, with the remarks that are its evidence."""

    kind: str
    text: str
    remarks: tuple[Remark, ...]
