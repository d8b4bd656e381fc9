"""Claude Code's hook protocol."""

import os
from collections.abc import Mapping
from typing import Any

from memdeck.agents.claude.transcripts import own_words
from memdeck.agents.hooks import BothForms, Event


class ClaudeHooks(BothForms):
    shows_notices = True

    def event(self, payload: Mapping[str, Any]) -> Event:
        # `cwd` drifts as Claude Code's shell moves about.
        event = super().event(payload)
        folder = os.environ.get("CLAUDE_PROJECT_DIR") or event.folder
        return event._replace(folder=folder, prompt=own_words(event.prompt))


HOOKS = ClaudeHooks()
