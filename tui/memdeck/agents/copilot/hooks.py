"""Copilot's hook protocol."""

from memdeck.agents.hooks import Hooks

HOOKS = Hooks()
