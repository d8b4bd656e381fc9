"""The blocks and lines of a file's text, before any of them is taken for an entry."""

from enum import StrEnum
from typing import NamedTuple


class Shape(StrEnum):
    """What kind of block something is."""

    ITEM = "item"
    PARAGRAPH = "paragraph"
    """Prose, a quotation or a block of HTML."""
    TABLE = "table"
    """One row of a table."""
    FENCE = "fence"
    """Code, whether it is fenced or indented."""
    CONTINUATION = "continuation"
    """The second line of an item, in a format whose items have only one."""
    NEAR_BULLET = "near bullet"
    BROKEN = "broken"
    DESCRIPTION = "description"
    """That of a skill, a command or a subagent."""

    HEADING = "heading"
    FRONTMATTER = "frontmatter"
    TABLE_HEAD = "table head"
    """The row of titles, and the row of dashes under it."""
    COMMENT = "comment"
    SEPARATOR = "separator"
    """A rule, a merge marker or an empty item."""

    @property
    def is_entry(self) -> bool:
        return self not in NO_ENTRIES


NO_ENTRIES = frozenset(
    (Shape.HEADING, Shape.FRONTMATTER, Shape.TABLE_HEAD, Shape.COMMENT, Shape.SEPARATOR)
)


class Block(NamedTuple):
    """What a format finds in a file. `start:end` spans it, without the line end after it."""

    text: str
    """An entry without its marker, or a heading's title."""
    start: int
    end: int
    line: int
    shape: Shape = Shape.ITEM
    level: int = 0
    """A heading's, from 1 to 6."""


def split_lines(text: str) -> list[str]:
    """Split text into lines with their ends. Only LF ends one, as for the agents."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


def start_of_next_line(text: str, offset: int) -> int:
    """Return where the line after `offset` starts, or the end of the text."""
    line_end = text.find("\n", offset)
    return len(text) if line_end < 0 else line_end + 1
