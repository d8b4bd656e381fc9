"""What mining yields."""

from typing import NamedTuple


class Remark(NamedTuple):
    """Something a person said that may be worth keeping."""

    kind: str  # "preference", "pattern", "pitfall" or "correction"
    text: str  # one line that stands alone as a memory entry
    quote: str  # the person's words, on one line
    chat: str  # the conversation it came from


class Finding(NamedTuple):
    """Something worth proposing, with the remarks that are its evidence."""

    kind: str
    text: str
    remarks: tuple[Remark, ...]
