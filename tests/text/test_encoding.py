import sys

import pytest

from memdeck.store.patch import Patch
from memdeck.text.encoding import Codec, convert, decode
from sandbox import bullets, texts

SENTENCE = "部署之前先跑测试，不要直接推送到 main 分支"
SAVED = [
    ("cp1252", "Don’t push to main"),
    ("cp1252", "Répondez très brièvement"),
    ("gbk", "用 pnpm"),
    ("gbk", SENTENCE),
    ("big5", "請用繁體中文回覆"),
    ("shift_jis", "日本語で返信してください"),
    ("euc_kr", "한국어로 답하세요"),
    ("cp1251", "Отвечай по-русски"),
    ("utf-16-le", "Use pnpm"),
]


@pytest.mark.parametrize(("encoding", "text"), SAVED)
def test_a_file_is_read_in_its_own_encoding(encoding, text):
    text = bullets(*["An English line"] * 50, text)
    found, codec = decode(text.encode(encoding))
    assert (found, codec.encode(found)) == (text, text.encode(encoding))


def test_a_cut_character_does_not_change_the_encoding():
    raw = bullets("中文回复").encode() + "- 先跑测试".encode()[:-1]
    assert convert(raw) == ("- 中文回复\n- 先跑测\ufffd", "utf-8", False)


def test_utf8_needs_no_detector(monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert decode(SENTENCE.encode()) == (SENTENCE, Codec())


def test_a_guess_is_converted_only_for_someone_who_has_seen_it(box):
    text = bullets("Don’t push to main")
    box.write(box.memory, text.encode("cp1252"))
    box.write(box.globals, bullets(SENTENCE).encode("gbk"))
    assert "--from" in box.run("check", "--fix", "invisible", "--yes").err
    assert box.globals.read_text("utf-8") == bullets(SENTENCE)
    assert "--from" in box.run("check", "--fix", "invisible", "--yes", code=1).err
    assert box.memory.read_bytes() == text.encode("cp1252")
    shown = box.run("check", "--fix", "invisible", stdin="y\n").out
    assert "cp1252, which is a guess" in shown
    assert "Don’t push to main" in shown
    assert box.memory.read_text("utf-8") == text


def test_convert_takes_the_encoding_that_it_is_given(box):
    raw = bullets("Ačiū").encode("cp1257")
    box.write(box.memory, raw)
    assert "not a known encoding" in box.run("convert", "--from", "x", "project", code=1).err
    assert "not in ascii" in box.run("convert", "--from", "ascii", "project", code=1).err
    assert box.json("convert", "--from", "cp1257", "project")["encoding"] == "cp1257"
    assert "Nothing to change" in box.run("convert", "--from", "cp1257", "project").out
    assert box.memory.read_text("utf-8") == bullets("Ačiū")
    box.run("undo")
    assert box.memory.read_bytes() == raw


@pytest.mark.parametrize("since", [b"", b"- later\n"])
def test_a_change_recorded_under_another_guess_is_undone(box, since):
    """Earlier releases read Big5 as GBK, and stored its lines that way."""
    kept, gone = (bullets(text).encode("big5") for text in ("請用繁體中文回覆", "部署之前先跑測試"))
    box.write(box.memory, kept + since)
    deck = box.deck()
    now = deck.refresh().snapshot[deck.target("project")]
    before, after = (
        now.holding(b.decode("gb18030"), Codec("gb18030")) for b in (kept + gone, kept)
    )
    restored = Patch.between(before, after).inverse().apply(now)
    assert restored.raw == kept + gone + since
    assert texts(restored.entries)[1] == "部署之前先跑測試"


@pytest.mark.parametrize("command", [["check"], ["budget", "--check"]])
def test_an_unreadable_instruction_file_fails_the_checks(box, command):
    (box.home / ".claude").mkdir()
    box.write("CLAUDE.md", bytes(range(256)))
    result = box.run(*command, code=1)
    assert "CLAUDE.md" in result.out + result.err
