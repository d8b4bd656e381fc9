"""The usual fixes of several problems, as one change."""

from collections.abc import Iterable, Mapping, Sequence

from memdeck.checks.problem import Fix, Problem
from memdeck.store.document import Entry
from memdeck.store.plan import Edit, Intent, Move, Remove, Rewrite


def together(problems: Sequence[Problem]) -> list[Intent]:
    """Join the first fix of each problem. One that clashes or does more than write is left out."""
    joined = _JoinedFixes()
    for problem in problems:
        if problem.fixes and not (problem.fixes[0].purge or problem.fixes[0].for_review):
            joined.add(problem, problem.fixes[0])
    return [*joined.by_entry.values(), *joined.others]


class _JoinedFixes:
    def __init__(self) -> None:
        self.by_entry: dict[Entry, Intent] = {}
        self.others: list[Intent] = []
        self._kept: set[Entry] = set()
        """The entries that a fix keeps in place of their repeats."""

    def add(self, problem: Problem, fix: Fix) -> None:
        changes = {i.entry: i for i in fix.intents if isinstance(i, Edit | Move | Remove)}
        leaving = {entry for entry, intent in changes.items() if not isinstance(intent, Edit)}
        staying = set(problem.entries) - leaving if problem.kind.compares_entries else set()
        if (
            self._takes_a_kept_entry(leaving, staying)
            or self._clashes_with_a_rewrite(fix, changes)
            or self._changes_an_entry_twice(fix, changes)
        ):
            return
        for entry, intent in changes.items():
            earlier = self.by_entry.get(entry)
            if fix.rewrite and isinstance(earlier, Edit):
                intent = Edit(entry, fix.rewrite(earlier.text))
            self.by_entry[entry] = intent
        self.others += (i for i in fix.intents if not isinstance(i, Edit | Move | Remove))
        self._kept |= staying

    def _takes_a_kept_entry(self, leaving: set[Entry], staying: set[Entry]) -> bool:
        has_left = any(isinstance(self.by_entry.get(entry), Move | Remove) for entry in staying)
        return has_left or not self._kept.isdisjoint(leaving)

    def _clashes_with_a_rewrite(self, fix: Fix, changed: Iterable[Entry]) -> bool:
        """Tell whether a file that is replaced whole would get another change too."""
        files = [i.seen.source for i in (*self.others, *fix.intents) if isinstance(i, Rewrite)]
        is_replaced_twice = len(set(files)) < len(files)
        return is_replaced_twice or any(e.source in files for e in (*self.by_entry, *changed))

    def _changes_an_entry_twice(self, fix: Fix, changes: Mapping[Entry, Intent]) -> bool:
        """Tell whether a fix meets an earlier change. Only a `rewrite` can follow an edit."""
        earlier = [
            self.by_entry[entry]
            for entry, intent in changes.items()
            if self.by_entry.get(entry, intent) != intent
        ]
        can_follow = fix.rewrite is not None and all(isinstance(i, Edit) for i in earlier)
        return bool(earlier) and not can_follow
