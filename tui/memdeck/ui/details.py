"""What the screen says about the entry, section or file under the cursor.

To say more, write a function like those below and add it to `NOTES`. It runs on every move of the
cursor, so it may only read the board: slow facts reach that as an update from the background.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memdeck.agents.load import Fate, Verdict
from memdeck.agents.registry import REGISTRY, TREE
from memdeck.base.i18n import _, later, ngettext, sentences
from memdeck.present import entries, markdown, meters, skills
from memdeck.present.lines import Line, Span, joined
from memdeck.store.document import Document, Entry, Scope
from memdeck.store.outline import Section, outline_of
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask
from memdeck.ui.board import Board
from memdeck.ui.keys import Keymap

_TEXT_CHARS = 6000
_ENTRIES_QUOTED = 30
_USES_SHOWN = 3
_READING = {
    Fate.LEFT_OUT: later("Left out by {agents}"),
    Fate.SHORTENED: later("Shortened for {agents}"),
    Fate.LOADED: later("Read in every chat by {agents}"),
    Fate.ON_DEMAND: later("Read on demand by {agents}"),
    Fate.INACTIVE: later("Not sent to {agents}"),
    Fate.IGNORED: later("Not read by {agents}"),
}
_LOSSES = (Fate.LEFT_OUT, Fate.SHORTENED)


class Subject(NamedTuple):
    board: Board
    keymap: Keymap | None
    """`None` where the main page's keys do not work, and so are not offered."""
    item: Entry | Section | Document

    @property
    def document(self) -> Document:
        return self.board.view.snapshot[self.item.source]

    @property
    def entries(self) -> Sequence[Entry]:
        return [self.item] if isinstance(self.item, Entry) else self.item.entries

    def offer(self, action: str, label: str) -> Line:
        """Return a key and what it does here, to go at the end of a note. It takes a click."""
        if self.keymap is None:
            return []
        return [("  ", ""), (self.keymap.label(action), "key"), (f"\u00a0{label}", "dim")]


def title(subject: Subject) -> str:
    item = subject.item
    return item.source.name if isinstance(item, Document) else item.place


def text(subject: Subject) -> list[Line]:
    """Return an entry in full, or the start of what a section or a file holds."""
    board, item = subject.board, subject.item
    if isinstance(item, Entry):
        return markdown.block(board.drafted(item)[0], "", _TEXT_CHARS, addresses=True)
    if isinstance(item, Section):
        name = " › ".join(each.title for each in outline_of(item.document).path_to(item))
    else:
        name = entries.description(item)
    count = ngettext("{n} entry", "{n} entries", len(item.entries))
    return [joined([markdown.inline(name, "strong"), [(count, "dim")]])]


def excerpts(subject: Subject) -> list[Line]:
    """Return the start of each entry in a section or a file, for where there is room to spare."""
    held = () if isinstance(subject.item, Entry) else subject.entries[:_ENTRIES_QUOTED]
    return [[("· ", "faint"), *markdown.one_line(entry, "dim", 300)] for entry in held]


def notes(subject: Subject) -> list[Line]:
    return [line for note in NOTES for line in note(subject)]


def of_listing(board: Board, documents: Sequence[Document]) -> list[Line]:
    """Say what each agent makes of a heading's skills, commands or subagents, and list them."""
    counts = Counter(
        (item.verdict.fate, agent)
        for document in documents
        for agent, item in board.view.listed(document).items()
    )
    lines: list[Line] = []
    for fate, agent in sorted(counts, key=lambda pair: list(_READING).index(pair[0])):
        line = _reading(Verdict(fate), [agent])
        lines.append(joined([line, [(f"{counts[fate, agent]:,}/{len(documents):,}", "dim")]]))
    costs = [(board.cost_of(document), document) for document in documents]
    costs.sort(key=lambda pair: pair[0].tokens, reverse=True)
    for cost, document in costs[:_ENTRIES_QUOTED]:
        name = mask(skills.name_of(board.view, document))
        lines.append([(f"{cost.figure:>5}{_(' tok')}  ", "dim"), (name, "")])
    if (rest := len(costs) - _ENTRIES_QUOTED) > 0:
        lines.append([(_("  … and {count} more", count=f"{rest:,}"), "dim")])
    return lines


def _marked(subject: Subject) -> Iterator[Line]:
    board = subject.board
    if not board.marks:
        return
    chars = f"{sum(len(entry.text) for entry in board.marks.values()):,}"
    frees = ngettext(
        "Forgetting the marked entry frees {chars} chars.",
        "Forgetting the {n} marked entries frees {chars} chars.",
        len(board.marks),
        chars=chars,
    )
    if board.draft and (back := len(board.draft.let_in)):
        frees = sentences(frees, ngettext("{n} gets back in.", "{n} get back in.", back))
    yield [("✓ ", "accent"), (frees, "accent")]


