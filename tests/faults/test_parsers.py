"""Whatever a parser is given, it answers or refuses in plain words."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from memdeck import MemdeckError
from memdeck.agents import registry
from memdeck.agents.transcripts import Chat, Cursor
from memdeck.connect import hook
from memdeck.present.lines import crop, plain, width, wrap
from memdeck.store.settings import load_settings
from memdeck.text import jsonc
from memdeck.text.encoding import decode
from strategies import FEW, json_with, made_of

MARKER = " <!-- atomcode-memory:v1 "
KEYS = (
    "id pinned status expires_at topic header event kind text type message content data user"
    " turn_id inherited"
)
DATES = ["0001-01-01T00:00:00+23:59", "2001-13-01T00:00:00Z"]
JSON = json_with(KEYS, ["m-1", "user", "user_message", "user.message", "text", "active", *DATES])
MARKDOWN = made_of(
    "\n",
    "\n",
    "\r\n",
    "- ",
    "* ",
    "> ",
    "  ",
    "# ",
    "```",
    "|",
    "§",
    "---",
    "<!--",
    "-->",
    "中",
    "\ufeff",
    "[a](b.md)",
    MARKER + '{"id":"m-1"} -->',
)
BULLET = JSON.map(
    lambda value: (
        f"- x{MARKER}{json.dumps({'id': 'a'} | value if isinstance(value, dict) else value)} -->\n"
    )
)
FILES = st.binary(max_size=40) | st.builds(
    str.encode, MARKDOWN | BULLET, st.sampled_from(["utf-8", "utf-8", "utf-16", "gb18030"])
)


@given(raw=FILES)
def test_decoding_gives_back_the_same_bytes(raw):
    with suppress(ValueError):
        text, codec = decode(raw)
        assert codec.encode(text) == raw


@settings(FEW)
@given(raw=FILES, rules=st.sampled_from(["4", "5.2"]))
def test_any_file_opens_for_every_agent_and_every_entry_has_a_fate(box, raw, rules):
    index = ".atomcode/knowledge/INDEX.md"
    for path in (
        box.memory,
        index,
        box.hermes,
        box.copilot / "a",
        box.claude / "memory/MEMORY.md",
        box.user / "a.md",
        box.session / "notes-s.md",
    ):
        box.write(path, raw)
    deck = box.deck(rules)
    view = deck.refresh()
    for document in view.snapshot:
        if document.raw:
            assert (
                document.source.format.rewrite(document, {}, []) == document.text
                or not document.entries
            )
        assert len(list(view.judged(document))) == len(document.entries)
    for problem in deck.check():
        with suppress(MemdeckError):
            deck.preview(deck.plan_fix(problem))
    deck.extract(force=True, dry_run=True)


@given(rows=st.lists(JSON.map(json.dumps).map(str.encode) | st.binary(max_size=20), max_size=6))
def test_any_transcript_is_read_to_its_end(box, rows):
    raw = b"".join(row + b"\n" for row in rows)
    deck, path = box.deck(), box.write("chat.jsonl", raw)
    # OpenCode keeps its chats in a database, not in lines.
    names = [name for name in registry.REGISTRY if name != "opencode"]
    for reader in filter(None, (deck.agents.get(name).transcripts() for name in names)):
        cursor = Cursor()
        list(reader.read(reader.open(path) or Chat("chat", path, 0), cursor))
        assert cursor.position == len(raw)


@settings(FEW)
@given(
    name=st.sampled_from(["SessionStart", "UserPromptSubmit", "PreCompact", "Stop", "SessionEnd"]),
    fields=st.dictionaries(
        st.sampled_from(["prompt", "session_id", "transcript_path"]), JSON | MARKDOWN
    ),
)
def test_any_hook_event_is_answered_or_refused(box, name, fields):
    with suppress(MemdeckError):
        event = json.dumps({"hook_event_name": name, **fields}).encode()
        assert len(hook.respond("claude", event, {})) < 10_000


@given(
    text=made_of(
        "\n",
        " = ",
        "theme",
        "keys",
        "token_budget",
        "memories",
        "atomcode_rules",
        "[",
        "]",
        "{",
        "}",
        '"a"',
        "5.2",
        "1",
        "true",
        "#",
    )
)
def test_any_settings_file_loads_or_names_a_line(box, text):
    path = box.write("settings.toml", text)
    try:
        outcome = str(load_settings(path, registry.options()).path)
    except MemdeckError as error:
        outcome = str(error)
    assert str(path) in outcome


@given(text=made_of("{", "}", "[", "]", ",", ":", '"a"', "1", "null", "//", "/*", "*/", "\n", " "))
def test_any_agent_settings_parse_as_json_would_or_are_refused(text):
    with suppress(json.JSONDecodeError):
        assert repr(jsonc.parse(text).value) == repr(json.loads(text))


@given(
    value=st.dictionaries(st.sampled_from(KEYS.split()), JSON),
    indent=st.sampled_from([None, 2, "\t"]),
    comment=st.sampled_from(["", " // x\n", " /* , */ "]),
)
def test_inserting_into_settings_and_removing_again_changes_nothing(value, indent, comment):
    text = json.dumps(value, indent=indent)[:-1] + comment + "}"
    added = jsonc.insert(text, jsonc.parse(text), "memdeck", {"a": [1]})
    root = jsonc.parse(added)
    assert root.value == json.loads(json.dumps(value)) | {"memdeck": {"a": [1]}}
    assert jsonc.remove(added, root, root.children[-1]).split() == text.split()


@given(
    text=made_of("中", "word ", "\x1b[2J", "\t", "🙂", "e\u0301", "\u202e", "x" * 30),
    room=st.integers(4, 30),
)
def test_any_text_fits_its_row_and_holds_no_control(text, room):
    for line in (crop([(text, "")], room, pad=True), *wrap([("- ", ""), (text, "")], room, 2)):
        assert width(line) <= room
        assert "".join(piece for piece, _role in line) == plain(line)
