import pytest

from sandbox import bullets, metadata, texts

EXPIRED = metadata(id="m-1", expires_at="2001-01-01T00:00:00Z")


@pytest.fixture(autouse=True)
def history(box):
    """`api/gone.py` was deleted, and `plans/` has moved twice."""

    def commit(*command):
        box.git(*command)
        box.git("commit", "-m", "a step")

    for name in (
        "backend/api/orders.py",
        "backend/api/gone.py",
        "plans/fog.md",
        "plans/sky.md",
        "old/data.json",
    ):
        box.write(name, name)
    box.write("web/package.json", '{"scripts": {"check": "tsc"}}')
    box.write("Makefile", "build test: deps\n\ttrue\n")
    box.write(".gitignore", "*.local.py\n")
    box.git("init")
    commit("add", ".")
    commit("rm", "backend/api/gone.py", "old/data.json")
    commit("mv", "plans", "notes")
    commit("mv", "notes", "web/design")


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("The handler is in api/orders.py:12", False),
        ("The handler is in backend/orders.py", False),
        ("入口在api/gone.py里", True),
        ("Tests are in `backend/api/test_orders.py`", True),
        ("See [the guide](guide.md)", True),
        ("Forms: see [[form-rules]]", True),
        ("A matrix is `m[[0]]`, and TOML has `[[servers]]`", False),
        ("The plugin's `validate.py:428` reads `data.json`", False),
        ("Compare it with its `.ui.html` mock-up", False),
        ("Merged `feat/` branches linger. Covered: Update/Defer/", False),
        ("Keys go in `backend/api/keys.local.py`", False),
        ("Name it well, for example `backend/api/refunds.py`", False),
        ("We use Next.js and/or Vue, see https://example.com/a/b.md or example.com/c.md", False),
        ("The bundle is dist/app.js, the key is in ~/.ssh/config.toml", False),
        ("api/gone.py was removed", False),
        ("Type-check with npm run check", False),
        ("Type-check with npm run typecheck", True),
        ("用 npm run check（不是 npm run typecheck）", False),
        ("Run make build, and make sure that it passes", False),
        ("Deploy with `make ship`", True),
        ("Temporary" + EXPIRED, True),
    ],
)
def test_stale_needs_evidence_and_its_first_fix_keeps_the_text(box, text, is_stale):
    box.write(box.memory, bullets(text))
    deck = box.deck()
    problems = deck.check()
    assert [problem.kind for problem in problems] == ["stale"] * is_stale
    if is_stale:
        deck.commit(deck.plan_fix(problems[0]))
        assert (deck.check(), len(deck.entries())) == ([], 1)


def test_one_move_is_one_problem_and_is_rewritten_everywhere(box):
    box.write(
        box.memory,
        bullets("Fog: `plans/fog.md:3`", "天空见plans/sky.md。", "All of `plans/` is binding"),
    )
    deck = box.deck()
    (problem,) = deck.check()
    deck.commit(deck.plan_fix(problem))
    assert texts(deck.entries()) == [
        "Fog: `web/design/fog.md:3`",
        "天空见web/design/sky.md。",
        "All of `web/design/` is binding",
    ]


def test_fixes_to_one_entry_go_together_as_one_change(box):
    rest = " holds a lesson that is worth keeping, whatever became of those files"
    box.write(box.memory, bullets(f"`api/gone.py`, plans/fog.md and [[nowhere]]{rest}"))
    assert len(box.deck().check()) == 3
    box.run("check", "--fix", "stale", "--yes")
    assert texts(box.deck().entries()) == [f"`api/gone.py`, web/design/fog.md and nowhere{rest}"]
    (left,) = box.deck().check()
    assert (left.matched, left.fixes, len(box.deck().history())) == (("api/gone.py",), (), 1)


def test_a_wiki_link_may_name_a_document_but_not_a_copy_of_a_note_that_has_gone(box):
    box.write("docs/adr-12-queues.md", "")
    box.write(".claude/memory/lost.md", "")
    box.write(
        box.claude / "memory/MEMORY.md", bullets("Queues: [[ADR-12]]", "[Lost](lost.md) holds it")
    )
    assert [problem.message for problem in box.deck().check()] == ["No note is named lost.md."]


@pytest.mark.parametrize(
    "text",
    [
        "- `api/gone.py` 已删",
        "- ~~Orders are in `api/gone.py`~~",
        "- 2026-07-09: split out of `api/gone.py`",
        "- api/gone.py→orders.py",
        "## Removed\n- `api/gone.py` parsed the orders",
        "- gone/models/orders.py share one store",
    ],
)
def test_a_record_of_the_past_or_a_list_of_modules_is_not_stale(box, text):
    box.write(box.repo / "a.md", text)
    assert box.deck().check() == []


def test_a_project_with_too_many_files_is_reported_and_nothing_is_called_missing(box, monkeypatch):
    box.write("package.json", "{}")
    box.write("web/adr-12.md", "a page")
    box.write(box.memory, bullets("See `api/gone.py`", "npm run check", "Read [[adr-12]]"))
    monkeypatch.setattr("memdeck.checks.project.MOST_FILES", 1)
    deck = box.deck()
    assert not deck.check()
    (notice,) = deck.activity.notices()
    assert "files, so the paths, scripts and pages that entries name were not checked" in notice


def test_a_script_in_a_broken_manifest_is_not_missing(box):
    box.write("package.json", '{"scripts": {"lint": "eslint"},')
    box.write(box.memory, bullets("npm run lint"))
    assert not box.deck().check()


def test_a_path_in_a_submodule_that_is_not_checked_out_is_not_stale(box):
    box.write(".gitmodules", '[submodule "lib"]\n\tpath = vendor/lib\n')
    (box.project / "vendor/lib").mkdir(parents=True)
    box.write(box.memory, bullets("The parser is `vendor/lib/parser.c`"))
    assert not box.deck().check()
