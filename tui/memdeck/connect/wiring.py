"""`connect` and `disconnect`: memdeck's hooks and server in an agent's settings, and no more."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from memdeck.agents import registry
from memdeck.agents.patches import Places, SettingsPatch
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.connect import json_settings, toml_settings
from memdeck.present import changes
from memdeck.present.lines import Line
from memdeck.store import git
from memdeck.store.atomic import Replacement
from memdeck.store.document import split_lines
from memdeck.store.patch import splices
from memdeck.store.reading import escape, is_writable, read_bytes
from memdeck.text.encoding import UTF8, Codec, decode
from memdeck.text.refusals import cannot_read, leads_outside, read_only, writing


class Syntax(Protocol):
    EMPTY: str

    def containers(self, text: str, places: Places) -> list[list[str]]: ...

    def add(self, text: str, places: Places) -> str: ...

    def remove(self, text: str, places: Places, keep: list[list[str]]) -> str: ...


class SettingsEdit(NamedTuple):
    path: Path
    name: str
    before: str | None
    after: str | None
    codec: Codec
    theirs: list[list[str]] | None = None
    """Empty containers that were there before memdeck, which `disconnect` must leave."""
    shared: bool = False
    """Whether git would pass this file, with this machine's path in it, on to others."""

    @property
    def syntax(self) -> Syntax:
        return toml_settings if self.path.suffix == ".toml" else json_settings

    @property
    def text(self) -> str:
        return self.before if self.before and self.before.strip() else self.syntax.EMPTY


def connect(deck: Deck, name: str, *, user: bool) -> list[SettingsEdit]:
    def with_memdeck(edit: SettingsEdit, places: Places) -> SettingsEdit:
        syntax, text = edit.syntax, edit.text
        edit = edit._replace(after=syntax.add(text, places), shared=git.would_share(edit.path))
        if edit.before is None:
            return edit._replace(theirs=[])
        is_first = syntax.remove(text, places, []) == text
        return edit._replace(theirs=syntax.containers(text, places)) if is_first else edit

    patches = _patches(deck, name, user)
    for file in dict.fromkeys(patch.file for patch in patches):
        if rejection := deck.agent(name).rejection(file):
            raise MemdeckError(rejection)
    return _edits(deck, patches, with_memdeck, user=user)


def disconnect(deck: Deck, name: str, *, user: bool) -> list[SettingsEdit]:
    def without_memdeck(edit: SettingsEdit, places: Places) -> SettingsEdit:
        theirs = deck.their_containers(edit.path)
        if (after := edit.syntax.remove(edit.text, places, theirs)) == edit.text:
            return edit
        was_made_by_memdeck = after == edit.syntax.EMPTY and [] not in theirs
        return edit._replace(after=None if was_made_by_memdeck else after)

    others = (
        n for n in registry.with_hooks() if n != name and deck.agent(n).is_connected(user=user)
    )
    needed = {(p.file, p.place) for other in others for p in _patches(deck, other, user)}
    patches = [p for p in _patches(deck, name, user) if (p.file, p.place) not in needed]
    return _edits(deck, patches, without_memdeck, user=user)


def write(deck: Deck, edits: list[SettingsEdit]) -> None:
    """Every file is staged before any is replaced, so that a refusal leaves no half."""
    with ExitStack() as stack:
        staged = []
        for edit in edits:
            before, after = (
                None if text is None else edit.codec.encode(text)
                for text in (edit.before, edit.after)
            )
            staged.append(Replacement(edit.path, before, after))
            with writing(edit.name):
                staged[-1].stage()
                stack.callback(staged[-1].discard)
        deck.note_containers({edit.path: edit.theirs for edit in edits if edit.theirs is not None})
        for edit, replacement in zip(edits, staged, strict=True):
            with writing(edit.name):
                replacement.install()


def described(edit: SettingsEdit) -> Iterator[Line]:
    before, after = split_lines(edit.before or ""), split_lines(edit.after or "")
    yield [(edit.name, "strong")]
    yield from changes.hunks(list(splices(before, after)), before)
    if edit.shared:
        warning = _(
            "Warning: git would track {file}, which names a path on this machine.", file=edit.name
        )
        yield [(warning, "warn")]


def _patches(deck: Deck, name: str, user: bool) -> Sequence[SettingsPatch]:
    agent = deck.agent(name)
    if not (patches := agent.patches(agent.launcher, user=user)):
        raise MemdeckError(_("{agent} has no hooks to connect.", agent=agent.title))
    return patches


def _edits(
    deck: Deck,
    patches: Iterable[SettingsPatch],
    change: Callable[[SettingsEdit, Places], SettingsEdit],
    *,
    user: bool,
) -> list[SettingsEdit]:
    files: dict[Path, dict[tuple[str, ...], Any]] = {}
    for patch in patches:
        files.setdefault(patch.file, {})[patch.place] = patch.value
    edits = []
    for path, places in files.items():
        name = deck.name_of(path)
        if not user and escape(path, deck.project):
            raise leads_outside(name)
        before, codec = _read(path, name)
        try:
            edits.append(change(SettingsEdit(path, name, before, before, codec), places))
        except ValueError as error:
            raise _not_understood(name, error) from None
    return [edit for edit in edits if edit.after != edit.before]


def _not_understood(name: str, error: ValueError) -> MemdeckError:
    line, problem = getattr(error, "lineno", None), getattr(error, "msg", error)
    place = _("{file}, line {line}", file=name, line=line) if line else name
    return MemdeckError(
        _("{place}: {problem}. It was left as it is.", place=place, problem=problem)
    )


def _read(path: Path, name: str) -> tuple[str | None, Codec]:
    try:
        if not is_writable(path, path.stat()):
            raise read_only(name)
        return decode(read_bytes(path))
    except FileNotFoundError:
        return None, UTF8
    except (OSError, ValueError) as error:
        raise cannot_read(name, error) from None
