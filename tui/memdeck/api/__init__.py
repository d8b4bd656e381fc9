"""`Deck` and its groups, and the narrower decks that wrap it for hooks and MCP."""
