"""Prepare what EXTRACT sends to a model: the unread parts of chats, in requests that fit."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.asking import Request
from memdeck.agents.events import Message, Speaker
from memdeck.agents.memories.folders import safe_name
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.base import jobs
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.chats.reading import CommandRun, ProjectChats, messages_and_commands
from memdeck.lifecycle.extraction import criteria, pitfalls
from memdeck.lifecycle.extraction.sightings import READ_BY_MODEL, read_mark
from memdeck.lifecycle.sessions import SESSIONS
from memdeck.model.consultation import Batch, Consultation, packed
from memdeck.model.routes import Route
from memdeck.project.workspace import Workspace
from memdeck.review.proposals import Decision
from memdeck.review.queue import Queue
from memdeck.store.document import Role
from memdeck.store.screening import without_secrets
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask, mask_commands
from memdeck.text.terms import terms
from memdeck.text.tokens import estimate

CUT = "\n[…]\n"
"""This stands where the middle of a long text was left out."""

_ITEM_TOKENS = 600
_TOKENS_OF_A_COMMANDS_PART = 80
_MOST_CHARS_PER_TOKEN = 4
_MASKED_AT_EACH_END = 20_000
_CHATS_AT_ONCE = 30
_KNOWN_CHARS = 200
_KNOWN_SHARE = 0.2
"""The share of a request that may list what is remembered or was rejected."""
_TRIES_AFTER_A_FAILURE = 4
_START_OF_OUR_TAG = re.compile(r"(?i)<(?=\s*/?\s*(?:message|commands|chat|remembered|rejected)\b)")

Count = Callable[[str], int]


class Item(NamedTuple):
    """The person's message, or a command that failed together with the one that then worked."""

    chat: Chat
    mark: str
    """What is stored to say that a model has read this item."""
    by_tool: bool
    text: str

    @property
    def tagged(self) -> str:
        """The item as it stands in a request."""
        return _tagged("commands" if self.by_tool else "message", [_escaped(self.text)])


class _Known(NamedTuple):
    """An entry that is remembered or was rejected, which the model need not find again."""

    heading: str
    line: str
    terms: frozenset[str]


def consultation(
    workspace: Workspace,
    route: Route,
    given: Sequence[Chat | Path],
    session: str | None,
    *,
    dry_run: bool = False,
) -> Consultation[Item]:
    """Prepare the requests for these chats, or else a session's, or else the newest unread ones.

    Small chats share a request, which also shows the model what is said again.
    """
    chats = workspace.chats()
    notices = []
    if given:
        chosen = list(chats.given(given))
    elif session:
        chosen = _of_session(workspace, chats, session)
    else:
        unread = (chat for chat in chats.own() if _has_unread(workspace, chats, chat))
        chosen = list(islice(unread, _CHATS_AT_ONCE))
        chosen.reverse()  # The model reads them oldest first.
        if next(unread, None):
            notice = _(
                "These are the newest {count} unread chats. Run this again for older ones.",
                count=_CHATS_AT_ONCE,
            )
            notices.append(notice)

    count = workspace.tokenizer.count
    without_repeats = {chat.key: chat for chat in chosen}.values()
    items = [
        item._replace(text=_fitted(item.text, count))
        for chat in without_repeats
        for item in _unread(workspace, chats, chat)
    ]
    items += _failures(workspace, chosen if given or session else None, dry_run=dry_run)
    if not items:
        return Consultation(route, [])
    frame = "\n\n".join([criteria.FOR_CHATS, _tagged("remembered", []), _tagged("rejected", [])])
    room = route.request_tokens - count(frame)
    room_for_known = int(room * _KNOWN_SHARE)
    groups = packed(
        items, lambda item: count(_tagged("chat", [item.tagged])), room - room_for_known
    )
    known = _known(workspace)
    batches = [_batch(group, _closest(known, group, room_for_known, count)) for group in groups]
    return Consultation(route, batches, notices)


# What is unread


def _of_session(workspace: Workspace, chats: ProjectChats, session: str) -> list[Chat]:
    """Return the chat that a hook recorded, or else those with this id or part of a file name."""
    known = workspace.state.get(SESSIONS, safe_name(session))
    if known and os.path.isfile(known.transcript):
        return list(chats.given([Path(known.transcript)]))
    return chats.of_session(session) or [chat for chat in chats.own() if session in chat.path.stem]


def _has_unread(workspace: Workspace, chats: ProjectChats, chat: Chat) -> bool:
    with suppress(MemdeckError):
        return any(_unread(workspace, chats, chat))
    return False


def _unread(workspace: Workspace, chats: ProjectChats, chat: Chat) -> Iterator[Item]:
    """Yield the items of a chat that no model has read."""
    already_read = set(workspace.state.get(READ_BY_MODEL, chat.key) or ())
    times_seen: Counter[str] = Counter()
    events = chats.events(chat, Cursor(progress=lambda _share: jobs.check()))
    for by_tool, text in _worth_sending(messages_and_commands(events)):
        first_mark = read_mark(text, 1)
        times_seen[first_mark] += 1
        mark = read_mark(text, times_seen[first_mark])
        if mark not in already_read:
            yield Item(chat, mark, by_tool, text)


