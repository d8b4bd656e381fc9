"""Pinned releases of the agents, run with an empty environment, a mock model and no network."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from live.mock_model import MockModel, strings

VERSIONS = {
    "claude": "2.1.358",
    "codex": "0.177.3",
    "qwen": "0.24.4",
    "gemini": "0.72.0",
    "opencode": "1.19.5",
    "copilot-cli": "1.0.102",
}
_PACKAGES = {
    "claude": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "qwen": "@qwen-code/qwen-code",
    "gemini": "@google/gemini-cli",
    "opencode": "opencode-linux-x64",
    "copilot-cli": "@github/copilot",
}
_COMMANDS = {
    "claude": ["claude", "-p"],
    "qwen": ["qwen", "-p"],
    "gemini": ["gemini", "--model", "gemini-2.5-pro", "-p"],
    "opencode": ["opencode", "run", "--title", "chat"],
    "copilot-cli": ["copilot", "-p"],
}
# These agents take some of the settings that keep them offline only from a file.
_OFFLINE_SETTINGS = {
    "qwen": {
        "security": {"auth": {"selectedType": "openai"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        "telemetry": {"enabled": False},
    },
    "gemini": {
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "telemetry": {"enabled": False},
    },
}
FOLDER = Path(__file__).parent.parent / ".live"
_MODULES = FOLDER / "node_modules"
_NODE_NEEDED = 22


def install():
    node = shutil.which("node")
    version = node and subprocess.check_output([node, "--version"], text=True)
    if not version or int(version[1:].split(".")[0]) < _NODE_NEEDED:
        sys.exit(f"Qwen Code needs Node.js {_NODE_NEEDED} or newer on the PATH.")
    wanted = [f"{_PACKAGES[agent]}@{version}" for agent, version in VERSIONS.items()]
    done = FOLDER / "installed.json"
    if not done.exists() or json.loads(done.read_text()) != wanted:
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
        subprocess.run(["npm", "install", "--prefix", FOLDER, *flags, *wanted], check=True)
        done.write_text(json.dumps(wanted))


def is_isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def isolate():
    """Start this program again in a network namespace that has loopback alone."""
    if is_isolated():
        return
    if os.environ.get("ISOLATING"):
        sys.exit("The new network namespace has more than loopback.")
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    script = 'ip link set lo up && exec "$@"'
    again = ["sh", "-c", script, "sh", sys.executable, *sys.orig_argv[1:]]
    os.execvpe("unshare", unshare + again, os.environ | {"ISOLATING": "1"})


def environment(box, url):
    """All that an agent gets. Its PATH leads to the pinned copies, and to no other agent."""
    if not is_isolated():
        raise RuntimeError("Agents run only after isolate().")
    programs = {
        "claude": next(_MODULES.glob("@anthropic-ai/claude-code-*/claude")),
        "codex": _MODULES / ".bin/codex",
        "qwen": _MODULES / ".bin/qwen",
        "gemini": _MODULES / ".bin/gemini",
        "opencode": _MODULES / "opencode-linux-x64/bin/opencode",
        "copilot": _MODULES / ".bin/copilot",
        **{name: shutil.which(name) for name in ("node", "sh", "bash", "env", "false")},
    }
    for name, program in programs.items():
        if not (box.bin / name).exists():
            (box.bin / name).symlink_to(program)
    return {
        "HOME": str(box.home),
        "PATH": str(box.bin),
        "LANG": "C.UTF-8",
        "MEMDECK_HOME": str(box.own),
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "not-a-key",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "OPENAI_API_KEY": "not-a-key",
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_MODEL": "mock",
        "GEMINI_API_KEY": "not-a-key",
        "GOOGLE_GEMINI_BASE_URL": url,
        "OPENCODE_CONFIG_CONTENT": json.dumps(_opencode_settings(url)),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "mock",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }


def _opencode_settings(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "not-a-key"},
        "models": {"m": {}},
    }
    return {"model": "mock/m", "provider": {"mock": provider}, "enabled_providers": ["mock"]}


def codex_settings(url):
    return [
        'model="gpt-5"',
        'model_provider="mock"',
        "check_for_update_on_startup=false",
        "analytics.enabled=false",
        "features.plugins=false",
        f'model_providers.mock={{name="mock",base_url="{url}/v1",wire_api="responses"}}',
    ]


def chat(agent, box, cwd, prompt, *flags, reply=lambda body: "ok"):
    """One headless turn. Returns the text of the request that the chat's own model gets first."""
    with MockModel(reply) as model:
        if agent == "codex":
            settings = (word for line in codex_settings(model.url) for word in ("-c", line))
            command = [agent, "exec", "--skip-git-repo-check", *settings]
        else:
            command = _COMMANDS[agent]
        if agent in _OFFLINE_SETTINGS:
            _keep_offline(agent, box)
        process = subprocess.run(
            [*command, prompt, *flags],
            cwd=cwd,
            env=environment(box, model.url),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
    # An agent also asks its model to pick memories and write titles, with few tools or none.
    own = [body for body in model.requests if prompt in "".join(strings(body))]
    if not own:
        raise RuntimeError(f"{agent} sent nothing: {process.stderr[-500:]}")
    body = max(own, key=lambda body: len(body.get("tools") or ()))
    # The system prompt comes first, wherever the JSON has it. A tool's text may list subagents.
    parts = (
        "system",
        "instructions",
        "systemInstruction",
        "messages",
        "input",
        "contents",
        "tools",
    )
    text = "\n".join(strings([body.get(part) for part in parts]))
    # Claude Code's notice of a cut index quotes the start of the first line that it lost.
    return re.sub(r'starting at line \d+ \(".*', "", text)


def _keep_offline(agent, box):
    file = box.home / f".{agent}/settings.json"
    settings = json.loads(file.read_text()) if file.exists() else {}
    wanted = settings | _OFFLINE_SETTINGS[agent]
    if wanted != settings:
        box.write(file, json.dumps(wanted))
