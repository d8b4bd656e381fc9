"""Arrangements of files to give the agents: edge cases, then seeded random ones.

Each § becomes a sentence between two unique marks, so a request shows what arrived, in order.
"""

import random
import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memdeck.text.digest import digest

MARK = re.compile(r"MK\d{5}")
ALL = ("claude", "codex", "qwen")
_RANDOM_LAYOUTS = 16
_CLAUDE, _QWEN = "~/.claude/projects/SLUG/memory", "~/.qwen/projects/SLUG/memory"
_MEMORIES_ON = {"~/.codex/config.toml": "[features]\nmemories = true\n"}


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


def _chain(first, length):
    files = {f"d{n}.md": f"- §\n\n@d{n + 1}.md\n\n- §\n" for n in range(1, length)}
    return {first: "- §\n\n@d1.md\n", **files, f"d{length}.md": items(1)}


def _each(*names):
    return dict.fromkeys(names, items(2))


def _claude():
    yield (
        "every level",
        _each(
            "~/.claude/CLAUDE.md",
            "~/.claude/rules/a.md",
            "../CLAUDE.md",
            "CLAUDE.md",
            ".claude/CLAUDE.md",
            ".claude/rules/deep/b.md",
            "CLAUDE.local.md",
            "AGENTS.md",
            "web/CLAUDE.md",
            f"{_CLAUDE}/MEMORY.md",
            f"{_CLAUDE}/topic.md",
        ),
    )
    yield "imports seven deep", _chain("CLAUDE.md", 7)
    yield (
        "a cycle and a dead import",
        {
            "CLAUDE.md": "§ @a.md and @gone.md\n",
            "a.md": "§\n\n@CLAUDE.md @b.md\n",
            "b.md": "§ @a.md\n",
        },
    )
    yield (
        "what is no import",
        {
            "CLAUDE.md": "`@a.md`\n\n```\n@b.md\n```\n\n"
            "me@c.md @d.png @e.md#top **@f.md**\n\n- @g.md,\n",
            **_each("a.md", "b.md", "c.md", "d.png", "e.md", "f.md", "g.md"),
        },
    )
    yield (
        "comments and frontmatter",
        {
            "CLAUDE.md": "---\ntitle: §\n---\n- §\n\n<!-- § @a.md -->\n\n"
            "```\n<!-- § -->\n```\n\n§\n",
            "a.md": items(1),
        },
    )
    yield (
        "rules with paths",
        {
            ".claude/rules/a.md": '---\npaths: ["src/**"]\n---\n- §\n',
            ".claude/rules/b.md": '---\npaths: "**"\n---\n- §\n',
            **_each(".claude/rules/c.txt", ".claude/rules/.d.md", ".claude/rules/E.MD"),
        },
    )
    yield "AGENTS.md alone", _each("AGENTS.md", ".claude/AGENTS.md", "~/.claude/CLAUDE.md")
    yield "an empty CLAUDE.md", {"CLAUDE.md": "\n", **_each("AGENTS.md")}
    yield "CLAUDE.md as a link", {"CLAUDE.md": Path("AGENTS.md"), **_each("AGENTS.md")}
    yield "a link that leaves", {"CLAUDE.md": Path("../../far.md"), **_each("../../far.md")}
    yield (
        "imports that leave",
        {
            "CLAUDE.md": "§ @../far.md\n",
            "~/.claude/CLAUDE.md": "§ @~/mine.md\n",
            **_each("../far.md", "~/mine.md"),
        },
    )
    yield (
        "excludes",
        {
            ".claude/settings.json": '{"claudeMdExcludes": ["**/rules/a*.md", "ROOT/CLAUDE.md"]}',
            **_each("CLAUDE.md", "AGENTS.md", ".claude/rules/ab.md", ".claude/rules/b.md"),
        },
    )
    yield "index of 205 lines", {f"{_CLAUDE}/MEMORY.md": "# Index\n\n" + items(203)}
    yield "index of emoji", {f"{_CLAUDE}/MEMORY.md": items(40, "🙂" * 400)}
    yield "index with comments", {f"{_CLAUDE}/MEMORY.md": "<!--\n§\n-->\n\n" * 9 + items(201)}
    yield (
        "memory off",
        {
            "~/.claude/settings.json": '{"autoMemoryEnabled": false}',
            **_each("CLAUDE.md", f"{_CLAUDE}/MEMORY.md"),
        },
    )
    yield "a bad settings file", {".claude/settings.json": "{", **_each("CLAUDE.md")}


def _codex():
    yield (
        "overrides",
        _each(
            "~/.codex/AGENTS.md", "~/.codex/AGENTS.override.md", "AGENTS.md", "AGENTS.override.md"
        ),
    )
    yield (
        "empty overrides",
        {
            "~/.codex/AGENTS.override.md": "\n",
            "AGENTS.override.md": "",
            **_each("~/.codex/AGENTS.md", "AGENTS.md"),
        },
    )
    yield "past the limit", {"AGENTS.md": items(400, "中" * 20)}
    yield (
        "a lower limit and a fallback",
        {
            "~/.codex/config.toml": (
                'project_doc_max_bytes = 300\nproject_doc_fallback_filenames = ["TEAM.md"]\n'
            ),
            "TEAM.md": items(20),
        },
    )
    yield (
        "untrusted",
        {
            "~/.codex/config.toml": '[projects."ROOT"]\ntrust_level = "untrusted"\n',
            **_each("~/.codex/AGENTS.md", "AGENTS.md"),
        },
    )
    memory = _each("~/.codex/memories/MEMORY.md", "AGENTS.md")
    summary = {"~/.codex/memories/memory_summary.md": "v1\n\n" + items(300, "中文 ")}
    yield "memories off", memory | summary
    yield "a summary that loses its middle", memory | summary | _MEMORIES_ON


