"""What an agent's chats start with, how that grew, and the change behind each step."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, sentences
from memdeck.present import budget, real_cost
from memdeck.present.chart import Chart
from memdeck.present.lines import Line, crop, joined
from memdeck.present.real_cost import RealCost
from memdeck.project.growth import CostStep
from memdeck.ui.boxes.frames import frame
from memdeck.ui.budgets import AgentBudget, Budgets
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions
from memdeck.ui.pages.popups import Dialog
from memdeck.ui.widgets.boxes import Header
from memdeck.ui.widgets.canvas import Canvas
from memdeck.ui.widgets.text_box import TextBox

_FILES_OF_A_PART = 3
_HEIGHT_FOR_BOTH_CHARTS = 44

_Titled = tuple[Chart, Line, Line]
"""A chart with its title and its legend."""


class BudgetPage(Browser[CostStep]):
    """It opens on the largest rise, since that is the step that a person is looking for."""

    GROUPS = ("moving", "budget")

    def __init__(self, budgets: Budgets, agent: str) -> None:
        super().__init__(_("Steps"))
        self._budgets, self._agent = budgets, agent
        self.board.budgets = budgets
        self._is_by_size = False
        self._today = TextBox(active=False, classes="today")
        self._today.more_key = f"{self.shell.keymap.label('spending')} {_('more')}"
        self._chat_facts = self.board.chat_facts
        self._real = RealCost((), ())
        self._prefers_real = False
        self._chart = _ChartBox(self._growth_chart)
        self._real_chart = _ChartBox(self._chart_of_requests)
        self.rows.remove_class("side")
        self.details.remove_class("wide")

    def compose(self) -> ComposeResult:
        yield Header(self.board)
        yield Horizontal(
            Vertical(self._today, self.rows, classes="side"),
            Vertical(self._chart, self._real_chart, self.details, classes="wide"),
            id="body",
        )
        yield self.footer

    def on_mount(self) -> None:
        self._show_agent(self._agent)
        self.say(sentences(*self._budgets.notices), "warn")

    @property
    def shown(self) -> AgentBudget:
        return self._budgets.by_agent[self._agent]

    def hinted_actions(self) -> Sequence[str]:
        several = ["next_agent"] if len(self._budgets.by_agent) > 1 else []
        real = ["real_cost"] if self._real.requests and not self._has_room_for_both else []
        return [*several, "show_step", *real, "sort_steps", "spending", "back"]

    def actions(self) -> Actions:
        return super().actions() | {
            "next_agent": self._next_agent,
            "sort_steps": self._sort,
            "show_step": self._show_step,
            "spending": self._show_spending,
            "real_cost": self._change_chart,
        }

    def items(self) -> Sequence[CostStep]:
        newest_first = self.shown.steps[::-1]
        if self._is_by_size:
            return sorted(newest_first, key=self.shown.measure.change, reverse=True)
        return newest_first

    def identity(self, item: CostStep) -> object:
        return item.at

    def nothing(self) -> str:
        return _("No changes yet.")

    def row(self, item: CostStep, room: int) -> list[Line]:
        return [budget.step_row(item, self.shown.measure, room)]

    def describe(self, item: CostStep, room: int) -> Sequence[Line]:
        self.details.title = budget.origin(item)
        return budget.step_in_full(self.deck, item, self.shown.measure)

    def close(self) -> None:
        self.board.budgets = None
        super().close()

    def sync(self) -> None:
        newest = self.board.budgets
        if newest is not self._budgets and newest and self._agent in newest.by_agent:
            self._budgets = newest
            self._show_today()
        elif self._chat_facts is not self.board.chat_facts:
            self._show_today()
        self._arrange_charts()
        order = _("largest rise first") if self._is_by_size else _("newest first")
        self.rows.title = [(_("Steps"), "title"), (f"  {order}", "dim")]
        super().sync()

    def on_resize(self) -> None:
        self._arrange_charts()

    @property
    def _has_room_for_both(self) -> bool:
        return self.app.size.height >= _HEIGHT_FOR_BOTH_CHARTS

    def _arrange_charts(self) -> None:
        is_known, has_room = bool(self._real.requests), self._has_room_for_both
        self._real_chart.display = is_known and (has_room or self._prefers_real)
        self._chart.display = has_room or not self._real_chart.display
        for chart in (self._chart, self._real_chart):
            chart.set_class(is_known and has_room, "one-of-two")

    def _change_chart(self) -> None:
        if not self._real.requests:
            raise MemdeckError(
                _("No chat of this agent has recorded its cost here.")
                if self._chat_facts
                else _("Reading the chats…")
            )
        self._prefers_real = not self._prefers_real
        self._arrange_charts()

    def _growth_chart(self) -> _Titled:
        _today, steps, measure = self.shown
        chart = budget.chart(steps, measure, chosen=self.rows.current)
        return chart._replace(crosses=self._real.cuts), self._tabs(), measure.title

    def _chart_of_requests(self) -> _Titled | None:
        if not self._real.requests:
            return None
        title: Line = [(_("Real first request"), "title")]
        if not self._has_room_for_both:
            title.append((f"  {self._budgets.view.loads[self._agent].title}", "dim"))
        return self._real.chart(), title, real_cost.legend()

    def _tabs(self) -> Line:
        titles = {name: self._budgets.view.loads[name].title for name in self._budgets.by_agent}
        tabs = (
            [(f"[{title}]", "title") if name == self._agent else (title, "dim")]
            for name, title in titles.items()
        )
        return joined(tabs, "  ")

    def _show_today(self) -> None:
        today, self._chat_facts = self.shown.today, self.board.chat_facts
        if self._chat_facts:
            self._real = RealCost.of(self._chat_facts.usage, self._agent, self.shown.steps)
        self._today.title = [(f"{today.tokens:,}", "strong"), (f" {today.rate}", "dim")]
        trend = budget.trend(self.shown.steps)
        self._today.footer = [*trend, (" ", "")] if trend else []
        self._today.show(lambda room: self._spending(room, _FILES_OF_A_PART))
        self._today.refresh(layout=True)

    def _show_agent(self, agent: str) -> None:
        self._agent = agent
        self._show_today()
        steps = self.items()
        # The step that created the files is no jump, unless it is the only one.
        later = [step for step in steps if step.before and step.before.tokens]
        self.rows.show(steps, 0)
        self.rows.go_to(steps.index(max(later or steps, key=self.shown.measure.change)))
        self.rows.scroll_to_cursor()
        self.moved()
        self.sync()

    def _spending(self, room: int, most_files: int | None = None) -> list[Line]:
        view, real = self._budgets.view, self._real.lines(room)
        return budget.spending(self.deck, view, self.shown.today, real, room, most_files)

    def _next_agent(self) -> None:
        agents = list(self._budgets.by_agent)
        self._show_agent(agents[(agents.index(self._agent) + 1) % len(agents)])

    def _sort(self) -> None:
        self._is_by_size = not self._is_by_size
        self.rows.show(self.items(), 0)
        self.moved()
        self.sync()

    async def _show_step(self) -> None:
        lines = budget.step_in_full(self.deck, self.item, self.shown.measure)
        await self.open(Dialog(_("The change behind it"), [budget.origin(self.item), *lines]))

    async def _show_spending(self) -> None:
        title = self._budgets.view.loads[self._agent].title
        await self.open(Dialog(title, self._spending(min(100, self.size.width - 4))))


class _ChartBox(Canvas):
    def __init__(self, content: Callable[[], _Titled | None]) -> None:
        super().__init__(classes="chart")
        self._content = content

    def draw(self, room: int, height: int) -> list[Line]:
        if (content := self._content()) is None:
            return []
        chart, title, legend = content
        lines = chart.lines(room - 4, height - 2)
        rows = [[(" ", ""), *crop(line, room - 4, pad=True), (" ", "")] for line in lines]
        return frame(rows, (room, height), title, legend, active=False)
