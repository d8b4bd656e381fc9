"""What an agent's latest chat recorded as sent, beside what memdeck works out today."""

from pathlib import Path
from typing import NamedTuple

from memdeck.agents.base import Agent
from memdeck.agents.events import Loaded
from memdeck.agents.load import Load
from memdeck.agents.transcripts import Chat
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.chats.reading import ProjectChats
from memdeck.store.reading import modified


class Comparison(NamedTuple):
    sent: str
    today: str
    chat: Path
    at: float
    files_changed: bool
    chat_id: str = ""
    spacing_counts: bool = True
    is_partial: bool = False
    """Whether the agent sends more than is compared here."""

    @property
    def differs(self) -> bool:
        if self.spacing_counts:
            return self.sent.strip() != self.today.strip()
        return "".join(self.sent.split()) != "".join(self.today.split())

    @property
    def rule_may_have_changed(self) -> bool:
        return self.differs and not self.files_changed


def compare_with_sent(agent: Agent, load: Load) -> Comparison:
    """Compare today's `load` with the newest chat that recorded what it started with."""
    transcripts = agent.transcripts()
    if not transcripts or not transcripts.records_what_was_sent:
        raise MemdeckError(_("{agent} keeps no record of what it sent.", agent=agent.title))
    chats = ProjectChats([agent], agent.site.project)
    for chat in chats.own():
        if sent := _last_loaded(chats, chat):
            at = sent.at or chat.modified
            is_any_gone = not all(map(modified, sent.paths))
            changed = is_any_gone or _last_change(agent, load) > at
            today = agent.recorded_part(load)
            return Comparison(
                sent.text,
                today,
                chat.path,
                at,
                changed,
                chat.id,
                spacing_counts=transcripts.spaces_exactly,
                is_partial=today != load.text,
            )
    raise MemdeckError(
        _("No chat of {agent} in this project recorded what it sent.", agent=agent.title)
    )


def _last_loaded(chats: ProjectChats, chat: Chat) -> Loaded | None:
    last = None
    for event in chats.events(chat):
        if isinstance(event, Loaded) and not event.on_demand:
            last = event
    return last


def _last_change(agent: Agent, load: Load) -> float:
    """Return when one of the agent's memory files or settings files was last written."""
    settings = (path for path in agent.settings_files if path.suffix and path.is_file())
    documents = (document.modified for document in load.verdicts)
    return max([*documents, *map(modified, settings)], default=0)
