"""Qwen Code's context files, whose imports are replaced in place, and its rules."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from memdeck.agents import imports
from memdeck.agents.base import Agent
from memdeck.agents.load import Fate, Part, as_utf8
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import frontmatter_value, split_frontmatter, strings
from memdeck.base.i18n import _
from memdeck.store.document import Document, Source
from memdeck.text.commonmark import tokens

_DEPTH = 5
# A file is pasted again each time that it is named, which a few small files can make endless.
_MOST_PARTS = 2000
_IMPORT_OR_SPAN = re.compile(r"(?<![^ \t\r\n])@([./a-zA-Z][^ \t\r\n]*)|`[^`\n]*`")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def send_context(agent: Agent, prompt: Prompt, source: Source, root: Path) -> None:
    """`root` is the folder that its imports must stay in."""
    if not (document := prompt.look(source)).exists:
        return
    parts = [part for part in _expanded(agent, prompt, source, root, (document,), []) if part.text]
    if any(part.text.strip() for part in parts):
        parts[0] = parts[0]._replace(text=parts[0].text.lstrip(), glue="\n\n")
        parts[-1] = parts[-1]._replace(text=parts[-1].text.rstrip())
        prompt.parts += (part for part in parts if part.text)


def send_rule(prompt: Prompt, source: Source) -> None:
    text = as_utf8(prompt.look(source)).replace("\r\n", "\n")
    if paths := strings(frontmatter_value(text, "paths")):
        reason = _("it loads once a file that matches {paths} is read", paths=", ".join(paths))
        prompt.defer(source, reason)
    else:
        prompt.send(source, _COMMENT.sub("", split_frontmatter(text)[1]).strip())


def _expanded(
    agent: Agent,
    prompt: Prompt,
    source: Source,
    root: Path,
    trail: tuple[Document, ...],
    parts: list[Part],
) -> list[Part]:
    document, done = trail[-1], 0
    text = as_utf8(document)
    prompt.send(source, "")
    imports.report_unparsed(prompt, document)

    def add(piece: str) -> None:
        parts.append(Part(source.path, piece, ""))

    for line, start, written in _imports(text):
        path = imports.resolved(written, source.path)
        if len(parts) > _MOST_PARTS:
            message = _("the imports repeat too often, so memdeck does not count them from here on")
            prompt.snag(document, line, message)
            break
        if not prompt.may_import(document, line, path):
            break
        add(text[done:start])
        done, imported = start + 1 + len(written), agent.imported(path, source)
        if len(trail) > _DEPTH:
            add(f"@{written}")
            if path.is_relative_to(root) and prompt.look(imported).exists:
                reason = imports.report_too_deep(prompt, document, line, written, _DEPTH)
                prompt.pass_over(imported, Fate.IGNORED, reason)
        elif not path.is_relative_to(root):
            add(f"<!-- Import failed: {written} - Path traversal attempt -->")
            if path.suffix == ".md":
                prompt.snag(document, line, _("@{path} is outside the project", path=written))
        elif not (target := prompt.look(imported)).exists:
            add(f"@{written}")
            imports.report_missing(prompt, document, line, written)
        elif target in trail:
            add(f"<!-- File already processed: {written} -->")
            imports.report_cycle(prompt, document, line, written)
        else:
            add(f"<!-- Imported from: {written} -->\n")
            _expanded(agent, prompt, imported, root, (*trail, target), parts)
            add(f"\n<!-- End of import from: {written} -->")
    add(text[done:])
    return parts


@lru_cache(maxsize=128)
def _imports(text: str) -> tuple[tuple[int, int, str], ...]:
    """The line, the place and the path of each `@` outside code."""
    return tuple(_outside_code(text)) if "@" in text else ()


def _outside_code(text: str) -> Iterator[tuple[int, int, str]]:
    blocks = (t.map for t in tokens(text) if t.type in ("fence", "code_block") and not t.level)
    code = {number for lines in blocks if lines for number in range(*lines)}
    start = 0
    for number, line in enumerate(text.split("\n")):
        for found in _IMPORT_OR_SPAN.finditer(line) if number not in code else ():
            if found[1]:
                yield number + 1, start + found.start(), found[1]
        start += len(line) + 1
