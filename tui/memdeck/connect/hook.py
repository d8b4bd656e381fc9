"""`memdeck hook AGENT`: one event on stdin, context on stdout, and always exit 0."""

import os
import sys
from collections.abc import Mapping, Sequence

from memdeck.agents import registry
from memdeck.api.hook_deck import HookDeck, log_failure
from memdeck.base import limits, system
from memdeck.base.errors import MemdeckError


def run(arguments: Sequence[str], options: Mapping[str, str]) -> None:
    """Answer one event. It raises nothing, since a hook that exits 2 blocks the prompt."""
    if os.environ.get(system.NO_HOOKS):
        return
    try:
        if len(arguments) != 1 or arguments[0] not in registry.with_hooks():
            raise MemdeckError(
                f"usage: memdeck hook {'|'.join(registry.with_hooks())} < event.json"
            )
        raw = sys.stdin.buffer.read(limits.HOOK_INPUT_BYTES + 1)
        if output := respond(arguments[0], raw, options):
            print(output, flush=True)
    except (Exception, KeyboardInterrupt) as error:
        log_failure(" ".join(arguments), error)


def respond(agent: str, raw: bytes, options: Mapping[str, str]) -> str:
    if len(raw) > limits.HOOK_INPUT_BYTES:
        raise MemdeckError(f"the event is larger than {limits.HOOK_INPUT_BYTES // limits.MIB} MiB")
    hooks = registry.registration(agent).hooks()
    event = hooks.parse(raw)
    arguments = {"project": event.folder or ".", **options}  # `--project` overrides the event.
    deck = HookDeck(agent, **arguments)
    context = deck.respond(event)
    if deck.notice:
        return hooks.render_with_notice(event, context, deck.notice)
    return hooks.render(event, context) if context else ""
