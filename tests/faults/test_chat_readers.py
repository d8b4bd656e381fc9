"""However a chat is damaged, and whatever a command printed, the chats can be reported on."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdeck.agents.events import Loaded, ToolCall, ToolResult
from memdeck.agents.opencode.transcripts import Sessions
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.chats.errors import Failures
from memdeck.chats.summaries import Summarizer, Summary
from memdeck.present import usage as drawing
from memdeck.project.usage.naming import named_in
from memdeck.store.document import Document
from memdeck.store.reading import modified
from strategies import FEW, damaged, made_of

AT = "2026-01-02T03:04:05Z"
ERROR = "make: command not found"
MAKE = {"command": "make", "file_path": "a.md", "paths": ["src"]}
RESPONSE = [{"functionResponse": {"response": {"output": f"Command: make\n{ERROR}\nExit Code: 2"}}}]
CONTEXT = "<session_context><loaded_context>\n--- Context from: /a.md ---\nx</loaded_context>"


def typed(kind, key, body, **more):
    return {"type": kind, "timestamp": AT, key: body, **more}


def claude():
    use = {"type": "tool_use", "id": "c", "name": "Bash", "input": MAKE}
    result = {"type": "tool_result", "tool_use_id": "c", "content": ERROR, "is_error": True}
    files = [{"path": "/a.md", "content": "x"}]
    usage = {"input_tokens": 9, "cache_read_input_tokens": 5}
    return [
        typed("attachment", "attachment", {"type": "instructions", "files": files}, cwd="/a"),
        typed("assistant", "message", {"id": "m", "content": [use], "usage": usage}),
        typed("user", "message", {"content": [result, {"type": "text", "text": "/ship"}]}),
    ]


def codex():
    call = {
        "type": "function_call",
        "call_id": "c",
        "name": "shell",
        "arguments": '{"cmd": "make"}',
    }
    patch = {"type": "custom_tool_call", "call_id": "p", "name": "apply_patch", "input": "x"}
    output = f"Exit code: 2\nOutput:\n{ERROR}"
    result = {"type": "function_call_output", "call_id": "c", "output": output}
    counts = {"last_token_usage": {"input_tokens": 9, "cached_input_tokens": 5}}
    rules = {"role": "user", "content": [{"type": "input_text", "text": "x"}]}
    return [
        typed("session_meta", "payload", {"id": "one", "cwd": "/a", "source": {}}),
        *(typed("response_item", "payload", item) for item in (rules, call, patch, result)),
        typed("event_msg", "payload", {"type": "token_count", "info": counts}),
    ]


def gemini():
    call = {"id": "c", "name": "shell", "args": MAKE, "status": "error", "result": RESPONSE}
    return [
        {"sessionId": "one", "projectHash": "0", "kind": "main"},
        {"$set": {"messages": [typed("user", "content", [{"text": CONTEXT}], id="0")]}},
        typed("gemini", "toolCalls", [call], id="1", tokens={"input": 9, "cached": 5}),
        typed("user", "content", "/ship", id="2"),
        {"$rewindTo": "2"},
    ]


def qwen():
    parts = [{"functionCall": {"id": "c", "name": "shell", "args": MAKE}}]
    counts = {"promptTokenCount": 9, "cachedContentTokenCount": 5}
    outcome = {"callId": "c", "status": "error", "resultDisplay": {"output": ERROR, "exitCode": 2}}
    return [
        typed("assistant", "message", {"parts": parts}, uuid="a", cwd="/a", usageMetadata=counts),
        typed("tool_result", "message", {"parts": RESPONSE}, toolCallResult=outcome),
        typed("system", "systemPayload", {"rawCommand": "/ship"}, subtype="slash_command"),
    ]


def copilot_cli():
    data = {
        "session.start": {"sessionId": "one", "context": {"cwd": "/a"}},
        "system.message": {"content": "<custom_instruction>x</custom_instruction>"},
        "session.usage_record": {"usage": {"inputTokens": 9, "cacheReadTokens": 5}},
        "tool.execution_start": {"toolCallId": "c", "toolName": "bash", "arguments": MAKE},
        "tool.execution_complete": {
            "toolCallId": "c",
            "success": False,
            "error": {"message": ERROR},
        },
    }
    return [typed(kind, "data", body) for kind, body in data.items()]


def atomcode():
    events = [
        {"kind": "usage", "usage": {"prompt": 9, "cached": 5}},
        {"kind": "tool_started", "turn": 1, "call": {"id": "c", "name": "sh", "arguments": MAKE}},
        {"kind": "tool_result_logged", "call_id": "c", "content": ERROR, "is_error": True},
        {"kind": "rewound", "to": 3},
    ]
    rows = ({"seq": seq, "at": 9000, "event": event} for seq, event in enumerate(events))
    return [{"header": {"cwd": "/a", "created_at": 9000, "inherited": 0}}, *rows]


def opencode():
    state = {"status": "error", "input": MAKE, "error": ERROR, "metadata": {"exit": 2}}
    return [
        {"type": "text", "text": "/ship"},
        {"type": "tool", "tool": "bash", "callID": "c", "state": state},
        {"type": "step-finish", "tokens": {"input": 4, "cache": {"read": 5, "write": 0}}},
    ]


CHATS = {
    "claude": claude(),
    "codex": codex(),
    "gemini": gemini(),
    "qwen": qwen(),
    "copilot-cli": copilot_cli(),
    "atomcode": atomcode(),
    "opencode": opencode(),
}


def stored(box, deck, agent, rows):
    """Store some rows as a chat, and return the agent's reader with that chat."""
    if agent != "opencode":
        reader = deck.agents.get(agent).transcripts()
        text = "".join(f"{json.dumps(row)}\n" for row in rows)
        return reader, reader.describe(box.write("chat.events", text))
    with closing(sqlite3.connect(file := box.root / "chats.db")) as database, database:
        database.executescript("""
            PRAGMA synchronous = OFF;
            CREATE TABLE IF NOT EXISTS session AS SELECT 'one' AS id, NULL AS revert;
            CREATE TABLE IF NOT EXISTS message AS SELECT 'm' AS id, '{"role": "user"}' AS data;
            DROP TABLE IF EXISTS part;
            CREATE TABLE part (message_id, session_id, time_created, time_updated, data);
        """)
        texts = [[json.dumps(row)] for row in rows]
        database.executemany("INSERT INTO part VALUES ('m', 'one', 9000, 9000, ?)", texts)
    return Sessions(file), Chat("one", file, 9)


