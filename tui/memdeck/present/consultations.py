"""What would be sent to a model, and to whom."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from memdeck.base.i18n import _
from memdeck.present.lines import Line

if TYPE_CHECKING:
    from memdeck.api.deck import Deck
    from memdeck.lifecycle.extraction.batches import Consultation


def summary(deck: Deck, consultation: Consultation) -> str:
    if not consultation.batches:
        return _("A model has read all of these chats already.")
    return _(
        "For {recipient}. Chats: {chats}. Requests: {requests}. Tokens: {tokens}.",
        recipient=consultation.route.recipient,
        chats=len(consultation.chats),
        requests=len(consultation.batches),
        tokens=f"{sum(deck.tokenizer.count(b.request.text) for b in consultation.batches):,}",
    )


def requests(consultation: Consultation) -> Iterator[Line]:
    for number, batch in enumerate(consultation.batches, 1):
        title = _("Request {number} of {count}", number=number, count=len(consultation.batches))
        yield [(f"── {title} ──", "title")]
        yield from ([(line, "")] for line in batch.request.text.split("\n"))


def as_json(deck: Deck, consultation: Consultation) -> dict[str, object]:
    texts = [batch.request.text for batch in consultation.batches]
    return {
        "recipient": consultation.route.recipient,
        "chats": list(map(str, consultation.chats)),
        "requests": [{"text": text, "tokens": deck.tokenizer.count(text)} for text in texts],
        "proposals": [],
        "maybe": [],
        "findings": 0,
        "skipped": 0,
        "message": summary(deck, consultation),
    }
