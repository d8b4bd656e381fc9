"""Markdown links between memory files."""

import re
from collections.abc import Callable
from urllib.parse import unquote

_TARGET = r"\(<?([^()<>#\n]{1,300}?)(?:#[^()\s]*)?>?(?: \"[^\"]*\")?\)"
_LINK = re.compile(rf"\[((?:[^\[\]\n]|\[[^\[\]\n]{{0,100}}\]){{0,300}})\]{_TARGET}")
_WIKI = re.compile(r"(?<![\w\])\[])\[\[(\w[\w./ -]{0,100}?)(?:[|#][^\[\]\n]{0,100})?\]\](?![(\]/])")
CODE_SPAN = re.compile(r"`([^`\n]*)`")
_CODE = re.compile(rf"```.*?```|{CODE_SPAN.pattern}", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@(?=[\w.~/-]{0,200}?[./]\w)([\w.~/-]{1,200}\w)")
_ANY_LINK = re.compile(r"\]\(|\[\[|://")
_BETWEEN_LINKS = re.compile(r"(\s{0,4}[·•|,;/，；、]\s{0,4})(?=\**\[)")


def links(text: str) -> list[str]:
    """List the files that a text links to, without web addresses and anchors."""
    return [unquote(target) for target in re.findall(rf"\]{_TARGET}", text) if ":" not in target]


def wiki_links(text: str) -> list[str]:
    """List the notes that a text names as `[[note]]`, outside code."""
    return _WIKI.findall(_CODE.sub("", text)) if "[[" in text else []


def imports(text: str) -> list[str]:
    """List the paths that a text names after an `@`, outside code."""
    return _IMPORT.findall(_CODE.sub("code", text)) if "@" in text else []


def unlinked(name: str, text: str) -> str:
    """Return the text with its links to one note turned into plain words."""
    text = _WIKI.sub(lambda link: link[0][2:-2] if link[1] == name else link[0], text)
    return _LINK.sub(lambda link: link[1] if unquote(link[2]) == name else link[0], text)


def without_targets(text: str) -> str:
    """Return the text without its links, and without their words."""
    return _WIKI.sub("", _LINK.sub("", text))


def without_links(text: str, is_dead: Callable[[str], bool]) -> str:
    """Remove dead links. A line that has only dead links is removed whole."""

    def plain(piece: str) -> str:
        return _LINK.sub(lambda link: link[1] if is_dead(unquote(link[2])) else link[0], piece)

    def is_all_dead(piece: str) -> bool:
        return plain(piece) != piece and not _ANY_LINK.search(plain(piece))

    def pruned(line: str) -> str:
        """Remove the dead ones from a row of links, and keep the label in front of the row."""
        first, *rest = _BETWEEN_LINKS.split(line)
        start = found.start() if (found := _LINK.search(first)) else len(first)
        label = first[:start].rstrip("*") if first[:start].count("**") % 2 else first[:start]
        parts = zip(["", *rest[::2]], [first[len(label) :], *rest[1::2]], strict=True)
        kept = [(separator, part) for separator, part in parts if not is_all_dead(part)]
        joined = "".join(separator + part for separator, part in kept)
        first_separator = kept[0][0] if kept else ""
        return plain(label + joined.removeprefix(first_separator))

    lines = (line for line in text.split("\n") if not is_all_dead(line))
    return "\n".join(line if plain(line) == line else pruned(line) for line in lines)
