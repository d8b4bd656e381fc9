"""Wording that shows a statement outlasts the task at hand. The notation is in `phrases`."""

from memdeck.lifecycle.mining.phrases import Phrases

# Each of these is enough alone.

ASKED_TO_REMEMBER = Phrases(
    """
    | remember, please/pls remember, one/thing/something to remember |
    keep/bear in mind, keep/bear this/that in mind, memorize
    for future reference, for the future |, for the record, note for later/the_future/next_time
    note to self, make a note, write this/that down, | note this/that down/|, to/in your/ memory |
    记住, 记一下, 记下来, | 记下 |, | 记着, 记好, 记牢, 牢记, 切记, 谨记, 记一笔, 记到 记忆/脑子
    你/给我/帮我 记着/记下, 长点记性
    """,
    unless="""
    remember me/when/what/how/where/why/to/if, in memory |, to memory |
    记住 我/密码/登录/账号/用户/上次 |, 记住 密码/登录/账号/用户/上次/状态, 没/能/会/自动 记住
    | 我记住
    """,
)
FROM_NOW_ON = Phrases(
    """
    from now/here on, going/moving forward, in the/ future, henceforth, ever again, as a rule
    | next time, standing rule/order/instruction/request, general/house/ground/hard/golden/team rule
    rule of thumb, a permanent thing/rule
    | 下次/下回 别/不要/记得/先/用/要/请/注意/直接, 下次/下回 * 的时候/之前/记得
    | 以后/往后/之后都/后续都, 今后, 以后 别/不要/不许/不准/统一/记得/请/给我
    以后 都 要/用/走/按/得/放/照/这样/别/不要, 你/我们/咱们/但/还有/另外/那/记住/记得/对了/所以 以后
    从 现在/今天/今 开始/起, 一律, 铁律, 永远 别/不要/不许/不准/不能/用/要/都要, 一概, 任何时候
    任何情况, 以后 也是/也一样/也这样
    """,
    unless="""
    in the/ future we/i might/may/could, maybe/perhaps in the/ future, next time |/i/it/we
    以后/下次/下回/往后/今后 再/有空/有时间/可能/也许/说不定/的事/吧/见/继续/接着/要做/会
    往后 挪/移/推/排/放
    """,
)
EVERYWHERE = Phrases(
    """
    for/in/across/on all/every/any/future my/of_my/ chat/chats/project/projects/repo/repos
    for/in/across all/future my/our/ sessions/conversations, for/in/across all our chats/projects
    goes for all/any/every/anything/everything, not just here/now/this/today
    here and/or anywhere/everywhere/elsewhere
    whatever the project/language/repo, no matter the/which/what project/language/repo
    不管/无论 哪个/什么 项目/语言, 哪个/什么/所有/任何 项目/语言 都, 所有项目
    """
)
ALWAYS_OR_NEVER = Phrases(
    """
    | always/never, | ever, | you should/must/ always/never, | you can never, | dont/do_not ever
    you only ever, we should/must/ always/never, we only/dont ever, please always/never
    should/must always/never go/use/live/be_run/be_used/be_edited/be_committed
    remember to always/never, | can/could/would you please/ always/never, you never to
    you to always/never
    | 请/ 总是/始终/永远 用/使用/保持/先, 严禁, 绝对 不要/不能/不许/不准/别, 千万 别/不要/不能
    """,
    unless="""
    never mind/seen/heard/happened/worked/works/had/got/did/was/been/thought/knew/used/said/saw
    always/never returns/fails/shows/crashes/gets/happens/fires/loads/finishes/ends/comes/|
    always/never happy/good/glad/nice/gonna/going/again/ending
    always 是/都/会
    always the/a/an/at/on/in/0/null/empty/been/has/is/forget
    we never/always got/did/had/finished/fixed/tested/talked/figured/decided/said/get/see/forget
    """,
)
TASTE = Phrases(
    """
    i really/much/generally/usually/always/strongly/personally/just/ prefer/hate/dislike/despise
    i really/generally/usually/always/ like my/to/when/having/things/seeing/small/short
    i dont/do_not like, i cant stand, how/way i like/work, my preference/style/habit/pet_peeve
    im not a fan, id rather you, i never/always want, i like * better/more/short/small/kept/written
    我 个人/ 比较/更/一直/一向/还是/就/是/不/不太/很/最/特别/ 习惯/喜欢/偏好/讨厌/反感
    我 看/写/读 代码/文档 喜欢/习惯, | 不/ 喜欢/习惯, 我的 习惯/偏好/风格/原则, 个人 习惯/偏好
    我 都/一般/通常 习惯, 我 最烦/受不了/看不惯
    """,
    unless="""
    i prefer option, | i like/prefer/hate it/this/that/these/those/the/how
    i dont like it/this/that/the/how
    我习惯了 |, 喜欢/讨厌 这个/这版/那个/这种/第/刚才
    """,
)
SCARS = Phrases(
    """
    gotcha, footgun, pitfall, the/a trap, bit/bitten/burned/burnt/bites us/me/by/before/everyone
    got/been bitten/burned/burnt, the hard way, known issue/problem/quirk/bug/trap, beware
    cost/took us/me a/an/two/three/half/hours/days, we/i lost/wasted a/an/two/three/half/hours/days
    trips/tripped/catches/caught everyone/people/us, has happened before, took down/prod
    有/个/的/大/老/踩/小 坑, 踩过, 坑过, 栽过, 吃过 亏/一次, 出过 事/问题/一次, 翻过车, 教训, 老问题
    老毛病, 查了/坑了/折腾了/害 我/我们 一/半/两/好/查
    """
)

