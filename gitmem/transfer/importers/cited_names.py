"""The files and symbols that a rule's words name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from gitmem.anchors import statement
from gitmem.anchors.statement import ROUTE_PART
from gitmem.code.languages import LANGUAGES
from gitmem.transfer.imported import ImportedRule
from gitmem.transfer.importers import headings, trees
from gitmem.transfer.importers.wording import prose

SOURCE_ENDINGS = tuple(ending for language in LANGUAGES if not language.is_data for ending in language.endings)

_MAX_NAME = 500  # Characters. A longer run is data, not a citation.
_MAX_SENTENCE = 2_000  # So is a longer sentence.

# A sentence ends at its stop, before the next item of a list or row of a table, or with the text.
_SENTENCE = r"(?s).+?(?:(?<!e\.g)(?<!i\.e)[.!?](?=\s)|\n(?=[ \t]*(?:[-*+|]|\d+\.) )|\Z)"
_WORD = re.compile(
    r"(?<![\w/<>{}$*~@.:\\-])"  # Not the rest of a longer word, a variable or a glob.
    rf"(?P<backtick>`?)(?P<name>(?:[\w./-]|::|(?<=/)\+|{ROUTE_PART})++)"
    r"(?::\d+(?:-\d+)?|#[\w-]+)?"  # Line numbers, or a heading.
    r"(?P<call>\(?)"
    r"(?![<{*$\[])"  # Nor the start of a template or a glob.
)
_MAY_BE_CODE = re.compile(r"[`(/_]|[.:]\w|[a-z][A-Z]|file$")
_IN_FILE = re.compile(r"[^`\s]{0,500}`? \(?(?:in|from) `?(?P<path>[\w./-]+\w)")  # After a name: "in `src/pay.py`".
_QUALIFIED_NAME = r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*"
# src/pay.py, src/ or pay.py, whereas "client/server" and "Node.js" are ordinary words.
_UNMISTAKABLE_PATH = r"/.*\.\w+$|/$|^[a-z_]\w*\.\w+$"
_FILE_NAME = r"\.[A-Za-z][\w-]+$|^[A-Z][a-z]+file$"  # STATUS.md, .envrc or Makefile.
_MIXED_CASE = r"[a-z]{2}[A-Z][a-z]|^[A-Z]\w+\.[a-z]\w\w"  # PaymentGateway, toCents or Gateway.capture.
# "`pay.go` - types (`Draft`, `Order`)" says what a file holds.
_LISTED_FILE = (
    r"(?:\w+: )?[*\[]*`?(?P<path>[\w./-]+\.\w+)`?[*\]]*(?:\([^()]*\))?"
    r"(?:[:;]| [-\u2013\u2014(]| (?:defines|has|holds|contains|exports) )"
)
_LISTED_NAME = r"\**`\w+(?:\(\))?`\**(?::| [-\u2013\u2014] |$)"  # "`Draft` - an order that is not sent yet"
_FILE_IN_HEADING = r"(?<![\w./-])(?P<path>[\w./-]+\.\w+)"
_LIST_OF_NAMES = r"`\w+(?:\(\))?`(?:(?:,|,? and| /) `\w+(?:\(\))?`)+"
_REACH = 80  # Characters before a name in which a word may rule it out.
_RULED_OUT_BEFORE = (
    r"(?i)(?:\b(?:no|without|nor|neither|old|legacy|deprecated|obsolete|removed)"
    r"|(?:\bnever|\bnot|n['\u2019]t) (?:an?|(?:have|need|exist|contain|include|introduce|define|create|add)\w*))\b"
    r"(?: [\w`()]+,?){0,3}? \W*$"
)
_CROSSED_OUT = "[\u274c\U0001f6ab][^\u2705\n]*$"  # After a cross mark, and before any check mark.
_RULED_OUT_AFTER = re.compile(
    r"(?i)\S* (?:\w+ )?(?:\(|is |are )(?:now )?(?:deprecated|obsolete|legacy|removed)|\S* do(?:es)?(?: not|n't) exist"
)
# The sentence knows that the thing is absent, or only gives an example.
_AWARE = (
    r"(?i)\b(?:e\.g|for (?:example|instance)|such as|examples?|(?:was|were|been|is|are|we) (?:removed|deleted|renamed"
    r"|replaced|dropped|gone)|no longer|former(?:ly)?|used to|replaces|re-?(?:introduce|add|create)|bring back"
    r"|(?:got|gotten) rid of|(?:removed|deleted|dropped) (?:in|on|with)|renamed (?:from|to))\b"
)
# With no history to go by, these also leave room for doubt.
_UNSURE = r"(?i)\b(?:creat\w+|generat\w+|add|new|like|named?|writes?|written|outputs?|copy|if|optional\w*|will)\b"
_PLACEHOLDER = r"(?i)(?<![a-z])(?:foo|bar|baz|my|your|some|example|xxx+|xyz|name|path/to)(?![a-z])|\.\.\.|\["


class Citation(NamedTuple):
    """A word of a rule, read as a path, a symbol, or a symbol in a file."""

    rule: ImportedRule
    line: int
    name: str  # As it is written.
    sure: bool  # The sentence speaks of it as something that exists.
    path: str | None = None
    symbol: str | None = None  # Qualified with dots.
    listed_with: tuple[str, ...] = ()  # The names of the list that it is in, where that says what `path` holds.


def citations_in(rule: ImportedRule) -> Iterator[Citation]:
    """Yield what a rule names, except what it forbids, gives as an example or says is gone."""
    home = _file_described(rule)
    for first_line, sentence in sentences_of(rule):
        words = [
            word for word in _WORD.finditer(sentence) if len(word[0]) <= _MAX_NAME and _MAY_BE_CODE.search(word[0])
        ]
        unsure = bool(words) and re.search(_UNSURE, sentence)
        for word in words:
            name = word["name"].rstrip(".-")
            line = first_line if _is_json(rule) else first_line + sentence.count("\n", 0, word.start())
            sure = not unsure and not re.search(_PLACEHOLDER, name)
            readings = list(_readings(Citation(rule, line, name, sure), word))
            for cited in readings if readings and not _is_ruled_out(word, name) else ():
                is_member = home and cited.symbol and not cited.path and word["backtick"] and not name.isupper()
                yield cited._replace(path=home, listed_with=_listed_with(word)) if is_member else cited


def _file_described(rule: ImportedRule) -> str | None:
    """Return the source file whose contents a rule lists: the one that it begins with, or else its heading's."""
    found = re.match(_LISTED_FILE, rule.prose or "")
    if not found and rule.headings and re.match(_LISTED_NAME, rule.prose or ""):
        found = re.search(_FILE_IN_HEADING, rule.headings[-1].text)
    return found["path"] if found and found["path"].endswith(SOURCE_ENDINGS) else None


