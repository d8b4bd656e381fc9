"""Turn chat into a memory entry: drop the filler, keep the rule and its reason."""

from memdeck.lifecycle.extraction.mining.cues import ASKED_TO_REMEMBER
from memdeck.lifecycle.extraction.mining.phrases import entries, has_han, is_han
from memdeck.lifecycle.extraction.mining.sentences import Clause, Sentence
from memdeck.lifecycle.extraction.mining.terms import terms_of


def _longest_first(listing: str) -> tuple[str, ...]:
    return tuple(sorted(entries(listing), key=len, reverse=True))


# Removed from the start of any clause.
_LEAD_INS = _longest_first("""
    remember to, remember it, for next time, can you, could you, would you, remember this
    remember that, remember, keep in mind that, keep in mind, bear in mind, note that
    for future reference, for the record, note to self, make a note, write this down, heads up
    heads-up, fyi, psa, btw, by the way, just so you know, so you know, from now on, going forward
    in the future, in future, next time, please, pls, also, anyway, oh and, oh, ok, okay, ugh, hmm
    yeah, seriously, honestly, actually, like i said, as i said, i already told you, i told you to
    i told you, i already said, i said, and remember, and please, and also, and from now on
    one more thing
    能不能, 可不可以, 给我记住了, 给我记住, 你给我记住, 你记住, 请记住, 记住了, 记住啊, 记住
    帮我记一下, 你记一下, 记一下, 记下来, 记好了, 记一笔, 切记, 对了, 另外, 顺便说一下, 顺便说一句
    顺便提一句, 提醒一下, 提醒你一下, 注意一下, 还有以后, 以后, 今后, 往后, 从现在开始, 从今天起
    从今以后, 我都说了, 都说了, 我说了, 说了, 哦, 嗯, 唉
""")
_MOST_LEAD_INS = 4
# Removed from the end of any clause.
_TAILS = _longest_first("""
    please, pls, plz, btw, lol, tbh, thanks, thx, fyi, from now on, going forward, like i said
    啊, 呀, 哈, 啦, 嘛, 哦, 吧, 大哥, 兄弟, 老哥, 谢谢
""")
# Dropped when they are the whole clause.
_ASIDES = frozenset(
    entries("""
    no, nope, yes, yep, wait, stop, hm, fine, good, great, nice, cool, works, right, sorry, again
    wrong, note, important, careful, look, listen, dude, man, come on, wtf, ffs, damn, idiot, and
    you idiot, perfect, lgtm, looks good, that works, well, so, nearly, almost, argh, no no, gotcha
    we just went over this, before you start, context, for context, rule, one thing, watch out
    got it, understood, we talked about this, as mentioned, same as before, one to watch
    style thing, word of warning, be careful, do be careful, that was it
    好, 好的, 好了, 行, 可以, 可以了, 对, 不对, 不是, 不行, 错了, 不错, 等下, 等等, 停, 注意, 小心
    还有, 靠, 卧槽, 服了, 我服了, 笨蛋, 你傻, 你是不是傻, 我想起来了, 多少遍了, 几遍了, 又来了, 又来
    原因我知道了, 我知道了, 找到了, 想起来了, 算了, 记着, 记下, 难怪, 怪不得, 行了, 好吗, 行吗, 懂吗
    知道吗, 明白吗, 好不好, 都是, 都这样, 也是, 也一样
""")
)
# A short clause with one of these only announces the rule.
_ANNOUNCEMENTS = (
    *("general thing", "thing to know", "the trap", "a gotcha", "known gotcha", "general rule"),
    *("house rule", "standing rule", "ground rule", "our chats", "that in mind", "how many times"),
    *("second time", "third time", "last time i", "有个坑", "个坑", "老问题", "个规矩", "说过"),
    *("第二次", "第三次", "个习惯", "有个事", "提个醒", "standing request"),
)
_PADDING = frozenset({"noting", "worth", "future", "forget", "务必", "千万", "麻烦"})
_LONGEST_ANNOUNCEMENT = {False: 45, True: 9}  # characters, by whether it is Chinese


def tidy(clause: Clause) -> Clause | None:
    """The clause without its filler, or None if it is nothing else."""
    text = _without_tail(clause.text)
    for _ in range(_MOST_LEAD_INS):
        text = _without_lead_in(text)
    lowered = text.lower()
    if lowered in _ASIDES or not any(map(str.isalnum, text)) or _announces(lowered):
        return None
    if _only_asks_to_remember(clause.key):
        return None
    return clause._replace(text=_as_order(text))


def _only_asks_to_remember(key: str) -> bool:
    if not ASKED_TO_REMEMBER.found_in(key):
        return False
    return terms_of(ASKED_TO_REMEMBER.removed_from(key)) <= _PADDING


def _as_order(text: str) -> str:
    """Mend what is left of "remember not to" and "I told you never to"."""
    for remnant, order in (("not to ", "do not "), ("never to ", "never ")):
        if text.startswith(remnant):
            return order + text.removeprefix(remnant)
    return text


def _announces(text: str) -> bool:
    short = len(text) <= _LONGEST_ANNOUNCEMENT[has_han(text)]
    negated = any(word in text for word in ("not", "n't", "never", "不", "别"))
    return short and not negated and any(phrase in text for phrase in _ANNOUNCEMENTS)


def _without_lead_in(text: str) -> str:
    if not text.lower().startswith(_LEAD_INS):
        return text
    for lead_in in _LEAD_INS:
        if text[: len(lead_in)].lower() == lead_in:
            rest = text[len(lead_in) :]
            if not rest or is_han(lead_in[-1]) or rest[0] == " " or is_han(rest[0]):
                return rest.lstrip().removeprefix("的")
    return text


def _without_tail(text: str) -> str:
    for tail in _TAILS:
        if text[-len(tail) :].lower() == tail:
            rest = text[: -len(tail)]
            if is_han(tail[0]) or rest.endswith(" "):
                return rest.rstrip()
    return text


def entry_from(sentences: list[Sentence]) -> str:
    """Join what is left of some sentences as one sentence, with no final stop."""
    kept = [clauses for each in sentences if (clauses := list(filter(None, map(tidy, each))))]
    if not kept:
        return ""
    chinese = any(has_han(clause.text) for clauses in kept for clause in clauses)
    first, *others = (_joined(clauses) for clauses in kept)
    for word in ("and ", "but ", "so ", "And ", "But ", "So ", "还有", "但是", "不过"):
        first = first.removeprefix(word)
    if chinese:
        return "；".join([first, *others])
    return "; ".join([_capitalised(first), *map(_continued, others)])


def _joined(clauses: list[Clause]) -> str:
    *leading, last = clauses
    parts = (each.text + ("，" if each.end == " " else each.end) for each in leading)
    return "".join([*parts, last.text])


# Only words that cannot be a command or a name change case: `pnpm` must stay `pnpm`.
_PLAIN_OPENERS = frozenset(
    entries("""
    a, all, always, an, answer, any, anything, ask, avoid, before, do, don't, dont, each, every, i
    if, in, it, it's, its, keep, never, no, not, on, only, otherwise, our, prefer, put, run, stop
    that, the, there, they, this, to, use, we, when, whenever, write, you
    """)
)


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if text.partition(" ")[0] in _PLAIN_OPENERS else text


def _continued(text: str) -> str:
    opener = text.partition(" ")[0]
    plain = opener != "I" and opener.istitle() and opener.lower() in _PLAIN_OPENERS
    return text[0].lower() + text[1:] if plain else text
