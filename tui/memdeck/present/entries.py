"""Entries, their fates, and the listings in the words of the fallback agent's own commands."""

import time
from collections import deque
from collections.abc import Iterator, Sequence

from memdeck.agents.load import Fate, Verdict
from memdeck.agents.registry import FALLBACK, REGISTRY
from memdeck.agents.settings import frontmatter_value, strings
from memdeck.base.i18n import _, later, ngettext
from memdeck.present.lines import Line, Span, joined
from memdeck.project.view import View
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry, Role, Scope, Source
from memdeck.store.outline import Section, outline_of
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask
from memdeck.text.tokens import Tokenizer

PINNED = "◆"
FATES = {
    Fate.LOADED: ("●", "good", later("Loaded")),
    Fate.SHORTENED: ("◐", "warn", later("Shortened")),
    Fate.LEFT_OUT: ("✕", "bad", later("Left out")),
    Fate.ON_DEMAND: ("○", "accent", later("On demand")),
    Fate.INACTIVE: ("◌", "dim", later("Inactive")),
    Fate.IGNORED: ("⊘", "warn", later("Ignored")),
}


def glyph(entry: Entry, verdict: Verdict) -> Span:
    symbol, role, _name = FATES[verdict.fate]
    return f"{PINNED if verdict.fate is Fate.LOADED and entry.marks.pinned else symbol} ", role


def fate(verdict: Verdict) -> Line:
    _symbol, role, name = FATES[verdict.fate]
    if verdict.reason:
        return [(_("{fate}: {reason}", fate=_(name), reason=verdict.reason), role)]
    return [(_(name), role)]


def fates_of(view: View, entry: Entry) -> list[Line]:
    """Return a line for each fate that an entry has, naming the agents if it is shared."""
    readers = view.readers(entry)
    if not readers or (len(readers) == 1 and not entry.source.is_instructions):
        return [fate(view.verdict(entry))]
    alike: dict[Verdict, list[str]] = {}
    for agent, verdict in readers.items():
        alike.setdefault(verdict, []).append(REGISTRY[agent].title)
    return [
        [(f"{', '.join(titles)} ", "strong"), *fate(verdict)] for verdict, titles in alike.items()
    ]


def size(text: str, tokenizer: Tokenizer) -> Line:
    counts = {"chars": f"{len(text):,}", "tokens": tokenizer.figure(text)}
    return [(_("{chars} chars · {tokens} tokens", **counts), "dim")]


def scope_label(source: Source) -> str:
    """Return `scope_name` in the person's language."""
    labels = {
        "global": _("global"),
        "project": _("project"),
        "local": _("local"),
        "repo": _("repo"),
        "session": _("session"),
        "archive": _("archive"),
    }
    return labels.get(name := scope_name(source), name)


def scope_name(source: Source) -> str:
    """Return the word for a file's scope. It stays in English, since programs read it."""
    return source.role.value if source.is_archive else source.label or source.scope.value


def listing(view: View, *, instructions: bool = False) -> Iterator[Line]:
    documents = sorted(
        (d for d in view.snapshot if d.exists and (instructions or not d.source.is_instructions)),
        key=lambda d: list(Scope).index(d.source.scope),
    )
    for document in documents:
        source = document.source
        yield [
            (f"  [{scope_name(source).title()}]", "title"),
            (f" ({source.path})", ""),
            ("".join(f" {name}" for name in _agents_named(view, document)), "dim"),
        ]
        for warning in view.warnings(document):
            yield [(f"    ! {warning}", "warn")]
        sections = deque(outline_of(document).sections)
        for entry, verdict in view.judged(document):
            while sections and sections[0].start < entry.start:
                yield _section_row(sections.popleft())
            yield _entry_row(view, entry, verdict)
        yield from map(_section_row, sections)
    if not documents:
        yield [(_("No memory yet. Add some with: memdeck remember TEXT"), "dim")]


def _agents_named(view: View, document: Document) -> Sequence[str]:
    """Return the agents to name beside a file. The fallback agent's own listing names none."""
    source = document.source
    if source.is_instructions:
        return list(view.receivers(document))
    return [] if source.agent == FALLBACK else [source.agent]


def _entry_row(view: View, entry: Entry, verdict: Verdict) -> Line:
    row = [("    - ", "dim"), (view.masked(entry), ""), (f"  [{entry.id}]", "dim")]
    verdicts = [verdict, *view.readers(entry).values()]
    if any(each.fate not in (Fate.LOADED, Fate.ON_DEMAND) for each in verdicts):
        row += [(" ", ""), *joined(fates_of(view, entry))]
    return row


def in_effect(view: View) -> Iterator[Line]:
    """List the memory that every chat starts with, as the fallback agent's `/memory` does."""
    memory = [d for d in view.snapshot if d.exists and d.source.role is Role.MEMORY]
    for document in sorted(memory, key=lambda d: list(Scope).index(d.source.scope)):
        source = document.source
        judged = list(view.judged(document))
        title: Line = [(f"[{scope_name(source).title()}] ", "title"), (f"({source.name})", "dim")]
        if left_out := sum(verdict.fate is Fate.LEFT_OUT for _entry, verdict in judged):
            title.append(("  " + _("{count} left out", count=f"{left_out:,}"), "bad"))
        yield title
        for entry, verdict in judged:
            if verdict.fate.is_received:
                yield [("  - ", "dim"), (view.masked(entry), "")]
    if not memory:
        yield [(_("No memory yet. Add some with: memdeck remember TEXT"), "dim")]


def _section_row(section: Section) -> Line:
    marks = "#" * section.level
    return [(f"    {marks} ", "dim"), (mask(section.title), "strong"), (f"  [{section.id}]", "dim")]


def forgotten(
    view: View, entries: Sequence[Entry], sections: Sequence[Section] = ()
) -> Iterator[Line]:
    for section in sections:
        heading = f"{'#' * section.level} {mask(section.title)}"
        yield [(f"  [{scope_name(section.source)}] ", "dim"), (heading, "")]
    for entry in entries:
        yield [(f"  [{scope_name(entry.source)}] ", "dim"), (f"- {view.masked(entry)}", "")]
    noun = "entry" if len(entries) == 1 else "entries"
    yield [(f"  (removed {len(entries)} matching {noun})", "dim")]


def age(written: float) -> str:
    days = int(max(0, time.time() - written) // 86_400)
    if days >= 60:
        return ngettext("{n} month old", "{n} months old", days // 30)
    return ngettext("{n} day old", "{n} days old", days) if days else _("from today")


def short_age(written: float) -> str:
    """Return an age for a narrow column."""
    days = int(max(0, time.time() - written) // 86_400)
    if days >= 730:
        return _("{count} y", count=days // 365)
    if days >= 60:
        return _("{count} mo", count=days // 30)
    return _("{count} d", count=days) if days else _("today")


def by_age(view: View, dated: Sequence[tuple[float, Entry]]) -> Iterator[Line]:
    for written, entry in dated:
        yield [
            (f"[{entry.id}] ", "dim"),
            (excerpt(view.masked(entry), 200), ""),
            (f"  {age(written)} · {entry.place}", "dim"),
        ]


def description(document: Document) -> str:
    """Return a file's description from its frontmatter, or else its first heading or entry."""
    if declared := strings(frontmatter_value(document.text, "description")):
        return excerpt(declared[0], 200)
    for block in document.source.format.scan(document.text):
        if block.shape.is_entry or block.shape is Shape.HEADING:
            return excerpt(block.text, 200)
    return ""
