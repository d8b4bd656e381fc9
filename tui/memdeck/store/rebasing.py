"""Rewrites the relative links in moved text, so that they lead where they did."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote, unquote

_CODE_OR_LINK = re.compile(
    r"""(?P<fence>```+|~~~+)(?s:.*?)(?P=fence) | (?P<ticks>``?)[^\n]*?(?P=ticks)
    | (?:\]\(|^\ {0,3}\[(?!\^)[^\]\n]+\]:\ +(?=\S+(?:\ +["'(].*)?\r?$))
      (?:<(?P<bracketed>[^<>\n]+)>|(?P<link>(?:[^\s()]|\([^\s()]*\))+))
    | (?<!\S)@(?P<imported>[\w.][\w./-]*\w)""",
    re.VERBOSE | re.MULTILINE,
)
_NOT_RELATIVE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|[/\\~$<{]")
_PATH_AND_REST = re.compile(r"(?=[#?])")


def rebased(text: str, origin: Path, target: Path, titles: Collection[str] = ()) -> str:
    """Return text from the file `origin` as it must be written in the file `target`.

    `titles` are the headings that move with it. A link to any other heading points back.
    """
    anchors = {anchor_of(title) for title in titles}

    def replace(found: re.Match[str]) -> str:
        kind = found.lastgroup
        if kind not in ("bracketed", "link", "imported") or _NOT_RELATIVE.match(found[kind]):
            return found[0]
        written = _PATH_AND_REST.split(found[kind], maxsplit=1)[0]
        rest = found[kind][len(written) :]
        if written:
            path = origin.parent / unquote(written)
            if not _must_change(path, target.parent / unquote(written), kind == "imported"):
                return found[0]
        elif rest.startswith("#") and unquote(rest[1:]).lower() not in anchors | {""}:
            path = origin
        else:
            return found[0]
        new = _relative(path, target.parent) + ("/" if written.endswith("/") else "")
        if kind == "link":
            new = quote(new) if "%" in written else new.replace(" ", "%20")
        start, end = (at - found.start() for at in found.span(kind))
        return found[0][:start] + new + rest + found[0][end:]

    return _CODE_OR_LINK.sub(replace, text)


def link_to(path: Path, origin: Path) -> str:
    """Return the destination of a link to `path` that stands in the file `origin`."""
    return _relative(path, origin.parent).replace(" ", "%20")


def _must_change(old: Path, new: Path, is_import: bool) -> bool:
    if os.path.normpath(old) == os.path.normpath(new):
        return False
    # An `@` can also name a package. And a dead link may be one that works from the new file.
    return os.path.exists(old) or not (is_import or os.path.exists(new))


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # Windows has no relative path between two drives.
        return Path(os.path.normpath(path)).as_posix()


def anchor_of(title: str) -> str:
    """Return the anchor that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
