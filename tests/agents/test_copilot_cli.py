"""Copilot CLI, and where it differs from VS Code's own harness."""

import json

from memdeck.agents import registry
from memdeck.agents.events import Message, Speaker, Usage
from memdeck.chats.reading import ProjectChats
from sandbox import bullets, jsonl, one


def chat(box, name, folder, *rows):
    start = {"type": "session.start", "data": {"sessionId": name, "context": {"cwd": str(folder)}}}
    return box.write(box.home / f".copilot/session-state/{name}/events.jsonl", jsonl(start, *rows))


def said(text, **more):
    return {"type": "user.message", "data": {"content": text}, **more}


def test_where_only_it_is_installed_the_other_harness_is_neither_shown_nor_written_to(box):
    (box.home / ".copilot").mkdir()
    file = box.write(".github/copilot-instructions.md", bullets("a rule"))
    deck = box.deck()
    assert list(deck.view.readers(one(deck, "a rule"))) == ["copilot-cli"]
    assert deck.agents.used_here().name == "copilot-cli"
    assert deck.target("copilot-cli:project").path == file
    assert registry.for_client("github-copilot-developer") == "copilot-cli"


def test_two_files_with_one_text_are_sent_once(box):
    (box.home / ".copilot").mkdir()
    for name in ("AGENTS.md", "CLAUDE.md"):
        box.write(name, bullets("a rule"))
    assert box.deck().prompt("copilot-cli").count("a rule") == 1


def test_its_chats_are_found_by_their_folder_with_their_usage(box):
    usage = {"inputTokens": 900, "cacheReadTokens": 100}
    counted = {"type": "session.usage_record", "data": {"usage": usage}}
    chat(box, "one", box.project, said("mine"), said("a task", agentId="a"), counted)
    chat(box, "far", box.home, said("elsewhere"))
    chats = ProjectChats([box.deck().agents.get("copilot-cli")], box.project)
    (found,) = chats.all()
    assert found.id == "one"
    assert list(chats.events(found)) == [
        Message(None, Speaker.PERSON, "mine"),
        Usage(None, 900, 100),
    ]


def test_either_harness_stays_connected_when_the_other_is_disconnected(box):
    for agent in ("copilot", "copilot-cli"):
        box.run("connect", agent, "--yes")
    box.run("disconnect", "copilot", "--yes")
    assert box.deck().view.connected == ("copilot-cli",)
    assert "memdeck" in json.loads((box.project / ".mcp.json").read_text())["mcpServers"]


def test_only_it_accepts_apply_to_as_a_list(box):
    box.write(".github/instructions/a.instructions.md", '---\napplyTo: ["**"]\n---\n- a rule\n')
    deck = box.deck()
    fates = {name: verdict.fate for name, verdict in deck.view.readers(one(deck, "a rule")).items()}
    assert fates == {"copilot": "on_demand", "copilot-cli": "loaded"}


def test_vs_code_keeps_the_ascii_entries_of_a_gbk_file(box):
    box.write(box.copilot / "a.md", "- Use pnpm\n- 回答要简短，不要写注释\n".encode("gbk"))
    assert [entry["fate"] for entry in box.json("memory")["entries"]] == ["loaded", "ignored"]


def test_what_was_sent_is_read_from_the_system_message(box):
    def system(*files, **more):
        blocks = (f"<custom_instruction>\n{text}\n</custom_instruction>" for text in files)
        return {"type": "system.message", "data": {"content": "Help.\n" + "\n".join(blocks)}} | more

    file = box.write("AGENTS.md", bullets("use pnpm"))
    box.write(".github/instructions/a.instructions.md", "---\napplyTo: '*.ts'\n---\n- a rule\n")
    box.write(".github/instructions/all.instructions.md", "- a rule for every file\n")
    chat(box, "one", box.project, system("- use pnpm\n"), system("a task", agentId="a"))
    found = box.json("prompt", "--sent", "--agent", "copilot-cli")
    assert (found["sent"], found["differs"]) == ("- use pnpm", False)
    box.write(file, bullets("use npm"))
    assert box.json("prompt", "--sent", "--agent", "copilot-cli")["differs"]
