"""The entries of an instruction file that `fit` never moves.

Text that is read on demand often goes unread. So what an agent needs before it knows that it
needs it must stay: prohibitions, core policy and everyday commands.
"""

import re
from collections.abc import Iterable, Iterator

from memdeck.base import limits
from memdeck.project.workspace import PAGES
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry
from memdeck.store.links import imports
from memdeck.store.outline import Passage, Section, is_lead_in, outline_of
from memdeck.store.screening import without_secrets

PROHIBITION = re.compile(
    # "Do not" forbids where it starts a clause. After a subject, it only describes.
    r"(?i:\bnever\b|\b(?:must|shall|should|may)(?: not|n['’]t)\b|\bforbidden\b|\bprohibited\b"
    r"|\bnot (?:allowed|permitted)\b|(?:^|[^\w\s`]\s*|\b(?:and|but|so|please|then|also) )"
    r"(?:do not|don['’]ts?|avoid)\b)|\b(?:[Dd][Oo] NOT|DON['’]T|NO)\b|[❌🚫⛔]"
    r"|^[*_]*No (?!need)|\*\*No (?!need)"
    r"|不要|不得|不许|不准|不允许|不可(?![用能变见])|禁止|严禁|切勿|请勿|绝不|别再",
    re.MULTILINE,
)
_CORE_POLICY = re.compile(
    # A heading with which the owner sets some rules above the others.
    r"(?i:\b(?:core|critical|hard|golden|absolute|essential|ground|guiding|prime)\s+(?:\w+\s+)?"
    r"(?:rule|principle|constraint|mandate|polic|requirement|invariant|directive)"
    r"|\bnon-?negotiable)|(?:核心|硬性?|强制|基本|最高)(?:原则|规则|约束|准则|要求)|红线|铁律"
)
_PROGRAM = (
    r"(?:npm|pnpm|yarn|bun|deno|npx|uv|cargo|dotnet|mvn|\./mvnw|gradle|\./gradlew|bundle exec)"
)
# These are ordinary words too, so they count only at the start of code or after "run".
_WORD = r"(?:make|just|task|mise|poetry|hatch|go|swift|mix|flutter|rake|composer)"
_RUNNER = rf"(?:{_PROGRAM}|{_WORD})(?: run)?"
_EVERYDAY = re.compile(
    rf"(?:(?:^|`|\$ |&& |\b[Rr]un )[ \t]*|(?<![a-z])(?={_PROGRAM}))(?P<runner>{_RUNNER}) "
    r"(?P<job>test|build|lint|format|fmt|check|type-?check|dev|ci|vet|clippy)(?![a-zA-Z\d_:-])"
    r"|(?:^|`|\$ |run |-m )(?P<tool>pytest|ruff|mypy|tox|rspec|golangci-lint)\b(?![.-])",
    re.MULTILINE,
)
_BEFORE_EACH_COMMIT = re.compile(
    rf"(?i)^(?=.*`{_RUNNER} ).*(?:\bbefore (?:\w+ ){{0,2}}(?:commit|push|PR\b)|(?:提交|推送)之?前)"
)
_STARTS_WITH_CODE = re.compile(r"[^`.。]{0,40}`")
ABOUT_COMMANDS = re.compile(r"(?i)command|quick (?:start|ref)|命令")
_TAG = re.compile(r"\A<[a-zA-Z/]|</\w+>\Z")
_DEFINITION = re.compile(r"\[[^\]\n]+\]: ")
_OPENS_REGION = re.compile(r"(?i)(?<![a-z])(?:begin|start)(?![a-z])")
_CLOSES_REGION = re.compile(r"(?i)(?<![a-z])end(?![a-z])")


def staying(document: Document) -> set[Entry]:
    """Return the entries of an instruction file that must stay where they are."""
    outline = outline_of(document)
    kept = {*everyday_commands(document.entries), *_written_by_tools(document)}
    kept.update(set(document.entries).difference(without_secrets(document)))
    kept.update(entry for entry in document.entries if _is_tied_to_its_file(entry))
    for section in outline.root.walk():
        kept.update(prohibitions(section))
        if any(_CORE_POLICY.search(step.title) for step in outline.path_to(section)):
            kept.update(section.own_entries)
        for passage in section.passages:
            if _stays_whole(passage, kept):
                kept.update(passage.entries)
            elif passage.lead_in and not kept.isdisjoint(passage.members):
                # It may say when the staying items apply. The moved ones get a copy of it.
                kept.add(passage.lead_in)
    return kept


def prohibitions(section: Section) -> Iterator[Entry]:
    """Yield a section's own entries that forbid something, or stand under a heading that does."""
    path = outline_of(section.document).path_to(section)
    is_all_forbidden = any(PROHIBITION.search(step.title) for step in path)
    for entry in section.own_entries:
        # In code, such words are part of an example.
        if is_all_forbidden or (entry.shape is not Shape.FENCE and PROHIBITION.search(entry.text)):
            yield entry


def _stays_whole(passage: Passage, kept: set[Entry]) -> bool:
    """Tell whether a passage would lose its meaning if only its staying entries were left."""
    if passage.lead_in in kept:
        return True
    return not can_divide(passage) and not kept.isdisjoint(passage.members)


def can_divide(passage: Passage) -> bool:
    """Tell whether a passage has several items or rows, which are not numbered steps."""
    are_steps = passage.shape is Shape.ITEM and passage.members[0].raw.lstrip()[:1].isdigit()
    return len(passage.members) > 1 and not are_steps


def everyday_commands(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Yield one entry of a file that says how to test, one that says how to build, and so on.

    Each tool counts separately, since `npm test` does not stand in for `cargo test`. A command
    that must run before each commit is an everyday one too.
    """
    known: set[tuple[str, str]] = set()
    for entry in sorted(entries, key=_indirectness):
        jobs = {_job(found) for found in _EVERYDAY.finditer(entry.text)}
        if not jobs <= known or _BEFORE_EACH_COMMIT.match(entry.text):
            known |= jobs
            yield entry


def _job(found: re.Match[str]) -> tuple[str, str]:
    if found["tool"]:
        return found["tool"], ""
    return found["runner"].removesuffix(" run"), found["job"]


def _indirectness(entry: Entry) -> tuple[bool, bool]:
    """Sort the entries that give a command before those that only mention one in passing."""
    gives_command = entry.shape is Shape.FENCE or _STARTS_WITH_CODE.match(entry.text)
    return not ABOUT_COMMANDS.search(" ".join(entry.headings)), not gives_command


def _written_by_tools(document: Document) -> Iterator[Entry]:
    """Yield the entries between a tool's markers, which that tool would only write again."""
    start = None
    for block in document.blocks:
        if block.shape is not Shape.COMMENT:
            continue
        if start is not None and _CLOSES_REGION.search(block.text):
            yield from (entry for entry in document.entries if start < entry.start < block.start)
            start = None
        elif start is None and _OPENS_REGION.search(block.text):
            start = block.start


def _is_tied_to_its_file(entry: Entry) -> bool:
    """Tell whether an entry works only where it is, or no other file would take it."""
    if len(entry.text) > limits.ENTRY_CHARS:
        return True
    if entry.shape is Shape.FENCE:
        return False
    if entry.shape is Shape.PARAGRAPH and (
        _TAG.search(entry.text) or _DEFINITION.match(entry.text)
    ):
        return True
    is_pointer = f"{PAGES}/" in entry.text and not is_lead_in(entry)
    return is_pointer or bool(imports(entry.text))
