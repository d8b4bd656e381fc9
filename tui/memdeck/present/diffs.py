"""Drawing a diff: the lines that go and come, with secrets masked and the changed words marked."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from memdeck.base.i18n import _
from memdeck.present.lines import Line, crop
from memdeck.store.splices import Splice
from memdeck.text.secrets import MASK, find_secrets, mask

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


class Run(NamedTuple):
    """Some consecutive words of one of two texts that are compared."""

    text: str
    is_shared: bool
    """Whether the other text has them too."""


def hunks(
    splices: Sequence[Splice], context: Sequence[str] = (), mask_line: Callable[[str], str] = mask
) -> Iterator[Line]:
    """Draw a diff. `context` holds the old file's lines, if they are known.

    `mask_line` may know of secrets that the lines near a change do not reveal.
    """
    lines_shown = 0
    secret_numbers: dict[str, int] = {}
    for splice in splices:
        start, end = splice.old_at, splice.old_at + len(splice.old)
        lines_above = context[max(0, start - _SECRET_LINES) : start]
        lines_below = context[end : end + _SECRET_LINES]
        above, old, below = _masked(
            [lines_above, splice.old, lines_below], secret_numbers, mask_line
        )
        _above, new, _below = _masked(
            [lines_above, splice.new, lines_below], secret_numbers, mask_line
        )
        continues_last_hunk = lines_shown > 0 and start <= lines_shown
        if not continues_last_hunk:
            yield [("  ", ""), (_("line {line}", line=start + 1), "faint")]
            yield from _context(above[-1:])
        if _first_line_only_changes_its_end(splice):
            old, new = old[1:], new[1:]
        yield from _changed_lines(old, new)
        yield from _context(below[:1])
        lines_shown = end + 1


def limited(lines: Iterator[Line]) -> list[Line]:
    """Return the first lines, and say so if there are more."""
    shown = list(islice(lines, MOST_LINES))
    if next(lines, None) is not None:
        shown.append([(_("… and more"), "dim")])
    return shown


def compared(one: str, other: str) -> tuple[list[Run], list[Run]]:
    """Split two texts into the runs of words that they share, and those that they do not."""
    words, other_words = _WORD.findall(one), _WORD.findall(other)
    # A word at the end of a text lacks its space, and is still the same word.
    bare = [word.rstrip(" ") for word in words]
    other_bare = [word.rstrip(" ") for word in other_words]
    runs, other_runs = [], []
    matcher = SequenceMatcher(None, bare, other_bare, autojunk=False)
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        is_shared = tag == "equal"
        runs.append(Run("".join(words[start:end]), is_shared))
        other_runs.append(Run("".join(other_words[other_start:other_end]), is_shared))
    return runs, other_runs


def _first_line_only_changes_its_end(splice: Splice) -> bool:
    """Tell whether a splice starts at a file's last line, only to add or drop its line end."""
    if not splice.old or not splice.new:
        return False
    return splice.old[0].rstrip("\r\n") == splice.new[0].rstrip("\r\n")


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    old_text = "\n".join(_without_signs(line) for line in old)
    new_text = "\n".join(_without_signs(line) for line in new)
    old_runs, new_runs = _compared_if_alike(old_text, new_text)
    if old:
        yield from (_signed("- ", "removed", line) for line in _by_line(old_runs))
    if new:
        yield from (_signed("+ ", "added", line) for line in _by_line(new_runs))


def _compared_if_alike(old: str, new: str) -> tuple[list[Run], list[Run]]:
    """Compare two texts by word. If that would not help, each is one run with nothing to mark."""
    shorter, longer = sorted([len(old), len(new)])
    if shorter > 0 and longer <= COMPARED_CHARS:
        old_runs, new_runs = compared(old, new)
        shared_chars = sum(len(run.text) for run in old_runs if run.is_shared)
        if shared_chars >= _LEAST_LIKENESS * shorter:
            return old_runs, new_runs
    return [Run(old, is_shared=True)], [Run(new, is_shared=True)]


def _by_line(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """Split a text's runs at its line ends, and yield those of each line."""
    line: list[Run] = []
    for run in runs:
        first, *rest = run.text.split("\n")
        line.append(Run(first, run.is_shared))
        for piece in rest:
            yield line
            line = [Run(piece, run.is_shared)]
    yield line


def _signed(sign: str, role: str, runs: Sequence[Run]) -> Line:
    """Draw one line of a diff. If it shares no word with the other side, none is marked."""
    shares_a_word = any(run.is_shared and run.text.strip("• ") for run in runs)
    changed_role = f"{role} words" if shares_a_word else role
    spans = [(run.text, role if run.is_shared else changed_role) for run in runs]
    return [(sign, role), *spans]


def _without_signs(line: str) -> str:
    """Redraw a Markdown bullet or rule, which would look like a second sign after the diff's."""
    is_rule = line.startswith("---") and not line.strip("-")
    if is_rule:
        return "─" * len(line)
    return _BULLET.sub(r"\1•", line)


def _context(lines: Sequence[str]) -> Iterator[Line]:
    """Draw the unchanged lines beside a change, apart from blank ones."""
    for line in lines:
        if line.strip():
            yield crop([("  ", ""), (_without_signs(line.rstrip()), "dim")], _CONTEXT_CELLS)


def _masked(
    groups: Sequence[Sequence[str]], secret_numbers: dict[str, int], mask_line: Callable[[str], str]
) -> list[list[str]]:
    """Mask consecutive groups of lines as one text, since a secret can span several lines."""
    groups = [group[: MOST_LINES + _SECRET_LINES] for group in groups]
    text = "\n".join(_shortened(line.rstrip("\r\n")) for group in groups for line in group)
    lines = iter(_with_numbered_masks(text, secret_numbers).split("\n"))
    return [[mask_line(line) for line in islice(lines, len(group))] for group in groups]


def _with_numbered_masks(text: str, secret_numbers: dict[str, int]) -> str:
    """Mask a text's secrets, and keep its number of lines.

    `secret_numbers` numbers the values of one diff. Each mask after the first shows its value's
    number, so that the person can tell which of two secrets goes.
    """
    pieces, copied_to = [], 0
    for secret in find_secrets(text):
        value = text[secret.start : secret.end]
        number = secret_numbers.setdefault(value, len(secret_numbers) + 1)
        label = f" (#{number})" if number > 1 else ""
        line_ends = "\n" * value.count("\n")
        pieces += [text[copied_to : secret.start], MASK, label, line_ends]
        copied_to = secret.end
    return "".join(pieces) + text[copied_to:]


def _shortened(line: str) -> str:
    return line if len(line) <= _LINE_CHARS else line[:_LINE_CHARS] + " …"
