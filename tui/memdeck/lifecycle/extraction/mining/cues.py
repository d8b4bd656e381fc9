"""Wording that says outright that a statement is to last. The notation is in `phrases`."""

from memdeck.lifecycle.extraction.mining.phrases import Phrases

ASKED_TO_REMEMBER = Phrases(
    """
    | remember, please/pls remember, one/thing/something to remember |, keep/bear in mind
    keep/bear this/that in mind, memorize, for future reference, for the future |, for the record
    note for later/the_future/next_time, note to self, make a note, write this/that down
    | note this/that down/|, to/in your/ memory |, dont/do_not forget this/that |/one
    worth remembering, for next time, for later/your reference, | take/please note |/that
    jot/file/note this/that/it down/away, in/to/for your notes, to/should/must remember this/that |
    commit this/that/it to memory, | hold/hang on to this/that |
    记住, 记一下, 记下来, | 记下 |, | 记着, 记好, 记牢, 牢记, 切记, 谨记, 记一笔, 记到 记忆/脑子
    你/给我/帮我 记着/记下, 长点记性, 记在心, 记个事, 记一条, 记上 |
    写进/写到/记进/记到/存进/存到/加到 你的/ 记忆/笔记/备忘/memory
    这个/这点/这条/这事 你/ 别忘/不要忘/要记/得记, 留个 底/备忘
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
    rule of thumb, a permanent thing/rule, from today/this_point on/onwards/forward/|
    standing preference/policy, make it/that a habit/rule, make that/this the/your default
    default to them/it/that/those, | never again, as a habit
    下次/下回 * 别/不要/顺手/记得, | 下次/下回 别/不要/记得/先/用/要/请/注意/直接
    下次/下回 * 的时候/之前/记得, | 以后/往后/之后都/后续都, 今后
    以后 别/不要/不许/不准/统一/记得/请/给我, 以后 都 要/用/走/按/得/放/照/这样/别/不要
    你/我们/咱们/但/还有/另外/那/记住/记得/对了/所以 以后, 从 现在/今天/今 开始/起, 一律, 铁律
    永远 别/不要/不许/不准/不能/用/要/都要, 一概, 任何时候, 任何情况, 以后 也是/也一样/也这样
    立/定 个/条/一条/一个 规矩/规则/约定, 再也 别/不要/不许, 从今 往后/以后, 长期有效, 养成习惯
    我/大家/反正/不过/而且/总之/这个/这种/这类/麻烦/请 以后, 以后都这, 但凡, 下不为例
    """,
    unless="""
    in the/ future we/i might/may/could, maybe/perhaps in the/ future, next time |/i/it/we
    以后/下次/下回/往后/今后 再/有空/有时间/可能/也许/说不定/的事/吧/见/继续/接着/要做/会
    往后 挪/移/推/排/放
    下次 打开/启动/登录/进入/进来/访问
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
    applies to/ everything/everywhere/all/any/every, not only here/now/this/today, across the board
    whatever/whichever we are/ work/working/do, whatever were working, any/every project/language |
    in any/every language/codebase, anything/everything/whatever else/ you write/draft/send/produce
    any/all/every * you write/draft/make/produce/generate for me, whenever you * me
    哪个/什么/所有/任何 repo/仓库/project 都, 别的/其他 项目 也, 到哪都, 不管 做/写 什么
    不只/不止/不光/不限于 是/ 这次/这个项目/这一次, 给我 写/画/出/做/生成 的 * 都
    true of/for all/any/every/everything, all my projects/code/repos/stuff/work
    | always/no_exceptions |, 哪次都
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
    id/i_would always/much/generally/far rather, i/id always/much/generally/ favour/favor
    ill/id take * over * any day, work/works best/better for me, drive/drives me mad/nuts/crazy/up
    i find * easier/harder/hard/clearer/distracting/unreadable/noisy/tiring, i cant abide/bear
    id sooner, suit/suits me better/best, im a/an * person |, im allergic, personal preference/taste
    style thing/note/preference, how i want * handled/done/written, i like * to be
    i read/follow * easily/better/faster, i like/want * everywhere, i like * on/in/for everything
    我 个人/ 比较/更/一直/一向/还是/就/是/不/不太/很/最/特别/ 习惯/喜欢/偏好/讨厌/反感
    我 看/写/读 代码/文档 喜欢/习惯, | 不/ 喜欢/习惯, 我的 习惯/偏好/风格/原则, 个人 习惯/偏好
    我 都/一般/通常 习惯, 我 最烦/受不了/看不惯
    我 个人/ 就/只/不/更/比较/一向/向来 爱/偏爱/倾向于/偏向, 我 一向/向来/一贯/历来
    我 * 习惯 是/了用, 看着 就/ 烦/头疼, 我 宁可/宁愿, 我 看/写/做 * 习惯, 是我 的/ 习惯
    """,
    unless="""
    i prefer option, | i like/prefer/hate it/this/that/these/those/the/how
    i dont like it/this/that/the/how
    我习惯了 |, 我 一向/向来 记不/搞不/分不, 喜欢/讨厌 这个/这版/那个/这种/第/刚才
    喜欢/倾向于/偏向 方案/第/前者/后者/这个/那个
    """,
)
SCARS = Phrases(
    """
    gotcha, footgun, pitfall, the/a trap, bit/bitten/burned/burnt/bites us/me/by/before/everyone
    got/been bitten/burned/burnt, the hard way, known issue/problem/quirk/bug/trap, beware
    cost/took us/me a/an/two/three/half/hours/days, we/i lost/wasted a/an/two/three/half/hours/days
    trips/tripped/catches/caught everyone/people/us, has happened before, took down/prod
    thats/is how we lost/broke/ended, learned/learnt that/this, ask me how i know, caught us/me out
    stung us/me, fell/fallen for/into that/this/it, whatever you do, one to watch
    有/个/的/大/老/踩/巨/很/天 坑, 踩过, 坑过, 栽过, 吃过 亏/一次, 出过 事/问题/一次, 翻过车, 教训
    老问题, 老毛病, 查了/坑了/折腾了/害 我/我们 一/半/两/好/查, 中过招, 上过当, 被坑, 坑了, 坑人
    吃过 * 亏, 血泪, 就是这么 挂/废/丢/爆/没/炸/坏
    查了/耗了/坑了/折腾了/耽误了 我/我们/ 一下午/一天/半天/一晚上/两天
    """
)
