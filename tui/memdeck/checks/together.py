"""The usual fixes of several problems, as one change."""

from collections.abc import Sequence

from memdeck.checks.problem import Problem
from memdeck.store.document import Entry
from memdeck.store.plan import Edit, Intent, Move, Remove, Rewrite


def together(problems: Sequence[Problem]) -> list[Intent]:
    """A fix that clashes with an earlier one is left out, so its problem stays. So is a purge."""
    by_entry: dict[Entry, Intent] = {}
    others: list[Intent] = []
    kept: set[Entry] = set()
    for problem in (p for p in problems if p.fixes and not p.fixes[0].purge):
        fix = problem.fixes[0]
        changes = {i.entry: i for i in fix.intents if isinstance(i, Edit | Move | Remove)}
        leaving = {entry for entry, intent in changes.items() if not isinstance(intent, Edit)}
        staying = set(problem.entries) - leaving if problem.kind.compares_entries else set()
        rewritten = [i.seen.source for i in (*others, *fix.intents) if isinstance(i, Rewrite)]
        earlier = [by_entry[entry] for entry in changes if entry in by_entry]
        # Of two copies, one fix must not take the one that another keeps.
        if (
            kept & leaving
            or len(set(rewritten)) < len(rewritten)
            or any(isinstance(by_entry.get(entry), Move | Remove) for entry in staying)
            or any(entry.source in rewritten for entry in (*by_entry, *changes))
            or (earlier and not (fix.rewrite and all(isinstance(i, Edit) for i in earlier)))
        ):
            continue
        for entry, intent in changes.items():
            if fix.rewrite and isinstance(before := by_entry.get(entry), Edit):
                intent = Edit(entry, fix.rewrite(before.text))
            by_entry[entry] = intent
        others += (i for i in fix.intents if not isinstance(i, Edit | Move | Remove))
        kept |= staying
    return [*by_entry.values(), *others]
