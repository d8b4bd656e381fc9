"""`Deck` and its groups, and the narrower decks for hooks and MCP."""
