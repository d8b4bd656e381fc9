"""Recognise the message with which a person ends a session."""

import re

from memdeck.lifecycle.extraction.rules.phrases import fold, whole

_LONGEST = 80


def is_sign_off(message: str) -> bool:
    """Whether the message is a farewell, with nothing besides but courtesies."""
    if len(message) > _LONGEST:
        return False
    around = whole("farewell").split(fold(message))
    return len(around) > 1 and not re.sub(
        r"[\s,.!;~，。！；、～…—-]", "", "".join(whole("courtesy").split(" ".join(around)))
    )
