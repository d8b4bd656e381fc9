"""Drawing a diff: the lines that go and come, with secrets masked and the changed words marked."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from memdeck.base.i18n import _
from memdeck.present.lines import Line, crop
from memdeck.store.splices import Splice
from memdeck.text.secrets import MASK, find_secrets, mask

Runs = list[tuple[str, bool]]
"""Runs of words, each with whether the other text has it too."""

MOST_LINES = 400
COMPARED_CHARS = 3000
"""Comparing words takes quadratic time, so longer texts are not compared."""

_LINE_CHARS = 20_000
_SECRET_LINES = 60
"""Enough for a private key of 4,096 bits."""
_CONTEXT_CELLS = 44
"""A line beside a change only shows where that is, so it must not wrap in the narrowest box."""
_LEAST_LIKENESS = 0.4
"""Texts that are less alike are different texts, and marking their words would not help."""
_WORD = re.compile(r"[a-zA-Z\d_]+ ?|.", re.DOTALL)
_BULLET = re.compile(r"^(\s*)[-+](?= |$)")


def hunks(splices: Sequence[Splice], context: Sequence[str] = ()) -> Iterator[Line]:
    """Draw a diff. `context` holds the old file's lines, if they are known."""
    shown = 0
    secrets: dict[str, int] = {}
    for splice in splices:
        end = splice.old_at + len(splice.old)
        lines_above = context[max(0, splice.old_at - _SECRET_LINES) : splice.old_at]
        lines_below = context[end : end + _SECRET_LINES]
        above, old, below = _masked([lines_above, splice.old, lines_below], secrets)
        new = _masked([lines_above, splice.new, lines_below], secrets)[1]
        if splice.old_at > shown or not shown:
            yield [("  ", ""), (_("line {line}", line=splice.old_at + 1), "faint")]
            yield from _context(above[-1:])
        if old and new and splice.old[0].rstrip("\r\n") == splice.new[0].rstrip("\r\n"):
            old, new = old[1:], new[1:]  # A last line only gained or lost its line end.
        yield from _changed_lines(old, new)
        yield from _context(below[:1])
        shown = end + 1


def limited(lines: Iterator[Line]) -> list[Line]:
    """Return the first lines, and say so if there are more."""
    shown = list(islice(lines, MOST_LINES))
    return [*shown, [(_("… and more"), "dim")]] if next(lines, None) else shown


def compared(one: str, other: str) -> tuple[Runs, Runs]:
    """Split two texts into the runs of words that they share, and those that they do not."""
    ours, theirs = _WORD.findall(one), _WORD.findall(other)
    # A word at the end of a text lacks its space, and is still the same word.
    keys = [[word.rstrip(" ") for word in words] for words in (ours, theirs)]
    left, right = [], []
    matcher = SequenceMatcher(None, keys[0], keys[1], autojunk=False)
    for tag, our_start, our_end, their_start, their_end in matcher.get_opcodes():
        left.append(("".join(ours[our_start:our_end]), tag == "equal"))
        right.append(("".join(theirs[their_start:their_end]), tag == "equal"))
    return left, right


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    old_text, new_text = ("\n".join(map(_without_signs, lines)) for lines in (old, new))
    old_runs, new_runs = [(old_text, True)], [(new_text, True)]
    shorter, longer = sorted([len(old_text), len(new_text)])
    if shorter and longer <= COMPARED_CHARS:
        left, right = compared(old_text, new_text)
        if sum(len(text) for text, is_shared in left if is_shared) >= _LEAST_LIKENESS * shorter:
            old_runs, new_runs = left, right
    if old:
        yield from (_signed("- ", "removed", line) for line in _by_line(old_runs))
    if new:
        yield from (_signed("+ ", "added", line) for line in _by_line(new_runs))


def _by_line(runs: Runs) -> Iterator[Runs]:
    line: Runs = []
    for text, is_shared in runs:
        first, *rest = text.split("\n")
        line.append((first, is_shared))
        for piece in rest:
            yield line
            line = [(piece, is_shared)]
    yield line


def _signed(sign: str, role: str, runs: Runs) -> Line:
    """Draw one line of a diff. If it shares no word with the other side, none is marked."""
    shares_a_word = any(is_shared and text.strip("• ") for text, is_shared in runs)
    marked = f"{role} words" if shares_a_word else role
    return [(sign, role), *((text, role if is_shared else marked) for text, is_shared in runs)]


def _without_signs(line: str) -> str:
    """Redraw a Markdown bullet or rule, which would look like a second sign after the diff's."""
    if len(line) >= len("---") and not line.strip("-"):
        return "─" * len(line)
    return _BULLET.sub(r"\1•", line)


def _context(lines: Sequence[str]) -> Iterator[Line]:
    shown = (_without_signs(line.rstrip()) for line in lines if line.strip())
    return (crop([("  ", ""), (line, "dim")], _CONTEXT_CELLS) for line in shown)


def _masked(runs: Sequence[Sequence[str]], secrets: dict[str, int]) -> list[list[str]]:
    """Mask consecutive runs of lines as one text, since a secret can span several lines.

    `secrets` numbers the values of one diff. Each mask after the first shows its value's number,
    so that the person can tell which of two secrets goes.
    """
    runs = [run[: MOST_LINES + _SECRET_LINES] for run in runs]
    text = "\n".join(_shortened(line.rstrip("\r\n")) for run in runs for line in run)
    pieces, at = [], 0
    for secret in find_secrets(text):
        value = text[secret.start : secret.end]
        number = secrets.setdefault(value, len(secrets) + 1)
        label = f" (#{number})" if number > 1 else ""
        pieces += [text[at : secret.start], MASK, label, "\n" * value.count("\n")]
        at = secret.end
    lines = iter(("".join(pieces) + text[at:]).split("\n"))
    return [[mask(line) for line in islice(lines, len(run))] for run in runs]


def _shortened(line: str) -> str:
    return line if len(line) <= _LINE_CHARS else line[:_LINE_CHARS] + " …"
