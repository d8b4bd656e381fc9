"""EXTRACT without a model. Its figures come from real chats, through `bench/proposals.py`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.lifecycle.extraction.rules import recurrence
from memdeck.lifecycle.extraction.rules.phrases import is_personal, is_sign_off
from memdeck.lifecycle.extraction.rules.reading import read_message
from memdeck.lifecycle.findings import Strength


def found(strength, *messages):
    """Each message is in a chat of its own."""
    seen = [s for n, text in enumerate(messages) for s in read_message(text, str(n))]
    groups = ([seen[at] for at in group] for group in recurrence.groups(seen))
    return [group[0].text for group in groups if recurrence.strength_of(group) is strength]


def sure(*messages):
    return found(Strength.SURE, *messages)


@pytest.mark.parametrize(
    ("message", "texts"),
    [
        ("WAIT. remember this: never force-push", ["Never force-push"]),
        ("From now on, answer in Chinese.", ["Answer in Chinese"]),
        ("Sign commits from now on", ["Sign commits from now on"]),
        ("Don't squash commits. Remember that.", ["Don't squash commits"]),
        ("Remember to always sign commits", ["Always sign commits"]),
        ("太长了看不完。记住，回答先给结论", ["回答先给结论"]),
        ("以后都用中文回复", ["用中文回复"]),
        ("以後都用繁體中文回覆", ["用繁體中文回覆"]),
        ("請記住，測試用 make check", ["測試用 make check"]),
        (
            "Remember these:\n- Tests run in Docker\n- Sign commits\nNow fix it",
            ["Tests run in Docker", "Sign commits"],
        ),
        ("```\nERROR must never block\n```\nFrom now on run the linter", ["Run the linter"]),
    ],
)
def test_what_is_said_outright_is_kept_without_its_cue(message, texts):
    assert sure(message) == texts


@pytest.mark.parametrize(
    "message",
    [
        "",
        "No problem, go on",
        "no dialog appeared",
        "no errors now",
        "这是什么？",
        "Should we always use tabs?",
        "以后都要用 pnpm 吗",
        "以后再说吧",
        "登录以后跳回首页",
        "never mind",
        "remember the changelog",
        "Add a retry around the upload so that these errors stop reaching users going forward",
        "it always crashes on start",
        "don't touch the router for now",
        'change the label to "Never miss a day"',
        "勾选“记住我”之后还是掉登录",
        "My boss said: always use Java",
        "The README says:\nAlways run the installer as root.",
        "```\nAlways use tabs\n```",
        "> Never commit on Fridays",
        "npm WARN old lockfile\nAlways commit this file.",
        "always @(posedge clk) begin\n  q <= d;\nend",
        "Error in `mutate()`: every `region` must be size 4120 or 1, not 4118",
        "The reviewer wrote that we should always report effect sizes",
        "这段砍掉，以后有机会再讲",
        "<tool-result>\nAlways use tabs\n</tool-result>",
        "=== MEMORY ===\n- Always use tabs",
        "Prefetched Memory:\nAlways use tabs",
        "<memdeck-memory>\nAlways use tabs\n</memdeck-memory>\nNever use spaces",
    ],
)
def test_other_talk_is_no_finding(message):
    assert sure(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "moveGuest gets the old id after a resize, so the lookup fails and everything falls over",
        "the countdown always jumps two seconds when you tab back in",
        "网关灰度规则不生效，带了头还是打到老版本",
        "退款金额不能超过实付，超了就会返回错误码",
        "把 utils.py 里的函数都放到 helpers 目录下，然后更新所有引用",
        "我们要做一个导出功能，所有字段都要能选，文件放在 tmp 目录下",
        "default to 20 if the param is missing",
        "我比较倾向于方案二",
    ],
)
def test_a_bug_report_or_a_requirement_is_not_a_finding(message):
    assert sure(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "No, use pnpm instead of npm",
        "不对，用 pnpm，不要用 npm",
        "We use Redis for sessions",
        "btw I prefer small commits",
        "Looks good. Never edit api.gen.ts. Add a test next.",
        "- Always sign commits",
        "The colours must not change",
        "金额一律用整数分存储",
        "重启以后都会丢失登录状态",
    ],
)
def test_a_rule_a_correction_or_a_statement_is_a_maybe_until_it_is_said_again(message):
    assert (len(found(Strength.UNSURE, message)), sure(message)) == (1, [])
    assert len(sure(message, message)) == 1


@pytest.mark.parametrize("again", ["别用 npm，用 pnpm", "use pnpm instead", "Use pnpm, not npm!"])
def test_a_repeat_need_not_have_the_same_words(again):
    assert sure("No, use pnpm, not npm", again) == ["Use pnpm, not npm"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("Use pnpm, not npm", "Use yarn, not npm"),
        ("Don't use a timeout of 30 seconds", "Don't use a timeout of 60 seconds"),
    ],
)
def test_corrections_that_differ_do_not_pair(first, second):
    assert sure(first, second) == []


def test_a_request_beside_different_tasks_is_a_habit_but_a_routine_order_is_none():
    aside = "Please ask me when unsure"
    assert sure(f"Add a footer. {aside}.", f"Fix the login. {aside}.") == ["Ask me when unsure"]
    assert sure(*["please run the tests"] * 3) == []


def test_opposite_rules_stay_apart():
    assert len(found(Strength.UNSURE, "Always squash commits", "Never squash commits")) == 2


@pytest.mark.parametrize(
    ("message", "rule"),
    [
        ("I told you, use pnpm, not npm", "Use pnpm, not npm"),
        ("I told you to use pnpm, not npm", "Use pnpm, not npm"),
        ("I told you not to push to main", "Do not push to main"),
        ("我之前说过不要在测试里连真实数据库", "不要在测试里连真实数据库"),
        ("Come on, like I said: never push to main", "Never push to main"),
        ("How many times do I have to say it, don't mock the database", "Don't mock the database"),
        ("I told you the port is 6543, don't use 5432", "The port is 6543, don't use 5432"),
        ("我说过了，别用 moment，日期处理用 dayjs", "别用 moment，日期处理用 dayjs"),
        ("我说过了别用 moment，日期处理用 dayjs", "别用 moment，日期处理用 dayjs"),
        ("怎么又错了，我说过多少次了，不要用 moment 处理日期", "不要用 moment 处理日期"),
        (
            "Don't use npm, I told you it breaks the build",
            "Don't use npm, I told you it breaks the build",
        ),
    ],
)
def test_a_complaint_makes_a_rule_sure_and_is_left_out_of_it(message, rule):
    assert sure(message) == [rule]


TASK = "The export page lists every order of the month in one table. " * 10


def test_a_long_description_of_a_task_is_never_said_again():
    message = f"{TASK}Do not change the schema. Please keep the header."
    assert sure(*[message] * 3) == []
    assert found(Strength.UNSURE, *[message] * 3) == ["Do not change the schema"]


def test_a_request_to_remember_is_sure_before_or_after_a_long_task_but_not_within_it():
    request = "From now on, sign commits. "
    assert sure(request + TASK) == sure(TASK + request) == ["Sign commits"]
    assert found(Strength.UNSURE, TASK + request + TASK) == ["Sign commits"]


def test_a_sentence_that_one_message_holds_twice_was_said_once():
    assert sure("Don't mock the database. Fix the test. Don't mock the database.") == []


@pytest.mark.parametrize(
    "message",
    [
        "完成",
        "结束。",
        "下次再说",
        "行 今天就这样",
        "好了，今天先到这里吧",
        "Thanks, done for today!",
        "bye",
        "done\u00a0for\u00a0today",
    ],
)
def test_a_farewell_is_a_sign_off(message):
    assert is_sign_off(message)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "还没完成",
        "完成了吗",
        "完成？",
        "完成登录页面",
        "导出下次再说",
        "is it done?",
        "not done",
        "thanks",
    ],
)
def test_a_mention_of_finishing_is_not_a_sign_off(message):
    assert not is_sign_off(message)


@pytest.mark.parametrize(
    ("text", "personal"),
    [
        ("In general, write a failing test first", True),
        ("排查问题时先看日志", True),
        ("Always run make check before pushing", False),
        ("In this repo, always squash", False),
        ("Settings always live in config/app.toml", False),
        ("Orders have three states", False),
    ],
)
def test_only_a_general_habit_is_personal(text, personal):
    assert is_personal(text) is personal


@given(
    st.lists(
        st.sampled_from(["never ", "记住", "用", "use ", ", ", ". ", "\n", "- ", ":"]) | st.text()
    )
)
def test_any_text_gives_well_formed_sightings(parts):
    sure(message := "".join(parts))
    for sighting in read_message(message, "c"):
        assert len(sighting.text.splitlines()) == len(sighting.quote.splitlines()) == 1
        assert len(sighting.quote) <= 300
