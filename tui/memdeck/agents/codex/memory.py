"""Codex's memory: one store for all projects, which a model of its own rewrites."""

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.load import Fate, Meter, Unit, as_utf8, count_left_out, within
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
    def __init__(self, agent: Agent, home: Path, *, enabled: bool) -> None:
        self._name, self._home, self.enabled = agent.name, home, enabled
        folder = home / "memories"
        topic = partial(agent.source, scope=Scope.GLOBAL, role=Role.TOPIC, lock=self._lock)
        regenerated = partial(topic, refusal=_REGENERATED)
        self.summary = topic(folder / "memory_summary.md", role=Role.MEMORY)
        self.handbook = topic(folder / "MEMORY.md")
        # They only say what to change, so sweeping and comparing them would be a mistake.
        self._notes = Shelf(folder / "extensions/ad_hoc/notes", partial(topic, role=Role.REQUESTS))
        self.files = [self.summary, self.handbook, regenerated(folder / "raw_memories.md")]
        self.shelves = [Shelf(folder / "rollout_summaries", regenerated), self._notes]

    def send(self, prompt: Prompt) -> list[Meter]:
        others = [
            *self.files[1:],
            *(source for shelf in self.shelves for source in prompt.on(shelf)),
        ]
        if not self.enabled:
            for source in (self.summary, *others):
                prompt.pass_over(source, Fate.INACTIVE, _("Codex's memories feature is off"))
            return []
        for source in others:
            prompt.pass_over(source, Fate.ON_DEMAND, _("Codex searches it when it needs to"))

        document = prompt.look(self.summary)
        whole = as_utf8(document)
        text, start = whole.strip(), len(whole) - len(whole.lstrip())
        size, kept = len(text.encode()), [(0, len(whole))]
        if size > BYTES:
            raw, half = text.encode(), BYTES // 2
            head, tail = raw[:half].decode(errors="ignore"), raw[-half:].decode(errors="ignore")
            kept = [(0, start + len(head)), (start + len(text) - len(tail), len(whole))]
            text = f"{head}…{math.ceil((size - BYTES) / 4)} tokens truncated…{tail}"
        reason = _("past 10,000 bytes, Codex drops the middle of this file")
        prompt.send(self.summary, text, verdicts := within(document, whole, kept, reason))
        lost = count_left_out(verdicts)
        return [Meter(self._name, "summary", size, BYTES, Unit.BYTES, text, [document], lost)]

    def with_note(
        self, current: Callable[[Source], Document], intents: Sequence[Intent]
    ) -> Sequence[Intent]:
        """Codex may rewrite a hand edit away. What lasts is a note that asks it for the change."""
        is_noted = any(isinstance(i, Add) and self._notes.claim(i.target.path) for i in intents)
        new = (
            i
            for i in intents
            if not (isinstance(i, Add) and current(i.target).find(i.text.strip()))
        )
        if is_noted or not (requests := [mask(text) for i in new for text in self._asks(i)]):
            return intents
        name = f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S}-memdeck-{digest(*requests)}.md"
        return [*intents, *(Add(self._notes.source(name), text) for text in requests)]

    def _asks(self, intent: Intent) -> Iterator[str]:
        """For Codex's model, and so never translated."""
        rewritten = (self.summary, self.handbook)
        if isinstance(intent, Edit) and intent.entry.source in rewritten:
            yield f"Correct “{intent.entry.text}” to: {intent.text}"
        if isinstance(intent, MoveSection) and intent.target in rewritten:
            yield from (f"Add: {entry.text}" for entry in intent.section.entries)
        elif isinstance(intent, Add | Move) and intent.target in rewritten:
            yield f"Add: {intent.text if isinstance(intent, Add) else intent.entry.text}"
        elif isinstance(intent, Remove) or (isinstance(intent, Move) and not intent.copy):
            if intent.entry.source in rewritten:
                yield f"Forget: {intent.entry.text}"
        elif (
            isinstance(intent, Rewrite) and intent.seen.source in rewritten and intent.text is None
        ):
            yield from (f"Forget: {entry.text}" for entry in intent.seen.entries)

    def _lock(self, _real: Path) -> Path:
        return real_path(self._home) / "memories.lock"
