"""The lines above and below the panes: the title with the meters, and the detail strip."""

from collections.abc import Sequence

from memdeck.base.i18n import _, ngettext
from memdeck.present import entries
from memdeck.present.lines import Line, crop, joined, spread, wrap, wrap_all
from memdeck.present.meters import Dashboard
from memdeck.store.document import Entry
from memdeck.ui.board import Board

_DETAIL_CHARS = 4000


def header(
    board: Board, room: int, screen_height: int, filter_text: str, news_key: str
) -> list[Line]:
    deck = board.deck
    title: Line = [(" memdeck ", "title"), (f" {deck.files.name_of(deck.project)}", "dim")]
    waiting = len(board.proposals)
    problems = sum(not problem.kind.is_suggestion for problem in board.problems or ())
    counts = [
        [(f"/{filter_text}", "accent")] if filter_text else [],
        [(_("{count} marked", count=len(board.marks)), "accent")] if board.marks else [],
        [(_("{count} changed", count=board.news), "accent"), (f" ({news_key})", "key")]
        if board.news
        else [],
        [(_("{count} to review", count=waiting), "key")] if waiting else [],
        [(_("{count} to check", count=f"{problems:,}"), "warn")] if problems else [],
    ]
    view, before = (board.draft.after, board.view) if board.draft else (board.view, None)
    dashboard = Dashboard(view, deck.tokenizer, deck.settings, board.readings, before)
    height = 1 if screen_height < 16 else 3
    rows = ([(" ", ""), *line] for line in dashboard.lines(room - 2, height))
    return [spread(title, [*joined(counts), (" ", "")], room), *rows]


def detail(board: Board, entry: Entry, room: int, most: int) -> list[Line]:
    """The whole entry, then its fate and place."""
    tokenizer, verdict = board.deck.tokenizer, board.drafted(entry)[1]
    marks = entry.marks
    fates = [entries.fate(verdict)] if board.draft else entries.fates_of(board.view, entry)
    facts = [
        [entries.glyph(entry, verdict), *joined(fates)],
        [(_("pinned"), "accent")] if marks.pinned else [],
        [(_("expires {date}", date=f"{marks.expires:%Y-%m-%d}"), "accent")]
        if marks.expires
        else [],
        [(_("new since you last looked"), "good")] if board.is_new(entry) else [],
        entries.size(entry.text, tokenizer),
        [(entries.age(board.written(entry)), "dim")],
        [(entry.place, "dim")],
    ]
    notes = list(wrap(joined(facts), room, 2))[: 1 + len(fates)]
    if problem := board.flagged.get(entry.id):
        from memdeck.present.findings import problem_kind

        kind = problem_kind(problem.kind)
        notes.append(crop([("! ", kind[1]), *joined([[kind], [(problem.message, "dim")]])], room))
    text = list(wrap(entries.prose(entry, "", _DETAIL_CHARS), room))
    if len(text) > (fitting := max(1, most - len(notes))):
        text = [*text[: fitting - 1], crop([*text[fitting - 1], (" " * room, "")], room)]
    return text + notes


def marked(board: Board) -> list[Line]:
    chars = f"{sum(len(entry.text) for entry in board.marks.values()):,}"
    text = ngettext(
        "Forgetting the marked entry frees {chars} chars.",
        "Forgetting the {n} marked entries frees {chars} chars.",
        len(board.marks),
        chars=chars,
    )
    back = len(board.draft.let_in) if board.draft else 0
    return [
        [
            (text, "accent"),
            (" " + ngettext("{n} gets back in.", "{n} get back in.", back) if back else "", "good"),
        ]
    ]


def indented(lines: Sequence[Line], room: int, most: int) -> list[Line]:
    return [[(" ", ""), *line] for line in wrap_all(lines[:most], room - 2)[:most]]
