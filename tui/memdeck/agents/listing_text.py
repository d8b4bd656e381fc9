"""Reading a skill's fields, and writing them as the agents list them."""

from bisect import bisect_left
from collections.abc import Callable

from memdeck.agents.descriptions import DESCRIBED, Frontmatter
from memdeck.agents.load import Listed


def frontmatter(item: Listed) -> Frontmatter:
    return item.document.derived(Frontmatter.of)


def first_line(item: Listed) -> str:
    """Return the line that stands in for a missing description."""
    return next((block.text for block in DESCRIBED.scan(item.document.text)), "")


def xml_escaped(text: str) -> str:
    from html import escape  # Its table of entities would slow every start, even without skills.

    return escape(text)


def skill_element(item: Listed, location: str, indent: str = "") -> str:
    """Return a skill in the XML form that several agents send."""
    fields = {"name": item.name, "description": item.description, "location": location}
    inner = (f"  <{tag}>{text}</{tag}>" for tag, text in fields.items())
    return "\n".join(indent + line for line in ("<skill>", *inner, "</skill>"))


def longest_that_fits(most: int, fits: Callable[[int], bool]) -> int:
    """Return the greatest length up to `most` that fits, or 0 if none does."""
    return max(0, bisect_left(range(most + 1), True, key=lambda length: not fits(length)) - 1)
