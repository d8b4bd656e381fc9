import re

import pytest

from memdeck.base.i18n import use_language
from sandbox import filler
from screen import opened
from scripts import translations

CHINESE = {"LANG": "zh_CN.UTF-8"}


def test_no_string_is_missing_and_each_keeps_its_placeholders():
    catalog = translations.load()
    assert {message.id for message in catalog if message.id} == set(translations.marked())
    for message in filter(lambda message: message.id, catalog):
        source, text = message.id, message.string
        source, text = (source[1], text[0]) if message.pluralizable else (source, text)
        assert text, source
        assert not message.fuzzy, source  # The compiler would leave it out.
        assert set(re.findall(r"{.*?}", text)) == set(re.findall(r"{.*?}", source))


def test_the_compiled_catalogue_is_current():
    compiled = translations.compiled(translations.load())
    assert translations.PO.with_suffix(".mo").read_bytes() == compiled


@pytest.mark.parametrize(
    ("env", "setting", "word"),
    [(CHINESE, "auto", "已添加"), ({}, "zh-CN", "已添加"), (CHINESE, "en", "Added")],
)
def test_the_language_comes_from_the_locale_or_the_setting(box, env, setting, word):
    box.settings(f'language = "{setting}"')
    assert word in box.run("remember", "a", env=env).out


def test_help_is_in_chinese(box):
    shown = box.run("--help", env=CHINESE).out
    assert "用法" in shown
    assert "添加一条记忆" in shown


def test_json_injected_text_and_atomcodes_lines_stay_as_they_are(box):
    box.write(box.memory, filler(45))
    box.write(box.repo / "ui-notes.md", "- a\n")
    for command in (
        "memory --json",
        "check --json",
        "prompt",
        "initialize --session s",
        "prefetch ui",
    ):
        assert box.run(*command.split(), env=CHINESE).out == box.run(*command.split()).out
    assert "(removed 1 matching entry)" in box.run("forget", "044", env=CHINESE).out


async def test_the_screen_is_in_chinese(box):
    use_language("zh-CN")
    box.write(box.memory, filler(33))
    async with opened(box.deck(), (80, 24)) as screen:
        assert all(
            word in screen.text for word in ("全局", "会话", "1 条未加载", "只剩 37 个", "帮助")
        )
