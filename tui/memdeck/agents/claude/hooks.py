"""Claude Code's hook protocol, and the person's own words in what it calls a prompt."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from memdeck.agents.hooks import BothForms, Event, without_tags
from memdeck.text.terms import word_set

_TAGS = word_set("""
    system-reminder command-name command-message local-command-stdout local-command-stderr
    local-command-caveat bash-input bash-stdout bash-stderr ide_opened_file ide_selection
    ide_diagnostics user-prompt-submit-hook teammate-message system_instruction system-instruction
""")
_AGENTS_OWN_STARTS = ("Implement the following plan", "[Request interrupted", "<task-notification>")
_OUTPUT_STARTS = ("<bash-stdout>", "<bash-stderr>", "<local-command-std")


class ClaudeHooks(BothForms):
    shows_notices = True

    def event(self, payload: Mapping[str, Any]) -> Event:
        # `cwd` drifts as Claude Code's shell moves about.
        event = super().event(payload)
        folder = os.environ.get("CLAUDE_PROJECT_DIR") or event.folder
        return event._replace(folder=folder, prompt=own_words([event.prompt]))


def own_words(texts: Iterable[str]) -> str:
    """Return what the person typed in the texts of a user message."""
    typed = (text for text in texts if not text.lstrip().startswith(_OUTPUT_STARTS))
    untagged = (without_tags(text, _TAGS) for text in typed)
    own = "\n".join(text for text in untagged if not text.startswith(_AGENTS_OWN_STARTS))
    return own.replace("<command-args>", "").replace("</command-args>", "").strip()


HOOKS = ClaudeHooks()
