"""Refuses secrets in new text, and tells which entries hold one."""

import re
from collections.abc import Collection

from memdeck.base.errors import SecretError
from memdeck.base.i18n import _
from memdeck.store.document import Document, Entry
from memdeck.store.masking import Masker
from memdeck.text.secrets import find_secrets

_LINE_BREAK = re.compile(r"\r?\n[ \t]*+(?![-*#§\n])")
_CONTEXT = 10


def refuse_secrets(text: str, *, allow_secret: bool = False, already: Collection[str] = ()) -> None:
    """Raise if `text` holds a secret that is not one of those `already` there."""
    # Some files join an entry's lines, which can bring a password next to its cue.
    if (joined := _LINE_BREAK.sub(" ", text.strip())) != text.strip():
        text = f"{text}\n\n{joined}"
    secrets = [
        found for found in find_secrets(text) if text[found.start : found.end] not in already
    ]
    if any(secret.certain for secret in secrets):
        raise SecretError(
            _("Refused: that text holds a secret key or token. Name where it is kept instead."),
            overridable=False,
        )
    if secrets and not allow_secret:
        raise SecretError(
            _("Refused: that text seems to hold a password or secret. Name where it is kept."),
            overridable=True,
        )


def refuse_new_secrets(old: str, new: str, *, allow_secret: bool = False) -> None:
    """Raise if the new lines hold a secret that the old lines did not."""
    refuse_secrets(new, allow_secret=allow_secret, already=secret_values(old))


def secret_values(text: str) -> list[str]:
    return [text[secret.start : secret.end] for secret in find_secrets(text)]


def secret_traces(text: str) -> tuple[str, ...]:
    """Return what to purge for a text's secrets. An ordinary word gets its context too."""
    traces = []
    for start, end, _kind in find_secrets(text):
        context = _CONTEXT if text[start:end].isalpha() else 0
        traces.append(text[max(0, start - context) : end])
    return tuple(traces)


def without_secrets(document: Document) -> list[Entry]:
    """List the entries that hold no secret, and repeat none that stands elsewhere in the file."""
    touched, masker = set(_touched_by_secrets(document)), Masker([document])
    return [e for e in document.entries if e not in touched and masker.mask(e.text) == e.text]


def with_hidden_secrets(document: Document) -> list[Entry]:
    """List the entries with a secret that only the lines around them reveal."""
    return [entry for entry in _touched_by_secrets(document) if not find_secrets(entry.raw)]


def _touched_by_secrets(document: Document) -> list[Entry]:
    secrets = find_secrets(document.text)
    return [
        entry
        for entry in (document.entries if secrets else ())
        if any(s.start < entry.end and entry.start < s.end for s in secrets)
    ]
