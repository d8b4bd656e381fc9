from mcp_types import ListRootsResult, Root

from mcp_client import connected
from sandbox import bullets, secret, texts


async def test_the_five_stages(box):
    async with connected(box) as (client, call):
        assert "Hand in findings" in client.instructions
        session = (await call("initialize"))["session"]
        synced = await call(
            "sync", kind="pitfall", text="Fonts load late", topic="ui", session=session
        )
        assert (synced["outcome"], synced["path"]) == ("added", str(box.repo / "ui-notes.md"))
        assert (await call("prefetch", keywords=["fonts"]))["files"][0]["path"] == synced["path"]
        assert (
            await call("checkpoint", slice="a", phase="b", summary="did it", metrics={"tdd": "ok"})
        )["summary"]
        findings = [
            {"kind": "pattern", "text": text, "evidence": "said so"}
            for text in ("Use cents", "Maps bill by tile", "路由由目录生成")
        ]
        assert len((await call("extract", findings=findings))["proposals"]) == 3
    assert (box.repo / "ui-notes.md").read_text("utf-8") == "- Fonts load late\n"
    assert [proposal.evidence for proposal in box.deck().proposals()] == [("said so",)] * 3


async def test_no_tool_approves_overrides_or_takes_a_path(box):
    password = f"the password is {secret('password')}"
    async with connected(box) as (client, call):
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {
            "initialize",
            "prefetch",
            "sync",
            "checkpoint",
            "extract",
            "remember",
            "memory",
            "forget",
            "check",
        }
        arguments = {name for tool in tools for name in tool.input_schema["properties"]}
        assert not arguments & {
            "path",
            "transcript",
            "transcripts",
            "allow_secret",
            "replace",
            "accept",
            "yes",
        }
        assert "Refused" in await call("remember", text=password, allow_secret=True)
        assert "Refused" in await call("sync", kind="progress", text=password)
        assert "Refused" in await call("extract", findings=[{"kind": "pattern", "text": password}])
        assert (await call("sync", kind="pitfall", text="x", topic="../../x"))["path"] == str(
            box.repo / "x-notes.md"
        )


async def test_an_agent_sees_its_own_files_masked_and_can_only_propose_forgetting(box):
    key = secret("github")
    box.write(box.memory, "- atomcode's\n")
    index = box.write(box.claude / "memory/MEMORY.md", bullets("old fact", f"use {key}"))
    async with connected(box, "claude-code") as (_client, call):
        assert [e["text"] for e in (await call("memory"))["entries"]] == ["old fact", "use ••••••"]
        assert (await call("forget", keyword="OLD"))["outcome"] == "held"
        assert "0 entries match" in await call("forget", keyword=key[:8])
        assert (await call("remember", text="new fact"))["path"] == str(index)
        box.settings("review_all = true")
        assert (await call("remember", text="held fact"))["outcome"] == "held"
    deck = box.deck()
    assert texts(deck.proposals()) == ["old fact", "held fact"]
    assert index.read_text("utf-8") == bullets("old fact", f"use {key}", "new fact")

    assert "Nothing to undo" in box.run("undo", code=1).err
    box.run("revert", deck.history()[0].id)
    box.run("review", "--accept-all", "--yes")
    assert index.read_text("utf-8") == bullets(f"use {key}", "held fact")


async def test_a_server_without_a_project_takes_the_sessions_or_refuses(box):
    box.run("connect", "atomcode", "--user", "--yes")
    box.hook("SessionStart", "atomcode", "chat")
    async with connected(box, "atomcode", cwd=box.home) as (client, call):
        assert "which project" in await call("remember", text="Uses Vite")
        assert not box.globals.exists()
        assert (await call("remember", text="Uses Vite", session="chat"))["path"] == str(box.memory)
        assert (await call("remember", text="Be brief", scope="global"))["outcome"] == "added"
        tools = (await client.list_tools()).tools
    reading = {tool.name for tool in tools if tool.annotations and tool.annotations.read_only_hint}
    assert reading == {"initialize", "prefetch", "memory"}


async def test_a_server_for_all_projects_follows_the_clients_roots(box):
    async def roots(_context):
        return ListRootsResult(roots=[Root(uri=box.project.as_uri())])

    options = {"cwd": box.root, "list_roots_callback": roots}
    async with connected(box, "atomcode", "--any-project", **options) as (_client, call):
        assert (await call("remember", text="Uses Vite"))["path"] == str(box.memory)


async def test_a_prompt_has_the_chats_own_model_hand_in_its_findings(box):
    async with connected(box, "atomcode") as (client, call):
        (message,) = (await client.get_prompt("extract")).messages
        assert "`extract` tool" in message.content.text
        rule = {"kind": "correction", "text": "Money is in cents", "scope": "project"}
        unsure = {"kind": "pattern", "text": "Tabs for indents", "sure": False}
        result = await call("extract", findings=[rule, unsure], force=True)
    assert [proposal["target"] for proposal in result["proposals"]] == [str(box.memory)]
    assert [proposal["text"] for proposal in result["maybe"]] == ["Tabs for indents"]
