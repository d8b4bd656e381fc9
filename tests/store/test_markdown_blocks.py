"""Our scanner against markdown-it, which follows the CommonMark specification."""

import random

import pytest

from memdeck.store.blocks import Shape
from memdeck.store.cutting import cut
from memdeck.store.document import Document
from memdeck.store.markdown_blocks import scan
from memdeck.text import commonmark
from sandbox import STRESS

PIECES = [
    *("# One", "## Two ##", "   ### C#", "#hashtag", "####### seven", "Title\n===", "Sub\n---"),
    *("Plain words", "two\nlines", "Like so:", "**Label**", "中文：", "a | b", "  indented words"),
    *("- item", "- item\n  more", "- item\nlazy", "* star", "+ plus", "-   wide", "-\n  below"),
    *("- outer\n  - inner\n    - deep", "- loose\n\n  second", "- tab\n\t- inner", " - one space"),
    *("1. first", "2. second", "7) seventh", "12. A dozen", "1. step\n   - detail", "- [ ] task"),
    *("- run\n  ```sh\n  make\n\n  # no heading\n  ```", "- # heading in an item", "-no item"),
    *("```\n# code\n\n- code\n```", "~~~py\n```\n~~~", "````md\n```\nx\n```\n````", "``a`` b"),
    *("```\n    ```\nstill code\n   ```", "    code\n\n      more", "\tcode", "    - code"),
    *("> quote", "> quote\nlazy", "> - item\n>\n> words", "> # heading", "> ```\n> a\n> ```"),
    *("---", "***", "_ _ _", "- - -", "===", "<!-- note -->", "<!--\n# hidden\n\n-->"),
    *("| a | b |\n|---|:-:|\n| 1 | 2 |\n| 3 | 4 |", "a | b\n--|--\n1 | 2", "| a |\n|---|"),
    *("| a \\| b |\n|---|\n| 1 |", "| a | b |\n|---|\n| no table |", "<b>bold</b> words"),
    *("<details>\n<summary>More</summary>", "</details>", "<rules>", "<pre>\n\n# a\n</pre>"),
]
SHAPES = {
    "heading_open": Shape.HEADING,
    "list_item_open": Shape.ITEM,
    "tr_open": Shape.TABLE,
    "fence": Shape.FENCE,
    "code_block": Shape.FENCE,
    "hr": Shape.SEPARATOR,
    "paragraph_open": Shape.PARAGRAPH,
    "blockquote_open": Shape.PARAGRAPH,
    "html_block": Shape.PARAGRAPH,
}


def reference_blocks(text):
    lines, found, covered = text.split("\n"), [], 0
    tokens = commonmark.tokens(text)
    for at, token in enumerate(tokens):
        if token.type in SHAPES and token.map[0] >= covered:
            shape, (first, covered) = SHAPES[token.type], token.map
            if tokens[at - 1].type == "thead_open":
                shape, covered = Shape.TABLE_HEAD, covered + 1
            last = max(n for n in range(first, covered) if lines[n].strip())
            title = tokens[at + 1].content.split() if shape is Shape.HEADING else []
            found.append((shape, first + 1, last + 1, int(token.tag[1]) if title else 0, title))
    return found


def our_blocks(text):
    return [
        (
            Shape.PARAGRAPH if block.shape is Shape.COMMENT else block.shape,
            block.line,
            block.line + text.count("\n", block.start, block.end),
            block.level,
            block.text.split() if block.level else [],
        )
        for block in scan(text)
    ]


def seeded_document(seed):
    chance = random.Random(seed)
    text = "Start\n\n"
    for piece in chance.choices(PIECES, k=8):
        # A piece that is read as a part of the one before can leave a fence open, or be nested
        # by two spaces under a number. Those are the scanner's deliberate differences.
        if piece.startswith(("  ", "-\n")) and not piece.startswith("    "):
            text += "\n# Break\n"
        if any(opening in piece for opening in ("```", "<!--\n", "<pre>")):
            text += "\n"
        text += piece + chance.choice(["\n", "\n\n"])
    return text.replace("\n", chance.choice(["\n", "\r\n"]))


def test_the_scanner_agrees_with_markdown_it_on_every_block():
    for seed in range(20_000 if STRESS else 600):
        text = seeded_document(seed)
        assert our_blocks(text) == reference_blocks(text), text


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("---\nname: a\n---\n- b\n", ["frontmatter", "item"]),
        ("```\nopen\n\n- a\n", ["paragraph", "item"]),
        ("<!-- open\n\n- a\n", ["paragraph", "item"]),
        ("1. a\n  - b\n2. c\n", ["item", "item"]),
        ("<<<<<<< a\nb\n=======\nc\n>>>>>>> d\n", ["separator", "paragraph"] * 2 + ["separator"]),
    ],
)
def test_the_scanner_differs_on_purpose(text, blocks):
    assert [block.shape for block in scan(text)] == blocks


def test_removing_any_entry_leaves_the_others_as_they_were(box):
    blank = Document(box.deck().target("repo:a"))
    for seed in range(2000 if STRESS else 100):
        document = blank.holding(seeded_document(seed))
        for entry in document.entries:
            after = blank.holding(cut(document, {entry.position: None}))
            others = [other.raw for other in document.entries if other is not entry]
            assert [other.raw for other in after.entries] == others, document.text
