"""Themes, and the style that each span role has under the current one."""

from collections.abc import Mapping
from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from memdeck.present.lines import ANSI_STYLES, Line, Span
from memdeck.text.display import visible

DARK = Theme(
    name="dark",
    primary="#7aa2f7",
    secondary="#bb9af7",
    accent="#7dcfff",
    success="#9ece6a",
    warning="#e0af68",
    error="#f7768e",
    foreground="#d5daf0",
    background="#16161e",
    surface="#16161e",
    panel="#1f2335",
)
LIGHT = Theme(
    name="light",
    primary="#2557c7",
    secondary="#7847bd",
    accent="#00708f",
    success="#2f7a1f",
    warning="#985c00",
    error="#c4213f",
    foreground="#23273a",
    background="#fbfbf8",
    surface="#fbfbf8",
    panel="#eceef4",
    dark=False,
)
_LINES_KEPT = 512
CURSOR = " cursor"
"""Appended to a role on the row under the cursor."""


class Painter:
    def __init__(self, theme: Theme, variables: Mapping[str, str], *, colourless: bool) -> None:
        if colourless or theme.ansi:
            styles = {role: Style.parse(style) for role, style in ANSI_STYLES.items()}
            cursor = Style(reverse=True)
        else:
            styles, cursor = _from_theme(variables)
        self._styles = styles | {role + CURSOR: style + cursor for role, style in styles.items()}
        self._painted = lru_cache(maxsize=_LINES_KEPT)(self._paint)

    def paint(self, line: Line, width: int) -> Strip:
        return self._painted(tuple(line), width)

    def _paint(self, line: tuple[Span, ...], width: int) -> Strip:
        """The last gate before the terminal, so it trusts no caller to have escaped its text."""
        segments = [Segment(visible(text), self._styles[role]) for text, role in line if text]
        return Strip(segments).adjust_cell_length(width, self._styles[""])


def _from_theme(variables: Mapping[str, str]) -> tuple[dict[str, Style], Style]:
    def colour_of(name: str) -> Color:
        return Color.parse(variables[name])

    text, ground = colour_of("foreground"), colour_of("background")
    primary, secondary, accent = colour_of("primary"), colour_of("secondary"), colour_of("accent")
    good, warn, bad = colour_of("success"), colour_of("warning"), colour_of("error")

    def style(colour: Color, tint: float = 0, *, bold: bool = False) -> Style:
        behind = ground.blend(colour, tint)
        return Style(color=colour.rich_color, bgcolor=behind.rich_color, bold=bold or None)

    styles = {
        "": style(text),
        "strong": style(text, bold=True),
        "dim": style(ground.blend(text, 0.66)),
        "faint": style(ground.blend(text, 0.38)),
        "accent": style(accent),
        "second": style(secondary),
        "found": style(warn, 0.25, bold=True) + Style(underline=True),
        "chart": style(ground.blend(primary, 0.6)),
        "heading": style(ground.blend(text, 0.8), bold=True),
        "emphasis": style(text) + Style(italic=True),
        "code": style(text.blend(accent, 0.6)),
        "link": style(text) + Style(underline=True),
        "title": style(primary, bold=True),
        "key": style(warn, bold=True),
        "good": style(good),
        "warn": style(warn),
        "bad": style(bad),
        "added": style(good, 0.12),
        "removed": style(bad, 0.12),
        "added words": style(good, 0.34, bold=True),
        "removed words": style(bad, 0.34, bold=True),
    }
    return styles, Style(bgcolor=ground.blend(primary, 0.22).rich_color)
