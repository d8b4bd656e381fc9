"""What EXTRACT would send to a model: the unread parts of chats, in requests that fit."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from memdeck.agents.asking import Request
from memdeck.agents.memories.agent import safe_name
from memdeck.agents.transcripts import Message, Rows, Speaker
from memdeck.base import jobs
from memdeck.base.errors import MemdeckError
from memdeck.lifecycle.extraction import criteria
from memdeck.lifecycle.extraction.chats import (
    JUDGED,
    Transcript,
    chat_key,
    judged_mark,
    transcripts,
)
from memdeck.lifecycle.proposals import Decision, Queue
from memdeck.lifecycle.sessions import SESSIONS
from memdeck.model.consultation import Batch, Consultation, packed
from memdeck.model.routes import Route
from memdeck.project.workspace import Workspace
from memdeck.store.document import Role
from memdeck.store.reading import modified
from memdeck.store.screening import without_secrets
from memdeck.text.display import excerpt
from memdeck.text.secrets import mask
from memdeck.text.terms import terms
from memdeck.text.tokens import estimate

_MESSAGE_TOKENS, _OUTPUT_TOKENS = 600, 80
_MASKED_AT_EACH_END = 20_000
_CHATS_AT_ONCE, _CHATS_SEARCHED = 30, 200
_KNOWN_CHARS = 200
_KNOWN_SHARE = 0.2
_TRIES_AFTER_A_FAILURE = 4


class Item(NamedTuple):
    """A message, or a command that failed together with the one that then worked."""

    chat: Path
    mark: str
    tag: str
    text: str

    @property
    def written(self) -> str:
        return f"<{self.tag}>\n{self.text}\n</{self.tag}>"


def consultation(workspace: Workspace, route: Route, chats: Sequence[Path]) -> Consultation[Item]:
    """Small chats share a request, which also shows the model what is said again."""
    room = route.request_tokens - estimate(criteria.FOR_CHATS)
    room_for_known = int(room * _KNOWN_SHARE)
    unread = (item for chat in dict.fromkeys(chats) for item in _unread(workspace, chat))
    groups = packed(unread, lambda item: estimate(item.written) + 5, room - room_for_known)
    known = _known(workspace) if groups else []
    return Consultation(route, [_batch(items, known, room_for_known) for items in groups])


def unread_chats(workspace: Workspace, session: str | None) -> list[Path]:
    """A session's, or the newest that hold something new. Oldest first."""
    found = sorted(transcripts(workspace), key=modified, reverse=True)
    if session:
        known = workspace.state.get(SESSIONS, safe_name(session))
        named = [Path(known.transcript)] if known and os.path.isfile(known.transcript) else []
        return named or [chat for chat in found if session in chat.stem]

    def is_unread(chat: Path) -> bool:
        with suppress(MemdeckError):
            return any(_unread(workspace, chat))
        return False

    return list(islice(filter(is_unread, found[:_CHATS_SEARCHED]), _CHATS_AT_ONCE))[::-1]


def _unread(workspace: Workspace, chat: Path) -> Iterator[Item]:
    transcript = Transcript(workspace, chat)
    transcript.require_known()
    done, seen = set(workspace.state.get(JUDGED, chat_key(chat)) or ()), Counter[str]()
    for tag, text in _worth_sending(
        transcript.messages(Rows(chat, progress=lambda _share: jobs.check()))
    ):
        seen[first := judged_mark(text, 1)] += 1
        if (mark := judged_mark(text, seen[first])) not in done:
            yield Item(chat, mark, tag, _shortened(text, _MESSAGE_TOKENS))


def _worth_sending(messages: Iterator[Message]) -> Iterator[tuple[str, str]]:
    failed, output, tries = "", "", 0
    for speaker, text in messages:
        if speaker is Speaker.PERSON:
            yield "message", text
        elif speaker is Speaker.FAILED_COMMAND:
            (failed, _newline, output), tries = text.partition("\n"), _TRIES_AFTER_A_FAILURE
        elif speaker is Speaker.COMMAND and (tries := tries - 1) >= 0:
            tried, worked = set(terms(failed[:500])), set(terms(text[:500]))
            if 2 * len(tried & worked) >= len(tried) > 0:
                tries = 0
                # The same command passing later says only that the code was fixed.
                if text != failed:
                    parts = (_shortened(part, _OUTPUT_TOKENS) for part in (failed, output, text))
                    yield "commands", "failed: {}\nprinted: {}\nworked: {}".format(*parts)


def _shortened(text: str, tokens: int) -> str:
    """Masked first: a cut could part a password from its cue."""
    if len(text) > 2 * _MASKED_AT_EACH_END:
        text = f"{text[:_MASKED_AT_EACH_END]}\n{text[-_MASKED_AT_EACH_END:]}"
    text = mask(text).strip()
    if (size := estimate(text)) <= tokens:
        return text
    half = min(len(text) * tokens // size, 4 * tokens) // 2
    return f"{text[:half]}\n[…]\n{text[-half:]}"


class _Known(NamedTuple):
    heading: str
    line: str
    terms: frozenset[str]


def _known(workspace: Workspace) -> list[_Known]:
    view, queue = workspace.refresh(), Queue(workspace)
    documents = (
        d
        for d in view.snapshot
        if not d.outside and d.source.role not in (Role.SESSION, Role.ARCHIVE)
    )
    texts = {
        "remembered": [
            *(p.text for p in queue.waiting()),
            *(e.text for d in documents for e in without_secrets(d)),
        ],
        "rejected": [
            p.text for p in queue.all() if p.status is Decision.REJECTED and p.has_new_text
        ],
    }
    lines = (
        (heading, excerpt(mask(t[:2000]), _KNOWN_CHARS))
        for heading in texts
        for t in dict.fromkeys(texts[heading])
    )
    return [_Known(heading, f"- {line}", frozenset(terms(line))) for heading, line in lines]


def _batch(items: Sequence[Item], known: Sequence[_Known], room: int) -> Batch[Item]:
    """Of what is known, that which shares most with these messages goes along."""
    said = {term for item in items for term in terms(item.text)}
    chosen = []
    for entry in sorted(known, key=lambda k: -len(k.terms & said) / (len(k.terms) + 2)):
        if (room := room - estimate(entry.line) - 1) < 0:
            break
        chosen.append(entry)
    sections = [
        (heading, [entry.line for entry in chosen if entry.heading == heading])
        for heading in ("remembered", "rejected")
    ]
    sections += [
        ("chat", [i.written for i in run]) for _chat, run in groupby(items, lambda i: i.chat)
    ]
    material = "\n\n".join(
        "\n".join([f"<{tag}>", *lines, f"</{tag}>"]) for tag, lines in sections if lines
    )
    return Batch(items, Request(criteria.FOR_CHATS, material, criteria.SCHEMA))
