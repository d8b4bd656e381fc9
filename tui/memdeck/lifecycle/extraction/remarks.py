"""What was heard in chats, kept between processes until EXTRACT has use for it."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from memdeck.lifecycle.extraction.mining import read_message
from memdeck.store.state import Records, State, expect_all
from memdeck.text.digest import digest
from memdeck.text.secrets import MASK, mask

_KEPT = 1000
_MESSAGE_CHARS = 20_000
_OPENING_TAG = re.compile(r"<([a-z]+(?:[-_][a-z]+)+)(?: [^<>]{0,200})?>")


class Heard(NamedTuple):
    kind: str
    text: str
    quote: str
    chat: str
    stated: bool = False
    """An agent handed it in as a finding, so its wording need not be weighed."""
    topic: str | None = None


def hear(message: str, chat: str) -> list[Heard]:
    """A message is masked before it is cut up, which could part a password from its cue."""
    remarks = read_message(mask(message[:_MESSAGE_CHARS]), chat)
    return [
        Heard(r.kind, r.text, r.quote, chat) for r in remarks if MASK[0] not in r.quote + r.text
    ]


def without_tags(text: str) -> str:
    """Agents wrap what they add to a message in tags such as `<system-reminder>`."""
    kept, done = [], 0
    while tag := _OPENING_TAG.search(text, done):
        kept.append(text[done : tag.start()])
        closing = f"</{tag[1]}>"
        end = text.find(closing, tag.end())
        done = len(text) if end < 0 else end + len(closing)
    return "".join(kept) + text[done:]


def keyed(heard: Iterable[Heard], seen: Counter[Heard] | None = None) -> dict[str, Heard]:
    """A hook and the transcript give one message the same key, so it counts once."""
    seen = Counter() if seen is None else seen
    records: deque[tuple[str, Heard]] = deque(maxlen=_KEPT)
    for remark in heard:
        records.append((digest(*remark, seen[remark]), remark))
        seen[remark] += 1
        if len(seen) > 20 * _KEPT:
            seen.clear()  # Memory stays flat however long the transcript is.
    return dict(records)


def _read_remark(body: Any) -> Heard:
    expect_all(body[:4], str)
    return Heard(*body)


REMARKS = Records("remark", _KEPT, _read_remark)


def stored(state: State) -> dict[str, Heard]:
    return state.all(REMARKS)


def keep(state: State, records: dict[str, Heard]) -> None:
    state.put(REMARKS, records)
