"""Drawing a problem: the name of its kind, what its fix saves, and its evidence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memdeck.base.i18n import _, later
from memdeck.checks.problem import ProblemKind
from memdeck.present import diffs
from memdeck.present.lines import Line, Span
from memdeck.text.display import excerpt, excerpt_at
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.checks.problem import Problem
    from memdeck.project.view import View

_MOST_HIGHLIGHTED = 50
_NAMES_AND_ROLES = {
    ProblemKind.SECRET: (later("secret"), "bad"),
    ProblemKind.SUSPICIOUS: (later("suspicious"), "bad"),
    ProblemKind.MERGE_CONFLICT: (later("merge conflict"), "bad"),
    ProblemKind.INVISIBLE: (later("invisible"), "warn"),
    ProblemKind.HOOK_ERROR: (later("hook error"), "warn"),
    ProblemKind.OVER_LIMIT: (later("over limit"), "warn"),
    ProblemKind.CONFLICT: (later("conflict"), "warn"),
    ProblemKind.DUPLICATE: (later("duplicate"), "accent"),
    ProblemKind.FAILING: (later("failing"), "warn"),
    ProblemKind.WRONG: (later("wrong"), "warn"),
    ProblemKind.STALE: (later("stale"), "accent"),
    ProblemKind.UNEVEN: (later("uneven"), "warn"),
    ProblemKind.DRIFT: (later("drift"), "warn"),
    ProblemKind.ORPHAN: (later("orphan"), "warn"),
    ProblemKind.OUTDATED: (later("outdated"), "accent"),
    ProblemKind.MISPLACED: (later("misplaced"), "accent"),
    ProblemKind.SIMILAR: (later("similar"), "dim"),
}


def problem_kind(kind: ProblemKind) -> Span:
    """Return the translated name of a kind, with the role that shows how serious it is."""
    name, role = _NAMES_AND_ROLES[kind]
    return _(name), role


def saving(problem: Problem) -> Line:
    """Say how many characters the fix saves, if any."""
    if not problem.saves:
        return []
    return [(_("saves {count} chars", count=f"{problem.saves:,}"), "good")]


def evidence(
    view: View, problem: Problem, most: int, length: int, *, with_ids: bool = False
) -> Iterator[Line]:
    """Yield an excerpt of about `length` characters for `most` entries, and then the proofs."""
    for number, entry in enumerate(problem.entries[:most], 1):
        text = excerpt_at(view.masked(entry), problem.matched, length)
        yield [
            (f"  #{number} ", "key"),
            *highlighted(text, problem.matched),
            (f"  {entry.place} [{entry.id}]" if with_ids else f"  {entry.place}", "dim"),
        ]
    not_shown = len(problem.entries) - most
    if not_shown > 0:
        yield [(_("  … and {count} more", count=f"{not_shown:,}"), "dim")]
    for proof in problem.proofs:
        yield [("  ≠ ", "key"), (excerpt(proof, 2 * length), "dim")]


def highlighted(text: str, parts: Sequence[str]) -> Line:
    """Return the text with these parts marked. Where two overlap, the longer is marked."""
    longest_first = sorted((part for part in parts if part), key=len, reverse=True)
    wanted = longest_first[:_MOST_HIGHLIGHTED]
    if not wanted:
        return [(text, "")]
    pattern = "|".join(re.escape(part) for part in wanted)
    pieces = re.split(f"({pattern})", text)
    return [(piece, "warn" if piece in wanted else "") for piece in pieces if piece]


def differences(one: str, other: str) -> tuple[Line, Line]:
    """Return both texts, each with the words marked that the other lacks."""
    one, other = mask(one), mask(other)
    runs, other_runs = diffs.compared(one[: diffs.COMPARED_CHARS], other[: diffs.COMPARED_CHARS])
    return _with_own_words(one, runs, "added"), _with_own_words(other, other_runs, "removed")


def _with_own_words(text: str, runs: Sequence[diffs.Run], role: str) -> Line:
    """Give `role` to the runs that only this text has, and say so if it was too long to compare."""
    line = [(run.text, "" if run.is_shared else role) for run in runs]
    if len(text) > diffs.COMPARED_CHARS:
        count = f"{diffs.COMPARED_CHARS:,}"
        notice = _("Only the first {count} characters are compared.", count=count)
        line.append((f"… {notice}", "dim"))
    return line
