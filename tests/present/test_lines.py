import pytest

from memdeck.present.lines import plain, wrap
from memdeck.present.markdown import inline


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Run it with `pnpm`, then wait", ["Run it with", "pnpm, then wait"]),
        ("It is inline (`.note`) now", ["It is inline", "(.note) now"]),
        ("测试一律使用 `vit`，然后提交", ["测试一律使用", "vit，然后提交"]),
        ("只剩八个字  F\u00a0腾出空间", ["只剩八个字", "F\u00a0腾出空间"]),
        ('It read *"CSV only"*', ['It read "CSV', 'only"']),
    ],
)
def test_punctuation_stays_with_its_word_whatever_their_styles(text, rows):
    assert [plain(row) for row in wrap(inline(text), 16)] == rows


def test_a_style_continues_on_the_next_row():
    rows = wrap([("- ", "dim"), ("one two", "code"), ("\nthree", "")], 7, 2)
    assert list(rows) == [
        [("- ", "dim"), ("one", "code")],
        [("  ", ""), ("two", "code")],
        [("  ", ""), ("three", "")],
    ]