def _failures(workspace: Workspace, chosen: Sequence[Chat] | None, *, dry_run: bool) -> list[Item]:
    """Return an item for each error that keeps coming up, unless a model has been told of it."""
    failures = pitfalls.unexplained(workspace, chosen, remember=not dry_run)
    if not failures:
        return []
    already_read = {mark for marks in workspace.state.all(READ_BY_MODEL).values() for mark in marks}
    chats = [*(chosen or ()), *workspace.chats().all()]
    items = []
    for failure in failures:
        mark = read_mark(str(failure.signature), 0)
        chat = next((chat for chat in chats if chat.id in failure.chat_ids), None)
        if chat and mark not in already_read:
            items.append(Item(chat, mark, True, pitfalls.for_a_model(failure)))
    return items


def _worth_sending(steps: Iterable[Message | CommandRun]) -> Iterator[tuple[bool, str]]:
    """Yield `(by_tool, text)` for each message, and each failed command that another put right."""
    failure: CommandRun | None = None
    tries_left = 0
    for step in steps:
        if isinstance(step, Message):
            if step.speaker is Speaker.PERSON:
                yield False, step.text
        elif step.failed:
            failure, tries_left = step, _TRIES_AFTER_A_FAILURE
        elif failure and tries_left:
            tries_left -= 1
            if _is_another_try(failure.command, step.command):
                tries_left = 0
                # The same command passing later says only that the code was fixed.
                if step.command != failure.command:
                    yield True, _failure_and_fix(failure, step)


def _is_another_try(failed: str, later: str) -> bool:
    """Return whether the later command has at least half of the failed one's words."""
    before, after = set(terms(failed[:500])), set(terms(later[:500]))
    return bool(before) and 2 * len(before & after) >= len(before)


def _failure_and_fix(failure: CommandRun, success: CommandRun) -> str:
    # This text is what marks the pair as read, so it must not depend on the tokenizer.
    parts = (failure.command, failure.output, success.command)
    failed, printed, worked = (_shortened(part, _TOKENS_OF_A_COMMANDS_PART) for part in parts)
    return f"failed: {failed}\nprinted: {printed}\nworked: {worked}"


def _shortened(text: str, tokens: int) -> str:
    """Mask a text, and then leave out its middle, so that about this many tokens remain.

    Masking comes first, because a cut could part a password from the word that announces it.
    """
    if len(text) > 2 * _MASKED_AT_EACH_END:
        text = f"{text[:_MASKED_AT_EACH_END]}\n{text[-_MASKED_AT_EACH_END:]}"
    text = mask_commands(text).strip()
    size = estimate(text)
    if size <= tokens:
        return text
    return _ends(text, min(len(text) * tokens // size, _MOST_CHARS_PER_TOKEN * tokens))


def _fitted(text: str, count: Count) -> str:
    """Shorten an item until it really fits. Logs have far more tokens than the estimate says."""
    whole = fitted = _shortened(text, _ITEM_TOKENS)
    while (size := count(fitted)) > _ITEM_TOKENS:
        chars = len(fitted) * _ITEM_TOKENS // size - 2 * len(CUT)
        fitted = _ends(whole, chars)
    return fitted


def _ends(text: str, chars: int) -> str:
    half = chars // 2
    return f"{text[:half]}{CUT}{text[-half:]}"


# Writing a request


def _known(workspace: Workspace) -> list[_Known]:
    """Return everything that is remembered, waits for review or was rejected."""
    queue = Queue(workspace)
    remembered = [proposal.text for proposal in queue.waiting()]
    for document in workspace.refresh().snapshot:
        # A skill's description is no memory, and need not leave the machine.
        is_memory = document.source.role not in (Role.SESSION, Role.ARCHIVE)
        if is_memory and not document.source.is_listed and not document.outside:
            remembered += (entry.text for entry in without_secrets(document))
    rejected = [p.text for p in queue.all() if p.status is Decision.REJECTED and p.has_new_text]

    known = []
    for heading, texts in (("remembered", remembered), ("rejected", rejected)):
        for text in dict.fromkeys(texts):
            line = excerpt(mask(text[:2000]), _KNOWN_CHARS)
            known.append(_Known(heading, f"- {_escaped(line)}", frozenset(terms(line))))
    return known


def _closest(
    known: Sequence[_Known], items: Sequence[Item], room: int, count: Count
) -> list[_Known]:
    """Return the known entries that share most words with the items, as many as fit the room."""
    said = {term for item in items for term in terms(item.text)}

    def closeness(entry: _Known) -> float:
        return len(entry.terms & said) / (len(entry.terms) + 2)

    chosen = []
    for entry in sorted(known, key=closeness, reverse=True):
        room -= count(f"{entry.line}\n")
        if room < 0:
            break
        chosen.append(entry)
    return chosen


def _batch(items: Sequence[Item], known: Sequence[_Known]) -> Batch[Item]:
    sections = []
    for heading in ("remembered", "rejected"):
        if lines := [entry.line for entry in known if entry.heading == heading]:
            sections.append(_tagged(heading, lines))
    for _chat, of_one_chat in groupby(items, lambda item: item.chat):
        sections.append(_tagged("chat", [item.tagged for item in of_one_chat]))
    return Batch(items, Request(criteria.FOR_CHATS, "\n\n".join(sections), criteria.SCHEMA))


def _tagged(tag: str, lines: Iterable[str]) -> str:
    return "\n".join([f"<{tag}>", *lines, f"</{tag}>"])


def _escaped(text: str) -> str:
    """Escape the request's own tags, with which a tool's output could pose as a message."""
    return _START_OF_OUR_TAG.sub("&lt;", text)
