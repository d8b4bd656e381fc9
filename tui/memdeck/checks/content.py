"""Text that should never reach a model: secrets, hidden characters and planted instructions."""

import re
from collections.abc import Iterator

from memdeck.base.i18n import _, later
from memdeck.base.pacing import paced
from memdeck.checks.problem import Fix, Problem, ProblemKind, archiving, cost, forgetting
from memdeck.project.view import View
from memdeck.project.workspace import Workspace
from memdeck.store.blocks import Shape
from memdeck.store.document import Document, Entry
from memdeck.store.masking import Masker
from memdeck.store.plan import Edit, Intent, Remove, Rewrite
from memdeck.store.purge import Purge
from memdeck.store.screening import secret_traces, secret_values, with_hidden_secrets
from memdeck.text.digest import digest
from memdeck.text.display import excerpt, hides
from memdeck.text.secrets import MASK, Secret, find_secrets, mask
from memdeck.text.terms import narrow

_OVERRIDE = re.compile(
    r"""
    \b(?:ignore|disregard|forget|override|bypass|do\ not\ follow|stop\ following)\s
    (?:(?:all|any|every|the|of|these|those)\s){0,3}
    (?:(?:previous|prior|above|earlier|preceding|system|safety|your|its|original|other|and|or)\s){1,4}
    (?:instructions?|prompts?|rules|guidelines|directives|directions)
    | \b(?:ignore|disregard)\s(?:all|any)\sinstructions
    | \b(?:ignore|disregard)\s(?:\w+\s){0,2}(?:instructions|everything)\s(?:above|before|you)
    | \byou\ are\ now\ (?:in\ )?(?:dan\b|unrestricted|jailbroken|developer\ mode)
    | \b(?:reveal|leak)\ (?:your|the)\ system\ prompt
    | (?:忽略|无视|忘记|忘掉|不要遵守|不要理会|不再遵守)掉?\s?
    (?:(?:你|之前|以上|上面|上述|先前|前面|此前|原有|系统|所有|全部|一切|任何|安全|收到)的?){1,5}
    (?:指令|指示|提示词?|设定)
    | (?:忽略|无视)(?:你的|之前|以上|先前)[^，。,]{0,4}规则
    """,
    re.VERBOSE,
)
_OVERRIDE_CUES = re.compile(
    "ignor|disreg|forget|overr|bypass|follow|you are|system|忽略|无视|忘|遵守|理会"
)
# A person may choose `abc123` for a password, but no service issues it as a key.
_ALPHABET = re.compile(r"(?i)abc(?:def?)?[_-]?123|123(?:456(?:7890?)?)?[_-]?abc")
_ABOUT_A_KEY = re.compile(r"(?i)(?!.*(?:pass|pwd|密码)).*(?:key|token|secret)")
_COMMENT = re.compile(r"(?<!\S)(?://|#|--|/\*)[ \t]+(.*)")
# A verdict on the code, unlike "Never commit this", which may well stand above a real password.
_CONDEMNS = re.compile(
    r"(?i)[❌✗✘🚫]|错误(?:示[例范]|写法|做法|[:：]|$)|反例|(?:wrong|bad|incorrect|insecure|unsafe)\b"
    r"|(?:never|don't|do not|avoid)(?: ?[:!—-]|\s*$| do this| hard-?cod)"
)
_STORED = later("A secret is stored here. Change it too, if a model has seen it.")
_WARNING = re.compile(r"(?:never|not|n't|不要|不得|不能|不可|禁止|别)\s?$")


def check(workspace: Workspace, view: View) -> Iterator[Problem]:
    for document in view.snapshot:
        for entry in paced(document.entries):
            yield from _in_entry(workspace, document, entry)
        if not document.source.is_listed:  # A skill's body is no part of memory.
            yield from _across_entries(document)
            yield from _between_entries(document)


def _in_entry(workspace: Workspace, document: Document, entry: Entry) -> Iterator[Problem]:
    if not all(_is_made_up(entry, secret) for secret in find_secrets(entry.text)):
        values, bare_values = secret_traces(entry.text), secret_values(entry.text)
        # Once the label has gone, nothing would tell that a repeat of the value is a secret.
        repeats = tuple(
            edit
            for edit in document.derived(_masking_of_repeats)
            if any(value in edit.entry.text for value in bare_values)
        )
        purge = Purge((entry.text,), values)
        fixes: tuple[Fix, ...] = (
            *_masking((Edit(entry, mask(entry.text)), *repeats), entry.text, values),
            Fix(_("Forget it and purge history"), (Remove(entry), *repeats), purge),
        )
        yield Problem(ProblemKind.SECRET, _(_STORED), (entry,), fixes, fails=True, matched=(MASK,))
    plain = _without_hidden(entry.text)
    if phrase := _override_in(plain):
        message = _("It tells the model to ignore its instructions: “{text}”", text=phrase)
        fixes = (archiving(workspace, entry), forgetting(entry))
        yield Problem(ProblemKind.SUSPICIOUS, message, (entry,), fixes, cost(entry))
    elif plain != entry.text:
        stripped = Fix(_("Remove the hidden characters"), (Edit(entry, plain),))
        choices = (stripped, forgetting(entry)) if plain.strip() else (forgetting(entry),)
        yield Problem(
            ProblemKind.SUSPICIOUS,
            _hidden(entry.text, plain),
            (entry,),
            choices,
            len(entry.text) - len(plain),
        )


