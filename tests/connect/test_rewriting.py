"""`connect` and `disconnect` on settings that a person or an earlier release has written."""

import json
import sys
import tomllib

import pytest

from memdeck.agents import shells
from memdeck.agents.patches import is_ours
from memdeck.connect import wiring

OLD_PYTHON = "/old env/bin/python3.11"
CLAUDE_HOOKS = ".claude/settings.local.json"
PLAIN = shells.bash([sys.executable, "-P", "-m", "memdeck", "hook", "claude"])
CODEX = """\
model = "x"

[mcp_servers.memdeck]
# Raised for the slow disk
startup_timeout_sec = 30
command = {python}  # pipx
args = [
  "-P", "-m", "memdeck",  # isolated
  "-C", {project},
  "mcp",
]
env = {{ TZ = "UTC" }}

[mcp_servers.memdeck.tools.sync]
approval_mode = "approve"

# My own server
[mcp_servers.mine]
command = "y"
"""
QWEN = """\
{{
  "mcpServers": {{
    "memdeck": {{
      // pipx
      "command": {python},
      "args": ["-P", "-m", "memdeck", /* here */ "-C", {project}, "mcp"],
      "env": {{"TZ": "UTC"}}
    }},
    "mine": {{"command": "y"}}
  }}
}}
"""


def connect(box, agent):
    deck = box.deck()
    wiring.write(deck, wiring.connect(deck, agent, user=False))


def disconnect(box, agent):
    deck = box.deck()
    wiring.write(deck, wiring.disconnect(deck, agent, user=False))


def filled(template, python, project):
    return template.format(python=json.dumps(python), project=json.dumps(str(project)))


def read_json(file):
    return json.loads(file.read_bytes())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("python", [sys.executable, OLD_PYTHON], ids=["same", "moved"])
def test_connecting_codex_again_changes_only_what_the_server_runs(box, python, newline):
    template = CODEX.replace("\n", newline)
    file = box.write(".codex/config.toml", filled(template, python, "/old/shop"))
    connect(box, "codex")
    assert file.read_bytes().decode() == filled(template, sys.executable, box.project)


def test_connecting_again_keeps_the_comments_and_keys_of_a_json_server(box):
    file = box.write(".qwen/settings.json", filled(QWEN, OLD_PYTHON, "/old/shop"))
    connect(box, "qwen")
    servers = filled(QWEN, sys.executable, box.project).removesuffix("\n}\n")
    assert file.read_text("utf-8").startswith(servers)


def test_a_servers_arguments_can_grow_and_shrink(box):
    file = box.write(".codex/config.toml", filled(CODEX, sys.executable, box.project))
    arguments = []
    for settings in (f"memories = '{box.root}'", ""):
        box.settings(settings)
        connect(box, "codex")
        arguments.append(tomllib.loads(file.read_text("utf-8"))["mcp_servers"]["memdeck"]["args"])
    ending = ["-C", str(box.project), "mcp"]
    assert [words[3:] for words in arguments] == [["--memories", str(box.root), *ending], ending]
    assert "# isolated" in file.read_text("utf-8")


def test_disconnecting_codex_keeps_the_comment_above_the_next_table(box):
    file = box.write(".codex/config.toml", filled(CODEX, sys.executable, box.project))
    disconnect(box, "codex")
    text = file.read_text("utf-8")
    assert text.endswith('\n# My own server\n[mcp_servers.mine]\ncommand = "y"\n')
    assert tomllib.loads(text) == {"model": "x", "mcp_servers": {"mine": {"command": "y"}}}


def test_a_hook_is_updated_where_it_stands_and_keeps_the_persons_values(box):
    def groups(command):
        ours = {"type": "command", "command": command, "timeout": 60, "statusMessage": "Memory"}
        return [{"matcher": "startup", "hooks": [ours, {"command": "a"}]}, {"hooks": []}]

    old = shells.bash([OLD_PYTHON, "-P", "-m", "memdeck", "hook", "claude"])
    file = box.write(CLAUDE_HOOKS, json.dumps({"hooks": {"SessionStart": groups(old)}}))
    connect(box, "claude")
    new = box.deck().agents.get("claude").launcher.hook(shells.bash)
    assert read_json(file)["hooks"]["SessionStart"] == groups(new)
    disconnect(box, "claude")
    left = [{"matcher": "startup", "hooks": [{"command": "a"}]}, {"hooks": []}]
    assert read_json(file)["hooks"] == {"SessionStart": left}


