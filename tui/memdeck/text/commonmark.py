"""Markdown as the agents' own parsers see it, where the exact rules matter more than speed."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LONGEST = 300_000


def tokens(text: str) -> list[Token]:
    """Of the start of a very long text. Only LF ends a line, as for the entries."""
    return _parser().parse(re.sub("\r(?!\n)", " ", text[:_LONGEST]))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])
