"""Bring the Chinese catalogue in step with the source, and compile it: `make translations`."""

import ast
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

SOURCE = Path(__file__).parent.parent / "tui/memdeck"
PO = SOURCE / "base/locale/zh_CN/LC_MESSAGES/memdeck.po"
# How many of each function's first arguments are messages.
MARKERS = {"_": 1, "later": 1, "ngettext": 2, "later_plural": 2}


def marked() -> list[str | tuple[str, ...]]:
    """Read from the syntax tree, since Babel's own scanner misses calls inside f-strings."""
    found = []
    for file in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            match node:
                case ast.Call(ast.Name(name), [ast.Constant(), *_]) if name in MARKERS:
                    texts = tuple(argument.value for argument in node.args[: MARKERS[name]])
                    found.append(texts if len(texts) > 1 else texts[0])
    return list(dict.fromkeys(found))


def load() -> Catalog:
    with PO.open("rb") as file:
        return read_po(file)


def compiled(catalog: Catalog) -> bytes:
    write_mo(buffer := BytesIO(), catalog)
    return buffer.getvalue()


def main() -> None:
    catalog, template = load(), Catalog()
    for message in marked():
        template.add(message)
    catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
    with PO.open("wb") as file:
        write_po(file, catalog, width=100, ignore_obsolete=True)
    PO.with_suffix(".mo").write_bytes(compiled(catalog))
    for message in catalog:
        if message.id and not (message.string[0] if message.pluralizable else message.string):
            print("untranslated:", message.id)


if __name__ == "__main__":
    main()
