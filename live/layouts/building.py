"""What a layout is, and helpers for writing one.

Each § becomes a sentence between two unique marks, so a request shows what arrived, in order.
"""

import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memdeck.text.digest import digest

MARK = re.compile(r"MK\d{5}")
CLAUDE_MEMORY = "~/.claude/projects/SLUG/memory"


class Layout(NamedTuple):
    name: str
    agents: tuple[str, ...]
    files: dict[str, str | Path]
    """By path from the repository's root or `~`. A `Path` makes a link."""
    cwd: str = ""
    under_home: bool = False
    git: tuple[str, ...] = ()
    """Commands that run in the new repository before the files are written."""

    @property
    def fingerprint(self):
        files = {name: str(content) for name, content in self.files.items()}
        return digest(repr((files, self.cwd, self.under_home, *self.git)))[:12]

    def build(self, box):
        """Returns the working directory."""
        box.project = (box.home if self.under_home else box.root) / "code/shop"
        box.project.mkdir(parents=True)
        box.git("init", "-q")
        for command in self.git:
            box.git(*command.split())
        (box.project / self.cwd).mkdir(parents=True, exist_ok=True)
        marks = (f"MK{number:05}" for number in count())
        slug = re.sub("[^a-zA-Z0-9]", "-", str(box.project))
        for name, content in self.files.items():
            name = name.replace("SLUG", slug)
            path = box.home / name[2:] if name.startswith("~/") else box.project / name
            if isinstance(content, Path):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.symlink_to(content)
                continue
            text = re.sub("§", lambda _: f"{next(marks)} 规则 holds {next(marks)}", content)
            text = text.replace("ROOT", str(box.project)).replace("HOMEDIR", str(box.home))
            box.write(path, text)
        return (box.project / self.cwd).resolve()


def items(number, padding=""):
    return f"- {padding}§\n" * number


def topic(kind="project"):
    return f"---\nname: note\ndescription: a note\ntype: {kind}\n---\n\n- §\n"


def chain(first, length):
    files = {f"d{n}.md": f"- §\n\n@d{n + 1}.md\n\n- §\n" for n in range(1, length)}
    return {first: "- §\n\n@d1.md\n", **files, f"d{length}.md": items(1)}


def each(*names):
    return dict.fromkeys(names, items(2))


def for_one(agent, cases):
    """Makes a layout of each pair of a name and its files."""
    return [Layout(f"{agent}: {name}", (agent,), files) for name, files in cases]
