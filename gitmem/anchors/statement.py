"""Reading a memory's text for what it says of code: the names, paths and values that it cites, and its other words."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gitmem.model.mood import NO_SUCH_THING, begins_with_an_order, gives_an_order
from gitmem.model.vocabulary import CitationForm

_MAX_TEXT = 4_000  # Of a long note, only the beginning is read.
_MAX_MENTIONS = 100
_MAX_WORD = 200  # No path or name in prose is longer.

_URL = r"\b\w{2,20}://\S+"
_BETWEEN_CLAUSES = r"[;:] |, so |\. "
_UNSPACED = "[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af]"  # Thai, Lao, Japanese, Chinese and Korean.
_EDGE_OF_UNSPACED_SCRIPT = rf"(?<=[A-Za-z0-9_)])(?={_UNSPACED})|(?<={_UNSPACED})(?=[A-Za-z0-9_])"
_HOST = r"[a-z0-9.-]+\.(?:com|org|net|io|dev)"
_ABOUT_PEOPLE = r"(?i)\W*(?:(?:the|our) team|we|people|reviewers|maintainers|contributors)\b"
_FENCED = r"```(?s:.*?)(?:```|$)"
_IN_BACKTICKS = r"`([^`\n]+)`"
_IN_QUOTES = r"""(?<!\w)(?:"([^"\n]{2,80})"|\u201c([^\u201d\n]{2,80})\u201d|'([^'\n]{2,80})')(?!\w)"""
# What web frameworks put in the names of folders and files: `[id=int]`, `[[...slug]]`, `(shop)` and `(..)photo`.
ROUTE_PART = (
    r"(?:(?<=/)|(?<![\w\])])(?=[^\s/]{1,80}[\])]/))"
    r"(?:\[\[[\w.=-]+\]\]|\[[\w.=-]+\]|\([\w.-]+\)(?=/)|\(\.+\))"
)
# A run of what paths and names are made of. It may end in `::symbol` or `:10-20`, and be followed by a call's bracket.
_WORD = rf"((?:[\w.@~*/#$+-]|\[[\w.]+\]|{ROUTE_PART})+(?:::[\w.#]+|:[\w-]+)*)(\(?)"
_NAME = r"[#$]?[^\W\d][\w$]*(?:(?:\.|::|\.?#)[^\W\d][\w$]*)*"
_SPELLED_AS_CODE = r"_|#|::|\w\.\w\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}"  # to_cents, #limit, a.bc, toCents, HTTPError
_NUMBER = r"v?[0-9]+(?:[._][0-9]+)*"
_OPTION = r"--[a-z][\w-]+"
_DASHED = r"[A-Za-z][A-Za-z0-9]*(?:[-:][A-Za-z0-9]+)+"  # Content-Type, test:unit
_NOT_NAMES = {"e.g", "i.e", "node.js", "next.js", "vue.js", "github", "gitlab", "macos", "javascript", "typescript"}
_SHELL_PROGRAMS = (
    "apt bash brew bun bundle cargo cd composer curl deno docker dotnet git go gradle ./gradlew helm just kubectl make "
    "mvn node nox npm npx pip pipx pnpm poetry pytest python python3 rake rm sh sudo terraform tox uv uvx yarn"
)

