"""What a model has proved wrong in an entry, and how that is stored."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from memdeck.base.i18n import _
from memdeck.store.state import Records, expect


class ProofKind(StrEnum):
    QUOTE = "quote"
    NO_TEXT = "no_text"
    NO_FILE = "no_file"
    LINES = "lines"
    FILES = "files"
    MATCHES = "matches"


class Proof(NamedTuple):
    """A fact about the tracked files that memdeck has verified."""

    kind: ProofKind
    path: str
    """From the project's root, so it stays true when the project is moved."""
    text: str = ""
    number: int = 0
    """A quotation's line, or what was counted."""

    def __str__(self) -> str:
        place, number = self.path or "./", self.number
        match self.kind:
            case ProofKind.QUOTE:
                return f"{place}:{number}: {self.text}"
            case ProofKind.NO_TEXT:
                return _("{place}: no code has “{text}”", place=place, text=self.text)
            case ProofKind.NO_FILE:
                return _("{place}: no such file or folder", place=place)
            case ProofKind.LINES:
                return _("{place}: lines: {n}", place=place, n=number)
            case ProofKind.FILES:
                return _("{place}: tracked files: {n}", place=place, n=number)
            case ProofKind.MATCHES:
                return _("{place}: lines with “{text}”: {n}", place=place, text=self.text, n=number)


class Correction(NamedTuple):
    """One false statement in an entry."""

    old: str
    """The entry's own words."""
    new: str | None
    """What replaces them. `None` asks to forget the entry."""
    why: str
    proofs: tuple[Proof, ...]


class WrongEntry(NamedTuple):
    text: str
    """The entry's text, by which a purge of the entry finds this record."""
    corrections: tuple[Correction, ...]

    def covers(self, words: str) -> bool:
        """Tell whether a correction is about these words, or asks to forget the whole entry."""
        return any(each.new is None or either_holds(words, each.old) for each in self.corrections)


def _read(body: list[Any]) -> WrongEntry:
    text, corrections = body
    return WrongEntry(expect(text, str), tuple(_read_correction(*each) for each in corrections))


def _read_correction(old: Any, new: Any, why: Any, proofs: Any) -> Correction:
    read_proofs = (
        Proof(ProofKind(kind), expect(path, str), expect(text, str), expect(number, int))
        for kind, path, text, number in proofs
    )
    new = None if new is None else expect(new, str)
    return Correction(expect(old, str), new, expect(why, str), tuple(read_proofs))


def _texts(wrong: WrongEntry) -> list[str]:
    texts = [wrong.text, corrected(wrong.corrections, wrong.text)]
    for correction in wrong.corrections:
        texts += [correction.new or "", correction.why, *map(str, correction.proofs)]
    return texts


WRONG_ENTRIES = Records("wrong", 2000, _read, texts=_texts)
"""By the entry's id, which changes with its text and survives `attach`."""


def either_holds(one: str, other: str) -> bool:
    """Tell whether one of two texts stands in the other as whole words."""
    return bool(whole_words(one).search(other) or whole_words(other).search(one))


def whole_words(*olds: str) -> re.Pattern[str]:
    """Return a pattern for these texts, where they are not part of a longer word or number."""
    not_inside_a_word = r"(?:(?<!\w)|(?!\w))"
    return re.compile(
        f"{not_inside_a_word}(?:{'|'.join(map(re.escape, olds))}){not_inside_a_word}", re.ASCII
    )


def corrected(corrections: Sequence[Correction], text: str) -> str:
    """Make all the replacements at once, so that none changes what another has written."""
    new_by_old = {c.old: c.new for c in corrections if c.new is not None}
    if not new_by_old:
        return text
    return whole_words(*new_by_old).sub(lambda match: new_by_old[match[0]], text).strip()
