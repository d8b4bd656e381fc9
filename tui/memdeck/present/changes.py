"""A change and its consequences: the diff, the meters on either side, what goes and what comes."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.agents.load import Fate, Meter, unit_name
from memdeck.agents.registry import REGISTRY, TREE
from memdeck.base.i18n import _, later, ngettext, sentences
from memdeck.present import entries, meters, skills
from memdeck.present.diffs import MOST_LINES, hunks, limited
from memdeck.present.lines import Line, joined, width
from memdeck.project.preview import Preview, Shift
from memdeck.store.blocks import split_lines
from memdeck.store.document import Document, Source
from memdeck.store.history import Change, Status
from memdeck.store.masking import Masker
from memdeck.store.patch import Patch
from memdeck.store.plan import Action, Convert
from memdeck.text.display import excerpt, excerpt_at
from memdeck.text.encoding import Conversion, convert
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.api.deck import Deck
    from memdeck.lifecycle.erasing import Remnant
    from memdeck.project.view import View

ACTIONS: dict[str, str] = {
    Action.ADD: later("Add"),
    Action.EDIT: later("Edit"),
    Action.FORGET: later("Forget"),
    Action.MOVE: later("Move"),
    Action.COPY: later("Copy"),
    Action.REORDER: later("Reorder"),
    Action.MARK: later("Change status"),
    Action.SWITCH: later("Switch off or on"),
    Action.CONVERT: later("Convert to UTF-8"),
    Action.REVIEW: later("Review"),
    Action.FIT: later("Make room"),
    Action.FIX: later("Fix"),
    Action.CLEAR: later("Clear old sessions"),
    Action.ARCHIVE: later("Archive old sessions"),
    Action.SYNC: later("Note"),
    Action.CHECKPOINT: later("Sum up"),
    Action.SHARE: later("Share"),
    Action.CHANGE: later("Change"),
    Action.CHECKOUT: later("Checkout"),
    Action.REVERT: later("Revert"),
    Action.UNDO: later("Undo"),
    Action.REDO: later("Redo"),
}
_STATUSES = {
    Status.UNDONE: later("undone"),
    Status.DROPPED: later("undone"),
    Status.SKIPPED: later("skipped"),
}
_FILES_NAMED = 3
_CONVERTED_LINES = 5
_SHORT_DIFF_CELLS = 300


def action_name(action: str) -> str:
    return _(ACTIONS[action]) if action in ACTIONS else action.upper()


def conversions(preview: Preview) -> dict[Source, Conversion]:
    """Return how each file that the plan converts to UTF-8 is read."""
    encodings = {i.target: i.encoding for i in preview.plan.intents if isinstance(i, Convert)}
    return {
        before.source: convert(before.raw, encodings[before.source])
        for before, _after in preview.revisions
        if before.source in encodings and before.raw is not None
    }


def converted(conversion: Conversion) -> Iterator[Line]:
    """Name the encoding, and show the first lines on which a wrong guess would be seen."""
    if conversion.is_sure:
        yield [(_("Read as {encoding}.", encoding=conversion.encoding), "dim")]
    else:
        message = _(
            "Read as {encoding}, which is a guess. Check that the text is right.",
            encoding=conversion.encoding,
        )
        yield [(message, "warn")]
    lines = (line for line in mask(conversion.text).split("\n") if not line.isascii())
    for line in islice(lines, _CONVERTED_LINES):
        yield [("  ", ""), (excerpt_at(line, re.findall(r"[^\x00-\x7f]", line)[:1], 100), "")]


def diff(preview: Preview) -> list[Line]:
    lines: list[Line] = []
    conversion_of = conversions(preview)
    masker = Masker(before for before, _after in preview.revisions)
    for (before, after), patch in zip(preview.revisions, preview.patches, strict=True):
        note = _file_note(before, after)
        lines.append(joined([[(after.source.name, "title")], [(note, "warn")] if note else []]))
        if before.source in conversion_of:
            lines += converted(conversion_of[before.source])
        lines += limited(hunks(patch.splices, split_lines(before.text), masker.mask))
    return lines


def _file_note(before: Document, after: Document) -> str:
    if not before.exists:
        return _("new file")
    if not after.exists:
        return _("deleted")
    if before.codec != after.codec:
        return _("saved as {encoding}", encoding=after.codec.name.upper())
    return ""


def movement(preview: Preview, figure: Callable[[str], str]) -> Iterator[Line]:
    """Yield each meter that the change moves, with its figures before and after."""
    moved = [(was, now) for was, now in preview.meters if _level(was) != _level(now)]
    told = {now.agent for _was, now in moved if not now.on_demand}
    if not preview.after.connected:
        told.add(TREE)  # No agent pays for what memdeck's own store would add.
    for was, now in preview.meters:
        before, after = _paid_for(preview.before, was), _paid_for(preview.after, now)
        tokens = f"{figure(before)} → {figure(after)}"
        if _level(was) == _level(now) and not now.on_demand:
            # The change is far from this limit, so only its cost is told, once for each agent.
            if now.agent not in told:
                told.add(now.agent)
                title = preview.after.loads[now.agent].title
                yield [(title, "strong"), (f"  {tokens}", ""), (_(" tok"), "dim")]
            continue
        left_out = _("left out {before} → {after}", before=was.left_out, after=now.left_out)
        figures = [
            [(f"{was.used:,} → {meters.figure(now)}", ""), (f" {unit_name(now.unit)}", "dim")],
            [(tokens, ""), (_(" tok"), "dim")],
            [(left_out, "bad" if now.left_out else "good")] if was.left_out or now.left_out else [],
        ]
        label = now.covers[0].source.path.name if now.on_demand else preview.after.label(now)
        yield [(label, "strong"), ("  ", ""), *meters.meter_bar(now, 12)]
        yield [("  ", ""), *joined(figures)]


def _level(meter: Meter) -> tuple[int, int, int]:
    return meter.used, meter.wanted, meter.left_out


def _paid_for(view: View, meter: Meter) -> str:
    """Return the text whose tokens stand beside a meter: all that its agent is sent, as a rule."""
    load = view.loads.get(meter.agent)
    return load.full if load and not meter.on_demand else meter.text


def shifts(preview: Preview, most: int | None = None) -> Iterator[Line]:
    """Yield what the change pushes out of the prompt or lets back in, and its warnings."""
    yield from ([("! ", "warn"), (mask(warning), "warn")] for warning in preview.warnings)
    if out := preview.pushed_out:
        title = ngettext(
            "{n} entry will not load whole:", "{n} entries will not load whole:", len(out)
        )
        yield [(title, "bad")]
        yield from _shifted(preview.after, out, most)
    if back := preview.let_in:
        yield [(ngettext("{n} entry gets back in:", "{n} entries get back in:", len(back)), "good")]
        yield from _shifted(preview.after, back, most)


def receivers(preview: Preview) -> Iterator[Line]:
    """Say which agents will be given the new text."""
    after = preview.after
    only_points = preview.plan.action == Action.FIT  # All that it adds to a prompt is pointers.
    reached: dict[tuple[Source, Fate], dict[str, None]] = {}
    for entry in preview.added:
        for agent, (fate, _reason) in after.readers(entry).items():
            if (fate.is_received and not only_points) or fate is Fate.ON_DEMAND:
                names = after.connected if agent == TREE else [agent]
                reached.setdefault((entry.source, fate), {}).update(dict.fromkeys(names))
    # Files that reach the same agents in the same way share a line.
    alike = {(fate, *agents): (source, fate, agents) for (source, fate), agents in reached.items()}
    for source, fate, agents in alike.values():
        titles = ", ".join(REGISTRY[name].title for name in agents)
        which = f"({source.path.name})" if len(alike) > 1 else ""
        if not agents:
            warning = _("No agent reads {file} until you run `memdeck connect`.", file=source.name)
            yield [(warning, "warn")]
        elif fate is Fate.ON_DEMAND:
            said = _("The new text is read on demand by {agents}.", agents=titles)
            yield [(sentences(said, which), "dim")]
        else:
            said = _("The new text is sent to {agents}.", agents=titles)
            yield [(sentences(said, which), "dim")]


def consequences(preview: Preview, deck: Deck, *, exact: bool = False) -> list[Line]:
    """Return a change's diff and its effects. A long diff goes last, so as not to hide them.

    With `exact`, it waits for every count of tokens. Otherwise a slow count is estimated.
    """

    def figure(text: str) -> str:
        return f"{deck.tokenizer.count(text):,}" if exact else deck.tokenizer.figure(text)

    effects = [
        *movement(preview, figure),
        *skills.changes(preview, figure),
        *receivers(preview),
        *shifts(preview, MOST_LINES),
    ]
    changed = diff(preview)
    if sum(map(width, changed)) <= _SHORT_DIFF_CELLS:
        return [*changed, [], *effects]
    return [*effects, [], *changed]


def erased(remnants: Sequence[Remnant]) -> Iterator[Line]:
    if remnants:
        yield [
            (
                ngettext("{n} copy is erased too:", "{n} copies are erased too:", len(remnants)),
                "bad",
            )
        ]
    for remnant in remnants:
        yield [("  - ", "removed"), (excerpt(remnant.text, 70), ""), (f"  {remnant.place}", "dim")]


def outcome(preview: Preview, deck: Deck) -> str:
    """Say what was done. After an undo or a redo, name the change that it concerned."""
    plan, names = preview.plan, [after.source.name for _before, after in preview.revisions]
    if not names:
        return _("Nothing to change.")
    is_many = len(names) > _FILES_NAMED
    files = ngettext("{n} file", "{n} files", len(names)) if is_many else ", ".join(names)
    action, done = action_name(plan.action), _("Wrote {files}.", files=files)
    if plan.settles and (change := deck.activity.change(plan.settles)):
        done = _(
            "{action} · {summary} ({files}).",
            action=action_name(change.action),
            summary=summary(change),
            files=files,
        )
    return _("{action}: {outcome}", action=action, outcome=done)


def recorded(change: Change, deck: Deck) -> Iterator[Line]:
    for patch in change.patches:
        yield [(deck.files.name_of(Path(patch.path)), "title")]
        yield from limited(hunks(patch.splices)) if patch.splices else map(part, patch.parts())


def author(change: Change) -> str:
    agent, _space, chat = change.by.partition(" ")
    name = REGISTRY[agent].title if agent in REGISTRY else agent
    if name:
        return f"{name} {chat[:8]}".strip()
    return _("outside") if change.is_from_outside else change.actor


def part(patch: Patch) -> Line:
    """Return one added, removed or replaced entry of a change, with its sign."""
    old, new = patch.old.entries, patch.new.entries
    text = excerpt((new or old)[0].removeprefix("- "), 200)
    if not new:
        return [("- ", "removed"), (text, "")]
    return [("± " if old else "+ ", "added"), (text, "")]


def summary(change: Change) -> str:
    if change.action in (Action.CHECKOUT, Action.SWITCH):
        return ngettext("{n} file", "{n} files", len(change.patches))
    if _is_deletion(change):
        return _("deleted")
    added = [raw for patch in change.patches for raw in patch.new.entries]
    removed = [raw for patch in change.patches for raw in patch.old.entries]
    texts = added or removed
    first = excerpt(texts[0].partition(" <!--")[0].removeprefix("- ")) if texts else ""
    had, has = (
        Counter(line for raw in raws for line in raw.split("\n")) for raws in (removed, added)
    )
    lost, gained = (had - has).total(), (has - had).total()
    if lost > 1 and (change.is_from_outside or 0 < gained < lost):
        # A rewrite is told by what it removed. That goes first, since a row may be cut short.
        counts = ngettext(
            "{n} line removed, {added} added",
            "{n} lines removed, {added} added",
            lost,
            added=gained,
        )
        return f"{counts} · {first}"
    return f"{first} (+{len(texts) - 1})" if len(texts) > 1 else first


def line_counts(change: Change) -> Line:
    """Return how many lines a change added and removed, without the blank ones."""
    splices = [splice for patch in change.patches for splice in patch.splices]
    added = sum(1 for splice in splices for line in splice.new if line.strip())
    removed = sum(1 for splice in splices for line in splice.old if line.strip())
    came: Line = [(f"+{added:,}", "good")] if added else []
    went: Line = [(f"-{removed:,}", "bad")] if removed else []
    return joined([came, went], " ")


def _is_deletion(change: Change) -> bool:
    return change.is_from_outside and change.patches[0].new.checksum is None


def _file_of(change: Change) -> str:
    is_one = change.action == Action.CHANGE
    return Path(change.patches[0].path).name if is_one else ""


def history_row(change: Change, *, is_reverted: bool = False) -> Line:
    status = _STATUSES.get(Status.UNDONE if is_reverted else change.status)
    parts = [_file_of(change), summary(change)]
    if _is_deletion(change):
        parts.reverse()  # A narrow row would cut off the word that matters.
    return [
        (f"{change.id:>3} ", "dim"),
        (time.strftime("%m-%d %H:%M ", time.localtime(change.at)), "dim"),
        (
            "" if change.is_from_outside else f"{action_name(change.action)} ",
            "dim" if status else "strong",
        ),
        ("" if change.is_persons else f"[{author(change)}] ", "accent"),
        (f"({_(status)}) " if status else "", "warn"),
        ("· ", "faint"),
        (": ".join(filter(None, parts)), "dim" if status else ""),
    ]


def _shifted(view: View, found: list[Shift], most: int | None) -> Iterator[Line]:
    """Yield a line for each of the first entries. The last line counts those that are not shown."""
    shown = found[:most]
    for number, (entry, _before, verdict, _is_new) in enumerate(shown, 1):
        symbol, role = entries.glyph(entry, verdict)
        needs_reason = verdict.reason and verdict.fate is not Fate.LEFT_OUT
        reason = f" ({verdict.reason})" if needs_reason else ""
        length, more = 70, ""
        if number == len(shown) < len(found):
            length, more = 45, "  " + _("(and {count} more)", count=f"{len(found) - number:,}")
        text = excerpt(view.masked(entry), length)
        yield [(f"  {symbol}", role), (text, ""), (reason, "dim"), (more, "dim")]
