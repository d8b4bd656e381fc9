"""The five stages, for a person or an agent. Each is imported on use, to keep start-up short."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.api.base import BaseDeck
from memdeck.lifecycle.findings import Finding

if TYPE_CHECKING:
    from memdeck.agents.transcripts import Chat, Progress
    from memdeck.lifecycle.checkpoint import Checkpointed
    from memdeck.lifecycle.extraction.extract import Extracted
    from memdeck.lifecycle.initialize import Initialized
    from memdeck.lifecycle.prefetch import Prefetched
    from memdeck.lifecycle.sync import Synced
    from memdeck.store.document import Entry


class Stages(BaseDeck):
    """Without a `session`, a stage continues the latest open one."""

    def initialize(self, *, session: str | None = None, dry_run: bool = False) -> Initialized:
        """Open a session, and return what it starts with."""
        from memdeck.lifecycle.initialize import initialize

        return initialize(self._workspace, self._caller, session, cap=None, save=not dry_run)

    def prefetch(
        self, words: Sequence[str], *, session: str | None = None, dry_run: bool = False
    ) -> Prefetched:
        """At most five repo files that bear on a slice's name and keywords."""
        from memdeck.lifecycle.prefetch import prefetch

        return prefetch(self._workspace, self._caller, words, session, save=not dry_run)

    def sync(
        self,
        kind: str,
        text: str,
        *,
        topic: str | None = None,
        session: str | None = None,
        new: bool = False,
        replace: Entry | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Synced:
        """Record a finding: `new` keeps it beside a similar entry, `replace` in one's place."""
        from memdeck.lifecycle.sync import sync

        return sync(
            self._workspace,
            self._caller,
            Finding(kind, text, topic=topic),
            session,
            new=new,
            replaces=replace,
            allow_secret=allow_secret,
            dry_run=dry_run,
        )

    def checkpoint(
        self,
        slice: str,  # noqa: A002 - the lifecycle's own word
        phase: str,
        *,
        summary: str = "",
        metrics: Sequence[tuple[str, str]] = (),
        session: str | None = None,
        close: bool = False,
        dry_run: bool = False,
    ) -> Checkpointed:
        """Summarise a phase. `close` says that the slice is finished, and runs EXTRACT."""
        from memdeck.lifecycle import closing
        from memdeck.lifecycle.checkpoint import checkpoint

        done = checkpoint(
            self._workspace,
            self._caller,
            slice,
            phase,
            session,
            text=summary,
            metrics=metrics,
            close=close,
            dry_run=dry_run,
        )
        if close:
            done = done._replace(extracted=self.extract(session=done.session, dry_run=dry_run))
            if not dry_run:
                closing.close(self._workspace, self._caller, done.session, slice)
        return done

    def extract(
        self,
        *,
        session: str | None = None,
        transcripts: Sequence[Chat | Path] = (),
        findings: Sequence[Finding] = (),
        force: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Extracted:
        """Queue proposals, if there are three findings or `force`. Without a session, read all."""
        from memdeck.lifecycle.extraction.extract import Extraction

        run = Extraction(self._workspace, self._caller, session)
        run.take(findings)
        run.read(transcripts, progress)
        return run.conclude(force=force, dry_run=dry_run)
