"""Expanding `@imports`, for the agents that paste a file where it is named."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memdeck.agents import imports
from memdeck.agents.base import Agent
from memdeck.agents.load import Fate, Part, as_utf8
from memdeck.agents.prompt import Prompt
from memdeck.base.i18n import _
from memdeck.store.document import Document, Source
from memdeck.text.commonmark import tokens

# A file is pasted again each time that it is named, which a few small files can make endless.
_MOST_PARTS = 2000
_IMPORT_OR_SPAN = re.compile(r"(?<![^ \t\r\n])@([./a-zA-Z][^ \t\r\n]*)|`[^`\n]*`")


class Word(NamedTuple):
    """An `@path` in a text."""

    line: int
    start: int
    written: str
    """The path as it is written, without the `@`."""


class Import(NamedTuple):
    """A word, with the file that it names."""

    word: Word
    target: Source
    trail: tuple[Document, ...]
    """The files whose imports led here. The last one holds the word."""


class Pasting(ABC):
    """Expands one instruction file. A subclass says what takes the place of each import."""

    def __init__(self, agent: Agent, prompt: Prompt, root: Path) -> None:
        """`root` is the folder that the imports must stay in."""
        self.agent, self.prompt, self.root = agent, prompt, root
        self._parts: list[Part] = []
        self._expanding: list[Source] = []

    def send(self, source: Source) -> None:
        """Add a file and its imports to the prompt, trimmed."""
        if not self.prompt.read(source).exists:
            return
        self.expand(source, ())
        parts = [part for part in self._parts if part.text]
        if any(part.text.strip() for part in parts):
            parts[0] = parts[0]._replace(text=parts[0].text.lstrip(), separator="\n\n")
            parts[-1] = parts[-1]._replace(text=parts[-1].text.rstrip())
            self.prompt.parts += (part for part in parts if part.text)

    def words_in(self, document: Document) -> Iterable[Word]:
        """Return the words that the agent takes for imports. By default, code holds none."""
        imports.report_unparsed(self.prompt, document)
        return _words_outside_code(as_utf8(document))

    @abstractmethod
    def replace(self, found: Import) -> None:
        """Call `add` and `expand` with what the agent sends in place of a word."""

    def add(self, text: str) -> None:
        """Append text, which counts towards the file that is being expanded."""
        self._parts.append(Part(self._expanding[-1].path, text, ""))

    def expand(self, source: Source, trail: tuple[Document, ...]) -> None:
        """Append a file's text, with each import replaced."""
        prompt, document = self.prompt, self.prompt.read(source)
        text, done = as_utf8(document), 0
        prompt.send(source, "")
        self._expanding.append(source)
        for word in self.words_in(document):
            path = imports.resolved(word.written, source.path)
            if len(self._parts) > _MOST_PARTS:
                message = _(
                    "the imports repeat too often, so memdeck does not count them from here on"
                )
                prompt.warn(document, word.line, message)
                break
            if not prompt.may_import(document, word.line, path):
                break
            self.add(text[done : word.start])
            done = word.start + len(f"@{word.written}")
            self.replace(Import(word, self.agent.imported(path, source), (*trail, document)))
        self.add(text[done:])
        self._expanding.pop()

    def is_outside(self, found: Import) -> bool:
        """Tell whether an import leaves the root, and report it if it names a Markdown file."""
        if found.target.path.is_relative_to(self.root):
            return False
        if found.target.path.suffix == ".md":
            message = _("@{path} is outside the project", path=found.word.written)
            self.prompt.warn(found.trail[-1], found.word.line, message)
        return True

    def is_too_deep(self, found: Import, most: int) -> bool:
        """Tell whether an import is deeper than the agent goes, and report a file lost so."""
        if len(found.trail) <= most:
            return False
        word, target, trail = found
        if target.path.is_relative_to(self.root) and self.prompt.read(target).exists:
            reason = imports.report_too_deep(self.prompt, trail[-1], word.line, word.written, most)
            self.prompt.pass_over(target, Fate.IGNORED, reason)
        return True


@lru_cache(maxsize=128)
def _words_outside_code(text: str) -> tuple[Word, ...]:
    words = list(_find_words(text)) if "@" in text else []
    if not _may_be_in_code(text, words):
        return tuple(words)
    blocks = (t.map for t in tokens(text) if t.type in ("fence", "code_block") and not t.level)
    code = {number for lines in blocks if lines for number in range(*lines)}
    return tuple(word for word in words if word.line - 1 not in code)


def _find_words(text: str) -> Iterator[Word]:
    start = 0
    for number, line in enumerate(text.split("\n"), 1):
        for found in _IMPORT_OR_SPAN.finditer(line):
            if found[1]:
                yield Word(number, start + found.start(), found[1])
        start += len(line) + 1


def _may_be_in_code(text: str, words: Sequence[Word]) -> bool:
    """Tell whether a word is indented or follows a fence. Only then is the slow parser needed."""
    if not words:
        return False
    before, lines = text[: words[-1].start], text.split("\n")
    is_indented = any(lines[word.line - 1][0].isspace() for word in words)
    return is_indented or "```" in before or "~~~" in before
