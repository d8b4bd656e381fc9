"""The settings by which an agent keeps a skill, a command or a subagent out of its chats."""

from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from memdeck.agents.settings import Table, parse_settings, value_at
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.store.blocks import Block
from memdeck.store.document import Document, Entry, Format, Source
from memdeck.text.settings_syntax import Syntax


class Switch(NamedTuple):
    """One value in a settings file, which switches something off."""

    file: Source
    keys: tuple[str, ...]
    off: Any
    in_list: bool = False
    """Whether `off` is an item of the list under `keys`, and not the value there."""
    on: Any = None
    """The value that switches it on, if taking `off` away does not."""

    def is_off(self, settings: Table) -> bool:
        value = value_at(settings, *self.keys)
        if self.in_list:
            return isinstance(value, list) and self.off in value
        return bool(value == self.off)

    def turned(self, text: str, *, on: bool) -> str:
        """Return the settings' text with this switch set. A bad file raises `ValueError`."""
        from memdeck.text import json_settings, toml_settings  # The first frame only reads.

        syntax: Syntax = json_settings
        if self.file.path.suffix == ".toml":
            syntax = toml_settings
        text = text if text.strip() else syntax.EMPTY
        settings = syntax.read(text)
        if self.is_off(settings) != on:
            return text  # One switch can serve several skills, as a plugin's does.
        found = value_at(settings, *self.keys)
        if on and self.on is None:
            if not self.in_list:
                return syntax.delete(text, self.keys, [])
            for index in reversed([at for at, item in enumerate(found) if item == self.off]):
                text = syntax.delete(text, (*self.keys, index), [])
            return text
        if self.in_list and found is not None:
            if not isinstance(found, list):
                raise ValueError(_("{key} is not a list", key=".".join(self.keys)))
            return syntax.put(text, (*self.keys, len(found)), self.off)
        keys, value = self.keys, self.on if on else self.off
        if self.in_list:
            value = [value]
        while len(keys) > 1 and value_at(settings, *keys[:-1]) is None:
            keys, value = keys[:-1], {keys[-1]: value}
        if not isinstance(value_at(settings, *keys[:-1]), dict):
            raise ValueError(_("{key} is not a table", key=".".join(keys[:-1])))
        return syntax.put(text, keys, value)


class _Settings(Format):
    """A settings file has no entries, so a plan can only rewrite it whole."""

    def scan(self, text: str) -> Iterator[Block]:
        return iter(())

    def is_readable(self, document: Document) -> bool:
        try:
            parse_settings(document.text, document.source.path.suffix)
        except ValueError:
            return False
        return True

    def compose(self, document: Document, text: str, like: Entry | None) -> NoReturn:
        path = document.source.name
        raise MemdeckError(_("{path} is not a memory file of this project.", path=path))


SETTINGS = _Settings()