def _problems(subject: Subject) -> Iterator[Line]:
    board = subject.board
    if isinstance(subject.item, Document):
        for warning in board.view.warnings(subject.item):
            yield [("! ", "warn"), (warning, "warn")]
    problems = board.problems_of(subject.entries)
    if not problems:
        return
    from memdeck.present.problem_lines import (
        problem_kind,  # The first frame has no problems to show.
    )

    name, role = problem_kind(problems[0].kind)
    line: Line = [("! ", role), *joined([[(name, role)], [(problems[0].message, "")]])]
    if len(problems) > 1:
        line.append((f" (+{len(problems) - 1:,})", "dim"))
    yield [*line, *subject.offer("fix_here", _("Fix"))]
    if isinstance(subject.item, Entry) and problems[0].kind.compares_entries:
        others = [entry for entry in problems[0].entries if entry.id != subject.item.id]
        for other in others[:1]:
            yield [("  ", ""), (excerpt(other.text, 80), "dim"), (f"  {other.place}", "faint")]


def _losses(subject: Subject) -> Iterator[Line]:
    for verdict, agents in _agents_by_verdict(subject):
        if verdict.fate in _LOSSES:
            line = _reading(verdict, agents)
            if verdict.fate is Fate.LEFT_OUT and not subject.item.source.is_listed:
                line += subject.offer("fit", _("Make room"))
            yield line


def _readers(subject: Subject) -> Iterator[Line]:
    """Say what the agents that do not cut it make of it."""
    for verdict, agents in _agents_by_verdict(subject):
        if verdict.fate not in _LOSSES:
            yield _reading(verdict, agents)
    if subject.item.source.agent == TREE and not subject.board.view.connected:
        unread = _("No agent is connected to read it.")
        yield [("⊘ ", "warn"), (unread, "dim"), *subject.offer("connect", _("Connect"))]


def _agents_by_verdict(subject: Subject) -> list[tuple[Verdict, list[str]]]:
    """Group the readers. The connected agents stand for memdeck's own store."""
    board = subject.board
    agents_by_verdict: dict[Verdict, list[str]] = {}
    for agent, verdict in _verdicts(subject).items():
        if agent != TREE:
            agents_by_verdict.setdefault(verdict, []).append(agent)
        elif board.view.connected:
            agents_by_verdict.setdefault(verdict, []).extend(board.view.connected)
        elif verdict.fate is not Fate.LOADED:
            agents_by_verdict.setdefault(verdict, [])
    return sorted(agents_by_verdict.items(), key=lambda pair: list(_READING).index(pair[0].fate))


def _verdicts(subject: Subject) -> dict[str, Verdict]:
    """Return each reader's verdict. Of several entries' verdicts, a loss stands for all."""
    board, item = subject.board, subject.item
    if isinstance(item, Entry):
        entry = board.drafted(item)[0]
        view = board.draft.after if board.draft and entry is not item else board.view
        return view.readers(entry) or {TREE: view.verdict(entry)}
    found = {}
    for agent, load in board.view.loads.items():
        if (verdicts := load.verdicts.get(subject.document)) is not None and item.entries:
            own = [verdicts[entry.position] for entry in item.entries]
            lost = [verdict for verdict in own if verdict.fate in _LOSSES]
            if lost and len(lost) < len(own):
                count = _("{count} of its entries are cut", count=f"{len(lost):,}")
                found[agent] = Verdict(Fate.SHORTENED, count)
            else:
                found[agent] = (lost or own)[0]
    return found


def _reading(verdict: Verdict, agents: Sequence[str]) -> Line:
    symbol, role, name = entries.FATES[verdict.fate]
    titles = ", ".join(REGISTRY[agent].title for agent in dict.fromkeys(agents))
    said = _(_READING[verdict.fate], agents=titles) if titles else _(name)
    if verdict.reason:
        said = _("{fate}: {reason}", fate=said, reason=verdict.reason)
    return [(f"{symbol} ", role), (said, role if verdict.fate in _LOSSES else "dim")]


def _other_agents(subject: Subject) -> Iterator[Line]:
    """Name the agents in use that do not look in this file at all, and what they read instead."""
    view, document = subject.board.view, subject.document
    scope = document.source.scope
    is_shareable = document.source.agent != TREE and not document.source.is_listed
    if scope not in (Scope.GLOBAL, Scope.PROJECT) or not is_shareable:
        return
    others = []
    for agent in meters.agents_in_use(view):
        load = view.loads[agent]
        if document not in load.verdicts:
            sent = (view.snapshot.by_path.get(part.path) for part in load.parts)
            own = next((d for d in sent if d and d.exists and d.source.scope is scope), None)
            name = REGISTRY[agent].title
            others.append(
                _("{agent} (reads {file})", agent=name, file=own.source.name) if own else name
            )
    if others:
        line: Line = [("⊘ ", "faint"), (_(_READING[Fate.IGNORED], agents=", ".join(others)), "dim")]
        yield [*line, *subject.offer("share", _("Share"))]


