"""Wording that suggests a standing fact, but not alone. See `phrases` for notation."""

from memdeck.lifecycle.extraction.mining.phrases import Phrases

THIS_PROJECT = Phrases(
    """
    this/our/the_whole repo/project/codebase/monorepo/repository/team/shop/company
    round/around here, in the repo/codebase/project/monorepo, repo-wide, project-wide
    in/on/across this app/game/service/system/package/library/site/stack/lab/firmware, in our
    这个/这/本/我们/咱们/咱/整个/我们的 项目/仓库/工程/代码库, 这个/这/本 repo/project
    项目/仓库/工程/组/团队/公司 里, 我们 组/团队/公司/这边/这儿/这里/这套, 咱们 组/这
    系统/库/代码/数仓/平台/游戏/固件 里, 这套 系统/代码/框架, 全 站/项目/系统/公司
    我们 厂/院/所/店/家/系统
    """
)
AGREEMENT = Phrases(
    """
    convention/conventions/policy, house style, the/our/one rule, rule is/here, by design
    on purpose, deliberately, intentionally, source of truth
    nobody/no_one edits/touches/pushes/commits, in anything you
    项目/仓库 里/ 只/都/ 用, 一直 都/ 这样/是这样/用的, 约定, 规范, 规矩, 规定, 惯例, 统一, 故意
    为准, 我们/咱们 只/都/不/一直/ 用/走, 我们/咱们 * 都是/全是/是按, 固定 是/用/走
    our standard/practice/process/format/scheme/style, the norm/standard |/is/here, canonical
    做法是, 标准是, 流程是, 口径, 原则上, 为基准, 说了算
    is/are the only/single, is what has/needs/counts/we, isnt done, 唯一 的/ 来源/入口/标准
    """,
    unless="不规范, 不统一, 统一 一下/下, 规范 一下, privacy/retry/cache policy",
)
OURS = Phrases(
    "we/our/ours/us/were_on, here |, here is/are/use/uses/go/goes, 我们, 咱, 这边, 这套",
    unless="""
    we need/want/just/should/could/can/talked/discussed/changed/did/added/were/had/will/might
    can/could/should/did/let we/us, | here is/are
    我们/咱们 先/来/继续/需要/要做/刚
    """,
)
EVERY_TIME = Phrases(
    """
    always/never/every/each/any/anything/anywhere/everywhere/whenever/ever, | all/everything/nothing
    all the/our/new, are all, by default, | new, no exceptions
    都, 所有, 每个, 每次, 每条, 每晚, 每天, 每张, 任何, 凡是, 全部, 一般, 默认, 永远, 从来不, 一直是
    新增的
    每 期/回/一/月/周/年/行/台, 全是, 一向, 各, 到处, 从不
    """,
    unless="我都, 都 行/可以/好了/过了/没/试/不行/挂/错/对, all good/fine/done/green, never mind",
)
OBLIGATION = Phrases(
    """
    must/mustnt/required/requires/mandatory/forbidden/banned/off-limits, has/have/needs to
    not allowed, | dont/do_not/avoid/stop/quit, make sure, you need/cant, only, nobody/none
    need/needs * or, | no, isnt/arent allowed
    必须, 务必, 一定要, 不能, 不许, 不准, 不允许, 禁止, 不要, 别, 只能
    只 用/认/支持/走/收/有/在/改/允许, 不直接, 不用, 一起, 得 放/带/加/用/走/手动/重启/自己/避开/等
    不互相, 都/就/还/前/后/完 要/得, | 得/要 先/用/走/加/带, 得先, 要先, 记得, 才 能/会/行/生效
    cant/cannot/shouldnt be, neednt, no need
    不得, 不可, 还得, 得 写/改/过/按/在/从/把/跑/靠/是, 才是, 只 填/写/存/放/留/看/算
    """,
    unless="别的, 别人, 别名, 区别, 特别, 分别, 级别, 类别, 识别, 要不要, 能不能, 我记得, 不记得",
)
LAYOUT = Phrases(
    """
    live/lives/sit/sits/belong/belongs/go/goes in/under/through/next_to/via, come/comes from
    is/are always/all/ generated/stored/kept/named/prefixed/pinned/vendored/managed/defined/built
    is/are always/all/ run/written/done/read/cut/made/set with/by/in/via/through/from
    run/runs/deploy/deploys/build/builds with/via/through/from, the command, the way to
    | to run/build/deploy/test/release/start/regenerate, start/end with, auto-generated, are all
    is/are the old/legacy/deprecated
    get/gets validated/built/generated/run/deployed/checked/tagged/logged/reviewed/published
    we keep/put/store, comes/come/ships/ship with a/an/its
    every/each * gets/needs/carries/has a/an/its, talk/talks * through
    is/are defined/declared/registered/configured/kept in/under, a fresh checkout/clone/install
    prefixed/suffixed, keyed on/by, is/are listed/sorted/ordered/named/tagged by/after
    building/flashing/testing/deploying/releasing/linting/formatting is
    owns/manages/generates them/it/those/all, anything/everything under/in * is/stays/gets/goes
    stay/stays out of, hand written/edited, by hand |, its/is make/npm/pnpm/yarn/cargo/tox/gradle
    are plain * under/in, happens/happen in the client/server/backend/frontend/ui
    放在, 放到, 都 放/走/写/用/存, 都在/都是 * 里/下/目录, 写在, 存在 * 里, 生成的, 命名, 前缀, 开头
    都/只/统一/一律/变更/改动/请求/配置/通信/调用 走, 跑/执行/是 make/gradle/mvn
    跑/执行 npm/pnpm/yarn/cargo/uv/docker, 用 make, 废弃, 弃用, 命令是, 格式 是/用, 入口 是/在
    是在/是从/是按/是由/是用/是通过 * 的 |, 目录下, 就是 make/npm/pnpm/yarn
    部署/发版/打包/发布/构建/编译/跑测试/启动 是/用/走/就是/都是/只能/统一
    都是/是 靠/以/先过/经过/通过, 都 按/过/由/靠/归, 归 * 管, 全部/一律/只 通过/经过/体现在, 要过
    先过, 是 * 出的/管的/跑的/起的/生成/维护的, 敲/用/跑/执行 * 就行, 本地 起/跑/启动, 集中在, 收在
    登记, 定义在, 配在, 名字是, 写法, 沉到, 抽到, 不直接, 不互相, 只留, 按 * 分 目录/文件夹/模块/包
    在 * 下/里 * 一个 目录/文件
    """,
    unless="dont/lets/to go, off/it/that by hand",
)
DEFINITION = Phrases(
    """
    is/are always/all/ stored/kept/ in/as cents/seconds/milliseconds/ms/pence/metres/minor_units
    is/are always/all/ stored/ in/ utc, stands for, | 0/1/-1/null/none/empty means
    are named/prefixed/suffixed, we call
    单位 是/都是/用/统一, 存的 是/都是, 是按 * 存, 指的是, 的意思是, 表示 * 不是
    | each/every row/record/entry/line * is/represents one/a, what we store/keep/call/mean
    is/are always/all/ measured/counted/numbered/expressed/indexed in/from, zero-based/one-based
    our * is/are all/always/in, | in * means
    格式 固定/ 是, 原点 在/是, 编号 规则/ 是, 代表的是, 我们 管/把 * 叫
    names/ids/keys/codes/numbers are the/a/an/always/all/made, | 0/1 是/表示/代表, 为 0/1/空 的是
    是从 * 算/数/开始/起
    """
)
# A bug report says "this, so that". A pitfall says what would follow, on what condition, and often
# when it last did.
CONSEQUENCE = Phrases(
    """
    otherwise, or else/it/the/you/they/youll/itll, will/wont/itll/youll, means, because
    so a/an/any/you/dont/never/always/use/anything, we * so
    if/when/without/after/once/so * breaks/fails/blows/hangs/dies/crashes/gets/get/drops/stops/loses
    不然, 否则, 因为, 导致, 会, 必 崩/挂/炸/报/丢, 也 跑不/起不/用不, 直接 * 就/必
    就 被/挂/崩/炸/报/断/丢/死/直接/查不到/找不到/没了
    ends/end up, leaves them/it/you/the, which kicks/breaks/means/makes/takes, and then, | so
    就 清/掉/变/成/全/乱/废/卡/白/闪退/失效/重/少/多/错/没/不, 等于, 迟早, 结果就
    """,
    unless="""
    i/we will/wont, 就 行/好/够/可以
    会不会, 会 议/员/话/计/儿, 开/一/待/等/机/组/周/例/晨/学/体/社/我/我不/我自己 会
    """,
)
# How a thing behaves when left to itself.
BEHAVIOUR = Phrases(
    """
    by default, unless told, itself
    会 把/被/自动/先/给/连/在后台, 还会, 都会, 也会, 只会, 默认 是/会
    """,
    unless="我 都会/也会/还会/会把/只会",
)
CONDITION = Phrases(
    """
    unless, without, the moment, if you, even if/though
    的话, 只要 * 就, 一 * 就 会/挂/崩/炸/报/断/丢/死, | 不 * 就
    超过/不加/不带/没加/忘了/少了/漏了/改了 * 就/会
    | if/once, whenever, as soon as, until, anything that/over/above/past/longer/bigger/with
    goes/go/is over/past/above/beyond, more/longer/bigger/larger/older than
    一旦, 一 * 就, 超过, 大于, 多于, 直接 * 会/就, 后才, 才 发现/崩/报
    """,
    unless="就 行/好/够/可以, | 不 对/是/行/用/然",
)
HISTORY = Phrases(
    """
    last time/month/year, happened, found that/this/it out, years/months ago
    上回, 上次, 上个月, 去年, 当年, 好几 回/次, 投诉过, 赔过, 丢过, 挂过, 崩过
    last spring/summer/autumn/winter/quarter/season/week/release, we/i once, | lost a/an, twice now
    之前 * 过, 以前, 前年, 上一版, 就是这么, 发过, 出过, 烧过, 废过, 错过一
    """
)
HAZARD = Phrases(
    """
    silently/quietly/overwritten/overwrites/clobbers/wipes/wiped/corrupts/destroys/deadlocks
    truncates/swallows/ignores/rejects/throttles/rate-limits/caches/strips/kills/lies
    with no error/warning/output, without any/a/an/ error/warning/telling, blows/blow up
    doesnt/does_not/dont/wont/cant work/fire/support/reload/run/apply on/in/with/under/inside
    more than once, out of order, gets/get reverted/replaced/dropped/killed/reset/cached
    returns 200, capped/limited at/to, limit is/of, case-sensitive, not thread-safe/idempotent
    treats/treat * as
    reboots/resets/reuses/purges/evicts/reverts/rounds/expires/drops/mangles/skips
    without a trace/peep/word/sound, nothing in the/ logs/log/dmesg, no cutoff/undo/backup/warning
    cant/dont/never trust, cant rely, wont stick/survive, doesnt purge/clear/reset/roll/check/warn
    looks/look exactly/just/ like, only shows/works, for real
    bans/blocks/refuses/chokes/bounces/discards/misses, still reports/returns/says success/ok/200
    wipe/overwrite/truncate/swallow/throttle/corrupt, nothing * survives, takes/take/brings * down
    vanish/vanishes
    静默, 悄悄, 不报错, 不会报错, 没有/没 任何/ 提示/报错, 覆盖, 冲掉, 截断, 吞掉, 清掉, 死锁, 限流
    上限, 根本不, 被回收, 被杀, 缓存, 随机, 封 ip/号, 不生效, 不支持, 不兼容, 看不出, 测不出, 被拒
    被封, 最多, 也 返回/是 200, 线程安全, 不能信, 信不得, 动不得, 碰不得, 改不得, 不可靠, 不可逆
    清零, 重置, 顺带, 连带, 偷偷, 自动 * 掉, 看不到, 发现不了, 没备份, 撤不回, 回不来, 不留日志
    裁掉, 丢掉, 抹掉, 照样, 防着, 全丢, 全废, 全乱, 全错, 不是同一
    """,
    unless="覆盖率, 覆盖到",
)
ENVIRONMENT = Phrases(
    """
    ci/staging/prod/production/simulator/emulator/sandbox/locally/windows/cluster/vpn/runner
    vendor/upstream/legacy/gateway/proxy/firewall/runners, their api/server/sdk
    线上, 生产, 测试 环境/库/服, 预发, 沙箱, 模拟器, 真机, 集群, 内网, 网关, 第三方, 上游, 对方
    服务器, 那边, 机器, 平台, 版本
    """
)
HEADS_UP = Phrases(
    """
    fyi/heads-up/psa/careful, heads up, | note/important/context, watch out, be aware, so you know
    you should know, worth knowing/noting, thing/things to know/about, for context, in general
    turns out, just so youre aware, be warned, word of warning, | warning, bear/mind that
    good to know, the catch, | mind the, i should say/mention/warn/add, one thing |
    注意, 小心, 当心, | 提醒, 提醒 你/一下/一句, 提一句, 说一下, 说一声, 跟你说, 告诉你
    你 要/得 知道, 留意, 留神, 提个醒, 有个事, 交代, 顺便说, 补充 一下/一点/一句, 说清楚, 要知道
    难怪, 怪不得, 你得知道, 说明一下, 得说
    """,
    unless="没注意, 注意 力/到/看, 不小心",
)
ROUTINE = Phrases(
    """
    | whenever/when/if you, before/after/time you, before/after every/each/any
    before committing/pushing
    when/after writing/adding/changing/editing/touching/reviewing/explaining
    之前 必须/都/要/先/一定/得, 的时候 别/不要/要/先/记得
    提交/推送/发版/上线/合并/动手/改代码 前/之前, commit/push 前/之前, 改完, 每次 改/提交/加/写/发
    before a/any merge/release/commit/push/deploy, with every/each, 之前 先/必须/要, 每次 * 都要
    before running/deleting/changing/merging/deploying/touching/writing, at every
    每 年/月/周/季度 * 一次
    """
)
MANNER = Phrases(
    """
    ask/check_with/tell/show me first/before, show/tell me * before, ask me |
    you dont have/need to ask, dont guess, without asking, your answers/replies/responses
    keep answers/replies/responses/explanations, answer/reply/respond/talk in/to_me/with
    every/each reply/answer/response, apologizing/apologising/preamble/emoji/emojis/pleasantries
    commit messages, i can read, i dont need/want, for me, i want you to, stop asking/saying
    when/whenever you write/explain/answer/reply/show/give/suggest/need
    you write/talk/speak to/for me, apologise/apologize, ask me
    tell me * instead/rather/plainly/straight, of mine, back at/to me, tell me, say so
    explain/explaining things, you can just, i ever need, i only ever/ want * when/where
    would/id like you to * same/always, whenever youd
    给我 看/讲, 跟我 讲/说, 我 不看/看不懂, 我的代码, 我 点头/确认/同意, 你再 动手/改, 客气, 啰嗦
    贴出来, 回答, 回复, 回我, 跟我 说话/确认/商量, 问我, 问过我, 解释, 废话, 客套, 道歉, 表情
    我自己 来/会, 提交信息, 给我 写/出/画/发/列 的, 我 只/就 想/要 看, 跟我聊, 直接 说/告诉, 明说
    不用 先/每次/老, 别 每次/每回/老, 给我 列/贴/发, 贴给我, 看不进去, 别等我, 跟我说
    我 只 写/用/看/认, 别给我, 我 不常, 跟我 写/用, 发我, 我 读着/看着, 我 同意/确认/看 了再
    让我 * 的时候, 跟我 * 的时候
    """,
    unless="解释 一下/下, tell me how/what/why/when/if/which/where",
)
CUSTOM = Phrases(
    """
    been that/this way, always has/have been, how we do/did/work/handle, the usual/normal way/route
    is/are normal/expected/deliberate, normally/usually/traditionally/historically, were/are/is on
    all through, same in/for/across the/all/every, across all/every/the, throughout, as usual
    everyone/everybody, internally, at the boundary, append/read only, append-only/read-only
    | our * is/are
    一向, 向来, 历来, 一贯, 从来都, 平时都, 通常, 一直都, 一直是, 一直 是/都/都是/ 这么/这样
    都 这样/一样/这么/如此/是这么, 本来就, 是正常的, 历史遗留, 共用, 固定, 老规矩, 常年, 对外, 内部
    我们的/咱们的 * 是
    """
)
# Someone who corrects a belief says what is so, and what only seems so.
CONTRAST = Phrases(
    """
    | not, rather than, instead of, despite, isnt/arent/not really/actually, is/are actually/really
    is/are just/only, and it isnt, but it/they isnt/doesnt/arent/dont, nothing else, is/are neither
    其实, 实际上, 可不是, 不是真, 并不, 而不是, 而是, 只是, 却, 别看, 虽然, 看着, 不在, 不等于
    不代表, | 不 调/存/写/查/看/算, 不碰, 不 按/靠/走/依赖
    """
)
ABOUT_ME = Phrases(
    """
    im/i_am a/an/new/not_a/colourblind/colorblind/dyslexic/usually/often/mostly, my eyes/english
    i usually/mostly/only/dont/cant read/use/work/review/know/speak/follow, im a bit
    i write/think/work in, i struggle/skim, i cant open/see/hear * from/on/in this/my, im no expert
    我 * 不熟/不懂/不太懂/不好/看不清, 我是 新手/做/搞/色, 我 不是 做/搞/学
    我 平时/一般/通常/都是/经常, 我 有点/有些/眼睛/英文/英语, 我 不是 程序员/开发/科班/专业
    我 不看/不会/不写/读着/看不懂
    """
)
