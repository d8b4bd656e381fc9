"""From a plan to the files: the preview, the commit, and the offers when it is refused."""

from collections.abc import Callable, Sequence
from functools import partial

from memdeck.base.errors import ConflictError, EncodingError, SecretError
from memdeck.base.i18n import _, ngettext, sentences
from memdeck.present import changes
from memdeck.present.lines import Line
from memdeck.project.preview import Preview
from memdeck.store.plan import Action, Convert, Plan
from memdeck.text.encoding import convert, is_utf8
from memdeck.ui.pages.page import Outcome, Page, done
from memdeck.ui.pages.popups import YES, Choice, Dialog
from memdeck.ui.updates import Stored

Then = Callable[[Preview], Outcome]


async def preview_then_commit(
    page: Page, title: str, plan: Plan, then: Then | None = None, others: Sequence[Choice] = ()
) -> None:
    """Show what a plan would do, and commit it on a yes."""
    deck = page.deck

    def consider() -> list[Line]:
        if not (preview := deck.preview(plan, deck.view)).revisions:
            return list(changes.erased(deck.plans.remnants(plan)))
        return [
            *changes.consequences(preview, deck),
            *changes.erased(deck.plans.remnants(plan)),
        ]

    try:
        lines = await page.work(_("Working out the change"), consider)
    except EncodingError as error:
        await _offer_conversion(
            page, plan, error, partial(preview_then_commit, page, title, _converting(plan), then)
        )
        return
    if not lines and plan.accepts:  # The files hold it all already, so the proposals are done.
        await commit(page, plan, then)
        return
    if not lines:
        page.say(_("Nothing to change."), "dim")
        return
    # A purge cannot be undone, so a stray Enter must not confirm it.
    keys = ("y",) if plan.purge else YES
    label = _("Write") if plan.accepts else changes.action_name(plan.action)
    yes = Choice(keys, label, partial(commit, page, plan, then))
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
        await _offer_conversion(page, plan, error, partial(commit, page, _converting(plan), then))
    except SecretError as error:
        if not error.overridable:
            raise
        anyway = partial(commit, page, plan, then, allow_secret=True)
        choice = Choice(("y",), _("It is no secret; save it"), anyway)
        await page.open(Dialog(_("Secret?"), [[(str(error), "warn")]], [choice]))


async def write_and_report(
    page: Page, write: Callable[[], Preview], then: Then | None = None
) -> None:
    def written() -> tuple[Preview, str]:
        preview = write()
        page.board.expect(preview)
        return preview, changes.outcome(preview, page.deck)

    try:
        preview, outcome = await page.work(_("Writing"), written)
        page.board.unmark(preview)
    except ConflictError:
        await catch_up(page)
        raise
    await catch_up(page)
    if then:
        await done(then(preview))
    page.shell.pages[-1].say(*_report(page, preview, outcome))


async def catch_up(page: Page) -> None:
    """Show the files and the state as they are now, without waiting for the watcher."""
    read = partial(Stored.read, page.deck, with_history=page.board.history is not None)
    stored = await page.work(_("Reading"), read)
    page.shell.background.poke()
    page.shell.sync(stored)


def _report(page: Page, preview: Preview, outcome: str) -> tuple[str, str]:
    parts = [outcome]
    if out := len(preview.pushed_out):
        parts.append(
            ngettext("{n} entry no longer loads whole.", "{n} entries no longer load whole.", out)
        )
    if back := len(preview.let_in):
        parts.append(ngettext("{n} is back in.", "{n} are back in.", back))
    if preview.revisions and not preview.plan.purge and preview.plan.action != Action.UNDO:
        parts.append(_("{key} undoes it.", key=page.shell.keymap.label("undo")))
    return sentences(*parts), "warn" if out else "good"


def _converting(plan: Plan) -> Plan:
    return plan._replace(intents=(*map(Convert, plan.sources), *plan.intents))


async def _offer_conversion(
    page: Page, plan: Plan, error: EncodingError, retry: Callable[[], Outcome]
) -> None:
    lines: list[Line] = [[(str(error), "warn")]]
    for source in plan.sources:
        raw = page.deck.view.snapshot[source].raw
        if raw and not is_utf8(raw):
            lines += changes.converted(convert(raw))
    await page.open(
        Dialog(_("Convert to UTF-8?"), lines, [Choice(YES, _("Convert to UTF-8"), retry)])
    )
