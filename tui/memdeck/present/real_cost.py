"""The first requests that an agent's chats recorded, beside the part that memdeck explains."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from statistics import median
from typing import NamedTuple

from memdeck.base.i18n import _, ngettext
from memdeck.present.chart import Chart, Point
from memdeck.present.lines import Line, joined, spread
from memdeck.present.usage import last_time
from memdeck.project.growth import CostStep
from memdeck.project.usage.facts import ProjectUsage

_RECENT_CHATS = 10
_HOUR = 3600


class FirstRequest(NamedTuple):
    at: float
    tokens: int
    cached: int
    explained: int
    """What the agent's memory, instructions and skills cost at that time."""


class RealCost(NamedTuple):
    requests: Sequence[FirstRequest]
    """Oldest first, as are the cuts."""
    cuts: Sequence[float]

    @classmethod
    def of(cls, usage: ProjectUsage, agent: str, steps: Sequence[CostStep]) -> "RealCost":
        times = [step.at for step in steps]

        def explained(at: float) -> int:
            if count := bisect_right(times, at):
                return steps[count - 1].cost.tokens
            return 0 if steps[0].revision else steps[0].cost.tokens

        requests = [
            FirstRequest(start.at, start.tokens, start.cached, explained(start.at))
            for start in usage.starts
            if start.agent == agent
        ]
        return cls(requests, [cut.at for cut in usage.cuts if cut.agent == agent])

    def lines(self, room: int) -> list[Line]:
        """Describe the usual first request of the latest chats, and any cuts."""
        lines: list[Line] = []
        if recent := self.requests[-_RECENT_CHATS:]:
            usual = _median(recent)
            chats = ngettext("latest chat", "last {n} chats, median", len(recent))
            share = min(1, usual.explained / usual.tokens)
            lines += [
                spread([(chats, "")], [(f"{usual.tokens:,}", "strong")], room),
                spread(
                    [(_("memdeck explains"), "")],
                    [(f"{share:.0%} ", "dim"), (f"{usual.explained:>6,}", "")],
                    room,
                ),
                [(_caching(usual), "dim")],
            ]
        if self.cuts:
            said = ngettext(
                "memory was cut in {n} chat", "memory was cut in {n} chats", len(self.cuts)
            )
            lines.append(
                [("✕ ", "bad"), *joined([[(said, "warn")], [(last_time(self.cuts[-1]), "dim")]])]
            )
        return lines

    def chart(self) -> Chart:
        """Chart each day's median, since a resumed chat starts with all that went before."""
        by_day = groupby(self.requests, lambda request: date.fromtimestamp(request.at))
        days = [_median(list(requests)) for _day, requests in by_day]
        return Chart(
            [Point(day.at, min(day.explained, day.tokens)) for day in days],
            end=self.requests[-1].at + _HOUR,
            whole=[Point(day.at, day.tokens) for day in days],
            crosses=self.cuts,
        )


def legend() -> Line:
    return [
        ("█ ", "chart"),
        (_("memdeck explains"), "dim"),
        ("  ░ ", "dim"),
        (_("the rest"), "dim"),
    ]


def _median(requests: Sequence[FirstRequest]) -> FirstRequest:
    return FirstRequest(
        requests[0].at,
        round(median(request.tokens for request in requests)),
        round(median(request.cached for request in requests)),
        round(median(request.explained for request in requests)),
    )


def _caching(usual: FirstRequest) -> str:
    share = usual.cached / usual.tokens
    if share > 0.5:
        return _("Most of it is cached: {share}.", share=f"{share:.0%}")
    return _("{share} was cached. Later turns usually cache most of it.", share=f"{share:.0%}")
