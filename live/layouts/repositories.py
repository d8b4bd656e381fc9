"""Layouts with worktrees, and with a repository inside another."""

from live.agents import VERSIONS
from live.layouts.building import CLAUDE_MEMORY, Layout, each

_AGENTS = tuple(VERSIONS)
_COMMIT = "commit -q --allow-empty -m start"
_MAIN_FILES = (
    "CLAUDE.md",
    "AGENTS.md",
    "QWEN.md",
    "GEMINI.md",
    ".claude/rules/a.md",
    "CLAUDE.local.md",
)


def _layouts():
    for name, tree in (("inside", ".claude/worktrees/fix"), ("beside", "../fix")):
        files = each(
            *_MAIN_FILES,
            *(f"{tree}/{file}" for file in _MAIN_FILES),
            f"{CLAUDE_MEMORY}/MEMORY.md",
            "../CLAUDE.md",
        )
        yield Layout(
            f"a worktree {name} its repository",
            _AGENTS,
            files,
            tree,
            git=(_COMMIT, f"worktree add -q {tree}"),
        )
    bare = (_COMMIT, "clone -q --bare . ../shop.git", "-C ../shop.git worktree add -q ../main")
    files = each(
        "../main/CLAUDE.md",
        "~/.claude/projects/SLUG-git/memory/MEMORY.md",
        f"{CLAUDE_MEMORY}/MEMORY.md",
    )
    yield Layout("a bare repository's worktree", ("claude",), files, "../main", git=bare)
    files = each(*_MAIN_FILES, "lib/AGENTS.md", "lib/CLAUDE.md", "lib/GEMINI.md")
    yield Layout("a repository inside another", _AGENTS, files, "lib", git=("init -q lib",))


LAYOUTS = list(_layouts())
