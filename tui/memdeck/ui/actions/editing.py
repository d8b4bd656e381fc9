"""Adding and editing entries, and taking that back."""

import os
import subprocess
from collections.abc import Sequence
from functools import partial

from textual.app import SuspendNotSupported

from memdeck.base import system
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.present import changes, diffs, entries
from memdeck.present.lines import Line
from memdeck.store.document import Source
from memdeck.store.outline import Section
from memdeck.store.plan import Action, Add, Plan
from memdeck.ui.actions import browsing, pruning
from memdeck.ui.pages import forms, saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Page, Question
from memdeck.ui.pages.popups import Dialog
from memdeck.ui.pane_rows import Foldable, usual_target


async def add(page: MainPage) -> None:
    document = page.pane.document
    if document and document.source.takes_entries:
        await _add(page, document.source, "", page.pane.section)
    else:
        await _add(page, usual_target(page.board, page.pane.scope), "")


async def edit(page: MainPage) -> None:
    if isinstance(page.pane.current, Foldable):
        browsing.fold(page)
    else:
        await forms.edit(page, page.entry)


async def _add(page: MainPage, target: Source, text: str, section: Section | None = None) -> None:
    def plan(text: str) -> Plan:
        return Plan(Action.ADD, (Add(target, text, section),))

    async def next_file() -> None:
        offered = [
            s
            for s in page.deck.files.offered_targets()
            if s.scope is target.scope and not s.is_archive
        ]
        after = offered.index(target) + 1 if target in offered else 0
        following = offered[after % len(offered)] if offered else target
        await _add(page, following, page.typed)

    await page.ask(
        Question(
            _("Add to {file}", file=f"{target.name} › {section.title}" if section else target.name),
            lambda text: saving.commit(page, plan(text), partial(forms.saved, page)),
            text,
            forms.reaction(page, target, plan, []),
            tab=next_file,
            hints=[*forms.hints_for(target), ("Tab", _("Another file"))],
        )
    )


async def undo(page: Page) -> None:
    await saving.write_and_report(page, page.deck.undo, partial(forms.saved, page))


async def redo(page: MainPage) -> None:
    await saving.write_and_report(page, page.deck.redo, partial(forms.saved, page))


async def command(page: MainPage) -> None:
    """Ask for `/remember`, `/forget` or `/memory`, with or without the slash, and run it."""

    def parse(line: str) -> tuple[str, str]:
        command, _space, rest = " ".join(line.lstrip(" /、").split(maxsplit=1)).partition(" ")
        return command.lower(), rest

    def addition(rest: str) -> Plan:
        flag, _space, text = rest.partition(" ")
        scope = flag[2:] if flag in ("--global", "--local") else None
        target = page.deck.files.target_in(None, scope)
        return Plan(Action.ADD, (Add(target, text if scope else rest),))

    def react(line: str) -> Sequence[Line]:
        command, rest = parse(line)
        if command == "forget" and rest:
            return pruning.matches(page, rest, everywhere=False)
        if (
            command == "remember"
            and rest
            and not page.board.try_out(addition(rest))
            and page.board.draft
        ):
            return list(changes.shifts(page.board.draft, 2))
        page.board.try_out(None)
        return [[(usage, "dim")]]

    async def submit(line: str) -> None:
        command, rest = parse(line)
        if command == "remember":
            await saving.commit(page, addition(rest), partial(forms.saved, page))
        elif command == "forget":
            await pruning.forget_matching(page, rest, everywhere=False)
        elif command == "memory":
            page.answered()
            await page.open(Dialog("/memory", diffs.limited(entries.in_effect(page.board.view))))
        else:
            raise MemdeckError(usage)

    usage = _("/remember [--global|--local] TEXT   /forget KEYWORD   /memory")
    await page.ask(Question(_("Command"), submit, "", react, hints=[("Enter", _("Run"))]))


def open_in_editor(page: MainPage) -> None:
    document = page.pane.document
    if document is None:
        raise MemdeckError(_("This pane has no file yet."))
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or system.default_editor()
    failure: Exception | None = None
    try:
        with page.app.suspend():
            try:
                subprocess.run(
                    [*system.split_command(editor), str(document.source.path)], check=False
                )
            except (OSError, ValueError) as error:
                failure = error  # Raised in here, it would leave the screen suspended.
    except SuspendNotSupported as error:
        failure = error
    if failure:
        raise MemdeckError(
            _("Cannot run the editor {editor}: {cause}", editor=editor, cause=failure)
        )
    page.deck.refresh()
    page.shell.sync()
