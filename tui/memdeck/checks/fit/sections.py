"""Divides instruction files into candidates, and ranks them by how seldom a chat needs them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from memdeck.agents.memories.folders import safe_name
from memdeck.agents.registry import REGISTRY
from memdeck.base.i18n import later
from memdeck.checks.fit.candidate import Candidate
from memdeck.checks.fit.staying import ABOUT_COMMANDS, PROHIBITION, staying
from memdeck.project.view import View
from memdeck.project.workspace import PAGES, Workspace
from memdeck.store import conflicts
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry, Role, Source
from memdeck.store.outline import Section, outline_of
from memdeck.store.reading import below

CODE = later("Mostly code, which one kind of task needs.")
CATALOGUE = later("A catalogue, to look things up in.")
PROCEDURE = later("A procedure, which one kind of task needs.")
DESCRIPTION = later("It describes, and gives few rules.")
RULES = later("It gives rules, so it is among the last to go.")
COMMANDS = later("It lists commands, so it is among the last to go.")
OVERVIEW = later("It is the overview, so it is among the last to go.")
REFERENCE = (CATALOGUE, DESCRIPTION, OVERVIEW)
"""The reasons for text that an agent looks up, rather than reads before it starts."""

_SELDOM_NEEDED = {CODE: 1.0, CATALOGUE: 1.0, PROCEDURE: 0.8, DESCRIPTION: 0.7, RULES: 0.0}
"""How safely each kind of text is left for an agent to look up."""
_LARGE_SECTION = 300
"""A section of more tokens is divided into its subsections."""
_LARGE_BLOCK = 150
_LEAST_PAGE = 50
"""Fewer tokens than this would hardly pay for their pointer."""
_NAME_WORDS = 4

_RULE = re.compile(
    r"(?i:\b(?:always|must|should|prefer|ensure|required|important|critical|mandatory)\b)"
    r"|^\W*(?:Use|Keep|Follow|Write|Make sure|Only)\b|必须|务必|应当|应该|优先|始终|一律|⚠"
)
_ABOUT_RULES = re.compile(
    r"(?i)rule|convention|style|principle|standard|guideline|gotcha|pitfall|mistake|critical"
    r"|important|mandatory|constraint|polic(?:y|ies)|guardrail|invariant|boundaries"
    r"|self-check|\balways\b|\bevery\b|每次|始终|规范|约定|原则|规则|注意|约束|守则|准则"
)
_STARTS_WITH_NAME = re.compile(r"[*_]*[`\[]")
_FOR_PEOPLE = ("readme", "contributing", "changelog")


def is_divisible(workspace: Workspace, document: Document) -> bool:
    """Tell whether a file's sections may move to pages in the project."""
    source = document.source
    if source.role is not Role.INSTRUCTIONS or not source.format.is_free_markdown:
        return False
    # Private text must not reach a page that git tracks.
    if source.private or source.git_ignored or not below(source.path, workspace.site.project):
        return False
    if source.refusal or document.read_only or document.outside or conflicts.markers(document.text):
        return False
    is_for_people = source.path.stem.lower() in _FOR_PEOPLE
    return not (source.imported and (is_for_people or source.path.suffix != ".md"))


def candidates(workspace: Workspace, view: View) -> list[Candidate]:
    """Return the candidates of every instruction file that is sent, the least needed first."""
    scores: dict[Candidate, float] = {}
    pages: set[Source] = set()
    for document in view.snapshot:
        if not (is_divisible(workspace, document) and _is_sent(view, document)):
            continue
        file = _File(document, workspace.tokenizer.count)
        for topic, parts in file.topics():
            page = page_for(workspace, topic, pages)
            pages.add(page)
            for section, entries in parts:
                candidate = file.candidate(section, entries, page)
                scores[candidate] = file.score(candidate)
    return sorted(scores, key=lambda candidate: (candidate.is_central, -scores[candidate]))


def _is_sent(view: View, document: Document) -> bool:
    loads = (load for load in view.loads.values() if document in load.verdicts)
    return any(v.fate.is_received for load in loads for v in load.verdicts[document])


def page_for(workspace: Workspace, topic: Section, taken: set[Source]) -> Source:
    """Return a page named after a section. An existing one is used only if the file links to it."""
    file = topic.source.path.stem
    stem = name_for(topic.title or f"{file} notes")
    # Files of rules often have the same headings, so their pages start with the file's name.
    if topic.title and not _is_agents_name(file.lower()):
        stem = f"{name_for(file)}-{stem}"
    names = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))

    def is_free(page: Source) -> bool:
        if page in taken or page.path in workspace.view.snapshot.by_path or page.path.is_symlink():
            return False
        return not page.path.exists() or f"{PAGES}/{page.path.name})" in topic.document.text

    return next(filter(is_free, map(workspace.page, names)))


