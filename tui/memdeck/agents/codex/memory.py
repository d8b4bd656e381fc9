"""Codex's memory: one store for all projects, which a model of its own rewrites."""

import math
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.load import Fate, Meter, Unit, as_utf8, count_left_out, head_and_tail, within
from memdeck.agents.prompt import Prompt
from memdeck.base.i18n import _, later
from memdeck.store.document import Document, Role, Scope, Source
from memdeck.store.plan import Add, Edit, Intent, Move, MoveSection, Remove, Rewrite
from memdeck.store.reading import real_path
from memdeck.store.shelf import Shelf
from memdeck.text.digest import digest
from memdeck.text.secrets import mask

BYTES = 10_000
_REGENERATED = later(
    "Codex regenerates this file, so an edit would be lost. Change memory_summary.md or MEMORY.md."
)


class Memory:
    """The summary, the handbook, the files that Codex regenerates, and the notes to it."""

    def __init__(self, agent: Agent, home: Path, *, enabled: bool) -> None:
        self._name, self._home, self.enabled = agent.name, home, enabled
        folder = home / "memories"
        topic = partial(agent.source, scope=Scope.GLOBAL, role=Role.TOPIC, lock=self._lock)
        regenerated = partial(topic, refusal=_REGENERATED)
        self.summary = topic(folder / "memory_summary.md", role=Role.MEMORY)
        self.handbook = topic(folder / "MEMORY.md")
        # Notes only ask for changes, so their role keeps them out of `forget` and the checks.
        self._notes = Shelf(folder / "extensions/ad_hoc/notes", partial(topic, role=Role.REQUESTS))
        self.files = [self.summary, self.handbook, regenerated(folder / "raw_memories.md")]
        self.shelves = [Shelf(folder / "rollout_summaries", regenerated), self._notes]

    def send(self, prompt: Prompt) -> list[Meter]:
        """Add the summary to the prompt, and return its meter."""
        others = [source for source in self.files if source != self.summary]
        for shelf in self.shelves:
            others += prompt.on(shelf)
        if not self.enabled:
            for source in (self.summary, *others):
                prompt.pass_over(source, Fate.INACTIVE, _("Codex's memories feature is off"))
            return []
        for source in others:
            prompt.pass_over(source, Fate.ON_DEMAND, _("Codex searches it when it needs to"))

        document = prompt.read(self.summary)
        whole = as_utf8(document)
        text, kept = whole.strip(), [(0, len(whole))]
        raw = text.encode()
        if len(raw) > BYTES:
            half = BYTES // 2
            head, tail = raw[:half].decode(errors="ignore"), raw[-half:].decode(errors="ignore")
            kept = head_and_tail(whole, head, tail)
            text = f"{head}…{math.ceil((len(raw) - BYTES) / 4)} tokens truncated…{tail}"
        reason = _("past 10,000 bytes, Codex drops the middle of this file")
        verdicts = within(document, whole, kept, reason)
        prompt.send(self.summary, text, verdicts)
        lost = count_left_out(verdicts)
        return [Meter(self._name, "summary", len(raw), BYTES, Unit.BYTES, text, [document], lost)]

    def with_note(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        """Add a note that asks Codex for each change, since it may rewrite a direct edit away."""
        if any(isinstance(i, Add) and self._notes.claim(i.target.path) for i in intents):
            return intents
        requests: list[str] = []
        for intent in intents:
            is_known = isinstance(intent, Add) and current(intent.target).find(intent.text.strip())
            if not is_known:
                requests += map(mask, self._requests_for(intent))
        if not requests:
            return intents
        name = f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S}-memdeck-{digest(*requests)}.md"
        return [*intents, *(Add(self._notes.source(name), text) for text in requests)]

    def _requests_for(self, intent: Intent) -> list[str]:
        """Word an intent for Codex's model. The words are never translated."""
        rewritten = (self.summary, self.handbook)
        match intent:
            case Edit(entry=entry, text=text) if entry.source in rewritten:
                return [f"Correct “{entry.text}” to: {text}"]
            case Add(target=target, text=text) if target in rewritten:
                return [f"Add: {text}"]
            case Move(entry=entry, target=target) if target in rewritten:
                return [f"Add: {entry.text}"]
            case MoveSection(section=section, target=target) if target in rewritten:
                return [f"Add: {entry.text}" for entry in section.entries]
            case Remove(entry=entry) | Move(entry=entry, copy=False) if entry.source in rewritten:
                return [f"Forget: {entry.text}"]
            case Rewrite(seen=document, text=None) if document.source in rewritten:
                return [f"Forget: {entry.text}" for entry in document.entries]
        return []

    def _lock(self, _real: Path) -> Path:
        return real_path(self._home) / "memories.lock"
