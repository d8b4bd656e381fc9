"""Separate what a person wrote from what they pasted."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memdeck.lifecycle.extraction.mining.phrases import Phrases, entries, key_of

_MEMORY_MARKERS = ("=== MEMORY", "Prefetched Memory:", "<memdeck-memory")

# People write at the start or the end of a long paste, never in its middle.
_LINES_AT_EACH_END = 20
_LONGEST_LINE = 1000

_OUTPUT_OPENINGS = (
    *("  ", "\t", ">", "$ ", "#", "<", "{", "}", "[", "|", "@@", "+", "//", "/*", "-- "),
    *entries("""
    Traceback, npm WARN, npm ERR, npm warn, npm error, npm notice, error:, error[, warning:, fatal:
    Fatal error, hint:, Hint:, help:, panic:, remote:, WARN, ERROR, INFO, DEBUG, FATAL, FAIL
    DETAIL:, HINT:, NOTICE, Tip:, Uncaught, Caused by, Failed to, Unable to, Refused to, Could not
    错误：, 警告：, 异常：
    """),
)
_OUTPUT = re.compile(
    r"""
    \d\d:\d\d:\d\d | \d{4}[-/]\d\d[-/]\d\d                          # a timestamp
    | \S{0,200}(?:Error:|Exception:|Warning:|\.\w{1,5}[:(]\d+[:,])  # an exception or a position
    | (?:\S{1,30}\ )?(?:ERROR|WARNING|FATAL|Error|Exception)\b.{0,80}:     # a severity
    | (?:[VDIWEF]/\w{1,40}|[A-Z]{1,6}-?\d{3,6}):\s                    # a log tag or an error code
    | [A-Z]\ \d{1,2}:\d\d:\d\d | \w{1,60}(?:Failure|Error|Exception)\ \(
    | \S{1,30}:\ (?:\[|error|warning|cannot|failed|unable)          # a program's complaint
    """,
    re.VERBOSE,
)
_BULLET = re.compile(r"\s{0,4}(?:[-*•]\s|\d{1,2}(?:[.)]\s|、))")
_TAG = re.compile(r"<([a-z][\w-]{1,40})>")
_OWN_VOICE = Phrases("i/im/we/our/remember/btw/fyi/pls, from now on, 我, 咱, 记住, 以后, 这个, 别")
_INTRODUCES_RULES = Phrases(
    """
    rule/rules/conventions/preferences/notes/things/remember/mind/fyi, from now on, going forward
    规矩, 规则, 规范, 约定, 习惯, 几点, 几条, 记住, 记一下, 注意, 以后
    """
)
_INTRODUCES_PASTE = Phrases(
    """
    says/said/wrote/output/log/logs/error/readme/docs/email/ticket/translate/summarize/summarise
    proofread/review/prompt, 日志, 报错, 输出, 文档, 原话, 原文, 邮件, 翻译, 润色, 总结, 提示词
    """
)


def own_lines(message: str) -> Iterator[str]:
    """The lines of a message that are the person's own words."""
    if any(marker in message for marker in _MEMORY_MARKERS):
        return
    lines = list(_unfenced(message))
    if len(lines) > 2 * _LINES_AT_EACH_END:
        lines = [*lines[:_LINES_AT_EACH_END], "[omitted]", *lines[-_LINES_AT_EACH_END:]]
    in_output = in_quotation = False
    for line, following in pairwise([*lines, ""]):
        if bullet := _BULLET.match(line):
            line = line[bullet.end() :]
        in_quotation = in_quotation and bool(line)
        if in_quotation or not line:
            continue
        if _is_output(line) or _opens_a_block(line, following):
            in_output = True
        # Output runs on in plain sentences and lists, so only a person's voice ends it.
        elif not in_output or (not bullet and _OWN_VOICE.found_in(key_of(line))):
            yield line
            introduction = key_of(line) if line.endswith((":", "：")) else ""
            if _INTRODUCES_PASTE.found_in(introduction):
                return
            in_output = False
            # What hangs from a colon, up to a blank line, is usually someone else's.
            in_quotation = bool(introduction) and not _INTRODUCES_RULES.found_in(introduction)


def _opens_a_block(line: str, following: str) -> bool:
    """Whether a line is the head of indented code or output."""
    indented = following.startswith(("  ", "\t")) and not _BULLET.match(following)
    return indented and line.isascii() and not _OWN_VOICE.found_in(key_of(line))


def _is_output(line: str) -> bool:
    return (
        len(line) > _LONGEST_LINE
        or line.startswith(_OUTPUT_OPENINGS)
        or line.endswith(("{", "}", ";"))
        or _OUTPUT.match(line) is not None
    )


def _unfenced(message: str) -> Iterator[str]:
    """Lines outside code fences, and outside the tags in which agents wrap tool output."""
    closer = ""
    for line in message.splitlines():
        opening = line.lstrip()[:50]
        if closer:
            closer = "" if closer in line else closer
        elif opening.startswith(("~~~", '"""')) or "```" in line:
            fence = "```" if "```" in line else opening[:3]
            closer = fence if line.count(fence) % 2 else ""
            yield line.partition(fence)[0].rstrip()
        elif tag := _TAG.match(opening):
            closer = "" if f"</{tag[1]}>" in line else f"</{tag[1]}>"
        else:
            yield line.rstrip()
