"""Layouts for Claude Code, Codex and Qwen Code: edge cases, then seeded random ones."""

import random
from pathlib import Path

from live.layouts.building import CLAUDE_MEMORY, Layout, chain, each, for_one, items, topic

AGENTS = ("claude", "codex", "qwen")
_RANDOM_LAYOUTS = 16
_QWEN = "~/.qwen/projects/SLUG/memory"
_MEMORIES_ON = {"~/.codex/config.toml": "[features]\nmemories = true\n"}


def _claude():
    yield (
        "every level",
        each(
            "~/.claude/CLAUDE.md",
            "~/.claude/rules/a.md",
            "../CLAUDE.md",
            "CLAUDE.md",
            ".claude/CLAUDE.md",
            ".claude/rules/deep/b.md",
            "CLAUDE.local.md",
            "AGENTS.md",
            "web/CLAUDE.md",
            f"{CLAUDE_MEMORY}/MEMORY.md",
            f"{CLAUDE_MEMORY}/topic.md",
        ),
    )
    yield "imports seven deep", chain("CLAUDE.md", 7)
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
            **each("a.md", "b.md", "c.md", "d.png", "e.md", "f.md", "g.md"),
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
            **each(".claude/rules/c.txt", ".claude/rules/.d.md", ".claude/rules/E.MD"),
        },
    )
    yield "AGENTS.md alone", each("AGENTS.md", ".claude/AGENTS.md", "~/.claude/CLAUDE.md")
    yield "an empty CLAUDE.md", {"CLAUDE.md": "\n", **each("AGENTS.md")}
    yield "CLAUDE.md as a link", {"CLAUDE.md": Path("AGENTS.md"), **each("AGENTS.md")}
    yield "a link that leaves", {"CLAUDE.md": Path("../../far.md"), **each("../../far.md")}
    yield (
        "imports that leave",
        {
            "CLAUDE.md": "§ @../far.md\n",
            "~/.claude/CLAUDE.md": "§ @~/mine.md\n",
            **each("../far.md", "~/mine.md"),
        },
    )
    yield (
        "excludes",
        {
            ".claude/settings.json": '{"claudeMdExcludes": ["**/rules/a*.md", "ROOT/CLAUDE.md"]}',
            **each("CLAUDE.md", "AGENTS.md", ".claude/rules/ab.md", ".claude/rules/b.md"),
        },
    )
    yield "index of 205 lines", {f"{CLAUDE_MEMORY}/MEMORY.md": "# Index\n\n" + items(203)}
    yield "index of emoji", {f"{CLAUDE_MEMORY}/MEMORY.md": items(40, "🙂" * 400)}
    yield "index with comments", {f"{CLAUDE_MEMORY}/MEMORY.md": "<!--\n§\n-->\n\n" * 9 + items(201)}
    yield (
        "memory off",
        {
            "~/.claude/settings.json": '{"autoMemoryEnabled": false}',
            **each("CLAUDE.md", f"{CLAUDE_MEMORY}/MEMORY.md"),
        },
    )
    yield "a bad settings file", {".claude/settings.json": "{", **each("CLAUDE.md")}


def _codex():
    yield (
        "overrides",
        each(
            "~/.codex/AGENTS.md", "~/.codex/AGENTS.override.md", "AGENTS.md", "AGENTS.override.md"
        ),
    )
    yield (
        "empty overrides",
        {
            "~/.codex/AGENTS.override.md": "\n",
            "AGENTS.override.md": "",
            **each("~/.codex/AGENTS.md", "AGENTS.md"),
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
            **each("~/.codex/AGENTS.md", "AGENTS.md"),
        },
    )
    memory = each("~/.codex/memories/MEMORY.md", "AGENTS.md")
    summary = {"~/.codex/memories/memory_summary.md": "v1\n\n" + items(300, "中文 ")}
    yield "memories off", memory | summary
    yield "a summary that loses its middle", memory | summary | _MEMORIES_ON


def _qwen():
    yield (
        "every level",
        each(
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
    yield "imports seven deep", chain("QWEN.md", 7)
    yield (
        "odd imports",
        {
            "QWEN.md": "§\n\n@a.md @a.md @gone.md @../far.md `@b.md`\n\n§\n",
            "a.md": "§ @QWEN.md\n",
            **each("b.md", "../far.md"),
        },
    )
    yield (
        "another file name",
        {
            "~/.qwen/settings.json": '{"context": {"fileName": "TEAM.md"}}',
            **each("TEAM.md", "QWEN.md"),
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
    yield Layout("from a subfolder", AGENTS, each(*tree), "web/app")
    users = ("~/.claude/CLAUDE.md", "~/.codex/AGENTS.md", "~/.qwen/QWEN.md", "~/AGENTS.md")
    yield Layout("under the home folder", AGENTS, each(*users, "AGENTS.md"), under_home=True)
    windows = "\ufeff# Rules\r\n\r\n- §\r\n\r\n@a.md\r\n\r\n- §\r\n"
    yield Layout("saved on Windows", AGENTS, {"AGENTS.md": windows, "a.md": "- §\r\n"})
    big = {"AGENTS.md": items(340, "中" * 20), "web/AGENTS.md": items(90), "web/a/AGENTS.md": "§"}
    yield Layout("the nearest file is lost first", ("codex",), big, "web/a")
    off = '{"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}'
    yield Layout(
        "memory off in env",
        ("claude",),
        {"~/.claude/settings.json": off, **each("CLAUDE.md", f"{CLAUDE_MEMORY}/MEMORY.md")},
    )
    files = {
        "CLAUDE.md": "§\n\n@my docs/a.md\n\n@my\\ docs/b.md\n",
        ".claude/rules/g.md": '---\nglobs: ["ui/**"]\n---\n- §\n',
        ".claude/rules/linked.md": Path("../../rules/m.mdc"),
        **each(
            "my docs/a.md",
            "my docs/b.md",
            ".claude/claude.md",
            ".claude/rules/c.mdc",
            "rules/m.mdc",
        ),
    }
    yield Layout("files that fail silently", ("claude",), files)


def random_layout(seed):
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
    for index in (f"{CLAUDE_MEMORY}/MEMORY.md", f"{_QWEN}/MEMORY.md"):
        files[index] = items(chance.choice([3, 120, 210]), "y" * chance.choice([0, 200]))
    return Layout(f"seed {seed}", AGENTS, files, chance.choice(["", "", "web", "web/app"]))


LAYOUTS = [
    *for_one("claude", _claude()),
    *for_one("codex", _codex()),
    *for_one("qwen", _qwen()),
    *_shared(),
    *map(random_layout, range(_RANDOM_LAYOUTS)),
]
