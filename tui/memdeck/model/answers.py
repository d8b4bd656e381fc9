"""Reading what a model says, which is untrusted input."""

import json
import re
from typing import Any

from memdeck.text.display import excerpt, visible
from memdeck.text.secrets import MASK, find_secrets, mask

_OBJECTS_TRIED = 50


def list_in(answer: str, key: str) -> list[Any] | None:
    """Small models wrap their JSON in a fence, a greeting or their reasoning."""
    answer = answer.rpartition("</think>")[2]
    for start in list(re.finditer(r'\{\s*"', answer))[:_OBJECTS_TRIED]:
        try:
            items = json.JSONDecoder().raw_decode(answer, start.start())[0].get(key)
        except (ValueError, RecursionError):
            continue
        if isinstance(items, list):
            return items
    return None


def is_fit_to_keep(text: str) -> bool:
    """Plain words, with nothing hidden and no secret."""
    is_visible = all(visible(line) == line for line in text.split("\n"))
    is_words = any(map(str.isalnum, text)) and "<!--" not in text and MASK[0] not in text
    return is_visible and is_words and not find_secrets(text)


def quoted(text: str) -> str:
    """For a message that names a cause."""
    return excerpt(mask(text[:2000]), 200)
