"""Results as JSON values, for `--json` and the MCP server. These keys are a public contract."""

from __future__ import annotations

import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from memdeck.store.versions import Commit
from memdeck.text.secrets import mask, mask_together

if TYPE_CHECKING:
    from memdeck.agents.load import Load, Meter
    from memdeck.api.deck import Deck
    from memdeck.chats.sent import Comparison
    from memdeck.checks.gate import Overrun
    from memdeck.checks.problem import Problem
    from memdeck.lifecycle.checkpoint import Checkpointed
    from memdeck.lifecycle.extraction.extract import Extracted
    from memdeck.lifecycle.initialize import Initialized
    from memdeck.lifecycle.prefetch import Prefetched
    from memdeck.lifecycle.sync import Synced
    from memdeck.project.growth import CostStep, Growth
    from memdeck.project.preview import Preview
    from memdeck.project.view import View
    from memdeck.review.proposals import Proposal
    from memdeck.store.document import Document, Entry
    from memdeck.store.history import Change
    from memdeck.store.outline import Section
    from memdeck.text.tokens import Tokenizer

Json = dict[str, Any]


def entry(view: View, item: Entry, written: float | None = None, *, exact: bool = False) -> Json:
    """Describe an entry. Secrets are masked unless `exact`, for a program that may edit it."""
    fate, reason = view.verdict(item)
    return {
        "id": item.id,
        "scope": item.source.scope.value,
        "agent": item.source.agent,
        "path": str(item.source.path),
        "line": item.line,
        "text": item.text if exact else view.masked(item),
        "fate": fate.value,
        "reason": reason,
        "pinned": item.marks.pinned,
        "readers": [
            {"agent": agent, "fate": verdict.fate.value, "reason": verdict.reason}
            for agent, verdict in view.readers(item).items()
        ],
        "modified": _time(written or view.snapshot[item.source].modified or time.time()),
    }


def section(item: Section, tokenizer: Tokenizer, *, exact: bool = False) -> Json:
    return {
        "id": item.id,
        "path": str(item.source.path),
        "line": item.line,
        "title": item.title if exact else mask(item.title),
        "level": item.level,
        "tokens": item.tokens(tokenizer),
    }


def file(view: View, document: Document) -> Json:
    return {
        "path": str(document.source.path),
        "scope": document.source.scope.value,
        "agent": document.source.agent,
        "troubles": view.warnings(document),
    }


def meter(item: Meter, tokenizer: Tokenizer) -> Json:
    return {
        "agent": item.agent,
        "name": item.name,
        "used": item.used,
        "limit": item.limit,
        "unit": item.unit,
        "chars": len(item.text),
        "tokens": tokenizer.count(item.text),
        "tokenizer": tokenizer.name,
        "left_out": item.left_out,
        "note": item.note,
    }


def overruns(found: list[Overrun], tokenizer: Tokenizer) -> list[Json]:
    return [meter(each.meter, tokenizer) | {"folder": each.folder or "."} for each in found]


def budget(deck: Deck, view: View) -> Json:
    return {
        "meters": [meter(item, deck.tokenizer) for item in view.meters],
        "agents": [_cost(deck, view, agent) for agent in view.loads],
    }


def _cost(deck: Deck, view: View, agent: str) -> Json:
    load, count = view.loads[agent], deck.tokenizer.count
    files = [
        {"path": str(path), "chars": len(text), "tokens": count(text)}
        for path, text in load.texts_by_file().items()
    ]
    return {
        "agent": agent,
        "tokens": count(load.full),
        "budget": deck.settings.budget_for(agent),
        "parts": {part.kind: part.tokens for part in deck.agents.parts(view, agent)},
        "files": files,
        "servers": list(deck.agents.get(agent).servers()),
        "note": load.note,
    }


def growth(found: Growth, since: float) -> list[Json]:
    """List every agent's steps, oldest first. One without any since then gets today's cost."""
    listed: list[tuple[str, CostStep]] = []
    for agent, steps in found.steps.items():
        today = steps[-1]._replace(at=time.time(), before=None, revision=None)
        recent = [step for step in steps if step.at >= since] or [today]
        listed += [(agent, step) for step in recent]
    return [_step(agent, step) for agent, step in sorted(listed, key=lambda pair: pair[1].at)]


def _step(agent: str, step: CostStep) -> Json:
    cause = step.revision.cause if step.revision else None
    return {
        "at": _time(step.at),
        "agent": agent,
        "tokens": step.cost.tokens,
        "chars": step.cost.chars,
        "left_out": step.cost.left_out,
        "added_tokens": step.cost.tokens - step.before.tokens if step.before else None,
        "files": [str(path) for path in step.revision.after] if step.revision else [],
        "commit": cause.id if isinstance(cause, Commit) else None,
        "subject": mask(cause.subject) if isinstance(cause, Commit) else None,
        "change": cause.id if cause and not isinstance(cause, Commit) else None,
    }


