"""The problems that stored corrections become."""

from collections.abc import Iterator, Sequence
from functools import partial

from memdeck.base.i18n import _, sentences
from memdeck.checks.problem import Problem, ProblemKind, archiving, forgetting, rewriting
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.review.corrections import WRONG_ENTRIES, Correction, corrected
from memdeck.store.document import Entry


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    """Report what a model found earlier, in the entries that have not changed since."""
    kept = workspace.state.all(WRONG_ENTRIES)
    texts = {wrong.text for wrong in kept.values()}
    for entry in view.entries if kept else ():
        if entry.text in texts and (wrong := kept.get(entry.id)):
            yield _problem(workspace, entry, wrong.corrections)


def _problem(workspace: Workspace, entry: Entry, corrections: Sequence[Correction]) -> Problem:
    fixes = [archiving(workspace, entry), forgetting(entry)]
    is_worth_keeping = all(correction.new is not None for correction in corrections)
    if is_worth_keeping and corrected(corrections, entry.text):
        fixes.insert(0, rewriting(_("Correct it"), [entry], partial(corrected, corrections)))
    proofs = (str(proof) for correction in corrections for proof in correction.proofs)
    return Problem(
        ProblemKind.WRONG,
        sentences(*dict.fromkeys(correction.why for correction in corrections)),
        (entry,),
        tuple(fixes),
        matched=tuple(correction.old for correction in corrections),
        proofs=tuple(dict.fromkeys(proofs)),
    )
