"""Listing the skills, commands, subagents, topic files and servers that every chat is offered."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.load import Fate
from memdeck.base.errors import MemdeckError
from memdeck.chats import keys
from memdeck.project.usage.facts import OfferKind
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.document import Document, Role
from memdeck.store.state import Records
from memdeck.text.digest import digest

_PATIENCE_SECONDS = 0.2
_STORED_COUNTS = Records("token counts", 5000, int)
"""The tokens of texts by their digests, because loading the vocabulary is slow."""


class Offered(NamedTuple):
    kind: OfferKind
    name: str
    path: Path
    document: Document | None
    agents: list[str]
    text: str
    """What it adds to every chat, for the agent that is sent the most."""
    keys: frozenset[int]
    """A chat that used it has one of these."""


def offered(workspace: Workspace, view: View, agents: Sequence[str]) -> list[Offered]:
    """List what these agents are offered. What several of them share is listed once."""
    found: dict[object, Offered] = {}
    for agent in agents:
        for item in _offered_to(workspace, view, agent):
            identity = item.document or item.name
            if other := found.get(identity):
                item = other._replace(
                    agents=[*other.agents, agent],
                    text=max(other.text, item.text, key=len),
                    keys=other.keys | item.keys,
                )
            found[identity] = item
    return list(found.values())


def token_counts(workspace: Workspace, texts: Sequence[str]) -> list[int]:
    state, tokenizer = workspace.state, workspace.tokenizer
    names = [digest(tokenizer.name, text) for text in texts]
    stored = state.all(_STORED_COUNTS)
    pairs = zip(names, texts, strict=True)
    if new := {name: tokenizer.count(text) for name, text in pairs if name not in stored}:
        with suppress(MemdeckError), state.exclusive(_PATIENCE_SECONDS):
            state.put(_STORED_COUNTS, new)
    stored |= new
    return [stored[name] for name in names]


def _offered_to(workspace: Workspace, view: View, name: str) -> Iterator[Offered]:
    agent, load = workspace.agent(name), view.loads[name]
    transcripts = agent.transcripts()
    sees_commands = transcripts is not None and transcripts.records_slash_commands
    for item in load.listed:
        if item.is_wanted and (item.kind is not Role.COMMAND or sees_commands):
            path = item.source.path
            signs = {keys.of_invoked(item.name)}
            if item.kind is Role.SKILL:  # Some agents use a skill by reading its file.
                signs.add(keys.of_path(f"{path.parent.name}/{path.name}"))
            elif item.kind is Role.SUBAGENT:  # Some make each subagent a tool.
                signs.add(keys.of_tool(item.name))
            kind = OfferKind(item.kind.value)
            yield Offered(kind, item.name, path, item.document, [name], item.text, frozenset(signs))
    lines = [line for line in load.text.split("\n") if ".md" in line]
    for document, verdicts in load.verdicts.items():
        source = document.source
        if source.role is Role.TOPIC and any(v.fate is Fate.ON_DEMAND for v in verdicts):
            links = "\n".join(line for line in lines if source.path.name in line)
            opened = frozenset([keys.of_path(f"{source.path.parent.name}/{source.path.name}")])
            yield Offered(
                OfferKind.TOPIC, source.path.name, source.path, document, [name], links, opened
            )
    for server, file in agent.servers().items():
        called = frozenset([keys.of_tool(server)])
        yield Offered(OfferKind.SERVER, server, file, None, [name], "", called)
