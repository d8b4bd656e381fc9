"""Copilot's hook protocol."""

from memdeck.agents.hooks import BothForms


class CopilotHooks(BothForms):
    shows_notices = True


HOOKS = CopilotHooks()
