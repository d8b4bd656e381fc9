from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.text.similarity import Relation, best_match, normalise, relate, related_pairs
from memdeck.text.terms import terms

DROPS_TEXT = {Relation.SAME, Relation.DUPLICATE, Relation.LESS, Relation.MORE}


def filler(count):
    return [f"Service svc{n} listens on port {3000 + n} for team {n % 7}" for n in range(count)]


def test_terms_drop_stop_words_and_inflections():
    assert terms("The caches are running") == terms("cached run") == ["cach", "run"]
    assert terms("notes pipes used") == terms("note piped use") != terms("not pip us")


def test_terms_hold_an_identifier_and_its_parts():
    found = terms("src/getHTTPClient my_flag dry-run Ｃ++")
    assert {"src", "gethttpclient", "http", "client", "my_flag", "flag", "dry", "c++"} <= {*found}


def test_chinese_terms_are_bigrams_that_skip_function_words():
    assert terms("我们的数据库了") == ["数据", "据库"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Use  UV!", " use uv"),
        ("缩进使用 4 个空格", "缩进使用４个空格。"),
        ("先测试，再 commit", "先测试, 再commit"),
    ],
)
def test_case_width_spacing_and_end_punctuation_do_not_count(a, b):
    assert normalise(a) == normalise(b)
    assert relate(a, b) is Relation.SAME


@pytest.mark.parametrize(
    ("a", "b"), [("C++", "C#"), ("1.5", "15"), ("a b", "ab"), ("1, 5", "1,5"), (".env", "env")]
)
def test_symbols_and_english_spaces_count(a, b):
    assert normalise(a) != normalise(b)


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("Do not run the emulator.", "Do not run the emulator. I start it myself."),
        ("The build needs Node 20", "The build needs Node 20 because it uses fetch"),
        ("Pin the lock file", "Pin the lock file, since installs drift"),
        ("不要主动 git push", "不要主动 git push，因为我想手动确认"),
        ("不要主动 git push", "不要主动 git push。让我手动确认"),
    ],
)
def test_a_part_is_less_and_the_whole_is_more(short, long):
    assert relate(short, long) is Relation.LESS
    assert relate(long, short) is Relation.MORE


def test_a_later_sentence_is_known_but_does_not_update():
    short, long = "Logs are kept for 30 days", "Backups run nightly. Logs are kept for 30 days."
    assert (relate(short, long), relate(long, short)) == (Relation.LESS, Relation.SIMILAR)


@pytest.mark.parametrize(
    ("broad", "narrow"),
    [
        ("Never push to main", "Never push to main on Fridays"),
        ("Never push to main", "Never push to main, on Fridays"),
        ("Never push to main", "Never push to main (Fridays)"),
        ("Never push to main", "Never force push to main"),
        ("Never push to main", "Never push to main while the nightly release job still runs"),
        ("Run the tests", "Run the tests with coverage"),
        ("不要主动 git push", "不要主动 git push 到主分支"),
        ("提交前跑测试", "改了接口的话，提交前跑测试"),
    ],
)
def test_words_added_within_a_sentence_are_for_a_person_to_judge(broad, narrow):
    assert {relate(broad, narrow), relate(narrow, broad)} <= {Relation.SIMILAR, Relation.CONFLICT}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Don't use sed -i in this repo", "Do not use `sed -i` in this repo"),
        ("User prefers concise answers", "The user prefers concise answers."),
        ("不要擅自创建文档", "禁止擅自创建文档"),
    ],
)
def test_a_plain_rewording_is_a_duplicate(a, b):
    assert relate(a, b) is Relation.DUPLICATE


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Use sed -i", "Do not use sed -i"),
        ("Use sed -i", "Wrong: use sed -i"),
        ("Use sed -i", "Use sed -i? No."),
        ("Use sed -i", "Wrong: edit by hand. Use sed -i."),
        ("Use sed -i", "On Linux, use sed -i"),
        ("Use tabs", "Use tabs except in YAML"),
        ("Force pushing is allowed", "Force pushing is allowed nowhere"),
        ("Retries are enabled", "Retries are enabled = false"),
        ("port 80", "port 8080"),
        ("Needs Python 3", "Needs Python 3.11"),
        ("Timeout is 30", "Timeout is 30, 60 on CI"),
        ("Timeout is 30", "Timeout is -30"),
        ("上限是 30", "上限是 30 万"),
        ("最多重试十", "最多重试十五"),
        ("Needs node >= 20", "Needs node <= 20"),
        ("Assert x != y", "Assert x = y"),
        ("Copy src to dist", "Copy dist to src"),
        ("Do not always rebase", "Do not rebase"),
        ("Build the image, push the tag now", "Push the tag now, build the image"),
        ("Stop the api server, copy the data files", "Copy the data files, stop the api server"),
        ("You must not rebase", "You need not rebase"),
        ("Run `git add .` first", "Run `git add` first"),
        ("Import from ../lib", "Import from ./lib"),
        ("需要跑测试", "不需要跑测试"),
        ("x " * 1000 + "yes", "x " * 1000 + "no"),
    ],
    ids=lambda text: text[:30],
)
def test_a_changed_meaning_never_lets_either_text_be_dropped(a, b):
    assert {relate(a, b), relate(b, a)}.isdisjoint(DROPS_TEXT)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("There are 37 fixtures", "There are 15 fixtures"),
        ("Use sed -i", "Do not use sed -i"),
        ("Always squash before a merge", "Never squash before a merge"),
        ("The cache works offline", "The cache doesn’t work offline"),
        ("The timeout is 30s", "Timeout is 60 s"),
        ("缩进用 4 个空格", "缩进用2个空格"),
        ("提交前必须跑测试", "提交前不要跑测试"),
        ("用 pnpm", "别使用 pnpm"),
    ],
)
def test_the_same_words_with_another_number_or_a_negation_conflict(a, b):
    assert relate(a, b) is relate(b, a) is Relation.CONFLICT


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("默认分支是 trunk", "默认用 yarn"),
        ("上传文件最大 25 MB", "上传文件最大２５ＭＢ。"),
        ("Send at most 1,000 rows", "Send at most 1000 rows"),
        ("Node 18 needs 2 GB", "Node 20 needs 4 GB"),
        ("Use port 80", "Do not use port 8080"),
        ("Do not rebase", "Never rebase"),
        ("12", "13"),
    ],
)
def test_texts_that_can_both_be_true_do_not_conflict(a, b):
    assert Relation.CONFLICT not in (relate(a, b), relate(b, a))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Write plugins in C++", "Write plugins in C#"),
        ("Run the linter before each commit", "Before committing, run the linter"),
        ("优先编辑现有文件，不要擅自创建文档", "不要擅自创建文档，优先编辑现有文件"),
    ],
)
def test_texts_that_share_most_words_are_similar(a, b):
    assert relate(a, b) is relate(b, a) is Relation.SIMILAR


