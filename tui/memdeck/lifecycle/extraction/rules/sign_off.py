"""Recognise the message with which a person ends a session."""

import re

from memdeck.lifecycle.extraction.rules.phrases import fold, whole

_LONGEST = 80


def is_sign_off(message: str) -> bool:
    """Whether the message is a farewell, with nothing besides but courtesies."""
    if len(message) > _LONGEST:
        return False
    rest, farewells = whole("farewell").subn(" ", fold(message))
    return farewells > 0 and not re.sub(
        r"[\s,.!;~，。！；、～…—-]", "", whole("courtesy").sub(" ", rest)
    )
