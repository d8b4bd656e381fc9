import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

import chats
from chats import RULES
from sandbox import BASH, CMD, POWERSHELL, WINDOWS, unix_only

AGENTS = ["atomcode", "claude", "copilot"]
HOOKS = {
    "atomcode": ".hooks.json",
    "claude": ".claude/settings.local.json",
    "copilot": ".github/hooks/memdeck.json",
}
SERVERS = {"atomcode": ".mcp.json", "claude": ".mcp.json", "copilot": ".vscode/mcp.json"}
COMMENTED = (
    '// mine\r\n{\r\n\t"mcpServers": {\r\n\t\t"db": {"command": "db"}, /* keep */ // too'
    '\r\n\t},\r\n\t"x": 1\r\n}'
)


def commands(box, agent):
    hooks = json.loads((box.project / HOOKS[agent]).read_text("utf-8"))["hooks"]
    if agent == "atomcode":
        return {hook["event"]: hook["command"] for hook in hooks.values()}
    return {event: items[-1].get("hooks", items)[-1]["command"] for event, items in hooks.items()}


def deliver(box, agent, event, session, **fields):
    """Run what `connect` wrote as the agent would: by a shell, without memdeck on the PATH."""
    payload = {"session_id": session, "hook_event_name": event, "cwd": str(box.project)}
    if agent == "copilot":
        payload = {
            "sessionId": session,
            "hookEventName": event,
            "timestamp": "2026-10-21T01:00:00Z",
        }
    shell = [BASH, "-c"] if agent == "claude" or not WINDOWS else [CMD, "/C"]
    run = subprocess.run(
        [*shell, commands(box, agent)[event]],
        cwd=box.project,
        env=box.env | {"PATH": os.defpath},
        input=json.dumps(payload | fields).encode(),
        capture_output=True,
        check=True,
    )
    return json.loads(run.stdout)["hookSpecificOutput"]["additionalContext"] if run.stdout else ""


@pytest.mark.parametrize(
    ("agent", "shape"),
    list(zip(AGENTS, [chats.atomcode_52, chats.claude, chats.copilot], strict=True)),
)
async def test_an_approved_proposal_and_the_summary_reach_the_next_session(box, agent, shape):
    box.run("connect", agent, "--yes")
    assert "memdeck session: one" in deliver(box, agent, "SessionStart", "one", source="startup")
    for prompt in RULES:
        deliver(box, agent, "UserPromptSubmit", "one", prompt=prompt)
    (servers,) = json.loads((box.project / SERVERS[agent]).read_text("utf-8")).values()
    server = {key: servers["memdeck"][key] for key in ("command", "args")}
    async with Client(StdioServerParameters(**server, cwd=box.project, env=box.env)) as client:
        await client.call_tool(
            "sync", {"kind": "progress", "text": "The cart is done", "session": "one"}
        )
    transcript = str(shape(box, "one", RULES))
    if agent == "copilot":
        deliver(box, agent, "Stop", "one", transcript_path=transcript)
        deliver(box, agent, "UserPromptSubmit", "one", prompt="done for today")
    else:
        deliver(
            box,
            agent,
            "SessionEnd",
            "one",
            **({"transcript_path": transcript} if agent == "claude" else {}),
        )

    proposals = box.json("review")["proposals"]
    assert len(proposals) == 3
    assert "中文" not in deliver(box, agent, "SessionStart", "early")
    box.run("review", "--accept", next(p["id"] for p in proposals if "中文" in p["text"]), "--yes")
    context = deliver(box, agent, "SessionStart", "two")
    assert "中文" in context
    assert "The cart is done" in context
    assert "hook" in [meter["name"] for meter in box.json("budget")["meters"]]
    assert box.deck().check() == []


@pytest.mark.parametrize("level", [[], ["--user"]])
@pytest.mark.parametrize("agent", AGENTS)
def test_connecting_twice_changes_nothing_and_disconnecting_removes_it_all(box, agent, level):
    assert len(box.json("connect", agent, *level, "--yes")["files"]) >= 2
    assert box.json("connect", agent, *level)["files"] == []
    box.run("disconnect", agent, *level, "--yes")
    assert [path for path in box.files() if box.own not in path.parents] == []


def test_other_settings_and_comments_keep_their_bytes(box):
    theirs = {
        "permissions": {},
        "hooks": {
            "SessionStart": [{"hooks": [{"type": "command", "command": "x"}]}],
            "PreCompact": [],
        },
    }
    box.write(HOOKS["claude"], json.dumps(theirs, indent=4))
    servers = box.write(".mcp.json", COMMENTED)
    before = box.files(box.project)
    box.run("connect", "claude", "--yes")
    assert b'/* keep */ // too\r\n\t\t"memdeck": {' in servers.read_bytes()
    assert len(commands(box, "claude")) == 4
    box.run("disconnect", "claude", "--yes")
    assert box.files(box.project) == before


def test_the_diff_comes_first_and_nothing_is_written_without_a_yes(box):
    box.git("init")
    shown = box.run("connect", "claude", code=1).out
    assert "+ " in shown
    assert "git would track .mcp.json" in shown
    assert not (box.project / ".mcp.json").exists()


@pytest.mark.parametrize(
    "text",
    [
        '{\n"mcpServers": {oops}}',
        '{\n"mcpServers": []}',
        '{"mcpServers": {\n"memdeck": {"command": "x"}}}',
    ],
)
def test_settings_that_cannot_be_understood_are_left_alone(box, text):
    box.write(".mcp.json", text)
    before = box.files(box.project)
    assert ".mcp.json, line 2" in box.run("connect", "claude", "--yes", code=1).err
    assert box.files(box.project) == before


