"""Layouts of skills, commands and subagents, whose descriptions an agent lists at the start."""

import json
import random

from live.layouts.building import Layout, items

SIX = ("claude", "codex", "qwen", "gemini", "opencode", "copilot-cli")
_FOLDERS = (
    ".claude",
    ".agents",
    ".codex",
    ".qwen",
    ".gemini",
    ".opencode",
    ".github",
    "~/.claude",
    "~/.agents",
    "~/.codex",
    "~/.qwen",
    "~/.gemini",
    "~/.config/opencode",
    "~/.copilot",
)
_WORDS = "Prepares the billing report for an audit. "


def described(name, description="§", more=""):
    """The body has a mark too, which must never arrive."""
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n- §\n"


def skills(folder, *names, description="§"):
    return {f"{folder}/skills/{name}/SKILL.md": described(name, description) for name in names}


def _every_folder():
    files = {}
    for number, folder in enumerate(_FOLDERS):
        files |= skills(folder, f"skill{number}")
        files[f"{folder}/commands/command{number}.md"] = described(f"command{number}")
        mode = "mode: subagent\n" if "opencode" in folder else ""
        files[f"{folder}/agents/helper{number}.md"] = described(f"helper{number}", more=mode)
    return files


def _odd(folder):
    """Skills that are misplaced, or whose frontmatter is unusual."""
    return {
        f"{folder}/skills/flat.md": described("flat"),
        f"{folder}/skills/group/nested/SKILL.md": described("nested"),
        f"{folder}/skills/lower/skill.md": described("lower"),
        f"{folder}/skills/bare/SKILL.md": "§\n\n- §\n",
        f"{folder}/skills/silent/SKILL.md": "---\nname: silent\n---\n§\n\n- §\n",
        f"{folder}/skills/nameless/SKILL.md": "---\ndescription: §\n---\n- §\n",
        f"{folder}/skills/folder/SKILL.md": described("other-name"),
        f"{folder}/skills/colon/SKILL.md": described("colon", "Use when: §"),
        f"{folder}/skills/lines/SKILL.md": described("lines", "|\n  §\n  §"),
        f"{folder}/skills/long/SKILL.md": described("long", f"§ {_WORDS * 28} § {_WORDS * 15} §"),
        f"{folder}/skills/when/SKILL.md": described("when", more="when_to_use: §\n"),
        f"{folder}/skills/manual/SKILL.md": described(
            "manual", more="disable-model-invocation: true\n"
        ),
        f"{folder}/skills/scoped/SKILL.md": described("scoped", more='paths: ["src/**"]\n'),
        f"{folder}/skills/windows/SKILL.md": "\ufeff" + described("windows").replace("\n", "\r\n"),
        f"{folder}/commands/git/commit.md": "§\n\n- §\n",
        f"{folder}/agents/team/deep.md": described("deep", more="tools: Read, Grep\n"),
        f"{folder}/agents/plain.md": items(1),
    }


def _switched_off():
    claude = {
        "skillOverrides": {"a": "off", "b": "name-only", "c": "user-invocable-only"},
        "permissions": {"deny": ["Agent(helper)"]},
    }
    yield (
        "claude",
        {
            ".claude/settings.local.json": json.dumps(claude),
            ".claude/agents/helper.md": described("helper"),
            **skills(".claude", *"abcd"),
        },
    )
    by_path = '[[skills.config]]\npath = "ROOT/.agents/skills/a/SKILL.md"\nenabled = false\n'
    by_name = '[[skills.config]]\nname = "b"\nenabled = false\n'
    yield (
        "codex",
        {
            "~/.codex/config.toml": by_path + "\n" + by_name,
            ".agents/skills/c/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
            **skills(".agents", *"abcd"),
        },
    )
    for agent in ("qwen", "gemini"):
        yield (
            agent,
            {
                f".{agent}/settings.json": '{"skills": {"disabled": ["a"]}}',
                **skills(".agents", *"ab"),
            },
        )
    yield (
        "opencode",
        {
            "opencode.json": '{"permission": {"skill": {"a": "deny"}, "task": {"helper": "deny"}}}',
            ".opencode/agents/helper.md": described("helper", more="mode: subagent\n"),
            **skills(".agents", *"ab"),
        },
    )
    yield (
        "copilot-cli",
        {"~/.copilot/settings.json": '{"disabledSkills": ["a"]}', **skills(".agents", *"ab")},
    )


