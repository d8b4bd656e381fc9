"""Wording that marks a correction. The notation is in `phrases`."""

from memdeck.lifecycle.extraction.mining.phrases import Phrases

LONGEST_REMINDER = 3  # words

REDIRECTS = Phrases(
    """
    | use/dont/do_not/stop/no/not/drop/swap/switch/replace/prefer/avoid/keep, instead, rather than
    we dont, should be/use/go, make it/that/them/those/these, get rid of, not, ->, we use
    | remove/lose/take/put/redo/rewrite/convert, please/pls |, goes/go/belongs in/through
    | move * into, | thats * its/were
    包一层, 加上, →, 用, 换, 改成, 写成, 改回, 去掉, 删掉, 删了, 别, 不要, 不是, 应该, 走, 交给
    不行, 要/都/得 加/带/写/放, 挪 * 去
    | take * off/out, were on, 拿掉, 改 用/为/叫, 少用, 不许, 提成, 抽成, 包成
    """,
    unless="""
    no problem/worries/rush/idea/thanks/need/luck/change/difference/error/errors/|, keep going
    is/are/its/was/does/did/im/still not, not sure/yet/now/bad/really/quite/working/that/this
    dont worry/know/bother/think/see, take/put a_look/your_time/it_back, | please/pls |
    用户, 不用了, 没用, 有用, 调用, 引用, 应用, 作用, 费用, 能用, 好用, 禁用, 启用, 占用, 复用, 用例
    别的, 别人, 别名, 区别, 特别, 分别, 级别, 类别, 识别, 别急, 要不要, 是不是, 还是不行, 走了
    应该 是/可以/没
    """,
)
# These say how a thing is to be done. That is a correction only where no new task is being set.
PRESCRIBES = Phrases(
    """
    | quote/wrap/spell/call/pass/stick/mark/store/declare, only |, for that/those/these |
    needs/need to be, should/must stay/have/come, stay/stays, goes/go on/after/before/under/at
    挪到, 放, 写到, 统一, 不能, 要, 得, 拆成, 做成, 加, 存, 传, 改
    that/those/these with/into/as a/an, 保留
    on/in that/those/these, on it/them |
    """,
    unless="""
    要 不/是/么, 不要紧, 需要, 主要, 重要, 只要, 想要, 觉得, 记得, 懒得, 得到, 保存, 内存, 缓存
    库存, 存在, 上传, 放大, 播放, 加载, 改 好/完/了/的, 能不能
    """,
)
TOLD_BEFORE = Phrases(
    """
    i/we already/just/ said/told/asked/mentioned, went over/through this, been over/through this
    as mentioned/discussed/before, second/third/last time, how many times, you keep/still
    youre still, same as before/earlier/the_rest/above, same thing/mistake/problem/here
    like/as before/earlier, what did i say, once more, we agreed/covered, youve gone back
    yet another, come on |, for the umpteenth/last, we talked/spoke about this/that
    说了, 说过, 讲过, 强调过, 第二次, 第三次, 几遍, 你又, 怎么又, 咋又, 怎么还, 刚说, 刚讲, 提过
    再说一遍, 老毛病, 跟刚才一样, 同上
    """
)
AGAIN = Phrases(
    """
    again/another/still, too |, as well, is/are/came back, back to/in
    你也, 也没, 又没, 还有 几/一/两, 没 换/改, 又, 还是 用/写, 里 还是, 还在, 也是, 也不行, 也要
    也得, 也一样
    crept/sneaked/snuck/slipped, | more, either |, 还是, 回来了, 漏了, 忘了, 仍然
    in/on it/there now, 冒出
    """,
    unless="""
    try/go/run/run_it/check/once/thanks/it/failed/fails/failing/crashed/broke/down/red again
    still broken/failing/fails/not/doesnt/no/crashes/slow/red/getting/the_same/wrong/happens
    add/try/need another
    又 挂/崩/报/失败/超时/卡/不行/红/坏/断, 还是 不/没/报/会/一样/挂/慢
    还是 掉/闪/崩/错/空/有问题
    still reports/returns/says/shows/counts/works
    """,
)
REPROACH = Phrases(
    "why is/are/did/does, where did * come from, 怎么, 咋, 谁让你", unless="怎么 办/样/回事"
)
# Pointing at a thing, or reporting what happened, corrects no habit.
INCIDENTAL = Phrases(
    """
    | change/make/rename this, | 把 这个/那个/这里, | 这个/这里 不要/别/改/换
    i meant/mean, the other, that/this/left/right/first/second/top/bottom one, call/name it
    wrong file/one/page/branch/button, typo
    appeared/appears/happened/happens/showed/shows/displayed/visible/found/loading/responding
    came/comes/popped/pops up, no output/response/results/effect
    我说的是, 我是说, 我指的, 左边, 右边, 另一个, 写错了, 说错了, 没反应, 不显示, 没出来, 不能用
    用不了
    """
)
