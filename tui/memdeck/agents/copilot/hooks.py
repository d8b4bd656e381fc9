"""Copilot's hook protocol, and the hooks that both of its harnesses can run."""

from pathlib import Path

from memdeck.agents import shells
from memdeck.agents.hooks import BothForms
from memdeck.agents.patches import Launcher, SettingsPatch


class CopilotHooks(BothForms):
    shows_notices = True


def hooks_in(file: Path, launcher: Launcher) -> list[SettingsPatch]:
    """Return a hook for each event. Only Copilot CLI's harness fires `SessionEnd`."""
    in_powershell = shells.powershell(launcher.hook_words)
    hook = {
        "type": "command",
        "command": launcher.hook(shells.powershell),
        "windows": in_powershell,
        "powershell": in_powershell,
        "timeout": 15,
    }
    return [SettingsPatch(file, ("hooks", event), [hook]) for event in CopilotHooks.events]


HOOKS = CopilotHooks()
