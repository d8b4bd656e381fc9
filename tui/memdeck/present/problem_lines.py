"""Problems, with their evidence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memdeck.base.i18n import _, later
from memdeck.checks.problem import ProblemKind
from memdeck.present import diffs
from memdeck.present.lines import Line
from memdeck.text.display import excerpt, excerpt_at
from memdeck.text.secrets import mask

if TYPE_CHECKING:
    from memdeck.checks.problem import Problem
    from memdeck.project.view import View

_PROBLEMS = {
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


def problem_kind(kind: ProblemKind) -> tuple[str, str]:
    name, role = _PROBLEMS[kind]
    return _(name), role


def saving(problem: Problem) -> Line:
    return [(_("saves {count} chars", count=f"{problem.saves:,}"), "good")] if problem.saves else []


def evidence(view: View, problem: Problem, most: int, length: int) -> Iterator[Line]:
    for number, entry in enumerate(problem.entries[:most], 1):
        text = excerpt_at(view.masked(entry), problem.matched, length)
        yield [
            (f"  #{number} ", "key"),
            *highlighted(text, problem.matched),
            (f"  {entry.place} [{entry.id}]", "dim"),
        ]
    if (more := len(problem.entries) - most) > 0:
        yield [(_("  … and {count} more", count=f"{more:,}"), "dim")]
    for proof in problem.proofs:
        yield [("  ≠ ", "key"), (excerpt(proof, 2 * length), "dim")]


def highlighted(text: str, parts: Sequence[str]) -> Line:
    """Return the text with these parts marked."""
    wanted = sorted(filter(None, parts), key=len, reverse=True)[:50]
    pieces = re.split(f"({'|'.join(map(re.escape, wanted))})", text) if wanted else [text]
    # The split puts the matches at the odd places.
    return [(piece, "warn" if at % 2 else "") for at, piece in enumerate(pieces) if piece]


def differences(one: str, other: str) -> tuple[Line, Line]:
    """Return both texts, each with the words marked that the other lacks."""
    one, other = mask(one), mask(other)
    ours, theirs = diffs.compared(one[: diffs.COMPARED_CHARS], other[: diffs.COMPARED_CHARS])
    left = [(text, "" if is_shared else "added") for text, is_shared in ours]
    right = [(text, "" if is_shared else "removed") for text, is_shared in theirs]
    notice = _("Only the first {count} characters are compared.", count=f"{diffs.COMPARED_CHARS:,}")
    for line, text in ((left, one), (right, other)):
        if len(text) > diffs.COMPARED_CHARS:
            line.append((f"… {notice}", "dim"))
    return left, right
