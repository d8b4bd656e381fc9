"""`Deck`, and the narrower decks for hooks and MCP. The front ends use nothing beneath these."""
