"""Making room: what could leave the start of a chat, to tick. Only the write key writes."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, sentences
from memdeck.checks.fit.candidate import Candidate, Goal
from memdeck.checks.fit.choosing import Fitting
from memdeck.present import changes
from memdeck.present import fitting as present
from memdeck.present.lines import Line, joined
from memdeck.store.document import Source
from memdeck.ui.pages import forms, saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions, Question
from memdeck.ui.pages.popups import Option, Picker

_AGENTS_SHOWN = 3


class FitPage(Browser[Candidate]):
    GROUPS = ("moving", "fit")
    HINTS = ("tick", "write_ticked", "aim", "destination", "rank", "tick_all", "back")

    def __init__(
        self, fitting: Fitting, candidates: Sequence[Candidate], ticked: Sequence[Candidate]
    ) -> None:
        super().__init__(_("Make room"))
        self.fitting = fitting
        self._goal = Goal(instructions=True)
        self._candidates: list[Candidate] = []
        self._ticked: set[str] = set()
        self._redirected: dict[str, Candidate] = {}
        """The candidates whose destination the person has chosen, by id."""
        self._offer(candidates, ticked)

    def _offer(self, candidates: Sequence[Candidate], ticked: Sequence[Candidate]) -> None:
        """List the ticked candidates first. They may include entries that are left out today."""
        self._candidates = list({c.id: c for c in (*ticked, *candidates)}.values())
        self._ticked = {candidate.id for candidate in ticked}

    def items(self) -> Sequence[Candidate]:
        return [self._redirected.get(candidate.id, candidate) for candidate in self._candidates]

    def identity(self, item: Candidate) -> object:
        return item.id

    def nothing(self) -> str:
        return _("Nothing here could be read on demand instead.")

    def row(self, item: Candidate, room: int) -> list[Line]:
        is_ticked = item.id in self._ticked
        box = ("[x] ", "good") if is_ticked else ("[ ] ", "dim")
        saved = (f"-{item.tokens:,}{_(' tok')}", "good" if is_ticked else "")
        return [
            [box, (present.title(self.fitting.view, item), "")],
            [("    ", ""), saved, (f"  {_(item.why)}", "dim")],
        ]

    def describe(self, item: Candidate, room: int) -> Sequence[Line]:
        self.details.title = [(present.title(self.fitting.view, item), "title")]
        return list(present.details(self.fitting.view, item))

    def _chosen(self) -> list[Candidate]:
        return [candidate for candidate in self.items() if candidate.id in self._ticked]

    def sync(self) -> None:
        count = _("{count} ticked", count=len(self._ticked))
        self.rows.title = [(_("Make room"), "title"), (f"  {count}", "accent")]
        # While the page's own write is under way, what is ticked has moved already.
        if not self.question and not self.shell.is_working:
            self.feedback = self._total()
        super().sync()

    def _total(self) -> list[Line]:
        """Preview what is ticked in the meters, and return each agent's size with it."""
        if error := self.board.try_out(self.fitting.plan(self._chosen())):
            return [[(str(error), "bad")]]
        view, draft = self.board.view, self.board.draft
        sizes = present.sizes(view, draft.after if draft else view, self.deck.tokenizer)
        figures = joined(present.size_line(view, size) for size in sizes[:_AGENTS_SHOWN])
        total = [(_("Tokens at the start:"), "dim"), (" ", ""), *figures]
        shifts = changes.shifts(draft, 1) if draft else ()
        return [total, *self._about_skills, *shifts] if sizes else []

    @cached_property
    def _about_skills(self) -> list[Line]:
        if not (cost := present.skills_cost(self.fitting.view, self.deck.tokenizer)):
            return []
        key = self.shell.keymap.label("switch")
        advice = _("On the main page, {key} switches one off.", key=key)
        return [[(sentences(cost, advice), "accent")]]

    def close(self) -> None:
        super().close()
        self.board.try_out(None)
        self.shell.sync()

    def actions(self) -> Actions:
        return super().actions() | {
            "tick": self._tick,
            "tick_all": self._tick_all,
            "aim": self._aim,
            "destination": self._choose_destination,
            "write_ticked": self._write,
        }

    def _tick(self) -> None:
        self._ticked ^= {self.item.id}
        self.move(1)
        self.sync()

    def _tick_all(self) -> None:
        self._ticked = set() if self._ticked else {c.id for c in self._candidates}
        self.sync()

    async def _aim(self) -> None:
        async def aim_at(text: str) -> None:
            digits = text.strip().replace(",", "")
            if not digits.isdecimal() or len(digits) > 9 or not int(digits):
                raise MemdeckError(_("Type a number of tokens."))
            self._goal = Goal(instructions=True, tokens=int(digits))
            self.answered()
            await self.choose(self.fitting)

        view = self.board.view
        largest = max((s.before for s in present.sizes(view, view, self.deck.tokenizer)), default=0)
        title, usual = _("Tokens at the start of a chat"), str(largest * 2 // 3)
        hints = [("Enter", _("Tick enough"))]
        await self.ask(
            Question(title, aim_at, usual, cancel=self.sync, hints=hints, is_suggestion=True)
        )

    async def choose(self, fitting: Fitting) -> None:
        """List a ranking's candidates, and tick as many as the goal takes."""
        goal = self._goal
        title = _("Working out the change")
        chosen = await self.work(title, partial(fitting.choose, goal))
        self.fitting = fitting
        self._offer(await self.work(title, fitting.candidates), chosen)
        self.sync()
        self.move(-len(self._candidates))
        after = self.board.draft.after if self.board.draft else self.board.view
        if unmet := fitting.unmet(goal, after):
            self.say(present.shortfall(after, unmet, instructions=True), "warn")

    async def _choose_destination(self) -> None:
        usual = next(candidate for candidate in self._candidates if candidate.id == self.item.id)
        room = self.deck.room
        if usual.section is None:

            def to_file(target: Source) -> None:
                self._redirect(usual._replace(target=target))

            await forms.pick_file(self, _("Send it to"), usual.source, to_file)
            return

        def asking(
            label: str, title: str, send: Callable[[str], Candidate], text: str = ""
        ) -> Option:
            question = Question(
                title,
                lambda typed: self._redirect(send(typed)),
                text,
                cancel=self.sync,
                hints=[("Enter", _("Keep"))],
            )
            return Option([(f"{label}…", "")], partial(self.ask, question))

        description = f"{present.title(self.fitting.view, usual)}. {usual.when}".strip()
        page = present.destination(usual)
        options = [
            Option([(_("A linked page"), "")], partial(self._redirect, usual), page),
            asking(
                _("A skill"),
                _("When should an agent use it?"),
                partial(room.as_skill, usual),
                description,
            ),
            asking(
                _("A rule for some paths"),
                _("Paths, such as src/api/**"),
                partial(room.as_rule, usual),
            ),
            asking(_("A subfolder's file"), _("Which folder?"), partial(room.in_subfolder, usual)),
        ]
        await self.open(Picker(_("Send it to"), options))

    def _redirect(self, candidate: Candidate) -> None:
        self._redirected[candidate.id] = candidate
        self._ticked.add(candidate.id)
        self.answered()
        self.sync()

    async def _write(self) -> None:
        if not (chosen := self._chosen()):
            key = self.shell.keymap.label("tick")
            raise MemdeckError(_("Nothing is ticked yet. Press {key} first.", key=key))
        plan = self.fitting.plan(chosen)
        await saving.preview_then_commit(
            self, _("Move what is ticked?"), plan, lambda _done: self.close()
        )
