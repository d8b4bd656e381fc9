"""Skills, commands and subagents: what each is called, what it costs, and what became of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from memdeck.agents.load import Fate, Listed
from memdeck.base.i18n import _, later
from memdeck.present.entries import FATES
from memdeck.present.lines import Line, cells, padded
from memdeck.project.preview import Preview
from memdeck.project.view import View
from memdeck.store.document import Document, Role
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask
from memdeck.text.tokens import Tokenizer

KINDS = {
    Role.SKILL: later("Skills"),
    Role.COMMAND: later("Commands"),
    Role.SUBAGENT: later("Subagents"),
}
_NAME_CELLS = 32


def name_of(view: View, document: Document) -> str:
    """Return the name by which the first agent that looks at a file knows it."""
    return next((item.name for item in view.listed(document).values()), document.source.name)


def sent_text(view: View, document: Document) -> str:
    """Return what a file adds to every chat of the agent that is sent the most of it."""
    return max((item.text for item in view.listed(document).values()), key=len, default="")


def table(
    view: View, items: Sequence[Listed], tokenizer: Tokenizer, *, in_full: bool
) -> Iterator[Line]:
    """List one agent's items by kind, costliest first. `in_full` adds their descriptions."""
    room = min(_NAME_CELLS, max((cells(item.name) for item in items), default=0))
    for kind, title in KINDS.items():
        costs = [(tokenizer.count(item.text), item) for item in items if item.kind is kind]
        if not costs:
            continue
        total = sum(tokens for tokens, _item in costs)
        yield [(f"  {_(title)}", "strong"), (f"  {len(costs):,} · {total:,}{_(' tok')}", "dim")]
        for tokens, item in sorted(costs, key=lambda pair: -pair[0]):
            fate, reason = item.verdict
            symbol, role, _name = FATES[fate]
            name = item.name if cells(item.name) > room else padded(item.name, room)
            note = (item.source.name, "dim") if fate is Fate.LOADED else (mask(reason), role)
            cost = (f"  {tokens:>7,}{_(' tok')} ", "dim")
            yield [cost, (f"{symbol} ", role), (f"{mask(name)}  ", ""), note]
            if in_full and item.document.source.is_listed:
                for entry in item.document.entries:
                    yield [(f"    {view.masked(entry)}", ""), (f"  [{entry.id}]", "dim")]


def servers(names: Iterable[str]) -> Iterator[Line]:
    if listed := mask(", ".join(names)):
        yield [("  ", ""), (_("MCP servers, not counted: {names}", names=listed), "dim")]


def as_json(view: View, agent: str, item: Listed, tokenizer: Tokenizer) -> dict[str, Any]:
    entry = next(iter(item.document.entries), None) if item.document.source.is_listed else None
    return {
        "agent": agent,
        "kind": item.kind.value,
        "name": mask(item.name),
        "path": str(item.source.path),
        "plugin": item.plugin or None,
        "id": entry.id if entry else None,
        "description": view.masked(entry) if entry else "",
        "tokens": tokenizer.count(item.text),
        "fate": item.verdict.fate.value,
        "reason": item.verdict.reason,
    }


def changes(preview: Preview, figure: Callable[[str], str]) -> Iterator[Line]:
    """Say what each agent stops or starts listing, and what its listing then costs."""
    dropped: set[Document] = set()
    for agent in preview.agents:
        load, earlier = preview.after.loads[agent], preview.before.loads.get(agent)
        both = (earlier.listed if earlier else (), load.listed)
        old, new = ({item.name: item for item in items if item.is_wanted} for items in both)
        if gone := old.keys() - new.keys():
            dropped |= {old[name].document for name in gone}
            yield [
                (_("{agent} no longer lists {names}.", agent=load.title, names=_names(gone)), "")
            ]
        if come := new.keys() - old.keys():
            yield [(_("{agent} now lists {names}.", agent=load.title, names=_names(come)), "")]
        texts = ["\n".join(item.text for item in items if item.text) for items in both]
        has_meter = any(now.key == f"{agent}/skills" for _was, now in preview.meters)
        if texts[0] != texts[1] and not has_meter:
            tokens = " → ".join(map(figure, texts)) + _(" tok")
            yield [(f"{load.title} {_('skills')}", "strong"), (f"  {tokens}", "")]
    for load in preview.after.loads.values():
        if kept := {
            item.name for item in load.listed if item.is_wanted and item.document in dropped
        }:
            said = _("{agent} still lists {names}.", agent=load.title, names=_names(kept))
            yield [(said, "warn")]


def _names(names: Iterable[str]) -> str:
    return excerpt(mask(", ".join(sorted(names))), 200)
