"""The format of a skill, a command or a subagent, whose one entry is its description."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from memdeck.agents.settings import parse_settings, split_frontmatter
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.blocks import Block, Shape, start_of_next_line
from memdeck.store.document import Document, Entry, Format

MANUAL = "disable-model-invocation"

# A key at the margin, and its value up to the next key or comment there.
_FIELD = re.compile(r"^([\w-]+):.*(?:\n(?![\w-]+:|#).*)*", re.MULTILINE)
# YAML takes such values as they stand. Most are so, and its parser would slow the first frame.
_PLAIN = re.compile(r"[^\W\d](?:[^:#\n]|:(?=\S))*")
_QUOTED = re.compile(r'"[^"\\\n]*"' r"|'[^'\n]*'")
_BOOLEANS = {"true": True, "false": False}
_FIRST_LINE = re.compile(r"^[ \t\ufeff#]*+([^\s#].*)", re.MULTILINE)


class Field(NamedTuple):
    """One key of the frontmatter with its value, which is parsed only if it is asked for."""

    written: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def value(self) -> Any:
        """If it is not valid YAML, this is the text after the key."""
        return _parsed(self.written)[0]

    @property
    def is_valid(self) -> bool:
        return _parsed(self.written)[1]


class Frontmatter(NamedTuple):
    """A file's fields. Each is read by itself, as most agents forgive a mistake in one."""

    fields: Mapping[str, Field]

    @classmethod
    def of(cls, document: Document) -> "Frontmatter":
        return cls(_fields(document.text))

    @property
    def is_valid(self) -> bool:
        return all(field.is_valid for field in self.fields.values())

    def get(self, key: str) -> Any:
        return self.fields[key].value if key in self.fields else None

    def text(self, key: str) -> str:
        """Return a field as text, with the items of a list joined by commas."""
        return _as_text(self.get(key))


class Described(Format):
    """The body is read only on use, so it has no entries, and an edit leaves it untouched."""

    multiline = False

    def scan(self, text: str) -> Iterator[Block]:
        field = _fields(text).get("description")
        if field and (description := one_line(_as_text(field.value))):
            start, end = field.start, field.end
        elif found := _FIRST_LINE.search(text, len(text) - len(split_frontmatter(text)[1])):
            # Some agents list the first line in its place.
            description = found[1].rstrip()
            start, end = found.start(1), found.start(1) + len(description)
        else:
            return
        yield Block(description, start, end, text.count("\n", 0, start) + 1, Shape.DESCRIPTION)

    def compose(self, document: Document, text: str, like: Entry | None) -> str:
        if like is None or like.source != document.source:
            raise _only_edited(document)
        for written in (text, json.dumps(text, ensure_ascii=False)):
            with suppress(ValueError):
                if parse_settings(f"description: {written}", ".yaml") == {"description": text}:
                    return f"description: {written}"
        raise MemdeckError(_("A description cannot hold control characters."))

    def rewrite(
        self, document: Document, changed: Mapping[int, str | None], added: Sequence[str]
    ) -> str:
        if added or not changed.get(0):
            raise _only_edited(document)
        return with_field(document, "description", changed[0])

    def run_together(self, text: str) -> None:
        return None


DESCRIBED = Described()


def with_field(document: Document, key: str, written: str | None) -> str:
    """Return a file's text with one field of its frontmatter written anew, added or removed."""
    text, newline = document.text, document.newline
    if field := _fields(text).get(key):
        end = field.end if written else start_of_next_line(text, field.end)
        return text[: field.start] + (written or "") + text[end:]
    if not written:
        return text
    head, body = split_frontmatter(text)
    if body == text:
        return newline.join(["---", written, "---", text])
    end = start_of_next_line(text, 0) + len(head)
    return text[:end] + written + newline + text[end:]


def one_line(text: str) -> str:
    return " ".join(text.split())


def _fields(text: str) -> dict[str, Field]:
    head = split_frontmatter(text)[0]
    offset = text.find("\n") + 1
    fields = _FIELD.finditer(head)
    return {found[1]: Field(found[0].rstrip(), offset + found.start()) for found in fields}


@lru_cache(maxsize=4096)
def _parsed(written: str) -> tuple[Any, bool]:
    """Return the value of one field, and whether it is valid YAML."""
    key, _colon, rest = written.partition(":")
    rest = rest.strip()
    if _PLAIN.fullmatch(rest):
        return _BOOLEANS.get(rest.lower(), rest), True
    if _QUOTED.fullmatch(rest):
        return rest[1:-1], True
    try:
        return parse_settings(written, ".yaml").get(key), True
    except ValueError:
        return rest, False


def _as_text(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    return ", ".join(str(item) for item in items if isinstance(item, str | int | float)).strip()


def _only_edited(document: Document) -> MemdeckError:
    return MemdeckError(
        _(
            "{file} holds one description, which can only be edited. "
            "To keep it out of chats, switch it off.",
            file=document.source.name,
        )
    )
