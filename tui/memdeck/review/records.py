"""How a proposal is stored, purged and relocated."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from memdeck.review.proposals import Decision, Proposal, Step
from memdeck.store.state import Records, Relocation, expect_all


def _as_record(proposal: Proposal) -> dict[str, Any]:
    fields = vars(proposal) | {"target": str(proposal.target)}
    fields["remarks"] = fields.pop("sightings")
    return fields


def _from_record(body: dict[str, Any]) -> Proposal:
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in body.items()
    }
    fields["sightings"] = fields.pop("remarks")
    fields["absorbed"] = tuple((str(path), str(name)) for path, name in body.get("absorbed", ()))
    fields |= {
        "target": Path(body["target"]),
        "action": Step(body["action"]),
        "status": Decision(body["status"]),
    }
    proposal = Proposal(**fields)
    texts = [proposal.id, proposal.kind, proposal.text, proposal.why, proposal.found]
    expect_all(
        [*texts, *proposal.evidence, *proposal.sightings, *proposal.lost, *(proposal.old or ())],
        str,
    )
    return proposal


def _relocated(proposal: Proposal, moved: Relocation) -> Proposal:
    def place(old: tuple[str, str]) -> tuple[str, str]:
        return str(moved(Path(old[0]))), old[1]

    return replace(
        proposal,
        target=moved(proposal.target),
        old=proposal.old and place(proposal.old),
        absorbed=tuple(map(place, proposal.absorbed)),
    )


PROPOSALS = Records(
    "proposal",
    5000,
    _from_record,
    must_stay=lambda p: p.sure and p.status is Decision.WAITING,
    write=_as_record,
    texts=lambda p: [p.text, p.found, *p.evidence, *p.lost],
    relocated=_relocated,
)
