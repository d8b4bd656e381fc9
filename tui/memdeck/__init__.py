"""See what a coding agent's model receives from its memory, prune it, approve what is added.

The names in `__all__` are the public API. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Add",
    "ConflictError",
    "Deck",
    "Edit",
    "EncodingError",
    "Finding",
    "MemdeckError",
    "Move",
    "Remove",
    "SecretError",
]

if TYPE_CHECKING:
    from memdeck.deck import Add, Deck, Edit, Finding, Move, Remove
    from memdeck.errors import ConflictError, EncodingError, MemdeckError, SecretError


def __getattr__(name: str) -> object:
    # A hook imports this package on every prompt, and needs little of it.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(
        import_module("memdeck.errors" if name.endswith("Error") else "memdeck.deck"), name
    )
