"""Mistakes that keep a file from loading as its author meant, and their repairs."""

from typing import NamedTuple

from memdeck.store.document import Document, Source
from memdeck.store.markdown import MARKDOWN
from memdeck.store.plan import Create, Intent, Rewrite
from memdeck.store.reading import real_path
from memdeck.store.rebasing import rebased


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
    """Return the intents that give a file another name and this text. Its links keep working.

    A file that is reached through a link is copied and stays, since others may use it.
    """
    if target.path.parent != document.source.path.parent:
        titles = [block.text for block in MARKDOWN.scan(text) if block.level]
        text = rebased(text, document.source.path, target.path, titles)
    if real_path(document.source.path) != document.source.path:
        return (Create(target, text),)
    return Create(target, text), Rewrite(document, None)
