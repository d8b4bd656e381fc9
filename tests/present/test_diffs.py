from memdeck.present.diffs import hunks
from memdeck.present.lines import plain
from memdeck.store.splices import find_splices
from sandbox import secret


def drawn(old, new):
    old, new = old.splitlines(keepends=True), new.splitlines(keepends=True)
    return list(hunks(list(find_splices(old, new)), old))


def marked(lines):
    return [text.strip() for line in lines for text, role in line if text and "words" in role]


def test_only_the_words_that_changed_are_marked():
    assert marked(drawn("- Serve on port 3000\n", "- Serve on port 8080\n")) == ["3000", "8080"]
    assert marked(drawn("- 金额用元\n- 不变\n", "- 金额用分\n- 不变\n")) == ["元", "分"]
    assert marked(drawn("- Use cents\n", "- Use cents always\n")) == ["always"]


def test_a_line_that_is_replaced_by_another_has_no_marks():
    assert marked(drawn("- Use cents everywhere\n", "- Deploy on Tuesdays\n")) == []
    assert marked(drawn("- Use port 1\n", "- Use port 2\n- Be brief\n")) == ["1", "2"]


def test_a_bullet_or_a_rule_does_not_look_like_a_second_sign():
    lines = drawn("---\n- one\n  + two\n", "- three\n\n")
    assert [plain(line) for line in lines[1:]] == [
        *("- ───", "- • one", "-   • two", "+ • three", "+ ")
    ]


def test_two_secrets_are_told_apart_without_being_shown():
    first, second = secret("github", 1), secret("github", 2)
    for new in (f"- push with {second}\n", f"- push with {first}\n"):
        lines = drawn(f"- push with {first}\n- push with {second}\n", new)
        texts = [plain(line)[2:] for line in lines if "push" in plain(line)]
        assert len(set(texts)) == 2
        assert not any(key[-12:] in text for key in (first, second) for text in texts)
