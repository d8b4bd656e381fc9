"""Which entries are new to the person."""

from array import array
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from memdeck.base.errors import MemdeckError
from memdeck.base.pacing import paced
from memdeck.store.document import Entry
from memdeck.store.state import Records, State

_READINGS_PER_METER = 60
# Quitting waits for this.
_PATIENCE_SECONDS = 0.2
_SEEN = Records("seen", 1, lambda packed: set(array("I", b64decode(packed))))


class Monitor:
    """Stores these facts if it can. Memory is still shown when the state file cannot be written."""

    def __init__(self, state: State) -> None:
        self._state = state

    def seen(self) -> set[int] | None:
        """Return the fingerprints of the entries at the last visit, or `None` before the first."""
        return self._state.get(_SEEN)

    def mark_seen(self, entries: Iterable[Entry]) -> None:
        fingerprints = array("I", (entry.fingerprint for entry in paced(entries)))
        self._store(_SEEN, {"": b64encode(fingerprints).decode()})

    def _store(self, kind: Records[Any], records: Mapping[str, object]) -> None:
        with suppress(MemdeckError), self._state.exclusive(_PATIENCE_SECONDS):
            self._state.put(kind, records)
