"""Codex's rollouts, filed by date for all projects together."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memdeck.agents.transcripts import (
    Message,
    Row,
    Rows,
    Sent,
    Speaker,
    Transcripts,
    texts_in,
    time_of,
    without_tags,
)
from memdeck.base.errors import MemdeckError
from memdeck.store.reading import real_path

_NEWEST_SEARCHED = 2000
_SUMMARY = re.compile(r"MEMORY_SUMMARY BEGINS =+\n(.*)\n=+ MEMORY_SUMMARY ENDS", re.DOTALL)
_INSTRUCTIONS = re.compile(r"<INSTRUCTIONS>\n(.*)\n</INSTRUCTIONS>", re.DOTALL)
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"


class Rollouts(Transcripts):
    records_what_was_sent = True

    def __init__(self, sessions: Path, project: Path) -> None:
        self._sessions, self._project = sessions, project

    def find(self) -> list[Path]:
        rollouts = sorted(self._sessions.glob("*/*/*/rollout-*.jsonl*"))[-_NEWEST_SEARCHED:]
        return list(filter(self._is_ours, rollouts))

    def recognises(self, row: Row) -> bool:
        return row.get("type") in ("session_meta", "event_msg", "response_item", "turn_context")

    def messages(self, rows: Rows) -> Iterator[Message]:
        last_form = ""
        last = None
        for row in rows:
            if _is_subagents(row):
                return
            form, message = _message(row["payload"]) if _is_event(row) else ("", None)
            # Some releases log a message in both its old form and its new one.
            if message and (message != last or form == last_form):
                yield message
            if message:
                last_form, last = form, message

    def sent(self, rows: Rows) -> Sent | None:
        found: dict[re.Pattern[str], str] = {}
        at = None
        for row in rows:
            match row:
                case {"type": "response_item", "payload": {"role": "user" | "developer" as role}}:
                    pattern = _INSTRUCTIONS if role == "user" else _SUMMARY
                    for text in texts_in(row["payload"].get("content"), "input_text"):
                        if block := pattern.search(text):
                            found[pattern], at = block[1], time_of(row.get("timestamp"))
                    at = at or time_of(row.get("timestamp"))
        texts = filter(None, map(found.get, (_SUMMARY, _INSTRUCTIONS)))
        return Sent("\n\n".join(texts), at) if found or at else None

    def _is_ours(self, rollout: Path) -> bool:
        with suppress(MemdeckError):
            for row in Rows(rollout, most=1):
                match row:
                    case {"payload": {"cwd": str(folder)}} if "\0" not in folder:
                        return not _is_subagents(row) and real_path(Path(folder)) == self._project
        return False


def _is_event(row: Row) -> bool:
    return row.get("type") == "event_msg" and "payload" in row


def _is_subagents(row: Row) -> bool:
    match row:
        case {"type": "session_meta", "payload": {"source": {"subagent": _} | {"internal": _}}}:
            return True
    return False


def _message(event: object) -> tuple[str, Message | None]:
    match event:
        case {"type": "user_message", "message": str(text)}:
            return "old", Message(Speaker.PERSON, _own_words(text))
        case {"type": "agent_message", "message": str(text)}:
            return "old", Message(Speaker.AGENT, text)
        case {"type": "item_completed", "item": {"type": "UserMessage", "content": [*blocks]}}:
            texts = (
                b["text"] for b in blocks if isinstance(b, dict) and isinstance(b.get("text"), str)
            )
            return "new", Message(Speaker.PERSON, _own_words("\n".join(texts)))
        case {
            "type": "item_completed",
            "item": {"type": "CommandExecution", "command": run} as item,
        }:
            # A list is a shell, its flag, and what the model asked for.
            command = str(run[-1] if isinstance(run, list) and run else run)
            if item.get("status") != "failed":
                return "new", Message(Speaker.COMMAND, command)
            output = item.get("aggregated_output") or ""
            return "new", Message(Speaker.FAILED_COMMAND, f"{command}\n{output}")
    return "", None


def _own_words(text: str) -> str:
    return without_tags(text.rpartition(_AFTER_EDITOR_CONTEXT)[2])
