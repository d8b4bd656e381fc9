"""PREFETCH from the prompt hook. Its figures come from `bench/prefetch.py`."""

import re

import pytest

from sandbox import bullets

NOTES = {
    "a-green-build-is-not-a-look": "It looks ok in tests. Open the page, then go ahead.",
    "payments": "Stripe webhooks arrive twice. Postgres keeps the event id.",
    "search": "The Postgres trigram index is rebuilt at night.",
    "部署": "灰度发布先改网关权重，Postgres 迁移要单独跑。",
}


def fetched(box, prompt):
    return set(
        re.findall(r"- /memories/repo/(.+?)\.md", box.hook("UserPromptSubmit", prompt=prompt))
    )


@pytest.mark.parametrize(
    ("prompt", "names"),
    [
        ("ok", set()),
        ("that looks good, thanks, go ahead and open the page", set()),
        ("帮我看一下这个问题", set()),
        ("why did we get the same Stripe webhook again?", {"payments"}),
        ("灰度发布怎么做", {"部署"}),
        ("postgres?", {"payments", "search", "部署"}),
    ],
)
def test_only_a_telling_word_fetches_a_file(box, prompt, names):
    for name, text in NOTES.items():
        box.write(box.repo / f"{name}.md", bullets(text))
    assert fetched(box, prompt) == names


def test_a_long_file_gives_only_the_section_that_matched(box):
    tables = bullets(*(f"Table {n} is refreshed each night" for n in range(300)))
    box.write(box.repo / "project.md", f"# Tables\n{tables}\n## Thumbnails\n- They need libvips\n")
    context = box.hook("UserPromptSubmit", prompt="the thumbnails are blank")
    assert ("libvips" in context, "Table 1" in context, "The rest is in" in context) == (
        True,
        False,
        True,
    )
