"""`memdeck hook AGENT`: one event on stdin, context on stdout, and always exit 0.

This runs on every prompt, so each event imports only the stages that it needs.
"""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.agents.memories.opening import CONTEXT_CHARS
from memdeck.api.stages import Stages
from memdeck.base import limits
from memdeck.base.errors import MemdeckError
from memdeck.lifecycle.sessions import CHAT_PHASE, Caller, find_session, in_session
from memdeck.project.workspace import Workspace, open_site
from memdeck.store.settings import Folders
from memdeck.text.digest import digest

AGENTS = ("atomcode", "claude", "copilot")
_TAG = "memdeck-memory"
# Agents stop a hook after 10 seconds. While the person waits for it, it gives up sooner.
_PATIENCE_SECONDS = 8
_WAITING_PERSON_SECONDS = 3


class Event(NamedTuple):
    name: str
    session: str
    prompt: str
    transcript: str
    folder: str


def run(arguments: Sequence[str], options: Mapping[str, str]) -> None:
    """Raises nothing: a hook that exits 2 would block the person's prompt."""
    try:
        if len(arguments) != 1 or arguments[0] not in AGENTS:
            raise MemdeckError(f"usage: memdeck hook {'|'.join(AGENTS)} < event.json")
        event = parse(sys.stdin.buffer.read(limits.HOOK_INPUT_BYTES + 1))
        if context := respond(arguments[0], event, options):
            # Memory text must not be able to close the wrapper that marks it as injected.
            wrapped = f"<{_TAG}>\n{context.replace(f'</{_TAG}', f'‹/{_TAG}')}</{_TAG}>"
            output = {"hookEventName": event.name, "additionalContext": wrapped}
            print(json.dumps({"hookSpecificOutput": output}), flush=True)
    except (Exception, KeyboardInterrupt) as error:
        _log(" ".join(arguments), error)


def parse(raw: bytes) -> Event:
    if len(raw) > limits.HOOK_INPUT_BYTES:
        raise MemdeckError(f"the event is larger than {limits.HOOK_INPUT_BYTES // limits.MIB} MiB")
    try:
        payload: Any = json.loads(raw)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise MemdeckError("the event is not a JSON object")

    def text(*keys: str) -> str:
        found = next((payload[key] for key in keys if isinstance(payload.get(key), str)), "")
        return found.encode(errors="replace").decode()

    return Event(
        text("hook_event_name", "hookEventName"),
        text("session_id", "sessionId"),
        text("prompt"),
        text("transcript_path", "transcriptPath"),
        text("cwd"),
    )


def respond(agent: str, event: Event, options: Mapping[str, str]) -> str:
    # Claude Code's `cwd` drifts as its shell moves about.
    fixed = os.environ.get("CLAUDE_PROJECT_DIR") if agent == "claude" else None
    project = options.get("project") or fixed or event.folder or "."
    site = open_site(project, options.get("memories"), options.get("atomcode_rules"))
    stages = Stages(Workspace(site, confined=True), Caller(agent, agent))
    database = stages.workspace.state.database
    is_awaited = event.name in ("SessionStart", "UserPromptSubmit")
    patience = _WAITING_PERSON_SECONDS if is_awaited else _PATIENCE_SECONDS
    database.deadline = time.monotonic() + patience
    context = _handle(stages, event)
    for notice in database.notices:
        _log(agent, MemdeckError(notice))
    return context


def _handle(stages: Stages, event: Event) -> str:
    if event.name == "SessionStart":
        return _start(stages, event)
    event = event._replace(
        session=find_session(stages.workspace.state, event.session, stages.caller).id
    )
    if event.name == "UserPromptSubmit":
        return _prompt(stages, event)
    if event.name == "PreCompact":
        _checkpoint(stages, event, compacting=True)
    elif event.name == "SessionEnd":
        _end(stages, event)
    elif event.name == "Stop":
        _extract(stages, event, only_new=True)
    return ""


def _start(stages: Stages, event: Event) -> str:
    from memdeck.lifecycle.initialize import initialize

    workspace, caller = stages.workspace, stages.caller
    started = initialize(workspace, caller, event.session, cap=CONTEXT_CHARS, save=False)
    if workspace.state.database.path.exists():
        with (
            _logging(stages),
            in_session(workspace.state, started.session, caller, "INITIALIZE") as session,
        ):
            session.open = True
    return started.text


def _prompt(stages: Stages, event: Event) -> str:
    from memdeck.lifecycle.extraction.remarks import without_tags
    from memdeck.lifecycle.prefetch import prefetch_for_prompt

    message = without_tags(event.prompt)
    text = prefetch_for_prompt(
        stages.workspace, stages.caller, message, event.session, cap=CONTEXT_CHARS
    ).text
    with _logging(stages):
        _listen(stages, event, message)
    return text


def _listen(stages: Stages, event: Event, message: str) -> None:
    from memdeck.lifecycle.extraction import remarks
    from memdeck.lifecycle.extraction.mining import is_sign_off

    state, heard = stages.workspace.state, remarks.hear(message, event.session)
    if heard or find_session(state, event.session, stages.caller).last_prompt:
        with in_session(state, event.session, stages.caller, None) as session:
            # The same prompt twice running is one event delivered twice.
            if heard and session.last_prompt != digest(message):
                remarks.keep(state, remarks.keyed(heard, Counter(remarks.stored(state).values())))
            session.last_prompt, session.open = digest(message) if heard else "", True
    if is_sign_off(message):
        _end(stages, event)


def _end(stages: Stages, event: Event) -> None:
    from memdeck.lifecycle.closing import close
    from memdeck.project.monitor import Monitor

    with _logging(stages):
        _checkpoint(stages, event)
    with _logging(stages):
        _extract(stages, event)
    workspace = stages.workspace
    if find_session(workspace.state, event.session, stages.caller).at:
        close(workspace, stages.caller, event.session, event.session)
        Monitor(workspace.state).record(workspace.view)


def _checkpoint(stages: Stages, event: Event, *, compacting: bool = False) -> None:
    state = stages.workspace.state
    if not state.database.path.exists() and not stages.workspace.tree().of("memories", "session"):
        return
    stages.checkpoint(event.session, CHAT_PHASE, session=event.session)
    if compacting:
        with in_session(state, event.session, stages.caller, None) as session:
            session.prefetched = []  # Compaction drops them from the model's context.


def _extract(stages: Stages, event: Event, *, only_new: bool = False) -> None:
    from memdeck.lifecycle.extraction.extract import extract

    given = [Path(event.transcript)] if os.path.isfile(event.transcript) else []
    extract(stages.workspace, stages.caller, event.session, transcripts=given, only_new=only_new)


@contextmanager
def _logging(stages: Stages) -> Iterator[None]:
    """One step's failure must cost the chat neither its memory nor the steps after it."""
    try:
        yield
    except MemdeckError as error:
        _log(stages.caller.actor, error)


def _log(who: str, error: BaseException) -> None:
    with suppress(Exception):
        from memdeck.project import hooklog

        cause = str(error) if isinstance(error, MemdeckError) else repr(error)
        hooklog.record(Folders.find(), f"hook {who}: {cause}")
