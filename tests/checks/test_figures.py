"""Lengths, counts and versions that were true when they were written."""

import pytest

from commits import commit, fixed, stale


def lines(count):
    return "x = 1\n" * count


def hooks(count):
    return {"hooks/README.md": "", **{f"hooks/on_{n}.sh": "" for n in range(count)}}


def suite(count):
    return {"tests/test_cart.py": "".join(f"def test_{n}(): ...\n" for n in range(count))}


def package(version, folder=""):
    return {f"{folder}package.json": f'{{\n"version": "{version}"\n}}'}


TREE = "```\napi/\n├── cart.py  # %d lines\n└── tax.py   # 120 lines\n```\n"
TABLE = "| File | Lines |\n|---|---|\n| `api/cart.py` | %s |\n"


@pytest.mark.parametrize(
    ("rules", "before", "after", "old", "new"),
    [
        (TABLE, {"api/cart.py": lines(1190)}, {"api/cart.py": lines(2345)}, "~1,200", "~2,345"),
        (
            TREE,
            {"api/cart.py": lines(120), "api/tax.py": lines(120)},
            {"api/cart.py": lines(60)},
            120,
            60,
        ),
        ("- There are %s lifecycle hooks\n", hooks(8), hooks(11), "eight", "11"),
        ("- `hooks/` holds %d files\n", hooks(8), hooks(9), 8, 9),
        ("```sh\npytest  # All tests (%d)\n```\n", suite(20), suite(31), 20, 31),
        ("- All %d tests\n", suite(507) | {"README.md": "507 tests"}, suite(510), 507, 510),
        ("- 共 %d 个测试\n", suite(20), suite(31), 20, 31),
        ("The shop, v%s\n", package("1.0.0"), package("1.3.0"), "1.0.0", "1.3.0"),
        ("- `ui` (%s)\n", package("0.2.6", "p/ui/"), package("0.3.0", "p/ui/"), "0.2.6", "0.3.0"),
    ],
)
def test_a_figure_is_measured_again_as_it_was_when_written(box, rules, before, after, old, new):
    written = commit(box, {"CLAUDE.md": rules % old, **before})
    assert not stale(box)
    commit(box, after)
    (problem,) = stale(box)
    assert written in problem.proofs[0]
    assert fixed(box) == rules % new


@pytest.mark.parametrize(
    "text",
    [
        "Keep `cart.py` under 300 lines",
        "`cart.py` waits 300 seconds",
        "`cart.py` has 300+ lines",
        "`cart.py` had 300 lines",
        "On 2099-01-10, `cart.py` (300 lines)",
        "Claude Code offers 12 hooks",
        "It calls 8 other hooks",
        "Carts are signed since v1.0.0",
        "About 60 tests",
    ],
)
def test_limits_records_and_figures_that_the_project_never_bore_out_are_left_alone(box, text):
    before = {"cart.py": lines(300), **hooks(8), **package("1.0.0"), **suite(60)}
    commit(box, {"CLAUDE.md": f"- {text}\n", **before})
    commit(box, {"cart.py": lines(900), **hooks(11), **package("2.0.0"), **suite(66)})
    assert not stale(box)


@pytest.mark.parametrize(
    ("figure", "before", "after"),
    [
        ("48 tests", suite(40), suite(90)),
        ("41 tools", {"README.md": "41 tools"}, {"README.md": "**35** tools"}),
        ("8 scripts", hooks(8), hooks(9)),
    ],
)
def test_a_figure_whose_new_value_is_unsure_has_no_fix(box, figure, before, after):
    commit(box, {"CLAUDE.md": f"- `hooks/` has {figure}\n", "hooks/README.md": "", **before})
    commit(box, after)
    (problem,) = stale(box)
    assert (problem.matched, problem.fixes) == ((figure,), ())


def test_a_figure_keeps_its_date_when_the_words_around_it_change(box):
    commit(box, {"CLAUDE.md": "- We have 8 hooks\n", **hooks(8)})
    commit(box, hooks(11))
    commit(box, {"CLAUDE.md": "- Mind the 8 hooks, which run in order\n"})
    assert fixed(box) == "- Mind the 11 hooks, which run in order\n"
