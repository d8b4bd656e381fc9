"""Make sightings, and keep them between runs, with a record of what a model has read."""

from collections import Counter, deque
from collections.abc import Collection, Iterable
from typing import Any

from memdeck.lifecycle.extraction.rules.phrases import with_plain_spaces
from memdeck.lifecycle.extraction.rules.prose import ends_of
from memdeck.lifecycle.extraction.rules.reading import read_message
from memdeck.lifecycle.findings import Kind, Sighting, Strength
from memdeck.store.state import Records, State, expect_all
from memdeck.text.digest import digest
from memdeck.text.secrets import MASK, mask

Sightings = dict[str, Sighting]
"""Sightings by their keys, oldest first."""

KEPT = 1000
"""The number of sightings that are kept, and the number of asides beside them."""
MESSAGE_CHARS = 20_000
"""Of a longer message, the rules read only the start and the end."""

_CHARS_AROUND = 100
_MOST_COUNTED = 20 * KEPT
_FIELDS_SINCE_FORMAT_2 = 8


def in_message(message: str, session: str, at: float = 0) -> list[Sighting]:
    """Return what the rules find in one of the person's messages."""
    if len(message) > MESSAGE_CHARS:
        message = ends_of(message, MESSAGE_CHARS)
    # Masking comes first, because a password and its label may be in different sentences.
    message = mask(with_plain_spaces(message))
    found = (s for s in read_message(message, session) if MASK[0] not in s.quote + s.text)
    return placed(found, message, at)


def in_note(text: str, session: str) -> list[Sighting]:
    """Return what the rules find in a session note that names no kind.

    Writing a rule down asks for it to be kept, so "always" and "I prefer" are sure here.
    """
    sightings = []
    for sighting in in_message(text, session):
        is_rule = sighting.kind == Kind.PREFERENCE and not sighting.is_aside
        if is_rule or sighting.strength is Strength.SURE:
            sightings.append(sighting._replace(strength=Strength.SURE))
    return sightings


def placed(sightings: Iterable[Sighting], message: str, at: float) -> list[Sighting]:
    """Give sightings the time of their masked message, and the words around their quotations."""
    line = " ".join(message.split())
    found = []
    for sighting in sightings:
        before, _quote, after = line.partition(sighting.quote)
        if sighting.quote not in line:  # It was shortened, or joined from two sentences.
            before = ""
        if len(before) > _CHARS_AROUND:
            before = "…" + before[-_CHARS_AROUND:]
        if len(after) > _CHARS_AROUND:
            after = after[:_CHARS_AROUND] + "…"
        found.append(sighting._replace(at=at, before=before, after=after))
    return found


def keyed(sightings: Iterable[Sighting], earlier: Iterable[Sighting] = ()) -> Sightings:
    """Return the newest sightings under keys that depend on their content and their count.

    So a message gets the same key from a hook and from the transcript, and counts once.
    """
    times_seen = Counter(map(_content, earlier))
    findings: deque[tuple[str, Sighting]] = deque(maxlen=KEPT)
    asides: deque[tuple[str, Sighting]] = deque(maxlen=KEPT)
    for s in sightings:
        key = digest(*_content(s), times_seen[_content(s)])
        if s.is_aside:
            asides.append((key, s))
        else:
            findings.append((key, s))
        times_seen[_content(s)] += 1
        if len(times_seen) > _MOST_COUNTED:
            times_seen.clear()  # Memory stays flat however long the transcript is.
    return dict([*findings, *asides])


def _content(s: Sighting) -> tuple[object, ...]:
    return s.kind, s.text, s.quote, s.session, s.stated, s.topic


def read_mark(text: str, nth: int) -> str:
    """Return what `READ_BY_MODEL` keeps for the nth message of a chat that has this text."""
    return f"{digest(text)}{nth}"


def stored(state: State) -> Sightings:
    return state.all(SIGHTINGS) | state.all(ASIDES)


def store(state: State, sightings: Sightings) -> None:
    state.put(SIGHTINGS, {key: s for key, s in sightings.items() if not s.is_aside})
    state.put(ASIDES, {key: s for key, s in sightings.items() if s.is_aside})


def discard(state: State, keys: Collection[str]) -> None:
    state.delete(SIGHTINGS, keys)
    state.delete(ASIDES, keys)


def _from_record(body: Any) -> Sighting:
    expect_all(body[:4], str)
    sighting = Sighting(*body)
    if len(body) < _FIELDS_SINCE_FORMAT_2 and sighting.kind == Kind.CORRECTION:
        return sighting._replace(strength=Strength.IF_REPEATED)  # As format 1 meant it.
    expect_all([sighting.before, sighting.after], str)
    return sighting._replace(strength=Strength(sighting.strength), at=float(sighting.at))


def _texts(sighting: Sighting) -> list[str]:
    return [sighting.text, sighting.quote]


def _without_surroundings(sighting: Sighting) -> Sighting:
    return sighting._replace(before="", after="")


SIGHTINGS = Records("remark", KEPT, _from_record, texts=_texts, trimmed=_without_surroundings)
ASIDES = Records("aside", KEPT, _from_record, texts=_texts, trimmed=_without_surroundings)
"""Asides are kept apart, because they are so many that they would push out the rest."""
READ_BY_MODEL = Records("judged", 2000, lambda marks: expect_all(marks, str))
"""By `Chat.key`, a mark for each part of the chat that a model has read."""
