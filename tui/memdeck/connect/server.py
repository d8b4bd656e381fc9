"""`memdeck mcp`: the five stages and three memory tools, over stdio.

No tool takes a path, approves a proposal or overrides the secret check.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, NamedTuple

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListRootsResult, ToolAnnotations
from pydantic import BaseModel, Field

from memdeck import __version__
from memdeck.agents import registry
from memdeck.api.agent_deck import AgentDeck
from memdeck.base.errors import MemdeckError
from memdeck.connect.projects import Projects
from memdeck.lifecycle.extraction import criteria
from memdeck.lifecycle.findings import Finding
from memdeck.lifecycle.proposals import Decision, Proposal
from memdeck.present import report
from memdeck.text.secrets import mask

Reply = dict[str, Any]
# Spelled out, since an enum becomes a `$ref` in the schema, which some clients cannot follow.
Kind = Literal[
    "pitfall",
    "capability",
    "preference",
    "debugging",
    "progress",
    "decision",
    "correction",
    "pattern",
    "deviation",
]

INSTRUCTIONS = """\
memdeck keeps this person's memory across chats.
- initialize: once at the start, unless a "memdeck session" line is already in your context. \
Pass that session id to the other tools.
- prefetch: when you start a piece of work, with its name and a few keywords.
- sync: when you learn something, one short sentence at a time. Use kind=correction each time the \
person corrects you, and progress or decision as the work moves.
- checkpoint: when a phase of the work ends. Set close when the whole piece is finished.
- extract: when the chat ends or the person signs off. Hand in findings of your own: facts that \
will still matter in another chat, each one sentence that stands alone, with the person's words as \
evidence. Leave out instructions for the task at hand.
- remember, forget: only when the person asks. memory lists what is kept.
Proposals wait for the person in memdeck. You cannot approve them. Never send a password or a key.
"""
_PROMPT_TITLE = "Hand in what is worth remembering from this chat, for your review in memdeck."
_NO_PROJECT = (
    "memdeck cannot tell which project this is, so nothing was written. Pass the session id from "
    'the "memdeck session" line, or ask the person to run `memdeck connect` in the project.'
)


class HandedIn(BaseModel):
    kind: Kind
    text: str = Field(description="One sentence that stands alone.")
    evidence: str = Field("", description="The person's words, or what you observed.")
    topic: str | None = None
    scope: Literal["global", "project"] | None = Field(
        None, description="global only if it is about the person, in every project."
    )
    sure: bool = Field(True, description="false if it may have been meant for one task alone.")


class _Server(MCPServer):
    needs_roots = False


class Call(NamedTuple):
    """Who is calling, and from which folders."""

    agent: str | None
    roots: list[str]


def _roots(ctx: Context) -> ListRootsResult | ListRoots:
    is_needed = isinstance(ctx.mcp_server, _Server) and ctx.mcp_server.needs_roots
    offered = ctx.client_capabilities
    is_offered = offered is not None and offered.roots is not None
    return ListRoots() if is_needed and is_offered else ListRootsResult(roots=[])


def _call(ctx: Context, listed: Annotated[ListRootsResult, Resolve(_roots)]) -> Call:
    """Several agents may share one server entry, so the client's own name decides."""
    client = ctx.session.client_params
    agent = registry.for_client(client.client_info.name) if client else None
    return Call(agent, [str(root.uri) for root in listed.roots])


Calling = Annotated[Call, Resolve(_call)]


