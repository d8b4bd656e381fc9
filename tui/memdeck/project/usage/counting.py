"""Counting the chats that have certain keys. A subagent's work counts for its parent chat."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from memdeck.chats.index import IndexedChat
from memdeck.project.usage.facts import Tally


class WholeChat(NamedTuple):
    """A chat together with those of its subagents."""

    agent: str
    began: float
    ended: float
    parts: Sequence[IndexedChat]


def whole_chats(indexed: Iterable[IndexedChat]) -> list[WholeChat]:
    """Join each chat with its subagents' chats, oldest first. Empty chats are left out."""
    chats = [chat for chat in indexed if chat.summary.began]
    parents = {(chat.agent, chat.id): chat.parent for chat in chats if chat.parent}
    groups = defaultdict(list)
    for chat in chats:
        root, passed = chat.parent or chat.id, set()
        while root not in passed and (chat.agent, root) in parents:
            passed.add(root)
            root = parents[chat.agent, root]
        groups[chat.agent, root].append(chat)
    joined = []
    for (agent, _id), parts in groups.items():
        began = min(part.summary.began for part in parts)
        joined.append(WholeChat(agent, began, max(part.summary.ended for part in parts), parts))
    return sorted(joined, key=lambda chat: chat.began)


class KeyLookup:
    """Finds the chats that have some of the wanted keys, after one pass over the chats."""

    def __init__(self, chats: Sequence[WholeChat], wanted: set[int]) -> None:
        self.chats = chats
        self.having: dict[int, set[int]] = {}
        """Maps each key that some chat has to the numbers of those chats."""
        self._eligible: dict[tuple[frozenset[str], float], set[int]] = {}
        for number, chat in enumerate(chats):
            for part in chat.parts:
                for key in wanted.intersection(part.summary.unpacked_keys):
                    self.having.setdefault(key, set()).add(number)

    def with_all(self, keys: Iterable[int]) -> set[int]:
        return set.intersection(*(self.having.get(key, set()) for key in keys))

    def with_any(self, keys: Iterable[int]) -> set[int]:
        return {number for key in keys for number in self.having.get(key, ())}

    def eligible(self, agents: Collection[str], since: float | None) -> set[int]:
        """Return the numbers of these agents' chats that began after a time."""
        question = (frozenset(agents), since or 0)
        if question not in self._eligible:
            self._eligible[question] = {
                number
                for number, chat in enumerate(self.chats)
                if chat.agent in agents and chat.began >= question[1]
            }
        return self._eligible[question]

    def tally(self, users: set[int], eligible: set[int], since: float | None) -> Tally:
        counted = users & eligible
        last = max((self.chats[number].ended for number in counted), default=None)
        return Tally(len(counted), len(eligible), last, since)
