import pytest

from sandbox import bullets

RULE = "Run the tests before you push"


def found(box):
    return [(p.kind, sorted(entry.line for entry in p.entries)) for p in box.deck().check()]


def test_opposite_rules_in_one_instruction_file_conflict(box):
    rules = bullets(
        "Always squash a branch before a merge.", "Never squash a branch before a merge."
    )
    box.write("CLAUDE.md", f"# Git\n\n{rules}")
    assert found(box) == [("conflict", [3, 4])]


@pytest.mark.parametrize(
    "entries",
    [
        ("默认分支是 trunk", "默认用 yarn"),
        ("中文答复,但 commit message 用英文", "提交信息用中文写"),
    ],
)
def test_a_few_shared_words_are_no_problem(box, entries):
    box.write(box.globals, bullets(*entries))
    assert found(box) == []


@pytest.mark.parametrize(
    "places",
    [
        ("## API", "## Web"),
        ("## API\n### Setup", "## Web\n### Setup"),
        ("For the API:", "For the web:"),
        ("- API:", "- Web:"),
    ],
)
@pytest.mark.parametrize("entries", [(RULE, RULE), ("Listen on port 80", "Listen on port 3000")])
def test_entries_in_different_places_are_not_compared(box, places, entries):
    sections = (f"{place}\n\n- {entry}\n\n" for place, entry in zip(places, entries, strict=True))
    box.write(box.claude / "memory/MEMORY.md", "".join(sections))
    assert found(box) == []


def test_a_repeat_within_one_section_is_found_after_a_copy_in_another(box):
    text = f"## API\n- {RULE}\n## Web\n- {RULE}\n- {RULE}\n"
    box.write(box.claude / "memory/MEMORY.md", text)
    assert found(box) == [("duplicate", [4, 5])]


def test_the_title_of_the_main_memory_file_does_not_set_its_entries_apart(box):
    box.write("CLAUDE.md", f"# Shop\n\n## Git\n\n- {RULE}\n")
    box.write(box.claude / "memory/MEMORY.md", f"# Memory\n\n- {RULE}\n")
    assert found(box) == [("duplicate", [3, 5])]


def test_an_entry_that_another_holds_is_similar_and_the_longer_is_kept(box):
    box.write(box.memory, bullets(RULE, f"{RULE}. The server takes an hour to notice a failure."))
    (problem,) = box.deck().check()
    assert (problem.kind, problem.entries[0].line) == ("similar", 2)


@pytest.mark.parametrize(
    ("text", "is_conflict"),
    [
        ("# Git\n- Always squash a branch.\n- Never squash a branch.\n", True),
        ("## Git\n- Always squash a branch\n## Releases\n- Do not squash a branch\n", True),
        ("## Style\n- Use default exports\n## Review\n- Avoid default exports\n", True),
        ("## 构建\n- 启用缓存\n## 发布\n- 禁用缓存\n", True),
        ("## Don't\n- Commit secrets\n## Security\n- Never commit secrets\n", False),
        ("On main:\n\n- Never force a push\n\nOn your branch:\n\n- Force a push\n", False),
        ("## Old\n- Use Node 18\n## New\n- Do not use Node 16\n", False),
    ],
)
def test_plain_opposites_conflict_under_any_heading(box, text, is_conflict):
    box.write("CLAUDE.md", text)
    assert [kind for kind, _lines in found(box)] == ["conflict"] * is_conflict
