"""Bring the Chinese catalogue in step with the source, and compile it: `make translations`."""

from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

SOURCE = Path(__file__).parent.parent / "tui/memdeck"
PO = SOURCE / "locale/zh_CN/LC_MESSAGES/memdeck.po"
KEYWORDS = {"_": None, "later": None, "ngettext": (1, 2)}


def marked() -> list[str | tuple[str, str]]:
    return list(dict.fromkeys(found[2] for found in extract_from_dir(SOURCE, keywords=KEYWORDS)))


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