@pytest.mark.parametrize(
    "hook",
    [
        {"command": f"timeout 5 {PLAIN}"},
        {"command": f"TZ=UTC {PLAIN}"},
        {"command": f'cd "$CLAUDE_PROJECT_DIR" && {PLAIN}'},
        {"command": f"{PLAIN} 2>>hooks.log"},
        {"command": f"tee events.log | {PLAIN} | tee context.log"},
        {"command": f'sh -c "{PLAIN}"'},
        {"command": "uvx memdeck hook claude"},
        {"command": "python3 -P -m memdeck hook claude"},
        {"command": "memdeck", "args": ["hook", "claude"]},
    ],
)
def test_a_persons_wrapper_is_neither_replaced_nor_doubled_nor_removed(box, hook):
    theirs = {"SessionStart": [{"hooks": [hook]}]}
    file = box.write(CLAUDE_HOOKS, json.dumps({"hooks": theirs}, indent=2))
    before = file.read_bytes()
    connect(box, "claude")
    hooks = read_json(file)["hooks"]
    assert (hooks["SessionStart"], len(hooks)) == (theirs["SessionStart"], 4)
    assert box.deck().check() == []
    disconnect(box, "claude")
    assert file.read_bytes() == before
    assert box.deck().agents.get("claude").is_connected()


@pytest.mark.parametrize("name", ["memdeck-Stop", "mine"])
def test_a_wrapper_among_atomcodes_named_hooks_may_have_any_name(box, name):
    theirs = {name: {"event": "Stop", "command": "nice memdeck hook atomcode"}}
    file = box.write(".hooks.json", json.dumps({"hooks": theirs}))
    connect(box, "atomcode")
    hooks = read_json(file)["hooks"]
    assert {key: hook for key, hook in hooks.items() if hook["event"] == "Stop"} == theirs
    disconnect(box, "atomcode")
    assert read_json(file)["hooks"] == theirs


@pytest.mark.parametrize(
    "server",
    [
        {"command": "uvx", "args": ["memdeck", "mcp"]},
        {"command": "/usr/bin/nice", "args": [sys.executable, "-P", "-m", "memdeck", "mcp"]},
        {"command": sys.executable, "args": ["-P", "-m", "memdeck", "mcp", "--agent", "claude"]},
        {"command": "./scripts/memdeck-server.sh"},
    ],
)
def test_a_persons_wrapper_around_the_server_stays(box, server):
    file = box.write(".mcp.json", json.dumps({"mcpServers": {"memdeck": server}}))
    before = file.read_bytes()
    for change in (connect, disconnect):
        change(box, "claude")
        assert file.read_bytes() == before


def test_the_person_is_told_that_a_wrapper_stays(box):
    box.write(CLAUDE_HOOKS, json.dumps({"hooks": {"SessionEnd": [{"command": f"nice {PLAIN}"}]}}))
    for command in ("connect", "disconnect"):
        assert "through a command of your own" in box.run(command, "claude", "--yes").out


def test_a_permission_that_names_the_hook_is_no_connection(box):
    box.write(CLAUDE_HOOKS, json.dumps({"permissions": {"allow": ["Bash(memdeck hook claude)"]}}))
    assert not box.deck().agents.get("claude").is_connected()


@pytest.mark.parametrize(
    "program",
    [
        "/home/李明/.venv/bin/python",
        """'/my tools $HOME'"'"'s/bin/python3.12'""",
        r"C:\Users\O'Neil\env(1)\python.exe",
        r'"C:\my env\python.exe"',
        "C:/PROGRA~1/env/python.exe",
        r"& 'C:\Users\Li O''Neil & Co\python.exe'",
        "& /usr/bin/python3",
        r"cd /d C:\Users\Li O'Neil ^& Co&& .\python.exe",
    ],
)
@pytest.mark.parametrize("options", ["", " --memories '/my notes'", r" --memories D:\notes"])
def test_every_hook_command_that_a_release_wrote_is_ours(program, options):
    assert is_ours({"command": f"{program} -P -m memdeck{options} hook claude"})


def test_a_hook_with_a_wrapper_for_one_system_is_the_persons():
    assert not is_ours({"command": PLAIN, "powershell": r"C:\tools\logged.ps1"})
