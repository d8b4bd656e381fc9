"""Invented memory of a given size, half of it Chinese, with entries about as long as real ones."""

import json
import random
import re
from pathlib import Path

from memdeck.agents.hooks import Event, EventKind
from memdeck.api.agent_deck import AgentDeck
from memdeck.api.hook_deck import HookDeck
from sandbox import Sandbox, jsonl

ENGLISH = (
    "cache queue deploy build schema index token route handler worker client server migration"
    " fixture timeout retry header session payment order refund invoice coupon search upload"
    " locale bundle lint release branch config flag metric alert replica backup gateway webhook"
    " must should runs before after only never always when with without from through until"
)
CHINESE = (
    "订单库存支付退款发票优惠接口缓存队列部署构建迁移测试日志配置发布分支回调"
    "网关超时重试用户权限数据前端页面路由组件样式文档脚本环境版本依赖服务任务状态校验"
)
SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def entry(rng: random.Random) -> str:
    def name() -> str:
        return "".join(rng.choices(SYLLABLES, k=3))

    if rng.random() < 0.5:
        words = [*rng.choices(ENGLISH.split(), k=rng.randint(8, 24)), name(), name(), name()]
        rng.shuffle(words)
        return " ".join(words).capitalize()
    clauses = (
        "".join(rng.choices(CHINESE, k=rng.randint(8, 20))) for _ in range(rng.randint(3, 10))
    )
    return f"{name()}：{'，'.join(clauses)}（见 {name()}）"


def lines(rng: random.Random, name: str, count: int) -> str:
    return "".join(f"- {name}x{n} {entry(rng)}\n" for n in range(count))


def fill(box: Sandbox, entries: int, files: int) -> None:
    """Two AtomCode files, two user files and the rest repo files, beside the other agents'."""
    rng = random.Random(entries)
    paths = [box.globals, box.memory, box.user / "preferences.md", box.user / "debugging.md"]
    paths += [box.repo / f"topic{n}-notes.md" for n in range(files - len(paths))]
    for number, path in enumerate(paths):
        box.write(path, lines(rng, f"E{number}", entries // files))
    box.settings('atomcode_rules = "5.2"\n')
    for path in (
        box.home / ".claude/CLAUDE.md",
        box.home / ".codex/AGENTS.md",
        box.home / ".qwen/QWEN.md",
        box.copilot / "preferences.md",
    ):
        box.write(path, lines(rng, "G", 5))
    box.write(box.hermes, "\n§\n".join(entry(rng) for _ in range(5)))
    _of_the_project(box, box.project, rng)


def add_other_agents(box: Sandbox) -> None:
    """Install the four agents that `fill` leaves out."""
    rng = random.Random(0)
    for name in (
        ".gemini/GEMINI.md",
        ".config/opencode/AGENTS.md",
        ".copilot/copilot-instructions.md",
    ):
        box.write(box.home / name, lines(rng, "G", 5))
    (box.home / ".cursor").mkdir()


def _of_the_project(box: Sandbox, project: Path, rng: random.Random) -> None:
    claude = box.claude.with_name(re.sub(r"[^a-zA-Z0-9]", "-", str(project)))
    box.write(project / "AGENTS.md", lines(rng, "A", 10))
    box.write(project / "CLAUDE.md", "@AGENTS.md\n\n" + lines(rng, "C", 5))
    box.write(claude / "memory/MEMORY.md", "- [Layout](layout.md) — where things are\n")
    box.write(claude / "memory/layout.md", lines(rng, "T", 5))
    storage = box.code / "workspaceStorage" / f"of-{project.name}"
    box.write(storage / "workspace.json", json.dumps({"folder": project.as_uri()}))
    box.write(
        storage / "GitHub.copilot-chat/memory-tool/memories/repo/layout.md", lines(rng, "R", 5)
    )
    box.write(claude / "first.jsonl", _transcript(project, "Where is the refund report?"))


def add_projects(box: Sandbox, count: int) -> None:
    """Each with a few files for three agents, and known from a transcript."""
    rng = random.Random(count)
    for number in range(count):
        project = box.root / f"project{number}"
        box.write(project / ".atomcode/memory.md", lines(rng, "P", 20))
        box.write(project / "src/main.py", "")
        _of_the_project(box, project, rng)


def add_chats(box: Sandbox, count: int) -> None:
    """Whole chats through the hooks, each with a transcript and a note."""
    rng = random.Random(count)
    with box.entered():
        for number in range(count):
            session, prompt = f"chat{number}", entry(rng)
            transcript = box.write(
                box.claude / f"{session}.jsonl", _transcript(box.project, prompt)
            )
            deck = HookDeck("claude", box.project)
            deck.respond(Event(EventKind.START, "SessionStart", session))
            AgentDeck.open(box.project).sync("progress", entry(rng), session=session)
            deck.respond(Event(EventKind.END, "SessionEnd", session, transcript=str(transcript)))


def _transcript(project: Path, prompt: str) -> str:
    message = {"role": "user", "content": prompt}
    return jsonl({"type": "user", "cwd": str(project), "message": message})