def assert_searches_agree_with_relate(old, new):
    relation = relate(new, old)
    related = relation is not Relation.UNRELATED
    pairs = list(related_pairs([old, new]))
    assert pairs in ([], [(0, 1, relation)])
    assert pairs or relation not in (Relation.SAME, Relation.CONFLICT)
    assert best_match(new, [old], str) == (old if related else None, relation)


WORDS = ["use", "not", "pnpm", "yarn", "3", "4", ",", ".", "the", "不", "测试", "\ud800", "-", "is"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text()


@given(TEXTS, TEXTS)
def test_searches_agree_with_relate_on_any_text(old, new):
    assert_searches_agree_with_relate(old, new)


@pytest.mark.parametrize("count", [10, 2000])
def test_the_best_match_is_the_same_text(count):
    others = ["Use pnpm for installs", *filler(count), "ＵＳＥ ＰＮＰＭ。"]
    assert best_match("use pnpm", others, str) == (others[-1], Relation.SAME)
    assert best_match("Invoices are emailed monthly", others, str) == (None, Relation.UNRELATED)


def test_a_pair_is_found_far_apart_among_many():
    texts = ["There are 37 fixtures", *filler(1000), "There are 15 fixtures"]
    assert (0, 1001, Relation.CONFLICT) in related_pairs(texts)


def test_repeats_are_chained_to_the_first():
    assert list(related_pairs(["Use pnpm"] * 500)) == [(0, n, Relation.SAME) for n in range(1, 500)]


def test_templated_entries_yield_few_pairs_each():
    pairs = related_pairs([f"The retry limit is {n}" for n in range(500)])
    assert max(Counter(later for _, later, _ in pairs).values()) <= 3


@pytest.mark.parametrize("unit", ["a", "不", "a-", "1.", "\u0301\u0316", "/", "not ", "\0"])
def test_very_long_junk_is_compared_without_error(unit):
    junk = unit * 100_000
    assert relate(junk, junk) is Relation.SAME
    assert relate(junk + " x", junk + " y") not in DROPS_TEXT
    assert len(terms(junk)) <= len(junk)


def test_two_texts_that_deny_the_same_thing_do_not_conflict():
    short = "三地 cc 都不是 byte-identical: rawdata 一样, 但 config 可能不同"
    long = "三地 cc 不是 byte-identical: 同 rawdata 但 config 可能不同, 别假设跨机一致"
    assert relate(short, long) is not Relation.CONFLICT


def test_a_random_id_counts_as_one_word():
    old = "The staging cluster takes vH1oF7JcqH7aWy2TygJmFEwvHmlCbokK on every release day"
    assert relate("The staging cluster takes it on each release day", old) is Relation.SIMILAR
