"""The formats of keys, and the places in a text where a password or a token stands.

A cue is lower-case text that must be present for a pattern to be worth compiling. The group named
`value` is the secret.
"""

from memdeck.text.secret_shapes import SecretShape

# Each format of a key, under its cues.
KEYS = {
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
PEM = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\s+(?:Proc-Type|DEK-Info|Version|Comment):[^\n•]{0,80}){0,3}"
    r"(?:(?:\s|\\[nr])*+[A-Za-z\d+/=]{20,}+)++"
    r"(?:[\s\\A-Za-z\d+/=]{0,64}-----END [A-Z ]{0,30}-----)?"
)

CHAR = r"[!#-&*+\--9=?-Z^_a-z~]"  # printable ASCII without quotes, brackets and separators
_VALUE = rf"(?P<value>(?<=[\"'`])[!#-&(-_a-~]{{3,200}}+(?=[\"'`])|{CHAR}{{3,512}}+)"
_OPEN = r"(?:\*\*)?[\"'`“‘「『【(（]?"
_ENDS = r"(?=[\"'`”’」』】]|[ \t]*(?:[\r\n,;，。；)）]|\Z))"
_IS = (
    r"[\"'`*\]]{0,2}[ \t]{0,8}(?:[:=]>?|[：＝>|]|(?:is|was)(?: now| still)?\b:?|(?:\w{3,7} )?to\b"
    r"|[就也都还已]?(?:默认|统一)?(?:[是为]|[改换设][置定]?[成为]了?|重置[成为])[:：]?)"
    r"\**[ \t]{0,8}"
)
_ALONE = rf"(?<!{CHAR})(?P<value>{CHAR}{{8,}}+)"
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
LOGIN = (
    r"(?:\b(?:log(?:s|ged)?[ -]?(?:in|on)(?:to)?|sign(?:s|ed)?[ -]?in|cred(?:ential)?s?|account"
    r"|user(?:name)?|admin|root|ssh|wi-?fi|vpn|unlocks?)\b|登[录陆]|[账帐][号户密]|用户名)"
)
_PASSWORD_CUES = "pass pw psk 密码 密碼 口令"
_TOKEN_CUES = "secret key token 密钥 密鑰 秘钥 授权码"
_KEY_CUES = "key token bearer basic auth cred sessionid salt ak: sk: ak： sk： 令牌 凭 私钥"
_LOGIN_CUES = "log sign cred account user admin root ssh wifi wi-fi vpn unlock 登 账 帐 用户名"

