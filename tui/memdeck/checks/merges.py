"""Files in which git left a merge unfinished."""

from collections.abc import Iterator

from memdeck.base.i18n import _
from memdeck.checks.problem import Fix, Problem, ProblemKind
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import conflicts
from memdeck.store.blocks import Shape
from memdeck.store.plan import Rewrite


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for document in view.snapshot:
        text = document.text
        found = [at for at in conflicts.markers(text) if text[at] in "<>"]
        # A fenced block may be showing what a conflict looks like.
        fences = [e for e in document.entries if e.shape is Shape.FENCE] if found else []
        found = [at for at in found if not any(e.start <= at < e.end for e in fences)]
        if not found:
            continue
        sides = {
            _("Keep both sides"): conflicts.resolved(text, "both"),
            _("Keep the upper side"): conflicts.resolved(text, "ours"),
            _("Keep the lower side"): conflicts.resolved(text, "theirs"),
        }
        fixes = tuple(
            Fix(label, (Rewrite(document, new),)) for label, new in sides.items() if new != text
        )
        line = text.count("\n", 0, found[0]) + 1
        message = _("A merge was left unfinished, from line {line}.", line=line)
        yield Problem(ProblemKind.MERGE_CONFLICT, message, fixes=fixes, source=document.source)
