"""Copilot's hook protocol."""

from memdeck.agents.hooks import BothForms

HOOKS = BothForms()
