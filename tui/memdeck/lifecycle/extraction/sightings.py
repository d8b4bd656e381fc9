"""Sightings: where they come from, and keeping them between processes until EXTRACT runs."""

from collections import Counter, deque
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

from memdeck.lifecycle.extraction.rules.reading import read_message
from memdeck.lifecycle.findings import Kind, Sighting, Strength
from memdeck.store.state import Records, State, expect_all
from memdeck.text.digest import digest
from memdeck.text.secrets import MASK, mask

Sightings = dict[str, Sighting]
"""By key, oldest first."""

_KEPT = 1000
_MESSAGE_CHARS = 20_000


def in_message(message: str, session: str) -> list[Sighting]:
    """A message is masked before it is cut up, which could part a password from its cue."""
    found = read_message(mask(message[:_MESSAGE_CHARS]), session)
    return [sighting for sighting in found if MASK[0] not in sighting.quote + sighting.text]


def keyed(sightings: Iterable[Sighting], earlier: Iterable[Sighting] = ()) -> Sightings:
    """A hook and the transcript give one message the same key, so it counts once."""
    seen = Counter(earlier)
    kept = [deque[tuple[str, Sighting]](maxlen=_KEPT) for _kind in (SIGHTINGS, ASIDES)]
    for sighting in sightings:
        kept[is_aside(sighting)].append((digest(*sighting[:6], seen[sighting]), sighting))
        seen[sighting] += 1
        if len(seen) > 20 * _KEPT:
            seen.clear()  # Memory stays flat however long the transcript is.
    return dict(chain(*kept))


def is_aside(sighting: Sighting) -> bool:
    return sighting.strength is Strength.IF_REPEATED and not sighting.stated


def stored(state: State) -> Sightings:
    return state.all(SIGHTINGS) | state.all(ASIDES)


def store(state: State, sightings: Sightings) -> None:
    state.put(SIGHTINGS, {key: s for key, s in sightings.items() if not is_aside(s)})
    state.put(ASIDES, {key: s for key, s in sightings.items() if is_aside(s)})


def discard(state: State, keys: Collection[str]) -> None:
    state.delete(SIGHTINGS, keys)
    state.delete(ASIDES, keys)


def _read(body: Any) -> Sighting:
    expect_all(body[:4], str)
    sighting = Sighting(*body)
    if len(body) < len(Sighting._fields) and sighting.kind == Kind.CORRECTION:
        return sighting._replace(strength=Strength.IF_REPEATED)  # As format 1 meant it.
    return sighting._replace(strength=Strength(sighting.strength))


SIGHTINGS = Records("remark", _KEPT, _read)
ASIDES = Records("aside", _KEPT, _read)
"""Ordinary sentences, which count only if said again. Kept apart, since there are so many."""
