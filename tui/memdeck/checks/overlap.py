"""Entries that repeat, resemble or contradict each other, where one model receives both."""

import re
from collections.abc import Iterable, Iterator, Sequence

from memdeck.base.i18n import _
from memdeck.checks.context import Fact, facts_in
from memdeck.checks.problem import Fix, Problem, ProblemKind, archiving, cost, forgetting
from memdeck.project.sharing import Links
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Entry, Role, Scope, Shape
from memdeck.text.similarity import Relation, related_pairs

Pair = tuple[Entry, Entry, Relation]

_LARGEST_GROUP = 8
_PASSAGE_CHARS = 150
_INDEX_LINE = re.compile(r"\W*\[[^\n]{1,200}?\]\(")
_CODE = re.compile("`([^`]+)`")


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    shared = {entry for _link, copies in Links(workspace).copies() for entry in copies.values()}
    pairs = [
        pair
        for entries in audiences(workspace, view)
        for pair in related(view, entries)
        if not shared.issuperset(pair[:2])
    ]
    repeats: dict[Entry, list[Entry]] = {}
    for first, later, relation in pairs:
        if relation is Relation.SAME and later not in repeats.setdefault(first, [first]):
            repeats[first].append(later)
    for group in repeats.values():
        message = _("The same entry, {count} times.", count=len(group))
        yield _problem(workspace, ProblemKind.DUPLICATE, message, group, is_exact=True)

    copies = {later for group in repeats.values() for later in group[1:]}
    pairs = [pair for pair in pairs if copies.isdisjoint(pair[:2])]
    for group in _groups(p for p in pairs if p[2] is Relation.DUPLICATE):
        yield _problem(workspace, ProblemKind.DUPLICATE, _("The same thing in other words."), group)
    for group in _groups(p for p in pairs if p[2] is Relation.CONFLICT):
        yield _problem(
            workspace, ProblemKind.CONFLICT, _("These may contradict each other."), group
        )
    for group in _groups(p for p in pairs if p[2] not in (Relation.DUPLICATE, Relation.CONFLICT)):
        message = _("{count} entries say much the same.", count=len(group))
        yield _problem(workspace, ProblemKind.SIMILAR, message, group)


def related(view: View, entries: Sequence[Entry]) -> Iterator[Pair]:
    documents = dict.fromkeys(view.snapshot[entry.source] for entry in entries)
    placed = {fact.entry: fact for document in documents for fact in facts_in(document)}
    facts = [placed[entry] for entry in entries if entry in placed]
    for first, second, relation in related_pairs([fact.entry.text for fact in facts]):
        if _is_one_matter(facts[first], facts[second], relation):
            yield facts[first].entry, facts[second].entry, relation


def _is_one_matter(first: Fact, second: Fact, relation: Relation) -> bool:
    one, other = first.entry, second.entry
    roles = {one.source.role, other.source.role}
    is_repeat = relation in (Relation.SAME, Relation.DUPLICATE)
    if roles == {Role.INSTRUCTIONS}:
        return False
    # The team needs its copy, and the person's other projects need theirs.
    if relation is not Relation.CONFLICT and _is_team_and_global(one, other):
        return False
    # What always loads is meant to echo the detail that is read on demand.
    if (
        Role.TOPIC in roles
        and len(roles) > 1
        and not is_repeat
        and relation is not Relation.CONFLICT
    ):
        return False
    if one.source != other.source and (
        other.source.path.name in one.text or one.source.path.name in other.text
    ):
        return False
    is_index_line = any(_INDEX_LINE.match(entry.text) for entry in (one, other))
    # Documents echo themselves on purpose. Only a passage copied between two is clutter.
    is_echo = one.source == other.source or min(len(one.text), len(other.text)) < _PASSAGE_CHARS
    if (
        relation is Relation.SIMILAR
        and roles == {Role.TOPIC}
        and is_echo
        and (one.heading or other.heading or first.label or one.shape is not Shape.ITEM)
    ):
        return False
    if not is_repeat and (is_index_line or Shape.FENCE in (one.shape, other.shape)):
        return False
    if one.source == other.source and first.context == second.context:
        # The items of one list in a document are parallel on purpose.
        is_list = (
            roles == {Role.TOPIC} and any(first.context) and one.shape is other.shape is Shape.ITEM
        )
        return is_repeat or not (is_list or _name_other_things(one, other, relation))
    if (
        is_repeat
        and not (first.label or second.label)
        and "" in (one.heading, other.heading)
        and Role.TOPIC not in roles
    ):
        return not (one.text.startswith("**") and one.source == other.source)
    return (
        first.stands_alone and second.stands_alone and not _name_other_things(one, other, relation)
    )


def _is_team_and_global(*entries: Entry) -> bool:
    others = [entry for entry in entries if entry.source.scope is not Scope.GLOBAL]
    return len(others) < len(entries) and any(entry.source.is_instructions for entry in others)


def _name_other_things(one: Entry, other: Entry, relation: Relation) -> bool:
    ours, theirs = (set(_CODE.findall(entry.text)) for entry in (one, other))
    return relation is Relation.SIMILAR and bool(ours and theirs and ours.isdisjoint(theirs))


def keep_first(entry: Entry) -> tuple[bool, bool, bool, bool]:
    """Sorts the copy that is best kept to the front."""
    return (
        not entry.source.is_instructions,
        not entry.marks.pinned,
        entry.source.scope is not Scope.GLOBAL,
        entry.source.role is Role.TOPIC,
    )


def audiences(workspace: Workspace, view: View) -> Iterator[list[Entry]]:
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


def _groups(pairs: Iterable[Pair]) -> list[list[Entry]]:
    """An entry joins a group only if it is paired with every member, so that nothing chains."""
    linked: set[frozenset[Entry]] = set()
    home: dict[Entry, list[Entry]] = {}
    groups = []
    listed = [(one, other) for one, other, _relation in pairs]
    linked.update(map(frozenset, listed))
    for one, other in listed:
        if one not in home and other not in home:
            groups.append(home.setdefault(one, [one]))
        for member, new in ((one, other), (other, one)):
            group = home.get(member, [])
            fits = 0 < len(group) < _LARGEST_GROUP and new not in home
            if fits and all(frozenset((new, each)) in linked for each in group):
                group.append(new)
                home[new] = group
    return groups


def _problem(
    workspace: Workspace,
    kind: ProblemKind,
    message: str,
    group: list[Entry],
    *,
    is_exact: bool = False,
) -> Problem:
    group = sorted(group, key=lambda entry: (entry.source.name, entry.line))
    if kind is ProblemKind.CONFLICT:
        group.reverse()  # The later is the likelier to be current.
    elif kind is ProblemKind.SIMILAR:
        group.sort(key=lambda entry: -len(entry.text))
    group.sort(key=keep_first)
    fixes: list[Fix] = []
    # The team's line cannot go, so any fix would take a Global entry from every other project.
    keepable = [] if _is_team_and_global(*group) else group[:_LARGEST_GROUP]
    for number, kept in enumerate(keepable, 1):
        dropped = [entry for entry in group if entry != kept and not entry.source.is_instructions]
        if dropped and is_exact:
            fixes.append(forgetting(*dropped, label=_("Keep only #{number}", number=number)))
        elif dropped:
            label = _("Keep #{number}, archive the rest", number=number)
            fixes.append(archiving(workspace, *dropped, label=label))
    return Problem(kind, message, tuple(group), tuple(fixes), cost(*group[1:]))