_ARGUMENTS = r"(?:\\\n|[^\n|;&`•]){0,200}?"
_ARGUMENT = rf"[\"']?(?P<value>(?<=[\"'])[^\"'\n•]{{1,200}}+(?=[\"'])|{CHAR}++)"
_READS_A_PASSWORD = r"(?:sudo (?:-\w+ )*?(?-i:-\w*S)|--(?:password-)?stdin|chpasswd)"
# Cues, and a place in a command that holds a password or a token.
OPTIONS = (
    ("login", rf"\blogin(?= )(?: [\w.:/-]+)?(?= -){_ARGUMENTS} (?-i:-p)[ =]{_ARGUMENT}"),
    ("mongo", rf"\bmongo\w*+{_ARGUMENTS} (?-i:-p) ?{_ARGUMENT}"),
    ("mysql mariadb", rf"\b(?:mysql|mariadb)\w*+{_ARGUMENTS} (?-i:-p){_ARGUMENT}"),
    ("sshpass 7z rar", rf"\b(?:sshpass|7za?|(?:un)?rar)\b{_ARGUMENTS} (?-i:-p) ?{_ARGUMENT}"),
    ("-cli", rf"\b(?:redis|valkey|keydb)-cli{_ARGUMENTS} (?-i:-a) {_ARGUMENT}"),
    ("sqlcmd bcp zip ipmi mosquitto",
     rf"\b(?:sqlcmd|bcp|(?:un)?zip|ipmitool|mosquitto_\w+)\b{_ARGUMENTS} (?-i:-P) ?{_ARGUMENT}"),
    ("ldap", rf"\bldap\w++{_ARGUMENTS} (?-i:-w) ?{_ARGUMENT}"),
    ("openssl", rf"\bopenssl{_ARGUMENTS} (?:-k |pass:){_ARGUMENT}"),
    ("htpasswd", rf"\bhtpasswd -\w*b\w* (?:\S+ ){{1,2}}{_ARGUMENT}(?![ \t]+[\w\"'])"),
    ("curl smbclient",
     rf"\b(?:curl|smbclient) {_ARGUMENTS}(?<= )(?:-u|--(?:proxy-)?user)[ =]?"
     rf"[\"']?[\w.@\\-]{{1,64}}[:%]{_ARGUMENT}"),
    ("-pass -pw -secret -token -key -apikey",
     rf"--(?:\w+-){{0,3}}(?:pass(?:word|wd|phrase)?|pwd?|secret|token|api-?key)[ =]"
     rf"{_ARGUMENT}"),
    ("authorization", rf"authorization[\"']?: ?[\"']?(?:bearer|basic|token) {_ARGUMENT}"),
    ("sudo stdin chpasswd",
     rf"\b(?:echo|printf) (?:-\w+ |[\"']?%s\S* )?{_ARGUMENT}[\"']? ?\|{_ARGUMENTS}"
     rf"{_READS_A_PASSWORD}"),
    ("<<<", rf"{_READS_A_PASSWORD}{_ARGUMENTS}<<< ?{_ARGUMENT}"),
)  # fmt: skip
URL = r"://[^\s:/@•]{0,64}:(?P<value>[^\s/•]{1,200})@(?=[\w\[${<])"
_QUOTED = r"(?P<value>[^\"'\n•]{1,200}+)[\"']"
_NAME = rf"(?:{_PASSWORD}|{_TOKEN})"
# Places in code and in settings that give a password its value, or its default.
ASSIGNED = (
    rf"{_NAME}[\"'\])]{{0,3}}(?:: ?\w+)?[ \t]*+(?::=|=>|[:=]|\|\||\?\?|or\b)[ \t]*+"
    rf"[\"']{_QUOTED}",
    rf"\([\"']\w{{0,40}}?{_NAME}[\"'], ?[\"']{_QUOTED}",
    rf"(?m){_NAME}(?:=|: +|:-)(?P<value>[\w!@#%^&*+-]++)(?=[ \t\r]*$|[ \t]+#|\}})",
    URL,
)
ASSIGNED_CUES = f"{_PASSWORD_CUES} {_TOKEN_CUES} ://"
ANY_OPTION = rf" (?-i:-[pPaw]) {_ARGUMENT}"
COOKIES = r"(?:cookies?[\"']? ?[:=]|--cookies?[ =]|\bcurl\b[^\n]{0,200}? -b )([^\n]{1,4000})"
COOKIE = r"=(?P<value>[\w%.+/~:|=-]{6,}+)"
# A line with one value alone, and above it a label, perhaps with a blank line or a fence between.
LONE_VALUE = rf"\n[ \t]{{0,8}}(?:[-*>] )?{_OPEN}{_VALUE}[\"'`”’」』】]?[ \t]{{0,8}}(?=[\r\n]|\Z)"
LABEL_ABOVE = (
    rf"(?:{_PASSWORD}|{_TOKEN}|token)(?:\**[ \t]?(?:[:：=是为]|is:?)\**)?\s*(?:```\w*\s*)?\Z"
)

