"""Codex's hook protocol. It rejects output with a key that it does not know."""

from memdeck.agents.hooks import Cap, Hooks
from memdeck.agents.load import Unit


class CodexHooks(Hooks):
    shows_notices = True
    cap = Cap(10_000, Unit.BYTES, lambda text: len(text.encode(errors="replace")))


HOOKS = CodexHooks()
