"""Decoding files as people save them, in a way that encodes back to the same bytes."""

import codecs
from contextlib import suppress
from typing import NamedTuple


class Codec(NamedTuple):
    name: str = "utf-8"
    bom: bool = False

    def encode(self, text: str) -> bytes:
        errors = "surrogateescape" if self.name == "utf-8" else "strict"
        return ("\ufeff" + text if self.bom else text).encode(self.name, errors)


UTF8 = Codec()

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode(raw: bytes) -> tuple[str, Codec]:
    """Raises `ValueError` for a file that is not text."""
    for bom, name in _BOMS:
        if raw.startswith(bom):
            errors = "surrogateescape" if name == "utf-8" else "strict"
            return raw[len(bom) :].decode(name, errors), Codec(name, bom=True)
    if b"\0" in raw:
        return _decode_with_nul(raw)
    with suppress(UnicodeDecodeError):
        return raw.decode(), UTF8
    if not _is_damaged_utf8(raw):
        for name in ("gb18030", "cp1252"):
            if (text := _round_trip(raw, name)) is not None:
                return text, Codec(name)
    return raw.decode(errors="surrogateescape"), UTF8


def is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True


def utf16_length(text: str) -> int:
    """A text's length as JavaScript counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _decode_with_nul(raw: bytes) -> tuple[str, Codec]:
    if is_utf8(raw) and raw.count(0) * 20 < len(raw):
        return raw.decode(), UTF8
    # Markdown's spaces and line ends put NULs on one side of UTF-16's code units.
    name = "utf-16-le" if raw[1::2].count(0) >= raw[::2].count(0) else "utf-16-be"
    text = _round_trip(raw, name)
    if text is None or "\0" in text or not (" " in text or "\n" in text):
        raise ValueError("not text")
    return text, Codec(name)


def _round_trip(raw: bytes, name: str) -> str | None:
    try:
        text = raw.decode(name)
        return text if text.encode(name) == raw else None
    except UnicodeError:
        return None


def _is_damaged_utf8(raw: bytes) -> bool:
    """A cut character or one foreign line must not turn the rest into another encoding."""
    lines = [line for line in raw.split(b"\n") if not line.isascii()]
    if sum(map(is_utf8, lines)) * 2 >= len(lines):
        return True
    text = raw.decode(errors="replace")
    broken = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) > 4 * broken
