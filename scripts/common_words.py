"""Write `text/common_words.txt`: one line of search terms for each band of commonness.

The ranks of the o200k_base vocabulary stand in for frequencies. They come from prose and code
alike, which suits a developer's prompts.
"""

import re

from memdeck.text.terms import COMMON_WORDS, terms
from memdeck.text.tokens import _o200k_ranks

BANDS = {r" [a-z]{2,}": (700, 2000, 5000), r"[\u4e00-\u9fff]{2}": (200, 700, 1800)}
# Everyday in a chat, though not in what the vocabulary was built from.
CHATTER = """
ok okay yes yeah yep nope thanks hello hi hey sorry fine nice cool perfect ahead proceed continue
retry fix wrong broken done commit push 继续 好的 谢谢 帮我 麻烦 看看 修改 修复 检查 提交 还是 不对
"""

ranks = _o200k_ranks()
tokens = [token.decode(errors="replace") for token in sorted(ranks, key=ranks.get)]
lines = [[], [], []]
for pattern, ends in BANDS.items():
    found = list(dict.fromkeys(t for w in tokens if re.fullmatch(pattern, w) for t in terms(w)))
    for line, start, end in zip(lines, (0, *ends), ends, strict=False):
        line += (term for term in found[start:end] if term not in terms(CHATTER))
lines[0] += terms(CHATTER)
text = "".join(" ".join(sorted(line)) + "\n" for line in lines)
COMMON_WORDS.write_text(text, encoding="utf-8")
