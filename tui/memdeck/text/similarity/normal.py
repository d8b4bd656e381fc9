"""The form in which texts are compared."""

import re

from memdeck.text.terms import narrow

# Everything from the CJK radicals up, but for Hangul, which is written with spaces.
_UNSPACED = r"[^\x00-\u2e7f\uac00-\ud7af]"
# The space in `1, 5` stays: without it that is one number.
_IDLE_SPACE = re.compile(
    rf" (?:(?={_UNSPACED}|[,;:()])|(?<={_UNSPACED} )|(?<=[;()] )|(?<=\D[,:] )|(?<=[,:] )(?!\d))"
)
_END_PUNCTUATION = ".!?,;:。、 "


def normalise(text: str) -> str:
    """Equal for texts that differ only in case, width, spacing and end punctuation."""
    text = _IDLE_SPACE.sub("", " ".join(narrow(text).casefold().split()))
    return text.rstrip(_END_PUNCTUATION) or text
