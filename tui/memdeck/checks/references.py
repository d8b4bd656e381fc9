"""The paths, globs, names, scripts, anchors and versions that an entry refers to."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote

from memdeck.checks import drawn_trees
from memdeck.store.blocks import Shape
from memdeck.store.document import Entry
from memdeck.store.links import CODE_SPAN, imports


class Kind(Enum):
    PATH = auto()
    LINK = auto()
    """A path that is linked or imported, so that the reader is meant to open it."""
    GLOB = auto()
    ANCHOR = auto()
    NAME = auto()
    """A function, a type, a variable, an option or a package."""
    SCRIPT = auto()
    TARGET = auto()
    """A target of make, or a recipe of just."""
    VERSION = auto()


class Reference(NamedTuple):
    kind: Kind
    name: str
    """What to look for: a script's name, `tool version`, or a drawn tree's whole path."""
    written: str
    """The words as they stand in the text."""
    row: int | None = None
    """The entry's line that holds it, from 0, if it is a row of a drawn tree."""


_FILE = re.compile(
    r"[^.]\.(?:py|pyi|[cm]?[jt]sx?|vue|svelte|astro|rs|go|java|kts?|scala|swift|c|h|cc|cpp|hpp|cs|rb"
    r"|php|dart|exs?|zig|lua|sh|ps1|bat|sql|proto|graphql|prisma|tf|nix|md[cx]?|rst|txt|jsonc?|ya?ml"
    r"|toml|ini|cfg|conf|xml|html|s?css|gradle|lock|ipynb|tmpl|example)$"
)
_ASCII_WORD = re.compile(r"[!#-&*+\--:<-~]{4,200}")
_ONE_WORD_SPAN = re.compile(r"`([^`\s]{4,200})`")
_PATH = re.compile(r"(?:\.\.?/)*\.?\w[\w.@\[\]-]*(?:/[\w.@\[\]-]+)*/?")
_GLOB = re.compile(r"(?=.*\*)(?=.*\w\w)(?=.*[./])[\w.*/{},@-]+")
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+/")
# A link to a web address speaks of another place in its words too.
_ELSEWHERE = re.compile(r"\[[^\[\]\n]{0,300}\]\(\w+://[^()\s]*\)|\b\w{1,20}://[!-_a-~]+")
_LINK = re.compile(r"\]\(<?([^()<>#:\s]{0,300})(?:#([^()<>\s]{1,200}))?>?(?: \"[^\"]*\")?\)")
_PAGE_AND_ANCHOR = re.compile(r"`([\w./-]{1,200}\.md)#([^`\s]{1,200})`")
_WORD = re.compile(r"(?<![\w/\\-])[A-Za-z_]\w{3,100}(?![\w*/<{…-]|\.\.\.)", re.ASCII)
# No prose has a word with an underscore, or with a capital after a small letter.
_CODE_SHAPE = re.compile(r"_[A-Za-z\d]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{3}")
_PART_OF_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SUFFIXES = re.compile(r"(?:\.\w+)+", re.ASCII)
_OPTION = re.compile(r"(?<![\w-])--([a-z]+(?:-[a-z\d]+)+)(?![\w*-])")
_PACKAGE = re.compile(r"@[\w-]+/[\w-]+")
# The options of a common tool stay valid whether or not the project's code passes them.
_TOOL_CALL = re.compile(
    r"\b(?:git|gh|docker|kubectl|curl|npm|npx|pnpm|yarn|bun|pip|uv|pytest|cargo|go|make) .*"
)
# Instructions often name pages and data that are yet to be written.
_WRITTEN_IN_USE = re.compile(r"\.(?:md[cx]?|rst|txt|jsonc?|ya?ml|html)$")
_PLACEHOLDER = re.compile(
    r"(?<![a-zA-Z])(?i:foo|bar|baz|my|your|example|name|slug)[A-Z._/-]|NNN|XXX|YYYY|xxx|\.\.\."
)
_HOW_TO_MAKE = re.compile(r"(?i)\b(?:add|creat|new\b|generat|template|output)|新[增建]|添加|创建")
_SCRIPT = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|bun) run|pnpm|yarn|bun) (?!run\b)"
    r"([A-Za-z][\w:-]*\w)(?![\w:*/<{-]|\.\w)",
    re.ASCII,
)
# "make" and "just" are also English words, so they need a sign that they are commands.
_TARGET = re.compile(
    r"(?:`|^[ $]{0,8}|&& |\b(?:[Rr]un|[Uu]se|with|via|is|then) |: |[^\x00-\x7f] ?)"
    r"((?:make|just) ([a-z][\w-]*))(?![\w=*<{-])|(?<!to )\b(make ([a-z]+[_-][\w-]+))(?![\w=*<{-])",
    re.ASCII | re.MULTILINE,
)
_ENGLISH = re.compile("sure|it|an?|the|them|this|that|any|your|no|changes|use|sense|to|for")
_VERSION = re.compile(
    r"(?<![\w@/.-])(@?[A-Za-z][\w./-]{1,60})[ *`|:：(（@=>≥^~]{1,8}v?(\d+(?:\.\d+){0,2})"
    r"(?![\w%/-]|[.,:]\d)",
    re.ASCII,
)


