"""The kinds of record that hold people's text or paths, which purge and `attach` go through."""

from typing import Any

from memdeck.base.i18n import later
from memdeck.lifecycle.checkpoint import SLICES
from memdeck.lifecycle.extraction.sightings import ASIDES, SIGHTINGS
from memdeck.project.sharing import LINKS
from memdeck.review.records import PROPOSALS
from memdeck.store.state import Records

KINDS: dict[Records[Any], str] = {
    PROPOSALS: later("Proposal"),
    SIGHTINGS: later("Finding"),
    ASIDES: later("Finding"),
    SLICES: later("Finding"),
    LINKS: later("Shared entry"),
}
"""Each with what a purge's preview calls it."""