def _plugins():
    def plugin(name):
        folder = f"~/.claude/plugins/cache/market/{name}/1.0.0"
        return {
            f"{folder}/.claude-plugin/plugin.json": json.dumps({"name": name}),
            f"{folder}/commands/refund.md": described("refund"),
            f"{folder}/agents/clerk.md": described("clerk"),
            **skills(folder, "invoice"),
        }

    names = ("pay", "ship")
    installed = {
        f"{name}@market": [
            {
                "scope": "user",
                "version": "1.0.0",
                "installPath": f"HOMEDIR/.claude/plugins/cache/market/{name}/1.0.0",
            }
        ]
        for name in names
    }
    market = "HOMEDIR/.claude/plugins/marketplaces/market"
    known = {
        "market": {
            "source": {"source": "github", "repo": "example/market"},
            "installLocation": market,
            "lastUpdated": "2026-01-01T00:00:00.000Z",
        }
    }
    enabled = {"pay@market": True, "ship@market": False}
    offered = {
        "name": "market",
        "owner": {"name": "Example"},
        "plugins": [{"name": name, "source": f"./{name}"} for name in names],
    }
    yield (
        "claude",
        {
            "~/.claude/plugins/installed_plugins.json": json.dumps(
                {"version": 2, "plugins": installed}
            ),
            "~/.claude/plugins/known_marketplaces.json": json.dumps(known),
            "~/.claude/plugins/marketplaces/market/.claude-plugin/marketplace.json": json.dumps(
                offered
            ),
            "~/.claude/settings.json": json.dumps({"enabledPlugins": enabled}),
            **plugin("pay"),
            **plugin("ship"),
        },
    )
    # Codex runs here with its plugins off, so it has no such layout.
    for agent in ("qwen", "gemini"):
        folder = f"~/.{agent}/extensions/pay"
        yield (
            agent,
            {
                f"{folder}/{agent}-extension.json": '{"name": "pay", "version": "1.0.0"}',
                f"{folder}/commands/refund.md": described("refund"),
                **skills(folder, "invoice"),
            },
        )


def _random(seed):
    chance = random.Random(seed)
    tree = chance.choice(["", "../fix"]) if seed % 2 else ".claude/worktrees/fix"
    git = ("commit -q --allow-empty -m start", f"worktree add -q {tree}") if tree else ()
    cwd = f"{tree or '.'}/{chance.choice(['.', 'web'])}"
    files = {}
    for _ in range(chance.randint(8, 16)):
        folder = chance.choice([*_FOLDERS, ".claude", ".agents"])
        if not folder.startswith("~"):
            folder = f"{chance.choice(['.', tree or '.', cwd])}/{folder}"
        description = f"§ {_WORDS * chance.choice([0, 3, 12])}§"
        files |= skills(folder, f"job{chance.randint(0, 11)}", description=description)
    for name in chance.sample(["AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md"], 3):
        files[f"{chance.choice(['.', tree or '.', cwd])}/{name}"] = items(2)
    return Layout(f"skills, seed {seed}", SIX, files, cwd, git=git)


_MANY = [f"job{number:03}" for number in range(150)]
_FULL = f"§ {_WORDS * 8}§"
LAYOUTS = [
    Layout("skills in every folder", SIX, _every_folder()),
    Layout("claude: odd skills", ("claude",), _odd(".claude")),
    Layout("odd skills", SIX[1:], _odd(".agents")),
    Layout("odd skills in Claude Code's folder", ("opencode", "copilot-cli"), _odd(".claude")),
    Layout("claude: 150 skills", ("claude",), skills(".claude", *_MANY, description=_FULL)),
    Layout("150 skills", SIX[1:], skills(".agents", *_MANY, description=_FULL)),
    Layout(
        "one name in many folders",
        SIX,
        {name: text for folder in _FOLDERS for name, text in skills(folder, "same").items()},
    ),
    Layout(
        "skills from a subfolder",
        SIX,
        {
            name: text
            for number, above in enumerate(("..", ".", "web", "web/app", "api"))
            for folder in (".claude", ".agents")
            for name, text in skills(f"{above}/{folder}", f"{folder[1:]}{number}").items()
        },
        "web",
    ),
    *(Layout(f"{agent}: skills switched off", (agent,), files) for agent, files in _switched_off()),
    *(Layout(f"{agent}: a plugin", (agent,), files) for agent, files in _plugins()),
    *map(_random, range(4)),
]

# Codex lists only names and paths unless this is set.
_DESCRIBING = {"~/.codex/config.toml": "[features]\nomit_skill_descriptions = false\n"}
LAYOUTS += [
    layout._replace(
        name=f"{layout.name}, with descriptions",
        agents=("codex",),
        files=layout.files
        | {name: text + layout.files.get(name, "") for name, text in _DESCRIBING.items()},
    )
    for layout in LAYOUTS
    if "codex" in layout.agents
]
