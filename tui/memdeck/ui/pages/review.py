"""Review: proposals, or the steps of a plan to fit the budget. Only the write key writes."""

from collections.abc import Sequence
from functools import partial

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present import changes
from memdeck.present.lines import Line
from memdeck.present.proposals import proposal_details, proposal_heading
from memdeck.project.preview import Preview
from memdeck.review.proposals import Proposal
from memdeck.store.document import Source
from memdeck.ui.pages import forms, saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions, Hint, Question

_MARKS = {True: ("✓ ", "good"), False: ("✕ ", "bad"), None: ("· ", "dim")}


class ReviewPage(Browser[Proposal]):
    GROUPS = ("moving", "review")
    HINTS = ("accept", "reject", "write", "revise", "retarget", "later", "accept_all", "back")

    def __init__(self, steps: Sequence[Proposal] | None = None) -> None:
        super().__init__(_("Review") if steps is None else _("Fit to budget"))
        self._steps = None if steps is None else list(steps)
        self._shows_maybe = False
        # Keyed by the whole proposal: if its text changes meanwhile, it must be accepted again.
        self._decisions: dict[Proposal, bool] = dict.fromkeys(steps or (), True)

    def items(self) -> Sequence[Proposal]:
        if self._steps is not None:
            return self._steps
        return [*self.board.proposals, *(self.board.maybe if self._shows_maybe else ())]

    def identity(self, item: Proposal) -> object:
        return item.id

    def nothing(self) -> str:
        return _("Nothing is waiting for review.")

    def row(self, item: Proposal, room: int) -> list[Line]:
        decision = self._decisions.get(item)
        heading = [
            (text, role if role == "warn" else "dim")
            for text, role in proposal_heading(self.deck, item)
        ]
        unsure: Line = [] if item.sure else [(_("maybe") + " ", "warn")]
        return [
            [_MARKS[decision], *unsure, (item.text, "dim" if decision is False else "")],
            [("  ", ""), *heading],
        ]

    def describe(self, item: Proposal, room: int) -> Sequence[Line]:
        self.details.title = proposal_heading(self.deck, item)
        return list(proposal_details(self.deck, item))

    def hints(self) -> Sequence[Hint]:
        count = len(self._accepted())
        write = self.shell.keymap.label("write")
        counted = _("Write {count}", count=count)
        return [
            (key, counted if key == write and count else label) for key, label in super().hints()
        ]

    def sync(self) -> None:
        if self._steps is None:
            self.rows.title = self._title()
        if not self.question:
            self.feedback = self._effect_of_accepted()
        super().sync()

    def _title(self) -> Line:
        title: Line = [(_("Review"), "title")]
        if count := len(self.board.maybe):
            arrow = "▾" if self._shows_maybe else "▸"
            title.append((f"  {arrow} {_('Maybe')} {count} ", "dim"))
            title.append((self.shell.keymap.label("maybe"), "key"))
        return title

    def _effect_of_accepted(self) -> list[Line]:
        """Preview all the accepted proposals together in the meters, and return what they shift."""
        try:
            error = self.board.try_out(self.deck.plan_accept(self._accepted()))
        except MemdeckError as refusal:
            error = refusal
        if error:
            return [[(str(error), "bad")]]
        shifts = list(changes.shifts(self.board.draft, 2)) if self.board.draft else []
        if shifts:
            shifts[0] = [(_("With what you have accepted:"), "dim"), (" ", ""), *shifts[0]]
        return shifts

    def close(self) -> None:
        super().close()
        self.board.try_out(None)
        self.shell.sync()

    def back(self) -> None:
        self.close()
        if self._decisions:
            self.shell.pages[-1].say(_("Nothing was written or rejected."), "dim")

    def actions(self) -> Actions:
        return super().actions() | {
            "accept": lambda: self._decide(True),
            "reject": lambda: self._decide(False),
            "later": lambda: self._decide(None),
            "accept_all": self._accept_all,
            "maybe": self._fold,
            "revise": self._revise,
            "retarget": self._retarget,
            "write": self._write,
        }

    def _fold(self) -> None:
        if any(not item.sure for item in self._accepted()):
            raise MemdeckError(_("An accepted finding stays in view until it is written."))
        self._shows_maybe = not self._shows_maybe
        self.sync()

    def _accept_all(self) -> None:
        for item in self.items():
            if item.sure:
                self._decisions.setdefault(item, True)
        self.sync()

    async def _revise(self) -> None:
        item = self.item
        if not item.has_new_text:
            raise MemdeckError(_("This step has no new text to edit."))

        def react(text: str) -> Sequence[Line]:
            error = self.board.try_out(self.deck.plan_accept([item.with_text(text)]))
            return [[(str(error), "bad")]] if error else []

        async def keep(text: str) -> None:
            revised = await self.work(
                _("Writing"), lambda: self.deck.review.revise(item, text=text)
            )
            self.answered()
            self._swap(revised)

        await self.ask(
            Question(
                _("Edit the proposal"),
                keep,
                item.text,
                react,
                self.sync,
                hints=[("Enter", _("Keep"))],
            )
        )

    async def _retarget(self) -> None:
        item = self.item
        old = self.deck.review.old_entry(item) if not item.has_new_text else None

        async def send(target: Source) -> None:
            revise = partial(self.deck.review.revise, item, target=target.path)
            self._swap(await self.work(_("Writing"), revise))

        await forms.pick_file(self, _("Send it to"), old.source if old else None, send)

    async def _write(self) -> None:
        if accepted := self._accepted():
            await saving.commit(self, self.deck.plan_accept(accepted), self._written)
        elif self._rejected():
            await self._drop_rejected()
            self.sync()
        else:
            raise MemdeckError(
                _(
                    "Nothing is accepted yet. Press {key} first.",
                    key=self.shell.keymap.label("accept"),
                )
            )

    async def _written(self, _preview: Preview) -> None:
        await self._drop_rejected()
        self._decisions.clear()
        if self._steps is None and self.items():
            self.sync()
        else:
            self.close()

    async def _drop_rejected(self) -> None:
        if self._steps is None and (rejected := self._rejected()):
            await self.work(_("Writing"), lambda: self.deck.reject(rejected))
            await saving.catch_up(self)

    def _accepted(self) -> list[Proposal]:
        return [item for item in self.items() if self._decisions.get(item) is True]

    def _rejected(self) -> list[Proposal]:
        return [item for item in self.items() if self._decisions.get(item) is False]

    def _decide(self, decision: bool | None) -> None:
        if decision is None:
            self._decisions.pop(self.item, None)
        else:
            self._decisions[self.item] = decision
        self.rows.move(1)
        self.moved()
        self.sync()

    def _swap(self, revised: Proposal) -> None:
        """Put a revised proposal in the place of its original, with the same decision."""
        self._decisions = {
            revised if item.id == revised.id else item: decision
            for item, decision in self._decisions.items()
        }

        def swapped(items: Sequence[Proposal]) -> list[Proposal]:
            return [revised if item.id == revised.id else item for item in items]

        if self._steps is None:
            board = self.board
            board.proposals, board.maybe = swapped(board.proposals), swapped(board.maybe)
        else:
            self._steps = swapped(self._steps)
        self.sync()
