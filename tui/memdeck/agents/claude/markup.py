"""What Claude Code makes of a Markdown file: the lines that it keeps, and the files it imports."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from memdeck.agents.settings import split_frontmatter
from memdeck.text.commonmark import tokens

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_IMPORT = re.compile(r"(?:^|(?<=\s))@((?:[^\s\\]|\\ )+)")
_MARKUP = re.compile(r"[`*<>\[|&\\\t\0]|~~|  |\r(?!\n)|\b_|_\b")
_START_OF_PATH = re.compile(r"~/|/.|[a-zA-Z0-9._-]")


class Markup(NamedTuple):
    lines: Mapping[int, str]
    """The lines by their number in the file, without frontmatter and block comments."""
    imports: tuple[tuple[int, str], ...]
    """The line and the path of each import."""


@lru_cache(maxsize=128)
def read_markup(text: str, *, imports: bool = True) -> Markup:
    """Parse a file as Claude Code does. Without `imports`, only the lines can be relied on."""
    body = split_frontmatter(text)[1]
    first = text.count("\n", 0, len(text) - len(body)) + 1
    has_comments = "<!--" in body
    if has_comments:
        body = body.replace("\r\n", "\n")
    lines = dict(enumerate(body.split("\n"), first))
    found: list[tuple[int, str]] = []

    head = _through_last_import(body) if imports else ""
    if not has_comments and not _MARKUP.search(head):
        # The usual `@AGENTS.md` at the top of a file is not worth importing a parser for.
        for number, line in enumerate(head.split("\n"), first):
            found += _imports(line, number)
        return Markup(lines, tuple(found))

    in_table = False
    for token in tokens(body):
        start, stop = (first + at for at in token.map or (0, 0))
        if token.type in ("table_open", "table_close"):
            in_table = token.type == "table_open"
        elif token.type == "inline" and not in_table:
            for child in token.children or ():
                if child.type in ("softbreak", "hardbreak"):
                    start += 1
                elif child.type == "text":
                    found += _imports(child.content, start)
        elif token.type == "html_block" and _is_comment(token.content):
            rest = _COMMENT.sub("", token.content).rstrip("\n")
            found += _imports(rest, stop - 1)
            if token.level == 0:
                _drop_comment(lines, range(start, stop), rest)
    return Markup(lines, tuple(found))


def _through_last_import(body: str) -> str:
    """Return the text up to the end of the last paragraph that holds an `@`."""
    if "@" not in body:
        return ""
    end = body.find("\n\n", body.rfind("@"))
    return body if end < 0 else body[: end + 1]


def _is_comment(html: str) -> bool:
    return html.lstrip().startswith("<!--") and "-->" in html


def _drop_comment(lines: dict[int, str], comment: range, rest: str) -> None:
    """Replace a comment's lines with the text after it. If none, drop the next blank lines too."""
    for number in comment[:-1]:
        lines.pop(number, None)
    number = comment[-1]
    if rest.strip():
        lines[number] = rest
        return
    lines.pop(number, None)
    while lines.get(number + 1) == "":
        number += 1
        del lines[number]


def _imports(text: str, line: int) -> Iterator[tuple[int, str]]:
    for written in _IMPORT.findall(text):
        path = written.partition("#")[0].replace("\\ ", " ").rstrip(".,;:!?)")
        if _START_OF_PATH.match(path):
            yield line, path
