"""From a plan to the files: the preview, the commit, and the offers when it is refused."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from memdeck.base.errors import EncodingError, SecretError
from memdeck.base.i18n import _, ngettext
from memdeck.present import changes
from memdeck.present.lines import Line
from memdeck.project.preview import Preview
from memdeck.store.plan import Action, Convert, Plan
from memdeck.ui.pages.page import Outcome, Page, done
from memdeck.ui.pages.popups import YES, Choice, Dialog

Then = Callable[[Preview], Outcome]


async def preview_then_commit(
    page: Page, title: str, plan: Plan, then: Then | None = None, others: Sequence[Choice] = ()
) -> None:
    """Show what a plan would do, and commit it on a yes."""
    try:
        preview = page.deck.preview(plan)
    except EncodingError as error:
        await _offer_conversion(
            page, error, partial(preview_then_commit, page, title, _converting(plan), then)
        )
        return
    if not preview.revisions:
        page.say(_("Nothing to change."), "dim")
        return
    # What cannot be undone is not one Enter away.
    keys = ("y",) if plan.purge else YES
    yes = Choice(keys, changes.action_name(plan.action), partial(commit, page, plan, then))
    lines = changes.consequences(preview, page.deck)
    if plan.purge:
        lines += changes.erased(await asyncio.to_thread(page.deck.copies, plan))
    await page.open(Dialog(title, lines, [yes, *others]))


async def commit(
    page: Page, plan: Plan, then: Then | None = None, *, allow_secret: bool = False
) -> None:
    """Commit at once, and offer a way on if the text or the encoding is refused."""
    try:
        await write_and_report(
            page, partial(page.deck.commit, plan, allow_secret=allow_secret), then
        )
    except EncodingError as error:
        await _offer_conversion(page, error, partial(commit, page, _converting(plan), then))
    except SecretError as error:
        if not error.overridable:
            raise
        anyway = partial(commit, page, plan, then, allow_secret=True)
        choice = Choice(("y",), _("It is no secret; save it"), anyway)
        await page.open(Dialog(_("Secret?"), [[(str(error), "warn")]], [choice]))


async def write_and_report(
    page: Page, write: Callable[[], Preview], then: Then | None = None
) -> None:
    """Write in a thread, since a lock may be held. Keys typed meanwhile wait their turn."""
    board = page.board
    page.say(_("Writing…"), "dim")
    page.redraw()
    try:
        preview = await asyncio.to_thread(write)
        board.wrote(preview)
    finally:
        page.say("")
        await asyncio.to_thread(page.deck.refresh)
        board.proposals = page.deck.proposals()
        page.memdeck.background.poke()
        page.memdeck.sync()
    if then:
        await done(then(preview))
    page.memdeck.pages[-1].say(*_report(page, preview))


def _report(page: Page, preview: Preview) -> tuple[str, str]:
    parts = [changes.outcome(preview, page.deck)]
    if out := len(preview.pushed_out):
        parts.append(
            ngettext("{n} entry no longer loads whole.", "{n} entries no longer load whole.", out)
        )
    if back := len(preview.let_in):
        parts.append(ngettext("{n} is back in.", "{n} are back in.", back))
    if preview.revisions and not preview.plan.purge and preview.plan.action != Action.UNDO:
        parts.append(_("{key} undoes it.", key=page.memdeck.keymap.label("undo")))
    return " ".join(parts), "warn" if out else "good"


def _converting(plan: Plan) -> Plan:
    return plan._replace(intents=(*map(Convert, plan.sources), *plan.intents))


async def _offer_conversion(page: Page, error: EncodingError, retry: Callable[[], Outcome]) -> None:
    lines: list[Line] = [[(str(error), "warn")]]
    await page.open(
        Dialog(_("Convert to UTF-8?"), lines, [Choice(YES, _("Convert to UTF-8"), retry)])
    )
