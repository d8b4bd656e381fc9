"""Review: the proposals that wait. Only the write key writes."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext
from memdeck.present import changes
from memdeck.present.lines import Line, wrap
from memdeck.present.proposals import proposal_details, proposal_heading
from memdeck.project.preview import Preview
from memdeck.review.proposals import Proposal, Step
from memdeck.store.document import Source
from memdeck.text.display import excerpt
from memdeck.ui.boxes.frames import Hint
from memdeck.ui.pages import forms, saving
from memdeck.ui.pages.browser import Browser
from memdeck.ui.pages.page import Actions, Question

_ROW_CHARS = 100
_MARKS = {True: ("✓ ", "good"), False: ("✕ ", "bad"), None: ("· ", "dim")}


class _Write(NamedTuple):
    """What the write key did, for the undo key."""

    changed_files: bool
    rejected: Sequence[Proposal]


class _Proposals(Browser[Proposal]):
    """A list of proposals, with the evidence and the diff of the selected one."""

    def identity(self, item: Proposal) -> object:
        return item.id

    def describe(self, item: Proposal, room: int) -> Sequence[Line]:
        self.details.title = proposal_heading(self.deck, item)
        return list(proposal_details(self.deck, item))

    def _row(self, item: Proposal, decision: bool | None, room: int) -> list[Line]:
        heading = [
            (text, role if role == "warn" else "dim")
            for text, role in proposal_heading(self.deck, item)
        ]
        unsure: Line = [] if item.sure else [(_("maybe") + " ", "warn")]
        text = excerpt(item.text, _ROW_CHARS)
        line = [_MARKS[decision], *unsure, (text, "dim" if decision is False else "")]
        return [*wrap(line, room, 2), [("  ", ""), *heading]]


class RejectedPage(_Proposals):
    GROUPS = ("moving", "rejected")
    HINTS = ("restore", "back")

    def __init__(self, rejected: Sequence[Proposal]) -> None:
        super().__init__(_("Rejected"))
        self._rejected = list(reversed(rejected))

    def items(self) -> Sequence[Proposal]:
        return self._rejected

    def nothing(self) -> str:
        return _("Nothing has been rejected.")

    def row(self, item: Proposal, room: int) -> list[Line]:
        return self._row(item, False, room)

    def actions(self) -> Actions:
        return super().actions() | {"restore": self._restore}

    async def _restore(self) -> None:
        item = self.item
        await self.work(_("Writing"), partial(self.deck.review.restore, [item]))
        self._rejected = [other for other in self._rejected if other is not item]
        if not self._rejected:
            self.close()
        await saving.catch_up(self)
        self.shell.pages[-1].say(_("Back in review: {count}.", count=1))


class ReviewPage(_Proposals):
    GROUPS = ("moving", "review")

    def __init__(self) -> None:
        super().__init__(_("Review"))
        self._shows_maybe = False
        # Keyed by the whole proposal: if its text changes meanwhile, it must be accepted again.
        self._decisions: dict[Proposal, bool] = {}
        self._earlier_decisions: list[dict[Proposal, bool]] = []
        self._writes: list[_Write] = []

    def items(self) -> Sequence[Proposal]:
        return [*self.board.proposals, *(self.board.maybe if self._shows_maybe else ())]

    def nothing(self) -> str:
        return _("Nothing is waiting for review.")

    def row(self, item: Proposal, room: int) -> list[Line]:
        return self._row(item, self._decisions.get(item), room)

    def hints(self) -> Sequence[Hint]:
        """List the keys that apply now, the most needed first."""
        labels: dict[str, str] = {}
        item = self.rows.current
        if item:
            labels |= {"accept": _("Accept"), "reject": _("Reject"), "accept_all": _("Accept all")}
        if accepted := self._accepted():
            labels["write"] = _("Write {count}", count=len(accepted))
        elif self._rejected():
            labels["write"] = _("Write")
        if self._earlier_decisions or self._writes:
            labels["undo"] = _("Undo")
        if item and item.has_new_text:
            labels["revise"] = _("Edit")
        if item and item.action is Step.ADD:
            labels["share"] = _("One file") if len(item.targets) > 1 else _("Every agent")
        if item:
            labels["retarget"] = _("Retarget")
        labels |= {"review": _("Find more"), "rejected": _("Rejected")}
        labels["back"] = _("Back")
        return [(self.shell.keymap.label(action), label) for action, label in labels.items()]

    def sync(self) -> None:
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
            "share": self._share,
            "write": self._write,
            "undo": self._undo,
        }

    def _fold(self) -> None:
        if any(not item.sure for item in self._accepted()):
            raise MemdeckError(_("An accepted finding stays in view until it is written."))
        self._shows_maybe = not self._shows_maybe
        self.sync()

    def _accept_all(self) -> None:
        self._earlier_decisions.append(dict(self._decisions))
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

    async def _share(self) -> None:
        item = self.item
        share = partial(self.deck.review.share, item, everyone=len(item.targets) == 1)
        self._swap(await self.work(_("Working out the change"), share))

    async def _write(self) -> None:
        """Show all that was accepted as one diff, and write it on a yes."""
        if accepted := self._accepted():
            title = ngettext("Write {n} proposal?", "Write {n} proposals?", len(accepted))
            plan = self.deck.plan_accept(accepted)
            await saving.preview_then_commit(self, title, plan, self._written)
        elif rejected := self._rejected():
            await self._finish_write(changed_files=False)
            self.say(_("Rejected: {count}.", count=len(rejected)))
        else:
            raise MemdeckError(
                _(
                    "Nothing is accepted yet. Press {key} first.",
                    key=self.shell.keymap.label("accept"),
                )
            )

    async def _written(self, preview: Preview) -> None:
        await self._finish_write(changed_files=bool(preview.revisions))
        # After a rejection the page stays, since only its own undo key takes that back.
        if not (self.items() or self._writes[-1].rejected):
            self.close()

    async def _finish_write(self, *, changed_files: bool) -> None:
        rejected = self._rejected()
        if rejected:
            await self.work(_("Writing"), partial(self.deck.reject, rejected))
        self._writes.append(_Write(changed_files, rejected))
        self._decisions.clear()
        self._earlier_decisions.clear()
        await saving.catch_up(self)

    async def _undo(self) -> None:
        """Take back the last decision or, if none is left, the last write with its rejections."""
        if self._earlier_decisions:
            self._undo_decision()
            return
        write = self._writes.pop() if self._writes else _Write(True, ())
        if write.rejected:
            await self.work(_("Writing"), partial(self.deck.review.restore, write.rejected))
            await saving.catch_up(self)
            self.say(_("Back in review: {count}.", count=len(write.rejected)))
        if write.changed_files:
            await saving.write_and_report(self, self.deck.undo)

    def _undo_decision(self) -> None:
        later, self._decisions = self._decisions, self._earlier_decisions.pop()
        items = self.items()
        changed = (
            at for at, item in enumerate(items) if later.get(item) != self._decisions.get(item)
        )
        self.rows.show(items, next(changed, None))
        self.moved()
        self.sync()

    def _accepted(self) -> list[Proposal]:
        return [item for item in self.items() if self._decisions.get(item) is True]

    def _rejected(self) -> list[Proposal]:
        return [item for item in self.items() if self._decisions.get(item) is False]

    def _decide(self, decision: bool | None) -> None:
        item = self.item
        self._earlier_decisions.append(dict(self._decisions))
        if decision is None:
            self._decisions.pop(item, None)
        else:
            self._decisions[item] = decision
        self.rows.move(1)
        self.moved()
        self.sync()

    def _swap(self, revised: Proposal) -> None:
        """Put a revised proposal in the place of its original, with the same decision."""
        for decisions in (self._decisions, *self._earlier_decisions):
            for original in [item for item in decisions if item.id == revised.id]:
                decisions[revised] = decisions.pop(original)

        def swapped(items: Sequence[Proposal]) -> list[Proposal]:
            return [revised if item.id == revised.id else item for item in items]

        board = self.board
        board.proposals, board.maybe = swapped(board.proposals), swapped(board.maybe)
        self.sync()
