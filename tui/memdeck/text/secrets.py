"""Find and mask credentials in text.

Known key formats are recognised on sight. Any other value is judged by its shape and its context:
the weaker the context, the more it has to look like a secret.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

MASK = "••••••"


class Secret(NamedTuple):
    """Where a secret value lies. `kind` is "key", "url" or "password"."""

    start: int
    end: int
    kind: str

    @property
    def certain(self) -> bool:
        """Whether the format alone proves it, so that nobody may override the finding."""
        return self.kind == "key"


# How much a value looks like a secret: `${VAR}`, `postgres`, `hunter2`, `Otter#2041`, noise.
_HARMLESS, _WORD, _WEAK, _STRONG, _RANDOM = range(5)

# Each format under the lower-case text that must be present for it to be worth compiling.
_KEYS = {
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,}",
    "sk-": r"sk-(?:(?:proj|ant|or|svcacct|admin)-[\w-]{32,}|[A-Za-z\d]{20,})",
    "k_live_ k_test_ whsec_": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}",
    "akia asia ltai akid": r"A[KS]IA[A-Z\d]{16}\b|LTAI[A-Za-z\d]{12,}|AKID[A-Za-z\d]{32,}",
    "xox xapp-": r"(?:xox[a-z]|xapp)-\d[A-Za-z\d-]{16,}",
    "eyj": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    "aiza ya29. gocspx-": r"(?:AIza|ya29\.|GOCSPX-)[\w-]{28,}",
    "glpat- glrt- pypi-age dckr_pat_ hvs.": r"(?:glpat-|glrt-|pypi-AgE|dckr_pat_|hvs\.)[\w-]{20,}",
    "npm_ hf_ gsk_ xai- pplx- _v1_ shpat_ lin_api_ ntn_": (
        r"(?:(?:npm|hf|gsk|do[por]_v1|shpat|lin_api|ntn)_|xai-|pplx-)[A-Za-z\d]{32,}"
    ),
    "sg. :aa age-secret": (
        r"SG\.[\w-]{20,}+\.[\w-]{40,}|\d{8,10}:AA[\w-]{33,}|AGE-SECRET-KEY-1[A-Z\d]{50,}"
    ),
}
# The body is matched line by line, so a key pasted without its END line is still covered.
_PEM = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\s+(?:Proc-Type|DEK-Info|Version|Comment):[^\n•]{0,80}){0,3}"
    r"(?:(?:\s|\\[nr])*+[A-Za-z\d+/=]{20,}+)++"
    r"(?:[\s\\A-Za-z\d+/=]{0,64}-----END [A-Z ]{0,30}-----)?"
)

_CHAR = r"[!#-&*+\--9=?-Z^_a-z~]"  # printable ASCII without quotes, brackets and separators
_VALUE = rf"(?P<value>(?<=[\"'`])[!#-&(-_a-~]{{3,200}}+(?=[\"'`])|{_CHAR}{{3,512}}+)"
_OPEN = r"(?:\*\*)?[\"'`“‘「『【(（]?"
_ENDS = r"(?=[\"'`”’」』】]|[ \t]*(?:[\r\n,;，。；)）]|\Z))"
_IS = (
    r"[\"'`*\]]{0,2}[ \t]{0,8}(?:[:=]>?|[：＝>|]|(?:is|was)(?: now| still)?\b:?|(?:\w{3,7} )?to\b"
    r"|[就也都还已]?(?:默认|统一)?(?:[是为]|[改换设][置定]?[成为]了?|重置[成为])[:：]?)"
    r"\**[ \t]{0,8}"
)
_ALONE = rf"(?<!{_CHAR})(?P<value>{_CHAR}{{8,}}+)"
_AS = r"`? ?(?:[ia]s (?:\w{1,20} ){0,3}|作?[是为][^\s•]{0,8})"
_WHOSE = r"(?: (?:for|of|on|to) | ?[(（])[^\n。.;；•,，]{1,30}?"
_PASSWORD = (
    r"(?:(?:pass(?:word|wd|phrase|code)|(?<![a-z$])pwd|(?<![a-z])pw|(?:_|store|key|require)pass"
    r"|(?<![a-z ])pass|\bpass(?= ?=)|psk)(?![a-z])|密[码碼]|口令)"
)
_TOKEN = (
    r"(?:(?:secret|(?:api|app|access|secret|private|signing|master|license|encryption|account)"
    r"[-_ ]?key|(?:[a-z]_|access|auth|api)token)(?![a-z])|密[钥鑰]|秘钥|授权码)"
)
_KEY = (
    r"(?:(?<!cache.)(?<!public.)(?<!idempotency.)key|token|bearer|basic|auth|authorization"
    r"|credential|sessionid|salt|\b[as]k|令牌|凭[证据]|私钥)"
)
_LOGIN = (
    r"(?:\b(?:log(?:s|ged)?[ -]?(?:in|on)(?:to)?|sign(?:s|ed)?[ -]?in|cred(?:ential)?s?|account"
    r"|user(?:name)?|admin|root|ssh|wi-?fi|vpn|unlocks?)\b|登[录陆]|[账帐][号户密]|用户名)"
)
_PASSWORD_CUES = "pass pw psk 密码 密碼 口令"
_TOKEN_CUES = "secret key token 密钥 密鑰 秘钥 授权码"
_KEY_CUES = "key token bearer basic auth cred sessionid salt ak: sk: ak： sk： 令牌 凭 私钥"
_LOGIN_CUES = "log sign cred account user admin root ssh wifi wi-fi vpn unlock 登 账 帐 用户名"
_CLIENTS = "mysql mariadb sshpass mongo login redis-cli sqlcmd ldap zip"

# Cues, the context with its value, and the least shape that raises an alarm there.
_CONTEXTS = (
    (_PASSWORD_CUES, rf"{_PASSWORD}(?:=|[\"']?[ \t]?[:=][ \t]?[\"']){_VALUE}", _WORD),
    ("密码 口令", rf"(?:密码|口令) ?[是为:：] ?{_OPEN}{_VALUE}{_ENDS}", _WORD),
    (_PASSWORD_CUES, rf"{_PASSWORD}{_IS}{_OPEN}{_VALUE}", _WEAK),
    (_PASSWORD_CUES, rf"{_PASSWORD}(?: |(?<![a-z])){_OPEN}{_VALUE}(?:{_ENDS}|(?= [a-z-]))", _WEAK),
    (_PASSWORD_CUES, rf"{_PASSWORD}{_WHOSE}(?: is |[:：是] ?){_VALUE}{_ENDS}", _WEAK),
    (_PASSWORD_CUES, rf"{_ALONE}{_AS}{_PASSWORD}", _STRONG),
    ("登", rf"{_ALONE}`? ?登[录陆]", _STRONG),
    (_TOKEN_CUES, rf"{_ALONE}{_AS}{_TOKEN}", _RANDOM),
    ("pin", rf"\bpin(?: code| ?码)?{_IS}(?P<value>\d{{4,8}}){_ENDS}", _WEAK),
    (_TOKEN_CUES, rf"{_TOKEN}(?:=|[\"']?[ \t]?[:=][ \t]?[\"']){_VALUE}", _WEAK),
    (_TOKEN_CUES, rf"(?:{_TOKEN}|token){_IS}{_OPEN}{_VALUE}", _STRONG),
    (_KEY_CUES, rf"{_KEY}(?:{_IS}| ){_OPEN}(?={_CHAR}{{16}}){_VALUE}", _RANDOM),
    (".env", rf"\.env\b[`\"']? ?[=:] ?{_OPEN}{_VALUE}", _STRONG),
    ("identified", rf"identified (?:with \w+ )?by [\"']{_VALUE}", _WORD),
    ("mysql mariadb", rf"(?:mysql|mariadb)[^\n|;•]{{0,120}}? (?-i:-p)[\"']?{_VALUE}", _WORD),
    ("sshpass", rf"sshpass -p ?[\"']?{_VALUE}", _WORD),
    (_CLIENTS, rf"(?:{_CLIENTS.replace(' ', '|')})[^\n|;•]{{0,120}}? -[paw] ?[\"']?{_VALUE}",
     _STRONG),
    ("curl", rf"curl [^\n|;•]{{0,200}}?(?:-u|--user) ?[\"']?[\w.@-]{{1,64}}:{_VALUE}", _WEAK),
    ("hook", r"(?:hooks\.slack\.com/services|/webhooks|/bot/v2/hook)/(?P<value>[\w/-]{24,})",
     _RANDOM),
)  # fmt: skip
_URL = r"://[^\s:/@•]{0,64}:(?P<value>[^\s/•]{1,200})@(?=[\w\[${<])"
# `host/user/password` and `user@host / password`, as people jot them down.
_JOTTED = (
    r"(?<![\w./@-])(?:(?!git(?:hub|lab|ee)\.)[\w-]++(?:\.[\w-]++){1,5}(?::\d+)? ?/ ?[\w-]++"
    rf"|[\w.-]++@[\w.-]++|root|admin) ?/ ?(?P<value>(?:(?!/){_CHAR}){{6,64}}+)(?!/)"
)
# Cues, a word that makes its sentence suspect, and the least shape that raises an alarm after it.
_TOPICS = (
    (_PASSWORD_CUES, rf"{_PASSWORD}|\bpass(?=:)", _STRONG),
    (_LOGIN_CUES, _LOGIN, _STRONG),
    (f"{_TOKEN_CUES} 令牌 凭", rf"{_TOKEN}|\b(?:token|(?<!cache )key)\b|令牌|凭[证据]", _RANDOM),
)
# The stronger shapes all mix digits with letters or symbols like this, and most text does not.
_MIXED = (
    r"\d(?:(?<=[a-z_.]\d)\d\d|[a-z+/_-]{0,32}+(?:(?<!\d)(?<![/-])\d|[!@#$%^&*])|[a-z]{6}"
    r"|(?<=[a-z]{10}\d))|[!@#$%^&*][a-z_.-]{0,32}+\d"
)
_REACH = 64
_BLOCK = 512
_ODD = r"[!@#$%^&*]|(?-i:^[A-Z][a-z]+_)"
_NAMES_SOMETHING_ELSE = (
    r"(?:commit|sha\d*|hash|md5|checksum|digest|fingerprint|\brev|id|branch|tag|ticket|issue|named?"
    r"|called|\b(?:in|see|since|at|from|under|by|fix|bug|like)"
    r"|提交|哈希|指纹|校验值|版本|错误码|编号|分支|回滚到|[在见])"
    r"(?: is)?[ :=：是为`\"'(（]*\Z"
)
_NOT_A_VALUE = (
    r"\$[{(a-z_]|[<{%\[/\\@-]|~/|\.\.?/|\.[a-z]|[a-z_][\w.]*[(\[]|.*://|(.)\1*\Z"
    r"|.*(?:your|example|placeholder|redacted|change_?-?me|replace|dummy|xxx|\*\*\*|\.\.\.)"
    r"|(?:none|null|nil|true|false|yes|off|todo|tbd|empty|str(?:ing)?|required|optional|undefined"
    r"|(?:new|old|my|db|user)?_?(?:password|passwd|pass|pwd|secret|token)|1password|n/a|write)\Z"
    r"|(?:sha|md|aes|rsa|[rhe]s|base|utf|argon|pbkdf|bcrypt|scrypt|oauth|ed|tls|wpa|sm|fido|rfc"
    r"|iso|nist|pkcs|varchar|http|ipv|u?int)(?:-?\d[\da-z.-]{0,7})?\Z|[ksvx]-?\d[\d.]*s?\Z"
    r"|\d+(?:[-./:]\d+)+\Z|\d{1,4}[-+]?[a-z]{1,7}\Z|\d{1,3}\+?\Z"
    r"|[a-z_][\w-]*(?:\.[a-z_][a-z_-]*)+\Z|[\w.+-]+@[\w-]+(?:\.[\w-]+)+\Z|[a-z.-]+/[a-z][\w./-]*\Z"
    r"|(?-i:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\Z|[A-Z]{2,}-\d+\Z|[a-z][a-z\d]*(?:[_-][a-z]+\d?)+\Z)"
    r"|(?:pr|issue|bug|mr)?#\d+\Z|\*\*\d+-[a-z]+\Z|[\w.]+[_-]\*\Z"
)
_UUID = r"(?:\w-)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order and not overlapping."""
    merged: list[Secret] = []
    cued = list(_candidates(text))
    for secret in sorted([*cued, *_siblings(text, cued)], key=lambda found: found.start):
        if merged and secret.start < merged[-1].end:
            last = merged.pop()
            kind = min(last.kind, secret.kind, key=("key", "url", "password").index)
            merged.append(Secret(last.start, max(last.end, secret.end), kind))
        else:
            merged.append(secret)
    return merged


