"""Entries that repeat, resemble or contradict each other, where one model receives both."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from memdeck.base.i18n import _
from memdeck.checks.problem import Fix, Problem, ProblemKind, archiving, cost, forgetting
from memdeck.project.sharing import Links
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry, Role, Scope
from memdeck.store.links import without_targets
from memdeck.store.outline import is_lead_in, outline_of
from memdeck.text.similarity import Relation, may_deny, related_pairs
from memdeck.text.terms import terms

_LARGEST_GROUP = 8
_INDEX_LINE = re.compile(r"\W*\[[^\n]{1,200}?\]\(")
_BLANK_TO_FILL = re.compile(r"[{<\[][^\n]*[}>\]]")
_CODE = re.compile("`([^`]+)`")
_BAD_EXAMPLES = re.compile(r"(?i)\b(?:anti-?pattern|bad|wrong|mistake|pitfall)|❌|反例|错误")
_REPEATS = (Relation.SAME, Relation.DUPLICATE)


class Pair(NamedTuple):
    earlier: Entry
    later: Entry
    relation: Relation
    """How the later one stands to the earlier."""


class _Context(NamedTuple):
    """What an entry stands under. "Port 3000" means one thing under each heading."""

    headings: tuple[str, ...]
    lead_in: str
    """What introduces its list or table, such as "Before a release:"."""
    table_head: str


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    shared = {entry for _link, copies in Links(workspace).copies() for entry in copies.values()}
    pairs = [
        pair
        for entries in audiences(workspace, view)
        for pair in related(view, entries)
        if not (pair.earlier in shared and pair.later in shared)
    ]
    repeats: dict[Entry, list[Entry]] = {}
    for earlier, later, relation in pairs:
        if relation is Relation.SAME and later not in repeats.setdefault(earlier, [earlier]):
            repeats[earlier].append(later)
    for group in repeats.values():
        message = _("The same entry, {count} times.", count=len(group))
        yield _problem(workspace, ProblemKind.DUPLICATE, message, group, is_exact=True)

    repeated = {later for group in repeats.values() for later in group[1:]}
    pairs = [pair for pair in pairs if pair.earlier not in repeated and pair.later not in repeated]
    for group in _groups(pairs, Relation.DUPLICATE):
        yield _problem(workspace, ProblemKind.DUPLICATE, _("The same thing in other words."), group)
    for group in _groups(pairs, Relation.CONFLICT):
        message = _("These may contradict each other.")
        yield _problem(workspace, ProblemKind.CONFLICT, message, group)
    for group in _groups(pairs, Relation.LESS, Relation.MORE, Relation.SIMILAR):
        message = _("{count} entries share many of their words.", count=len(group))
        yield _problem(workspace, ProblemKind.SIMILAR, message, group)


def audiences(workspace: Workspace, view: View) -> Iterator[list[Entry]]:
    """Yield the entries that each model can receive together."""
    tree = view.snapshot.lasting(workspace.memories.name)
    for agent in workspace.agents:
        if agent is workspace.memories and workspace.connected:
            continue
        entries = [*_instructions(view, agent.name), *view.snapshot.lasting(agent.name)]
        if agent in workspace.connected:
            entries += tree
        if entries:
            yield entries
    for document in view.snapshot:
        if document.source.scope is Scope.SESSION:
            yield list(document.entries)


def related(view: View, entries: Sequence[Entry]) -> Iterator[Pair]:
    """Yield the pairs among these entries that are worth reporting."""
    documents = dict.fromkeys(view.snapshot[entry.source] for entry in entries)
    contexts = {entry: context for document in documents for entry, context in _contexts(document)}
    compared = [entry for entry in entries if entry in contexts]

    def may_pair(earlier: int, later: int) -> bool:
        one, other = compared[earlier], compared[later]
        if contexts[one] == contexts[other]:
            return True
        # What stands under nothing holds everywhere, so another file's section can repeat it.
        return one.source != other.source and not (any(contexts[one]) and any(contexts[other]))

    def may_oppose(rule: int, denial: int) -> bool:
        return _holds_alike(compared[rule], compared[denial], contexts)

    texts = [entry.text for entry in compared]
    for earlier, later, relation in related_pairs(texts, may_pair, may_oppose):
        pair = Pair(compared[earlier], compared[later], relation)
        if not _is_intended(pair):
            yield pair


def _holds_alike(rule: Entry, denial: Entry, contexts: Mapping[Entry, _Context]) -> bool:
    """Tell whether a rule and its denial hold in the same cases, whatever their headings.

    A lead-in sets a condition, and a heading such as "Don't" turns the rule into a denial too.
    """
    one, other = contexts[rule], contexts[denial]
    is_reversed = may_deny(rule.heading) or bool(_BAD_EXAMPLES.search(rule.heading))
    return (one.lead_in, one.table_head) == (other.lead_in, other.table_head) and not (
        is_reversed or _is_templated(rule) or _is_templated(denial)
    )


def keep_first(entry: Entry) -> tuple[bool, bool, bool, bool]:
    """Sort the copy that is best kept to the front."""
    return (
        not entry.source.is_instructions,
        not entry.marks.pinned,
        entry.source.scope is not Scope.GLOBAL,
        entry.source.role is Role.TOPIC,
    )


def _instructions(view: View, agent: str) -> list[Entry]:
    documents = view.snapshot.of(agent, Role.INSTRUCTIONS) if agent in view.loads else []
    own = (d for d in documents if d.source.is_instructions and not d.outside)
    return [e for d in own for e, verdict in view.judged(d, agent) if verdict.fate.is_received]


def _contexts(document: Document) -> Iterator[tuple[Entry, _Context]]:
    """Yield the entries that state something, which lead-ins and bare lists of links do not."""
    outline = outline_of(document)
    # A topic's title says what its entries are about, but that of an agent's main file does not.
    titles = outline.top.level if document.source.role is Role.MEMORY else 0
    for section in outline.root.walk():
        for passage in section.passages:
            lead_in = passage.lead_in.text if passage.lead_in else ""
            table_head = passage.table_head.text if passage.table_head else ""
            context = _Context(section.headings[titles:], lead_in, table_head)
            for entry in passage.members:
                if is_lead_in(entry) or entry.text.endswith((":", "：")):
                    context = context._replace(lead_in=entry.text)
                elif "]" not in entry.text or len(terms(without_targets(entry.text))) > 2:
                    yield entry, context


def _is_intended(pair: Pair) -> bool:
    """Tell whether two entries are alike for a reason, so that neither should go."""
    one, other, relation = pair
    roles = {one.source.role, other.source.role}
    if one.source != other.source and (
        other.source.path.name in one.text or one.source.path.name in other.text
    ):
        return True  # One points to the other.
    if relation not in _REPEATS and (_is_templated(one) or _is_templated(other)):
        return True
    if relation is Relation.CONFLICT:
        return False
    if roles == {Role.INSTRUCTIONS} or _is_team_and_global(one, other):
        return True
    if relation is Relation.SIMILAR and _name_different_code(one, other):
        return True
    if relation in _REPEATS or Role.TOPIC not in roles:
        return False
    # What always loads sums up what is read on demand, and a document's lists run in parallel.
    return len(roles) > 1 or (one.source == other.source and bool(one.heading))


def _name_different_code(one: Entry, other: Entry) -> bool:
    ours, theirs = (set(_CODE.findall(entry.text)) for entry in (one, other))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _is_templated(entry: Entry) -> bool:
    """Code, tables, an index's lines and a form's blanks resemble their neighbours by shape."""
    is_line_of_form = _INDEX_LINE.match(entry.text) or _BLANK_TO_FILL.fullmatch(entry.text)
    return entry.shape in (Shape.FENCE, Shape.TABLE) or bool(is_line_of_form)


def _is_team_and_global(*entries: Entry) -> bool:
    """Tell whether the team needs one copy, and the person's other projects the other."""
    others = [entry for entry in entries if entry.source.scope is not Scope.GLOBAL]
    return len(others) < len(entries) and any(entry.source.is_instructions for entry in others)


def _groups(pairs: Iterable[Pair], *relations: Relation) -> list[list[Entry]]:
    """Group the entries so related. Each is paired with every other in its group."""
    chosen = [(one, other) for one, other, relation in pairs if relation in relations]
    paired = set(map(frozenset, chosen))
    group_of: dict[Entry, list[Entry]] = {}
    groups = []
    for one, other in chosen:
        if one not in group_of and other not in group_of:
            group_of[one] = [one]
            groups.append(group_of[one])
        member, new = (one, other) if one in group_of else (other, one)
        group = group_of[member]
        has_room = new not in group_of and len(group) < _LARGEST_GROUP
        if has_room and all(frozenset((new, each)) in paired for each in group):
            group.append(new)
            group_of[new] = group
    return groups


def _problem(
    workspace: Workspace,
    kind: ProblemKind,
    message: str,
    group: list[Entry],
    *,
    is_exact: bool = False,
) -> Problem:
    """Offer to keep each entry in turn, the likeliest first."""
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
