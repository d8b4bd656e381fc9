"""memdeck against the makers' own agents, offline. `make live` runs it; see docs/agents.md."""
