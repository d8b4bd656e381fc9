"""What the MCP server learns from its client: which agent it is, and which folders it has open."""

from typing import Annotated, NamedTuple

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp.types import ListRootsRequest, ListRootsResult
from pydantic import BaseModel, ValidationError

from memdeck.agents import registry
from memdeck.connect.projects import Projects

_ROOTS_TIMEOUT_SECONDS = 3


class ProjectServer(MCPServer):
    """A server that holds its projects, so that a call can tell whether it needs the roots."""

    projects: Projects


class ClientInfo(NamedTuple):
    agent: str | None
    roots: list[str]
    """The URIs of its folders. They are asked for only if the project is not known otherwise."""


class _Root(BaseModel):
    uri: str


class _Roots(BaseModel):
    """The SDK's own model rejects the whole list if one root is not a `file:` URI."""

    roots: list[_Root] = []


def _needs_roots(ctx: Context, session: str | None) -> bool:
    server, offered = ctx.mcp_server, ctx.client_capabilities
    if offered is None or offered.roots is None:
        return False
    return isinstance(server, ProjectServer) and server.projects.known(session) is None


async def _list_roots(
    ctx: Context, is_needed: Annotated[bool, Resolve(_needs_roots)]
) -> _Roots | ListRoots:
    """Ask the client for its roots. One that fails or does not answer in time has none."""
    if not is_needed:
        return _Roots()
    if not ctx.session.can_send_request:
        # From protocol 2026-07-28 the question is the call's result, and the client calls again.
        return ListRoots()
    try:
        listed: _Roots = await ctx.session.send_request(
            ListRootsRequest(),
            _Roots,
            _ROOTS_TIMEOUT_SECONDS,
            ServerMessageMetadata(related_request_id=ctx.request_id),
        )
    except (MCPError, ValidationError):
        return _Roots()
    return listed


def _client_info(
    ctx: Context, listed: Annotated[_Roots | ListRootsResult, Resolve(_list_roots)]
) -> ClientInfo:
    """Several agents may share one server entry, so the client's own name tells which it is."""
    parameters = ctx.session.client_params
    agent = registry.for_client(parameters.client_info.name) if parameters else None
    return ClientInfo(agent, [str(root.uri) for root in listed.roots])


Client = Annotated[ClientInfo, Resolve(_client_info)]
"""The SDK fills a tool's parameter of this type, and leaves it out of the tool's schema."""
