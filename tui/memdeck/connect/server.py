"""`memdeck mcp`: the five stages and four memory tools, over stdio.

No tool takes a path to write to, approves a proposal or overrides the secret check.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations
from pydantic import BaseModel, Field, ValidationError, WithJsonSchema

from memdeck import __version__
from memdeck.api.agent_deck import AgentDeck
from memdeck.base.errors import MemdeckError
from memdeck.checks.wrong import requests
from memdeck.connect.clients import Client, ProjectServer
from memdeck.connect.projects import Projects, only_project
from memdeck.lifecycle.extraction import criteria
from memdeck.lifecycle.findings import Finding
from memdeck.present import report
from memdeck.review.proposals import Decision, Proposal
from memdeck.store.masking import Masker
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
- prefetch: when you start a piece of work, with its name as slice and a few keywords. To go on \
with an open slice, use the name that initialize gave.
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
_CHECK_TITLE = "Find what the instructions and memory get wrong about the code, to fix in memdeck."
_NO_PROJECT = (
    "memdeck cannot tell which project this is, so nothing was written: the client names no "
    'usable folder, or several. Pass the session id from the "memdeck session" line, or ask the '
    "person to run `memdeck connect` in the project."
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


# The schema is written in place, since a model would become a `$ref` too.
InlineFinding = Annotated[HandedIn, WithJsonSchema(HandedIn.model_json_schema())]
WrongStatement = Annotated[dict[str, Any], WithJsonSchema(requests.FINDING_SCHEMA)]


class Tools:
    """Each public method is a tool, and its docstring is the description that the model reads."""

    def __init__(self, projects: Projects, agent: str | None) -> None:
        self._projects = projects
        self._agent = agent

    def initialize(self, client: Client, session: str | None = None) -> Reply:
        """Start a session: user memory, the names of repo files, and the open slice's state."""

        def work(deck: AgentDeck) -> Reply:
            return report.initialized(deck.initialize(session=session))

        return self._run(work, client, session)

    def prefetch(
        self,
        client: Client,
        keywords: list[str] | str = "",
        slice: str = "",  # noqa: A002
        session: str | None = None,
    ) -> Reply:
        """Start or take up a slice of work: get its state, and at most five repo files."""
        words = [keywords] if isinstance(keywords, str) else keywords

        def work(deck: AgentDeck) -> Reply:
            return report.prefetched(deck.prefetch(words, slice=slice, session=session))

        return self._run(work, client, session)

    def sync(
        self,
        client: Client,
        kind: Kind,
        text: str,
        topic: str | None = None,
        session: str | None = None,
        new: bool = False,
        update: bool = False,
        replaces: str | None = None,
    ) -> Reply:
        """Record one finding. If it is held as similar to an entry but is not, resend it as new.

        If it corrects something remembered, set update, or give that entry's id as replaces.
        """

        def work(deck: AgentDeck) -> Reply:
            done = deck.sync(
                kind, text, topic=topic, session=session, new=new, update=update, replaces=replaces
            )
            return report.synced(done)

        is_about_person = kind in ("preference", "debugging")
        return self._run(work, client, session, needs_project=not is_about_person)

    def checkpoint(
        self,
        client: Client,
        slice: str,  # noqa: A002
        phase: str,
        summary: str = "",
        metrics: dict[str, str] | None = None,
        close: bool = False,
        session: str | None = None,
    ) -> Reply:
        """Summarise a phase. Start summary lines with done:, decided:, open: or next:.

        An open item stays open until a decided: line repeats its words and gives the answer.
        metrics maps each skill used to its outcome. close says that the slice is finished.
        """
        outcomes = list(metrics.items()) if metrics else []

        def work(deck: AgentDeck) -> Reply:
            done = deck.checkpoint(
                slice, phase, summary=summary, metrics=outcomes, close=close, session=session
            )
            return report.checkpointed(done)

        return self._run(work, client, session, needs_project=True)

    def extract(
        self,
        client: Client,
        findings: list[InlineFinding] | None = None,
        session: str | None = None,
        force: bool = False,
    ) -> Reply:
        """Queue this session's findings, and any that you hand in, for the person to review."""
        given = [Finding(**finding.model_dump()) for finding in findings or ()]

        def work(deck: AgentDeck) -> Reply:
            return report.extracted(deck.extract(session=session, findings=given, force=force))

        return self._run(work, client, session, needs_project=True)

    def remember(
        self,
        client: Client,
        text: str,
        scope: Literal["project", "global", "local"] | None = None,
        session: str | None = None,
    ) -> Reply:
        """Add one entry to your own memory file, because the person asked you to."""

        def work(deck: AgentDeck) -> Reply:
            result = deck.ask_to_remember(text, scope)
            return _held(result) if isinstance(result, list) else report.remembered(result)

        return self._run(work, client, session, needs_project=scope != "global")

    def memory(self, client: Client, session: str | None = None) -> Reply:
        """List the lifecycle tree and your own memory files."""

        def work(deck: AgentDeck) -> Reply:
            entries = deck.reachable()
            return {"entries": [report.entry(deck.view, entry) for entry in entries]}

        return self._run(work, client, session)

    def forget(
        self,
        client: Client,
        keyword: str | None = None,
        id: str | None = None,  # noqa: A002
        session: str | None = None,
    ) -> Reply:
        """Propose forgetting an entry by id, or the entries that hold a keyword."""

        def work(deck: AgentDeck) -> Reply:
            return _held(deck.ask_to_forget(keyword, id))

        return self._run(work, client, session)

    def check(
        self,
        client: Client,
        findings: list[WrongStatement] | None = None,
        page: int = 1,
        session: str | None = None,
    ) -> Reply:
        """For the check prompt: list a page of entries, or hand in those that the code refutes."""

        def work(deck: AgentDeck) -> Reply:
            if findings:
                return {"findings": deck.report_wrong(findings)}
            pages = deck.pages_to_check() or [""]
            if not 1 <= page <= len(pages):
                raise MemdeckError(f"The pages are 1 to {len(pages)}.")
            return {"entries": pages[page - 1], "page": page, "pages": len(pages)}

        return self._run(work, client, session, needs_project=True)

    def _run(
        self,
        work: Callable[[AgentDeck], Reply],
        client: Client,
        session: str | None,
        *,
        needs_project: bool = False,
    ) -> Reply:
        """Do a tool's work in the call's project, and mask its reply or its error."""
        masker = Masker(())
        try:
            project = self._projects.known(session) or only_project(client.roots)
            if needs_project and project is None:
                raise MemdeckError(_NO_PROJECT)
            deck = self._projects.deck(project).acting_for(self._agent or client.agent, session)
            # The files are read first, since a reply may quote an entry that the work replaces.
            masker = Masker(deck.refresh().snapshot)
            return {key: _masked(value, masker) for key, value in work(deck).items()}
        except MemdeckError as error:
            raise ToolError(masker.mask(str(error))) from None


