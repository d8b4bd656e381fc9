"""The requests for a model, prepared so that a person can see them before they are sent."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from memdeck.agents.asking import Request
from memdeck.base import jobs
from memdeck.model.routes import Route

Item = TypeVar("Item")


class Batch(NamedTuple, Generic[Item]):
    """One request, and the items that it asks about."""

    items: Sequence[Item]
    request: Request


class Consultation(NamedTuple, Generic[Item]):
    """All the requests of one job, and the route that they will take."""

    route: Route
    batches: Sequence[Batch[Item]]
    notices: Sequence[str] = ()
    """A sentence for each thing that the requests leave out."""
    rounds: int = 1
    """The most requests that a batch may lead to, where the model can ask to see the code."""

    @property
    def most_tokens(self) -> int:
        return len(self.batches) * self.rounds * self.route.request_tokens

    def answers(self, key: str) -> Iterator[tuple[Sequence[Item], list[Any]]]:
        """Send each request, and yield its items with the list under `key` in its answer."""
        for done, (items, request) in enumerate(self.batches):
            jobs.report(done / len(self.batches))
            yield items, self.route.ask(request, key)


def packed(items: Iterable[Item], size_of: Callable[[Item], int], room: int) -> list[list[Item]]:
    """Group items in order, so that each group fits `room`. A larger item goes alone."""
    groups: list[list[Item]] = []
    used = 0
    for item in items:
        size = size_of(item)
        if not groups or used + size > room:
            groups.append([])
            used = 0
        groups[-1].append(item)
        used += size
    return groups


def object_schema(fields: dict[str, object]) -> dict[str, object]:
    """Return the schema of an object, in the strict form that some servers require."""
    closed = {"type": "object", "additionalProperties": False}
    return {**closed, "properties": fields, "required": list(fields)}


def array_schema(fields: dict[str, object]) -> dict[str, object]:
    """Return the schema of a list of objects."""
    return {"type": "array", "items": object_schema(fields)}


def list_schema(key: str, fields: dict[str, object]) -> dict[str, object]:
    """Return the schema of an answer that has one list of objects, under `key`."""
    return object_schema({key: array_schema(fields)})
