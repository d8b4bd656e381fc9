"""Masking the secrets of whole files in any text that quotes them.

An entry alone may not show that a value is a secret: its label can stand on another line. So
secrets are looked for in the whole file, and their values are then masked wherever they appear.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from memdeck.store.document import Document
from memdeck.text.secrets import MASK, Secret, find_secrets, mask

_SHORTEST_VALUE = 3


class Masker:
    """Masks what `mask` does, and also every secret value that some documents hold."""

    def __init__(self, documents: Iterable[Document]) -> None:
        # Indexed, so that masking each entry of a file full of secrets is not quadratic.
        self._values_by_prefix: dict[str, set[str]] = defaultdict(set)
        for document in documents:
            for value in _secret_values(document):
                self._values_by_prefix[value[:_SHORTEST_VALUE]].add(value)

    def mask(self, text: str) -> str:
        text = mask(text)
        if not self._values_by_prefix:
            return text
        pieces = (text[start : start + _SHORTEST_VALUE] for start in range(len(text)))
        prefixes = self._values_by_prefix.keys() & pieces
        values = [value for prefix in prefixes for value in self._values_by_prefix[prefix]]
        # The longest goes first, since one value may contain another.
        for value in sorted(values, key=lambda value: (-len(value), value)):
            text = _mask_value(text, value)
        return text


def _mask_value(text: str, value: str) -> str:
    if value.isalpha() or value.isdigit():
        # A word or a number is no secret as a part of a longer one.
        return re.sub(rf"(?<![A-Za-z\d]){value}(?![A-Za-z\d])", MASK, text)
    text = text.replace(value, MASK)
    if "…" in text:  # An excerpt may end in the middle of the value.
        for length in range(len(value) - 1, _SHORTEST_VALUE - 1, -1):
            text = text.replace(f"{value[:length]}…", f"{MASK}…")
    return text


@lru_cache(maxsize=4096)
def _secret_values(document: Document) -> frozenset[str]:
    """Return the values to mask. A secret of several lines gives one value for each line."""
    values: set[str] = set()
    text = document.text
    # Masking one value can uncover another, as in `mask`.
    while secrets := find_secrets(text):
        between = []
        position = 0
        for secret in secrets:
            if not _is_labelled_word(text, secret):
                values.update(map(str.strip, text[secret.start : secret.end].splitlines()))
            between.append(text[position : secret.start])
            position = secret.end
        text = MASK.join([*between, text[position:]])
    return frozenset(value for value in values if len(value) >= _SHORTEST_VALUE)


def _is_labelled_word(text: str, secret: Secret) -> bool:
    """Tell whether a secret is a plain word that `mask` finds from its own line alone.

    Such a word is left visible elsewhere: `password=postgres` must not hide every "postgres".
    """
    if not text[secret.start : secret.end].isalpha():
        return False
    line_start = text.rfind("\n", 0, secret.start) + 1
    return mask(text[line_start : secret.end]).endswith(MASK)
