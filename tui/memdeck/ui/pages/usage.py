"""What the chats use: skills and servers, linked pages, commands, and what keeps failing."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.registry import REGISTRY, TREE
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext, sentences
from memdeck.present import markdown, tallies
from memdeck.present.lines import Line, cells, joined, padded, spread
from memdeck.present.usage import OFFER_KINDS, damage, failed_runs, failure_count
from memdeck.project.usage.facts import Failure, Offer, OfferKind, ProjectUsage, Tally, Use, UseKind
from memdeck.store.document import Document, Entry
from memdeck.text.display import excerpt
from memdeck.ui.pages import saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions
from memdeck.ui.widgets.list_box import ListBox

_TEXT_CHARS = 2000
_ROOM_FOR_KINDS = 50


class Heading(NamedTuple):
    title: str
    total: str


Row = Heading | Offer | Use | Failure


class UsagePage(Browser[Row]):
    GROUPS = ("moving", "usage")

    def __init__(self, reveal: Callable[[Entry | Document], None]) -> None:
        super().__init__(_("Usage"))
        self._reveal = reveal
        self._marked: set[Path] = set()
        # The rows hold more than their details do, so they get the wider side.
        self.rows = ListBox[Row](
            self.row, selectable=lambda row: not isinstance(row, Heading), classes="wide"
        )
        self.details.set_classes("side")

    @property
    def _usage(self) -> ProjectUsage:
        return self.board.chat_facts.usage if self.board.chat_facts else ProjectUsage()

    def hinted_actions(self) -> Sequence[str]:
        switching = ["switch_off", "mark_offer", "mark_unused"]
        applies = self._marked or _can_switch(self.rows.current)
        return [*(switching if applies else []), "go_to_use", "undo", "back"]

    def actions(self) -> Actions:
        return super().actions() | {
            "switch_off": self._switch_off,
            "mark_offer": self._mark,
            "mark_unused": self._mark_unused,
            "go_to_use": self._go_to,
        }

    # The list

    def items(self) -> Sequence[Row]:
        usage = self._usage
        # Entries that name the same thing with the same count share a row. A line that no chat
        # had says nothing, except that a page which was just moved is still to be opened.
        counted = (use for use in usage.uses if use.tally.chats or _is_page(use))
        distinct = {(use.text, use.tally.used, use.tally.chats): use for use in counted}
        offers, uses = usage.offers, sorted(distinct.values(), key=lambda use: -use.tally.used)
        used = sorted((o for o in offers if o.tally.last), key=lambda offer: -offer.tally.used)
        unsure = [offer for offer in offers if not (offer.tally.last or offer.tally.is_unused)]
        groups: list[tuple[str, Sequence[Row]]] = [
            (_("Never used"), usage.unused),
            (_("Used on demand"), used),
            (_("Too few chats to tell"), unsure),
            (_("Linked pages"), [use for use in uses if _is_page(use)]),
            (_("What keeps failing"), usage.failures),
            (_("Commands and files that entries name"), [u for u in uses if not _is_page(u)]),
        ]
        rows: list[Row] = []
        for title, members in groups:
            if members:
                tokens = sum(row.tokens or 0 for row in members if isinstance(row, Offer))
                rows += [Heading(title, f"{tokens:,}{_(' tok')}" if tokens else ""), *members]
        return rows

    def identity(self, item: Row) -> object:
        match item:
            case Offer():
                return item.path, item.name
            case Use():
                return item.entry.id, item.line, item.text
            case Failure():
                return item.signature
        return item.title

    def nothing(self) -> str:
        if self.board.chat_facts is None:
            return _("Reading the chats…")
        if not self._usage.chats:
            return _("No agent has recorded a chat in this project.")
        return _("The memory here names no skill, command or file that a chat could use.")

    def sync(self) -> None:
        usage = self._usage
        self._marked &= {offer.path for offer in usage.offers}
        count = ngettext("{n} chat", "{n} chats", usage.chats) if usage.chats else ""
        marked = _("{count} marked", count=len(self._marked)) if self._marked else ""
        self.rows.title = [(_("Usage"), "title"), (f"  {count}", "dim"), (f"  {marked}", "accent")]
        cautions = [damage(usage)] if usage.damaged else []
        if usage.chats and usage.has_few_chats:
            cautions.append(tallies.too_few(usage.chats))
        self.feedback = [[(sentences(*cautions), "warn")]] if cautions else []
        super().sync()

    def row(self, item: Row, room: int) -> list[Line]:
        match item:
            case Heading(title, total):
                end = f" {total}" if total else ""
                rule = "─" * (room - cells(title) - cells(end) - 1)
                return [[(title, "heading"), (f" {rule}", "faint"), (end, "dim")]]
            case Offer():
                is_marked = item.path in self._marked
                line: Line = [("✓ " if is_marked else "  ", "accent"), (item.name, "")]
                if room >= _ROOM_FOR_KINDS or not _can_switch(item):
                    line.append((f"  {_(OFFER_KINDS[item.kind])}", "dim"))
                cost = f"{item.tokens:,}{_(' tok')}" if item.tokens is not None else ""
                return [spread(line, [(cost, ""), *_share(item.tally)], room)]
            case Use():
                return [spread([("  ", ""), (item.text, "code")], _share(item.tally), room)]
        count = ngettext("{n} chat", "{n} chats", item.chats)
        return [spread([("! ", "warn"), (item.text, "")], [(count, "warn")], room)]

    def describe(self, item: Row, room: int) -> Sequence[Line]:
        match item:
            case Offer():
                self.details.title = [(item.name, "title")]
                return self._offer_in_full(item)
            case Use():
                self.details.title = [(f"{item.entry.source.name}:{item.line}", "dim")]
                lines = [tallies.of_use(item), [], *markdown.block(item.entry, "", _TEXT_CHARS)]
                note = _("A ban that is obeyed looks unused, and so does a runbook.")
                return [*lines, [], [(note, "dim")]] if item.tally.is_unused else lines
            case Failure():
                self.details.title = [(_("What keeps failing"), "title")]
                return [[(item.text, "")], [(failure_count(item), "warn")], [], *failed_runs(item)]
        return []

    def _offer_in_full(self, offer: Offer) -> list[Line]:
        agents = ", ".join(REGISTRY[name].title for name in offer.agents if name != TREE)
        lines = [joined([[(_(OFFER_KINDS[offer.kind]), "dim")], [(agents, "dim")]])]
        lines.append(tallies.of_offer(offer))
        if offer.tokens is None:
            lines.append([(_("Its tools cannot be counted without starting it."), "")])
        elif offer.tokens:
            lines.append(
                [(_("It adds {tokens} tokens to every chat.", tokens=f"{offer.tokens:,}"), "")]
            )
        lines.append([(self.deck.files.name_of(offer.path), "dim")])
        if _can_switch(offer) and offer.document and offer.document.entries:
            lines += [[], *markdown.block(offer.document.entries[0], "", _TEXT_CHARS)]
        if offer.tally.is_unused:
            lines += [[], [(_("It may still be needed for a task that is rare."), "dim")]]
        return lines

    # Keys

    def _switchable(self) -> Offer:
        item = self.item
        if isinstance(item, Offer) and _can_switch(item):
            return item
        if isinstance(item, Offer) and item.kind is OfferKind.SERVER:
            file = self.deck.files.name_of(item.path)
            raise MemdeckError(
                _("memdeck does not switch servers. It is set in {file}.", file=file)
            )
        raise MemdeckError(_("Only a skill, a command or a subagent can be switched off."))

    def _mark(self) -> None:
        self._marked ^= {self._switchable().path}
        self.move(1)
        self.sync()

    def _mark_unused(self) -> None:
        unused = {offer.path for offer in self._usage.unused if _can_switch(offer)}
        self._marked = set() if self._marked else unused
        self.sync()

    async def _switch_off(self) -> None:
        offers = [o for o in self._usage.offers if o.path in self._marked] or [self._switchable()]
        sources = [offer.document.source for offer in offers if offer.document]
        plan = await self.work(_("Reading"), partial(self.deck.plans.switch, sources, on=False))
        title = _("Switch off {names}?", names=excerpt(", ".join(o.name for o in offers)))
        await saving.preview_then_commit(self, title, plan, lambda _done: self._marked.clear())

    def _go_to(self) -> None:
        item = self.item
        use = item.cause if isinstance(item, Failure) else item
        place: Entry | Document | None = use.entry if isinstance(use, Use) else None
        if isinstance(item, Offer) and item.document:
            place = next(iter(item.document.entries), item.document)
        if place is None or place.source.path not in self.board.view.snapshot.by_path:
            raise MemdeckError(_("No entry belongs to it."))
        self._reveal(place)
        self.close()


def _can_switch(row: Row | None) -> bool:
    return isinstance(row, Offer) and row.document is not None and row.document.source.is_listed


def _is_page(use: Use) -> bool:
    return use.kind is UseKind.FILE and use.text.endswith(".md")


def _share(tally: Tally) -> Line:
    return [(padded(f"{tally.used}/{tally.chats}", 9, right=True), "good" if tally.used else "dim")]
