"""The sample's chats, from which the usage page and the real cost get their figures."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from memdeck.api.deck import Deck

_DAY = 86_400


def write_chats(deck: Deck, data: Mapping[str, Any]) -> None:
    """Write each chat beside the memory folder that `data["target"]` names."""
    folder = deck.target(data["target"]).path.parent.parent
    folder.mkdir(parents=True, exist_ok=True)
    for number, chat in enumerate(data["held"], 1):
        at = time.time() - chat["days_ago"] * _DAY
        common = {
            "cwd": str(deck.project),
            "timestamp": datetime.fromtimestamp(at, UTC).isoformat(),
        }
        path = folder / f"chat-{number}.jsonl"
        rows = (json.dumps(row | common) + "\n" for row in _rows(chat, data["calls"]))
        path.write_text("".join(rows), "utf-8")
        os.utime(path, (at, at))


def _rows(chat: Mapping[str, Any], calls: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the person's request, and then each call with its result."""
    cached = chat["tokens"] * 3 // 4
    usage = {"input_tokens": chat["tokens"] - cached, "cache_read_input_tokens": cached}
    yield {"type": "user", "message": {"content": chat["asked"]}}
    for name in chat["calls"]:
        call = calls[name]
        use = {"type": "tool_use", "id": name, "name": call["tool"], "input": call["input"]}
        yield {"type": "assistant", "message": {"content": [use], "usage": usage}}
        outcome = {"content": call.get("error", ""), "is_error": "error" in call}
        result = {"type": "tool_result", "tool_use_id": name, **outcome}
        yield {"type": "user", "message": {"content": [result]}}