# A name is forbidden, or said to be gone, from one of these to the end of its clause.
_NOT = r"(?:never|don't|do not)"
_RULE_SAYS_NOT = (
    rf"(?:(?:^|[.;:,]\s|\bso |\bwe |\bplease )\W*{_NOT}"
    r"|(?:must|should|shall)(?: not| never|n't)|no(?:body| one) should)"
)
_LEAVES_IT_BE = r"(?:edit|change|modify|touch|delete|remove|rename|move|reformat|skip|forget|bypass|be)\b"
_FORBIDS = (
    rf"(?i){_RULE_SAYS_NOT}\s+(?:\w+ly |ever )?(?!{_LEAVES_IT_BE})[a-z]+\b(?: (?:on|from|to|in)\b)?"
    r"|\b(?:(?:not to|no longer|stop) (?:us(?:e|es|ing)|call(?:s|ing)?|import(?:s|ing)?)\b(?: from\b)?"
    r"|(?<!to )avoid\b|instead of\b|rather than\b|in place of\b|(?:away|migrat\w+) from\b|replace[sd]\b(?! by| with)"
    rf"|(?<=, )(?:never|not)\b|(?:prefer|favou?r)\b[^.;]*?\bover\b)|^\W*{NO_SUCH_THING}"
)
_CLAUSE_END = (
    r"[;\n]|[.:,](?=\s+(?!or\b|and\b|`)|$)|\s-+\s"
    r"|\s(?:because|since|but|unless|use|so|when|in|inside|from|on|without|except|before|after|until|while)\s"
)
# The same is said of the names from the beginning of a clause up to one of these.
_IS_FORBIDDEN = (
    r"(?i)\b(?:is|are)\s+(?:banned|forbidden|not allowed|prohibited|off[- ]limits)"
    r"|\b(?:must|should) (?:not|never) be (?:used|called|imported)"
    rf"|{_NOT} (?:use|call|import) (?:it|them)\b"
)
# What is said to be absent or complete is made false by new code, wherever in its function that is put.
_EXHAUSTIVE = r"(?i)\b(?:no|not|only|never|cannot|can't|doesn't|don't|without|alone|just|exactly|every|always|even)\b"

_SPEAKS_OF = {
    "types": (
        r"(?i)(?<!content.)\b(?:types?(?!-)|typed|typing|annotat\w+|signatures?|generics?|nullable|be (?:null|none)|"
        r"checked exceptions?)\b"
    ),
    "modifiers": (
        r"(?i)\b(?:private|public|protected|internal|(?:un)?export(?:s|ed)?|visib\w+|static|final|abstract|sealed|"
        r"read-?only|(?:im)?mutable|const|reassign\w*|overrid\w+)\b"
    ),
    "imports": r"(?i)\b(?:import\w*|includes?|re-?export\w*)\b",
}


class Mention(NamedTuple):
    """A word of a text that may stand for something in the repository."""

    word: str
    form: CitationForm
    marked: bool  # Backticks, quotes or a call's bracket say that it is no ordinary word.
    in_command: bool = False  # It is a word of a shell command.
    forbidden: bool = False  # The text says not to use it.

    @property
    def may_be_a_path(self) -> bool:
        """Whether it is worth looking for among the files, as `pay.py` is, and `docs` in backticks."""
        is_name_like = self.form == "name" and (self.marked or "." in self.word)
        return self.form == "path" or is_name_like

    @property
    def parts(self) -> list[str]:
        """The parts of a dotted name, without `self` and the like: `req` and `json`, for `this.req.json`."""
        parts = [part for part in re.split(r"\.|::|#", self.word) if part]
        return [part for part in parts if part not in ("self", "this", "cls")] or parts


class Statement(NamedTuple):
    text: str
    mentions: list[Mention]

    @property
    def is_order(self) -> bool:
        """Whether the text is a rule. One that first states a fact and then draws advice from it is not."""
        return begins_with_an_order(self.text)

    @property
    def has_advice(self) -> bool:
        """Whether any of the text's clauses says what to do, or it tells what people do."""
        clauses = re.split(_BETWEEN_CLAUSES, self.text)
        return any(map(gives_an_order, clauses)) or re.match(_ABOUT_PEOPLE, self.text) is not None

    @property
    def is_exhaustive(self) -> bool:
        """Whether the text says that something is absent, or that a list is complete."""
        return re.search(_EXHAUSTIVE, self.text) is not None

    def without(self, words: Collection[str]) -> Statement:
        """Return the statement with some of its mentions blanked out."""
        text = self.text
        for word in words:
            text = re.sub(rf"(?<![\w./]){re.escape(word)}(?!\w)", " ", text)
        return Statement(text, [mention for mention in self.mentions if mention.word not in words])

    def speaks_of(self, aside: str) -> bool:
        """Return whether the text is about `types`, `modifiers` or `imports`."""
        return re.search(_SPEAKS_OF[aside], self.text) is not None


