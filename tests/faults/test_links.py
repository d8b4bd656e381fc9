"""A cloned project cannot make memdeck read or write outside it unnoticed."""

import pytest

from memdeck.store.scanning import DiskScan


@pytest.fixture
def outside(box):
    return box.write(box.root / "outside/notes.md", "- private words\n")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def test_a_person_is_told_when_a_link_leaves_the_project(box, outside):
    link(box.memory, outside)
    for command in (["memory"], ["prompt"], ["check"], ["remember", "mine"]):
        result = box.run(*command)
        assert str(outside) in result.out + result.err


@pytest.mark.parametrize("name", ["home/.bashrc", "shop/.git/hooks/x.sh", "shop/.GIT/config"])
def test_a_link_to_anything_but_markdown_is_not_followed(box, name):
    victim = box.write(box.root / name, "- private words\n")
    link(box.memory, victim)
    assert "private words" not in box.run("memory").out
    box.run("remember", "x", code=1)
    assert victim.read_text() == "- private words\n"


@pytest.mark.parametrize(
    "linked",
    [
        ".memories",
        ".memories/repo",
        ".memories/session",
        ".memories/archive",
        ".memories/repo/notes.md",
    ],
)
def test_stages_follow_no_link_out(box, outside, linked):
    box.write(outside.parent / "repo/notes.md", "- private words\n")
    link(box.project / linked, outside if linked.endswith(".md") else outside.parent)
    before = box.files(outside.parent)
    context = box.hook("SessionStart") + box.hook("UserPromptSubmit", prompt="private words")
    context += box.run("prefetch", "private").out
    box.run("sync", "--kind", "pitfall", "--topic", "notes", "x", code=None)
    box.run("sync", "--kind", "progress", "--session", "s1", "y", code=None)
    box.hook("SessionEnd")
    assert "private" not in context
    assert box.files(outside.parent) == before


@pytest.mark.parametrize(
    ("linked", "command"),
    [
        (".atomcode/.memory-locks", "remember x"),
        (".atomcode/.memory-locks/memory.md.lock", "remember x"),
        (".atomcode/.memory-locks/.gitignore", "remember x"),
        (".atomcode/local/.gitignore", "remember --local x"),
        (".memories/archive/agent-log.jsonl", "checkpoint --slice a --phase b --summary c --close"),
        (".mcp.json", "connect claude --yes"),
    ],
)
def test_side_files_are_never_written_through_a_link(box, outside, linked, command):
    link(
        box.project / linked,
        outside.parent if linked.endswith("locks") else outside.with_name("new"),
    )
    box.run(*command.split(), code=None)
    assert box.files(outside.parent) == {outside: b"- private words\n"}


def test_a_cloned_setting_that_moves_claudes_memory_is_flagged(box, outside):
    box.write(".claude/settings.json", f'{{"autoMemoryDirectory": "{outside.parent}"}}')
    assert "leads outside the project" in box.run("memory").out


def test_a_linked_instruction_file_is_flagged_and_not_compared(box, outside):
    link(box.project / "AGENTS.md", outside)
    box.write(box.memory, "- private words\n")
    assert [problem.kind for problem in box.deck().check()] == ["suspicious"]


def test_extract_follows_no_link_out(box, outside):
    link(box.session / "notes-a.md", box.write(outside, "- pattern: Use cents\n"))
    assert box.json("extract", "--force")["proposals"] == []


def test_a_linked_file_that_is_replaced_during_a_scan_is_one_document(box):
    rules = box.write("AGENTS.md", "- One\n- Two\n")
    (box.project / "CLAUDE.md").symlink_to("AGENTS.md")
    link, target = (box.deck().target(name) for name in ("CLAUDE.md", "AGENTS.md"))
    scan = DiskScan(None, confined=False)
    assert len(scan[target].entries) == 2
    box.write("new.md", "- One\n").replace(rules)
    sources = [target, link._replace(path=box.project / "CLAUDE.md")]
    assert len(list(scan.snapshot({"claude": sources}))) == 1
