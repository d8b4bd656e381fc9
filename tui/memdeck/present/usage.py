"""What the chats show, as lines and as JSON."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from memdeck.base.i18n import _, later, ngettext
from memdeck.present.lines import Line, joined
from memdeck.project.usage.facts import Failure, Offer, OfferKind, ProjectUsage, Tally, Use

OFFER_KINDS = {
    OfferKind.SKILL: later("skill"),
    OfferKind.COMMAND: later("command"),
    OfferKind.SUBAGENT: later("subagent"),
    OfferKind.TOPIC: later("topic file"),
    OfferKind.SERVER: later("MCP server"),
}


def report(usage: ProjectUsage, titles: Mapping[str, str]) -> Iterator[Line]:
    """Yield the whole report. `titles` has each agent's name for people."""
    if not usage.chats:
        yield [(_("No agent has recorded a chat in this project."), "dim")]
        return
    yield [(ngettext("{n} chat", "{n} chats", usage.chats), "title")]
    if usage.has_few_chats:
        yield [(_("These are too few to tell what is never used."), "warn")]
    for agent, title in titles.items():
        if cost := first_request(usage, agent):
            yield [(f"  {title}  ", "strong"), *cost]
    if usage.uses:
        yield from _heading(_("Commands and files that entries name"))
        yield [("  " + _("The chats that used each, of those since its line was written."), "dim")]
        yield [("  " + _("A ban that is obeyed looks unused, and so does a runbook."), "dim")]
    for source, uses in groupby(usage.uses, lambda use: use.entry.source):
        yield [(f"  {source.name}", "strong")]
        yield from map(_use_row, uses)
    if used := [offer for offer in usage.offers if offer.tally.last]:
        yield from _heading(_("Used on demand"))
        yield from map(_offer_row, used)
    if usage.unused:
        yield from _heading(_("Never used, by what each adds to every chat"))
        yield from map(_offer_row, usage.unused)
        if any(offer.document and offer.document.source.is_listed for offer in usage.unused):
            yield [("  " + _("Switch one off with: memdeck skills NAME --off"), "dim")]
    if usage.failures:
        yield from _heading(_("What keeps failing"))
    for failure in usage.failures:
        yield from _failure_lines(failure)


def first_request(usage: ProjectUsage, agent: str) -> Line:
    """Describe an agent's usual first request, and the cuts that its chats recorded."""
    parts: list[Line] = []
    if start := usage.usual_start(agent):
        size = _(
            "a first request is about {tokens} tokens, of which {cached} are cached",
            tokens=f"{start.tokens:,}",
            cached=f"{start.cached:,}",
        )
        parts.append([(size, "")])
    if cuts := sum(cut.agent == agent for cut in usage.cuts):
        said = ngettext("memory was cut in {n} chat", "memory was cut in {n} chats", cuts)
        parts.append([(said, "warn")])
    return joined(parts)


def _failure_lines(failure: Failure) -> Iterator[Line]:
    count = ngettext("{n} chat", "{n} chats", failure.chats)
    yield [(f"  {count}  ", "warn"), (failure.text, ""), (f"  {last_time(failure.last)}", "dim")]
    yield from failed_runs(failure, indent="    ")


def failure_count(failure: Failure) -> str:
    return f"{ngettext('{n} chat', '{n} chats', failure.chats)} · {last_time(failure.last)}"


def failed_runs(failure: Failure, indent: str = "") -> Iterator[Line]:
    """Yield the command that failed, the one that worked, and the entry that asks for the first."""
    if failure.command:
        yield [(f"{indent}{_('Failed:')} ", "dim"), (failure.command, "code")]
    if failure.worked:
        yield [(f"{indent}{_('Worked:')} ", "dim"), (failure.worked, "code")]
    if cause := failure.cause:
        label, place = _("Asked for by:"), f"{cause.entry.source.name}:{cause.line}"
        yield [(f"{indent}{label} ", "dim"), (place, ""), (f"  [{cause.entry.id}]", "dim")]


def last_time(at: float) -> str:
    return _("last on {date}", date=datetime.fromtimestamp(at).date().isoformat())


def damage(usage: ProjectUsage) -> str:
    return ngettext(
        "{n} chat is damaged or half written. What could not be read was skipped.",
        "{n} chats are damaged or half written. What could not be read was skipped.",
        usage.damaged,
    )


def _heading(title: str) -> list[Line]:
    return [[], [(title, "title")]]


def _share(tally: Tally) -> Line:
    return [(f"  {tally.used:>5}/{tally.chats:<4} ", "good" if tally.used else "dim")]


def _use_row(use: Use) -> Line:
    note = f"  {_('line {line}', line=use.line)}"
    if use.tally.has_few_chats:
        note += f" · {_('few chats')}"
    return [*_share(use.tally), (use.text, "code"), (note, "dim")]


def _offer_row(offer: Offer) -> Line:
    notes = [_(OFFER_KINDS[offer.kind])]
    notes.append(_("not counted") if offer.tokens is None else f"{offer.tokens:,}{_(' tok')}")
    if offer.tally.last:
        notes.append(last_time(offer.tally.last))
    return [*_share(offer.tally), (offer.name, ""), (f"  {' · '.join(notes)}", "dim")]


# JSON


def as_json(usage: ProjectUsage) -> dict[str, Any]:
    start = usage.usual_start()
    return {
        "chats": usage.chats,
        "few_chats": usage.has_few_chats,
        "damaged": usage.damaged,
        "start_tokens": start.tokens if start else None,
        "cached_tokens": start.cached if start else None,
        "starts": [{**each._asdict(), "at": _time(each.at)} for each in usage.starts],
        "cuts": [{"agent": cut.agent, "at": _time(cut.at)} for cut in usage.cuts],
        "uses": list(map(_use_json, usage.uses)),
        "used": [_offer_json(offer) for offer in usage.offers if offer.tally.last],
        "unused": list(map(_offer_json, usage.unused)),
        "failures": list(map(_failure_json, usage.failures)),
    }


def _use_json(use: Use) -> dict[str, Any]:
    return {
        "id": use.entry.id,
        "path": str(use.entry.source.path),
        "line": use.line,
        "kind": use.kind.value,
        "text": use.text,
        **_tally_json(use.tally),
    }


def _offer_json(offer: Offer) -> dict[str, Any]:
    return {
        "kind": offer.kind.value,
        "name": offer.name,
        "path": str(offer.path),
        "tokens": offer.tokens,
        "agents": list(offer.agents),
        **_tally_json(offer.tally),
    }


def _tally_json(tally: Tally) -> dict[str, Any]:
    times = {"last": _time(tally.last), "since": _time(tally.since)}
    return {"used": tally.used, "chats": tally.chats, **times}


def _failure_json(failure: Failure) -> dict[str, Any]:
    cause = failure.cause
    return {
        "text": failure.text,
        "chats": failure.chats,
        "entry": cause.entry.id if cause else None,
        "path": str(cause.entry.source.path) if cause else None,
        "line": cause.line if cause else None,
        "command": failure.command or None,
        "worked": failure.worked or None,
        "last": _time(failure.last),
    }


def _time(at: float | None) -> str | None:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds") if at else None