def read(text: str) -> Statement:
    """Return a text's mentions. Links and fenced examples are left out."""
    text = re.sub(f"{_FENCED}|{_URL}", " ", text[:_MAX_TEXT]).replace("\u2019", "'")
    if not text.isascii():  # That pattern is slow to compile.
        text = re.sub(_EDGE_OF_UNSPACED_SCRIPT, " ", text)
    forbidden = list(_forbidden_spans(text))
    mentions: dict[str, Mention] = {}
    for at, mention in _mentions(text):
        if len(mention.word) > _MAX_WORD:
            continue
        is_forbidden = any(start <= at < end for start, end in forbidden)
        earlier = mentions.get(mention.word)
        if earlier is None or (earlier.forbidden and not is_forbidden):
            mentions[mention.word] = mention._replace(forbidden=is_forbidden)
    return Statement(text, list(mentions.values())[:_MAX_MENTIONS])


def may_forbid(text: str) -> bool:
    """Return whether a text has words that forbid something. This is much quicker than reading its mentions."""
    return any(_forbidden_spans(text.replace("\u2019", "'")))


def _forbidden_spans(text: str) -> Iterator[tuple[int, int]]:
    for match in re.finditer(_FORBIDS, text):
        # "Avoid timeouts by raising X" asks for X, while "Never build queries by calling X" forbids it.
        clause_end = rf"{_CLAUSE_END}|\sby\s" if match[0].lower().endswith("avoid") else _CLAUSE_END
        end = re.compile(clause_end).search(text, match.end())
        yield match.end(), end.start() if end else len(text)
    for match in re.finditer(_IS_FORBIDDEN, text):
        ends = [end.end() for end in re.finditer(r"[;\n]|\.\s", text[: max(0, match.start() - 2)])]
        yield max(ends, default=0), match.start()


def _mentions(text: str) -> Iterator[tuple[int, Mention]]:
    """Yield each mention with its position in the text."""
    code_spans = list(re.finditer(_IN_BACKTICKS, text))
    for match in re.finditer(_IN_QUOTES, text):
        yield match.start(), Mention(match[match.lastindex or 0], "value", marked=True)
    for match in re.finditer(_WORD, text):
        span = next((span for span in code_spans if span.start() < match.start() < span.end()), None)
        starts_sentence = re.search(r"(?:^|[.:!?\n])\W*$", text[max(0, match.start() - 8) : match.start()])
        mention = _classify(match[1], marked=bool(span or match[2]), starts_sentence=bool(starts_sentence))
        if mention:
            yield match.start(), mention._replace(in_command=span is not None and _is_command(span[1]))


def _is_command(code: str) -> bool:
    program, *arguments = code.removeprefix("$ ").split() or [""]
    has_option = any(argument.startswith("-") and argument.strip("->") for argument in arguments)
    return bool(arguments) and (program in _SHELL_PROGRAMS.split() or has_option)


def _classify(raw: str, *, marked: bool, starts_sentence: bool) -> Mention | None:
    """Return what a word may stand for, or None if it is an ordinary word."""
    word = raw.rstrip(".-+").removeprefix("@")
    if word.startswith("**") and word.endswith("**"):  # Markdown's bold.
        word = word.strip("*")
    if not re.search(r"\w", word) or (word.lower() in _NOT_NAMES and not marked):
        return None
    if re.fullmatch(_NUMBER, word) or re.fullmatch(_OPTION, word) or re.fullmatch(_HOST, word):
        return Mention(word, "value", marked)
    if "/" in word or "*." in word or re.match(r"\.\w|.*\.\w+:", word) or re.fullmatch(r"[A-Z][a-z]+file", word):
        return Mention(word, "path", marked)
    if re.fullmatch(_DASHED, word):
        return Mention(word, "value", marked) if marked or ":" in word or re.search(r"-[A-Z0-9]", word) else None
    if re.fullmatch(_NAME, word):
        is_proper_noun = word[0].isupper() and not starts_sentence and len(word) > 1
        if marked or is_proper_noun or re.search(_SPELLED_AS_CODE, word):
            return Mention(word, "name", marked)
        return None
    return Mention(word, "path", marked) if re.search(r"\.\w+$", word) else None


def is_spelled_as_code(mention: Mention) -> bool:
    """Return whether a name could not be an English word, by its backticks or by its spelling."""
    return mention.marked or re.search(_SPELLED_AS_CODE, mention.word) is not None
