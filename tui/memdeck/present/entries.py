"""Entries, their fates, and the listings in the words of the fallback agent's own commands."""

import re
import time
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

from memdeck.agents.load import Fate, Verdict
from memdeck.agents.registry import FALLBACK, REGISTRY
from memdeck.agents.settings import frontmatter_value, strings
from memdeck.base.i18n import _, later, ngettext
from memdeck.present.lines import Line, Span, joined
from memdeck.project.view import View
from memdeck.store.document import Document, Entry, Scope, Shape, Source
from memdeck.store.outline import Section
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask
from memdeck.text.tokens import Tokenizer

_MARKS = re.compile(r"(\*\*|`+|\[\[|\]\]|\[(?=[^\[\]]{0,200}\]\()|\]\([^()\s]{0,200}\))")
_SOFT_BREAK = re.compile(r"(?<!\n)\n *(?:> )?(?![\s>|]|[-*+] |\d+[.)] |```)")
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
    return [
        (
            _("{fate}: {reason}", fate=_(name), reason=verdict.reason)
            if verdict.reason
            else _(name),
            role,
        )
    ]


def fates_of(view: View, entry: Entry) -> list[Line]:
    """Who reads it and who does not, and why. A lone owner goes without saying."""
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


def scope_name(source: Source) -> str:
    """Not translated, since programs read it."""
    return source.role.value if source.is_archive else source.label or source.scope.value


def listing(view: View, *, instructions: bool = False) -> Iterator[Line]:
    documents = sorted(
        (d for d in view.snapshot if d.exists and (instructions or not d.source.is_instructions)),
        key=lambda d: list(Scope).index(d.source.scope),
    )
    for document in documents:
        source = document.source
        owner = "" if source.agent == FALLBACK else f" {source.agent}"
        owner = " ".join(["", *view.receivers(document)]) if source.is_instructions else owner
        yield [
            (f"  [{scope_name(source).title()}]", "title"),
            (f" ({source.path})", ""),
            (owner, "dim"),
        ]
        for trouble in view.troubles(document):
            yield [(f"    ! {trouble}", "warn")]
        sections = deque(document.outline.sections)
        for entry, verdict in view.judged(document):
            while sections and sections[0].start < entry.start:
                yield _section_row(sections.popleft())
            fates = {verdict.fate, *(each.fate for each in view.readers(entry).values())}
            usual = fates <= {Fate.LOADED, Fate.ON_DEMAND}
            yield [
                ("    - ", "dim"),
                (view.masked(entry), ""),
                (f"  [{entry.id}]", "dim"),
                *([] if usual else [(" ", ""), *joined(fates_of(view, entry))]),
            ]
        yield from map(_section_row, sections)
    if not documents:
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


def by_age(view: View, dated: Sequence[tuple[float, Entry]]) -> Iterator[Line]:
    for written, entry in dated:
        yield [
            (f"[{entry.id}] ", "dim"),
            (excerpt(view.masked(entry), 200), ""),
            (f"  {age(written)} · {entry.place}", "dim"),
        ]


def prose(entry: Entry, role: str, length: int) -> Line:
    """Its text with hard-wrapped lines joined, and Markdown's own marks dimmed."""
    text = entry.text[:length]
    if entry.shape in (Shape.FENCE, Shape.TABLE):
        return [(text, role)]
    pieces = _MARKS.split(_SOFT_BREAK.sub(" ", text))
    return [(piece, "faint" if at % 2 else role) for at, piece in enumerate(pieces) if piece]


def description(document: Document) -> str:
    said = strings(frontmatter_value(document.text, "description"))
    blocks = () if said else document.source.format.scan(document.text)
    texts = (b.text for b in blocks if b.shape.is_entry or b.shape is Shape.HEADING)
    return excerpt(next(chain(said, texts), ""), 200)
