"""How agents reach memdeck: hooks, the MCP server, and the settings that name them."""
