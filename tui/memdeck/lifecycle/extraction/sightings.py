"""Sightings: where they come from, and keeping them between processes until EXTRACT runs."""

from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

from memdeck.lifecycle.extraction.mining import read_message
from memdeck.lifecycle.findings import Sighting
from memdeck.store.state import Records, expect_all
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
    records: deque[tuple[str, Sighting]] = deque(maxlen=_KEPT)
    for sighting in sightings:
        records.append((digest(*sighting, seen[sighting]), sighting))
        seen[sighting] += 1
        if len(seen) > 20 * _KEPT:
            seen.clear()  # Memory stays flat however long the transcript is.
    return dict(records)


def _read(body: Any) -> Sighting:
    expect_all(body[:4], str)
    return Sighting(*body)


SIGHTINGS = Records("remark", _KEPT, _read)
