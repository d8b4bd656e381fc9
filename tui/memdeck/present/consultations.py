"""Shows what would be sent to a model, and to whom."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from memdeck.base.i18n import _
from memdeck.present.lines import Line

if TYPE_CHECKING:
    from memdeck.api.deck import Deck
    from memdeck.model.consultation import Consultation


def summary(deck: Deck, consultation: Consultation[Any]) -> str:
    if not consultation.batches:
        return _("There is nothing new for a model to read.")
    tokens = sum(deck.tokenizer.count(batch.request.text) for batch in consultation.batches)
    if consultation.rounds > 1:
        return _(
            "For {recipient}: entries, and excerpts of the code that git tracks, with secrets "
            "masked. Tokens: {tokens} at first, and at most {most} with the model's look-ups.",
            recipient=consultation.route.recipient,
            tokens=f"{tokens:,}",
            most=f"{consultation.most_tokens:,}",
        )
    return _(
        "For {recipient}. Requests: {requests}. Tokens: {tokens}.",
        recipient=consultation.route.recipient,
        requests=len(consultation.batches),
        tokens=f"{tokens:,}",
    )


def warnings(consultation: Consultation[Any]) -> list[str]:
    """Return what the person must know before sending, if there is anything to send."""
    return [*consultation.route.warnings, *consultation.notices] if consultation.batches else []


def requests(consultation: Consultation[Any]) -> Iterator[Line]:
    for number, batch in enumerate(consultation.batches, 1):
        title = _("Request {number} of {count}", number=number, count=len(consultation.batches))
        yield [(f"── {title} ──", "title")]
        yield from ([(line, "")] for line in batch.request.text.split("\n"))


def as_json(deck: Deck, consultation: Consultation[Any]) -> dict[str, object]:
    texts = [batch.request.text for batch in consultation.batches]
    most = {"most_tokens": consultation.most_tokens} if consultation.rounds > 1 else {}
    return {
        **most,
        "recipient": consultation.route.recipient,
        "requests": [{"text": text, "tokens": deck.tokenizer.count(text)} for text in texts],
        "proposals": [],
        "maybe": [],
        "findings": 0,
        "skipped": 0,
        "message": summary(deck, consultation),
    }
