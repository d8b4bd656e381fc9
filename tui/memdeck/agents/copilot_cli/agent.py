"""Copilot CLI: its own instruction files and those of three other agents. It has no memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from memdeck.agents import imports
from memdeck.agents.base import Agent
from memdeck.agents.copilot.hooks import hooks_in
from memdeck.agents.copilot_cli.transcripts import SessionFolders
from memdeck.agents.instructions_agent import InstructionsAgent
from memdeck.agents.load import Fate, Load, Part, as_utf8, joined
from memdeck.agents.pasting import Import, Pasting, Word
from memdeck.agents.patches import Launcher, SettingsPatch
from memdeck.agents.prompt import Prompt
from memdeck.agents.settings import frontmatter_value, strings
from memdeck.agents.site import Site, folder_from
from memdeck.base.i18n import _
from memdeck.store.document import Document, Scope, Source
from memdeck.store.shelf import Location, Shelf, claim_on

_OWN = ".github/copilot-instructions.md"
_WITHOUT_IMPORTS = "GEMINI.md"
_NAMES = (_OWN, "AGENTS.md", "CLAUDE.md", _WITHOUT_IMPORTS)
_EVERY_FILE = {"**", "**/*", "*"}


class CopilotCli(InstructionsAgent):
    name = "copilot-cli"
    main_files = (_OWN,)
    follows_imports = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.home = folder_from("COPILOT_HOME", site.home / ".copilot")
        self.is_installed = os.path.isdir(self.depends_on(self.home))
        self._global = self.instructions(self.home / "copilot-instructions.md", Scope.GLOBAL)
        ends = list(dict.fromkeys([self.root, site.project]))
        # The folders between the root and the project come last.
        folders = dict.fromkeys([*ends, *reversed(site.down_from(self.root))])
        self._project = [
            self.instructions(folder / name, borrowed=name != _OWN)
            for folder in folders
            for name in _NAMES
        ]
        rules = partial(Shelf, suffix=".instructions.md", depth=8)
        shared = partial(self.instructions, borrowed=True)
        self._rules = [
            rules(self.home / "instructions", partial(self.instructions, scope=Scope.GLOBAL)),
            *(rules(folder / ".github/instructions", self.instructions) for folder in ends),
            *(Shelf(folder / ".claude/rules", shared, depth=8) for folder in ends),
        ]
        self.targets = {"global": self._global, "project": self._project[0]}

    def locations(self) -> list[Location]:
        return [self._global, *self._project, *self._rules]

    def instruct(self, prompt: Prompt) -> None:
        _MainFile(self, prompt, self.home).send(self._global)
        by_text: dict[str, Source] = {}
        for source in self._project:
            text = as_utf8(prompt.read(source)).strip()
            if by_text.setdefault(text, source) is not source:
                # Its entries do reach the model, through the first file that has them.
                prompt.send(source, "")
            elif source.path.name == _WITHOUT_IMPORTS:
                prompt.send(source, text)
            else:
                _MainFile(self, prompt, self.root).send(source)
        prompt.parts += list(self._send_rules(prompt))

    def projects(self) -> set[Path]:
        chats = self.transcripts()
        return chats.folders_of(chats.files(), 1000)

    def transcripts(self) -> SessionFolders:
        return SessionFolders(self.home / "session-state")

    def recorded_part(self, load: Load) -> str:
        """Leave out the rules. Its chats hold them too, but no tag tells where they end."""
        parts = load.parts_without_listing
        return joined([part for part in parts if not claim_on(self._rules, part.path)])

    def patches(self, launcher: Launcher, *, user: bool) -> Sequence[SettingsPatch]:
        root = self.site.project
        hooks = (self.home if user else root / ".github") / "hooks/memdeck-cli.json"
        servers = self.home / "mcp-config.json" if user else root / ".mcp.json"
        return [*hooks_in(hooks, launcher), launcher.server(servers, user=user)]

    def after_connecting(self, *, user: bool) -> str:
        return (
            "" if user else _("Copilot CLI reads these settings only in a folder that you trust.")
        )

    def _send_rules(self, prompt: Prompt) -> Iterator[Part]:
        """Send the rules for every file, and yield the table row that lists each other rule."""
        for source in prompt.on(*self._rules):
            text = as_utf8(prompt.read(source))
            key = "paths" if source.borrowed else "applyTo"
            globs = ",".join(strings(frontmatter_value(text, key)))
            if not globs or _EVERY_FILE.intersection(map(str.strip, globs.split(","))):
                prompt.send(source, text.strip())
                continue
            reason = _("it is listed, for the model to read before it changes {paths}", paths=globs)
            prompt.defer(source, reason)
            description = " ".join(strings(frontmatter_value(text, "description")))
            yield Part(source.path, f"| {globs} | '{source.name}' | {description} |", "\n")


class _MainFile(Pasting):
    """An import stays as a word, and its file follows it the first time that it is named."""

    def __init__(self, agent: Agent, prompt: Prompt, root: Path) -> None:
        super().__init__(agent, prompt, root)
        self._pasted: set[Document] = set()

    def words_in(self, document: Document) -> Iterable[Word]:
        words = super().words_in(document)
        return [word._replace(written=word.written.rstrip(".,;:!?)")) for word in words]

    def replace(self, found: Import) -> None:
        (line, _start, written), target, trail = found
        self.add(f"@{written}")
        if self.is_outside(found):
            return
        document = self.prompt.read(target)
        opening = f'\n<imported_custom_instruction source="{target.path}"'
        if not document.exists:
            imports.report_missing(self.prompt, trail[-1], line, written)
        elif document.outside:
            self.prompt.pass_over(
                target, Fate.IGNORED, _("@{path} is outside the project", path=written)
            )
        elif document in trail or document in self._pasted:
            self.add(f'{opening} skipped="already-loaded" />')
            if document in trail:
                imports.report_cycle(self.prompt, trail[-1], line, written)
        else:
            self._pasted.add(document)
            self.add(f"{opening}>\n")
            self.expand(target, trail)
            self.add("\n</imported_custom_instruction>")


AGENT = CopilotCli
