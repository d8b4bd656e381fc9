"""Recognise the message with which a person ends a session."""

import re

from memdeck.lifecycle.extraction.mining.phrases import entries

_LONGEST = 80

_FAREWELLS = entries("""
    done, all done, were done, we are done, im done, i am done, finished, thats all, that is all
    thats it for today, thats it for now, thats enough for today, thats a wrap, call it a day
    calling it a day, call it a night, wrap up, wrap it up, wrapping up, signing off, logging off
    stop here, bye, goodbye, good night, goodnight, see you, see you tomorrow, see you next time
    talk tomorrow, continue tomorrow, pick this up tomorrow, end session, end of session
    完成, 结束, 完工, 收工, 下班, 下次再说, 下次再聊, 下次继续, 下次见, 下回再说, 改天再说, 改天再聊
    明天继续, 明天再说, 明天再弄, 明天见, 今天就这样, 今天先这样, 今天就先这样, 今天到这, 今天就到这
    今天先到这, 先到这, 今天就先到这, 就到这, 到此为止, 再见, 拜拜, 晚安, 任务完成, 全部完成
    会话结束, 结束会话, 结束对话
""")
_COURTESIES = entries("""
    ok, okay, alright, great, good, cool, nice, perfect, thanks, thank you, thx, cheers, lets, well
    so, and, i think, for today, for now, for the day, for tonight, for the night, here
    好, 好的, 行, 嗯, 那, 那就, 可以, 谢谢, 多谢, 谢, 辛苦, 我, 我们, 咱们, 今天, 已, 已经, 了, 啦
    吧, 哈, 啊, 里, 儿, 不错
""")
_PHRASES = sorted(_FAREWELLS + _COURTESIES, key=len, reverse=True)
_SEPARATORS = re.compile(r"[\s,.!;~，。！；、～…—-]+")


def is_sign_off(message: str) -> bool:
    """Whether the message is a farewell, with nothing besides but courtesies."""
    if len(message) > _LONGEST:
        return False
    rest = _SEPARATORS.sub(" ", message.lower().replace("'", "").replace("’", "")).strip()
    said_farewell = False
    while rest:
        phrase = next((phrase for phrase in _PHRASES if _opens(rest, phrase)), None)
        if phrase is None:
            return False
        said_farewell = said_farewell or phrase in _FAREWELLS
        rest = rest.removeprefix(phrase).lstrip()
    return said_farewell


def _opens(text: str, phrase: str) -> bool:
    if not text.startswith(phrase):
        return False
    following = text[len(phrase) : len(phrase) + 1]
    return not (phrase.isascii() and following.isascii() and following.isalpha())
