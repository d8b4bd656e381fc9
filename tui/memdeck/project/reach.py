"""Which notes a model can get to from an index."""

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
    """What a wiki link may call it."""
    names = (note.source.path.stem, *strings(frontmatter_value(note.text, "name")))
    return set(map(slug, names))


def slug(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.rpartition("/")[2].removesuffix(".md").casefold())


def named_in(text: str, notes: Iterable[Document]) -> list[Document]:
    """A model follows a link, a wiki link or a bare file name."""
    text = unquote(text)
    named = set(map(slug, [*wiki_links(text), *re.findall(_NAME, text)]))
    return [note for note in notes if names_of(note) & named or _is_in(note.source.path.name, text)]


def unreached(index: Document, topics: Sequence[Document]) -> list[Document]:
    left, reached = dict.fromkeys(topics), [index]
    for document in reached:
        for topic in named_in(document.text, left):
            reached.append(topic)
            del left[topic]
    return list(left)


def _is_in(name: str, text: str) -> bool:
    """For a name that the pattern cannot pick out: one with spaces, or amid Chinese."""
    return name in text and re.search(rf"(?<![a-zA-Z\d_.-]){re.escape(name)}", text) is not None