# Cues, the context with its value, and the least shape that raises an alarm there.
CONTEXTS = (
    (_PASSWORD_CUES, rf"{_PASSWORD}(?:=|[\"']?[ \t]?[:=][ \t]?[\"']){_VALUE}", SecretShape.WORD),
    ("密码 口令", rf"(?:密码|口令) ?[是为:：] ?{_OPEN}{_VALUE}{_ENDS}", SecretShape.WORD),
    (_PASSWORD_CUES, rf"{_PASSWORD}{_IS}{_OPEN}{_VALUE}", SecretShape.WEAK),
    (
        _PASSWORD_CUES,
        rf"{_PASSWORD}(?: |(?<![a-z])){_OPEN}{_VALUE}(?:{_ENDS}|(?= [a-z-]))",
        SecretShape.WEAK,
    ),
    (_PASSWORD_CUES, rf"{_PASSWORD}{_WHOSE}(?: is |[:：是] ?){_VALUE}{_ENDS}", SecretShape.WEAK),
    (_PASSWORD_CUES, rf"{_ALONE}{_AS}{_PASSWORD}", SecretShape.STRONG),
    ("登", rf"{_ALONE}`? ?登[录陆]", SecretShape.STRONG),
    (_TOKEN_CUES, rf"{_ALONE}{_AS}{_TOKEN}", SecretShape.RANDOM),
    ("pin", rf"\bpin(?: code| ?码)?{_IS}(?P<value>\d{{4,8}}){_ENDS}", SecretShape.WEAK),
    (_TOKEN_CUES, rf"{_TOKEN}(?:=|[\"']?[ \t]?[:=][ \t]?[\"']){_VALUE}", SecretShape.WEAK),
    (_TOKEN_CUES, rf"(?:{_TOKEN}|token){_IS}{_OPEN}{_VALUE}", SecretShape.STRONG),
    (_KEY_CUES, rf"{_KEY}(?:{_IS}| ){_OPEN}(?={CHAR}{{16}}){_VALUE}", SecretShape.RANDOM),
    (".env", rf"\.env\b[`\"']? ?[=:] ?{_OPEN}{_VALUE}", SecretShape.STRONG),
    ("identified", rf"identified (?:with \w+ )?by [\"']{_VALUE}", SecretShape.WORD),
    (
        "mysql mariadb",
        rf"(?:mysql|mariadb)[^\n|;•]{{0,120}}? (?-i:-p)[\"']?{_VALUE}",
        SecretShape.WORD,
    ),
    ("sshpass", rf"sshpass -p ?[\"']?{_VALUE}", SecretShape.WORD),
    (
        "curl",
        rf"curl [^\n|;•]{{0,200}}?(?:-u|--user) ?[\"']?[\w.@-]{{1,64}}:{_VALUE}",
        SecretShape.WEAK,
    ),
    *((cues, pattern, SecretShape.MIXED) for cues, pattern in OPTIONS),
    (
        "hook",
        r"(?:hooks\.slack\.com/services|/webhooks|/bot/v2/hook)/(?P<value>[\w/-]{24,})",
        SecretShape.RANDOM,
    ),
)
# A plain word guards nothing if it repeats the user's name, or opens only a server on this machine.
STOCK_LOGIN = (
    r"://(?:(?P<user>[a-z]{1,64}):(?P=user)@"
    r"|[^\s:/@•]{0,64}:(?-i:[a-z_-]{1,12})@(?:localhost|127\.0\.0\.1)(?![\w.-]))"
)
# `host/user/password` and `user@host / password`, as people jot them down.
JOTTED = (
    r"(?<![\w./@-])(?:(?!git(?:hub|lab|ee)\.)[\w-]++(?:\.[\w-]++){1,5}(?::\d+)? ?/ ?[\w-]++"
    rf"|[\w.-]++@[\w.-]++|root|admin) ?/ ?(?P<value>(?:(?!/){CHAR}){{6,64}}+)(?!/)"
)
# Cues, a word that makes its sentence suspect, and the least shape that raises an alarm after it.
TOPICS = (
    (_PASSWORD_CUES, rf"{_PASSWORD}|\bpass(?=:)", SecretShape.STRONG),
    (_LOGIN_CUES, LOGIN, SecretShape.STRONG),
    (
        f"{_TOKEN_CUES} 令牌 凭",
        rf"{_TOKEN}|\b(?:token|(?<!cache )key)\b|令牌|凭[证据]",
        SecretShape.RANDOM,
    ),
)
# The stronger shapes all mix digits with letters or symbols like this, and most text does not.
DIGITS_AMONG_LETTERS = (
    r"\d(?:(?<=[a-z_.]\d)\d\d|[a-z+/_-]{0,32}+(?:(?<!\d)(?<![/-])\d|[!@#$%^&*])|[a-z]{6}"
    r"|(?<=[a-z]{10}\d))|[!@#$%^&*][a-z_.-]{0,32}+\d"
)
ODD = r"[!@#$%^&*]|(?-i:^[A-Z][a-z]+_)"
# An email address whose host is left off names an account, and its `@` is not a password's symbol.
SHORTENED_ADDRESS = r"(?-i:[a-z][a-z\d._]*@)"
NAMES_SOMETHING_ELSE = (
    r"(?:commit|sha\d*|hash|md5|checksum|digest|fingerprint|\brev|id|branch|tag|ticket|issue|named?"
    r"|called|\b(?:in|see|since|at|from|under|by|fix|bug|like)"
    r"|提交|哈希|指纹|校验值|版本|错误码|编号|分支|回滚到|[在见])"
    r"(?: is)?[ :=：是为`\"'(（]*\Z"
)