def name_for(title: str) -> str:
    """Return a title's first words as a file's name, without its number or what it adds."""
    main = re.split(r"[(（:：—]| - ", re.sub(r"^[\W\d_]+", "", title), maxsplit=1)[0]
    name = "-".join(re.findall(r"[^\W_]+", main.lower())[:_NAME_WORDS])
    # An agent would load a file of such a name by itself, where file names ignore case.
    return safe_name(f"{name}-notes" if _is_agents_name(name) else name or "notes")


def _is_agents_name(name: str) -> bool:
    return name == "agents" or name in REGISTRY


_Part = tuple[Section, Sequence[Entry]]


class _File:
    """One instruction file, with what each entry costs and which of them stay."""

    def __init__(self, document: Document, count_tokens: Callable[[str], int]) -> None:
        self._document, self._outline = document, outline_of(document)
        self._staying = staying(document)
        self._tokens = {entry: count_tokens(entry.raw) + 1 for entry in document.entries}

    def topics(self) -> Iterator[tuple[Section, list[_Part]]]:
        """Yield each main section with its parts. One page takes all that leaves a main section."""
        top = self._outline.top
        # What stands above the first section is the overview, apart from its large blocks.
        passages = (p for p in top.passages if self._movable(p.entries) >= _LARGE_BLOCK)
        opening: list[_Part] = [(top, passage.entries) for passage in passages]
        divided = ((topic, list(self._parts(topic))) for topic in top.children)
        for topic, parts in ((top, opening), *divided):
            if sum(self._movable(entries) for _section, entries in parts) >= _LEAST_PAGE:
                yield topic, [part for part in parts if self._movable(part[1])]

    def _parts(self, section: Section) -> Iterator[_Part]:
        if self._movable(section.entries) <= _LARGE_SECTION:
            yield section, section.entries
            return
        rest: list[Entry] = []
        for passage in section.passages:
            is_block = passage.shape in (Shape.FENCE, Shape.TABLE)
            is_large = is_block and self._movable(passage.entries) >= _LARGE_BLOCK
            if is_large and self._has_rules(section):
                yield section, passage.entries
            else:
                rest += passage.entries
        yield section, rest
        for child in section.children:
            yield from self._parts(child)

    def _has_rules(self, section: Section) -> bool:
        return any(_kind(entry) == RULES for entry in section.own_entries)

    def _movable(self, entries: Iterable[Entry]) -> int:
        return sum(self._tokens[entry] for entry in entries if entry not in self._staying)

    def candidate(self, section: Section, entries: Sequence[Entry], page: Source) -> Candidate:
        leaving = tuple(entry for entry in entries if entry not in self._staying)
        kept = tuple(entry for entry in entries if entry in self._staying)
        why = self._why(section, leaving)
        tokens, is_central = self._movable(leaving), why in (RULES, COMMANDS, OVERVIEW)
        return Candidate(leaving, page, why, tokens, section, kept, is_central=is_central)

    def _why(self, section: Section, leaving: Sequence[Entry]) -> str:
        """Return what a section's headings say that it is, or else what most of its text is."""
        titles = " ".join(step.title for step in self._outline.path_to(section))
        if _ABOUT_RULES.search(titles):
            return RULES
        if ABOUT_COMMANDS.search(section.title):
            return COMMANDS
        kind, _tokens = self._kinds(leaving).most_common(1)[0]
        is_first = section in self._outline.top.children[:1]
        return OVERVIEW if is_first and kind == DESCRIPTION else kind

    def _kinds(self, entries: Iterable[Entry]) -> Counter[str]:
        kinds = Counter[str]()
        for entry in entries:
            kinds[_kind(entry)] += self._tokens[entry]
        return kinds

    def score(self, candidate: Candidate) -> float:
        """Return a number that is higher for text that fewer chats need.

        That is reference and not rules, in a large piece, and far down, since authors start with
        what matters most. What stands among prohibitions is likely to be a rule too.
        """
        kinds = self._kinds([*candidate.entries, *candidate.staying])
        reference = sum(_SELDOM_NEEDED[kind] * n for kind, n in kinds.items()) / kinds.total()
        size = min(1, candidate.tokens / _LARGE_SECTION)
        place = candidate.entries[0].start / len(self._document.text)
        return reference + place + size


def _kind(entry: Entry) -> str:
    if entry.shape is Shape.FENCE:
        return CODE
    if entry.shape is Shape.TABLE:
        return CATALOGUE
    if _RULE.search(entry.text) or PROHIBITION.search(entry.text):
        return RULES
    if entry.shape is not Shape.ITEM:
        return DESCRIPTION
    if entry.raw.lstrip()[:1].isdigit():
        return PROCEDURE
    return CATALOGUE if _STARTS_WITH_NAME.match(entry.text) else DESCRIPTION
