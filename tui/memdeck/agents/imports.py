"""Saying why an `@import` did not work, for the agents that have them."""

import os
import re
from pathlib import Path

from memdeck.agents.prompt import Prompt
from memdeck.base.i18n import _
from memdeck.store.document import Document
from memdeck.text.commonmark import PARSED_CHARS

_MEANT_AS_FILE = re.compile(r"^(?:\.{1,2}|~)/|\.(?:md|txt)(?![\w./-])", re.ASCII)


def resolved(written: str, importer: Path) -> Path:
    """Return the path that an import names, as written in the file `importer`."""
    return Path(os.path.normpath(importer.parent / written.replace("\0", "")))


def is_meant_as_file(written: str) -> bool:
    """Tell whether a word after `@` looks like a file's path, unlike `types/node` or a name."""
    return _MEANT_AS_FILE.search(written) is not None


def report_missing(prompt: Prompt, document: Document, line: int, written: str) -> None:
    """Report an import of a missing file, unless it is a name such as `@types/node`."""
    if is_meant_as_file(written):
        prompt.warn(
            document, line, _("@{path} imports nothing: there is no such file", path=written)
        )


def report_unparsed(prompt: Prompt, document: Document) -> None:
    """Say so if an import or a comment may lie beyond the part of a file that is parsed."""
    rest = document.text[PARSED_CHARS:]
    if "@" in rest or "<!--" in rest:
        message = _(
            "memdeck parses only the first {limit} characters, so it may misread imports and "
            "comments from here on",
            limit=f"{PARSED_CHARS:,}",
        )
        prompt.warn(document, document.text.count("\n", 0, PARSED_CHARS) + 1, message)


def report_cycle(prompt: Prompt, document: Document, line: int, written: str) -> None:
    prompt.warn(document, line, _("@{path} leads round in a circle", path=written))


def report_too_deep(prompt: Prompt, document: Document, line: int, written: str, most: int) -> str:
    """Report an import that the agent does not follow so deep, and return the reason."""
    reason = _("@{path} is more than {most} imports deep", path=written, most=most)
    prompt.warn(document, line, reason)
    return reason
