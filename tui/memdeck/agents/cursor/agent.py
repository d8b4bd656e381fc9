"""Cursor's rules and `AGENTS.md`, as its documentation describes them."""

import os
import re
from functools import partial
from pathlib import Path

from memdeck.agents.instructions_agent import InstructionsAgent, defer_nested
from memdeck.agents.load import Fate, Part, as_utf8
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import frontmatter_value, split_frontmatter, strings
from memdeck.agents.site import Site
from memdeck.base.i18n import _
from memdeck.store.document import Source
from memdeck.store.shelf import Location, Shelf


class CursorEditor(InstructionsAgent):
    name = "cursor"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.is_installed = os.path.isdir(self.depends_on(site.home / ".cursor"))
        self.note = _("from documentation")
        shared = partial(self.instructions, borrowed=True)
        self._always = [
            shared(site.project / "AGENTS.md"),
            shared(site.project / "CLAUDE.md"),
            self.instructions(site.project / ".cursorrules"),
        ]
        folder = site.project / ".cursor/rules"
        self._rules = Shelf(folder, self.instructions, suffix=".mdc", depth=8)
        self._misnamed = Shelf(folder, self.instructions, depth=8)
        self._nested = self.in_subfolders("AGENTS.md")
        self.targets = {"project": self._always[0]}

    def server_tables(self) -> list[tuple[Path, tuple[str, ...]]]:
        folders = (self.site.home, self.site.project)
        return [(folder / ".cursor/mcp.json", ("mcpServers",)) for folder in folders]

    def locations(self) -> list[Location]:
        return [*self._always, self._rules, self._misnamed, *self._nested]

    def instruct(self, prompt: Prompt) -> None:
        for source in self._always:
            if (document := prompt.read(source)) not in prompt.verdicts:
                prompt.send(source, as_utf8(document).strip())
        for source in prompt.on(self._rules):
            _send_rule(prompt, source)
        for source in prompt.on(self._misnamed):
            prompt.pass_over(source, Fate.IGNORED, _("a rule's name must end in .mdc"))
        defer_nested(prompt, prompt.on(*self._nested))


def _send_rule(prompt: Prompt, source: Source) -> None:
    text = as_utf8(prompt.read(source))
    if _field(text, "alwaysApply") == "true":
        prompt.send(source, split_frontmatter(text)[1].strip())
    elif globs := _field(text, "globs"):
        prompt.defer(source, _("it loads once a file that matches {paths} is read", paths=globs))
    elif description := _field(text, "description"):
        prompt.defer(source, _("only its description is sent, until the model asks for it"))
        prompt.parts.append(Part(source.path, description))
    else:
        prompt.defer(source, _("it loads only when it is attached"))


def _field(text: str, key: str) -> str:
    """Return a value in a rule's frontmatter. That need not be YAML, so its line comes first."""
    line = re.search(rf"^{key}:(.*)", split_frontmatter(text)[0], re.MULTILINE)
    value = line[1].strip() if line else ""
    if value and value[0] not in "[>|":
        return value.strip("'\"")
    listed = frontmatter_value(text, key)
    return " ".join(listed.split()) if isinstance(listed, str) else ", ".join(strings(listed))


AGENT = CursorEditor
