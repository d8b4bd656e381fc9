"""Refusals that several layers make in the same words."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.text.display import excerpt


def cannot_read(file: object, cause: object) -> MemdeckError:
    cause = getattr(cause, "strerror", None) or cause
    return MemdeckError(_("Cannot read {file}: {cause}", file=file, cause=cause))


@contextmanager
def writing(file: object) -> Iterator[None]:
    """Turn an `OSError` into a refusal that names the file."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise MemdeckError(_("Cannot write {file}: {cause}", file=file, cause=cause)) from None


def read_only(file: str) -> MemdeckError:
    return MemdeckError(_("{file} is read-only. Make it writable first.", file=file))


def leads_outside(file: str) -> MemdeckError:
    return MemdeckError(_("{file} leads outside the project, so it is not written.", file=file))


def entry_changed(text: str, file: str) -> ConflictError:
    message = _(
        "“{text}” has changed or gone in {file}. Nothing was written.",
        text=excerpt(text),
        file=file,
    )
    return ConflictError(message)


def not_one_of(given: object, known: Iterable[str]) -> str:
    return _("`{key}` is not one of: {known}", key=given, known=", ".join(known))
