"""Choosing the entries, and asking about each group of them until the model is done."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from math import ceil

from memdeck.agents.asking import Request
from memdeck.base import jobs
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _, ngettext, sentences
from memdeck.checks.wrong.lookups import Result, look_up
from memdeck.checks.wrong.requests import ROUNDS, Composer
from memdeck.checks.wrong.tracked import TrackedFiles, tracked_files
from memdeck.checks.wrong.verifying import Verifier
from memdeck.model.consultation import Batch, Consultation, packed
from memdeck.model.routes import Route
from memdeck.project.pages import with_linked_pages
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.review.corrections import WRONG_ENTRIES
from memdeck.store.document import Document, Entry, Role, Scope
from memdeck.store.screening import without_secrets

_ROLES = (Role.INSTRUCTIONS, Role.MEMORY, Role.ROUTES, Role.TOPIC)
_TOKENS_FOR_AN_ID = 8


def checked_entries(workspace: Workspace, view: View, *, topics: bool) -> list[Entry]:
    """Return the active entries that a model may be asked about. None has a secret."""
    checked = _checked_files(workspace, view)
    files = (d for d in checked if topics or d.source.role is not Role.TOPIC)
    return [entry for d in files for entry in without_secrets(d) if entry.marks.is_active()]


def _checked_files(workspace: Workspace, view: View) -> Iterator[Document]:
    """Yield the files of notes that are about this project, and that an agent gets."""
    for document in view.snapshot:
        source = document.source
        is_about_project = source.scope in (Scope.PROJECT, Scope.REPO) and not document.outside
        # An imported file that is not Markdown, such as a manifest, is code itself.
        is_notes = source.role in _ROLES and (source.path.suffix == ".md" or not source.imported)
        if is_about_project and is_notes and not source.refusal and view.receivers(document):
            yield document
    yield from with_linked_pages(workspace, view).linked_pages


def code_of(workspace: Workspace, view: View) -> AbstractContextManager[TrackedFiles]:
    """Open the tracked files, of which those that hold entries cannot serve as evidence."""
    paths = [document.source.path for document in _checked_files(workspace, view)]
    return tracked_files(workspace.site.project, paths)


def consultation(
    workspace: Workspace, view: View, route: Route, *, topics: bool
) -> Consultation[Entry]:
    """Build the first request about each group of entries."""
    sizes = dict(_sizes(checked_entries(workspace, view, topics=topics), workspace))
    with code_of(workspace, view) as files:
        composer = Composer(files, route.request_tokens, workspace.tokenizer.count)
        room = composer.room_for_entries
        entries = [entry for entry, size in sizes.items() if size <= 2 * room]
        total = sum(sizes[entry] for entry in entries)
        # Groups of equal size leave each the same room for results.
        even = total // max(1, ceil(total / room)) + room // 10
        groups = packed(entries, sizes.__getitem__, even)
        batches = [Batch(group, composer.request(group)) for group in groups]
    notices = []
    if too_long := len(sizes) - len(entries):
        notices.append(
            ngettext(
                "{n} entry is too long for `request_tokens`, and is not sent.",
                "{n} entries are too long for `request_tokens`, and are not sent.",
                too_long,
            )
        )
    return Consultation(route, batches, notices, rounds=ROUNDS)


def _sizes(entries: Iterable[Entry], workspace: Workspace) -> Iterator[tuple[Entry, int]]:
    """Yield each entry with its tokens, and those of its titles if it is the first under them."""
    previous = ""
    for entry in entries:
        titles = " > ".join([entry.source.name, *entry.headings[-2:]])
        text = entry.text if titles == previous else f"{titles}\n{entry.text}"
        yield entry, workspace.tokenizer.count(text) + _TOKENS_FOR_AN_ID
        previous = titles


class Inquiry:
    """Sends a consultation's requests, and the further ones that the model's look-ups lead to."""

    def __init__(self, workspace: Workspace, consultation: Consultation[Entry]) -> None:
        self._workspace = workspace
        self._consultation = consultation
        self._counts: Counter[str] = Counter()

    def run(self) -> list[str]:
        """Store what the model proves, and return a sentence for each thing that was refused."""
        workspace, route = self._workspace, self._consultation.route
        with code_of(workspace, workspace.refresh()) as files:
            composer = Composer(files, route.request_tokens, workspace.tokenizer.count)
            for done, (entries, request) in enumerate(self._consultation.batches):
                try:
                    self._ask_about(entries, request, files, composer, done)
                except MemdeckError as error:
                    if not workspace.state.all(WRONG_ENTRIES):
                        raise
                    kept = _("What was found so far is kept, and the checks list it.")
                    raise MemdeckError(sentences(kept, str(error))) from error
        return list(self._notices())

    def _ask_about(
        self,
        entries: Sequence[Entry],
        request: Request,
        files: TrackedFiles,
        composer: Composer,
        groups_done: int,
    ) -> None:
        verifier = Verifier(self._workspace, files, entries)
        rounds: list[list[Result]] = []
        while True:
            jobs.report((groups_done + len(rounds) / ROUNDS) / len(self._consultation.batches))
            found, asked = self._consultation.route.ask_for_lists(request, "findings", "lookups")
            dropped = verifier.add(found)
            self._counts["dropped"] += len(dropped)
            self._delete_outdated()
            if not (asked or dropped) or len(rounds) + 1 == ROUNDS:
                break
            rounds.append(self._look_up(files, asked, composer.most_lookups))
            request = composer.request(entries, rounds, [*dropped, *verifier.kept_lines()])
        if asked:
            self._counts["unfinished"] += len(entries)
        else:
            verifier.withdraw_others()

    def _delete_outdated(self) -> None:
        """Delete the findings about entries that are gone, even those purged a moment ago."""
        state = self._workspace.state
        view = with_linked_pages(self._workspace, self._workspace.refresh())
        current = {entry.id for entry in view.entries}
        state.delete(WRONG_ENTRIES, state.all(WRONG_ENTRIES).keys() - current)

    def _look_up(self, files: TrackedFiles, asked: Sequence[object], most: int) -> list[Result]:
        results = [look_up(files, each) for each in asked[:most]]
        self._counts["refused"] += sum(result.is_refused for result in results) + len(asked[most:])
        if asked[most:]:
            results.append(Result("The other look-ups", [f"Refused: ask for {most} at most."]))
        return results

    def _notices(self) -> Iterator[str]:
        if refused := self._counts["refused"]:
            yield _("Look-ups refused, as outside the tracked files or too large: {n}.", n=refused)
        if dropped := self._counts["dropped"]:
            yield _("Findings dropped, as they could not be verified: {n}.", n=dropped)
        if self._counts["unfinished"]:
            yield _(
                "The model was stopped after {n} rounds of requests. What it had found is kept.",
                n=ROUNDS,
            )
