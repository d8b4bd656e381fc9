"""Claude Code's transcripts."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memdeck.agents.transcripts import (
    Message,
    Row,
    Rows,
    Sent,
    Speaker,
    Transcripts,
    files_in,
    texts_in,
    time_of,
    without_tags,
)
from memdeck.text.terms import word_set

TAGS = word_set("""
    system-reminder command-name command-message local-command-stdout local-command-stderr
    local-command-caveat bash-input bash-stdout bash-stderr ide_opened_file ide_selection
    ide_diagnostics user-prompt-submit-hook teammate-message system_instruction
""")
_NOT_THE_PERSON = ("isMeta", "isCompactSummary", "isSidechain", "planContent")
_AGENTS_OWN_STARTS = ("Implement the following plan", "[Request interrupted", "<task-notification>")
_ON_REFUSING = "the user said:"
_OWN_TYPES = ("attachment", "file-history-snapshot", "queue-operation", "summary", "last-prompt")


class ClaudeTranscripts(Transcripts):
    records_what_was_sent = True

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self) -> list[Path]:
        return files_in([self._folder], ".jsonl")

    def recognises(self, row: Row) -> bool:
        match row:
            case {"type": "user" | "assistant", "message": {"content": _}}:
                return True
        return row.get("type") in _OWN_TYPES

    def messages(self, rows: Rows) -> Iterator[Message]:
        queued: Counter[int] = Counter()
        commands: dict[str, str] = {}
        for row in rows:
            match row:
                case _ if any(map(row.get, _NOT_THE_PERSON)):
                    pass
                case {"type": "queue-operation", "operation": "enqueue", "content": content}:
                    queued[hash(text := own_words(content))] += 1
                    yield Message(Speaker.PERSON, text)
                case {"type": "user", "message": {"content": content}}:
                    if queued[hash(text := own_words(content))]:
                        queued[hash(text)] -= 1  # A queued message comes again when its turn does.
                    else:
                        yield Message(Speaker.PERSON, text)
                    yield from _results(content, commands)
                case {"type": "assistant", "message": {"content": content}}:
                    yield from (Message(Speaker.AGENT, text) for text in texts_in(content))
                    commands.update(_commands(content))

    def sent(self, rows: Rows) -> Sent | None:
        found = None
        for row in rows:
            match row:
                case {"isSidechain": True}:
                    pass
                case {"attachment": {"type": "instructions", "files": [*listed]}}:
                    files = [f for f in listed if isinstance(f, dict)]
                    # Its notice of a cut index is Claude Code's own text.
                    texts = (
                        str(f.get("content")).partition("\n\n> WARNING: MEMORY.md")[0]
                        for f in files
                    )
                    paths = tuple(Path(str(f.get("path"))) for f in files)
                    found = Sent("\n\n".join(texts), time_of(row.get("timestamp")), paths)
        return found


def own_words(content: object) -> str:
    texts = (without_tags(text, TAGS) for text in texts_in(content))
    own = (text for text in texts if not text.startswith(_AGENTS_OWN_STARTS))
    return re.sub("</?command-args>", "", "\n".join(own)).strip()


def _commands(content: object) -> Iterator[tuple[str, str]]:
    for block in content if isinstance(content, list) else ():
        match block:
            case {"type": "tool_use", "id": str(call), "input": {"command": str(command)}}:
                yield call, command


def _results(content: object, commands: dict[str, str]) -> Iterator[Message]:
    for block in content if isinstance(content, list) else ():
        match block:
            case {"type": "tool_result", "tool_use_id": str(call)}:
                command, output = commands.pop(call, ""), "\n".join(texts_in(block.get("content")))
                if not block.get("is_error"):
                    yield Message(Speaker.COMMAND, command)
                elif output.startswith("The user doesn't want"):
                    yield Message(Speaker.PERSON, own_words(output.partition(_ON_REFUSING)[2]))
                elif command:
                    yield Message(Speaker.FAILED_COMMAND, f"{command}\n{output}")
