"""Turns a model's finding into a correction, if every piece of its evidence holds."""

import re
from collections.abc import Mapping, Sequence

from memdeck.checks.wrong.tracked import RefusedError, TrackedFiles, from_project, is_prose
from memdeck.model.answers import is_fit_to_keep
from memdeck.project.workspace import Workspace
from memdeck.review.corrections import (
    WRONG_ENTRIES,
    Correction,
    Proof,
    ProofKind,
    WrongEntry,
    either_holds,
    whole_words,
)
from memdeck.store.document import Entry
from memdeck.text.display import excerpt, visible
from memdeck.text.secrets import MASK, mask

_MOST_FINDINGS = 100
_MOST_PROOFS = 6
_QUOTE_CHARS = range(3, 601)
_WHY_CHARS = 400
_MOST_ADDED_CHARS = 1000


class Verifier:
    """Verifies a model's findings about some entries, and stores each one that holds at once."""

    def __init__(self, workspace: Workspace, files: TrackedFiles, entries: Sequence[Entry]) -> None:
        self._state = workspace.state
        self._files = files
        self._entries = {entry.id: entry for entry in entries}
        self._kept: dict[Entry, list[Correction]] = {}

    def resume(self) -> None:
        """Go on from the stored findings, which a new one about their entry would else replace."""
        for name, wrong in self._state.all(WRONG_ENTRIES).items():
            if entry := self._entries.get(name):
                self._kept[entry] = list(wrong.corrections)

    def add(self, findings: Sequence[object]) -> list[str]:
        """Keep the findings that hold, and return a sentence for each of the others."""
        dropped = ["Dropped: too many findings at once." for _extra in findings[_MOST_FINDINGS:]]
        for finding in findings[:_MOST_FINDINGS]:
            try:
                self._keep(*_verified(self._files, self._entries, finding))
            except RefusedError as refusal:
                fields = finding if isinstance(finding, dict) else {}
                name = excerpt(f"[{fields.get('id')}] {fields.get('old')}")
                dropped.append(visible(f"Dropped: {name}: {refusal}."))
        return dropped

    def _keep(self, entry: Entry, new: Correction) -> None:
        # A second finding about the same words revises the first.
        earlier = self._kept.get(entry, [])
        others = [each for each in earlier if not either_holds(each.old, new.old)]
        self._kept[entry] = [*others, new]
        self._state.put(WRONG_ENTRIES, {entry.id: WrongEntry(entry.text, (*others, new))})

    def kept_lines(self) -> list[str]:
        """Return a line for each finding that was kept, to tell the model."""
        return [
            f"Kept: [{entry.id}] {excerpt(correction.old)}"
            for entry, corrections in self._kept.items()
            for correction in corrections
        ]

    def withdraw_others(self) -> None:
        """Delete what an earlier run found in the entries that have now passed."""
        passed = [name for name, entry in self._entries.items() if entry not in self._kept]
        self._state.delete(WRONG_ENTRIES, passed)


def _verified(
    files: TrackedFiles, entries: Mapping[str, Entry], finding: object
) -> tuple[Entry, Correction]:
    """Return the entry that a finding is about and its correction, or raise `RefusedError`."""
    fields = finding if isinstance(finding, dict) else {}
    if not (entry := entries.get(str(fields.get("id")).strip("[]"))):
        raise RefusedError("no entry has this id")
    old, new, why = (fields.get(name) or "" for name in ("old", "new", "why"))
    if not (isinstance(old, str) and old.strip() and whole_words(old).search(entry.text)):
        raise RefusedError("`old` must be whole words, copied exactly from the entry")
    if not (isinstance(why, str) and why.strip()):
        raise RefusedError("`why` must say what is wrong")
    evidence = fields.get("evidence")
    if not (isinstance(evidence, list) and 0 < len(evidence) <= _MOST_PROOFS):
        raise RefusedError(f"give 1 to {_MOST_PROOFS} pieces of evidence")
    replacement = None if fields.get("forget") is True else _replacement(old, new)
    proofs = tuple(_proof(files, entry, piece) for piece in evidence)
    # A chat's own model reads the code unmasked, and may quote a secret.
    reason = visible(excerpt(mask(why), _WHY_CHARS))
    return entry, Correction(old, replacement, reason, proofs)


