"""Copilot CLI's hook protocol, which is the one that VS Code's Copilot Chat accepts too."""

from memdeck.agents.copilot.hooks import CopilotHooks

HOOKS = CopilotHooks()