def references_in(entry: Entry) -> list[Reference]:
    """List what an entry refers to. Whether each is this project's is for the evidence to say."""
    text = _ELSEWHERE.sub(" ", entry.text) if "://" in entry.text else entry.text
    is_code = entry.shape is Shape.FENCE
    rows = drawn_trees.rows_in(entry.text) if is_code else []
    found = [Reference(Kind.PATH, r.path, r.name, r.line) for r in rows if not r.is_outside]
    if not is_code:
        found += _links(text)
    taken = {reference.written.partition("#")[0] for reference in found}
    taken.update(row.name for row in rows)
    found += (path for path in _paths(text, is_code) if path.written not in taken)
    found += (*_globs(text), *_commands(text), *_versions(text), *_names(text, is_code))
    return list(dict.fromkeys(found))


def paths_in(text: str) -> list[str]:
    """List the words that look like the path of a file, or of a folder with its last slash."""
    if "." not in text and "/" not in text:
        return []
    words = _ONE_WORD_SPAN.findall(text) + _ASCII_WORD.findall(_ONE_WORD_SPAN.sub(" ", text))
    trimmed = (
        re.sub(r"(?:::\w+|:\d[\d:-]*)?[.:!?]*$", "", word)
        .strip("`")
        .removeprefix("**")
        .removesuffix("**")
        for word in words
        if "." in word or "/" in word
    )
    paths = (word for word in trimmed if _PATH.fullmatch(word) and not _HOST.match(word))
    return [path for path in dict.fromkeys(paths) if _FILE.search(path) or path.endswith("/")]


def is_source_file(path: str) -> bool:
    """Tell whether a path names code, with no placeholder such as `foo` or `NNN`."""
    return bool(_FILE.search(path)) and not (
        _WRITTEN_IN_USE.search(path) or _PLACEHOLDER.search(path)
    )


def is_subject(reference: Reference, entry: Entry) -> bool:
    """Tell whether a path starts a row of a tree, a table or a list, and holds no placeholder."""
    if _PLACEHOLDER.search(reference.name) or entry.shape is Shape.PARAGRAPH:
        return False
    if _HOW_TO_MAKE.search(entry.heading):
        return False
    # In prose, a bare `Vue.js` is more likely a product than a file.
    lead = r"[ \t]*" if entry.shape is Shape.FENCE else r"[ \t|*\[-]*`"
    start = rf"(?m)^{lead}{re.escape(reference.written)}(?:$|[ `*\]])"
    return reference.row is not None or bool(re.search(start, entry.text))


def _paths(text: str, is_code: bool) -> Iterator[Reference]:
    for path in paths_in(text):
        if path.endswith("/"):
            is_sure = re.search(rf"{re.escape(path)}(?![^\s,.;，。；)）`*])", text)
        else:
            # `Next.js` only looks like a file, and so does `response.json` in a program.
            is_sure = re.search(r"[/_-]|\.md$", path) or re.search(
                rf"(?m)(?:`|\*\*|^[ |]*){re.escape(path)}(?![\w(])", text
            )
        if is_sure:
            yield Reference(Kind.PATH, path, path)
    # In code, two names and a slash are a folder or a file that has no suffix.
    words = text.split() if is_code else _ONE_WORD_SPAN.findall(text)
    for word in (word.removesuffix("/...") for word in words):
        if "/" in word[:-1] and _PATH.fullmatch(word) and not _HOST.match(word):
            yield Reference(Kind.PATH, word, word)


