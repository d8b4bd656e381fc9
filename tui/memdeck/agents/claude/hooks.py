"""Claude Code's hook protocol."""

import os
from collections.abc import Mapping
from typing import Any

from memdeck.agents.hooks import Event, Hooks


class ClaudeHooks(Hooks):
    def event(self, payload: Mapping[str, Any]) -> Event:
        # `cwd` drifts as Claude Code's shell moves about.
        event = super().event(payload)
        return event._replace(folder=os.environ.get("CLAUDE_PROJECT_DIR") or event.folder)


HOOKS = ClaudeHooks()
