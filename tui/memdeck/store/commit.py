"""The only code that writes a memory file: lock, re-read, re-apply, record, replace."""

import errno
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Protocol

from memdeck.base import jobs, limits
from memdeck.base.errors import ConflictError, MemdeckError
from memdeck.base.i18n import _
from memdeck.store import git, locks
from memdeck.store.atomic import (
    OvertakenError,
    Replacement,
    discard_leftovers,
    make_folder,
    missing_folders,
    remove_empty_folders,
)
from memdeck.store.document import Document, Source
from memdeck.store.history import Change, History
from memdeck.store.journal import Journal
from memdeck.store.patch import Patch
from memdeck.store.plan import Plan, Replay, Revision, apply
from memdeck.store.reading import read, real_path
from memdeck.store.screening import refuse_new_secrets
from memdeck.store.state import PERSON, State
from memdeck.text.refusals import writing

_ATTEMPTS = 20


class Committed(NamedTuple):
    plan: Plan
    """The plan with the follow-ups that the agents added."""
    revisions: list[Revision]
    change: int | None = None


class Agents(Protocol):
    """What the commit must ask of the agents."""

    def replay(self, patch: Patch) -> Replay: ...

    def complete(self, plan: Plan, current: Callable[[Source], Document]) -> Plan: ...

    def readers(self, source: Source) -> Iterable[Source]: ...


class Committer:
    """Writes plans, and finishes those that a crash interrupted."""

    def __init__(self, state: State, agents: Agents, *, confined: bool) -> None:
        self._state, self._history, self._agents = state, History(state), agents
        self._journal = Journal(state)
        self._read = partial(read, confined=confined)

    def commit(
        self, asked: Plan, *, actor: str, allow_secret: bool = False, dry_run: bool = False
    ) -> Committed:
        if actor != PERSON and (allow_secret or asked.accepts or asked.purge):
            raise MemdeckError(_("Only a person can do that."))
        # A plan that is refused, or changes nothing, must not leave even a lock file behind.
        plan = self._agents.complete(asked, cache(self._read))
        steps = self._rehearse(plan, allow_secret)
        if dry_run or not steps:
            return Committed(plan, [revision for revision, _patch in steps])
        with self._state.exclusive():
            self.recover()
            plan = self._agents.complete(asked, cache(self._read))
            # Taking a lock may make a file's folders, so the missing ones are counted first.
            missing = {source: missing_folders(source.path) for source in plan.sources}
            with _locked(plan.sources, self._agents):
                for _attempt in range(_ATTEMPTS):
                    steps = self._rehearse(plan, allow_secret)
                    revisions = [revision for revision, _patch in steps]
                    if not steps:
                        return Committed(plan, [])
                    patches = [p.making_folders(missing[r.before.source]) for r, p in steps]
                    jobs.begin_writing()
                    self._journal.record([r.before for r in revisions], authors={})
                    change = self._history.begin(actor, plan.action, patches, plan.settles)
                    with suppress(OvertakenError):
                        self._write(change, revisions)
                        _remove_made_folders(plan)
                        return Committed(plan, revisions, change.id)
        name = plan.sources[0].name
        raise ConflictError(_("{file} keeps changing. Nothing was written.", file=name))

    def _rehearse(self, plan: Plan, allow_secret: bool) -> list[tuple[Revision, Patch]]:
        """Return what a commit would write now, in order. Raise if it would be refused."""
        steps = [
            (revision, Patch.between(*revision, plan.rewordings(revision.before.source)))
            for revision in apply(plan, self._read)
        ]
        restores = all(isinstance(intent, Replay) for intent in plan.intents)
        for (_before, after), patch in steps:
            if len(after.raw or b"") > limits.FILE_BYTES or after.line_count > limits.FILE_LINES:
                name = after.source.name
                raise MemdeckError(_("{file} would grow past memdeck's limit.", file=name))
            if not restores:
                old = "".join(line for splice in patch.splices for line in splice.old)
                new = "".join(line for splice in patch.splices for line in splice.new)
                refuse_new_secrets(old, new, allow_secret=allow_secret)
        return sorted(steps, key=lambda step: _writing_order(step[1]))

    def recover(self) -> None:
        """Finish or drop pending commits. Once we hold the lock, their process must have died."""
        if not self._history.pending():
            return
        with self._state.exclusive():
            for change in self._history.pending():
                try:
                    self._resume(change)
                except MemdeckError as error:
                    self._history.finish(change)
                    self._state.database.notices.add(
                        _(
                            "An interrupted change could not be finished, so an entry may be in "
                            "two files. See `memdeck history`. {cause}",
                            cause=error,
                        )
                    )

    def _resume(self, change: Change) -> None:
        replays = [self._agents.replay(patch) for patch in change.patches]
        with _locked((replay.target for replay in replays), self._agents):
            for replay in replays:
                with writing(replay.target.name):
                    discard_leftovers(replay.target.path)
            left = [r for r in replays if not r.patch.is_applied(self._read(r.target))]
            if len(left) == len(replays):
                self._history.cancel(change)
                return
            for before, after in apply(Plan(change.action, tuple(left)), self._read):
                with writing(before.source.name):
                    _replacement(before, after).write()
            self._journal.keep([self._read(replay.target) for replay in replays])
        self._history.finish(change)
        self._state.database.notices.add(_("A change that was interrupted has now been finished."))

    def _write(self, change: Change, revisions: list[Revision]) -> None:
        installed: list[Revision] = []
        try:
            with ExitStack() as stack:
                staged = [stack.enter_context(_staged(revision)) for revision in revisions]
                for revision, replacement in zip(revisions, staged, strict=True):
                    source = revision.before.source
                    with writing(source.name):
                        replacement.install(reader.path for reader in self._agents.readers(source))
                        installed.append(revision)
                        if revision.after.link:
                            source.path.symlink_to(revision.after.link)
        except MemdeckError:
            # If this fails too, the change stays pending and the next start finishes it.
            for before, after in reversed(installed):
                with writing(before.source.name):
                    now = self._read(before.source)
                    restored = Patch.between(after, before).apply(now)
                    _replacement(now, restored).write()
            self._history.cancel(change)
            raise
        try:
            with self._state.transaction():
                self._journal.keep([revision.after for revision in revisions])
                self._history.finish(change)
        except MemdeckError as error:
            # The files are written, so this is no refusal. The next start completes the record.
            self._state.database.notices.add(str(error))


