"""What was true for a while: old status, diaries of finished tasks, and finished plans."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from memdeck.agents.settings import frontmatter_value
from memdeck.base.i18n import _, ngettext
from memdeck.base.pacing import paced
from memdeck.checks.problem import Fix, Problem, ProblemKind, archiving, cost, forgetting
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store import git
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry, Role
from memdeck.store.links import links
from memdeck.store.outline import outline_of
from memdeck.store.plan import Move

DATE = re.compile(r"(?<!\d)(20\d\d)(?:[-/.]|\s?年\s?)(\d\d?)(?:[-/.]|\s?月\s?)(\d\d?)(?!\d)")
_OLD_DAYS = 30
_OPENING_CHARS = 160
_UNDER_WAY = re.compile(
    r"\b(?:current (?:sprint|status|state|task|focus)|in progress|still (?:open|pending)"
    r"|not started|next (?:step|session|up)|awaiting|resume point|wip)\b"
    r"|当前(?:状态|进度|任务)|[进進]行中|下一步|待(?:完成|办|确认|合并)",
    re.IGNORECASE,
)
_STATUS_HEADING = re.compile(
    r"\W*(current (?:sprint|status|task|focus|work|phase|progress)|(?:work )?in progress"
    r"|recent (?:changes|work|updates|progress)"
    r"|当前(?:状态|进度|任务)|(?:最近|近期)(?:更新|变更|进展))"
    r"\s*(?:$|[(（:：—-])",
    re.IGNORECASE,
)
_FINISHED = re.compile(
    r"\b(?:done|completed?|merged|shipped|historical)\b|已(?:于.{0,14})?(?:完成|合并|上线|交付)",
    re.IGNORECASE,
)
_PLAN = re.compile(
    r"\b(?:plan|phase|slice|milestone|sprint|progress|p\d+[a-z]?)\b|计划|阶段", re.IGNORECASE
)
RULE = re.compile(
    r"\b(?:always|never|must|don't|do not|prefers?|lessons?)\b"
    r"|必须|不要|禁止|严禁|不得|偏好|铁律|⚠",
    re.IGNORECASE,
)


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for document in view.snapshot:
        if document.source.role not in (Role.MEMORY, Role.INSTRUCTIONS) or document.outside:
            continue
        reported: set[Entry] = set()
        for problem in _old_sections(workspace, document):
            reported.update(problem.entries)
            yield problem
        plans = []
        for entry in paced(entry for entry in document.entries if entry not in reported):
            if "](" in entry.text and _links_finished_plans(view, entry):
                plans.append(entry)
            elif found := _old_status(entry):
                message, cue = found
                yield _problem(workspace, message, [entry], cue)
        if plans:
            message = ngettext(
                "{n} line of the index is for a finished or abandoned plan.",
                "{n} lines of the index are for finished or abandoned plans.",
                len(plans),
            )
            yield _problem(workspace, message, plans)


def _old_sections(workspace: Workspace, document: Document) -> Iterator[Problem]:
    """Report each section of an instruction file that tells of current work, and is old."""
    if not document.source.is_instructions:
        return
    for section in outline_of(document).root.walk():
        cue = _STATUS_HEADING.match(section.headings[-1]) if section.headings else None
        entries = (
            [entry for entry in section.own_entries if not RULE.search(entry.text)] if cue else []
        )
        if cue and entries:
            days = _days_since_latest_date(section.text) or _days_unchanged(entries)
            if days >= _OLD_DAYS:
                message = _("A status from {days} days ago.", days=days)
                yield _problem(workspace, message, entries, cue[1])


def _days_unchanged(entries: Sequence[Entry]) -> int:
    """Return the days since a commit last changed one of a file's entries, or 0 if none did."""
    path = entries[0].source.path
    times = git.line_times([path]).by_path.get(path, [])
    changed = [at for entry in entries for at in times[entry.line - 1 : entry.last_line]]
    return (date.today() - date.fromtimestamp(max(changed))).days if changed else 0


def _days_since_latest_date(text: str) -> int:
    """Return the age of the latest date in a text, or 0 if it has none."""
    days = []
    for found in DATE.findall(text) if "20" in text else ():
        with suppress(ValueError):
            days.append((date.today() - date(*map(int, found))).days)
    return min(days, default=0)


def _old_status(entry: Entry) -> tuple[str, str] | None:
    """If an entry reports on work of long ago, return a message and the words that show it."""
    days = _days_since_latest_date(entry.text)
    if days < _OLD_DAYS:
        return None
    # An entry's start says what it is about. A rule may cite a finished task, and still hold.
    opening = entry.text[:_OPENING_CHARS]
    if entry.marks.pinned or not entry.marks.is_active() or RULE.search(entry.text):
        return None
    if entry.source.is_instructions and entry.shape is Shape.FENCE:
        return None  # It shows how a status is written.
    if entry.source.is_instructions and not DATE.search(opening):
        return None  # It is an instruction that cites an incident.
    if cue := _UNDER_WAY.search(opening):
        return _("A status from {days} days ago.", days=days), cue[0]
    if cue := _FINISHED.search(opening):
        return _("A record of work that was finished {days} days ago.", days=days), cue[0]
    return None


def _links_finished_plans(view: View, entry: Entry) -> bool:
    paths = (entry.source.path.parent / link for link in links(entry.text))
    topics = [view.snapshot.by_path.get(path) for path in paths]
    return (
        bool(topics)
        and all(topic and _is_over(topic, entry.text) for topic in topics)
        and not RULE.search(entry.text)
    )


def is_plan(topic: Document) -> bool:
    return bool(_PLAN.search(topic.source.path.stem.replace("_", " ")))


def _is_over(topic: Document, line: str) -> bool:
    """Tell whether a topic is a finished or abandoned plan. `line` is its line in the index."""
    about = str(frontmatter_value(topic.text, "description") or "")
    if not (is_plan(topic) or re.match(r"(?i)plan\b|historical", about)) or RULE.search(about):
        return False
    is_old = _days_since_latest_date(topic.text) >= _OLD_DAYS
    return bool(_FINISHED.search(f"{about} {line}") or (is_old and _UNDER_WAY.search(about)))


def _problem(
    workspace: Workspace, message: str, entries: Sequence[Entry], cue: str = ""
) -> Problem:
    source = entries[0].source
    fixes = [archiving(workspace, *entries), forgetting(*entries)]
    if not source.is_instructions and (aside := workspace.agent(source.agent).overflow(source)):
        label = _("Move to {file}, which is read on demand", file=aside.path.name)
        fixes.insert(0, Fix(label, tuple(Move(entry, aside) for entry in entries)))
    return Problem(
        ProblemKind.OUTDATED, message, tuple(entries), tuple(fixes), cost(*entries), matched=(cue,)
    )