def _replacement(old: str, new: object) -> str:
    if not isinstance(new, str) or new == old or len(new) > len(old) + _MOST_ADDED_CHARS:
        raise RefusedError("`new` must differ from `old`, and be not much longer")
    if new.strip() and not is_fit_to_keep(new.replace("\t", " ")):
        raise RefusedError("`new` must be plain words, with no secret or hidden text")
    return new


def _proof(files: TrackedFiles, entry: Entry, piece: object) -> Proof:
    fields = piece if isinstance(piece, dict) else {}
    path, text = from_project(str(fields.get("path") or "")), str(fields.get("text") or "")
    number = fields.get("number") or 0
    if fields.get("kind") not in list(ProofKind) or not isinstance(number, int):
        raise RefusedError("evidence needs a known `kind`, and a whole `number`")
    claim = Proof(ProofKind(fields["kind"]), path, text, number)
    match claim.kind:
        case ProofKind.QUOTE:
            return _quotation(files, claim)
        case ProofKind.NO_TEXT:
            return _absent_text(files, entry, claim)
        case ProofKind.NO_FILE:
            return _absent_file(files, entry, claim)
        case ProofKind.LINES:
            return _count(claim._replace(text=""), files.line_count(path))
        case ProofKind.FILES:
            return _count(claim._replace(text=""), len(files.under(path)))
        case ProofKind.MATCHES:
            return _count(claim, len(files.search(text, path)))


def _quotation(files: TrackedFiles, claim: Proof) -> Proof:
    """Find a quotation in its file, and correct its line number if need be."""
    # Of a line that was shown masked or cut, only the longest plain part can be compared.
    quote = " ".join(max(re.split(f"{MASK}|…", claim.text), key=len).split())
    if len(quote) not in _QUOTE_CHARS:
        raise RefusedError("a quotation has 3 to 600 characters")
    if not (line := files.find(claim.path, quote, claim.number)):
        raise RefusedError(f"{claim.path} does not have “{excerpt(quote)}”")
    return claim._replace(text=quote, number=line)


def _absent_text(files: TrackedFiles, entry: Entry, claim: Proof) -> Proof:
    if claim.text.casefold() not in entry.text.casefold():
        raise RefusedError("`no_text` proves something only for words of the entry")
    # `load` is gone though `load_all` is there, but a prefix such as `APP_` is no whole word.
    is_name = claim.text.isidentifier() and not claim.text.endswith("_")
    holding = files.holding(claim.text, claim.path, as_word=is_name)
    # Prose, such as a change log, goes on naming what the code has lost.
    if code := [path for path in holding if path == claim.path or not is_prose(path)]:
        raise RefusedError(f"“{excerpt(claim.text)}” may be in {code[0]}")
    return claim._replace(number=0)


def _absent_file(files: TrackedFiles, entry: Entry, claim: Proof) -> Proof:
    if claim.path.rpartition("/")[2] not in entry.text:
        raise RefusedError("`no_file` proves something only for a path that the entry names")
    # People name a file from the folder that they are in.
    if namesake := next((path for path in files.paths if f"/{claim.path}/" in f"/{path}/"), None):
        raise RefusedError(f"{namesake} exists; if {claim.path} has moved, prove where it is now")
    if not files.lacks(claim.path):
        raise RefusedError(f"{claim.path} may exist outside git")
    return claim._replace(text="", number=0)


def _count(claim: Proof, actual: int) -> Proof:
    if not actual:
        raise RefusedError("nothing is there to count; use `no_text` or `no_file`")
    if claim.number != actual:
        raise RefusedError(f"the count of {claim.kind} in {claim.path or '.'} is {actual}")
    return claim
