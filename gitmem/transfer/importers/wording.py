"""What the words of an imported rule say about its kind, and which of them may name code."""

import re

from gitmem.transfer.importers.document import FENCE, blank

_ORDER = r"(?:^|[.:\n])[^\w`.:\n]*(?:use|run|keep|write|put|add|follow|make|ensure|name|call|check|update|include|no)"
# For each kind, the words that mark it in a rule, and those that do so in its heading.
_KINDS = {
    "gotcha": (
        r"gotcha|pitfall|warning:|beware|careful|caution|watch out|silently|dangerous|flaky|will (?:break|fail|hang)",
        r"gotchas?|pitfalls?|caveats?|warnings?|known issues?|troubleshooting",
    ),
    "decision": (r"we (?:chose|decided|picked|settled|switched|opted)|we use .{1,80} because", r"decisions?"),
    "convention": (
        rf"always|never|must|should|prefer\w*|avoid|do not|don['\u2019]t|go(?:es)? in|belongs? in|{_ORDER}",
        r"conventions?|style|guidelines|rules|standards|feedback|commands",
    ),
}


def kind_of(text: str, heading: str = "") -> str:
    for kind, patterns in _KINDS.items():
        if any(
            re.search(rf"(?i)(?<!\w)(?:{words})(?!\w)", said)
            for words, said in zip(patterns, (text, heading), strict=True)
        ):
            return kind
    return "fact"


def prose(text: str) -> str:
    """The text without its examples, commands and URLs, on the same lines."""
    text = re.sub(f"(?m){FENCE}", lambda match: blank(match[0]), text)
    text = re.sub(r"`([^`]+)`", lambda match: blank(match[0]) if re.match(r"[^(]*\s", match[1]) else match[0], text)
    return re.sub(r"\b(?:\w{2,20}://|www\.)[^\s`)]+", "", text)
