"""A model judges, and this checks what can be checked. Its answer is untrusted input."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memdeck.lifecycle.extraction.batches import Item
from memdeck.lifecycle.findings import KINDS, SCOPES, Finding, Kind
from memdeck.model.answers import is_fit_to_keep
from memdeck.text.terms import narrow

_MOST = 40
_TEXT_CHARS = 500
_LEAST_QUOTED = 4
_PLAIN_QUOTES = str.maketrans("“”‘’", "\"\"''")


def verified(answer: Sequence[object], items: Sequence[Item]) -> Iterator[tuple[Path, Finding]]:
    """Each finding that rests on words that were sent, with their chat."""
    sent = [(_plain(item.text), item.chat) for item in items]
    for found in answer[:_MOST]:
        match found:
            case {"text": str(text), "quote": str(quote), **more}:
                text, wanted = " ".join(text.split()), _plain(quote)
                chat = next((chat for words, chat in sent if wanted in words), None)
                is_fit = len(text) <= _TEXT_CHARS and is_fit_to_keep(text)
                if chat and is_fit and len(wanted) >= _LEAST_QUOTED:
                    kind, scope = more.get("kind"), more.get("scope")
                    yield (
                        chat,
                        Finding(
                            kind if kind in KINDS else Kind.PATTERN,
                            text,
                            quote,
                            scope=scope if scope in SCOPES else "project",
                            sure=more.get("sure") is True,
                        ),
                    )


def _plain(text: str) -> str:
    """Models tidy spacing, width and quotation marks as they copy."""
    return "".join(narrow(text).translate(_PLAIN_QUOTES).casefold().split())