def test_a_shared_server_stays_until_both_agents_disconnect(box):
    for command in ("connect atomcode", "connect claude", "disconnect atomcode"):
        box.run(*command.split(), "--yes")
    assert "memdeck" in (box.project / ".mcp.json").read_text("utf-8")
    box.run("disconnect", "claude", "--yes")
    assert not (box.project / ".mcp.json").exists()


@unix_only
def test_the_command_survives_spaces_and_a_project_that_shadows_modules(box):
    moved = box.root / "my tools $HOME's"
    moved.symlink_to(sys.prefix)
    box.run("connect", "claude", "--yes")
    python = moved / os.path.relpath(sys.executable, sys.prefix)
    subprocess.run([python, "-m", "memdeck", "connect", "claude", "--yes"], env=box.env, check=True)
    box.write("json.py", "raise SystemExit(2)")
    assert "my tools" in commands(box, "claude")["SessionStart"]
    assert (box.project / HOOKS["claude"]).read_text("utf-8").count("hook claude") == 4
    assert "memdeck session" in deliver(box, "claude", "SessionStart", "one")


def test_a_persons_own_hook_that_mentions_memdeck_is_left_alone(box):
    own = {"hooks": [{"type": "command", "command": "memdeck check || ./notify hook failed"}]}
    box.write(HOOKS["claude"], json.dumps({"hooks": {"SessionStart": [own]}}, indent=2))
    before = box.files(box.project)
    box.run("connect", "claude", "--yes")
    box.run("disconnect", "claude", "--yes")
    assert box.files(box.project) == before


@unix_only
def test_connect_writes_both_files_or_neither(box):
    (box.project / ".vscode").mkdir(mode=0o555)
    box.run("connect", "copilot", "--yes", code=1)
    assert box.files(box.project) == {}


@pytest.mark.parametrize("only_memdeck", [False, True])
def test_a_removed_installation_is_reported_and_is_not_connected(box, only_memdeck):
    python = box.root / "old env/bin/python"
    if only_memdeck:
        box.write(python, "")
        box.write(python.parents[1] / "pyvenv.cfg", "include-system-site-packages = false\n")
    hook = {"type": "command", "command": f"'{python}' -P -m memdeck hook claude"}
    box.write(HOOKS["claude"], json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    deck = box.deck()
    (problem,) = deck.check()
    assert (problem.kind, problem.message[-22:]) == ("hook_error", "memdeck connect claude")
    assert "hook" not in [meter.name for meter in deck.meters()]
    box.run("connect", "claude", "--yes")
    assert deck.check() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"hooks": {},}', "trailing comma"), ("\ufeff{}", "byte order mark")],
)
def test_settings_that_atomcode_would_reject_are_refused(box, text, cause):
    box.write(".hooks.json", text)
    assert cause in box.run("connect", "atomcode", "--yes", code=1).err
    assert (box.project / ".hooks.json").read_text("utf-8") == text


def test_a_connection_from_an_earlier_release_is_reported_until_it_is_renewed(box):
    box.run("connect", "atomcode", "--yes")
    settings = json.loads((box.project / ".hooks.json").read_text("utf-8"))
    del settings["hooks"]["memdeck-Stop"]
    box.write(".hooks.json", json.dumps(settings))
    (problem,) = box.deck().check()
    assert problem.message.endswith("out of date. Run: memdeck connect atomcode")
    box.run("connect", "atomcode", "--yes")
    assert box.deck().check() == []


def test_a_chat_gets_one_start_context_however_many_hooks_fire(box):
    box.write(box.user / "preferences.md", "- Be brief\n")
    contexts = [box.hook("SessionStart", agent) for agent in ("copilot", "copilot", "claude")]
    assert ["Be brief" in context for context in contexts] == [True, False, False]
    assert "Be brief" in box.hook("SessionStart", "copilot", source="compact")


@pytest.mark.skipif(not WINDOWS, reason="elsewhere every agent uses sh")
@pytest.mark.parametrize("shell", [[BASH, "-c"], [CMD, "/C"]], ids=["bash", "cmd"])
@pytest.mark.parametrize(
    ("agent", "file"), [("codex", ".codex/hooks.json"), ("qwen", ".qwen/settings.json")]
)
def test_on_windows_a_hook_runs_in_whichever_shell_the_agent_finds(box, agent, file, shell):
    box.run("connect", agent, "--yes")
    (group,) = json.loads((box.project / file).read_bytes())["hooks"]["SessionStart"]
    assert starts_a_session(box, [*shell, group["hooks"][0]["command"]])


@unix_only
@pytest.mark.skipif(not POWERSHELL, reason="needs PowerShell")
def test_powershell_runs_copilots_hook_from_an_awkward_path(box):
    moved = box.root / "我的 $tools' ‘x’ & co"
    moved.symlink_to(sys.prefix)
    python = moved / os.path.relpath(sys.executable, sys.prefix)
    subprocess.run([python, "-m", "memdeck", "connect", "copilot", "--yes"], check=True)
    (hook,) = json.loads((box.project / HOOKS["copilot"]).read_bytes())["hooks"]["SessionStart"]
    assert starts_a_session(box, [POWERSHELL, "-NoProfile", "-Command", hook["powershell"]])


def starts_a_session(box, words):
    event = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(box.project)}
    run = subprocess.run(words, input=json.dumps(event).encode(), capture_output=True, check=True)
    return b"memdeck session: one" in run.stdout
