"""The deck that a hook needs. It runs on every prompt, so each event imports only its stages."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memdeck.agents.hooks import Event, EventKind, without_tags
from memdeck.agents.registry import TREE, registration
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import use_language
from memdeck.lifecycle.sessions import Caller, all_sessions, find_session, in_session
from memdeck.project.site import open_site
from memdeck.project.workspace import Workspace
from memdeck.review import announcing
from memdeck.store.document import Role
from memdeck.store.settings import Folders
from memdeck.text.digest import digest

# Agents stop a hook after 10 seconds. While the person waits for it, it gives up sooner.
_PATIENCE_SECONDS = 8
_WAITING_PERSON_SECONDS = 3
_SAME_EVENT_SECONDS = 15
_CAUGHT_UP_AT_A_START = 3


class HookDeck:
    """Runs the stages for an agent's events. It offers only `respond` and its `notice`."""

    def __init__(
        self, agent: str, project: Path | str, memories: str | None = None, **options: str | None
    ) -> None:
        self._workspace = Workspace(open_site(project, memories, **options), confined=True)
        self._state = self._workspace.state
        self._caller = Caller(agent, agent)
        self._cap = registration(agent).hooks().cap
        self.notice = ""
        """A line for the person, to be shown with the context that `respond` last returned."""

    def respond(self, event: Event) -> str:
        """Return the context to add to the chat, if any."""
        self.notice = ""
        is_awaited = event.kind in (EventKind.START, EventKind.PROMPT)
        patience = _WAITING_PERSON_SECONDS if is_awaited else _PATIENCE_SECONDS
        self._state.database.deadline = time.monotonic() + patience
        context = self._start(event) if event.kind is EventKind.START else self._during_chat(event)
        for notice in self._state.database.notices:
            log_failure(self._caller.actor, MemdeckError(notice))
        return context

    def _start(self, event: Event) -> str:
        from memdeck.lifecycle.initialize import initialize
        from memdeck.lifecycle.resuming import resume

        workspace, caller = self._workspace, self._caller
        has_state = self._state.database.path.exists()
        if has_state:
            with self._logging_failure():
                self._catch_up(event)
        self._record_outside_changes(needs_view=False)
        started = initialize(workspace, caller, event.session, cap=self._cap, save=False)
        # A server for all projects learns its project from the session.
        if (
            has_state
            or started.opening.text
            or workspace.agent(caller.actor).is_connected(user=True)
        ):
            with self._logging_failure(), self._state.exclusive():
                last = find_session(self._state, started.session, caller)
                mark = event.cause or "new"
                if last.started == mark and time.time() - last.at < _SAME_EVENT_SECONDS:
                    return ""
                with in_session(self._state, started.session, caller, "INITIALIZE") as session:
                    session.open, session.started = True, mark
                    resume(session, started.opening.slice)
        if event.cause != "compact":  # That comes in the middle of the person's work.
            self._announce(started.waiting)
        return started.text

    def _catch_up(self, event: Event) -> None:
        """Summarise earlier chats that never reported their end, so that this one hears of them.

        One that has stopped is closed too. Any other may be open in another window.
        """
        due = [
            session
            for session in all_sessions(self._state).values()
            if session.open and (session.stopped or (session.slice and session.has_new_notes))
        ]
        due = [session for session in due if session.id != event.session]
        for session in reversed(due[:_CAUGHT_UP_AT_A_START]):
            from memdeck.lifecycle.checkpoint import continue_slice
            from memdeck.lifecycle.closing import close

            continue_slice(self._workspace, self._caller, session.id)
            if session.stopped:
                close(self._workspace, self._caller, session.id)

    def _during_chat(self, event: Event) -> str:
        event = event._replace(session=find_session(self._state, event.session, self._caller).id)
        match event.kind:
            case EventKind.PROMPT:
                return self._prompt(event)
            case EventKind.COMPACTION:
                self._checkpoint(event, compacting=True)
            case EventKind.END:
                self._end(event)
            case EventKind.STOP:
                self._record_outside_changes()
                self._extract(event, only_new=True)
                if find_session(self._state, event.session, self._caller).at:
                    with in_session(self._state, event.session, self._caller, None) as session:
                        session.stopped = True
        return ""

    def _prompt(self, event: Event) -> str:
        from memdeck.lifecycle.prefetch import prefetch_for_message

        message = without_tags(event.prompt)
        found = prefetch_for_message(
            self._workspace, self._caller, message, event.session, cap=self._cap
        )
        with self._logging_failure():
            return found.text + self._listen(event, message)
        return found.text

    def _listen(self, event: Event, message: str) -> str:
        """Note what the person's message holds. At a sign-off, return a line of context."""
        from memdeck.lifecycle.extraction.rules.phrases import is_sign_off
        from memdeck.lifecycle.extraction.sightings import SIGHTINGS, in_message, keyed

        # Ordinary sentences are read from the transcript later, so most prompts write nothing.
        sightings = [s for s in in_message(message, event.session, time.time()) if not s.is_aside]
        state = self._state
        if sightings or find_session(state, event.session, self._caller).last_prompt:
            with in_session(state, event.session, self._caller, None) as session:
                # The same sentences twice running are a retry, or one event delivered twice.
                said = digest(*(sighting.quote for sighting in sightings)) if sightings else ""
                if sightings and session.last_prompt != said:
                    state.put(SIGHTINGS, keyed(sightings, state.all(SIGHTINGS).values()))
                session.last_prompt, session.open = said, True
        return self._sign_off(event) if is_sign_off(message) else ""

    def _sign_off(self, event: Event) -> str:
        from memdeck.review.queue import Queue

        last = find_session(self._state, event.session, self._caller)
        is_repeat = not last.open and time.time() - last.at < _SAME_EVENT_SECONDS
        with self._logging_failure():
            self._end(event)
        waiting = 0 if is_repeat else len(Queue(self._workspace).waiting())
        self._announce(waiting)
        return announcing.for_the_model(waiting)

    def _announce(self, waiting: int) -> None:
        if waiting:
            use_language(self._workspace.site.settings.language)  # Nothing else is translated.
            self.notice = announcing.for_the_person(waiting)

    def _end(self, event: Event) -> None:
        from memdeck.lifecycle.closing import close

        self._record_outside_changes()
        with self._logging_failure():
            self._checkpoint(event)
        with self._logging_failure():
            self._extract(event)
        if find_session(self._state, event.session, self._caller).at:
            close(self._workspace, self._caller, event.session)

    def _record_outside_changes(self, *, needs_view: bool = True) -> None:
        """Record changes. `needs_view` says that a later step needs the whole view anyway."""
        from memdeck.project.outside import record_changes

        with self._logging_failure():
            record_changes(self._workspace, None if needs_view else self._workspace.read_files())

    def _checkpoint(self, event: Event, *, compacting: bool = False) -> None:
        if not (
            self._state.database.path.exists() or self._workspace.tree().of(TREE, Role.SESSION)
        ):
            return
        from memdeck.lifecycle.checkpoint import continue_slice

        continue_slice(self._workspace, self._caller, event.session)
        if compacting:
            with in_session(self._state, event.session, self._caller, None) as session:
                # Compaction drops them from the model's context.
                session.prefetched, session.hinted = [], []

    def _extract(self, event: Event, *, only_new: bool = False) -> None:
        from memdeck.lifecycle.extraction.extract import Extraction

        run = Extraction(self._workspace, self._caller, event.session)
        given = [Path(event.transcript)] if os.path.isfile(event.transcript) else []
        run.read(given, only_new=only_new)
        run.conclude()

    @contextmanager
    def _logging_failure(self) -> Iterator[None]:
        """Log a step's failure, so that the chat still gets its memory and the later steps."""
        try:
            yield
        except MemdeckError as error:
            log_failure(self._caller.actor, error)


def log_failure(who: str, error: BaseException) -> None:
    """Log a failure for `check` to show, since a hook must not disturb the chat."""
    with suppress(Exception):
        from memdeck.project import hooklog

        cause = str(error) if isinstance(error, MemdeckError) else repr(error)
        hooklog.record(Folders.find(), f"hook {who}: {cause}")
