"""The exact text that a model receives, with what it does not receive beneath."""

from textual.app import ComposeResult

from memdeck.agents.load import Fate, Verdict
from memdeck.base.i18n import _
from memdeck.present import diffs, entries, meters, prompts
from memdeck.present.lines import Line, crop, joined, spread
from memdeck.store.document import Entry
from memdeck.ui.pages.page import Actions, Page
from memdeck.ui.pages.popups import Dialog
from memdeck.ui.widgets.header import Header
from memdeck.ui.widgets.text_box import TextBox


class PromptPage(Page):
    GROUPS = ("moving", "prompt")
    HINTS = ("next_agent", "sent", "down", "page_down", "back")

    def __init__(self, agent: str) -> None:
        super().__init__()
        self._agent, self._text_box, self._missed = (
            agent,
            TextBox(),
            TextBox(active=False, classes="beneath"),
        )

    def compose(self) -> ComposeResult:
        yield Header(self.board)
        yield self._text_box
        yield self._missed
        yield self.footer

    def on_mount(self) -> None:
        self.sync()

    @property
    def scrolling(self) -> TextBox:
        return self._text_box

    def actions(self) -> Actions:
        return super().actions() | {"next_agent": self._next_agent, "sent": self._show_sent}

    async def _show_sent(self) -> None:
        comparison = await self.work(_("Reading chats"), lambda: self.deck.chats.sent(self._agent))
        lines = [*prompts.compared(comparison), [], *prompts.text_lines(comparison.sent)]
        await self.open(Dialog(_("Really sent"), lines))

    def _next_agent(self) -> None:
        agents = list(self.board.view.loads)
        self._agent = agents[(agents.index(self._agent) + 1) % len(agents)]
        self._text_box.move(-(10**9))
        self.sync()

    def sync(self) -> None:
        loads = self.board.view.loads
        self._agent = self._agent if self._agent in loads else next(iter(loads))
        tabs = (
            [(f"[{load.title}]", "title") if name == self._agent else (load.title, "dim")]
            for name, load in loads.items()
        )
        self._text_box.title = joined(tabs, "  ")
        self._text_box.footer = self._figures()
        self._text_box.show(
            lambda _room: list(prompts.by_file(self.deck, loads[self._agent])), rewind=False
        )
        missed = self._not_received()
        self._missed.display = bool(missed)
        self._missed.title = [
            (_("Not received, or not whole: {count}", count=f"{len(missed):,}"), "bad")
        ]
        self._missed.show(
            lambda room: diffs.limited(_row(*pair, room) for pair in missed), rewind=False
        )
        self._missed.refresh(layout=True)
        super().sync()

    def move(self, by: int) -> None:
        """Past the end of the text, single steps go on to scroll the list beneath."""
        is_beneath = self._text_box.at_end if by == 1 else by == -1 and not self._missed.at_start
        (self._missed if is_beneath else self._text_box).move(by)

    def _figures(self) -> Line:
        load, tokenizer = self.board.view.loads[self._agent], self.deck.tokenizer
        size = entries.size(load.full, tokenizer)
        meter = meters.fullest(load)
        trend = meters.trend(self.board.readings.get(meter.key, ()), 16) if meter else ""
        return joined([[(trend, "accent")] if trend else [], size, [(tokenizer.name, "dim")]])

    def _not_received(self) -> list[tuple[Entry, Verdict]]:
        view = self.board.view
        judged = (
            pair
            for document in view.snapshot.of(self._agent)
            for pair in view.judged(document, self._agent)
        )
        return [
            pair for pair in judged if pair[1].fate in (Fate.LEFT_OUT, Fate.SHORTENED, Fate.IGNORED)
        ]


def _row(entry: Entry, verdict: Verdict, room: int) -> Line:
    reason = crop([(verdict.reason, "dim")], room // 2)
    return spread([entries.glyph(entry, verdict), (entry.text, "")], reason, room)
