"""Typing an entry, with the meters as the preview."""

import os
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from textual.app import SuspendNotSupported

from memdeck.base import system
from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.present import changes, entries
from memdeck.present.lines import Line, joined
from memdeck.project.preview import Preview
from memdeck.store.document import Entry, Scope, Source
from memdeck.store.plan import Action, Add, Edit, Plan, Remove
from memdeck.store.screening import screen, secret_values
from memdeck.text.display import excerpt
from memdeck.text.similarity import Relation, best_match
from memdeck.ui.pages import pruning, saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Page, Question
from memdeck.ui.pages.popups import Choice, Dialog
from memdeck.ui.pane_rows import usual_target

# Comparing with more than this on every keystroke would be felt.
_COMPARED = 400


async def action_add(page: MainPage) -> None:
    document = page.pane.document
    usable = document and document.source.takes_entries
    await _add(
        page,
        document.source if document and usable else usual_target(page.board, page.pane.scope),
        "",
    )


async def action_edit(page: MainPage) -> None:
    await edit(page, page.entry)


async def edit(page: Page, entry: Entry, absorbed: Sequence[Entry] = ()) -> None:
    """With `absorbed`, those entries are merged into this one and removed."""

    def plan(text: str) -> Plan:
        return page.deck.plan(Action.EDIT, [Edit(entry, text), *map(Remove, absorbed)])

    async def save(text: str) -> None:
        if text == entry.text and not absorbed:
            page.answered()
            return
        try:
            await saving.commit(page, plan(text), partial(_saved, page))
        except ConflictError as error:
            keep = partial(
                saving.commit,
                page,
                Plan(Action.ADD, (Add(entry.source, text),)),
                partial(_saved, page),
            )
            lines: list[Line] = [
                [(str(error), "warn")],
                [],
                [(_("Your text is kept:"), "dim")],
                [(text, "")],
            ]
            await page.open(
                Dialog(
                    _("Changed meanwhile"),
                    lines,
                    [Choice(("a", "insert"), _("Add it as a new entry"), keep)],
                )
            )

    title = (
        _("Merge into {place}", place=entry.place)
        if absorbed
        else _("Edit {place}", place=entry.place)
    )
    text = "\n".join(each.text for each in (entry, *absorbed))
    react = _reaction(page, entry.source, plan, [entry, *absorbed])
    await page.ask(Question(title, save, text, react, hints=_hints(entry.source)))


async def _add(page: MainPage, target: Source, text: str) -> None:
    def plan(text: str) -> Plan:
        return Plan(Action.ADD, (Add(target, text),))

    async def next_file() -> None:
        files = [
            s for s in page.deck.offered_targets() if s.scope is target.scope and not s.is_archive
        ]
        after = files.index(target) + 1 if target in files else 0
        await _add(page, [*files, target][after % max(1, len(files))], page.typed)

    await page.ask(
        Question(
            _("Add to {file}", file=target.name),
            lambda text: saving.commit(page, plan(text), partial(_saved, page)),
            text,
            _reaction(page, target, plan, []),
            tab=next_file,
            hints=[*_hints(target), ("Tab", _("Another file"))],
        )
    )


def _hints(source: Source) -> list[tuple[str, str]]:
    return [("Enter", _("Save")), *([("Ctrl+J", _("New line"))] if source.format.multiline else [])]


def _saved(page: Page, preview: Preview) -> None:
    page.answered()
    if isinstance(page, MainPage) and preview.added:
        page.reveal(preview.added[0])
    elif not preview.revisions and preview.plan.action == Action.ADD:
        raise MemdeckError(_("Already known in {file}.", file=preview.plan.sources[0].name))


def _reaction(
    page: Page, source: Source, plan: Callable[[str], Plan], replaced: Sequence[Entry]
) -> Callable[[str], list[Line]]:
    board, ignored = page.board, {entry.id for entry in replaced}
    nearby = [board.view.snapshot[source], *board.view.snapshot.of(source.agent)]
    lasting = (
        d
        for d in dict.fromkeys(nearby)
        if d.source == source or d.source.scope is not Scope.SESSION
    )
    others = [
        e
        for e in islice((e for d in lasting for e in reversed(d.entries)), _COMPARED)
        if e.id not in ignored
    ]
    known_secrets = [value for entry in replaced for value in secret_values(entry.text)]

    def react(text: str) -> list[Line]:
        error = board.try_out(plan(text) if text.strip() else None)
        if error:
            raise error
        screen(text, already=known_secrets)
        size = entries.size(text, page.deck.tokenizer)
        draft = board.draft if text.strip() else None
        added = draft.added if draft else []
        fate = entries.fate(draft.after.verdict(added[0])) if draft and added else []
        lines = [
            joined(
                [
                    size,
                    fate,
                    *(changes.receivers(draft) if draft else ()),
                ]
            )
        ]
        similar, relation = best_match(text, others, lambda entry: entry.text)
        if similar:
            lines.append(_resemblance(similar, relation))
        return [*lines, *(changes.shifts(draft, 2) if draft else ())]

    return react


def _resemblance(entry: Entry, relation: Relation) -> Line:
    label = {Relation.SAME: _("Already there:"), Relation.CONFLICT: _("May contradict:")}
    return [
        (f"{label.get(relation, _('Similar:'))} ", "warn"),
        (excerpt(entry.text, 70), ""),
        (f"  {entry.place}", "dim"),
    ]


async def action_command(page: MainPage) -> None:
    """`/remember`, `/forget` and `/memory`, with or without their slash."""

    def parse(line: str) -> tuple[str, str]:
        command, _space, rest = " ".join(line.lstrip(" /、").split(maxsplit=1)).partition(" ")
        return command.lower(), rest

    def addition(rest: str) -> Plan:
        flag, _space, text = rest.partition(" ")
        scope = flag[2:] if flag in ("--global", "--local") else None
        target = page.deck.target_in(None, scope)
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
            await saving.commit(page, addition(rest), partial(_saved, page))
        elif command == "forget":
            await pruning.forget_matching(page, rest, everywhere=False)
        elif command == "memory":
            page.answered()
            await page.open(Dialog("/memory", changes.limited(entries.listing(page.board.view))))
        else:
            raise MemdeckError(usage)

    usage = _("/remember [--global|--local] TEXT   /forget KEYWORD   /memory")
    await page.ask(Question(_("Command"), submit, "", react, hints=[("Enter", _("Run"))]))


def action_open(page: MainPage) -> None:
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
    page.memdeck.sync()
