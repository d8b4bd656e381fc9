"""What a statement is about."""

from memdeck.lifecycle.extraction.mining.phrases import entries, is_han, tokens_of

# Words that put what follows them in favour or out of it.
MARKERS = {
    **dict.fromkeys(
        entries("""
        use, using, prefer, always, to, ->, →, be, only, make it, 用, 换, 换成, 改成, 写成, 改用, 走
        交给, 放, 改回, 换回
        """),
        True,
    ),
    **dict.fromkeys(
        entries("""
        not, no, dont, never, stop, avoid, drop, remove, without, instead of, rather than, rid of
        replace, swap, back to, 别, 不, 禁止, 去掉, 删掉, 又是, 又用
        """),
        False,
    ),
}
REJECTS_WHAT_PRECEDES = frozenset({"->", "→", "去掉", "删掉", "删了", "换成", "改成"})

_STOP_WORDS = frozenset(
    """
    a about after again all already also always an and another any anything are as at back be
    because been before bit but by can cant code could did didnt do does doesnt dont each even ever
    every everything everywhere file fine for from get go goes got had has have here how i if im in
    instead into is isnt it its ive just keep know leave let lets like make me more much must my
    need never new no nope not now of off ok on once one only or other our out over please pls
    prefer put rather really remove replace rid said same say see should so some still stop swap
    switch than that thats the their them then there theres these they thing this those through
    time to told too up us use used using very want was way we were what when where which why will
    with without wont would write wrong yes you your youre avoid drop change
    """.split()  # noqa: SIM905
)
_STOP_CHARACTERS = frozenset(
    "的了吗呢吧啊呀嘛哦是在有和与或也都就还又再把被给让我你他它们这那哪个些么怎咋啥不别没要用"
    "得地着过说请一下里儿去掉换改成写加放走来到上好很太会能该应"
)


def terms_of(text: str) -> frozenset[str]:
    """Content words, and pairs of Chinese characters in place of segmented words."""
    return frozenset(stem(word) for word in words_of(text) if is_term(word))


def words_of(text: str) -> list[str]:
    tokens = tokens_of(text)
    words = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        chinese = is_han(token) and is_han(following)
        pair = token + following if chinese else f"{token} {following}"
        if pair in MARKERS or pair in REJECTS_WHAT_PRECEDES or (chinese and is_term(pair)):
            words.append(pair)
        elif token == "any" and not (following.isascii() and following.isalnum()):
            words.append("Any")  # With no noun after it, it is the type and not the stop word.
        else:
            words.append(token)
    return words


def is_term(word: str) -> bool:
    if word.isascii():
        return word[0].isalnum() and " " not in word and word not in _STOP_WORDS
    return len(word) == 2 and _STOP_CHARACTERS.isdisjoint(word) and word not in MARKERS


def stem(word: str) -> str:
    plural = len(word) > 3 and word.endswith("s") and not word.endswith("ss")
    return word[:-1] if plural else word
