"""Markdown links between memory files."""

import re
from collections.abc import Callable
from urllib.parse import unquote

_TARGET = r"\(<?([^()<>#\n]{1,300}?)(?:#[^()\s]*)?>?(?: \"[^\"]*\")?\)"
_LINK = re.compile(rf"\[((?:[^\[\]\n]|\[[^\[\]\n]{{0,100}}\]){{0,300}})\]{_TARGET}")
_ANY_LINK = re.compile(r"\]\(|\[\[|://")
_BETWEEN_LINKS = re.compile(r"(\s{0,4}[·•|,;/，；、]\s{0,4})(?=\**\[)")


def links(text: str) -> list[str]:
    """The files that a text links to, without web addresses and anchors."""
    return [unquote(target) for target in re.findall(rf"\]{_TARGET}", text) if ":" not in target]


def without_links(text: str, is_dead: Callable[[str], bool]) -> str:
    """A line goes with its last link. On a line of several, the others and their words stay."""

    def unlinked(piece: str) -> str:
        return _LINK.sub(lambda link: link[1] if is_dead(unquote(link[2])) else link[0], piece)

    def is_all_dead(piece: str) -> bool:
        return unlinked(piece) != piece and not _ANY_LINK.search(unlinked(piece))

    def pruned(line: str) -> str:
        first, *rest = _BETWEEN_LINKS.split(line)
        start = found.start() if (found := _LINK.search(first)) else len(first)
        label = first[:start].rstrip("*") if first[:start].count("**") % 2 else first[:start]
        parts = zip(["", *rest[::2]], [first[len(label) :], *rest[1::2]], strict=True)
        kept = [(separator, part) for separator, part in parts if not is_all_dead(part)]
        return unlinked(label + "".join(map("".join, kept)).removeprefix(kept[0][0]))

    lines = (line for line in text.split("\n") if not is_all_dead(line))
    return "\n".join(line if unlinked(line) == line else pruned(line) for line in lines)
