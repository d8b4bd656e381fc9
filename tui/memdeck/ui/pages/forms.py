"""Typing an entry with the meters as its preview, and choosing a file for one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from memdeck.agents.registry import REGISTRY, TREE
from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.present import changes, entries, meters
from memdeck.present.entries import scope_label
from memdeck.present.lines import Line, joined
from memdeck.project.preview import Preview
from memdeck.store.document import Entry, Scope, Source
from memdeck.store.plan import Action, Add, Edit, Plan, Remove
from memdeck.store.screening import refuse_secrets, secret_values
from memdeck.text.display import excerpt
from memdeck.text.similarity import Relation, best_match
from memdeck.ui.pages import saving
from memdeck.ui.pages.main import MainPage
from memdeck.ui.pages.page import Outcome, Page, Question, done
from memdeck.ui.pages.popups import Choice, Dialog, Option, Picker

# Comparing with more than this on every keystroke would be felt.
_COMPARED = 400


async def edit(page: Page, entry: Entry, absorbed: Sequence[Entry] = ()) -> None:
    """Ask for an entry's new text. The entries in `absorbed` are merged into it and removed."""

    def plan(text: str) -> Plan:
        return page.deck.plan(Action.EDIT, [Edit(entry, text), *map(Remove, absorbed)])

    async def save(text: str) -> None:
        if text == entry.text and not absorbed:
            page.answered()
            return
        copies = [] if absorbed else page.deck.plans.linked([entry])

        async def then(preview: Preview) -> None:
            saved(page, preview)
            if copies:
                same = Plan(Action.EDIT, tuple(Edit(copy, text) for copy in copies))
                await saving.preview_then_commit(page, _("Change its copies too?"), same)

        try:
            await saving.commit(page, plan(text), then)
        except ConflictError as error:
            keep = partial(
                saving.commit,
                page,
                Plan(Action.ADD, (Add(entry.source, text),)),
                partial(saved, page),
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
    react = reaction(page, entry.source, plan, [entry, *absorbed])
    await page.ask(Question(title, save, text, react, hints=hints_for(entry.source)))


def hints_for(source: Source) -> list[tuple[str, str]]:
    return [("Enter", _("Save")), *([("Ctrl+J", _("New line"))] if source.format.multiline else [])]


def saved(page: Page, preview: Preview) -> None:
    page.answered()
    if isinstance(page, MainPage) and preview.added:
        page.reveal(preview.added[0])
    elif not preview.revisions and preview.plan.action == Action.ADD:
        raise MemdeckError(_("Already known in {file}.", file=preview.plan.sources[0].name))


def reaction(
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
        refuse_secrets(text, already=known_secrets)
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


async def pick_file(
    page: Page,
    title: str,
    origin: Source | None,
    chosen: Callable[[Source], Outcome],
    topic: str = "",
    first: Sequence[Option] = (),
) -> None:
    """Offer the files that could take some text, after `first`. A `topic` adds its own file."""

    def option(source: Source) -> Option:
        novelty = "" if _exists(page, source) else f"  {_('new file')}"
        owner = "memdeck" if source.agent == TREE else REGISTRY[source.agent].title
        label: Line = [(source.name, ""), (novelty, "faint")]
        return Option(label, partial(chosen, source), f"{owner} {scope_label(source)}")

    async def typed(name: str) -> None:
        target = page.deck.target(name.strip(), origin)
        page.answered()
        await done(chosen(target))

    sources = _targets(page, origin)
    with suppress(MemdeckError):  # A title may hold nothing that can name a file.
        own = page.deck.target(f"repo:{topic.lower()}") if topic else None
        if own and own != origin:
            # Only a connected agent reads a topic, so without one it is not the usual choice.
            order = [own, *sources] if page.board.view.connected else [*sources, own]
            sources = list(dict.fromkeys(order))
    usage = _("A path where an agent would read it, or repo:TOPIC")
    question = Question(
        title, typed, react=lambda _text: [[(usage, "dim")]], hints=[("Enter", _("Preview"))]
    )
    other = Option([(_("Another file…"), "accent")], partial(page.ask, question))
    await page.open(Picker(title, [*first, *map(option, sources), other]))


def _targets(page: Page, origin: Source | None) -> list[Source]:
    """Return each file that could take text once, and none of an agent that is not in use."""
    view = page.board.view
    agents = {*(meters.agents_in_use(view) or [view.default]), TREE}
    by_file: dict[Path, Source] = {}
    for source in page.deck.files.offered_targets(origin):
        document = view.snapshot.by_path.get(source.path)
        if source.agent in agents or _exists(page, source):
            by_file.setdefault((document.source if document else source).path, source)
    if origin:
        by_file.pop(origin.path, None)

    def rank(source: Source) -> tuple[bool, bool]:
        # A stray Enter should not give one project's text to every project.
        is_wider = source.scope is Scope.GLOBAL and not (origin and origin.scope is Scope.GLOBAL)
        return is_wider, not _exists(page, source)

    return sorted(by_file.values(), key=rank)


def _exists(page: Page, source: Source) -> bool:
    document = page.board.view.snapshot.by_path.get(source.path)
    return document is not None and document.exists
