"""What a model receives: its text, and how it compares with what was really sent."""

from __future__ import annotations

import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.agents.load import Load
from memdeck.base.i18n import _
from memdeck.present import diffs, entries
from memdeck.present.lines import Line, joined
from memdeck.store.blocks import split_lines
from memdeck.store.splices import find_splices

if TYPE_CHECKING:
    from memdeck.api.deck import Deck
    from memdeck.chats.sent import Comparison


def text_lines(text: str) -> Iterator[Line]:
    if not text:
        return
    for line in text.removesuffix("\n").split("\n"):
        line = line.removesuffix("\r")
        if line.startswith("- "):
            yield [("- ", "dim"), (line[2:], "")]
        else:
            yield [(line, "strong" if line.startswith(("[", "=== ", "#", "═")) else "")]


def by_file(deck: Deck, load: Load) -> Iterator[tuple[Path | None, Line]]:
    """Yield the lines of a prompt under their files' names, each with its file.

    Skills, commands and subagents take a line each, so they share one heading.
    """
    listed = {item.source.path for item in load.listed}
    for is_listed, group in groupby(load.parts, key=lambda part: part.path in listed):
        parts = list(group)
        for run in [parts] if is_listed else [[part] for part in parts]:
            name = _("skills") if is_listed else deck.files.name_of(run[0].path)
            size = entries.size("\n".join(part.text for part in run), deck.tokenizer)
            yield run[0].path, joined([[("── ", "faint"), (name, "title")], size])
            yield from ((part.path, line) for part in run for line in text_lines(part.text))
            yield None, []
    if not load.parts:
        yield from ((None, line) for line in text_lines(load.text))
    if not load.full:
        yield None, [(_("The model receives nothing."), "dim")]


def compared(comparison: Comparison) -> Iterator[Line]:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(comparison.at))
    yield [(_("Sent {time}, in the chat {chat}.", time=when, chat=comparison.chat_id), "dim")]
    if comparison.is_partial:
        yield [(_("This is only a part of what the agent sends."), "dim")]
    if not comparison.differs:
        yield [(_("Today it would be the same."), "good")]
        return
    if comparison.rule_may_have_changed:
        warning = _(
            "No file has changed since, yet memdeck's text differs. "
            "The agent's rule may have changed."
        )
        yield [(warning, "bad")]
    else:
        yield [(_("Files have changed since. Today it would differ:"), "warn")]
    was, now = (split_lines(text.strip() + "\n") for text in (comparison.sent, comparison.today))
    yield from diffs.limited(diffs.hunks(list(find_splices(was, now)), was))
