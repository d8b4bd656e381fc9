"""Words such as `@types/node`, which Gemini CLI takes for imports and replaces with an error."""

import os
from collections.abc import Iterator
from pathlib import Path

from memdeck.agents import imports
from memdeck.agents.gemini.context import import_words
from memdeck.agents.mistakes import Mistake
from memdeck.agents.pasting import Word
from memdeck.agents.prompt import Prompt
from memdeck.base.i18n import _
from memdeck.store.document import Source
from memdeck.store.plan import Rewrite

_PUNCTUATION = ".,;:!?)，。；：！？）、"
_MOST_WORDS_NAMED = 3


def garbled_words(prompt: Prompt, root: Path) -> Iterator[Mistake]:
    """Yield one mistake for each file in which words are lost, with a repair for them all."""
    failures = (part for part in prompt.parts if part.text.startswith("<!-- Import failed"))
    for path in dict.fromkeys(part.path for part in failures):
        source = prompt.sources[path]
        document = prompt.read(source)
        if not (lost := _lost(document.text, source, root)):
            continue
        named = list(dict.fromkeys(f"@{word.written.rstrip(_PUNCTUATION)}" for word in lost))
        more = " …" if len(named) > _MOST_WORDS_NAMED else ""
        message = _(
            "Gemini CLI fails to import {words}, and sends an error in place of each word.",
            words=", ".join(named[:_MOST_WORDS_NAMED]) + more,
        )
        text = document.text
        for word, written in reversed(lost.items()):
            text = text[: word.start] + written + text[word.start + len(f"@{word.written}") :]
        repair = _("Put words in backticks, and a space after a file's name")
        intents = (Rewrite(document, text),)
        yield Mistake(document.source, message, repair, intents, next(iter(lost)).line)


def _lost(text: str, source: Source, root: Path) -> dict[Word, str]:
    """Map each word that imports nothing to its repair. A dead import has a report of its own."""
    boundary = root if source.path.is_relative_to(root) else source.path.parent

    def is_importable(written: str) -> bool:
        path = imports.resolved(written, source.path)
        return path.is_relative_to(boundary) and os.path.isfile(path)

    lost = {}
    for word in import_words(text):
        name = word.written.rstrip(_PUNCTUATION)
        after = word.written[len(name) :]
        if not name or is_importable(word.written):
            continue
        if is_importable(name):
            lost[word] = f"@{name} {after}"
        elif not imports.is_meant_as_file(name):
            lost[word] = f"`@{name}`{after}"
    return lost
