"""Translation. Text stays English until a front end chooses a language.

Hooks, the MCP server and `--json` never choose one, so programs always read English.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gettext import NullTranslations

DOMAIN = "memdeck"
LOCALES = Path(__file__).parent / "locale"

_catalog: "NullTranslations | None" = None


def use_language(language: str) -> None:
    """Choose `en`, `zh-CN`, or `auto` for the locale's."""
    global _catalog
    chosen = _locale() if language == "auto" else language
    if chosen.lower().startswith(("zh", "chinese")):
        import gettext

        _catalog = gettext.translation(DOMAIN, LOCALES, ["zh_CN"], fallback=True)
        gettext.bindtextdomain(DOMAIN, LOCALES)
        gettext.textdomain(DOMAIN)  # For click.
    else:
        _catalog = None


def _locale() -> str:
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(name):
            return value
    import locale

    return locale.getlocale()[0] or "en"


def _(message: str, /, **values: object) -> str:
    translated = _catalog.gettext(message) if _catalog else message
    return translated.format(**values) if values else translated


def ngettext(singular: str, plural: str, n: int, /, **values: object) -> str:
    english = singular if n == 1 else plural
    translated = _catalog.ngettext(singular, plural, n) if _catalog else english
    return translated.format(n=f"{n:,}", **values)


def later(message: str) -> str:
    """Mark a constant for the catalogue; `_` translates it where it is shown."""
    return message


def later_plural(singular: str, plural: str) -> tuple[str, str]:
    """Mark a message with two forms, which a library translates for itself."""
    return singular, plural


def sentences(*texts: str) -> str:
    """Join sentences with spaces. Chinese punctuation has its own room, so none follows that."""
    joined = ""
    for text in filter(None, texts):
        joined += text if not joined or joined.endswith(("。", "！", "？", "：")) else f" {text}"
    return joined
