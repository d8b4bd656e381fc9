"""Refusing secrets in new text."""

from collections.abc import Collection

from memdeck.errors import SecretError
from memdeck.text.i18n import _
from memdeck.text.secrets import find_secrets


def screen(text: str, *, allow_secret: bool = False, already: Collection[str] = ()) -> None:
    """Raise if `text` holds a secret that is not one of those `already` there."""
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


def screen_change(old: str, new: str, *, allow_secret: bool = False) -> None:
    """A secret that the replaced lines held too is not new: such an entry can still be edited."""
    screen(new, allow_secret=allow_secret, already=secret_values(old))


def secret_values(text: str) -> list[str]:
    return [text[secret.start : secret.end] for secret in find_secrets(text)]