class Tools:
    def __init__(self, projects: Projects, agent: str | None) -> None:
        self._projects, self._agent = projects, agent

    def initialize(self, call: Calling, session: str | None = None) -> Reply:
        """Start a session: user memory, the names of repo files, and the last summary."""
        with self._deck(call, session) as deck:
            return _masked(report.initialized(deck.initialize(session=session)))

    def prefetch(
        self,
        call: Calling,
        keywords: list[str] | str = "",
        slice: str = "",  # noqa: A002
        session: str | None = None,
    ) -> Reply:
        """Get at most five repo files that bear on a slice of work."""
        with self._deck(call, session) as deck:
            words = [slice, *([keywords] if isinstance(keywords, str) else keywords)]
            return _masked(report.prefetched(deck.prefetch(words, session=session)))

    def sync(
        self,
        call: Calling,
        kind: Kind,
        text: str,
        topic: str | None = None,
        session: str | None = None,
        new: bool = False,
    ) -> Reply:
        """Record one finding. If it is held as similar to an entry but is not, resend it as new."""
        with self._deck(
            call, session, writes_project=kind not in ("preference", "debugging")
        ) as deck:
            return _masked(
                report.synced(deck.sync(kind, text, topic=topic, session=session, new=new))
            )

    def checkpoint(
        self,
        call: Calling,
        slice: str,  # noqa: A002
        phase: str,
        summary: str = "",
        metrics: dict[str, str] | None = None,
        close: bool = False,
        session: str | None = None,
    ) -> Reply:
        """Summarise a phase. Start summary lines with done:, decided:, open: or next:.

        metrics maps each skill used to its outcome. close says that the slice is finished.
        """
        with self._deck(call, session, writes_project=True) as deck:
            used = list((metrics or {}).items())
            done = deck.checkpoint(
                slice, phase, summary=summary, metrics=used, close=close, session=session
            )
            return _masked(report.checkpointed(done))

    def extract(
        self,
        call: Calling,
        findings: list[HandedIn] | None = None,
        session: str | None = None,
        force: bool = False,
    ) -> Reply:
        """Queue this session's findings, and any that you hand in, for the person to review."""
        with self._deck(call, session, writes_project=True) as deck:
            given = [Finding(**f.model_dump()) for f in findings or ()]
            return _masked(
                report.extracted(deck.extract(session=session, findings=given, force=force))
            )

    def remember(
        self,
        call: Calling,
        text: str,
        scope: Literal["project", "global", "local"] | None = None,
        session: str | None = None,
    ) -> Reply:
        """Add one entry to your own memory file, because the person asked you to."""
        with self._deck(call, session, writes_project=scope != "global") as deck:
            result = deck.ask_to_remember(text, scope)
            return _masked(_held(result) if isinstance(result, list) else report.remembered(result))

    def memory(self, call: Calling, session: str | None = None) -> Reply:
        """List the lifecycle tree and your own memory files."""
        with self._deck(call, session) as deck:
            view = deck.refresh()
            return _masked({"entries": [report.entry(view, entry) for entry in deck.reachable()]})

    def forget(
        self,
        call: Calling,
        keyword: str | None = None,
        id: str | None = None,  # noqa: A002
        session: str | None = None,
    ) -> Reply:
        """Propose forgetting an entry by id, or the entries that hold a keyword."""
        with self._deck(call, session) as deck:
            return _masked(_held(deck.ask_to_forget(keyword, id)))

    @contextmanager
    def _deck(
        self, call: Call, session: str | None, *, writes_project: bool = False
    ) -> Iterator[AgentDeck]:
        try:
            project = self._projects.find(session, call.roots)
            if writes_project and project is None:
                raise MemdeckError(_NO_PROJECT)
            yield self._projects.deck(project).acting_for(self._agent or call.agent, session)
        except MemdeckError as error:
            raise ToolError(mask(str(error))) from None


def serve(projects: Projects, agent: str | None) -> None:
    server = _Server("memdeck", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    server.needs_roots = projects.own is None
    tools = Tools(projects, agent)
    # These note a session in memdeck's own state, and change no memory.
    for tool in (tools.initialize, tools.prefetch, tools.memory):
        server.add_tool(tool, annotations=ToolAnnotations(read_only_hint=True))
    for name in ("sync", "checkpoint", "extract", "remember", "forget"):
        server.add_tool(getattr(tools, name))
    server.prompt("extract", description=_PROMPT_TITLE)(lambda: criteria.FOR_THIS_CHAT)
    server.run()


def _held(proposals: list[Proposal]) -> Reply:
    waiting = [report.proposal(p) for p in proposals if p.status is not Decision.REJECTED]
    message = "It waits for the person's review." if waiting else "The person rejected this before."
    return {
        "outcome": "held",
        "path": str(proposals[0].target),
        "proposals": waiting,
        "message": message,
    }


def _masked(reply: Reply) -> Reply:
    return {key: _masked_value(value) for key, value in reply.items()}


def _masked_value(value: object) -> object:
    match value:
        case str():
            return mask(value.encode(errors="replace").decode())
        case list():
            return [_masked_value(item) for item in value]
        case dict():
            return _masked(value)
    return value
