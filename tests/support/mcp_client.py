"""The SDK's client, connected to `memdeck mcp` in a sandbox."""

import json
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp_types import Implementation

from sandbox import PROGRAM


@asynccontextmanager
async def connected(box, name="some client", *flags, cwd=None, **options):
    server = StdioServerParameters(
        command=PROGRAM[0], args=[*PROGRAM[1:], "mcp", *flags], cwd=cwd or box.project, env=box.env
    )
    async with Client(
        server, client_info=Implementation(name=name, version="1"), **options
    ) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else json.loads(result.content[0].text)

        yield client, call
