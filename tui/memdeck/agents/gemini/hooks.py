"""Gemini CLI's hook protocol."""

from collections.abc import Mapping
from typing import Any, ClassVar

from memdeck.agents.hooks import Event, EventKind, Hooks, without_tags


class GeminiHooks(Hooks):
    # `PreCompress` is left out: it fires before every request, and not only at a compaction.
    events: ClassVar[Mapping[str, EventKind]] = {
        "SessionStart": EventKind.START,
        "BeforeAgent": EventKind.PROMPT,
        "AfterAgent": EventKind.STOP,
        "SessionEnd": EventKind.END,
    }
    shows_notices = True

    def event(self, payload: Mapping[str, Any]) -> Event:
        # A headless run puts the start hook's context before the prompt.
        event = super().event(payload)
        return event._replace(prompt=without_tags(event.prompt, ["hook_context"]))


HOOKS = GeminiHooks()
