"""`connect` and `disconnect`: memdeck's hooks and server in an agent's settings, and no more."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from memdeck.agents import registry
from memdeck.agents.patches import SettingsPatch, find_entries, is_ours
from memdeck.api.deck import Deck
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.connect import merging
from memdeck.present import diffs
from memdeck.present.lines import Line
from memdeck.store import git
from memdeck.store.atomic import Replacement
from memdeck.store.blocks import split_lines
from memdeck.store.reading import escape, is_writable, read_bytes
from memdeck.store.splices import find_splices
from memdeck.text import json_settings, toml_settings
from memdeck.text.encoding import UTF8, Codec, decode
from memdeck.text.refusals import cannot_read, leads_outside, read_only, writing
from memdeck.text.settings_syntax import Syntax


class SettingsEdit(NamedTuple):
    path: Path
    name: str
    before: str | None
    after: str | None
    codec: Codec
    keys_before_connect: list[list[str]] | None = None
    """The key paths that `disconnect` must leave. `None` keeps what is on record."""
    shared: bool = False
    """Whether git would pass this file, with this machine's path in it, on to others."""

    @property
    def syntax(self) -> Syntax:
        return toml_settings if self.path.suffix == ".toml" else json_settings

    @property
    def text(self) -> str:
        """The text to edit, in which a missing or blank file has empty settings."""
        return self.before if self.before and self.before.strip() else self.syntax.EMPTY


def connect(deck: Deck, name: str, *, user: bool) -> list[SettingsEdit]:
    """Return the edits that connect an agent, or that bring its connection up to date."""
    edits = []
    for path, patches in _by_file(_patches(deck, name, user)).items():
        if rejection := deck.agents.get(name).rejection(path):
            raise MemdeckError(rejection)
        edit = _open(deck, path, user)
        with _naming_errors(edit.name):
            after = merging.add(edit.syntax, edit.text, patches)
            keys = _keys_before_connect(edit, patches)
        if after != edit.before:
            shared = git.would_share(path)
            edits.append(edit._replace(after=after, keys_before_connect=keys, shared=shared))
    return edits


def disconnect(deck: Deck, name: str, *, user: bool) -> list[SettingsEdit]:
    """Return the edits that remove what `connect` added, unless another agent still needs it."""
    needed = {
        (patch.file, patch.place)
        for other in registry.with_hooks()
        if other != name and deck.agents.get(other).is_connected(user=user)
        for patch in _patches(deck, other, user)
    }
    unneeded = [p for p in _patches(deck, name, user) if (p.file, p.place) not in needed]
    edits = []
    for path, patches in _by_file(unneeded).items():
        edit = _open(deck, path, user)
        keep = deck.setup.settings_keys_before_connect(path)
        with _naming_errors(edit.name):
            after = merging.remove(edit.syntax, edit.text, patches, keep)
        if after != edit.text:
            # The empty path stands for the file itself.
            was_made_by_memdeck = after == edit.syntax.EMPTY and [] not in keep
            edits.append(edit._replace(after=None if was_made_by_memdeck else after))
    return edits


def wrapper_notices(deck: Deck, name: str, *, user: bool) -> Iterator[Line]:
    """Yield a notice for each file in which a command of the person's own runs memdeck."""
    for path, patches in _by_file(_patches(deck, name, user)).items():
        try:
            edit = _open(deck, path, user)
            settings = edit.syntax.read(edit.text)
        except (MemdeckError, ValueError):
            continue  # `connect` and `disconnect` report this for the files that they need.
        entries = [entry for patch in patches for entry in find_entries(patch, settings).values()]
        if not all(map(is_ours, entries)):
            notice = _(
                "{file} runs memdeck through a command of your own, which stays as it is.",
                file=edit.name,
            )
            yield [(notice, "warn")]


def write(deck: Deck, edits: list[SettingsEdit]) -> None:
    """Write the edits. All are staged first, so that a refusal changes no file."""
    with ExitStack() as stack:
        staged = []
        for edit in edits:
            before = None if edit.before is None else edit.codec.encode(edit.before)
            after = None if edit.after is None else edit.codec.encode(edit.after)
            replacement = Replacement(edit.path, before, after)
            with writing(edit.name):
                replacement.stage()
            stack.callback(replacement.discard)
            staged.append(replacement)
        deck.setup.save_settings_keys_before_connect(
            {
                edit.path: edit.keys_before_connect
                for edit in edits
                if edit.keys_before_connect is not None
            }
        )
        for edit, replacement in zip(edits, staged, strict=True):
            with writing(edit.name):
                replacement.install()


def described(edit: SettingsEdit) -> Iterator[Line]:
    """Yield an edit's diff, and a warning if git would share the file."""
    before, after = split_lines(edit.before or ""), split_lines(edit.after or "")
    yield [(edit.name, "strong")]
    yield from diffs.hunks(list(find_splices(before, after)), before)
    if edit.shared:
        warning = _(
            "Warning: git would track {file}, which names a path on this machine.", file=edit.name
        )
        yield [(warning, "warn")]


def _patches(deck: Deck, name: str, user: bool) -> Sequence[SettingsPatch]:
    agent = deck.agents.get(name)
    if not (patches := agent.patches(agent.launcher, user=user)):
        raise MemdeckError(_("{agent} has no hooks to connect.", agent=agent.title))
    return patches


def _by_file(patches: Sequence[SettingsPatch]) -> dict[Path, list[SettingsPatch]]:
    files: dict[Path, list[SettingsPatch]] = {}
    for patch in patches:
        files.setdefault(patch.file, []).append(patch)
    return files


def _keys_before_connect(
    edit: SettingsEdit, patches: Sequence[SettingsPatch]
) -> list[list[str]] | None:
    """Return the key paths that the file has, or `None` if an earlier `connect` has noted them."""
    if edit.before is None:
        return []
    if merging.remove(edit.syntax, edit.text, patches, []) != edit.text:
        return None
    return merging.existing_keys(edit.syntax, edit.text, patches)


def _open(deck: Deck, path: Path, user: bool) -> SettingsEdit:
    """Read a settings file into an edit that changes nothing yet."""
    name = deck.files.name_of(path)
    if not user and escape(path, deck.project):
        raise leads_outside(name)
    try:
        if not is_writable(path, path.stat()):
            raise read_only(name)
        text, codec = decode(read_bytes(path))
    except FileNotFoundError:
        return SettingsEdit(path, name, None, None, UTF8)
    except (OSError, ValueError) as error:
        raise cannot_read(name, error) from None
    return SettingsEdit(path, name, text, text, codec)


@contextmanager
def _naming_errors(name: str) -> Iterator[None]:
    """Turn an error about some settings into a message that names their file and line."""
    try:
        yield
    except ValueError as error:
        line, problem = getattr(error, "lineno", None), getattr(error, "msg", error)
        place = _("{file}, line {line}", file=name, line=line) if line else name
        raise MemdeckError(
            _("{place}: {problem}. It was left as it is.", place=place, problem=problem)
        ) from None
