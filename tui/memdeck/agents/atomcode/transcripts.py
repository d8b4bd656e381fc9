"""AtomCode's session logs: `.events` from 5.2 on, and `.jsonl` before."""

from collections.abc import Iterator
from pathlib import Path

from memdeck.agents.transcripts import Message, Row, Rows, Speaker, Transcripts, files_in
from memdeck.store.reading import first_json, listing, modified, real_path

_RULES_BY_SUFFIX = {".events": "5.2", ".jsonl": "5.0"}


class Logs(Transcripts):
    def __init__(self, sessions: Path, project: Path) -> None:
        self._sessions, self._project = sessions, project

    def find(self) -> list[Path]:
        return list(filter(self._is_ours, self._all()))

    def rules(self) -> str | None:
        """The loading rules that the newest log of any project points to."""
        newest = max(self._all(), key=modified, default=None)
        return _RULES_BY_SUFFIX[newest.suffix] if newest else None

    def recognises(self, row: Row) -> bool:
        match row:
            case {"header": {}} | {"event": {"kind": str()}} | {"user": str(), "turn_id": _}:
                return True
        return False

    def messages(self, rows: Rows) -> Iterator[Message]:
        inherited = 0
        for row in rows:
            match row:
                case {"header": {"inherited": int(inherited)}}:
                    pass
                case {"event": {}} if inherited > 0:
                    inherited -= 1  # A fork repeats its parent's events.
                case {"event": {"kind": "user_message", "text": str(text)}}:
                    yield Message(Speaker.PERSON, text)
                case {"user": str(text), "turn_id": _} if not row.get("undone"):
                    yield Message(Speaker.PERSON, text)
                    if isinstance(answer := row.get("assistant"), str):
                        yield Message(Speaker.AGENT, answer)

    def _all(self) -> list[Path]:
        return files_in((bucket.path for bucket in listing(self._sessions)), *_RULES_BY_SUFFIX)

    def _is_ours(self, log: Path) -> bool:
        match first_json(log if log.suffix == ".events" else log.with_suffix(".meta")):
            case {"header": {"cwd": str(folder)}} | {"working_dir": str(folder)}:
                return "\0" not in folder and real_path(Path(folder)) == self._project
        return False