def summary_of(reader, chat):
    summarizer = Summarizer(chat, Summary())
    list(summarizer.read(reader.read(chat, summarizer.cursor)))
    return summarizer.summary()


@pytest.mark.parametrize("agent", CHATS)
def test_a_chat_with_any_odd_values_gives_figures_that_can_be_shown(box, agent):
    deck = box.deck()
    whole = summary_of(*stored(box, deck, agent, CHATS[agent]))
    assert (whole.first_tokens, whole.cached_tokens) in ((9, 5), (14, 5))
    assert len(whole.occurrences) == 1

    @given(rows=damaged(CHATS[agent]))
    def check(rows):
        reader, chat = stored(box, deck, agent, rows)
        summary = summary_of(reader, chat)
        assert 0 <= summary.cached_tokens <= summary.first_tokens < 2**53
        assert drawing.last_time(summary.began)
        assert drawing.last_time(summary.ended)
        for event in reader.read(chat, Cursor()):
            texts = (getattr(event, field, "") for field in ("text", "command", "output", "name"))
            assert all(isinstance(text, str) for text in texts)
            for path in event.paths if isinstance(event, Loaded) else ():
                assert modified(path) >= 0  # `prompt --sent` asks this of each.

    check()


SHELL = made_of(
    *(
        "make",
        "test",
        "bun run ",
        "cat ",
        "uv run ",
        " ",
        "|",
        ";",
        "&&",
        "\n",
        "\\",
        "'",
        '"',
        "`",
    ),
    *("$(", ")", "<<EOF\n", "EOF", "-- ", "--x=", "a/b.md", "../", "C:\\", "#", "A=1 ", "\ud800"),
)
OUTPUT = made_of(
    *("error: ", "fatal: ", "No such file", "not found", "未找到命令", ": ", "a/b.md", "3 passed"),
    *("\n", "\r", " ", "\x1b[31m", "zsh:1: ", "[api] ", "İ", "12", "\ud800", "x" * 400),
)


@given(runs=st.lists(st.tuples(SHELL, OUTPUT, st.booleans()), max_size=4))
def test_any_commands_and_output_give_errors_that_are_lines_of_that_output(runs):
    events = []
    for command, output, failed in runs:
        events.append(ToolCall(1, "c", "Bash", {}, command))
        events.append(ToolResult(1, "c", output, failed))
    printed = "\n".join(output for _command, output, _failed in runs).replace("\x1b[31m", "")
    for run in Summarizer(Chat("one", Path(), 0), Summary()).read(events):
        assert all(line and "\n" not in line and line in printed for line in run.errors.values())


@given(numbers=st.tuples(st.integers(0), st.integers(0)), folder=st.sampled_from(["/a/", "/b/c/"]))
def test_an_error_keeps_its_signature_whatever_its_numbers_and_folders(numbers, folder):
    def signatures(number, place):
        failures, call = Failures(), ToolCall(1, "c", "Bash", {}, "serve")
        output = f"error: port {number} is locked by {place}serve.pid"
        list(failures.take(call, ToolResult(1, "c", output, failed=True), 0))
        return [set(run.errors) for run in failures.open]

    assert signatures(numbers[0], "/tmp/") == signatures(numbers[1], folder) != []


@settings(FEW)
@given(text=SHELL.filter(lambda text: "\ud800" not in text))
def test_any_command_in_an_entry_has_keys_or_is_passed_over(box, text):
    blank = Document(box.deck().target("repo:a"))
    for entry in blank.holding(f"- `{text}` [a]({text})\n\n```sh\n{text}\n```\n").entries:
        assert all(named.keys for named in named_in(entry, box.project))
