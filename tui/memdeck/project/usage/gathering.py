"""Putting together what the index of chats says about today's memory."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from memdeck.agents.registry import TREE
from memdeck.base.pacing import paced
from memdeck.chats.index import ChatIndex
from memdeck.project.usage import failing, naming
from memdeck.project.usage.counting import KeyLookup, WholeChat, whole_chats
from memdeck.project.usage.dating import line_times
from memdeck.project.usage.facts import Cut, Failure, Offer, OfferKind, ProjectUsage, Start, Use
from memdeck.project.usage.failing import Instruction
from memdeck.project.usage.naming import Named
from memdeck.project.usage.offers import Offered, offered, token_counts
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Role
from memdeck.text.secrets import MASK, mask

_Times = Mapping[tuple[Document, int], float | None]
_WITH_INSTRUCTIONS = (Role.MEMORY, Role.ROUTES, Role.TOPIC, Role.INSTRUCTIONS)


def usage(workspace: Workspace, view: View, since: float = 0, *, read_new: bool) -> ProjectUsage:
    """Return what the chats that changed since then show. Without `read_new`, none is opened."""
    index = _index(workspace, remember=read_new)
    indexed = index.updated(workspace.chats(), since) if read_new else index.stored()
    chats = [chat for chat in whole_chats(indexed) if chat.ended >= since]
    agents = {chat.agent for chat in chats}
    offers = offered(workspace, view, [name for name in view.loads if name in agents])
    lookup, named = _counted(workspace, view, chats, offers)
    times = line_times(workspace.state, _lines_to_date(view, named, offers), remember=read_new)
    instructions = list(_instructions(view, named, lookup, times))
    errors = failing.recurring(chats)
    return ProjectUsage(
        len(chats),
        sum(chat.summary.is_damaged for chat in indexed),
        list(_starts(chats)),
        [Cut(c.agent, c.began) for c in chats if any(part.summary.was_cut for part in c.parts)],
        [instruction.use for instruction in instructions],
        _offers(workspace, offers, lookup, times),
        failing.failures(index, errors, chats, instructions, are_all_chats=not since),
    )


def recurring_failures(
    workspace: Workspace, view: View, *, read_new: bool, remember: bool
) -> list[Failure]:
    """Return only the failures, which takes no time where there are none."""
    index = _index(workspace, remember=remember)
    chats = whole_chats(index.updated(workspace.chats()) if read_new else index.stored())
    instructions = []
    if errors := failing.recurring(chats):
        lookup, named = _counted(workspace, view, chats, [])
        times = line_times(workspace.state, _lines_to_date(view, named, []), remember=remember)
        instructions = list(_instructions(view, named, lookup, times))
    return failing.failures(index, errors, chats, instructions, are_all_chats=True)


def _index(workspace: Workspace, *, remember: bool) -> ChatIndex:
    site, notices = workspace.site, workspace.state.database.notices
    return ChatIndex(site.folders, site.project, notices, remember=remember)


def _counted(
    workspace: Workspace, view: View, chats: Sequence[WholeChat], offers: Sequence[Offered]
) -> tuple[KeyLookup, list[Named]]:
    """Return what the entries name, and a lookup that can answer for that and for the offers."""
    candidates = list(_candidates(workspace, view)) if chats else []
    wanted = {key for each in candidates for key in each.keys}
    wanted |= {each.evidence for each in candidates if each.evidence}
    wanted |= {key for offer in offers for key in offer.keys}
    lookup = KeyLookup(chats, wanted)
    return lookup, naming.confirmed(candidates, lookup.having)


def _candidates(workspace: Workspace, view: View) -> Iterator[Named]:
    for document in view.snapshot:
        if document.source.role in _WITH_INSTRUCTIONS and view.receivers(document):
            for entry in paced(document.entries):
                yield from naming.named_in(entry, workspace.site.project)


def _lines_to_date(
    view: View, named: Sequence[Named], offers: Sequence[Offered]
) -> dict[Document, set[int]]:
    lines = defaultdict(set)
    for each in named:
        lines[view.snapshot[each.entry.source]].add(each.line)
    for offer in offers:
        if offer.document:
            lines[offer.document].add(1)  # A file's first line is usually as old as the file.
    return lines


def _instructions(
    view: View, named: Sequence[Named], lookup: KeyLookup, times: _Times
) -> Iterator[Instruction]:
    readers: dict[Document, list[str]] = {}
    for each in paced(named):
        document = view.snapshot[each.entry.source]
        if document not in readers:
            readers[document] = _receivers(view, document)
        since = times[document, each.line]
        eligible = lookup.eligible(readers[document], since)
        users = lookup.with_all(each.keys) & eligible
        # Only the whole entry, or its file, may show that some of these words are a secret.
        masked = view.masked(each.entry)
        text = each.text if each.text in masked else mask(each.text)
        if text == each.text and text not in masked and MASK in masked:
            text = MASK
        use = Use(each.entry, each.line, each.kind, text, lookup.tally(users, eligible, since))
        yield Instruction(use, each.keys, users)


def _receivers(view: View, document: Document) -> list[str]:
    """Return the agents that get a file, with those whose hooks give them the lifecycle tree."""
    readers = view.receivers(document)
    return [*readers, *view.connected] if TREE in readers else readers


def _offers(
    workspace: Workspace, offers: Sequence[Offered], lookup: KeyLookup, times: _Times
) -> list[Offer]:
    found = []
    counts = token_counts(workspace, [offer.text for offer in offers])
    for offer, count in zip(offers, counts, strict=True):
        since = times[offer.document, 1] if offer.document else None
        users = lookup.with_any(offer.keys)
        # A chat that used it had it, whatever the date of its file says.
        tally = lookup.tally(users, lookup.eligible(offer.agents, since) | users, since)
        tokens = None if offer.kind is OfferKind.SERVER else count
        name = mask(offer.name)
        found.append(
            Offer(offer.kind, name, offer.path, offer.document, offer.agents, tokens, tally)
        )
    return sorted(found, key=lambda offer: -(offer.tokens or 0))


def _starts(chats: Sequence[WholeChat]) -> Iterator[Start]:
    for chat in chats:
        own = [p.summary for p in chat.parts if not p.is_subagent and p.summary.first_tokens]
        if own:
            first = min(own, key=lambda summary: summary.began)
            yield Start(chat.agent, first.began, first.first_tokens, first.cached_tokens)