def _links(text: str) -> Iterator[Reference]:
    if "#" in text:
        for page, anchor in _PAGE_AND_ANCHOR.findall(text):
            yield Reference(Kind.ANCHOR, f"{page}#{anchor}", f"{page}#{anchor}")
    prose = CODE_SPAN.sub("code", text) if "](" in text else ""
    for page, anchor in _LINK.findall(prose):
        if _PATH.fullmatch(page) and ("/" in page or "." in page):
            yield Reference(Kind.LINK, page, page)
        if anchor and (not page or page.endswith(".md")):
            yield Reference(Kind.ANCHOR, unquote(f"{page}#{anchor}"), f"{page}#{anchor}")
    for page in imports(text):
        if page.endswith(".md") and not page.startswith("~"):
            yield Reference(Kind.LINK, page, f"@{page}")


def _globs(text: str) -> Iterator[Reference]:
    for word in _ONE_WORD_SPAN.findall(text) if "*" in text else ():
        # A bare `*.log` names a kind of file, whether or not there is one today.
        if _GLOB.fullmatch(word) and word[0] not in "*/":
            yield Reference(Kind.GLOB, word, word)


def _commands(text: str) -> Iterator[Reference]:
    for found in _SCRIPT.finditer(text):
        yield Reference(Kind.SCRIPT, found[1], found[0])
    for found in _TARGET.finditer(text) if "make " in text or "just " in text else ():
        command, target = found[1] or found[3], found[2] or found[4]
        if not _ENGLISH.fullmatch(target):
            yield Reference(Kind.TARGET, target, command)


def _versions(text: str) -> Iterator[Reference]:
    for found in _VERSION.finditer(text):
        yield Reference(Kind.VERSION, f"{found[1].lower()} {found[2]}", found[0])


def _names(text: str, is_code: bool) -> Iterator[Reference]:
    spans = [text] if is_code else CODE_SPAN.findall(text)
    for span in spans:
        for option in _OPTION.finditer(_TOOL_CALL.sub("", span)):
            yield Reference(Kind.NAME, option[1], option[0])
        if _PACKAGE.fullmatch(span):
            yield Reference(Kind.NAME, span, span)
    for found in _WORD.finditer(text):
        word = found[0]
        if not _CODE_SHAPE.search(word):
            continue
        suffixes = _SUFFIXES.match(text, found.end())
        if suffixes and _FILE.search(word + suffixes[0]):
            continue
        is_placeholder = text[found.start() - 2 : found.end() + 1] in (f"(<{word}>", f" <{word}>")
        if is_placeholder or (is_code and _could_be_invented(word, text)):
            continue
        # Outside code, `GitHub` and `macOS` are names of products.
        if "_" in word or text.startswith("(", found.end()) or any(word in span for span in spans):
            yield Reference(Kind.NAME, word, word)


def _could_be_invented(name: str, sample: str) -> bool:
    """Tell whether a name in a block of code may be the example's own, as `fetchUser` often is."""
    if name.isupper():
        return False
    is_declared = re.search(rf"\b(?:const|let|var|function|def|class|func|fn) {name}\b", sample)
    return bool(is_declared) or len(_PART_OF_NAME.findall(name)) < 3


def whole_reference(written: str) -> re.Pattern[str]:
    """Return a pattern that finds a reference whole, and not inside a longer path or name."""
    if written.isidentifier():
        return re.compile(rf"(?<![a-zA-Z\d_]){re.escape(written)}(?![a-zA-Z\d_])")
    return re.compile(rf"(?<![a-zA-Z\d_./@-]){re.escape(written)}(?![a-zA-Z\d_/@-]|[.:][a-zA-Z])")
