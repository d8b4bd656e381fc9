"""What the agents share that start a chat from instruction files, and set no limit on them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from memdeck.agents.base import Agent
from memdeck.agents.load import Fate, Load, joined
from memdeck.agents.prompt import Prompt
from memdeck.agents.site import Site
from memdeck.base.i18n import _
from memdeck.store.document import Scope, Source
from memdeck.store.shelf import NestedFiles, Shelf
from memdeck.store.snapshot import Snapshot


class InstructionsAgent(Agent):
    """A subclass adds all of its files to the prompt in `instruct`."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.note = ""
        """What is uncertain about its load."""

    def load(self, snapshot: Snapshot) -> Load:
        prompt = self.instruction_prompt(snapshot)
        return prompt.load(self.title, joined(prompt.parts), [], note=self.note)

    def has_memory(self, existing: Sequence[Source]) -> bool:
        """Never become the default agent, so that commands keep their released default."""
        return False

    def first_existing(self, sources: Iterable[Source], default: Source) -> Source:
        """Return the first of some files that exists. The agent is made again if that changes."""
        existing = (source for source in sources if os.path.exists(self.depends_on(source.path)))
        return next(existing, default)

    def in_subfolders(self, *names: str, own: str = "") -> list[Shelf]:
        """Return a shelf of the files with these names. Other agents read all but `own` too."""
        if self.site.project == self.site.home:
            return []  # Its subfolders are other projects.

        def describe(path: Path) -> Source:
            return self.instructions(path, Scope.REPO, borrowed=path.name != own)

        return [NestedFiles(self.site.project, describe, *names)]


def defer_nested(prompt: Prompt, sources: Iterable[Source]) -> None:
    """Record that these files of subfolders load on demand."""
    for source in sources:
        prompt.pass_over(source, Fate.ON_DEMAND, _("it loads once a file beside it is read"))
