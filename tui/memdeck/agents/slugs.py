"""The name under which some agents file a project's memory and chats."""

import re
import unicodedata
from pathlib import Path

from memdeck.text.encoding import utf16_length


def slug(folder: Path) -> str:
    # JavaScript replaces each half of a surrogate pair.
    name = unicodedata.normalize("NFC", str(folder))
    return re.sub(r"[^a-zA-Z0-9]", lambda char: "-" * utf16_length(char[0]), name)
