"""Instruction files, agents' settings and a model's answer: any input is read or refused."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from memdeck import MemdeckError
from memdeck.agents import registry
from memdeck.agents.claude.markup import read_markup
from memdeck.agents.patches import SettingsPatch
from memdeck.agents.settings import parse_settings
from memdeck.agents.transcripts import Chat
from memdeck.checks.tidy import operations
from memdeck.checks.wrong.lookups import look_up
from memdeck.checks.wrong.tracked import tracked_files
from memdeck.checks.wrong.verifying import Verifier
from memdeck.connect import merging
from memdeck.lifecycle.extraction.batches import Item
from memdeck.lifecycle.extraction.verifying import verified
from memdeck.model.answers import list_in
from memdeck.project.team import TEAM_FILE, read_team
from memdeck.review.corrections import ProofKind
from memdeck.store.document import Document
from memdeck.store.links import without_links
from memdeck.store.patch import Patch
from memdeck.text import toml_settings
from memdeck.text.display import visible
from sandbox import bullets
from strategies import FEW, damaged, json_with, made_of

INSTRUCTIONS = made_of(
    *("\n", "\n\n", "\r\n", " ", "- ", "# ", "`", "```", "<!--", "-->", "\0", "\\", "~", "/"),
    *("@a.md", "@CLAUDE.md", "@../", "@", "[a](a.md)", "[[a]]", "<<<<<<< x\n", "=======\n"),
    *("---\n", "paths: ", "type: ", "name: ", "description: ", "applyTo: ", "**", "{", "[", "&a "),
    *("!!int ", "!!timestamp ", "2001-13-01", "*a"),
)
SETTINGS = json_with(
    "hooks mcpServers memdeck command args SessionStart claudeMdExcludes autoMemoryDirectory"
    " context fileName memory projects",
    ["**/{", "~", "a.md", "..", "x" * 300],
)
TOML = made_of(
    *("\n", " = ", ".", "[", "]", "{", "}", '"a"', '".."', "-1", "true", "# c", "hooks", "Stop"),
    *(
        "project_doc_max_bytes",
        "project_doc_fallback_filenames",
        "project_root_markers",
        "projects",
    ),
)


def has_a_fate_for_every_entry(deck):
    for name in registry.REGISTRY:
        verdicts = deck.agents.load(name).verdicts
        assert all(len(verdicts[document]) == len(document.entries) for document in verdicts)


@settings(FEW)
@given(main=INSTRUCTIONS, other=INSTRUCTIONS)
@example(main="", other="paths: !!timestamp ")
def test_any_instructions_imports_and_frontmatter_load(box, main, other):
    for path in ("CLAUDE.md", "AGENTS.md", "QWEN.md", "GEMINI.md", box.claude / "memory/MEMORY.md"):
        box.write(path, main)
    for folder in (".", ".claude/rules", ".qwen/rules", box.home / ".qwen/memories"):
        box.write(Path(folder, "a.md"), f"---\n{other}\n---\n{main}")
    box.write(".github/instructions/a.instructions.md", other)
    box.write(".cursor/rules/a.mdc", f"---\n{other}\n---\n{main}")
    box.write(box.claude / "memory/a.md", other)
    has_a_fate_for_every_entry(deck := box.deck())
    for problem in deck.check():
        with suppress(MemdeckError):
            deck.preview(deck.plan_fix(problem))


@given(
    text=made_of("\n", "\n\n", " ", "- ", "1. ", "# ", "@a.md", "@b_c", "_", "#", ".", "中", "==")
)
def test_imports_are_found_alike_with_and_without_the_parser(text):
    assert read_markup(text).imports == read_markup(f"{text}\n\n<!-- needs the parser -->").imports


@settings(FEW)
@given(value=SETTINGS, toml=TOML)
def test_any_agents_settings_leave_its_memory_readable(box, value, toml):
    for path in (".claude/settings.json", ".qwen/settings.json", ".claude.json", ".mcp.json"):
        box.write(box.home / path, json.dumps(value))
    for name in ("settings", "projects", "trustedFolders", "extensions/a/gemini-extension"):
        box.write(box.home / f".gemini/{name}.json", json.dumps(value))
    box.write("opencode.json", json.dumps({"instructions": value}))
    box.write(box.home / ".codex/config.toml", toml)
    box.write(box.home / ".hermes/config.yaml", json.dumps(value))
    box.write("AGENTS.md", bullets("a rule"))
    has_a_fate_for_every_entry(box.deck())


FIELDS = made_of(
    *("\n", "\r\n", "  ", "- ", ": ", "name: ", "description: ", "when_to_use: ", "tools: "),
    *("paths: ", "disable-model-invocation: ", "true", "|", ">-", "[", "{", '"', "'", "#", "---"),
    *("&a ", "*a", "!!binary ", "2001-13-01", "<b>", "x" * 1100),
)


@settings(FEW)
@given(fields=FIELDS, words=made_of(": ", "#", '"', "[", "- ", "true", "1").map("a{}z".format))
def test_any_skill_is_listed_or_passed_over_and_an_edit_reads_back(box, fields, words):
    text = f"---\nname: a\ndescription: Does it\n{fields}\n---\nThe body\n"
    for path in (".claude/skills/a/SKILL.md", ".agents/skills/a/SKILL.md", ".claude/agents/a.md"):
        box.write(path, text)
    has_a_fate_for_every_entry(deck := box.deck())
    for item in deck.agents.load("claude").listed:
        for entry in item.document.entries:
            with suppress(MemdeckError):
                deck.edit(entry, words)
                edited = item.document.holding(item.source.path.read_bytes().decode())
                assert [each.text.split() for each in edited.entries] == [words.split()]
                assert edited.text.endswith("The body\n")


@given(
    text=made_of(
        *("\n", "token_budget = ", "agents = ", "[token_budget]\n", "claude = ", "model = ", "."),
        *("[", "]", "{", "}", ",", '"codex"', '"nobody"', "500", "-1", "1.5", "true", "\ufeff"),
    )
)
def test_any_team_file_gives_budgets_for_known_agents_or_names_itself(box, text):
    box.write(TEAM_FILE, text)
    team = read_team(box.deck().agents.get("claude").site)
    budgets = filter(None, map(team.budget_for, registry.REGISTRY))
    assert all(type(budget) is int and budget > 0 for budget in budgets)
    assert set(team.agents) <= set(registry.REGISTRY)
    assert not team.error or (TEAM_FILE in team.error and not team.agents)


@given(text=made_of("{", "}", "[", "]", ",", ":", '"a"', '"//"', '"', "1", "//", "/*", "*/", "\n"))
def test_any_settings_with_comments_give_a_table_or_are_refused(text):
    with suppress(ValueError):
        table = parse_settings(text, ".jsonc")
        assert parse_settings(f"/* a */ {text} // b", ".jsonc") == table
        assert isinstance(table, dict)


def test_any_look_up_and_any_finding_is_answered_or_refused(box):
    box.write("CLAUDE.md", bullets("The port is 8000"))
    box.write("src/a.py", "PORT = 9000\n")
    box.git("init")
    box.git("add", ".")
    box.write("private.txt", "PORT = zanzibar\n")
    deck = box.deck()
    entries = deck.entries(instructions=True)
    place = {"path": "src/a.py", "text": "PORT", "first": 1, "last": 2, "number": 1}
    finding = {"id": entries[0].id, "old": "8000", "new": "9000", "why": "It has changed."}
    findings = [finding | {"evidence": [place | {"kind": kind}]} for kind in ProofKind]
    lookups = [place | {"kind": kind} for kind in ("search", "list", "read")]

    @settings(FEW)
    @given(asked=damaged(lookups), found=damaged(findings))
    def check(files, asked, found):
        results = [look_up(files, each) for each in asked]
        dropped = Verifier(deck._workspace, files, entries).add(found)
        for line in (*dropped, *(line for result in results for line in result.lines)):
            assert visible(line) == line
            assert "zanzibar" not in line

    with tracked_files(box.project, []) as files:
        check(files)


@given(text=TOML)
def test_a_toml_patch_is_refused_or_can_be_taken_out_again(text):
    group = {"hooks": [{"command": "/bin/python -P -m memdeck hook codex"}]}
    patches = [SettingsPatch(Path("config.toml"), ("hooks", "Stop"), [group])]
    with suppress(ValueError):
        keep = merging.existing_keys(toml_settings, text, patches)
        added = merging.add(toml_settings, text, patches)
        removed = merging.remove(toml_settings, added, patches, keep)
        assert tomllib.loads(removed) == tomllib.loads(text)


@given(
    items=st.lists(
        json_with(
            "text quote kind scope sure op ids why",
            ["use pnpm", "merge", "shorten", "retire", "ID", "global", "\x1b[2J", "<!-- a -->"],
        ),
        max_size=4,
    ),
    around=made_of("```", "{", '{"', "</think>", "\n"),
)
def test_whatever_a_model_answers_only_plain_words_about_what_was_sent_remain(box, items, around):
    box.write(box.memory, bullets("Always use pnpm in this repository"))
    (entry,) = box.deck().entries()
    answer = list_in(around + json.dumps({"all": items}).replace('"ID"', f'"{entry.id}"'), "all")
    sent = Item(Chat("chat", Path(), 0), "mark", by_tool=False, text="please use pnpm")
    for _item, finding in verified(answer or [], [sent]):
        assert visible(finding.text) == finding.text
        assert finding.scope in ("global", "project")
    for operation in operations(answer or [], [entry]):
        assert operation.entry == entry
        assert visible(operation.text or "") == (operation.text or "")


@given(text=made_of("\n", "[a](a.md)", "[b](b.md)", " · ", "**", "[", "]", "(", ")", "- "))
@example(text="[[[a](a.md)")
def test_removing_dead_links_keeps_every_live_one(text):
    pruned = without_links(text, lambda target: target == "a.md")
    assert pruned.count("[b](b.md)") == text.count("[b](b.md)")


LINES = st.lists(
    st.sampled_from(["- a", "- b", "- b", "  more", "", "# h", "text", "```"]), max_size=8
)


@given(old=LINES, new=LINES)
def test_any_outside_change_can_be_taken_back_whole_and_any_part_is_taken_or_refused(box, old, new):
    blank = Document(box.deck().target("repo:a"))
    before, after = (blank.holding("".join(f"{line}\n" for line in each)) for each in (old, new))
    patch = Patch.from_json(json.loads(json.dumps(Patch.between(before, after))))
    assert patch.inverse().apply(after).raw == before.raw
    for part in patch.parts():
        with suppress(MemdeckError):
            part.inverse().apply(after)
