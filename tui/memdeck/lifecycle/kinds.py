"""The kinds of record that hold people's text or paths, which purge and `attach` go through."""

from typing import Any

from memdeck.base.i18n import later
from memdeck.lifecycle.checkpoint import PHASE_POINTS
from memdeck.lifecycle.extraction.sightings import ASIDES, SIGHTINGS
from memdeck.project.sharing import LINKS
from memdeck.review.corrections import WRONG_ENTRIES
from memdeck.review.records import PROPOSALS
from memdeck.store.state import Records

RECORD_KINDS: dict[Records[Any], str] = {
    PROPOSALS: later("Proposal"),
    SIGHTINGS: later("Finding"),
    ASIDES: later("Finding"),
    PHASE_POINTS: later("Finding"),
    WRONG_ENTRIES: later("Correction"),
    LINKS: later("Shared entry"),
}
"""Each kind has the name that a purge's preview gives it."""