# These add up.

THIS_PROJECT = Phrases(
    """
    this/our/the_whole repo/project/codebase/monorepo/repository/team/shop/company
    round/around here, in the repo/codebase/project/monorepo, repo-wide, project-wide
    这个/这/本/我们/咱们/咱/整个/我们的 项目/仓库/工程/代码库, 这个/这/本 repo/project
    项目/仓库/工程/组/团队/公司 里, 我们 组/团队/公司/这边/这儿/这里/这套, 咱们 组/这
    """
)
AGREEMENT = Phrases(
    """
    convention/conventions/policy, house style, the/our/one rule, rule is/here, by design
    on purpose, deliberately, intentionally, source of truth
    nobody/no_one edits/touches/pushes/commits, in anything you
    项目/仓库 里/ 只/都/ 用, 一直 都/ 这样/是这样/用的, 约定, 规范, 规矩, 规定, 惯例, 统一, 故意
    为准, 我们/咱们 只/都/不/一直/ 用/走, 我们/咱们 * 都是/全是/是按, 固定 是/用/走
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
    """,
    unless="别的, 别人, 别名, 区别, 特别, 分别, 级别, 类别, 识别, 要不要, 能不能, 我记得, 不记得",
)
LAYOUT = Phrases(
    """
    live/lives/sit/sits/belong/belongs/go/goes in/under/through/next_to/via, come/comes from
    is/are always/all/ generated/stored/kept/named/prefixed/pinned/vendored/managed/defined/built
    is/are always/all/ run/written/done/read/cut/made/set with/by/in/via/through/from
    run/runs/deploy/deploys/build/builds with/via/through/from, the command, the way to
    | to run/build/deploy/test/release/start/regenerate, start/end with, auto-generated
    are all, is/are the old/legacy/deprecated
    放在, 放到, 都 放/走/写/用/存, 都在/都是 * 里/下/目录, 写在, 存在 * 里, 生成的, 命名, 前缀, 开头
    都/只/统一/一律/变更/改动/请求/配置/通信/调用 走, 跑/执行/是 make/gradle/mvn
    跑/执行 npm/pnpm/yarn/cargo/uv/docker, 用 make, 废弃, 弃用, 命令是, 格式 是/用, 入口 是/在
    是在/是从/是按/是由/是用/是通过 * 的 |, 目录下, 就是 make/npm/pnpm/yarn
    部署/发版/打包/发布/构建/编译/跑测试/启动 是/用/走/就是/都是/只能/统一
    """,
    unless="dont/lets/to go",
)
DEFINITION = Phrases(
    """
    is/are always/all/ stored/kept/ in/as cents/seconds/milliseconds/ms/pence/metres/minor_units
    is/are always/all/ stored/ in/ utc, stands for, | 0/1/-1/null/none/empty means
    are named/prefixed/suffixed, we call
    单位 是/都是/用/统一, 存的 是/都是, 是按 * 存, 指的是, 的意思是, 表示 * 不是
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
    """,
    unless="""
    i/we will/wont, 就 行/好/够/可以
    会不会, 会 议/员/话/计/儿, 开/一/待/等/机/组/周/例/晨/学/体/社/我/我不/我自己 会
    """,
)
CONDITION = Phrases(
    """
    unless, without, the moment, if you, even if/though
    的话, 只要 * 就, 一 * 就 会/挂/崩/炸/报/断/丢/死, | 不 * 就
    超过/不加/不带/没加/忘了/少了/漏了/改了 * 就/会
    """,
    unless="就 行/好/够/可以, | 不 对/是/行/用/然",
)
HISTORY = Phrases(
    """
    last time/month/year, the last, happened, found that/this/it out, years/months ago
    上回, 上次, 上个月, 去年, 当年, 好几 回/次, 投诉过, 赔过, 丢过, 挂过, 崩过, 中过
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
    静默, 悄悄, 不报错, 不会报错, 没有/没 任何/ 提示/报错, 覆盖, 冲掉, 截断, 吞掉, 清掉, 死锁, 限流
    上限, 根本不, 被回收, 被杀, 缓存, 随机, 封 ip/号, 不生效, 不支持, 不兼容, 看不出, 测不出, 被拒
    被封, 最多, 也 返回/是 200, 线程安全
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
    you should know, worth knowing/noting, thing/things to know/about, for context
    in general, turns out
    注意, 小心, 当心, | 提醒, 提醒 你/一下/一句, 提一句, 说一下, 说一声, 跟你说
    告诉你, 你 要/得 知道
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
    """
)
MANNER = Phrases(
    """
    ask/check_with/tell/show me first/before, ask me |, you dont have/need to ask, dont guess
    without asking, your answers/replies/responses, keep answers/replies/responses/explanations
    answer/reply/respond/talk in/to_me/with, every/each reply/answer/response
    apologizing/apologising/preamble/emoji/emojis/pleasantries, commit messages, i can read
    i dont need/want, for me, i want you to, stop asking/saying
    给我 看/讲, 跟我 讲/说, 我 不看/看不懂, 我的代码, 我 点头/确认/同意, 你再 动手/改, 客气, 啰嗦
    贴出来, 回答, 回复, 回我, 跟我 说话/确认/商量, 问我, 问过我, 解释, 废话, 客套, 道歉, 表情
    我自己 来/会, 提交信息
    """,
    unless="解释 一下/下",
)
