"""Arrangements of files to give the agents. A fingerprint ties each to its recorded outcome."""

from live.layouts import claude_codex_qwen, gemini_opencode_copilot, repositories, skills
from live.layouts.building import MARK, Layout, items

__all__ = ["LAYOUTS", "MARK", "Layout", "items"]

LAYOUTS = [
    *claude_codex_qwen.LAYOUTS,
    *gemini_opencode_copilot.LAYOUTS,
    *repositories.LAYOUTS,
    *skills.LAYOUTS,
]