class _Server(ProjectServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Name invalid arguments without their values, which may hold a secret."""
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if not isinstance(error.__cause__, ValidationError):
                raise
            problems = [
                f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
                for problem in error.__cause__.errors()
            ]
            raise ToolError(mask(f"Invalid arguments for {name}. {'; '.join(problems)}")) from None


def serve(projects: Projects, agent: str | None) -> None:
    server = _Server("memdeck", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    server.projects = projects
    tools = Tools(projects, agent)
    # A client takes a tool without hints to be destructive, and to reach beyond this machine.
    for reader in (tools.initialize, tools.prefetch, tools.memory):
        # These note a session in memdeck's own state, and change no memory.
        server.add_tool(reader, annotations=_hints(read_only=True))
    stages = (tools.sync, tools.checkpoint, tools.extract)
    for writer in (*stages, tools.remember, tools.forget, tools.check):
        # These add to memory or propose a change. Only a person's review removes anything.
        server.add_tool(writer, annotations=_hints(read_only=False))
    server.prompt("extract", description=_PROMPT_TITLE)(lambda: criteria.FOR_THIS_CHAT)
    server.prompt("check", description=_CHECK_TITLE)(lambda: requests.FOR_THIS_CHAT)
    server.run()


def _hints(*, read_only: bool) -> ToolAnnotations:
    return ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False)


def _held(proposals: list[Proposal]) -> Reply:
    waiting = [report.proposal(p) for p in proposals if p.status is not Decision.REJECTED]
    message = "It waits for the person's review." if waiting else "The person rejected this before."
    return {
        "outcome": "held",
        "path": str(proposals[0].target),
        "proposals": waiting,
        "message": message,
    }


def _masked(value: object, masker: Masker) -> object:
    """Return a JSON value with its strings masked, and made valid UTF-8."""
    match value:
        case str():
            return masker.mask(value.encode(errors="replace").decode())
        case list() | tuple():
            return [_masked(item, masker) for item in value]
        case dict():
            return {mask(key): _masked(item, masker) for key, item in value.items()}
    return value
