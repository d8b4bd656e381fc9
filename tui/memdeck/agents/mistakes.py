"""Mistakes that keep a file from loading as its author meant, and their repairs."""

import os
from typing import NamedTuple

from memdeck.store.document import Document, Source
from memdeck.store.plan import Create, Intent, Rewrite


class Mistake(NamedTuple):
    source: Source
    message: str
    repair: str = ""
    """What the intents do, as a label."""
    intents: tuple[Intent, ...] = ()
    line: int = 0
    """The line that it is on, or 0 if it is about the whole file."""
    others: tuple[Source, ...] = ()
    """Further files that it keeps from loading."""


def renaming(document: Document, target: Source, text: str) -> tuple[Intent, ...]:
    """Return the intents that give a file another name and this text.

    A link is copied and stays, because deleting it would delete the file that it leads to.
    """
    if os.path.islink(document.source.path):
        return (Create(target, text),)
    return Create(target, text), Rewrite(document, None)
