"""Rewriting one entry of free Markdown, with the markers and spacing that it had."""

from difflib import SequenceMatcher

from memdeck.store.blocks import Shape
from memdeck.store.document import Entry
from memdeck.store.markdown_blocks import CODE_INDENT, ITEM, dedent, indent_of


def unindented(entry: Entry) -> str:
    """Return an entry as it is written, at the margin, so that no item above can take it in."""
    lines = entry.raw.replace("\r\n", "\n").split("\n")
    margin = indent_of(lines[0])
    return "\n".join(lines if margin >= CODE_INDENT else (dedent(line, margin) for line in lines))


def edited(entry: Entry, text: str, newline: str) -> str:
    """Write new text in an entry's place. Each line keeps the marker and spacing that it had."""
    written, old, new = entry.raw.split("\n"), entry.text.split("\n"), text.split("\n")
    # An item may start on the line below its marker.
    lines = written[: len(written) - len(old)]
    written = written[len(lines) :]
    margins = [raw.rstrip().removesuffix(line) for raw, line in zip(written, old, strict=True)]
    indent, return_char = _indent_of_new_lines(entry), newline.removesuffix("\n")
    origins = {0: 0}  # For each new line, the old one that it repeats or rewords.
    for _tag, start, stop, new_start, new_stop in SequenceMatcher(
        None, old[1:], new[1:]
    ).get_opcodes():
        pairs = zip(range(new_start + 1, new_stop + 1), range(start + 1, stop + 1), strict=False)
        origins.update(pairs)
    for number, line in enumerate(new):
        origin = origins.get(number)
        if origin is not None and bool(line) == bool(old[origin]):
            ending = written[origin][len(written[origin].rstrip()) :]
            is_last = origin == len(old) - 1
            lines.append(margins[origin] + line + ending + (return_char if is_last else ""))
        else:
            lines.append((indent + line if line else "") + return_char)
    return "\n".join(lines).removesuffix("\r")


def _indent_of_new_lines(entry: Entry) -> str:
    if entry.shape is Shape.ITEM and (marker := ITEM.match(entry.raw.partition("\n")[0].rstrip())):
        return " " * max(2, len(marker[0].expandtabs(4)))
    if indent_of(entry.raw) >= CODE_INDENT:
        return "\t" if entry.raw.startswith("\t") else " " * CODE_INDENT
    return ""
