"""Comparisons of exact wording, strict enough that one of the two texts may be dropped."""

from memdeck.text.similarity.lexicon import FAMILIES
from memdeck.text.similarity.profile import (
    ARTICLES,
    BREAKS,
    LONGEST,
    Profile,
    is_negated,
    is_number,
    read,
)
from memdeck.text.terms import word_set

Clause = tuple[str, ...]

_EMPHASIS = word_set("please always must do 请 的 都 要 必须 务必 一定 一律 统一")
_EQUIVALENTS = {
    **dict.fromkeys(
        word_set("never don't mustn't 不要 别 勿 切勿 禁止 严禁 不得 不许 不准"), "not"
    ),
    **dict.fromkeys(word_set("使用 采用"), "用"),
    "之前": "前",
    "之后": "后",
    "can't": "cannot",
}
# Words that tie a clause to its neighbours, so that it means something else alone or moved.
_CONDITIONS = word_set("""
    if when whenever unless except only until while but however although though otherwise else or
    formerly previously used was were now anymore longer outdated obsolete deprecated wrong false
    incorrect bad mistake rarely seldom sometimes maybe optional optionally off disabled ? 吗
    如果 若 时 时候 除 只 仅 只能 但 但是 不过 否 不然
    或 或者 以前 曾 现在 不再 废 错 错误 可选 关闭
""")
_SEQUENCE = word_set(
    "then first next finally before after so because it 先 再 然后 前 后 所以 因为"
)
_POINTERS = word_set("that this that's 这 那 这个 那个")
_PLACES = word_set("on in for with without under during at before after 在 对")
_SCOPES = _PLACES | word_set("前 后 里 中 下 上")
_SENTENCE_ENDS = frozenset(".!;。")
# Written without their spaces. "since" also starts a time, so it needs its comma.
_REASONS = word_set("because ,since sothat 因为 因為 以免 免得 原因是")
_LEAST_RULE = 2


def is_rewording(a: Profile, b: Profile) -> bool:
    """Whether the texts differ only in articles, emphasis and the order of independent clauses."""
    if a.units.keys() != b.units.keys() or _is_cut(a) or _is_cut(b):
        return False
    first, second = _clauses(a.words), _clauses(b.words)
    if first == second:
        return ("?" in a.words) == ("?" in b.words)
    return sorted(first) == sorted(second) and _is_list_of_rules(a) and _is_list_of_rules(b)


def is_part(part: Profile, whole: Profile) -> bool:
    """Whether `whole` holds `part` as whole sentences, and neither limits nor withdraws it."""
    return _sentences_before(part, whole) is not None


def is_continued(start: Profile, whole: Profile) -> bool:
    """Whether `whole` is `start` word for word, and then a further sentence or a reason."""
    return _sentences_before(start, whole) == 0


def is_within(part: Profile, whole: Profile) -> bool:
    """Whether one sentence of `whole` is `part` with words added, which may narrow a rule."""
    if part.weight < _LEAST_RULE or not part.units.keys() <= whole.units.keys():
        return False
    wanted = [word for clause in _clauses(part.words) for word in clause]
    for sentence in _sentences(whole):
        rest = (word for clause in _clauses(sentence) for word in clause)
        if all(word in rest for word in wanted):
            return True
    return False


def _sentences_before(part: Profile, whole: Profile) -> int | None:
    if not part.units or not part.units.keys() <= whole.units.keys() or _is_cut(whole):
        return None
    if part.denied != whole.denied & part.units.keys():
        return None
    short, long = _sentences(part), _sentences(whole)
    for start in range(len(long) - len(short) + 1) if len(short) < len(long) else ():
        end = start + len(short)
        if long[start:end] == short:
            before = [clause for sentence in long[:start] for clause in _clauses(sentence)]
            if before and (":" in whole.words or any(map(_sets_scope, before))):
                return None
            after = [_clauses(sentence) for sentence in long[end:]]
            if any(clauses and clauses[0][0] in _PLACES for clauses in after):
                return None
            added = [*before, *(clause for clauses in after for clause in clauses)]
            return start if all(_adds(clause, part) for clause in added) else None
    return None


def _sentences(text: Profile) -> list[Clause]:
    """A reason counts as a sentence of its own."""
    sentences: list[list[str]] = [[]]
    for at, word in enumerate(text.words):
        if word in _SENTENCE_ENDS or _opens_reason(text.words[at : at + 3]):
            while sentences[-1] and sentences[-1][-1] in BREAKS:
                sentences[-1].pop()
            sentences.append([])
        if word not in _SENTENCE_ENDS:
            sentences[-1].append(word)
    return [tuple(sentence) for sentence in sentences if sentence]


def _opens_reason(words: Clause) -> bool:
    return any("".join(words[:count]) in _REASONS for count in range(1, len(words) + 1))


def _is_cut(text: Profile) -> bool:
    return len(text.normal) > LONGEST


def _clauses(words: Clause) -> list[Clause]:
    clauses: list[list[str]] = [[]]
    for word, following in zip(words, [*words[1:], "."], strict=False):
        clause = clauses[-1]
        if word in BREAKS and word not in "!?":
            clauses.append([])
        elif word in ARTICLES and following not in BREAKS:
            continue
        # `not always` is not `not`, and a word that ends its clause is no mere emphasis.
        elif word not in _EMPHASIS or following in BREAKS or clause[-1:] in (["not"], ["不"]):
            clause.append(_EQUIVALENTS.get(word, word))
    return [tuple(clause) for clause in clauses if clause]


def _is_list_of_rules(text: Profile) -> bool:
    """Whether the order of the clauses is free. Two things to do may be steps; bans are not."""
    clauses = _clauses(text.words)
    return (
        {":", "(", *_CONDITIONS, *_SEQUENCE}.isdisjoint(text.words)
        and not any(map(_sets_scope, clauses))
        and sum(clause[0] != "not" for clause in clauses) <= 1
    )


def _sets_scope(clause: Clause) -> bool:
    """Whether a clause says where or when the next applies: `On Windows, ...`."""
    return clause[0] in _SCOPES or clause[-1] in _SCOPES or len(clause) < 3


def _adds(clause: Clause, part: Profile) -> bool:
    """Whether a clause brings something new, and no condition, denial or rival for `part`."""
    if not _CONDITIONS.isdisjoint(clause):
        return False
    units = read(clause)
    if is_negated(clause) and not (units and _POINTERS.isdisjoint(clause)):
        return False
    # `Wait 30 s, 60 on CI` revises the number; `Wait 30 s with 4 workers` does not.
    names = {unit for unit, _, _ in units}
    has_numbers = any(map(is_number, part.units)) and any(map(is_number, names))
    if has_numbers and (is_number(clause[0]) or not names.isdisjoint(part.units)):
        return False
    families = {FAMILIES[unit] for unit in part.units if unit in FAMILIES}
    return not any(
        denied != (unit in part.denied)
        if unit in part.units
        else not denied and FAMILIES.get(unit) in families
        for unit, _, denied in units
    )
