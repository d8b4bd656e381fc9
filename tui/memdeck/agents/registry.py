"""Every agent as plain data, so that a hook has to import only the agent that calls it."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, cast

from memdeck.base.errors import MemdeckError
from memdeck.text.refusals import not_one_of

if TYPE_CHECKING:
    from memdeck.agents.asking import Asking
    from memdeck.agents.hooks import Hooks
    from memdeck.store.settings import Option


class Registration(NamedTuple):
    """What memdeck knows of an agent without importing its package."""

    title: str
    package: str
    """Its `agent` module defines `AGENT`, and with `has_hooks` its `hooks` module `HOOKS`."""
    has_hooks: bool = False
    variables: tuple[str, ...] = ()
    """The environment variables that decide what it reads."""
    options: Mapping[str, Option] = MappingProxyType({})
    """Its keys in memdeck's settings file."""
    clients: tuple[str, ...] = ()
    """How the names of its MCP clients begin, in lower case and with hyphens for spaces."""
    signs: tuple[str, ...] = ()
    """Paths that show that a folder has memory of its own."""
    program: str = ""
    """Its command, if its `asking` module can use that as a plain model."""
    has_listing: bool = False
    """Whether its `listing` module defines `LISTING`, the rule for its skills."""
    has_tiers: bool = False
    """Whether it has a `/memories/` of its own, with user, repo and session files."""
    has_server_only: bool = False
    """Whether `connect` gives it the MCP server alone, because it has no hooks."""
    traces: tuple[str, ...] = ()
    """If it lists any, and `Site.has_any` finds none of them, the agent is not looked at."""

    def hooks(self) -> Hooks:
        hooks: Hooks = import_module(f"{self.package}.hooks").HOOKS
        return hooks

    def asking(self) -> Asking:
        return cast("Asking", import_module(f"{self.package}.asking"))


TREE = "memories"
"""The name under which memdeck's own lifecycle tree counts as an agent."""
FALLBACK = "atomcode"
"""The default agent when none has any memory."""
SHARED_FILE = "AGENTS.md"
"""The instruction file that most agents read."""
SHARED_FILE_READER = "codex"
"""The agent that this file stands for where none is installed, as in CI."""

REGISTRY = {
    "atomcode": Registration(
        "AtomCode",
        "memdeck.agents.atomcode",
        has_hooks=True,
        variables=("ATOMCODE_HOME", "ATOMCODE_PROJECT_MEMORY_DIR", "ATOMCODE_LOCAL_MEMORY_DIR"),
        options={"atomcode_rules": ("4", "5.0", "5.2")},
        clients=("atomcode",),
        signs=(".atomcode/memory.md", ".atomcode/local/memory.md"),
        has_listing=True,
    ),
    "claude": Registration(
        "Claude Code",
        "memdeck.agents.claude",
        has_hooks=True,
        variables=(
            "CLAUDE_CONFIG_DIR",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
            "CLAUDE_PROJECT_DIR",
            "ANTHROPIC_MODEL",
            "SLASH_COMMAND_TOOL_CHAR_BUDGET",
        ),
        clients=("claude",),
        program="claude",
        has_listing=True,
    ),
    "copilot": Registration(
        "Copilot",
        "memdeck.agents.copilot",
        has_hooks=True,
        has_tiers=True,
        variables=("COPILOT_HOME",),
        options={"copilot_workspace": Path},
        clients=("copilot", "github-copilot", "visual-studio", "vscode"),
        has_listing=True,
    ),
    "hermes": Registration(
        "Hermes",
        "memdeck.agents.hermes",
        variables=("HERMES_HOME",),
        clients=("hermes",),
        traces=("~/.hermes", "$HERMES_HOME", "$LOCALAPPDATA/hermes", ".hermes.md", "HERMES.md"),
        has_listing=True,
    ),
    "codex": Registration(
        "Codex",
        "memdeck.agents.codex",
        has_hooks=True,
        variables=("CODEX_HOME",),
        clients=("codex",),
        program="codex",
        has_listing=True,
    ),
    "qwen": Registration(
        "Qwen Code",
        "memdeck.agents.qwen",
        has_hooks=True,
        variables=("QWEN_HOME",),
        clients=("qwen",),
        traces=("~/.qwen", "$QWEN_HOME", ".qwen", "QWEN.md"),
        has_listing=True,
    ),
    "copilot-cli": Registration(
        "Copilot CLI",
        "memdeck.agents.copilot_cli",
        has_hooks=True,
        variables=("COPILOT_HOME",),
        clients=("copilot-cli", "github-copilot-developer"),
        traces=(
            "~/.copilot",
            "$COPILOT_HOME",
            ".github/copilot-instructions.md",
            ".github/skills",
            ".github/agents",
            ".github/instructions",
            ".github/hooks",
        ),
        has_listing=True,
    ),
    "gemini": Registration(
        "Gemini CLI",
        "memdeck.agents.gemini",
        has_hooks=True,
        variables=("GEMINI_CLI_HOME", "GEMINI_CLI_TRUST_WORKSPACE"),
        clients=("gemini",),
        traces=("~/.gemini", "$GEMINI_CLI_HOME/.gemini", ".gemini", "GEMINI.md"),
        has_listing=True,
    ),
    "opencode": Registration(
        "OpenCode",
        "memdeck.agents.opencode",
        has_server_only=True,
        variables=(
            "OPENCODE_CONFIG",
            "OPENCODE_CONFIG_DIR",
            "OPENCODE_DB",
            "OPENCODE_DISABLE_CLAUDE_CODE",
            "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT",
            "OPENCODE_DISABLE_EXTERNAL_SKILLS",
            "OPENCODE_DISABLE_PROJECT_CONFIG",
        ),
        clients=("opencode",),
        traces=(
            "~/.config/opencode",
            "~/.local/share/opencode",
            "$XDG_CONFIG_HOME/opencode",
            "$XDG_DATA_HOME/opencode",
            "$OPENCODE_CONFIG_DIR",
            ".opencode",
            "opencode.json",
            "opencode.jsonc",
        ),
        has_listing=True,
    ),
    "cursor": Registration(
        "Cursor",
        "memdeck.agents.cursor",
        traces=("~/.cursor", ".cursor", ".cursorrules"),
        has_listing=True,
    ),
    TREE: Registration("Memories", "memdeck.agents.memories", signs=(".memories",)),
}


def registration(name: str) -> Registration:
    if name not in REGISTRY:
        raise MemdeckError(not_one_of(name, REGISTRY))
    return REGISTRY[name]


def with_hooks() -> list[str]:
    return [name for name, row in REGISTRY.items() if row.has_hooks]


def connectable() -> list[str]:
    return [name for name, row in REGISTRY.items() if row.has_hooks or row.has_server_only]


def options() -> dict[str, Option]:
    return {key: option for row in REGISTRY.values() for key, option in row.options.items()}


def choices(key: str) -> tuple[str, ...]:
    """Return the values that an option may take. A path has none."""
    option = options()[key]
    return option if isinstance(option, tuple) else ()


def variables() -> list[str]:
    return [variable for row in REGISTRY.values() for variable in row.variables]


def for_client(client: str) -> str | None:
    """Return the agent that an MCP client's name stands for, or `None` if it is unknown.

    A name begins with its product. What follows may be its host, as in `cursor-vscode`.
    """
    spelled = client.lower().replace(" ", "-")
    agents = {start: name for name, row in REGISTRY.items() for start in row.clients}
    longest = max(filter(spelled.startswith, agents), key=len, default="")
    return agents.get(longest)
