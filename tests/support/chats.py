"""Transcripts in each agent's shape, placed where that agent keeps them."""

import json

from sandbox import jsonl

RULES = [
    "Remember that the staging database listens on port 6543",
    "以后都用中文回复",
    "From now on always run the linter before committing",
]


def atomcode_52(box, name, messages, inherited=0):
    header = {
        "version": 13,
        "id": name,
        "created_at": 1,
        "cwd": str(box.project),
        "inherited": inherited,
    }
    events = [{"kind": "user_message", "turn": 1, "text": text} for text in messages]
    events.append({"kind": "injected", "turn": 1, "text": "Always use tabs", "origin": "memory"})
    rows = ({"seq": seq, "at": 1, "event": event} for seq, event in enumerate(events))
    return box.write(
        box.home / f".atomcode/sessions/b/{name}.events", jsonl({"header": header}, *rows)
    )


def atomcode_50(box, name, messages):
    folder = box.home / ".atomcode/sessions/b"
    box.write(folder / f"{name}.meta", json.dumps({"working_dir": str(box.project)}, indent=2))
    rows = [
        {
            "v": 1,
            "ts": 1,
            "session_id": name,
            "turn_id": 1,
            "undone": False,
            "user": text,
            "assistant": "Always use tabs",
        }
        for text in messages
    ]
    return box.write(
        folder / f"{name}.jsonl",
        jsonl(*rows, rows[0] | {"undone": True, "user": "Always use tabs"}),
    )


def claude(box, name, messages):
    def said(content, **flags):
        return {"type": "user", "message": {"role": "user", "content": content}, **flags}

    rows = [
        said(
            [{"type": "text", "text": f"<system-reminder>Always use tabs</system-reminder>{text}"}]
        )
        for text in messages
    ]
    rows += [
        said("Always use tabs", **{flag: True})
        for flag in ("isMeta", "isSidechain", "isCompactSummary")
    ]
    rows += [said([{"type": "tool_result", "content": "Always use tabs"}]), {"type": "assistant"}]
    return box.write(box.claude / f"{name}.jsonl", jsonl(*rows))


def copilot(box, name, messages):
    rows = [
        {"type": "user.message", "data": {"content": text}, "id": "1", "timestamp": "t"}
        for text in messages
    ]
    rows.append({"type": "assistant.message", "data": {"content": "Always use tabs"}})
    return box.write(box.copilot_workspace() / f"transcripts/{name}.jsonl", jsonl(*rows))


SHAPES = [atomcode_52, atomcode_50, claude, copilot]
