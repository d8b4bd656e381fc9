"""AtomCode's session logs: `.events` from 5.2 on, and `.jsonl` from 4.26 to 5.1."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memdeck.agents.atomcode.cut import INTRODUCTIONS
from memdeck.agents.settings import value_at
from memdeck.agents.transcripts import (
    Message,
    Row,
    Rows,
    Sent,
    Speaker,
    Transcripts,
    files_in,
    time_of,
    without_tags,
)
from memdeck.base.errors import MemdeckError
from memdeck.store.reading import first_json, listing, modified, read_text, real_path

_NEW, _OLD = ".events", ".jsonl"
_ROWS_BEFORE_THE_BLOCK = 50


class Logs(Transcripts):
    records_what_was_sent = True

    def __init__(self, sessions: Path, project: Path) -> None:
        self._sessions, self._project = sessions, project

    def find(self) -> list[Path]:
        # This names the project's bucket even after a rename, when its logs name the old folder.
        bucket = read_text(self._project / ".atomcode/local/id").strip()
        ours = (
            log
            for log in _all(self._sessions)
            if log.parent.name == bucket or self._names_project(log)
        )
        return [log for log in ours if not _is_subagents(log)]

    def projects(self) -> list[Path]:
        newest = {log.parent: log for log in sorted(_all(self._sessions), key=modified)}
        return list(filter(None, map(_folder_of, newest.values())))

    def recognises(self, row: Row) -> bool:
        match row:
            case {"header": {}} | {"event": {"kind": str()}} | {"user": str(), "turn_id": _}:
                return True
        return False

    def messages(self, rows: Rows) -> Iterator[Message]:
        if _is_subagents(rows.path):
            return
        rewound, undone = _taken_back(rows) if rows.path.suffix != _OLD else ([], [])
        inherited = 0
        for row in rows:
            match row:
                case {"header": {"inherited": int(inherited)}}:
                    pass
                case {"event": {}} if inherited > 0:
                    inherited -= 1  # A fork repeats its parent's events.
                case {"seq": int(seq)} if any(seq in taken for taken in rewound):
                    pass
                case {"seq": int(seq), "event": {"turn": turn}} if any(
                    turn == number and seq < until for number, until in undone
                ):
                    pass
                case {"event": {"kind": "user_message", "text": str(text)}}:
                    yield Message(Speaker.PERSON, without_tags(text))
                case {"user": str(text), "turn_id": _} if not row.get("undone"):
                    yield Message(Speaker.PERSON, text)
                    if isinstance(answer := row.get("assistant"), str):
                        yield Message(Speaker.AGENT, answer)

    def sent(self, rows: Rows) -> Sent | None:
        found = None
        for row in rows:
            match row:
                case {"header": {} as header}:  # An empty block is not logged.
                    found = Sent("", time_of(header.get("created_at")))
                case {"event": {"kind": "injected", "origin": "memory", "text": str(text)}}:
                    found = Sent(text, time_of(row.get("at")))
        return found

    def _names_project(self, log: Path) -> bool:
        return (folder := _folder_of(log)) is not None and real_path(folder) == self._project


def rules_shown(sessions: Path) -> str | None:
    """The loading rules, if the logs of any project leave no doubt."""
    logs = _all(sessions)
    with suppress(MemdeckError):
        for newest in sorted(logs, key=modified)[-1:]:
            sent = Logs(sessions, Path()).sent(Rows(newest, most=_ROWS_BEFORE_THE_BLOCK))
            if sent and sent.text:
                second_line = [*sent.text.split("\n"), ""][1]
                return {line: r for r, line in INTRODUCTIONS.items()}.get(second_line, "5.2")
    return "5.2" if any(log.suffix == _NEW for log in logs) else None


def has_old_log(sessions: Path) -> bool:
    return any(log.suffix == _OLD for log in _all(sessions))


def _all(sessions: Path) -> list[Path]:
    return files_in((bucket.path for bucket in listing(sessions)), _NEW, _OLD)


def _folder_of(log: Path) -> Path | None:
    match first_json(log if log.suffix == _NEW else log.with_suffix(".meta")):
        case {"header": {"cwd": str(folder)}} | {"working_dir": str(folder)} if "\0" not in folder:
            return Path(folder.removeprefix("\\\\?\\"))
    return None


def _is_subagents(log: Path) -> bool:
    member = value_at(first_json(log), "header", "member")
    return (
        member is not None or value_at(first_json(log.with_suffix(".index")), "parent") is not None
    )


def _taken_back(rows: Rows) -> tuple[list[range], list[tuple[int, int]]]:
    """The spans of rows that were rewound, and each undone turn with the row that undid it."""
    rewound, undone = [], []
    for row in rows:
        match row:
            case {"seq": int(seq), "event": {"kind": "rewound", "to": int(to)} as event}:
                rewound += [range(to, seq)] if event.get("scope") != "Code" else []
            case {
                "seq": int(seq),
                "event": {"kind": "interrupted", "turn": int(turn), "undone": True},
            }:
                undone.append((turn, seq))
    return rewound, undone