def _usage(subject: Subject) -> Iterator[Line]:
    """Say how often the chats used a skill or a topic file, and what an entry names."""
    facts = subject.board.chat_facts
    if facts is None:
        return
    from memdeck.present import tallies  # The first frame knows of no chats.

    if offer := facts.offer_of(subject.item):
        yield [_chat_sign(offer.tally.used), *tallies.of_offer(offer)]
    uses = facts.uses_in(subject.entries)
    if isinstance(subject.item, Entry) or len(uses) == 1:
        shown = uses[:_USES_SHOWN] if subject.keymap else uses
        yield from ([_chat_sign(use.tally.used), *tallies.of_use(use)] for use in shown)
        if rest := len(uses) - len(shown):
            more = _("  … and {count} more", count=f"{rest:,}")
            yield [(more, "dim"), *subject.offer("details", _("Details"))]
    elif uses:
        used = sum(use.tally.used > 0 for use in uses)
        said = _(
            "Chats used {used} of the {count} commands and files that it names",
            used=f"{used:,}",
            count=f"{len(uses):,}",
        )
        if not used and all(use.tally.has_few_chats for use in uses):
            said = tallies.too_few(max(use.tally.chats for use in uses))
        yield [_chat_sign(used), (said, "")]


def _chat_sign(used: int) -> Span:
    return "↻ ", "good" if used else "faint"


def _meaning_of_unused(subject: Subject) -> Iterator[Line]:
    entry = subject.item
    if isinstance(entry, Entry) and not entry.source.is_listed:
        tally = subject.board.tally_of(entry)
        if tally and tally.is_unused:
            note = _("A ban that is obeyed looks unused, and so does a runbook.")
            yield [("  ", ""), (note, "dim")]


def _origin(subject: Subject) -> Iterator[Line]:
    """Say who wrote an entry and when, and whether it is pinned or expires."""
    board, entry = subject.board, subject.item
    if not isinstance(entry, Entry):
        return
    facts: list[Line] = []
    if subject.document in board.ages:
        date = time.strftime("%Y-%m-%d", time.localtime(board.written(entry)))
        if author := board.author_of(entry):
            facts.append([(_("Written by {author}, {date}", author=author, date=date), "dim")])
        else:
            facts.append([(_("Written {date}", date=date), "dim")])
    if board.is_new(entry):
        facts.append([(_("new since you last looked"), "good")])
    if entry.marks.pinned:
        facts.append([(_("pinned"), "accent")])
    if expires := entry.marks.expires:
        facts.append([(_("expires {date}", date=f"{expires:%Y-%m-%d}"), "accent")])
    if facts:
        yield [("  ", ""), *joined(facts)]


def _saving(subject: Subject) -> Iterator[Line]:
    """Say what forgetting it would free, where an agent is sent all of it."""
    board, item = subject.board, subject.item
    receivers = [a for a, verdict in _verdicts(subject).items() if verdict.fate is Fate.LOADED]
    if not board.view.connected and TREE in receivers:
        receivers.remove(TREE)
    if board.marks or not receivers or item.source.is_listed:
        return
    cost = board.costs.of(item)
    figures = {"chars": f"{cost.chars:,}", "tokens": cost.figure}
    if all(board.view.loads[agent].every_turn for agent in receivers if agent in board.view.loads):
        frees = _("Forgetting it frees {tokens} tokens a turn ({chars} chars).", **figures)
    else:
        frees = _("Forgetting it frees {tokens} tokens a chat ({chars} chars).", **figures)
    yield [("  ", ""), (frees, "dim")]


def _switching(subject: Subject) -> Iterator[Line]:
    """Say what a skill costs as it is, and offer to switch it."""
    board, document = subject.board, subject.document
    if not document.source.is_listed:
        return
    items = board.view.listed(document).values()
    if any(item.is_wanted for item in items):
        tokens = board.cost_of(document).figure
        said = _("It costs {tokens} tokens a chat. Its body is read on use.", tokens=tokens)
        yield [("  ", ""), (said, "dim"), *subject.offer("switch", _("Switch off"))]
    elif any(item.verdict.fate is Fate.INACTIVE for item in items):
        said = _("It costs nothing.")
        yield [("  ", ""), (said, "dim"), *subject.offer("switch", _("Switch on"))]


NOTES: Sequence[Callable[[Subject], Iterator[Line]]] = (
    _marked,
    _losses,
    _problems,
    _usage,
    _meaning_of_unused,
    _switching,
    _readers,
    _other_agents,
    _origin,
    _saving,
)
"""The most pressing come first, since a small screen shows only the first few lines."""