def citations_in_trees(rule: ImportedRule, is_folder: Callable[[str], bool]) -> Iterator[Citation]:
    """Yield the paths in a rule's drawings of folders. A top that is no folder is taken for the project's name."""
    introduction = " ".join([*(heading.text for heading in rule.headings), rule.prose or ""])
    if headings.negate(rule.headings) or re.search(_AWARE, introduction):
        return
    entries = [entry for entry in trees.entries_in(rule.quote or "") if entry.parts]
    tops = {entry.parts[0] for entry in entries}
    skipped = len(entries) > 1 and len(tops) == 1 and not is_folder(min(tops))
    for entry in entries:
        path = "/".join(entry.parts[skipped:])
        if path and not re.search(r"[<>{}*]|\.\.\.", path):
            sure = not re.search(_UNSURE, introduction) and not re.search(_PLACEHOLDER, path)
            yield Citation(rule, rule.line + entry.line, path, sure, path=path)


def sentences_of(rule: ImportedRule) -> Iterator[tuple[int, str]]:
    """Yield the sentences of a rule and its headings that speak of what exists, each after its line."""
    if headings.negate(rule.headings) or any(re.search(_AWARE, heading.text) for heading in rule.headings):
        return
    texts = [(heading.line, prose(heading.text)) for heading in rule.headings] + [(rule.line, rule.prose or "")]
    for line, text in texts:
        for sentence in re.finditer(_SENTENCE, text):
            if len(sentence[0]) <= _MAX_SENTENCE and not re.search(_AWARE, sentence[0]):
                yield line if _is_json(rule) else line + text.count("\n", 0, sentence.start()), sentence[0]


def _is_json(rule: ImportedRule) -> bool:
    """In JSON, a text's line breaks are not the file's."""
    return rule.file.endswith((".json", ".jsonl"))


def _is_ruled_out(word: re.Match[str], name: str) -> bool:
    """Return whether the words around a name say not to have it, so that it does well to be absent."""
    before = word.string[max(0, word.start() - _REACH) : word.start()]
    if re.search(_RULED_OUT_BEFORE, before) or _RULED_OUT_AFTER.match(word.string, word.end()):
        return True
    if re.search(_CROSSED_OUT, word.string[: word.start()]):
        return True
    return name in _forbidden_in(word.string)


@lru_cache(maxsize=1)
def _forbidden_in(sentence: str) -> frozenset[str]:
    mentions = statement.read(sentence).mentions if statement.may_forbid(sentence) else []
    return frozenset(mention.word for mention in mentions if mention.forbidden)


def _listed_with(word: re.Match[str]) -> tuple[str, ...]:
    """Return the names in the list that a word is part of, as in "`Draft`, `Order` and `Refund`"."""
    lists = (found for found in re.finditer(_LIST_OF_NAMES, word.string) if found.start() <= word.start() < found.end())
    return tuple(name for found in lists for name in re.findall(r"`(\w+)", found[0]))


def _readings(citation: Citation, word: re.Match[str]) -> Iterator[Citation]:
    """Yield a word as each thing that it could be. `app.config` could be a file or a symbol; most words are neither.

    A word that may be plain English is not `sure`, so it counts only if history had it.
    """
    name = citation.name
    marked_as_code = bool(word["backtick"] or word["call"])
    path, _, symbol = name.partition("::")
    if "/" in path or path.endswith(SOURCE_ENDINGS):
        sure = citation.sure and (marked_as_code or re.search(_UNMISTAKABLE_PATH, path) is not None)
        yield citation._replace(path=path, symbol=symbol.replace("::", ".") or None, sure=sure)
        return
    if re.search(_FILE_NAME, name):
        yield citation._replace(path=name)
    if not re.fullmatch(_QUALIFIED_NAME, name):
        return
    symbol = name.replace("::", ".")
    if word["call"] or "_" in name or (marked_as_code and re.search(r"[.:A-Z]", name)):
        yield citation._replace(path=_file_named_after(word), symbol=symbol)
    elif re.search(_MIXED_CASE, name):
        yield citation._replace(symbol=symbol, sure=False)


def _file_named_after(word: re.Match[str]) -> str | None:
    in_file = _IN_FILE.match(word.string, word.end())
    if in_file and in_file["path"].endswith(SOURCE_ENDINGS):
        return in_file["path"]
    return None
