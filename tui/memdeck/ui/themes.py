"""The themes as Textual knows them, and painting a line in the current one."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from memdeck.present.lines import Line, Span
from memdeck.ui.colours import DEFAULT_THEME, THEMES, Colours, RoleStyles

_LINES_KEPT = 512


def own_themes() -> list[Theme]:
    colours: Mapping[str, Mapping[str, Any]] = THEMES
    return [Theme(name, dark=name == "dark", **colours[name]) for name in colours]


class Painter:
    def __init__(self, theme: Theme, *, colourless: bool) -> None:
        self._styles = RoleStyles(None if colourless or theme.ansi else _colours_of(theme))
        self._painted = lru_cache(maxsize=_LINES_KEPT)(self._paint)

    def paint(self, line: Line, width: int) -> Strip:
        return self._painted(tuple(line), width)

    def _paint(self, line: tuple[Span, ...], width: int) -> Strip:
        return Strip(self._styles.segments(line)).adjust_cell_length(width, self._styles.plain)


def _colours_of(theme: Theme) -> Colours:
    if theme.name in THEMES:
        return THEMES[theme.name]
    variables = theme.to_color_system().generate()  # A theme may leave some of them out.
    return {name: Color.parse(variables[name]).hex6 for name in THEMES[DEFAULT_THEME]}
