"""PREFETCH from the prompt hook. Its figures come from `bench/prefetch.py`."""

import os
import re
import shutil
import time

import pytest

from memdeck.agents.hooks import Event, EventKind
from memdeck.api.hook_deck import HookDeck
from sandbox import bullets, filler, secret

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
    box.write(
        box.repo / "project.md", f"# Tables\n{tables}\n## Thumbnails\n- Thumbnails need libvips\n"
    )
    weak = box.hook("UserPromptSubmit", prompt="the thumbnails are blank")
    assert "): Thumbnails: Thumbnails need libvips\n" in weak
    context = box.hook("UserPromptSubmit", prompt="thumbnails libvips")
    assert ("libvips" in context, "Table 1" in context, "The rest is in" in context) == (
        True,
        False,
        True,
    )


def test_a_weak_match_gives_a_name_and_one_line_and_a_strong_one_the_text(box):
    tables = bullets(*(f"Table {n} is refreshed each night" for n in range(300)))
    box.write(box.repo / "billing.md", f"- Stripe webhooks arrive twice\n{tables}")
    weak = {"prompt": "why did we get the same Stripe webhook again?"}
    context = box.hook("UserPromptSubmit", **weak)
    assert re.search(r"billing.md \(text matches .*\): Stripe webhooks arrive twice\n", context)
    assert "in .memories/repo/" in context
    assert len(context) < 250
    assert box.hook("UserPromptSubmit", **weak) == ""
    strong = box.hook("UserPromptSubmit", prompt="billing: Stripe webhooks")
    assert "## .memories/repo/billing.md\n- Stripe webhooks arrive twice\n- Table 0" in strong


def test_a_secret_that_is_added_to_a_file_known_as_clean_is_masked(box):
    file = box.write(box.repo / "stripe.md", bullets("Stripe webhooks arrive twice"))
    for session in ("first", "second"):
        assert "twice" in box.hook("UserPromptSubmit", session=session, prompt="stripe webhooks")
    box.append(file, bullets(f"password: {secret('password')}"))
    context = box.hook("UserPromptSubmit", session="third", prompt="stripe webhooks")
    assert "password: ••••••" in context
    assert secret("password") not in context


def test_the_line_of_a_weak_match_is_masked(box):
    key = secret("github")
    box.write(box.repo / "a.md", f"- Stripe webhooks use {key}\n{filler(100)}")
    context = box.hook("UserPromptSubmit", prompt="why did we get the same Stripe webhook again?")
    assert "): Stripe webhooks use ••••••" in context


@pytest.mark.parametrize(
    ("word", "name"), [("前端", "frontend-layout"), ("frontend", "前端布局"), ("退款", "refunds")]
)
def test_a_common_word_matches_across_languages(box, word, name):
    for each in (name, "other"):
        box.write(box.repo / f"{each}.md", "- See src/dialogs\n")
    (hit,) = box.deck().prefetch([word]).files
    assert (hit.document.source.path.stem, hit.reason) == (name, f'name matches "{word}"')
    assert fetched(box, f"帮我改一下{word}") == {name}


@pytest.fixture
def large(box):
    """Enough notes to be indexed, none of them fresh."""
    tables = bullets(*(f"Table {n} is refreshed each night" for n in range(400)))
    for name, text in NOTES.items():
        path = box.write(box.repo / f"{name}.md", f"{tables}\n## More\n- {text}\n")
        os.utime(path, (1e9, 1e9))
    return box.own / "state/index"


def context(box, prompt):
    event = Event(EventKind.PROMPT, "UserPromptSubmit", os.urandom(4).hex(), prompt)
    return HookDeck("claude", box.project).respond(event)


@pytest.mark.parametrize(
    "prompt", ["the Stripe webhook came again", "灰度发布怎么做", "postgres trigram"]
)
def test_the_index_changes_no_answer_whether_whole_damaged_or_unwritable(box, large, prompt):
    answers = [context(box, prompt), context(box, prompt)]
    (index,) = large.iterdir()
    assert b"stripe" not in index.read_bytes().lower()
    index.write_bytes(b"not a database" * 100)
    answers += [context(box, prompt), context(box, prompt)]
    assert index.read_bytes().startswith(b"SQLite")
    shutil.rmtree(large)
    large.write_text("a file in its folder's place")
    assert answers == [context(box, prompt)] * 4
    assert any(note in answers[0] for note in NOTES.values())


def test_the_index_follows_a_rewrite_that_keeps_size_and_time(box, large):
    assert "arrive twice" in context(box, "stripe webhooks")
    path = box.repo / "payments.md"
    time.sleep(0.02)
    path.write_bytes(path.read_bytes().replace(b"Stripe webhooks", b"Paypal receipts"))
    os.utime(path, (1e9, 1e9))
    assert context(box, "stripe webhooks") == ""
    assert "Paypal receipts" in context(box, "paypal receipts")
    path.unlink()
    assert context(box, "paypal receipts") == ""


def test_a_purge_deletes_the_index(box, large):
    context(box, "stripe webhooks")
    assert any(large.iterdir())
    deck = box.deck()
    deck.forget(deck.find("Stripe", everywhere=True), purge=True)
    assert not any(large.iterdir())
