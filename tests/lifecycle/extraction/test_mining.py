import time
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.proposals import DATA, score
from memdeck.lifecycle.extraction.mining import (
    consolidate,
    is_personal,
    is_sign_off,
    read_message,
)
from memdeck.lifecycle.findings import Sighting


def merged(sightings):
    groups = consolidate(sightings)
    return [SimpleNamespace(kind=g[0].kind, text=g[0].text, remarks=g) for g in groups]


def findings(*messages):
    """The findings of one chat."""
    return merged([remark for text in messages for remark in read_message(text, "chat")])


def findings_across(*messages):
    """The findings when each message is in a chat of its own."""
    return merged([remark for text in messages for remark in read_message(text, text)])


def correction(text, chat="chat"):
    return Sighting("correction", text, text, chat)


@pytest.mark.parametrize(
    ("name", "precision", "recall"),
    [("conversations.jsonl", 0.95, 0.9), ("conversations-tuning.jsonl", 0.95, 0.93)],
)
def test_committed_conversations_stay_above_their_floor(name, precision, recall):
    right, proposed, facts = score(DATA / name)
    assert right / proposed >= precision
    assert right / facts >= recall


@pytest.mark.parametrize(
    ("message", "kind", "text"),
    [
        ("WAIT. remember this: never force-push", "preference", "Never force-push"),
        ("From now on, answer in Chinese.", "preference", "Answer in Chinese"),
        ("btw I prefer small commits", "preference", "I prefer small commits"),
        ("太长了看不完。记住，回答先给结论", "preference", "回答先给结论"),
        ("这次就算了，以后不要自动提交", "preference", "不要自动提交"),
        ("以后的提交信息用英文", "preference", "提交信息用英文"),
        ("Don't squash. Remember that.", "pattern", "Don't squash"),
        ("记住：测试用 make check 跑", "pattern", "测试用 make check 跑"),
        (
            "Looks good. Never edit api.gen.ts. It gets overwritten by the build. Add a test next.",
            "pitfall",
            "Never edit api.gen.ts; it gets overwritten by the build",
        ),
        ("No, use pnpm, not npm", "correction", "Use pnpm, not npm"),
        ("No, not npm", "correction", "Not npm"),
    ],
)
def test_a_remark_is_the_statement_without_its_filler(message, kind, text):
    assert read_message(message, "c") == [Sighting(kind, text, message, "c")]


def test_a_list_of_rules_gives_a_remark_each():
    remarks = read_message("- Always sign commits\n- Never rebase main", "c")
    assert [remark.text for remark in remarks] == ["Always sign commits", "Never rebase main"]


def test_a_rule_is_found_beside_a_paste():
    log = "ERROR worker must never block\n" * 500
    (remark,) = read_message(f"```\n{log}```\nFrom now on run the linter first", "c")
    assert remark.text == "Run the linter first"


def test_a_long_quote_is_cut():
    (remark,) = read_message("Never deploy on a Friday, " + "it goes badly, " * 22, "c")
    assert len(remark.quote) == 300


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
        "it always crashes on start",
        "don't touch the router for now",
        'change the label to "Never miss a day"',
        "勾选“记住我”之后还是掉登录",
        "My boss said: always use Java",
        "The README says:\nAlways run the installer as root.",
        "```\nAlways use tabs\n```",
        "> Never commit on Fridays",
        "npm WARN old lockfile\nAlways commit this file.",
        "Slide three:\n- Always pin versions\n- Remember: backups are not restores",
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
def test_other_talk_gives_no_remark(message):
    assert read_message(message, "c") == []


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
    assert findings(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "Always run the linter before committing",
        "From now on answer in Chinese",
        "I prefer tabs",
        "记住：测试命令是 make check",
        "Remember that staging uses port 8443",
        "以后都用中文回复",
        "以后都用中文回复，好吗？",
        "angles are radians internally, degrees only at the UI boundary",
        "Stock is counted by the crate, which is 24 tins, but parcels go out in single tins",
        "House rules:\n- Never rebase main",
        "we commit the output of forge snapshot with every contract change",
    ],
)
def test_a_plain_rule_is_a_finding(message):
    assert len(findings(message)) == 1


@pytest.mark.parametrize(
    ("message", "subject"),
    [
        ("Uploads are visible while still partial. Learned that the hard way", "Uploads"),
        ("Give me dplyr, here and anywhere else", "dplyr"),
        ("修 bug 先写一个能复现的测试，这是我的习惯", "测试"),
        ("大改之前先把方案发我看一眼，这个以后都是", "方案"),
        ("这批秤一断电皮重就清零，你记着点，碰到骤降先查这个", "断电"),
        ("Give me the whole formula each time, never just the part that changed", "formula"),
    ],
)
def test_a_comment_on_a_rule_keeps_the_rule(message, subject):
    (finding,) = findings(message)
    assert subject in finding.text


