"""memdeck's own two themes, and the style that each role of a span has in a theme."""

from collections.abc import Iterable, Mapping

from rich.color import Color, blend_rgb, parse_rgb_hex
from rich.color_triplet import ColorTriplet
from rich.segment import Segment
from rich.style import Style

from memdeck.present.lines import ANSI_STYLES, Span
from memdeck.text.display import visible

Colours = Mapping[str, str]
"""A theme's colours as `#rrggbb`, under the names that Textual gives them."""

DEFAULT_THEME = "dark"
THEMES: Mapping[str, Colours] = {
    "dark": {
        "primary": "#7aa2f7",
        "secondary": "#bb9af7",
        "accent": "#7dcfff",
        "success": "#9ece6a",
        "warning": "#e0af68",
        "error": "#f7768e",
        "foreground": "#d5daf0",
        "background": "#16161e",
        "surface": "#16161e",
        "panel": "#1f2335",
    },
    "light": {
        "primary": "#2557c7",
        "secondary": "#7847bd",
        "accent": "#00708f",
        "success": "#2f7a1f",
        "warning": "#985c00",
        "error": "#c4213f",
        "foreground": "#23273a",
        "background": "#fbfbf8",
        "surface": "#fbfbf8",
        "panel": "#eceef4",
    },
}
CURSOR = " cursor"
"""Appended to a role on the row under the cursor."""


class RoleStyles:
    def __init__(self, colours: Colours | None) -> None:
        """Without `colours`, the styles use the terminal's own."""
        if colours is None:
            styles = {role: Style.parse(style) for role, style in ANSI_STYLES.items()}
            cursor = Style(reverse=True)
        else:
            styles, cursor = _from_colours(colours)
        self._styles = styles | {role + CURSOR: style + cursor for role, style in styles.items()}
        self.plain = styles[""]

    def segments(self, line: Iterable[Span]) -> list[Segment]:
        """Style a line. This is the last gate before the terminal, so it trusts no caller."""
        return [Segment(visible(text), self._styles[role]) for text, role in line if text]


def _from_colours(colours: Colours) -> tuple[dict[str, Style], Style]:
    def colour_of(name: str) -> ColorTriplet:
        return parse_rgb_hex(colours[name].removeprefix("#"))

    text, ground = colour_of("foreground"), colour_of("background")
    primary, secondary, accent = colour_of("primary"), colour_of("secondary"), colour_of("accent")
    good, warn, bad = colour_of("success"), colour_of("warning"), colour_of("error")

    def style(colour: ColorTriplet, tint: float = 0, *, bold: bool = False) -> Style:
        behind = Color.from_triplet(blend_rgb(ground, colour, tint))
        return Style(color=Color.from_triplet(colour), bgcolor=behind, bold=bold or None)

    styles = {
        "": style(text),
        "strong": style(text, bold=True),
        "dim": style(blend_rgb(ground, text, 0.66)),
        "faint": style(blend_rgb(ground, text, 0.38)),
        "accent": style(accent),
        "second": style(secondary),
        "found": style(warn, 0.25, bold=True) + Style(underline=True),
        "chart": style(blend_rgb(ground, primary, 0.6)),
        "heading": style(blend_rgb(ground, text, 0.8), bold=True),
        "emphasis": style(text) + Style(italic=True),
        "code": style(blend_rgb(text, accent, 0.6)),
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
    return styles, Style(bgcolor=Color.from_triplet(blend_rgb(ground, primary, 0.22)))
