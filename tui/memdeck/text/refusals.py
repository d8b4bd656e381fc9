"""Refusals that several layers make in the same words."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memdeck.errors import MemdeckError
from memdeck.text.i18n import _


def cannot_read(file: object, cause: object) -> MemdeckError:
    cause = getattr(cause, "strerror", None) or cause
    return MemdeckError(_("Cannot read {file}: {cause}", file=file, cause=cause))


@contextmanager
def writing(file: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise MemdeckError(_("Cannot write {file}: {cause}", file=file, cause=cause)) from None


def not_one_of(given: object, known: Iterable[str]) -> str:
    return _("`{key}` is not one of: {known}", key=given, known=", ".join(known))
