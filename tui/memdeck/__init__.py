"""See what a coding agent's model receives from its memory, prune it, approve what is added.

The names in `__all__` are the public API. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memdeck.api.deck import Deck
    from memdeck.base.errors import ConflictError, EncodingError, MemdeckError, SecretError
    from memdeck.checks.problem import Problem
    from memdeck.lifecycle.findings import Finding
    from memdeck.project.preview import Preview
    from memdeck.review.proposals import Proposal
    from memdeck.store.document import Entry
    from memdeck.store.plan import Add, Edit, Move, Plan, Remove

__version__ = "0.1.0"
__all__ = [
    "Add",
    "ConflictError",
    "Deck",
    "Edit",
    "EncodingError",
    "Entry",
    "Finding",
    "MemdeckError",
    "Move",
    "Plan",
    "Preview",
    "Problem",
    "Proposal",
    "Remove",
    "SecretError",
]

_HOMES = {
    "checks.problem": ("Problem",),
    "api.deck": ("Deck",),
    "base.errors": ("ConflictError", "EncodingError", "MemdeckError", "SecretError"),
    "review.proposals": ("Proposal",),
    "lifecycle.findings": ("Finding",),
    "store.document": ("Entry",),
    "store.plan": ("Add", "Edit", "Move", "Plan", "Remove"),
    "project.preview": ("Preview",),
}


def __getattr__(name: str) -> object:
    # A hook imports this package on every prompt, and needs little of it.
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(name)