def _qwen():
    yield (
        "every level",
        _each(
            "~/.qwen/QWEN.md",
            "~/.qwen/AGENTS.md",
            "../QWEN.md",
            "../../QWEN.md",
            "QWEN.md",
            "AGENTS.md",
            ".qwen/QWEN.local.md",
            ".qwen/rules/b.md",
            ".qwen/rules/a/z.md",
            "~/.qwen/rules/c.md",
        ),
    )
    yield "imports seven deep", _chain("QWEN.md", 7)
    yield (
        "odd imports",
        {
            "QWEN.md": "§\n\n@a.md @a.md @gone.md @../far.md `@b.md`\n\n§\n",
            "a.md": "§ @QWEN.md\n",
            **_each("b.md", "../far.md"),
        },
    )
    yield (
        "another file name",
        {
            "~/.qwen/settings.json": '{"context": {"fileName": "TEAM.md"}}',
            **_each("TEAM.md", "QWEN.md"),
        },
    )
    yield (
        "rules with paths and comments",
        {
            ".qwen/rules/a.md": '---\npaths: ["src/**"]\n---\n- §\n',
            ".qwen/rules/b.md": "- §\n\n<!-- § -->\n\n- §\n",
        },
    )
    indexes = {"~/.qwen/memories/MEMORY.md": items(3), f"{_QWEN}/MEMORY.md": items(205)}
    yield "indexes", indexes | {f"{_QWEN}/a.md": topic(), f"{_QWEN}/b.md": topic('"user"')}
    yield "a long index", {f"{_QWEN}/MEMORY.md": items(60, "x" * 500)}
    off = '{"memory": {"enableManagedAutoMemory": false}}'
    yield "memory off", indexes | {"~/.qwen/settings.json": off}


def _shared():
    tree = ("AGENTS.md", "web/AGENTS.md", "web/app/AGENTS.md", "api/AGENTS.md", "../AGENTS.md")
    yield Layout("from a subfolder", ALL, _each(*tree), "web/app")
    users = ("~/.claude/CLAUDE.md", "~/.codex/AGENTS.md", "~/.qwen/QWEN.md", "~/AGENTS.md")
    yield Layout("under the home folder", ALL, _each(*users, "AGENTS.md"), under_home=True)
    windows = "\ufeff# Rules\r\n\r\n- §\r\n\r\n@a.md\r\n\r\n- §\r\n"
    yield Layout("saved on Windows", ALL, {"AGENTS.md": windows, "a.md": "- §\r\n"})
    big = {"AGENTS.md": items(340, "中" * 20), "web/AGENTS.md": items(90), "web/a/AGENTS.md": "§"}
    yield Layout("the nearest file is lost first", ("codex",), big, "web/a")


def _random(seed):
    chance = random.Random(seed)
    names = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "QWEN.md")
    imported = ["docs/a.md", "docs/b.md", "web/c.md", "d.md"]
    places = [
        *(folder + name for folder in ("../", "", "web/", "web/app/") for name in names),
        *("~/.claude/CLAUDE.md", "~/.codex/AGENTS.md", "~/.qwen/QWEN.md", ".claude/CLAUDE.md"),
        *(".claude/rules/a.md", "~/.claude/rules/b.md", ".qwen/rules/a.md", ".qwen/QWEN.local.md"),
    ]
    blocks = (
        "- §",
        "- §\n  - §\n- §",
        "1. §\n2. §",
        "§\n§",
        "## Heading\n\n§",
        "> §",
        "```sh\n§\n```",
        "<!-- § -->",
        "| a | b |\n|---|---|\n| § | c |",
        items(150, "很长的一条规则" * 3).rstrip(),
    )

    def text():
        parts = chance.choices(blocks, k=chance.randint(0, 4))
        for target in chance.sample([*imported, "b.md", "../d.md", "c.md"], chance.randint(0, 2)):
            form = chance.choice(["@{}", "See @{} first.", "- @./{}", "`@{}`"])
            parts.insert(chance.randint(0, len(parts)), form.format(target))
        return ("\n\n".join(parts) + "\n").replace("\n", chance.choice(["\n", "\n", "\r\n"]))

    files = {name: text() for name in (*chance.sample(places, chance.randint(5, 12)), *imported)}
    for index in (f"{_CLAUDE}/MEMORY.md", f"{_QWEN}/MEMORY.md"):
        files[index] = items(chance.choice([3, 120, 210]), "y" * chance.choice([0, 200]))
    return Layout(f"seed {seed}", ALL, files, chance.choice(["", "", "web", "web/app"]))


LAYOUTS = [
    *(
        Layout(f"{agent}: {name}", (agent,), files)
        for agent, cases in zip(ALL, (_claude, _codex, _qwen), strict=True)
        for name, files in cases()
    ),
    *_shared(),
    *map(_random, range(_RANDOM_LAYOUTS)),
]
