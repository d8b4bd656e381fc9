"""Decoding files as people save them, in a way that encodes back to the same bytes."""

import codecs
from contextlib import suppress
from typing import NamedTuple

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _


class Codec(NamedTuple):
    """How a text is saved. Under UTF-8, bytes that do not decode are kept as surrogates."""

    name: str = "utf-8"
    bom: bool = False

    @property
    def is_legacy(self) -> bool:
        return not self.name.startswith("utf-")

    def encode(self, text: str) -> bytes:
        return ("\ufeff" + text if self.bom else text).encode(self.name, self._errors)

    def decode(self, raw: bytes) -> str | None:
        """Return the text, or `None` if it would not encode back to the same bytes."""
        with suppress(UnicodeError):
            text = raw.decode(self.name, self._errors)
            if self.bom:
                text = text.removeprefix("\ufeff")
            if self.encode(text) == raw:
                return text
        return None

    @property
    def _errors(self) -> str:
        return "surrogateescape" if self.name == "utf-8" else "strict"


class Conversion(NamedTuple):
    """The text that a file will hold once it is saved as UTF-8."""

    text: str
    encoding: str
    """The encoding in which the old bytes were read."""
    is_sure: bool = True


UTF8 = Codec()

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# What Windows saves as "Unicode" or as "ANSI". Given every encoding that it knows, the detector
# takes a short line for an old DOS or Mac code page. It also confuses the Latin code pages on
# short text, so only the Western one is listed.
_CANDIDATES = (
    *("utf-16-le", "utf-16-be"),
    *("gb18030", "big5hkscs", "cp932", "cp949"),
    *("cp874", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256"),
)
# The detector's own threshold. A single short line seldom reaches it.
_SURE = 0.2


def decode(raw: bytes) -> tuple[str, Codec]:
    """Return a file's text and how it is saved. Raise `ValueError` if it is not text."""
    codec = _codec_of(raw)
    text = codec.decode(raw)
    if text is not None:
        return text, codec
    if codec.bom or b"\0" in raw:
        raise ValueError("not text")
    return raw.decode(errors="surrogateescape"), UTF8


def convert(raw: bytes, encoding: str = "") -> Conversion:
    """Read a file for saving as UTF-8, in the given encoding or else in the detected one."""
    text, codec = decode(raw)
    if codec.name == "utf-8":
        return _convert_foreign_lines(text, encoding)
    if encoding:
        return Conversion(_decode_as(raw, encoding).removeprefix("\ufeff"), encoding)
    return Conversion(text, codec.name, codec.bom or _detect(raw)[1] >= _SURE)


def is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True


def utf16_length(text: str) -> int:
    """Return a text's length as JavaScript counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _codec_of(raw: bytes) -> Codec:
    for bom, marked in _BOMS:
        if raw.startswith(bom):
            return Codec(marked, bom=True)
    # English in UTF-16 is valid UTF-8 too, but half of its bytes are NUL.
    if is_utf8(raw) and raw.count(0) * 20 <= len(raw):
        return UTF8
    if b"\0" not in raw and _is_mostly_utf8(raw):
        return UTF8
    name = _detect(raw)[0]
    if b"\0" in raw and not (name and name.startswith("utf-16")):
        raise ValueError("not text")
    return Codec(name) if name else UTF8


def _detect(raw: bytes) -> tuple[str | None, float]:
    """Return the likeliest encoding, if there is one, and the detector's confidence in it."""
    import chardet

    # ASCII lines look the same in every code page, and would drown the few lines that differ.
    sample = raw if b"\0" in raw else b"\n".join(_non_ascii_lines(raw))
    found = chardet.detect(sample, include_encodings=_CANDIDATES, compat_names=False)
    return found["encoding"], found["confidence"]


def _non_ascii_lines(raw: bytes) -> list[bytes]:
    return [line for line in raw.split(b"\n") if not line.isascii()]


def _is_mostly_utf8(raw: bytes) -> bool:
    """Tell UTF-8 with a cut character, or a line that another program added, from a code page."""
    lines = _non_ascii_lines(raw)
    if 2 * sum(map(is_utf8, lines)) >= len(lines):
        return True
    text = raw.decode(errors="replace")
    non_ascii_chars = len(text) - len(text.encode("ascii", "ignore"))
    return non_ascii_chars >= 4 * text.count("\ufffd")


def _convert_foreign_lines(text: str, encoding: str) -> Conversion:
    """Convert the lines of a UTF-8 file that are not UTF-8, and keep the others."""
    lines = UTF8.encode(text).split(b"\n")
    foreign = b"\n".join(line for line in lines if not is_utf8(line))
    if not foreign:
        return Conversion(text, "utf-8")
    if encoding:
        texts = [line.decode() if is_utf8(line) else _decode_as(line, encoding) for line in lines]
        return Conversion("\n".join(texts), encoding)
    # If these lines are UTF-8 that was cut short, what is left of a character becomes U+FFFD.
    encoding = "utf-8" if _is_mostly_utf8(foreign) else _detect(foreign)[0] or "utf-8"
    texts = [line.decode("utf-8" if is_utf8(line) else encoding, "replace") for line in lines]
    return Conversion("\n".join(texts), encoding, is_sure=False)


def _decode_as(raw: bytes, encoding: str) -> str:
    try:
        return raw.decode(encoding)
    except UnicodeError:
        raise MemdeckError(_("That file is not in {encoding}.", encoding=encoding)) from None
    except LookupError:
        message = _("{encoding} is not a known encoding.", encoding=encoding)
        raise MemdeckError(message) from None
