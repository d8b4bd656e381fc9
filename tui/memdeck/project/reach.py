"""Which topic files a model can reach from an index."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote

from memdeck.agents.settings import frontmatter_value, strings
from memdeck.store.document import Document
from memdeck.store.links import wiki_links

_NAME = r"(?<![\w.-])[\w.-]+\.md\b|(?<=`)\w+(?:[_-]\w+)+(?=`)"


@lru_cache(maxsize=2048)
def names_of(note: Document) -> set[str]:
    """Return the names by which a wiki link may refer to a file."""
    names = (note.source.path.stem, *strings(frontmatter_value(note.text, "name")))
    return set(map(link_key, names))


def link_key(name: str) -> str:
    """Return a name without its folder, its suffix, and differences of case and separators."""
    return re.sub(r"[\s_-]+", "-", name.rpartition("/")[2].removesuffix(".md").casefold())


def named_in(text: str, notes: Iterable[Document]) -> list[Document]:
    """Return the files that a text names by a link, a wiki link or a bare file name."""
    text = unquote(text)
    named = set(map(link_key, [*wiki_links(text), *re.findall(_NAME, text)]))
    return [note for note in notes if names_of(note) & named or _is_in(note.source.path.name, text)]


def unreached(index: Document, topics: Sequence[Document]) -> list[Document]:
    """Return the topic files to which no chain of links leads from an index."""
    left = dict.fromkeys(topics)
    to_read = [index]
    while to_read:
        for topic in named_in(to_read.pop().text, left):
            to_read.append(topic)
            del left[topic]
    return list(left)


def _is_in(name: str, text: str) -> bool:
    """Find a name that `_NAME` cannot pick out: one with spaces, or amid Chinese."""
    return name in text and re.search(rf"(?<![a-zA-Z\d_.-]){re.escape(name)}", text) is not None
