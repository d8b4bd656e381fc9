"""Correcting an entry that names what has moved or gone."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import partial

from memdeck.base.i18n import _, ngettext
from memdeck.checks import drawn_trees
from memdeck.checks.problem import Fix, archiving, forgetting, rewriting
from memdeck.checks.references import Kind, Reference, references_in, whole_reference
from memdeck.checks.whereabouts import Loss
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import conflicts
from memdeck.store.blocks import Block, Shape
from memdeck.store.document import Entry
from memdeck.store.outline import Section, is_lead_in, outline_of
from memdeck.store.plan import RemoveSection

_SHORT_ENTRY = 100
_LONGEST_ROW = 300
_BEFORE_SUBJECT = r"[\s|*`\[$]*"
_COMMA = r"(?:, |、|，| / )"


class Remedy(Enum):
    REPOINT = auto()
    CUT = auto()
    """Remove a line from a block of code, or a name from a series."""
    REMOVE = auto()
    """Remove the entry, which is about nothing else."""
    EDIT = auto()
    """The entry says more, so only a person can correct it."""


def remedy_for(loss: Loss) -> Remedy:
    entry, reference, whereabouts = loss
    if whereabouts.now and whereabouts.fits_in_place and not _is_drawn_already(loss):
        return Remedy.REPOINT
    if whereabouts.lives_on:
        return Remedy.EDIT
    if _cut([loss], entry.text) != entry.text:
        return Remedy.CUT
    return Remedy.REMOVE if _is_only_about(entry, reference) else Remedy.EDIT


def fixes_for(
    workspace: Workspace, view: View, remedy: Remedy, losses: Sequence[Loss]
) -> tuple[Fix, ...]:
    entries = tuple(dict.fromkeys(loss.entry for loss in losses))
    if remedy is Remedy.REPOINT:
        return (rewriting(_("Rewrite it"), entries, partial(_repointed, losses)),)
    if remedy is Remedy.CUT:
        label = ngettext("Remove it from its list", "Remove them from their lists", len(losses))
        return (rewriting(label, entries, partial(_cut, losses)),)
    if remedy is Remedy.EDIT:
        return ()
    archive, forget = archiving(workspace, *entries), forgetting(*entries)
    headings = map(RemoveSection, _emptied_sections(view, entries))
    forget = forget._replace(intents=(*forget.intents, *headings))
    # The project's history keeps what leaves an instruction file.
    return (
        (forget, archive) if all(e.source.is_instructions for e in entries) else (archive, forget)
    )


def _emptied_sections(view: View, entries: Sequence[Entry]) -> list[Section]:
    """Return the subsections that hold nothing but some of these entries."""
    leaving = set(entries)
    sections = (outline_of(view.snapshot[entry.source]).section_of(entry) for entry in entries)
    return [
        section
        for section in dict.fromkeys(sections)
        if section.level > 1
        and not (section.children or section.opening_comment)
        and leaving.issuperset(section.entries)
        and not any(_is_marker(block) for block in section.blocks)
    ]


def _is_marker(block: Block) -> bool:
    """Tell whether a block is a comment or a merge marker, which must outlast its section."""
    return block.shape is Shape.COMMENT or bool(conflicts.MARKER.match(block.text))


def _is_drawn_already(loss: Loss) -> bool:
    """Tell whether a tree has a row for the new place too, which makes the old row spare."""
    entry, reference, whereabouts = loss
    if reference.row is None:
        return False
    new_path = f"{reference.name.removesuffix(reference.written)}{whereabouts.now}"
    return any(row.path == new_path for row in drawn_trees.rows_in(entry.text))


def _is_only_about(entry: Entry, reference: Reference) -> bool:
    """Tell whether an entry is a row that starts with the reference, or a line with no other."""
    if entry.shape is Shape.FENCE or "\n" in entry.text or reference.kind is Kind.ANCHOR:
        return False
    if is_lead_in(entry) or entry.text.endswith((":", "：")):
        return False
    others = [
        r
        for r in references_in(entry)
        if r.written not in reference.written and r.kind is not Kind.VERSION
    ]
    if not others and len(entry.text) <= _SHORT_ENTRY:
        return True
    written = re.escape(reference.written)
    is_subject = re.match(
        rf"{_BEFORE_SUBJECT}(?:[^\[\]]*\]\()?{written}[()`*\]]*\s*(?:[|:：—–-]|$)", entry.text
    )
    return bool(is_subject) and len(entry.text) <= _LONGEST_ROW


def _repointed(losses: Sequence[Loss], text: str) -> str:
    lines = text.split("\n")
    rows = {row.path: row for row in drawn_trees.rows_in(text)}
    for _entry, reference, whereabouts in losses:
        place, now = whole_reference(reference.written), whereabouts.now or reference.written
        if reference.row is None:
            lines = [now.join(place.split(line)) for line in lines]
        elif row := rows.get(reference.name):
            lines[row.line] = drawn_trees.renamed(lines[row.line], row.name, now)
    return "\n".join(lines)


def _cut(losses: Sequence[Loss], text: str) -> str:
    for entry, reference, _whereabouts in losses:
        if reference.row is not None:
            text = _without_row(reference, text)
        elif entry.shape is Shape.FENCE:
            text = _without_line(reference, text)
        else:
            text = _without_subitem(reference, _without_item(reference, text))
    return text


def _without_row(reference: Reference, text: str) -> str:
    for row in drawn_trees.rows_in(text):
        if row.path == reference.name:
            return "\n".join(drawn_trees.without_row(text.split("\n"), row.line))
    return text


def _without_line(reference: Reference, text: str) -> str:
    """Remove the lines of a block that are one command, or one file with its description."""
    if reference.kind is Kind.NAME or not text.startswith(("```", "~~~")):
        return text
    row = re.compile(rf"[ \t$]*{whole_reference(reference.written).pattern}(?!.*(?:&&|\\$))")
    paragraphs = []
    for paragraph in text.split("\n\n"):
        lines = paragraph.split("\n")
        kept = [line for line in lines if not row.match(line)]
        # A comment that introduced only this command goes with it.
        if kept == lines or not all(line.startswith("#") for line in kept):
            paragraphs.append("\n".join(kept))
    cut = "\n\n".join(paragraphs)
    return cut if len(cut.split()) > 2 else text


def _without_item(reference: Reference, text: str) -> str:
    """Remove a name from a series of three or more, such as "`a`, `b`, `c`"."""
    item = rf"`{re.escape(reference.written)}(?:\(\))?`"

    def shortened(series: re.Match[str]) -> str:
        items = re.findall(r"`[^`\n]+`", series[0])
        kept = [each for each in items if not re.fullmatch(item, each)]
        return series[1].join(kept) if kept and kept != items else series[0]

    return re.sub(rf"`[^`\n]+`({_COMMA})`[^`\n]+`(?:\1`[^`\n]+`)+", shortened, text)


def _without_subitem(reference: Reference, text: str) -> str:
    """Remove a one-line item of a nested list that holds a label and the reference alone."""
    written = re.escape(reference.written)
    alone = rf"(?:`{written}`|\[[^\[\]\n]*\]\({written}\))"
    item = rf"\n( *)[-*] (?:[\w *]{{1,40}}: )?{alone}(?=\n\1[-*] |\Z)"
    return re.sub(item, "", text)
