"""Everything that would leave the machine, and for whom, before anything does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from memdeck.agents.asking import Request
from memdeck.base import jobs
from memdeck.model.routes import Route

Item = TypeVar("Item")


class Batch(NamedTuple, Generic[Item]):
    items: Sequence[Item]
    request: Request


class Consultation(NamedTuple, Generic[Item]):
    route: Route
    batches: Sequence[Batch[Item]]

    def answers(self, key: str) -> Iterator[tuple[Sequence[Item], list[Any]]]:
        """This is what sends. Each batch's items come with the model's list for them."""
        for done, (items, request) in enumerate(self.batches):
            jobs.report(done / len(self.batches))
            yield items, self.route.ask(request, key)


def packed(items: Iterable[Item], size_of: Callable[[Item], int], room: int) -> list[list[Item]]:
    groups: list[list[Item]] = []
    used = 0
    for item in items:
        if (used := used + (size := size_of(item))) > room or not groups:
            groups.append([])
            used = size
        groups[-1].append(item)
    return groups


def list_schema(key: str, fields: dict[str, object]) -> dict[str, object]:
    """For an answer that is one list of objects, in the strict form that some servers insist on."""
    closed = {"type": "object", "additionalProperties": False}
    items = {"type": "array", "items": {**closed, "properties": fields, "required": list(fields)}}
    return {**closed, "properties": {key: items}, "required": [key]}
