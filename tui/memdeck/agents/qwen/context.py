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
    """Add a context file and its imports to the prompt. The imports must stay in `root`."""
    if not (document := prompt.read(source)).exists:
        return
    parts: list[Part] = []
    _expand(agent, prompt, source, root, (document,), parts)
    parts = [part for part in parts if part.text]
    if any(part.text.strip() for part in parts):
        parts[0] = parts[0]._replace(text=parts[0].text.lstrip(), separator="\n\n")
        parts[-1] = parts[-1]._replace(text=parts[-1].text.rstrip())
        prompt.parts += (part for part in parts if part.text)


def send_rule(prompt: Prompt, source: Source) -> None:
    """Add a rule to the prompt, unless it loads only for some paths."""
    text = as_utf8(prompt.read(source)).replace("\r\n", "\n")
    if paths := strings(frontmatter_value(text, "paths")):
        reason = _("it loads once a file that matches {paths} is read", paths=", ".join(paths))
        prompt.defer(source, reason)
    else:
        prompt.send(source, _COMMENT.sub("", split_frontmatter(text)[1]).strip())


def _expand(
    agent: Agent,
    prompt: Prompt,
    source: Source,
    root: Path,
    trail: tuple[Document, ...],
    parts: list[Part],
) -> None:
    """Append a file's text to `parts`, with each import replaced by the file that it names.

    `trail` holds the files whose imports led here, and ends with this one.
    """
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
        done = start + len(f"@{written}")
        imported = agent.imported(path, source)
        if len(trail) > _DEPTH:
            add(f"@{written}")
            if path.is_relative_to(root) and prompt.read(imported).exists:
                reason = imports.report_too_deep(prompt, document, line, written, _DEPTH)
                prompt.pass_over(imported, Fate.IGNORED, reason)
        elif not path.is_relative_to(root):
            add(f"<!-- Import failed: {written} - Path traversal attempt -->")
            if path.suffix == ".md":
                prompt.snag(document, line, _("@{path} is outside the project", path=written))
        elif not (target := prompt.read(imported)).exists:
            add(f"@{written}")
            imports.report_missing(prompt, document, line, written)
        elif target in trail:
            add(f"<!-- File already processed: {written} -->")
            imports.report_cycle(prompt, document, line, written)
        else:
            add(f"<!-- Imported from: {written} -->\n")
            _expand(agent, prompt, imported, root, (*trail, target), parts)
            add(f"\n<!-- End of import from: {written} -->")
    add(text[done:])


@lru_cache(maxsize=128)
def _imports(text: str) -> tuple[tuple[int, int, str], ...]:
    """Return the line, the offset and the path of each `@` outside code."""
    return tuple(_outside_code(text)) if "@" in text else ()


def _outside_code(text: str) -> Iterator[tuple[int, int, str]]:
    blocks = (t.map for t in tokens(text) if t.type in ("fence", "code_block") and not t.level)
    code = {number for lines in blocks if lines for number in range(*lines)}
    start = 0
    for number, line in enumerate(text.split("\n")):
        for found in _IMPORT_OR_SPAN.finditer(line):
            if found[1] and number not in code:
                yield number + 1, start + found.start(), found[1]
        start += len(line) + 1
