"""Qwen Code's hook protocol."""

from collections.abc import Mapping
from typing import Any

from memdeck.agents.hooks import Event, Hooks, text_in


class QwenHooks(Hooks):
    def event(self, payload: Mapping[str, Any]) -> Event:
        # `prompt` may have had files and other hooks' context added to it.
        typed = text_in(payload, "submitted_prompt", "prompt")
        return super().event(payload)._replace(prompt=typed)


HOOKS = QwenHooks()
