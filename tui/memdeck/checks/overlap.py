"""Entries that repeat, resemble or contradict each other, where one model receives both."""

from collections.abc import Iterator, Sequence

from memdeck.base.i18n import _
from memdeck.checks.problem import Fix, Problem, ProblemKind, cost, forgetting
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Role, Scope
from memdeck.text.similarity import Relation, related_pairs

Pair = tuple[Entry, Entry, Relation]

_LARGEST_GROUP = 8


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    pairs = [pair for entries in _audiences(workspace, view) for pair in related(entries)]
    repeats = [pair for pair in pairs if pair[2] is Relation.SAME]
    for group in _groups(repeats, most=None):
        yield _problem(
            ProblemKind.DUPLICATE, _("The same entry, {count} times.", count=len(group)), group
        )

    copies = {later for _earlier, later, _relation in repeats}
    pairs = [pair for pair in pairs if pair[0] not in copies and pair[1] not in copies]
    alike = _groups(
        [p for p in pairs if p[2] not in (Relation.DUPLICATE, Relation.CONFLICT)], _LARGEST_GROUP
    )
    home = {entry: number for number, group in enumerate(alike) for entry in group}
    for group in alike:
        yield _problem(
            ProblemKind.SIMILAR, _("{count} entries say much the same.", count=len(group)), group
        )
    for earlier, later, relation in pairs:
        if relation is Relation.DUPLICATE:
            yield _problem(
                ProblemKind.DUPLICATE, _("The same thing in other words."), [earlier, later]
            )
    opposed = [
        (earlier, later, relation)
        for earlier, later, relation in pairs
        if relation is Relation.CONFLICT and home.get(earlier, -1) != home.get(later, -2)
    ]
    for group in _groups(opposed, _LARGEST_GROUP):
        yield _problem(ProblemKind.CONFLICT, _("These may contradict each other."), group)


def related(entries: Sequence[Entry]) -> Iterator[Pair]:
    for first, second, relation in related_pairs([entry.text for entry in entries]):
        one, other = entries[first], entries[second]
        # An index line is meant to echo the file that it points to.
        points = one.source != other.source and (
            other.source.path.name in one.text or one.source.path.name in other.text
        )
        if not points and not (one.source.is_instructions and other.source.is_instructions):
            yield one, other, relation


def keep_first(entry: Entry) -> tuple[bool, bool, bool]:
    """Sorts the copy that is best kept to the front."""
    return (
        not entry.source.is_instructions,
        not entry.marks.pinned,
        entry.source.scope is not Scope.GLOBAL,
    )


def _audiences(workspace: Workspace, view: View) -> Iterator[list[Entry]]:
    """The entries that each model can receive together."""
    tree = view.snapshot.lasting(workspace.memories.name)
    for agent in workspace.agents:
        shares = tree if agent in workspace.connected else []
        if agent is workspace.memories and workspace.connected:
            continue
        if entries := view.snapshot.lasting(agent.name) + shares:
            yield [*_instructions(view, agent.name), *entries]
    for document in view.snapshot:
        if document.source.scope is Scope.SESSION:
            yield list(document.entries)


def _instructions(view: View, agent: str) -> list[Entry]:
    documents = view.snapshot.of(agent, Role.INSTRUCTIONS) if agent in view.loads else []
    own = (d for d in documents if d.source.is_instructions and not d.outside)
    return [e for d in own for e, verdict in view.judged(d, agent) if verdict.fate.is_received]


def _groups(pairs: Sequence[Pair], most: int | None) -> list[list[Entry]]:
    """Connected entries. Past `most` a group stops growing, or chance links would join them all."""
    home: dict[Entry, list[Entry]] = {}
    for one, other, _relation in pairs:
        ours, theirs = home.setdefault(one, [one]), home.setdefault(other, [other])
        if ours is not theirs and (most is None or len(ours) + len(theirs) <= most):
            ours += theirs
            home.update(dict.fromkeys(theirs, ours))
    groups = {id(group): group for group in home.values() if len(group) > 1}
    return [sorted(group, key=lambda e: (e.source.name, e.line)) for group in groups.values()]


def _problem(kind: ProblemKind, message: str, group: list[Entry]) -> Problem:
    # Of two that differ, the later is the likelier to be current.
    group = sorted(group if kind is ProblemKind.DUPLICATE else group[::-1], key=keep_first)
    fixes: list[Fix] = []
    for number, kept in enumerate(group[:_LARGEST_GROUP], 1):
        dropped = [entry for entry in group if entry != kept and not entry.source.is_instructions]
        if dropped:
            fixes.append(forgetting(*dropped, label=_("Keep only #{number}", number=number)))
    return Problem(kind, message, tuple(group), tuple(fixes), cost(*group[1:]))
