"""Each agent's chats yield all of the person's words, and nobody else's."""

import pytest
import zstandard

from memdeck.agents.transcripts import Rows, without_tags
from sandbox import jsonl


def heard(box, agent, path, *rows):
    raw = jsonl(*rows).encode()
    path = box.write(path, zstandard.compress(raw) if path.suffix == ".zst" else raw)
    reader = box.deck().agent(agent).transcripts()
    found = [reader.messages(Rows(chat)) for chat in reader.find()]
    return [(m.speaker.value, m.text) for messages in found for m in messages if m.text]


def test_claude(box):
    def user(content, **more):
        return {"type": "user", "message": {"content": content}, **more}

    def ran(call, command):
        use = {"type": "tool_use", "id": call, "input": {"command": command}}
        return {"type": "assistant", "message": {"content": [use]}}

    def result(call, text, *, failed):
        block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}
        return user([block])

    rows = [
        user("<system-reminder>not mine</system-reminder>deploy to <env-name> first"),
        user("a notice", isMeta=True),
        user("Implement the following plan: x", planContent="x"),
        {"type": "queue-operation", "operation": "enqueue", "content": "queued"},
        user("queued"),
        *(ran("1", "pytest"), result("1", "not found", failed=True)),
        *(ran("2", "uv run pytest"), result("2", "passed", failed=False)),
        result("3", "The user doesn't want to proceed. the user said:\nuse make", failed=True),
    ]
    assert heard(box, "claude", box.claude / "c.jsonl", *rows) == [
        ("person", "deploy to <env-name> first"),
        ("person", "queued"),
        ("failed command", "pytest\nnot found"),
        ("command", "uv run pytest"),
        ("person", "use make"),
    ]


@pytest.mark.parametrize("name", ["rollout-1.jsonl", "rollout-1.jsonl.zst"])
def test_codex(box, name):
    def event(**payload):
        return {"type": "event_msg", "payload": payload}

    day = box.home / ".codex/sessions/2026/01/02"
    box.write(day / "rollout-0.jsonl", jsonl({"type": "session_meta", "payload": {"cwd": "/else"}}))
    rows = [
        {"type": "session_meta", "payload": {"cwd": str(box.project)}},
        {"type": "response_item", "payload": {"role": "user", "content": [{"text": "AGENTS"}]}},
        event(type="user_message", message="twice"),
        event(type="item_completed", item={"type": "UserMessage", "content": [{"text": "twice"}]}),
        event(type="user_message", message="# Open tabs\n## My request for Codex:\nmine"),
    ]
    assert heard(box, "codex", day / name, *rows) == [("person", "twice"), ("person", "mine")]


def test_qwen_leaves_out_a_rewound_branch(box):
    def user(name, parent, **more):
        message = {"parts": [{"text": name}]}
        return {"type": "user", "uuid": name, "parentUuid": parent, "message": message, **more}

    chat = box.home / ".qwen/projects" / box.claude.name / "chats/c.jsonl"
    rows = [user("a", None), user("b", "a"), user("c", "a"), user("d", "c", provenance="system")]
    assert heard(box, "qwen", chat, *rows) == [("person", "a"), ("person", "c")]


def test_atomcode_leaves_out_what_was_inherited_rewound_or_undone(box):
    def said(turn, text):
        return {"kind": "user_message", "turn": turn, "text": text}

    events = [
        said(1, "the parent's"),
        said(2, "kept"),
        said(3, "rewound"),
        {"kind": "rewound", "to": 3, "scope": "Conversation"},
        said(4, "undone"),
        {"kind": "interrupted", "turn": 4, "undone": True},
        said(5, "only the code went back"),
        {"kind": "rewound", "to": 7, "scope": "Code"},
    ]
    rows = [{"header": {"cwd": str(box.project), "inherited": 1}}]
    rows += ({"seq": seq, "event": event} for seq, event in enumerate(events, 1))
    found = heard(box, "atomcode", box.home / ".atomcode/sessions/b/s.events", *rows)
    assert [text for _, text in found] == ["kept", "only the code went back"]


def test_only_known_and_closed_tags_are_stripped():
    text = "<memdeck-memory>x</memdeck-memory>a <b>c</b> <note>d</note> <note> e"
    assert without_tags(text, ["note"]) == "a <b>c</b>  <note> e"
