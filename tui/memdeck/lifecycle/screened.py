"""Masking the notes that a prompt hook quotes, without searching a clean file at every prompt."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memdeck.base.errors import MemdeckError
from memdeck.store.document import Document
from memdeck.store.masking import Masker
from memdeck.store.reading import stamp
from memdeck.store.state import Records, State
from memdeck.text import secrets
from memdeck.text.digest import digest

CLEAN_TEXTS = Records("clean text", 2000, bool)
"""The texts that hold no secret. Each key is a digest of one, and of the rules that searched it."""


def masked_text(document: Document) -> str:
    """Return a file's text with its secrets masked, and with plain line ends."""
    return Masker([document]).mask(_plain(document))


def masked_texts(state: State, documents: Iterable[Document]) -> dict[Document, str]:
    """Return `masked_text` of each file, and remember those that have no secret."""
    rules = stamp(Path(secrets.__file__).parent)  # Installing another release changes it.
    texts, newly_clean = {}, {}
    for document in documents:
        key = digest(rules, document.text)
        if state.get(CLEAN_TEXTS, key):
            texts[document] = _plain(document)
        else:
            texts[document] = masked_text(document)
            if texts[document] == _plain(document):
                newly_clean[key] = True
    with suppress(MemdeckError):  # Without the state file, a text is just searched again.
        state.put(CLEAN_TEXTS, newly_clean)
    return texts


def _plain(document: Document) -> str:
    return document.text.replace("\r\n", "\n")
