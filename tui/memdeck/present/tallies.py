"""How often the chats used something, in sentences. They state facts, and give no advice."""

from memdeck.base.i18n import _, later
from memdeck.present.lines import Line, joined
from memdeck.present.usage import last_time
from memdeck.project.usage.facts import Offer, OfferKind, Tally, Use, UseKind

_USES = {
    UseKind.COMMAND: later("run in {used} of {chats} chats"),
    UseKind.FILE: later("opened in {used} of {chats} chats"),
    UseKind.TOOL: later("called in {used} of {chats} chats"),
}


def of_use(use: Use) -> Line:
    return [(use.text, "code"), (" ", ""), *_sentence(_USES[use.kind], use.tally)]


def of_offer(offer: Offer) -> Line:
    if offer.kind is OfferKind.TOPIC:
        return _sentence(later("This file was opened in {used} of {chats} chats"), offer.tally)
    return _sentence(later("Used in {used} of {chats} chats"), offer.tally)


def too_few(chats: int) -> str:
    return _("Too few chats ({chats}) to tell what is never used.", chats=chats)


def _sentence(template: str, tally: Tally) -> Line:
    if not tally.chats:
        return [(_("(no chat has had it yet)"), "dim")]
    if tally.last:
        note = last_time(tally.last)
    elif tally.has_few_chats:
        note = _("too few to tell")
    else:
        note = _("since it was written") if tally.since else ""
    said = _(template, used=f"{tally.used:,}", chats=f"{tally.chats:,}")
    return joined([[(said, "")], [(note, "dim")] if note else []])
