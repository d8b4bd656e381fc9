"""Reading other programs' settings, and the frontmatter of their files."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from memdeck.base.i18n import _
from memdeck.store.reading import read_bytes
from memdeck.text.encoding import decode

Table = dict[str, Any]

_FRONTMATTER = re.compile(r"\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*\r?$\n?", re.DOTALL | re.MULTILINE)
FRONTMATTER_CHARS = 20_000


def read_settings(path: Path) -> Table:
    """Read JSON with comments, TOML or YAML.

    A missing file is empty, and a bad one raises `ValueError`.
    """
    try:
        return parse_settings(decode(read_bytes(path))[0], path.suffix)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise ValueError(error.strerror or str(error)) from None


def parse_settings(text: str, suffix: str) -> Table:
    """Parse the text of a settings file with this suffix, or raise `ValueError`."""
    try:
        table = _parse(text, suffix) if text.strip() else {}
    except RecursionError as error:
        raise ValueError(str(error)) from None
    if not isinstance(table, dict):
        raise ValueError(_("it does not hold a table of settings"))
    return table


def value_at(table: object, *keys: str) -> Any:
    """Return the value under these nested keys, or `None`."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def first_value(layers: Iterable[Table], *keys: str) -> Any:
    """Return the value under these nested keys in the first layer of settings that has one."""
    values = (value_at(layer, *keys) for layer in layers)
    return next((value for value in values if value is not None), None)


def strings(value: object) -> list[str]:
    """Return the values of a setting that is one string or a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item and item.isprintable()]


def positive(value: object, default: int) -> int:
    """Return a setting if it is a positive whole number, and else the default."""
    return value if type(value) is int and value > 0 else default


def split_frontmatter(text: str) -> tuple[str, str]:
    """Return the frontmatter, without its fences, and the text after it."""
    found = _FRONTMATTER.match(text, 0, FRONTMATTER_CHARS)
    return (found[1], text[found.end() :]) if found else ("", text)


def has_overlong_frontmatter(text: str) -> bool:
    """Tell whether a file has frontmatter that is too long for `split_frontmatter`."""
    found = _FRONTMATTER.match(text)
    return found is not None and found.end() > FRONTMATTER_CHARS


def frontmatter_value(text: str, key: str) -> Any:
    """Return a value in the frontmatter, or `None` if it is missing or not YAML."""
    head = split_frontmatter(text)[0]
    if key not in head:
        return None
    # People often leave a glob such as `*.ts` unquoted, which is not valid YAML.
    quoted = re.sub(r"(?m)^([\w-]+:[ \t]+)([^'\"\s\[][^'\r\n]*?)[ \t\r]*$", r"\1'\2'", head)
    for attempt in (head, quoted):
        with suppress(ValueError, RecursionError):
            return value_at(_parse_frontmatter(attempt), key)
    return None


@lru_cache(maxsize=256)
def _parse_frontmatter(head: str) -> object:
    """Parse YAML once, though several agents and checks ask for each rule's keys."""
    return _parse(head, ".yaml")


def _parse(text: str, suffix: str) -> object:
    if suffix == ".toml":
        import tomllib

        return tomllib.loads(text)
    if suffix == ".yaml":
        import yaml

        try:
            return yaml.safe_load(text) or {}
        except Exception as error:
            # A tag such as `!!int` on a value that does not suit it raises anything at all.
            raise ValueError(" ".join(str(error).split())) from None
    from memdeck.text import jsonc

    return jsonc.parse(text).value
