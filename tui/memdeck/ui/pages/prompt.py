"""The exact text that a model receives, with what it does not receive beneath."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult

from memdeck.agents.load import Fate, Verdict
from memdeck.agents.registry import TREE
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.present import diffs, entries, meters, prompts
from memdeck.present.lines import Line, crop, joined, spread
from memdeck.store.document import Document, Entry
from memdeck.store.outline import Section
from memdeck.ui.pages.page import Actions, Page, Question
from memdeck.ui.pages.popups import Dialog
from memdeck.ui.widgets.boxes import Header
from memdeck.ui.widgets.text_box import TextBox

_MISSED = (Fate.LEFT_OUT, Fate.SHORTENED, Fate.IGNORED)
_COMPARED_CHARS = 60
"""An agent may shorten an entry, so only its start is looked for."""


class _Missed(NamedTuple):
    """An entry that is not received whole, or the first of a file that is passed over."""

    entry: Entry
    verdict: Verdict
    is_whole_file: bool = False


class PromptPage(Page):
    GROUPS = ("moving", "prompt")

    def __init__(self, agent: str, item: Entry | Section | Document | None = None) -> None:
        """It opens at `item`."""
        super().__init__()
        self._agent, self._item = agent, item
        self._text_box = TextBox()
        self._missed_box = TextBox(active=False, classes="beneath")
        self._lines: list[tuple[Path | None, Line]] = []
        self._missed: list[_Missed] = []
        self._matches: list[int] = []
        self._cursor = 0

    def compose(self) -> ComposeResult:
        yield Header(self.board)
        yield self._text_box
        yield self._missed_box
        yield self.footer

    def on_mount(self) -> None:
        self.sync()
        self._go_to_item()
        self.redraw()

    @property
    def scrolling(self) -> TextBox:
        return self._text_box

    def hinted_actions(self) -> Sequence[str]:
        searching = ["next_match", "previous_match"] if self._text_box.sought else []
        several = ["next_agent"] if len(self._agents()) > 1 else []
        return [*searching, "find", *several, "sent", "page_down", "back"]

    def actions(self) -> Actions:
        return super().actions() | {
            "next_agent": self._next_agent,
            "sent": self._show_sent,
            "find": self._find,
            "next_match": lambda: self._step_to_match(1),
            "previous_match": lambda: self._step_to_match(-1),
        }

    def sync(self) -> None:
        loads = self.board.view.loads
        self._agent = self._agent if self._agent in loads else next(iter(loads))
        tabs = (
            [(f"[{load.title}]", "title") if name == self._agent else (load.title, "dim")]
            for name, load in loads.items()
            if name in self._agents()
        )
        self._text_box.title = joined(tabs, "  ")
        self._lines = list(prompts.by_file(self.deck, loads[self._agent]))
        self._text_box.show(lambda _room: [line for _path, line in self._lines], rewind=False)
        self._search(self._text_box.sought)
        self._show_missed()
        super().sync()

    def move(self, by: int) -> None:
        """Past the end of the text, single steps go on to scroll the list beneath."""
        is_past_end = by == 1 and self._text_box.at_end
        is_coming_back = by == -1 and not self._missed_box.at_start
        (self._missed_box if is_past_end or is_coming_back else self._text_box).move(by)

    def back(self) -> None:
        if self._text_box.sought:
            self._search("")
        else:
            self.close()

    async def _show_sent(self) -> None:
        comparison = await self.work(_("Reading chats"), lambda: self.deck.chats.sent(self._agent))
        lines = [*prompts.compared(comparison), [], *prompts.text_lines(comparison.sent)]
        await self.open(Dialog(_("Really sent"), lines))

    def _agents(self) -> list[str]:
        """Return the agents that have a tab: those in use, and any other that is sent something."""
        view = self.board.view
        shown = {self._agent, *meters.agents_in_use(view)}
        sent_something = {meter.agent for meter in view.meters if meter.used}
        if not view.connected:
            sent_something.discard(TREE)  # No agent gets what memdeck's own store would send.
        shown |= sent_something
        return [name for name in view.loads if name in shown]

    def _next_agent(self) -> None:
        agents = self._agents()
        self._agent = agents[(agents.index(self._agent) + 1) % len(agents)]
        self._text_box.show(lambda _room: [])
        self.sync()
        self._go_to_item()

    # Finding a place

    def _point_at(self, line: int | None) -> None:
        self._cursor = line or 0
        self._text_box.point_at(line)
        self._show_figures()

    def _go_to_item(self) -> None:
        """Point at the item that the page was opened on, in the text or among what is missed."""
        item = self._item
        missed = (at for at, row in enumerate(self._missed) if row.entry == item)
        self._missed_box.point_at(next(missed, None))
        self._point_at(None if item is None else self._line_of(item))

    def _line_of(self, item: Entry | Section | Document) -> int | None:
        snapshot = self.board.view.snapshot
        document = snapshot[item.source]
        # Some agents name only the folder of the files that they send.
        paths = {path for path, found in snapshot.by_path.items() if found is document}
        paths.add(item.source.path.parent)
        own = [at for at, (path, _line) in enumerate(self._lines) if path in paths]
        if isinstance(item, Document):
            return next(iter(own), None)
        text = item.title if isinstance(item, Section) else item.text
        start = text.partition("\n")[0][:_COMPARED_CHARS]
        holding = [at for at in own[1:] or own if start in self._text_of(at)]
        # A short text may also be part of other lines, so those that end in it come first.
        holding = [at for at in holding if self._text_of(at).endswith(start)] or holding
        return holding[min(item.repeat, len(holding) - 1)] if holding else None

    def _text_of(self, line: int) -> str:
        return "".join(text for text, _role in self._lines[line][1])

    # Searching

    async def _find(self) -> None:
        start = self._cursor

        def react(text: str) -> Sequence[Line]:
            self._search(text)
            if self._matches:
                following = bisect_left(self._matches, start) % len(self._matches)
                self._point_at(self._matches[following])
            return ()

        question = Question(
            _("Search the prompt"),
            submit=lambda _text: self.answered(),
            react=react,
            cancel=lambda: self._search(""),
            hints=[("Enter", _("Search"))],
        )
        await self.ask(question)

    def _search(self, text: str) -> None:
        self._text_box.sought = text
        lines = range(len(self._lines)) if text else ()
        self._matches = [at for at in lines if text.lower() in self._text_of(at).lower()]
        self._show_figures()

    def _step_to_match(self, direction: int) -> None:
        if not self._matches:
            raise MemdeckError(_("Nothing matches. Press {key} to search.", key=self._find_key))
        if direction > 0:
            index = bisect_left(self._matches, self._cursor + 1)
        else:
            index = bisect_left(self._matches, self._cursor) - 1
        self._point_at(self._matches[index % len(self._matches)])

    @property
    def _find_key(self) -> str:
        return self.shell.keymap.label("find")

    def _show_figures(self) -> None:
        tokenizer = self.deck.tokenizer
        size = entries.size(self.board.view.loads[self._agent].full, tokenizer)
        if not self._text_box.sought:
            self._text_box.footer = joined([size, [(tokenizer.name, "dim")]])
        elif not self._matches:
            self._text_box.footer = [(_("no match"), "bad")]
        else:
            number = min(bisect_left(self._matches, self._cursor) + 1, len(self._matches))
            found = _("match {number} of {count}", number=number, count=f"{len(self._matches):,}")
            self._text_box.footer = [(found, "accent")]

    # What is not received

    def _show_missed(self) -> None:
        self._missed = list(self._find_missed())
        box = self._missed_box
        box.display = bool(self._missed)
        title = _("Not received, or not whole: {count}", count=f"{len(self._missed):,}")
        box.title = [(title, "bad")]
        box.show(lambda room: diffs.limited(self._row(m, room) for m in self._missed), rewind=False)
        box.refresh(layout=True)

    def _find_missed(self) -> Iterator[_Missed]:
        view = self.board.view
        for document in view.snapshot.of(self._agent):
            judged = list(view.judged(document, self._agent))
            verdicts = {verdict for _entry, verdict in judged}
            if len(judged) > 1 and len(verdicts) == 1 and verdicts.pop().fate is Fate.IGNORED:
                yield _Missed(*judged[0], is_whole_file=True)
            else:
                yield from (_Missed(*pair) for pair in judged if pair[1].fate in _MISSED)

    def _row(self, missed: _Missed, room: int) -> Line:
        entry, verdict, is_whole_file = missed
        text: Line = [(self.board.view.masked(entry), "")]
        if is_whole_file:
            count = len(self.board.view.snapshot[entry.source].entries)
            text = [
                (entry.source.name, ""),
                (f"  {ngettext('{n} entry', '{n} entries', count)}", "dim"),
            ]
        reason = crop([(verdict.reason, "dim")], room // 2)
        return spread([entries.glyph(entry, verdict), *text], reason, room)
