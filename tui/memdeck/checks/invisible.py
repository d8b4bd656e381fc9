"""What an agent cannot see as it is written, and how to repair it."""

from collections import defaultdict
from collections.abc import Iterator

from memdeck.agents.load import Fate, LineWarning
from memdeck.agents.mistakes import Mistake
from memdeck.base.i18n import _
from memdeck.base.pacing import paced
from memdeck.checks.problem import Fix, Problem, ProblemKind, forgetting
from memdeck.checks.unloaded import find_mistakes
from memdeck.project.team import TEAM_FILE
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry, Role
from memdeck.store.plan import Convert, Edit, Intent, Remove, Rewrite
from memdeck.text.encoding import convert, is_utf8


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for agent in workspace.agents:
        for path, cause in agent.unreadable_settings.items():
            message = _(
                "{file} is left aside: {cause}", file=workspace.site.short(path), cause=cause
            )
            yield Problem(ProblemKind.INVISIBLE, message, about=str(path))
    if view.team.error:
        yield Problem(ProblemKind.INVISIBLE, view.team.error, about=TEAM_FILE)
    mistakes = find_mistakes(workspace, view)
    yield from (_mistaken(view, mistake) for mistake in mistakes)
    # A mistake names the cause and has a repair, so its effects are not reported as well.
    explained = {(view.snapshot[s], m.line) for m in mistakes for s in (m.source, *m.others)}
    for document in paced(view.snapshot):
        if fault := view.fault(document):
            yield _unread(view, document, fault)
            continue
        line_warnings = [
            warning
            for warning in view.line_warnings(document)
            if (document, warning.line) not in explained
        ]
        yield from _in_file(document, line_warnings)
        if (document, 0) not in explained:
            yield from _ignored_entries(view, document)


def _mistaken(view: View, mistake: Mistake) -> Problem:
    source, line = mistake.source, mistake.line
    entries = _entries_on(view.snapshot[source], line)
    fixes = (Fix(mistake.repair, mistake.intents),) if mistake.intents else ()
    about = str(line)
    return Problem(
        ProblemKind.INVISIBLE, mistake.message, entries, fixes, source=source, about=about
    )


def _unread(view: View, document: Document, fault: str) -> Problem:
    source = document.source
    message = _("Nothing is read from {file}: {cause}", file=source.name, cause=fault)
    broken = source.format.broken(document)
    lines = [warning.line for warning in view.line_warnings(document) if warning.message == fault]
    causes = broken or tuple(entry for line in lines for entry in _entries_on(document, line))
    entries, fixes = causes or document.entries, _file_repair(document, broken)
    return Problem(ProblemKind.INVISIBLE, message, entries, fixes, source=source, fails=True)


def _in_file(document: Document, line_warnings: list[LineWarning]) -> Iterator[Problem]:
    """Report wrong separators, imports that do not work, and a link out of the project."""
    source = document.source
    if run_together := source.format.run_together(document.text):
        cause, repaired = run_together
        message = _("The agent misses text in {file}: {cause}", file=source.name, cause=cause)
        fix = Fix(_("Repair the separators"), (Rewrite(document, repaired),))
        yield Problem(ProblemKind.INVISIBLE, message, fixes=(fix,), source=source)
    for warning in line_warnings:
        entries = _entries_on(document, warning.line)
        yield Problem(
            ProblemKind.INVISIBLE, warning.message, entries, source=source, about=str(warning.line)
        )
    if document.outside and (document.exists or not source.is_instructions):
        message = _(
            "{file} leads outside the project, to {path}.", file=source.name, path=document.outside
        )
        yield Problem(ProblemKind.SUSPICIOUS, message, source=source, about=str(document.outside))


def _entries_on(document: Document, line: int) -> tuple[Entry, ...]:
    return tuple(entry for entry in document.entries if entry.line <= line <= entry.last_line)


def _ignored_entries(view: View, document: Document) -> Iterator[Problem]:
    by_reason: dict[str, list[Entry]] = defaultdict(list)
    for entry, verdict in view.judged(document):
        # A repeat that the agent drops is reported as a duplicate instead.
        is_repeat = entry.repeat > 0 and entry.shape is Shape.ITEM
        if verdict.fate is Fate.IGNORED and not is_repeat:
            by_reason[verdict.reason].append(entry)
    for reason in sorted(by_reason):
        entries = tuple(by_reason[reason])
        name = document.source.name
        message = _("The agent misses text in {file}: {cause}", file=name, cause=reason)
        yield Problem(ProblemKind.INVISIBLE, message, entries, _entry_repair(document, entries))


def _file_repair(document: Document, broken: tuple[Entry, ...]) -> tuple[Fix, ...]:
    if document.error:
        return ()
    raw = document.raw or b""
    if not is_utf8(raw) or document.codec.name != "utf-8":
        conversion = convert(raw)
        label = _("Convert the file from {encoding} to UTF-8", encoding=conversion.encoding)
        return (Fix(label, (Convert(document.source),), is_guess=not conversion.is_sure),)
    # A line that is nothing but metadata has no text to keep.
    repairs = tuple(Remove(e) if e.text == e.raw.strip() else Edit(e, e.text) for e in broken)
    return (Fix(_("Repair the metadata"), repairs),) if repairs else ()


def _entry_repair(document: Document, entries: tuple[Entry, ...]) -> tuple[Fix, ...]:
    first = entries[0]
    if document.codec.name != "utf-8":
        return _file_repair(document, ())
    if document.codec.bom and (first.line == 1 or document.source.role is Role.TOPIC):
        return (Fix(_("Remove the byte order mark"), (Convert(document.source),)),)
    if first.shape is Shape.CONTINUATION:
        return Fix(_("Join it to its bullet"), _joined(document, entries)), forgetting(*entries)
    if first.shape is Shape.NEAR_BULLET:
        rewritten = tuple(
            Edit(entry, entry.text) for entry in entries if entry.shape == first.shape
        )
        return Fix(_("Rewrite it with “- ”"), rewritten), forgetting(*entries)
    return ()


def _joined(document: Document, continuations: tuple[Entry, ...]) -> tuple[Intent, ...]:
    """Return the intents that move each continuation line onto the bullet above it."""
    texts: dict[Entry, str] = {}
    bullet = document.entries[0]
    for entry in document.entries:
        if entry.shape is Shape.CONTINUATION:
            texts[bullet] = f"{texts.get(bullet, bullet.text)} {entry.text}"
        else:
            bullet = entry
    return *(Edit(entry, text) for entry, text in texts.items()), *map(Remove, continuations)
