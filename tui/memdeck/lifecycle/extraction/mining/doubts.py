"""Wording that ties a statement to the moment, or to someone else. See `phrases` for notation."""

from memdeck.lifecycle.extraction.mining.phrases import Phrases

FOR_NOW = Phrases(
    """
    for now/today/the_moment/the_demo/this, this time/once/one/pr/ticket/sprint/week/month/task/run
    today/tonight/tomorrow/temporarily/temporary/yet, right now, at the moment, next week, hold off
    later |, leave/dont/wait/skip/keep * until/til/till, this morning/afternoon, minutes ago
    just now, until/by/on monday/tuesday/wednesday/thursday/friday, while i/im/were
    this evening/weekend/year/round/batch, while youre there/at, in a minute/bit/sec
    for the time being
    暂时, 临时, 这次, 本次, 这回, 这个 pr/mr/需求/版本, 这期, 这版, 这周, 下周, 今天, 今晚, 明天
    今天下午, 这两天, 这几天, 眼下, 待会, 一会, 回头, 再说
    先 别/不/这样/这么/用着/放/写死/跳过/凑合, 现在 先/有人, 试试, 刚才, 你/我/那/我们/咱们 先
    | 先 把/给/用, 演示, 别/不要 现在, 现在 别/不要, 有人在, 正在, 下午, 今早, 这 场/单/一轮/一版
    月底, 先不管
    """,
    unless="""
    not just this time/once/one, not just for/ today, temporary files/tables
    从今天, 不只/不止/不光 是/ 这次, 临时 表/文件/目录, 先 给结论/说结论/问
    一下午, 一个下午, 每天下午, forget/remember/note this one
    """,
)
DEFERRAL = Phrases("以后/下次/下回/往后 有/要是/如果/需要/等 * 再")
# Tested on the opening of a sentence: "..., so add a redirect" is advice, not a request.
ORDER = Phrases(
    """
    | add/fix/make/write/create/implement/build/find/check/look/investigate/update/change/move
    | rename/try/show/give/rerun/revert/refactor/remove/delete/figure/help/lets/now/go/send/bump
    | set/turn/convert/migrate/port/split/extract/replace/merge/generate/open/read/review/debug
    | put/pull/take/clean/hide/sort/print/return/wire/hook/upgrade/install/finish/start/continue
    | run/deploy/rewrite/redo/explain/list/compare/draft/need/next/skip/leave/swap/switch/undo
    | 把/请/帮/再/继续/给/加/写/做/新增/实现/删/去掉/重构/改成/生成/你把/那就/那你/麻烦
    """,
    unless="""
    make sure/a_note, | build/run/deploy/list/set/review/merge with/via/is/are/runs
    给我的, 请求
    """,
)
# After one of these, an "always" or a "never" specifies the thing to be built.
BRIEF = Phrases(
    """
    | write/create/implement/build/add/make me/ a/an, i/we need/want a/an, id like a/an
    写个, 写一个, 做个, 做一个, 加个, 加一个, 实现一个, 帮我 写/做/实现
    """
)
REQUEST = Phrases(
    """
    i/we need/want a/an/the/to, id like, can/could you, take/have a look, any idea/ideas
    find/figure out, look into, we will/ need a/an, can fix it/that/this, | lets, let me know
    帮我, 帮忙, 看下, 看看, 看一下, 查下, 查查, 查一下, 排查, 加个, 加一个, 写个, 写一个, 做个
    做一个, 改/修/跑/补/调/优化/处理/实现/分析/定位/确认 一下/下, 补个, 再 加/补/写/来, 改成, 调到
    我想 要/做/加, 需求, 瞧瞧, 吧 |
    列/讲/贴/找/统计/整理 一下, 说一下 这个, 把 * 然后, 顺便 告诉/把, 是干嘛
    """,
    unless="是吧, 对吧, 了吧",
)
SYMPTOM = Phrases(
    """
    is/are/its/im/was always/still/ broken/failing/returning/showing/getting/crashing/empty/wrong
    it/this/that always/never/still, keeps crashing/failing/getting/showing/coming/throwing
    somewhere/sometimes/randomly/suddenly/weird/annoying/disappears/flickers/freezes/stuck/blank/spinner
    all the time, a mess, since yesterday/the_update/the_upgrade/the_last, stopped working
    for some reason, i always/never/keep forget/forgetting/understood/remember/get/mix
    my bad/fault/mistake, users/customers are/say/report/cant, i think/guess/wonder
    maybe/probably/might/seems, not sure, is/are missing/slow/off, has/have failed/been_failing
    comes/come out/back, too slow, it only fails/happens, flaky, | users/customers get/see/lose
    总是, 老是, 偶尔, 有时, 突然, 还是 不/没/会/报/是, 一直 不/没/转/报/显示, 好像, 可能, 估计
    不知道, 奇怪, 必现, 有些用户, 有的用户, 反馈, 都忘, 记不住, 怎么回事, 感觉, 不对劲, 对不上 |
    不刷新, 不显示, 没释放, 特别慢, 很慢, 卡在, 卡一下, 怪了, 看起来, 报错了, 正常 |
    随机 挂/失败/报错
    """
)
# What the person is looking at, or has just done, as opposed to how things always are.
SCENE = Phrases(
    """
    this/that page/screen/button/test/function/error/bug/query/endpoint/export/file/script/form
    | this/that is/looks/still, when/after/if/time i
    i just/ get/got/see/moved/tried/ran/clicked/changed, thats wrong, now, anymore, is/are still
    should, supposed to, expected, you just/ broke, ive, already, anything/everything else
    the rest of, click/clicking/tap/tapping, that was me, sorry, was/were
    这个 页面/按钮/接口/函数/方法/报错/问题/弹窗/脚本/文件/功能, 现在, 我 刚/点/试/改/跑, 点击, 点了
    应该, 昨天, 昨晚, 早上, 刚刚, 其他 不/的, 别的不, 是我, 按钮, 弹窗
    """,
    unless="that was it, 只 改/动 这个, time i point/ask/correct",
)
HEARSAY = Phrases(
    """
    says/said/wrote/claims/suggests/suggested/recommends, according to, pasted
    label/copy/title/tooltip/banner/placeholder/message/text to/should_say/should_read, | translate
    原话, 文案, 翻译 成/一下/下, 写着, 写的是, 提示语, 他说, 她说, 听说, 据说, 通知 |, 群里
    产品/运营/同事/老板/客户/文档/网上/测试/领导/文档里/文档上/策划/设计/经理/甲方/姐/哥/总/们 说
    docs/rules/guidelines/they/people say, wants/asked/asks/reckons/thinks, should read/say
    反映, 批注, 要求 * 之前/必须, 那边说, 有人说, 人家说, 提的单, 投诉说
    """,
    unless="i/we already/just/ said/wrote, that said, just/still says",
)
# One event explained, where a pitfall would say what happens whenever.
DIAGNOSIS = Phrases(
    """
    so |/ the/everything/everyone/half, because the/it, is/are wrong, fail/fails on/at
    doesnt/didnt say/show/load/open, cant find, has/have gaps, didnt/wasnt/hasnt/havent
    is not allowed |, not met |, so |/ he/she
    所以 * 了 |, 所以 * 的时候, 了 | * 了 |, 没有 重新/调/传, 也 没报错/不高/正常, 不动了, 有的/有些
    有一个, 出来的 * 是个
    """
)
# What the thing being built is to do.
REQUIREMENT = Phrases(
    """
    need/needs/has/have to be/include/show/run/have/support/display, should be/show/have/return/add
    要 显示/支持/排/传/能/有/展示/置灰/提示, 返回错误, 每人, 提示, 标红, 标黄, 封顶
    """,
    unless="没有/没/无 任何/ 提示",
)