def mask(text: str) -> str:
    """`text` with each secret value replaced by dots, which say nothing of its length."""
    # Masking one value can uncover another that was written up against it.
    while secrets := find_secrets(text):
        starts = [0, *(secret.end for secret in secrets)]
        ends = [*(secret.start for secret in secrets), len(text)]
        text = MASK.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return text


def _candidates(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        yield from (Secret(*match.span(), "key") for match in _regex(_PEM).finditer(text))
    # A few lines at a time, so that one cue does not send every pattern over a whole file.
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        for found in _in_lines(text[start:end]):
            yield Secret(start + found.start, start + found.end, found.kind)
        start = end


def _siblings(text: str, found: list[Secret]) -> Iterator[Secret]:
    """Passwords come in lists under one cue, so search the paragraph of each, masked or not."""
    masks = (match.span() for match in _regex(MASK).finditer(text)) if MASK in text else ()
    seen = 0
    for start, end in sorted([*((s.start, s.end) for s in found if not s.certain), *masks]):
        if start < seen:
            continue
        first = max(seen, text.rfind("\n", seen, start) + 1)
        stop = _regex(r"\n[ \t\r]*\n|\n#|\n§|<!--").search(text, end)
        seen = stop.start() if stop else len(text)
        is_paired = _lead(text, start) == "/"
        for token in _regex(f"{_CHAR}+").finditer(text, first, seen):
            whole = _trim(token[0])
            value = whole.rpartition("/")[2].rpartition("=")[2]
            at = token.start() + len(whole) - len(value)
            lead, shape = _lead(text, at), _shape(value) if len(value) >= 6 else _HARMLESS
            if _regex(_NAMES_SOMETHING_ELSE).search(text[max(0, at - 20) : at]):
                continue
            is_set_off = lead in ("/", ":", "|", "=", "：") or _regex(_ODD).search(value)
            is_alike = is_paired and lead == "/" and whole.count("/") <= 1 and "." not in value
            if (shape == _STRONG and is_set_off) or (shape >= _WEAK and is_alike):
                yield Secret(at, at + len(value), "password")


def _lead(text: str, at: int) -> str:
    """The mark that introduces the value at this place."""
    return text[max(0, at - 8) : at].rstrip("`'\"* ")[-1:]


def _in_lines(text: str) -> Iterator[Secret]:
    best = _WORD
    if _regex(r"[\d!@#$%^&*]").search(text):
        best = _RANDOM if _regex(_MIXED).search(text) else _WEAK
    groups = _cues(best)
    cued = {cues for cue in filter(text.lower().__contains__, groups) for cues in groups[cue]}
    for cues, pattern in _KEYS.items():
        if cues in cued:
            for match in _regex(rf"(?-i:(?<![\w-])(?:{pattern}))").finditer(text):
                if len(set(match[0][-16:])) > 4 and not match[0].endswith("EXAMPLE"):
                    yield Secret(*match.span(), "key")
    if "@" in text and "://" in text:
        yield from _values(_URL, text, _WORD, "url")
    if best == _RANDOM and "/" in text:
        yield from _values(_JOTTED, text, _STRONG)
    for rules, search in ((_CONTEXTS, _values), (_TOPICS, _values_near)):
        for cues, pattern, least in rules:
            if cues in cued and least <= best:
                yield from search(pattern, text, least)


def _values(pattern: str, text: str, least: int, kind: str = "password") -> Iterator[Secret]:
    for match in _regex(pattern).finditer(text):
        value = _trim(match["value"])
        if _shape(value) >= least:
            yield Secret(match.start("value"), match.start("value") + len(value), kind)


def _values_near(topic: str, text: str, least: int) -> Iterator[Secret]:
    """Values that follow the topic closely, in the same sentence."""
    seen = 0
    for word in _regex(topic).finditer(text):
        stop = _regex(r"[\n。•]|\. |<!--").search(text, word.end(), word.end() + _REACH)
        reach = stop.start() if stop else word.end() + _REACH
        for token in _regex(f"{_CHAR}+").finditer(text, max(seen, word.end()), reach + _BLOCK):
            if token.start() >= reach:
                break
            seen = token.end()
            whole = _trim(token[0])
            value = whole if _is_random(whole) else whole.rpartition("/")[2].rpartition("=")[2]
            if len(value) < 8 or (shape := _shape(value)) < least:
                continue
            before = text[max(0, token.start() - 20) : token.start()]
            if _regex(_NAMES_SOMETHING_ELSE).search(before):
                continue
            # Talk of users and accounts is full of ids, so ask for more there.
            paired = value != whole or before.rstrip().endswith(("/", ":", "|"))
            if topic is _LOGIN and (shape == _RANDOM or not (paired or _regex(_ODD).search(value))):
                continue
            end = token.start() + len(whole)
            yield Secret(end - len(value), end, "password")


def _trim(value: str) -> str:
    """Without the sentence's full stop, closing emphasis or the rest of a query string."""
    return _regex(r"&\w{1,32}=").split(value, maxsplit=1)[0].rstrip(".?").removesuffix("**")


def _shape(value: str) -> int:
    value = value[:_BLOCK]
    if _regex(_UUID).fullmatch(value):
        return _WEAK
    if _is_random(value):
        return _RANDOM
    if len(value) < 3 or not value.isascii() or _regex(_NOT_A_VALUE).match(value):
        return _HARMLESS
    if not _regex(r"\d|\w[!@#$%^&*]").search(value):
        return _WORD
    # A word with a number tacked on, or letters and digits around a symbol that names never hold.
    strong = (
        r"(?=.{8})(?:[a-z]{3,}[_.]?\d{3,}[a-z]{0,3}\Z"
        r"|(?=.*\d)(?=.*[a-z]{2})(?!.*(?:/|@v?\d+\.\d|@\d\d?\Z)).*[!@#$%^&*])"
    )
    return _STRONG if _regex(strong).match(value) else _WEAK


def _is_random(value: str) -> bool:
    """Whether letter case and digits alternate more often than they do in any name."""
    if not _regex(r"[\w+/~.-]{16,}=*").fullmatch(value):
        return False
    if _regex(r"[\da-f]{24,}").fullmatch(value):
        return len(set(value)) > 4
    if _regex(r"\.[a-z]{1,5}\Z|" + _UUID).search(value):
        return False
    runs = _regex(r"(?-i:[A-Z]?[a-z]+|[A-Z]+|\d+)").findall(value)
    in_words = sum(len(run) for run in runs if len(run) > 3 and run[-1].islower())
    separators = len(value.rstrip("=")) - sum(map(len, runs))
    return len(runs) * 4 > len(value) > separators * 6 and in_words * 5 < len(value) * 3


@cache
def _cues(best: int) -> dict[str, list[str]]:
    """Each cue with the lists that hold it, for the rules that a value this good could meet."""
    groups = {*_KEYS, *(cues for cues, _, least in _CONTEXTS + _TOPICS if least <= best)}
    index: dict[str, list[str]] = {}
    for group in groups:
        for cue in group.split():
            index.setdefault(cue, []).append(group)
    return index


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    """Compiled on first use, so that a prompt with no cue in it pays for no pattern."""
    return re.compile(pattern, re.ASCII | re.IGNORECASE)
