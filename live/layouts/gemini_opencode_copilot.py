"""Layouts for Gemini CLI, OpenCode and Copilot CLI: edge cases, then seeded random ones."""

import random
from pathlib import Path

from live.layouts.building import Layout, chain, each, for_one
from live.layouts.claude_codex_qwen import random_layout

AGENTS = ("gemini", "opencode", "copilot-cli")


def _gemini():
    yield (
        "every level",
        each(
            "~/.gemini/GEMINI.md",
            "../GEMINI.md",
            "GEMINI.md",
            "AGENTS.md",
            "web/GEMINI.md",
            ".gemini/GEMINI.md",
        ),
    )
    yield "imports seven deep", chain("GEMINI.md", 7)
    yield (
        "odd imports",
        {
            "GEMINI.md": "§\n\n@a.md @a.md @gone.md @../far.md `@b.md` @c.md, "
            "@types/node me@d.md @e.txt\n\n<!-- § -->\n\n```\n@f.md\n```\n\n§\n",
            "a.md": "§ @GEMINI.md\n",
            **each("b.md", "c.md", "d.md", "e.txt", "f.md", "../far.md"),
        },
    )
    yield (
        "more file names",
        {
            "~/.gemini/settings.json": '{"context": {"fileName": ["TEAM.md", "AGENTS.md"]}}',
            **each(
                "TEAM.md", "GEMINI.md", "AGENTS.md", "~/.gemini/AGENTS.md", "~/.gemini/GEMINI.md"
            ),
        },
    )
    yield (
        "flat imports",
        {
            ".gemini/settings.json": '{"context": {"importFormat": "flat"}}',
            **chain("GEMINI.md", 3),
        },
    )
    yield (
        "private memory",
        {
            "~/.gemini/projects.json": '{"projects": {"ROOT": "shop"}}',
            "~/.gemini/tmp/shop/.project_root": "ROOT",
            **each(
                "~/.gemini/tmp/shop/memory/MEMORY.md",
                "~/.gemini/tmp/shop/memory/topic.md",
                "~/.gemini/GEMINI.md",
                "GEMINI.md",
            ),
        },
    )
    yield (
        "an extension",
        {
            "~/.gemini/extensions/pay/gemini-extension.json": '{"name": "pay", "version": "1.0.0"}',
            **each("~/.gemini/extensions/pay/GEMINI.md", "GEMINI.md"),
        },
    )
    yield "a link to AGENTS.md", {"GEMINI.md": Path("AGENTS.md"), **each("AGENTS.md")}


def _opencode():
    yield (
        "every level",
        each(
            "~/.config/opencode/AGENTS.md",
            "~/.claude/CLAUDE.md",
            "../AGENTS.md",
            "AGENTS.md",
            "CLAUDE.md",
            "web/AGENTS.md",
        ),
    )
    yield (
        "Claude Code's files",
        {"CLAUDE.md": "§ @a.md\n", **each("~/.claude/CLAUDE.md", "CONTEXT.md", "a.md")},
    )
    yield "an empty AGENTS.md", {"AGENTS.md": "", **each("CLAUDE.md")}
    yield (
        "files named in the settings",
        {
            "opencode.jsonc": "{\n// The rules\n"
            '"instructions": ["docs/*.md", "~/mine.md", "AGENTS.md", ".cursor/rules/a.mdc"]}',
            "~/.config/opencode/opencode.json": '{"instructions": ["TEAM.md"]}',
            **each(
                "AGENTS.md",
                "docs/a.md",
                "docs/deep/c.md",
                "~/mine.md",
                "TEAM.md",
                ".cursor/rules/a.mdc",
            ),
        },
    )


def _copilot_cli():
    yield (
        "every level",
        each(
            "~/.copilot/copilot-instructions.md",
            "~/.copilot/instructions/a.instructions.md",
            "~/.claude/CLAUDE.md",
            ".github/copilot-instructions.md",
            "../AGENTS.md",
            "AGENTS.md",
            "CLAUDE.md",
            ".claude/CLAUDE.md",
            "CLAUDE.local.md",
            "GEMINI.md",
            ".github/instructions/b.instructions.md",
            ".github/instructions/deep/a.instructions.md",
            ".github/instructions/c.md",
            ".claude/rules/a.md",
            "~/.claude/rules/b.md",
            "web/AGENTS.md",
        ),
    )
    yield "imports seven deep", chain("AGENTS.md", 7)
    yield (
        "odd imports",
        {
            "AGENTS.md": "§\n\n@a.md @a.md @gone.md @../far.md `@b.md` @c.md, me@d.md\n\n"
            "<!-- § -->\n\n```\n@f.md\n```\n\n§\n",
            "GEMINI.md": "§ @e.md\n",
            "a.md": "§ @AGENTS.md\n",
            **each("b.md", "c.md", "d.md", "e.md", "f.md", "../far.md"),
        },
    )
    yield "CLAUDE.md as a link", {"CLAUDE.md": Path("AGENTS.md"), **each("AGENTS.md")}
    yield "CLAUDE.md imports AGENTS.md", {"CLAUDE.md": "§\n\n@AGENTS.md\n", **each("AGENTS.md")}
    yield "only .claude/CLAUDE.md", each(".claude/CLAUDE.md")
    yield (
        "files for some paths",
        {
            ".github/instructions/a.instructions.md": '---\napplyTo: "**"\n'
            "description: §\n---\n- §\n",
            ".github/instructions/b.instructions.md": '---\napplyTo:\n  - "*"\n---\n- §\n',
            ".github/instructions/c.instructions.md": '---\napplyTo: "src/**"\n'
            "description: §\n---\n- §\n",
            ".claude/rules/d.md": '---\npaths: ["src/**"]\n---\n- §\n',
        },
    )


def _shared():
    tree = [
        folder + name
        for folder in ("", "web/", "web/App/", "api/")
        for name in ("AGENTS.md", "GEMINI.md")
    ]
    yield Layout(
        "three names from a subfolder",
        AGENTS,
        each(*tree, "web/CLAUDE.md", "web/.github/copilot-instructions.md"),
        "web/App",
    )
    windows = "\ufeff# Rules\r\n\r\n- §\r\n\r\n@a.md\r\n\r\n- §\r\n"
    yield Layout(
        "two names saved on Windows",
        AGENTS,
        {"AGENTS.md": windows, "GEMINI.md": windows, "a.md": "- §\r\n"},
    )


def _random(seed):
    chance, layout = random.Random(seed), random_layout(seed)
    texts = [text for name, text in layout.files.items() if "memory" not in name]
    places = [
        "GEMINI.md",
        "web/GEMINI.md",
        "web/app/GEMINI.md",
        "~/.gemini/GEMINI.md",
        "~/.config/opencode/AGENTS.md",
        "~/.copilot/copilot-instructions.md",
        ".github/copilot-instructions.md",
        ".github/instructions/a.instructions.md",
    ]
    more = {name: chance.choice(texts) for name in chance.sample(places, 5)}
    return Layout(f"seed {seed}", AGENTS, layout.files | more, layout.cwd)


LAYOUTS = [
    *for_one("gemini", _gemini()),
    *for_one("opencode", _opencode()),
    *for_one("copilot-cli", _copilot_cli()),
    *_shared(),
    *map(_random, range(100, 105)),
]
