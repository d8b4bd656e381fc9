"""How a proposal is stored, purged and relocated."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from memdeck.review.proposals import Decision, Proposal, Quote, Step, StoredIntent, StoredSubject
from memdeck.store.state import Records, Relocation, expect, expect_all


def _write(proposal: Proposal) -> dict[str, Any]:
    return vars(proposal) | {"intents": [_write_intent(intent) for intent in proposal.intents]}


def _write_intent(intent: StoredIntent) -> dict[str, Any]:
    body = intent._asdict() | {"target": str(intent.target)}
    if subject := intent.subject:
        first_path = str(subject.first_path or "")
        body["subject"] = [str(subject.path), subject.id, subject.checksum, first_path]
    return body


def _read(body: dict[str, Any]) -> Proposal:
    if "intents" not in body:
        body = _upgraded(body)
    if not body["intents"]:
        raise ValueError("a proposal needs an intent")
    return Proposal(
        id=expect(body["id"], str),
        kind=expect(body["kind"], str),
        intents=tuple(map(_read_intent, body["intents"])),
        quotes=tuple(map(_read_quote, body["quotes"])),
        why=expect(body["why"], str),
        session=expect(body["session"], str),
        found=expect(body["found"], str),
        sightings=tuple(expect_all(body["sightings"], str)),
        target_existed=bool(body["target_existed"]),
        status=Decision(body["status"]),
        change=None if body["change"] is None else expect(body["change"], int),
        sure=bool(body.get("sure", True)),
        lost=tuple(expect_all(body.get("lost", []), str)),
        by_tool=bool(body.get("by_tool")),
    )


def _read_intent(body: dict[str, Any]) -> StoredIntent:
    return StoredIntent(
        Step(body["action"]),
        Path(body["target"]),
        expect(body["text"], str),
        _read_subject(*expect_all(body["subject"], str)) if body["subject"] else None,
        expect(body.get("pointer", ""), str),
    )


def _read_subject(path: str, name: str, checksum: str = "", first_path: str = "") -> StoredSubject:
    return StoredSubject(Path(path), name, checksum, Path(first_path) if first_path else None)


def _read_quote(body: list[Any]) -> Quote:
    text, at, before, after = body
    return Quote(expect(text, str), float(at), expect(before, str), expect(after, str))


def _upgraded(body: dict[str, Any]) -> dict[str, Any]:
    """Convert what earlier releases stored: one step, and the entries that it merges."""
    step = {key: body[key] for key in ("action", "target", "text")} | {"subject": body["old"]}
    merged = [
        {"action": Step.FORGET, "target": path, "text": "", "subject": [path, name]}
        for path, name in body.get("absorbed", ())
    ]
    return body | {
        "intents": [step, *merged],
        "quotes": [Quote(text) for text in expect_all(body["evidence"], str)],
        "sightings": body["remarks"],
    }


def _texts(proposal: Proposal) -> list[str]:
    texts = [intent.text for intent in proposal.intents]
    pointers = [intent.pointer for intent in proposal.intents]
    return [*texts, *pointers, proposal.found, *proposal.evidence, *proposal.lost]


def _without_surroundings(proposal: Proposal) -> Proposal:
    return replace(proposal, quotes=tuple(Quote(q.text, q.at) for q in proposal.quotes))


def _relocated(proposal: Proposal, moved: Relocation) -> Proposal:
    intents = []
    for intent in proposal.intents:
        subject = intent.subject
        if subject and moved(subject.path) != subject.path:
            first_path = subject.first_path or subject.path
            subject = subject._replace(path=moved(subject.path), first_path=first_path)
        intents.append(intent._replace(target=moved(intent.target), subject=subject))
    return replace(proposal, intents=tuple(intents))


PROPOSALS = Records(
    "proposal",
    5000,
    _read,
    must_stay=lambda proposal: proposal.sure and proposal.status is Decision.WAITING,
    write=_write,
    texts=_texts,
    trimmed=_without_surroundings,
    relocated=_relocated,
)
