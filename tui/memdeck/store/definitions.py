"""Keeps reference-style links and footnotes working when text moves away from their definitions."""

import re
from collections.abc import Iterator

from memdeck.store.blocks import Shape
from memdeck.store.document import Document
from memdeck.store.rebasing import rebased

_DEFINITION = re.compile(
    r"""^\ {0,3}\[(?P<label>\^[^\]\n]+)\]:.*(?:\n[ \t]+\S.*)*
    | ^\ {0,3}\[(?P<link>[^\]\n]+)\]:\s*\S+(?:\s+["'(].*["')])?[ \t\r]*$""",
    re.MULTILINE | re.VERBOSE,
)
_USE = re.compile(r"`[^`\n]*`|\[([^\[\]\n]+)\](?!\()")


def with_definitions(document: Document, origin: Document) -> Document:
    """Return a file with each definition of `origin` that its text uses and that it lacks."""
    known = _definitions(origin) if "]:" in origin.text else {}
    if not known:
        return document
    own = _definitions(document)
    prose = _DEFINITION.sub("", "\n\n".join(_prose(document)))
    used = dict.fromkeys(_key(label) for label in _USE.findall(prose))
    missing = [known[label] for label in used if label in known and label not in own]
    if not missing:
        return document
    lines = "\n".join(missing)
    if document.source.path != origin.source.path:
        lines = rebased(lines, origin.source.path, document.source.path)
    gap = "\n" if document.text.endswith("\n") else "\n\n"
    return document.holding(document.text + f"{gap}{lines}\n".replace("\n", document.newline))


def _definitions(document: Document) -> dict[str, str]:
    """Return each definition as it is written, by its label. The first of a label counts."""
    found: dict[str, str] = {}
    for text in _prose(document):
        for definition in _DEFINITION.finditer(text):
            found.setdefault(_key(definition["label"] or definition["link"]), definition[0].strip())
    return found


def _prose(document: Document) -> Iterator[str]:
    for block in document.blocks:
        if block.shape not in (Shape.FENCE, Shape.COMMENT, Shape.FRONTMATTER):
            yield document.text[block.start : block.end].replace("\r\n", "\n")


def _key(label: str) -> str:
    return " ".join(label.casefold().split())
