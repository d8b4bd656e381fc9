"""Reads what a model says, which is untrusted input."""

import json
import re
from contextlib import suppress
from typing import Any

from memdeck.text.display import excerpt, visible
from memdeck.text.secrets import MASK, find_secrets, mask

_MOST_DRAFTS = 200
# Models differ in the tags around their reasoning: <think>, <thought>, [THINK], <seed:think>.
_REASONING_TAG = r"(?i:(?:\w{1,20}:)?(?:think|thought|reason)\w{0,20})"
_REASONING_START = re.compile(rf"\s*[<\[◁]{_REASONING_TAG}[>\]▷]")
_REASONING_END = rf"[<\[◁]/{_REASONING_TAG}[>\]▷]"
_END_OF_OBJECT_AND_LINE = re.compile(r"\s*\}[ \t\r]*(?:\n|```|<|\Z)")


def list_in(answer: str, key: str) -> list[Any] | None:
    """Return the JSON list under `key` in a model's final answer, or `None` if it gave none.

    Small models wrap their JSON in a fence, a greeting or their reasoning, which may hold drafts.
    Nothing before the end of the reasoning counts. After it the last list wins, but one that is
    quoted within a sentence does not replace one that ends its line.
    """
    landmarks = re.compile(rf'(?P<reasoning_end>{_REASONING_END})|"{re.escape(key)}"\s*:\s*')
    decoder = json.JSONDecoder(strict=False)
    is_reasoning = bool(_REASONING_START.match(answer))
    chosen: list[Any] | None = None
    chosen_ends_line = False
    position = 0
    for _draft in range(_MOST_DRAFTS):
        landmark = landmarks.search(answer, position)
        if not landmark:
            return None if is_reasoning else chosen
        position = landmark.end()
        value = None
        if landmark["reasoning_end"]:
            is_reasoning = False
        else:
            with suppress(ValueError, RecursionError):
                value, position = decoder.raw_decode(answer, position)
        if not isinstance(value, list):
            # The reasoning has ended or a later attempt is broken, so what came before was a draft.
            chosen, chosen_ends_line = None, False
            continue
        ends_line = bool(_END_OF_OBJECT_AND_LINE.match(answer, position))
        if ends_line or not chosen_ends_line:
            chosen, chosen_ends_line = value, ends_line
    return None


def is_fit_to_keep(text: str) -> bool:
    """Tell whether a text is plain words, with nothing hidden and no secret."""
    is_visible = all(visible(line) == line for line in text.split("\n"))
    is_words = any(map(str.isalnum, text)) and "<!--" not in text and MASK[0] not in text
    return is_visible and is_words and not find_secrets(text)


def quoted(text: str) -> str:
    """Return the start of a text, with its secrets masked, to quote in an error message."""
    return excerpt(mask(text[:2000]), 300)