def prompt(agent: str, load: Load, *, full: bool) -> Json:
    if not full:
        return {"agent": agent, "text": load.text}
    parts = [{"path": str(part.path), "text": part.text} for part in load.parts]
    return {"agent": agent, "text": load.full, "parts": parts}


def sent(comparison: Comparison) -> Json:
    return {
        "sent": comparison.sent,
        "chat": str(comparison.chat),
        "at": _time(comparison.at),
        "differs": comparison.differs,
        "rule_may_have_changed": comparison.rule_may_have_changed,
    }


def changed(preview: Preview) -> Json:
    return {
        "files": [str(after.source.path) for _before, after in preview.revisions],
        "added": [entry(preview.after, item) for item in preview.added],
        "pushed_out": [entry(preview.after, shift.entry) for shift in preview.pushed_out],
        "let_in": [entry(preview.after, shift.entry) for shift in preview.let_in],
        "warnings": [mask(warning) for warning in preview.warnings],
    }


def remembered(preview: Preview) -> Json:
    outcome = "added" if preview.revisions else "known"
    path = next((str(source.path) for source in preview.plan.sources), None)
    return {"outcome": outcome, "path": path, **changed(preview)}


def change(item: Change) -> Json:
    return {
        "id": item.id,
        "at": _time(item.at),
        "actor": item.actor,
        "by": item.by or None,
        "action": item.action,
        "status": item.status.value,
        "files": [patch.path for patch in item.patches],
        "added": [raw for patch in item.patches for raw in mask_together(patch.new.entries)],
        "removed": [raw for patch in item.patches for raw in mask_together(patch.old.entries)],
    }


def proposal(item: Proposal) -> Json:
    return {
        "id": item.id,
        "kind": item.kind,
        "text": item.text,
        "target": str(item.target),
        "targets": [str(path) for path in item.targets],
        "evidence": list(item.evidence),
        "quotes": [quote._asdict() | {"at": quote.at or None} for quote in item.quotes],
        "action": item.action,
        "replaces": item.old.id if item.old else None,
        "also": [subject.id for subject in item.subjects if subject != item.old],
        "lost": list(item.lost),
        "by_tool": item.by_tool,
        "reason": item.why,
        "session": item.session,
    }


def problem(view: View, item: Problem) -> Json:
    return {
        "id": item.id,
        "kind": item.kind,
        "entries": [found.id for found in item.entries],
        "message": item.message,
        "path": str(item.source.path) if item.source else None,
        "evidence": [*map(view.masked, item.entries), *item.proofs],
        "matched": [mask(words) for words in item.matched if words],
        "suggestion": item.kind.is_suggestion,
        "saves": item.saves,
        "fixes": [fix.label for fix in item.fixes],
    }


def initialized(result: Initialized) -> Json:
    start = result.opening
    return {
        "session": result.session,
        "text": result.text,
        "repo_files": [document.source.path.name for document in start.repo],
        "session_files": [document.source.path.name for document in start.unfinished],
        "summary": str(start.slice.summaries[-1].source.path) if start.slice else None,
        "slice": mask(start.slice.name) if start.slice and start.slice.is_named else None,
        "left_out": dict(start.left_out),
        "waiting": result.waiting,
    }


def prefetched(result: Prefetched) -> Json:
    files = [{"path": str(hit.document.source.path), "reason": hit.reason} for hit in result.files]
    return {"files": files, "text": result.text}


def synced(result: Synced) -> Json:
    return {
        "outcome": result.outcome,
        "path": str(result.source.path),
        "session": result.session,
        "message": result.message,
        "entry": result.entry.id if result.entry else None,
        "proposal": result.proposal.id if result.proposal else None,
    }


def checkpointed(result: Checkpointed) -> Json:
    queued = result.proposals + (result.extracted.proposals if result.extracted else [])
    return {
        "session": result.session,
        "summary": str(result.summary.path) if result.summary else None,
        "metrics": str(result.metrics.path) if result.metrics else None,
        "proposals": list(map(proposal, queued)),
        "closed": result.extracted is not None,
    }


def extracted(result: Extracted) -> Json:
    return {
        "proposals": list(map(proposal, result.proposals)),
        "maybe": list(map(proposal, result.maybe)),
        "findings": result.findings,
        "skipped": result.skipped,
        "message": result.message,
    }


def _time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")
