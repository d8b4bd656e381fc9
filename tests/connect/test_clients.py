"""The MCP server with clients that are unusual, or that misbehave."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from memdeck.agents import registry
from memdeck.connect.projects import only_project
from sandbox import PROGRAM, unix_only

SILENCE = None


class RawClient:
    """Speaks the protocol by hand, since the SDK's client sends only what is valid."""

    def __init__(self, server):
        self.server = server
        self.roots_reply = SILENCE
        self.times_asked = 0
        self.last_id = 0

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def request(self, method, **params):
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        while "method" in (message := json.loads(self.server.stdout.readline())):
            if message["method"] == "roots/list":
                self.times_asked += 1
                if self.roots_reply is not SILENCE:
                    self.send(id=message["id"], **self.roots_reply)
        return message["result"]

    def remember(self, text, **arguments):
        result = self.request("tools/call", name="remember", arguments={"text": text, **arguments})
        reply = result["content"][0]["text"]
        return reply if result["isError"] else json.loads(reply)["path"]


@contextmanager
def raw_client(box):
    command = [*PROGRAM, "mcp", "--any-project"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=box.root, env=box.env, **pipes) as server:
        client = RawClient(server)
        client.request(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={"roots": {}},
            clientInfo={"name": "atomcode", "version": "1"},
        )
        client.send(method="notifications/initialized")
        yield client


def roots(*uris):
    return {"result": {"roots": [{"uri": uri} for uri in uris]}}


def test_roots_that_name_no_one_project_stop_only_a_projects_facts(box):
    library = box.write(box.root / "library/a.txt", "").parent
    replies = [
        {"error": {"code": -32601, "message": "Method not found"}},
        {"result": {"roots": "nonsense"}},
        roots(),
        roots(library.as_uri(), box.project.as_uri()),
    ]
    with raw_client(box) as client:
        for number, client.roots_reply in enumerate(replies):
            assert "which project" in client.remember("Uses Vite")
            assert client.remember(f"Rule {number}", scope="global") == str(box.globals)
        assert (box.files(box.project), len(box.files(library))) == ({}, 1)

        client.roots_reply = roots("vscode-remote://box/a", box.project.as_uri())
        assert client.remember("Uses Vite") == str(box.memory)


def test_a_client_that_never_answers_is_served_and_a_session_spares_the_question(box):
    box.run("sync", "--kind", "progress", "--session", "chat", "Began")
    with raw_client(box) as client:
        assert client.remember("Be brief", scope="global") == str(box.globals)
        assert client.remember("Uses Vite", session="chat") == str(box.memory)
    assert client.times_asked == 1


@unix_only
def test_unusable_roots_and_other_names_of_one_folder_leave_one_project(box):
    (link := box.root / "商 店").symlink_to(box.project)
    unusable = [
        box.home.as_uri(),
        "file:///",
        (box.root / "gone").as_uri(),
        box.write("a.txt", "").as_uri(),
        f"file://elsewhere{box.bin}",
        "file://[",
        "file:///a%00b",
        "untitled:1",
    ]
    assert only_project(unusable) is None
    assert only_project([*unusable, link.as_uri()]) == box.project
    assert only_project([link.as_uri(), f"file://localhost{box.project}/"]) == box.project


def test_every_tool_is_local_harmless_and_has_a_schema_without_references(box):
    with raw_client(box) as client:
        tools = {tool["name"]: tool for tool in client.request("tools/list")["tools"]}
    for tool in tools.values():
        hints = tool["annotations"]
        assert (hints["destructiveHint"], hints["openWorldHint"]) == (False, False)
        assert "$ref" not in json.dumps(tool)
        assert "$defs" not in json.dumps(tool)
    findings = tools["extract"]["inputSchema"]["properties"]["findings"]["anyOf"][0]
    assert findings["items"]["required"] == ["kind", "text"]


@pytest.mark.parametrize(
    ("client", "agent"),
    [
        ("Visual Studio Code - Insiders", "copilot"),
        ("claude-code", "claude"),
        ("codex-mcp-client", "codex"),
        ("qwen-cli-mcp-client-memdeck", "qwen"),
        ("some-fork-of-vscode", None),
    ],
)
def test_a_client_is_known_by_the_start_of_its_name(client, agent):
    assert registry.for_client(client) == agent


def test_cursor_is_not_copilot():
    assert registry.for_client("cursor-vscode") != "copilot"