def _remove_made_folders(plan: Plan) -> None:
    """After a change is taken back, remove the folders that it made, if nothing is left in them."""
    for intent in plan.intents:
        if isinstance(intent, Replay):
            remove_empty_folders(intent.target.path, intent.patch.new.folders)


def _writing_order(patch: Patch) -> tuple[bool, bool]:
    """Sort files that gain entries first, so that a crash never leaves an entry in no file."""
    loses, gains = bool(patch.old.entries), bool(patch.new.entries)
    return loses, not gains


def _replacement(before: Document, after: Document) -> Replacement:
    source = before.source
    # A file that is restored gets the mode that it had. A new private one is its owner's alone.
    mode = 0o600 if after.mode is None and source.private else after.mode
    return Replacement(source.path, before.raw, after.raw, mode, follows_link=source.follows_link)


@contextmanager
def _staged(revision: Revision) -> Iterator[Replacement]:
    source = revision.before.source
    replacement = _replacement(revision.before, revision.after)
    try:
        with writing(source.name):
            replacement.stage()
            if (
                source.git_ignored
                and not revision.before.exists
                and not git.is_ignored(source.path)
            ):
                git.ignore(source.path.parent)
        yield replacement
    finally:
        with suppress(OSError):
            replacement.discard()


@contextmanager
def _locked(sources: Iterable[Source], agents: Agents) -> Iterator[None]:
    """Take the lock of every agent that reads these files, in one order everywhere."""
    by_file: dict[Path, Source] = {}
    for source in sources:
        first = by_file.setdefault(real_path(source.path), source)
        if first != source:
            raise MemdeckError(_("{a} and {b} are the same file.", a=first.name, b=source.name))
    guards = {
        reader.lock(real): (real, source.name)
        for real, source in by_file.items()
        for reader in (source, *agents.readers(source))
        if reader.lock
    }
    with ExitStack() as stack:
        for lock, (real, name) in sorted(guards.items()):
            with writing(name):
                _prepare(lock, real)
                stack.enter_context(locks.locked(lock, name, locks.AGENT_SECONDS))
        yield


def _prepare(lock: Path, guarded: Path) -> None:
    if lock.parent.is_symlink():
        raise OSError(errno.ELOOP, _("its lock folder is a link"))
    make_folder(lock.parent)
    if not guarded.is_relative_to(lock.parent):  # A folder for locks alone.
        git.ignore(lock.parent)
