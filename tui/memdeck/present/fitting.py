"""Shows the candidates of `fit`, and what moving some of them saves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memdeck.agents.load import Meter
from memdeck.agents.registry import TREE
from memdeck.base.i18n import _, ngettext, sentences
from memdeck.checks.fit.choosing import chatting
from memdeck.present import markdown
from memdeck.present.lines import Line, padded, plain
from memdeck.store.blocks import Shape
from memdeck.store.document import Entry
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.checks.fit.candidate import Candidate
    from memdeck.project.view import View
    from memdeck.text.tokens import Tokenizer

_TITLE_CHARS = 70
_ENTRY_CHARS = 2000
_NOTABLE_SHARE = 0.1
_NOTABLE_TOKENS = 1000


class Size(NamedTuple):
    """The tokens at the start of one agent's chats, before and after a change."""

    agent: str
    before: int
    after: int


def title(view: View, candidate: Candidate) -> str:
    heading = candidate.section.title if candidate.section else ""
    text = excerpt(mask(heading) or view.masked(candidate.entries[0]), 4 * _TITLE_CHARS)
    return excerpt(plain(markdown.inline(text)), _TITLE_CHARS)


def destination(candidate: Candidate) -> str:
    return candidate.target.name if candidate.target else _("nowhere: it is a repeat")


def listed(view: View, candidates: Sequence[Candidate]) -> Iterator[Line]:
    """Yield two lines for each candidate: its saving and its move, and then its reason."""
    for candidate in candidates:
        yield [
            (padded(f"-{candidate.tokens:,}", 7, right=True), "good"),
            (f"  {title(view, candidate)}", "strong"),
            (f"  {candidate.entries[0].place} → {destination(candidate)}", "dim"),
        ]
        yield [(" " * 9, ""), (_(candidate.why), "dim")]


def details(view: View, candidate: Candidate) -> Iterator[Line]:
    """Yield a candidate's reason and destination, what it leaves behind, and its text."""
    yield [(_(candidate.why), "strong")]
    yield [(f"{candidate.entries[0].place} → ", "dim"), (destination(candidate), "accent")]
    if staying := candidate.staying:
        yield []
        yield [(ngettext("{n} entry stays:", "{n} entries stay:", len(staying)), "warn")]
        yield from ([("  ", ""), (excerpt(view.masked(entry), 60), "dim")] for entry in staying)
    yield []
    headings = candidate.section.headings if candidate.section else candidate.entries[0].headings
    for entry in candidate.entries:
        if entry.headings != headings:
            headings = entry.headings
            yield [(mask(entry.heading), "title")]
        yield from _text(view, entry)


def _text(view: View, entry: Entry) -> list[Line]:
    lines = markdown.block(entry._replace(text=view.masked(entry)), "", _ENTRY_CHARS)
    if entry.shape is Shape.ITEM and lines:
        marker = entry.raw.split(maxsplit=1)[0]
        shown = marker if marker[0].isdigit() else "•"
        return [[(f"{shown} ", "dim"), *lines[0]], *lines[1:]]
    return lines


def sizes(before: View, after: View, tokenizer: Tokenizer) -> list[Size]:
    """Return the size of each agent that is sent anything, the largest first."""
    count = tokenizer.count
    sent = (name for name in chatting(before) if before.loads[name].full)
    found = [Size(n, count(before.loads[n].full), count(after.loads[n].full)) for n in sent]
    return sorted(found, key=lambda size: -size.before)


def _name(view: View, agent: str) -> str:
    return _("memdeck's notes") if agent == TREE else view.loads[agent].title


def size_line(view: View, size: Size) -> Line:
    name = (f"{_name(view, size.agent)} ", "strong")
    if size.after == size.before:
        return [name, (f"{size.before:,}", "")]
    change = f" ({size.after / size.before - 1:+.0%})"
    role = "good" if size.after < size.before else "warn"
    return [name, (f"{size.before:,} → {size.after:,}", ""), (change, role)]


def skills_cost(view: View, tokenizer: Tokenizer, agent: str | None = None) -> str:
    """Say what the costliest listing of skills takes, if that is much. `fit` cannot move it."""
    found = []
    for name in [agent] if agent else view.in_use:
        load = view.loads[name]
        tokens = tokenizer.count("\n".join(item.text for item in load.listed if item.text))
        if tokens and tokens >= min(_NOTABLE_TOKENS, _NOTABLE_SHARE * tokenizer.count(load.full)):
            found.append((tokens, load.title))
    if not found:
        return ""
    tokens, name = max(found)
    return _("Skills take {tokens} tokens in {agent}.", tokens=f"{tokens:,}", agent=name)


def shortfall(view: View, unmet: Sequence[Meter], *, instructions: bool) -> str:
    """Say which meters are still over, and why `fit` goes no further."""
    names = (f"{_name(view, m.agent)} {max(m.used, m.wanted):,}/{m.limit:,}" for m in unmet)
    still = _("Still over budget: {names}.", names=", ".join(names))
    if not instructions and any(d.source.is_instructions for m in unmet for d in m.covers):
        return sentences(still, _("To move sections of an instruction file, add --instructions."))
    why = _(
        "Prohibitions, core policy, everyday commands, skills and pinned, private or read-only "
        "text stay. So does memory, if moving all of it would not be enough."
    )
    return sentences(still, why)


def as_json(view: View, candidate: Candidate, *, is_chosen: bool) -> dict[str, object]:
    return {
        "id": candidate.id,
        "path": str(candidate.source.path),
        "line": candidate.entries[0].line,
        "title": title(view, candidate),
        "tokens": candidate.tokens,
        "why": candidate.why,
        "target": str(candidate.target.path) if candidate.target else None,
        "chosen": is_chosen,
    }