@pytest.mark.parametrize("message", ["No, use pnpm instead of npm", "不对，用 pnpm，不要用 npm"])
def test_a_correction_is_a_finding_only_once_it_recurs(message):
    monday, tuesday = (read_message(message, chat) for chat in ("monday", "tuesday"))
    assert merged(monday) == []
    assert len(merged(monday + tuesday)) == 1


@pytest.mark.parametrize("gather", [findings, findings_across])
@pytest.mark.parametrize(
    "again", ["别用 npm，用 pnpm", "use pnpm instead", "No, use pnpm, not npm"]
)
def test_a_correction_seen_twice_is_one_finding(gather, again):
    (finding,) = gather("No, use pnpm, not npm", again)
    assert (finding.kind, len(finding.remarks)) == ("correction", 2)
    assert "pnpm" in finding.text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use tabs, not spaces", "Use tabs, not spaces"),
        ("Use tabs, not spaces", "Use tabs instead of spaces."),
        ("Use tabs, not spaces", "Indent with tabs, not spaces"),
        ("Do not add comments", "Don't add comments to the code"),
        ("注释用中文", "注释要用中文写"),
    ],
)
def test_evidence_is_the_very_remarks_passed_in(first, second):
    remarks = [correction(first, "monday"), correction(second, "tuesday")]
    (finding,) = merged(remarks)
    assert [id(remark) for remark in finding.remarks] == [id(remark) for remark in remarks]


@pytest.mark.parametrize("chat", ["chat", "another"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("Use pnpm, not npm", "Use yarn, not npm"),
        ("Use a timeout of 30 seconds", "Use a timeout of 60 seconds"),
        ("Run the emulator", "Do not run the emulator"),
        ("Use blue for the button", "Use an icon for the button"),
    ],
)
def test_corrections_that_differ_do_not_pair(first, second, chat):
    assert merged([correction(first), correction(second, chat)]) == []


def test_a_loose_repeat_pairs_only_within_a_chat():
    messages = "打日志用 zap", "log.Println 也不行，采集那边只收 zap 的输出"
    assert len(findings(*messages)) == 1
    assert findings_across(*messages) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("保留两位小数", "合计那行怎么是一长串，两位小数"),
        ("take the pcall off that", "you wrapped the loader in pcall too?? let it throw"),
        ("别写 any", "又一个 any, 写 interface"),
    ],
)
def test_a_reproach_repeats_the_correction_before_it(first, second):
    (finding,) = findings(first, second)
    assert (finding.kind, len(finding.remarks)) == ("correction", 2)


@pytest.mark.parametrize("order", ["please run the tests", "加个单测", "帮我改一下"])
def test_a_routine_order_is_no_correction_however_often_it_comes(order):
    assert findings(order, order) == []


def test_different_rules_in_one_chat_stay_apart():
    assert len(findings("Always use pnpm", "I prefer tabs", "以后都用中文回复")) == 3


def test_a_correction_that_is_a_lasting_rule_needs_no_repeat():
    assert len(merged([correction("Never use npm")])) == 1


def test_a_rule_absorbs_the_correction_that_led_to_it():
    (finding,) = findings("use pnpm here", "I told you, always use pnpm")
    assert (finding.text, len(finding.remarks)) == ("Always use pnpm", 2)


def test_opposite_rules_stay_apart():
    assert len(findings("Always squash commits", "Never squash commits")) == 2


def test_a_thousand_leftovers_are_quick_and_do_not_pair():
    remarks = [correction(f"Use lib{n} in the form, not old{n}", f"c{n % 40}") for n in range(1000)]
    started = time.process_time()
    assert merged(remarks) == []
    assert time.process_time() - started < 3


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
        ("Write a failing test before fixing a bug", True),
        ("排查问题时先看日志", True),
        ("Always run make check before pushing", False),
        ("In this repo, always squash", False),
        ("Settings always live in config/app.toml", False),
        ("Orders have three states", False),
    ],
)
def test_only_a_general_habit_is_personal(text, personal):
    assert is_personal(text) is personal


@pytest.mark.parametrize(
    "unit", ["a", " ", "\n", '"', "“", "a.", "用", "never, ", "ok ", "记住", "always x. ", "<a>\n"]
)
@pytest.mark.parametrize("width", [900, 1_000_000])
def test_a_megabyte_of_junk_is_quick(unit, width):
    line = unit * (width // len(unit))
    message = "\n".join([line] * (1_000_000 // width))
    started = time.process_time()
    read_message(message, "c")
    is_sign_off(message)
    is_personal(message)
    merged([correction(message)] * 2)
    assert time.process_time() - started < 1


@given(st.lists(st.sampled_from(["never ", "记住", "用", "use ", ", ", ". ", "\n"]) | st.text()))
def test_any_text_gives_well_formed_remarks(parts):
    remarks = read_message("".join(parts), "c")
    merged(remarks)
    for remark in remarks:
        assert len(remark.text.splitlines()) == len(remark.quote.splitlines()) == 1
        assert len(remark.quote) <= 300
