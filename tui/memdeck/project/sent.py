"""What an agent's latest chat recorded as sent, beside what memdeck works out today."""

from pathlib import Path
from typing import NamedTuple

from memdeck.agents.transcripts import Rows
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.project.workspace import Workspace
from memdeck.store.reading import modified

_CHATS_TRIED = 5


class Comparison(NamedTuple):
    sent: str
    today: str
    chat: Path
    at: float
    files_changed: bool

    @property
    def differs(self) -> bool:
        return self.sent.strip() != self.today.strip()

    @property
    def rule_may_have_changed(self) -> bool:
        return self.differs and not self.files_changed


def compare_with_sent(workspace: Workspace, name: str) -> Comparison:
    agent = workspace.agent(name)
    reader = agent.transcripts()
    if not reader or not reader.records_what_was_sent:
        raise MemdeckError(_("{agent} keeps no record of what it sent.", agent=agent.title))
    for chat in sorted(reader.find(), key=modified, reverse=True)[:_CHATS_TRIED]:
        if sent := reader.sent(Rows(chat)):
            at, load = sent.at or modified(chat), workspace.load(name)
            settings = (path for path in agent.settings_files if path.suffix and path.is_file())
            times = [*(document.modified for document in load.verdicts), *map(modified, settings)]
            changed = max(times, default=0) > at or not all(map(modified, sent.paths))
            return Comparison(sent.text, load.text, chat, at, changed)
    raise MemdeckError(
        _("No chat of {agent} in this project recorded what it sent.", agent=agent.title)
    )
