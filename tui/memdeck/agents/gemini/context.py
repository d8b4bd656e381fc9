"""Gemini CLI's imports, in both of its formats."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from memdeck.agents import imports
from memdeck.agents.base import Agent
from memdeck.agents.load import as_utf8
from memdeck.agents.pasting import Import, Pasting, Word
from memdeck.agents.prompt import Prompt
from memdeck.store.document import Document, Source

_DEPTH = 5
_IMPORT = re.compile(r"(?<![^ \t\r\n])@([./a-zA-Z][^ \t\r\n]*)")
# For Gemini CLI, code is whatever lies between equal runs of backticks, across lines too.
_CODE = re.compile(r"(`{1,32}).*?\1", re.DOTALL)


class ContextFile(Pasting):
    """The usual format. An import that fails is replaced by an error, so the word is lost."""

    def words_in(self, document: Document) -> Iterable[Word]:
        return import_words(as_utf8(document))

    def replace(self, found: Import) -> None:
        (line, _start, written), target, trail = found
        if self.is_too_deep(found, _DEPTH):
            self.add(f"@{written}")
        elif self.is_outside(found) or self.prompt.read(target).outside:
            self.add(f"<!-- Import failed: {written} - Path traversal attempt -->")
        elif not (document := self.prompt.read(target)).exists:
            cause = f"ENOENT: no such file or directory, access '{target.path}'"
            self.add(f"<!-- Import failed: {written} - {cause} -->")
            imports.report_missing(self.prompt, trail[-1], line, written)
        else:
            if document in trail:
                imports.report_cycle(self.prompt, trail[-1], line, written)
            # It does not count the first file as processed, so a cycle repeats that one.
            if document in trail[1:]:
                self.add(f"<!-- File already processed: {written} -->")
                return
            self.add(f"<!-- Imported from: {written} -->\n")
            self.expand(target, trail)
            self.add(f"\n<!-- End of import from: {written} -->")


def send_flat(agent: Agent, prompt: Prompt, source: Source, root: Path) -> None:
    """Add a file as it is, and then each file that it imports, from the last word to the first."""
    done: set[Path] = set()

    def send(importer: Source) -> None:
        document = prompt.read(importer)
        prompt.send(importer, as_utf8(document).strip())
        for line, _start, written in reversed(import_words(as_utf8(document))):
            path = imports.resolved(written, importer.path)
            if path in done or not path.is_relative_to(root):
                continue
            if not prompt.may_import(document, line, path):
                return
            target = agent.imported(path, importer)
            if not prompt.read(target).exists:
                imports.report_missing(prompt, document, line, written)
            elif not prompt.read(target).outside:
                done.add(path)
                send(target)

    send(source)


@lru_cache(maxsize=128)
def import_words(text: str) -> tuple[Word, ...]:
    """Return the words that Gemini CLI takes for imports."""
    if "@" not in text:
        return ()
    without_code = _CODE.sub(lambda code: code[0].replace("@", "`"), text)
    words: list[Word] = []
    line, counted = 1, 0
    for found in _IMPORT.finditer(without_code):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        words.append(Word(line, found.start(), text[found.start(1) : found.end()]))
    return tuple(words)
