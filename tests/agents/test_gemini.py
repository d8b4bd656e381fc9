"""Gemini CLI. What the real one loads is in `test_recorded.py`."""

import json

import pytest

from memdeck.agents.events import Message, SlashCommand, Speaker, ToolCall, ToolResult, Usage
from memdeck.agents.transcripts import Cursor
from memdeck.chats.reading import ProjectChats
from sandbox import bullets, jsonl, one


def store(box):
    box.write(box.home / ".gemini/projects.json", json.dumps({"projects": {str(box.project): "s"}}))
    return box.home / ".gemini/tmp/s"


def fate(box, text):
    deck = box.deck()
    return deck.view.readers(one(deck, text))["gemini"].fate


def said(name, text, **more):
    return {"id": name, "type": "user", "content": [{"text": text}], **more}


def events(box, *rows, cursor=None):
    header = {"sessionId": "one", "projectHash": "0", "kind": "main"}
    box.write(store(box) / "chats/session-1.jsonl", jsonl(header, *rows))
    chats = ProjectChats([box.deck().agents.get("gemini")], box.project)
    (chat,) = chats.own()
    assert chat.id == "one"
    return list(chats.events(chat, cursor))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- Pin @types/node, and ask @li.\n", "- Pin `@types/node`, and ask `@li`.\n"),
        ("\ufeff# Use @/ui/button\r\n\r\n- a\r\n", "\ufeff# Use `@/ui/button`\r\n\r\n- a\r\n"),
        ("- 先读 @a.md。\n", "- 先读 @a.md 。\n"),
    ],
)
def test_a_garbled_word_is_a_problem_with_a_repair(box, before, after):
    box.write("a.md", bullets("an imported rule"))
    file = box.write("GEMINI.md", before)
    assert "Import failed" in box.deck().prompt("gemini")
    (problem,) = (p for p in box.deck().check() if p.kind == "invisible")
    assert "Gemini CLI fails to import @" in problem.message
    box.run("check", "--fix", problem.id, "--yes")
    assert file.read_bytes().decode() == after
    assert "Import failed" not in box.deck().prompt("gemini")


def test_a_word_in_code_or_in_a_file_that_it_does_not_read_is_no_problem(box):
    box.write("GEMINI.md", "- Pin `a @types/node`\n\n```\n@param x\n```\n")
    box.write("AGENTS.md", "- Ask @li\n")
    assert [p for p in box.deck().check() if p.kind == "invisible"] == []


def test_the_longest_rule_of_trust_decides(box):
    box.write("GEMINI.md", bullets("a rule"))
    file = box.home / ".gemini/trustedFolders.json"
    box.write(file, json.dumps({str(box.root): "TRUST_FOLDER", str(box.project): "DO_NOT_TRUST"}))
    assert fate(box, "a rule") == "ignored"
    box.write(file, json.dumps({str(box.root): "DO_NOT_TRUST", str(box.project): "TRUST_FOLDER"}))
    assert fate(box, "a rule") == "loaded"


def test_an_extension_that_is_switched_off_sends_nothing(box):
    folder = box.home / ".gemini/extensions"
    box.write(folder / "pay/gemini-extension.json", '{"name": "pay", "contextFileName": "a.md"}')
    box.write(folder / "pay/a.md", bullets("use cents"))
    assert "use cents" in box.deck().prompt("gemini")
    off = {"pay": {"overrides": [f"!/{box.root.as_posix().strip('/')}/*"]}}
    box.write(folder / "extension-enablement.json", json.dumps(off))
    assert "use cents" not in box.deck().prompt("gemini")


def test_private_memory_is_found_by_the_slug_on_record(box):
    box.write(store(box) / "memory/build.md", bullets("needs libvips"))
    box.deck().remember("use pnpm", agent="gemini", scope="local")
    assert "use pnpm" in (store(box) / "memory/MEMORY.md").read_text()
    assert (fate(box, "use pnpm"), fate(box, "needs libvips")) == ("loaded", "on_demand")


def test_a_chat_has_only_the_words_that_the_person_typed_and_kept(box):
    found = events(
        box,
        said("0", "<session_context>\nrules\n</session_context>"),
        said("1", "<hook_context>memory</hook_context>\n\nfirst"),
        said("2", "a mistake"),
        {"id": "3", "type": "gemini", "content": "oh"},
        {"$rewindTo": "2"},
        said("4", "/memory reload"),
        said("5", "see @a.md\n--- the file ---", displayContent=[{"text": "see @a.md"}]),
        said("6", "/usr/bin/node is too old"),
    )
    typed = [event.text for event in found if isinstance(event, Message)]
    assert typed == ["first", "see @a.md", "/usr/bin/node is too old"]
    assert [event.name for event in found if isinstance(event, SlashCommand)] == ["memory"]


def test_a_message_that_is_logged_again_counts_once_with_its_calls(box):
    result = [{"functionResponse": {"response": {"output": "Output: no rule\nExit Code: 2"}}}]
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}}
    call |= {"status": "success", "result": result, "resultDisplay": "no rule"}
    answer = {"id": "1", "type": "gemini", "content": "ok", "timestamp": "1970-01-01T00:00:09Z"}
    later = answer | {"tokens": {"input": 900, "cached": 100}, "toolCalls": [call]}
    assert events(box, answer, later) == [
        Usage(9, 900, 100),
        Message(9, Speaker.ASSISTANT, "ok"),
        ToolCall(9, "c", "run_shell_command", {"command": "make"}, "make"),
        ToolResult(9, "c", "no rule", failed=True),
    ]


def test_a_rewind_to_before_the_cursor_takes_back_all_that_followed(box):
    cursor = Cursor()
    events(box, said("1", "a"), cursor=cursor)
    rows = [said("1", "a"), said("2", "b"), {"$rewindTo": "1"}, said("3", "c")]
    assert [event.text for event in events(box, *rows, cursor=cursor)] == ["c"]


def test_its_hooks_wait_in_milliseconds_and_answer_in_json(box):
    box.run("connect", "gemini", "--yes")
    hooks = json.loads((box.project / ".gemini/settings.json").read_text())["hooks"]
    assert {group["hooks"][0]["timeout"] for (group,) in hooks.values()} == {10_000}
    box.write(box.user / "preferences.md", bullets("reply in Chinese"))
    event = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(box.project)}
    answer = json.loads(box.run("hook", "gemini", stdin=json.dumps(event)).out)
    assert "reply in Chinese" in answer["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("is_in_a_list", [False, True])
def test_what_was_sent_is_compared_without_the_memory_that_no_chat_records(box, is_in_a_list):
    box.write(box.home / ".gemini/GEMINI.md", bullets("be brief"))
    box.write(".gemini/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships\n---\n")
    file = box.write("GEMINI.md", bullets("use pnpm"))
    framed = f"--- Context from: {file} ---\n- use pnpm\n--- End of Context from: {file} ---"
    loaded = f"<loaded_context>\n<project_context>\n{framed}\n</project_context>\n</loaded_context>"
    first = said("0", f"<session_context>\nToday is Monday.\n{loaded}\n</session_context>")
    events(box, {"$set": {"messages": [first]}} if is_in_a_list else first)
    found = box.json("prompt", "--sent", "--agent", "gemini")
    assert (found["sent"], found["differs"]) == ("- use pnpm", False)
    assert "only a part" in box.run("prompt", "--sent", "--agent", "gemini").out
    box.write(file, bullets("use npm"))
    assert box.json("prompt", "--sent", "--agent", "gemini")["differs"]
