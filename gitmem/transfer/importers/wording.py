"""What the words of an imported rule say about its kind, and which of them may name code."""

import re
from typing import NamedTuple

from gitmem.anchors.rule_text import FENCE, blank
from gitmem.model.mood import gives_an_order
from gitmem.model.vocabulary import StatementKind


class _KindWords(NamedTuple):
    """The words that mark a kind of memory."""

    in_text: str
    in_heading: str


# A verb that opens a sentence or a line, after any bullet or emphasis.
_IMPERATIVE = (
    r"(?:^|[.:\n])[^\w`.:\n]*(?:use|run|keep|write|put|add|follow|make|ensure|name|call|check|update|include|no)"
)
_KIND_WORDS: dict[StatementKind, _KindWords] = {
    "gotcha": _KindWords(
        r"gotcha|pitfall|warning:|beware|careful|caution|watch out|silently|dangerous|flaky|will (?:break|fail|hang)",
        r"gotchas?|pitfalls?|caveats?|warnings?|known issues?|troubleshooting",
    ),
    "decision": _KindWords(
        r"we (?:chose|decided|picked|settled|switched|opted)|we use .{1,80} because",
        r"decisions?",
    ),
    "convention": _KindWords(
        rf"always|never|must|should|prefer\w*|avoid|do not|don['\u2019]t|go(?:es)? in|belongs? in|{_IMPERATIVE}",
        r"conventions?|style|guidelines|rules|standards|feedback|commands|avoid|never|don['\u2019]?ts?|deprecated|anti-?patterns?",
    ),
}
_CODE_SPAN = r"`([^`]+)`"
_URL = r"\b(?:\w{2,20}://|www\.)[^\s`)]+"


def kind_of(text: str, heading: str = "") -> StatementKind:
    """Return the first kind whose words are in a rule or in its heading, or else `fact`."""
    for kind, words in _KIND_WORDS.items():
        if _has_words(words.in_text, text) or _has_words(words.in_heading, heading):
            return kind
    return "convention" if gives_an_order(text) else "fact"


def _has_words(pattern: str, text: str) -> bool:
    return re.search(rf"(?i)(?<!\w)(?:{pattern})(?!\w)", text) is not None


def prose(text: str) -> str:
    """Return a rule's text without its examples, commands and URLs, on the same lines."""
    text = re.sub(f"(?m){FENCE}", lambda example: blank(example[0]), text)
    text = re.sub(_CODE_SPAN, _blank_if_command, text)
    return re.sub(_URL, "", text)


def _blank_if_command(code_span: re.Match[str]) -> str:
    """A command has a space before any parenthesis: `make test` is one, and `capture(a, b)` is not."""
    is_command = re.match(r"[^(]*\s", code_span[1])
    return blank(code_span[0]) if is_command else code_span[0]
