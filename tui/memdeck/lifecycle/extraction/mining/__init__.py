"""Find what is worth remembering in a person's chat messages, in Chinese or English.

`read_message` turns one message into sightings. `consolidate` turns the sightings of many messages
into findings. Both work offline, from wording alone, and would rather miss than guess.
"""

from collections.abc import Sequence

from memdeck.lifecycle.extraction.mining.reading import is_personal, read_message
from memdeck.lifecycle.extraction.mining.sign_off import is_sign_off
from memdeck.lifecycle.findings import Sighting

__all__ = ["consolidate", "is_personal", "is_sign_off", "read_message"]


def consolidate(sightings: Sequence[Sighting]) -> list[list[Sighting]]:
    """The sightings of each finding, the best worded first. `sightings` are oldest first."""
    # Imported here, since the hook that runs on every prompt only reads messages.
    from memdeck.lifecycle.extraction.mining.recurrence import findings_among

    return findings_among(sightings)
