"""It sends the first 40 lines of its memory, `AGENTS.md`, and what their `include` lines name."""

import re
import tomllib
from pathlib import Path

from memdeck.agents import shells
from memdeck.agents.base import Agent
from memdeck.agents.events import Message, Speaker
from memdeck.agents.jsonl import JsonLines, files_in, rows
from memdeck.agents.load import Load, Meter, Unit, count_left_out, up_to_line
from memdeck.agents.patches import SettingsPatch
from memdeck.agents.site import folder_from
from memdeck.store.document import Role, Scope
from memdeck.store.reading import read_text


class ToyTranscripts(JsonLines):
    def __init__(self, store):
        self.store = store

    def chats(self, folders, since=0):
        return map(self.describe, files_in([self.store], ".log", since=since))

    def recognises(self, row):
        return "toy_says" in row or "toy_hears" in row

    def read(self, chat, cursor):
        for row in rows(chat.path, cursor):
            for key, speaker in (("toy_hears", Speaker.PERSON), ("toy_says", Speaker.ASSISTANT)):
                if isinstance(row.get(key), str):
                    yield Message(None, speaker, row[key])


class Toy(Agent):
    name = "toy"

    def __init__(self, site):
        super().__init__(site)
        self.home = folder_from("TOY_HOME", Path.home() / ".toy")
        settings = tomllib.loads(read_text(self.depends_on(self.home / "toy.toml")))
        self.limit = settings.get("lines", 40)
        memory = self.source(self.home / "memory.md", Scope.GLOBAL, Role.MEMORY, lock=_lock)
        self.targets = {"global": memory}

    def locations(self):
        return [self.targets["global"], self.shared("AGENTS.md")]

    def shared(self, name):
        project = self.site.project
        traits = {"private": False, "boundary": project, "borrowed": True, "lock": _lock}
        return self.source(project / name, Scope.PROJECT, Role.INSTRUCTIONS, **traits)

    def sources(self, files):
        for source in self.locations():
            yield source
            yield from map(self.shared, re.findall(r"include (\S+)", files[source].text))

    def load(self, snapshot):
        lines, verdicts = [], {}
        for document in snapshot.of(self.name):
            verdicts[document] = up_to_line(document, self.limit - len(lines), "too many lines")
            lines += document.text.splitlines()
        text, left_out = "\n".join(lines[: self.limit]), count_left_out(*verdicts.values())
        facts = (len(lines), self.limit, Unit.LINES, text, list(verdicts), left_out)
        return Load(self.title, text, [Meter(self.name, "memory", *facts)], verdicts, {})

    def transcripts(self):
        return ToyTranscripts(self.home / "chats")

    def patches(self, launcher, *, user):
        file = self.home / "toy.toml" if user else self.site.project / "toy.toml"
        hooks = [
            SettingsPatch(file, ("on", e), [{"command": launcher.hook(shells.cmd)}])
            for e in ("hello", "bye")
        ]
        return [*hooks, launcher.server(file, "servers", user=user)]


def _lock(real):
    return real.with_name(f".{real.name}.toy-lock")


AGENT = Toy
