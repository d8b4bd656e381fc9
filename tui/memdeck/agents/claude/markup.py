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
    """By number in the file, without frontmatter and block comments."""
    imports: tuple[tuple[int, str], ...]
    """Each with its line."""


@lru_cache(maxsize=128)
def read_markup(text: str, *, imports: bool = True) -> Markup:
    body = split_frontmatter(text)[1]
    first = text.count("\n", 0, len(text) - len(body)) + 1
    has_comments = "<!--" in body
    body = body.replace("\r\n", "\n") if has_comments else body
    lines = dict(enumerate(body.split("\n"), first))
    found: list[tuple[int, str]] = []
    in_table = False
    head = body[: body.find("\n\n", body.rfind("@")) + 1 or None] if imports and "@" in body else ""
    if not has_comments and not _MARKUP.search(head):
        # The usual `@AGENTS.md` at the top of a file is not worth importing a parser for.
        numbered = enumerate(head.split("\n"), first)
        return Markup(lines, tuple(each for n, line in numbered for each in _imports(line, n)))
    for token in tokens(body):
        start, stop = (first + at for at in token.map or (0, 0))
        if token.type in ("table_open", "table_close"):
            in_table = token.nesting > 0
        elif token.type == "inline" and not in_table:
            for child in token.children or ():
                start += child.type in ("softbreak", "hardbreak")
                found += _imports(child.content, start) if child.type == "text" else ()
        elif token.type == "html_block" and _is_comment(token.content):
            rest = _COMMENT.sub("", token.content).rstrip("\n")
            found += _imports(rest, stop - 1)
            if token.level == 0:
                _replace(lines, range(start, stop), rest)
    return Markup(lines, tuple(found))


def _is_comment(html: str) -> bool:
    return html.lstrip().startswith("<!--") and "-->" in html


def _replace(lines: dict[int, str], comment: range, rest: str) -> None:
    """A comment with nothing after it takes the following blank lines along."""
    for number in comment[:-1]:
        lines.pop(number, None)
    number = comment[-1]
    if rest.strip():
        lines[number] = rest
        return
    lines.pop(number, None)
    while lines.get(number := number + 1) == "":
        del lines[number]


def _imports(text: str, line: int) -> Iterator[tuple[int, str]]:
    for written in _IMPORT.findall(text):
        path = written.partition("#")[0].replace("\\ ", " ").rstrip(".,;:!?)")
        if _START_OF_PATH.match(path):
            yield line, path
