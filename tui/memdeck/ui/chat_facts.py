"""What the chats show, arranged so that a row or the details can look it up at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memdeck.store.document import Document, Entry
from memdeck.store.outline import Section

if TYPE_CHECKING:
    from memdeck.project.usage.facts import Offer, ProjectUsage, Tally, Use


class ChatFacts:
    """They go by ids and paths, and so still serve a newer view until they are read again."""

    def __init__(self, usage: ProjectUsage) -> None:
        self.usage = usage
        self._offers = {offer.path: offer for offer in usage.offers if offer.document}
        self._uses: dict[str, dict[str, Use]] = {}
        for use in usage.uses:
            self._uses.setdefault(use.entry.id, {}).setdefault(use.text, use)
        self._sources = {use.entry.source for use in usage.uses}

    def offer_of(self, item: Entry | Section | Document) -> Offer | None:
        """Return the skill, command, subagent or topic file that an item is or belongs to."""
        return self._offers.get(item.source.path)

    def uses_in(self, entries: Sequence[Entry]) -> list[Use]:
        """Return the commands, files and tools that some entries of one file name."""
        if not entries or entries[0].source not in self._sources:
            return []
        return [use for entry in entries for use in self._uses.get(entry.id, {}).values()]

    def tally_of(self, entry: Entry) -> Tally | None:
        """Return the tally of the most used thing that an entry names, or else that of its file."""
        if tallies := [use.tally for use in self.uses_in([entry])]:
            # Of those that no chat used, the one with the fewest chats claims the least.
            return max(tallies, key=lambda tally: (tally.used, -tally.chats))
        offer = self.offer_of(entry)
        return offer.tally if offer else None
