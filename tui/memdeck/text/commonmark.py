"""Parsing Markdown as the agents do, for where the exact rules matter more than speed."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PARSED_CHARS = 300_000
"""Parsing a whole 8 MiB file would take many seconds."""


def tokens(text: str) -> list[Token]:
    """Parse the first `PARSED_CHARS` of a text. Only LF ends a line, as for the entries."""
    return _parser().parse(re.sub("\r(?!\n)", " ", text[:PARSED_CHARS]))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # It takes 60 ms, which a hook should not wait for.

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])