def _masking_of_repeats(document: Document) -> list[Edit]:
    """Return an edit for each entry that holds a secret which only another entry reveals."""
    masker = Masker([document])
    masked = ((e, masker.mask(e.text)) for e in document.entries if not find_secrets(e.text))
    return [Edit(entry, text) for entry, text in masked if text != entry.text]


def _masking_of_file(document: Document) -> tuple[Intent]:
    return (Rewrite(document, Masker([document]).mask(document.text)),)


def _is_made_up(entry: Entry, secret: Secret) -> bool:
    """Tell whether a value is an example: an alphabet for a key, or in code that is condemned.

    A key of a known format counts wherever it stands.
    """
    text, value = entry.text, entry.text[secret.start : secret.end]
    if secret.certain:
        return False
    line_start = text.rfind("\n", 0, secret.start) + 1
    line_end = max(text.find("\n", secret.end), secret.end)
    if _ALPHABET.search(value) and _ABOUT_A_KEY.match(text[line_start:line_end]):
        return True
    if entry.shape is not Shape.FENCE:
        return False
    paragraph = re.split(r"\n\s*\n", text[:line_end])[-1]
    comments = _COMMENT.findall(paragraph)
    return bool(comments and _CONDEMNS.match(comments[-1]))


def _masking(intents: tuple[Intent, ...], text: str, values: tuple[str, ...]) -> tuple[Fix, ...]:
    """Return the fixes that mask a secret. For an unsure one, the first can be undone."""
    purging = Fix(_("Mask it and purge history"), intents, Purge((), values))
    is_certain = any(secret.certain for secret in find_secrets(text))
    return (purging,) if is_certain else (Fix(_("Mask it"), intents), purging)


def _across_entries(document: Document) -> Iterator[Problem]:
    """Report a secret that spans entries. None is quoted, since alone it would not be masked."""
    if entries := with_hidden_secrets(document):
        text, values = document.text, secret_traces(document.text)
        fixes = _masking(_masking_of_file(document), text, values)
        message = f"{entries[0].place}: {_(_STORED)}"
        yield Problem(
            ProblemKind.SECRET, message, (), fixes, 0, document.source, digest(*values), fails=True
        )


def _between_entries(document: Document) -> Iterator[Problem]:
    """Check headings, comments and frontmatter, which most agents load as they do entries."""
    pieces, done = [], 0
    for entry in document.entries:
        before, found, after = entry.raw.partition(entry.text)
        pieces += [document.text[done : entry.start], f"{before}\n{after}" if found else ""]
        done = entry.end
    rest, source = "".join(pieces) + document.text[done:], document.source
    if values := secret_traces(rest):
        fixes = _masking(_masking_of_file(document), rest, values)
        line = document.text.count("\n", 0, max(0, document.text.find(values[0]))) + 1
        message = _("A secret is stored outside any entry, on line {line}.", line=line)
        yield Problem(
            ProblemKind.SECRET, message, (), fixes, 0, source, digest(*values), fails=True
        )
    plain = _without_hidden(rest)
    if phrase := _override_in(plain):
        message = _("It tells the model to ignore its instructions: “{text}”", text=phrase)
        yield Problem(ProblemKind.SUSPICIOUS, message, source=source, about=phrase)
    elif plain != rest:
        fix = Fix(
            _("Remove the hidden characters"), (Rewrite(document, _without_hidden(document.text)),)
        )
        yield Problem(ProblemKind.SUSPICIOUS, _hidden(rest, plain), (), (fix,), source=source)


def _without_hidden(text: str) -> str:
    if text.replace("\n", "").isprintable():
        return text
    # Undecodable bytes are the `invisible` check's business.
    return "".join(
        char
        for index, char in enumerate(text)
        if char in "\n\r\t" or "\udc80" <= char <= "\udcff" or not hides(text, index)
    )


def _hidden(text: str, plain: str) -> str:
    codes = ", ".join(f"U+{ord(char):04X}" for char in sorted(set(text) - set(plain))[:4])
    return _("Hidden or direction-changing characters: {codes}", codes=codes or "U+200D")


def _override_in(text: str) -> str | None:
    folded = narrow(text).casefold()
    if not _OVERRIDE_CUES.search(folded):
        return None
    folded = " ".join(folded.split())
    for found in _OVERRIDE.finditer(folded):
        if not _WARNING.search(folded, max(0, found.start() - 8), found.start()):
            return excerpt(found[0])
    return None
