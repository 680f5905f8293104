"""The sentences of a message, and how one is made to stand alone.

Every pattern that scans a whole message is linear. The others see one sentence, whose length is bounded.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitmem.model.terms import STOP_WORDS, terms

MAX_SENTENCE = 400  # Characters.
_MAX_SENTENCES = 200
_STEM_LENGTH = 5

# How a line begins when it was pasted, not written.
_PASTED_STARTS = (
    r"[>$#+@|{}<\[]|//|/\*|--",  # A quotation, prompt, diff, table, tag or comment.
    r"E {2}|at \S+ ?\(|File \"|Traceback",  # A stack trace.
    r"\d[\d/:T.-]{7}|npm [A-Z]{3}",  # A log line.
    r"(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|FAILED)\b(?!: (?:do|never|always))",  # Not "WARNING: never ...".
    r"[\w.]*(?:Error|Exception)\b:",
    r"(?:error|fatal|panic|hint|remote|warning(?=: .*[`'\"]))(?:\[\w+\])?:",  # From git or a compiler.
    r"\S+:\d+(?::\d+)?:",  # pay.py:12:5:
    r"[\w.]+ = ",  # An assignment.
)
# Such a line, an indented one, or one that ends as code does.
_PASTED = rf"^(?:\s{{4}}|\t|\s{{0,3}}(?:{'|'.join(_PASTED_STARTS)}))|[{{}};]\s*$"
LIST_MARKER = r"^(?:[-*\u2022]|\d{1,2}[.)]) "
# The space after a sentence. An abbreviation or an ellipsis ends none.
_SENTENCE_GAP = r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.\.)\s+"
_CLAUSE_GAP = r"[,;:] | [-\u2013\u2014]{1,2} |\u2014"

# These are interjections only before punctuation: "Stop, ..." is one, and "Stop using mocks" is not.
_PUNCTUATED_INTERJECTION = (
    r"(?:no+|nope|nah|wrong|stop|wait|hold on|not quite|not like that|again|ugh|argh|hm+|yes|yeah|yep|right"
    r"|good|great|nice|cool|fine|perfect|thanks|thx|sorry|sure|agreed|lgtm|looks good|well|look|hey|note|important"
    r"|careful|be careful|watch out|warning|heads[ -]up|reminder|rule|decision"
    r"|that'?s (?:wrong|not right|not how we do \w+(?: here)?)|(?:that|this) won'?t work"
    r"|(?:one|another) (?:more |last |other )?(?:thing|note|nit)|nit)\s?(?:[,:;!.\u2013\u2014]|-+ )"
)
_BARE_INTERJECTION = (
    r"(?:(?:looks good|lgtm|fine|good)(?= but)|hey"
    r"|no(?= (?:no|we|use|don'?t|do|never|always|it|its|that|the|put|keep|you|i|let'?s)\b)|nope|nah|ok|okay|oh|ah"
    r"|ugh|hm+|yeah|yep|actually|also|and|but|so|btw|by the way|fyi|please|pls|plz|just|anyway|heads[ -]up"
    r"|careful(?! with| when| about)|from now on|going forward|in (?:the )?future|next time|as a rule|in general"
    r"|for (?:the record|(?:the )?future(?: reference)?|next time)"
    r"|(?:remember|(?:keep|have|bear) in mind|be aware)(?: that| to| this(?=:))?"
    r"|so you know|note that|(?:like |as )?i said"
    r"|i (?:already )?told you(?: before| already)?(?: that| to)?)(?![\w'/.-])[,:]?"
)
_INTERJECTION = rf"(?i)(?:{_PUNCTUATED_INTERJECTION}|{_BARE_INTERJECTION})\s*"

# A conjunction that brings in a reason. The reason reads well without a `droppable` one, but needs "otherwise".
_CONJUNCTION = (
    r"(?i)[,;( \u2013\u2014-]{0,3} \(?"
    r"(?:(?P<droppable>because(?! of)|since(?! v?\d| yesterday| last)|bc|b/c|cuz|coz)"
    r"|because of|so that|otherwise|or else) "
)

_PRONOUN = r"(?:it|them|this|that|these|those)"
# One with no noun after it: "edit this by hand", but not "edit this table".
_LONE_PRONOUN = (
    _PRONOUN + r"(?=$|[,.;:]| (?:in|on|to|with|by|for|from|at|as|directly|again|here|there|unless|without|like)\b)"
)
# These only look as if they pointed back: "this repo uses ...", "it's important to ...".
_NEEDS_NO_ANTECEDENT = r"this (?:repo|repository|project|codebase|team|service|app)|it(?:'?s| is) \w+ (?:that|to)"


class Opening(NamedTuple):
    """A sentence, cut after its interjections."""

    interjections: str
    body: str


class Reasoned(NamedTuple):
    """What a sentence claims, and the reason that it gives."""

    claim: str
    why: str | None


def has(pattern: str, text: str) -> bool:
    """Return whether a pattern matches whole words anywhere in the text, in any case and with either apostrophe."""
    return bool(re.search(rf"(?i)(?<![\w/.-])(?:{pattern})(?![\w/-])", text.replace("\u2019", "'")))


def opens(pattern: str, text: str) -> bool:
    """Return whether the text begins with whole words that match a pattern, in any case and with either apostrophe."""
    return bool(re.match(rf"(?i)(?:{pattern})(?![\w/-])", text.replace("\u2019", "'")))


def word_count(text: str) -> int:
    """Return the number of words, taking spaces as their only separator."""
    return len(text.split())


def content_words(text: str) -> set[str]:
    """Return the words that carry meaning, cut short so that most inflections of a word are equal."""
    return {term.removesuffix("s")[:_STEM_LENGTH] for term in terms(text) if term not in STOP_WORDS}


def normalized(text: str) -> str:
    """Return text without what changes when it is quoted: case, spacing, Markdown and quotation marks."""
    unmarked = re.sub(r"[`*\"'\u2018\u2019\u201c\u201d]", "", text)
    return " ".join(unmarked.casefold().split()).strip(" .")


def sentences(message: str) -> list[str]:
    """Return a message's sentences as exact excerpts, without code, logs, quoted lines or overlong sentences."""
    found: list[str] = []
    in_fence = False
    for line in message.splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            closes_itself = line.count("```") > 1
            if not closes_itself:
                in_fence = not in_fence
        elif line and not in_fence and not re.search(_PASTED, line[:MAX_SENTENCE].rstrip()):
            unmarked = re.sub(LIST_MARKER, "", line.strip())
            found += [part for part in re.split(_SENTENCE_GAP, unmarked) if 0 < len(part) <= MAX_SENTENCE]
        if len(found) >= _MAX_SENTENCES:
            break
    return found[:_MAX_SENTENCES]


def with_following(said: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each sentence with the next one, and the last with an empty string."""
    return pairwise([*said, ""])


def split_opening(sentence: str) -> Opening:
    """Return a sentence's interjections ("No, ", "oh and btw"), and the rest of it."""
    interjection = re.compile(_INTERJECTION)
    end = 0
    while match := interjection.match(sentence, end):
        end = match.end()
    return Opening(sentence[:end], sentence[end:])


def first_clause(sentence: str) -> str:
    """Return a sentence up to its first comma, colon, semicolon or dash."""
    return re.split(_CLAUSE_GAP, sentence)[0]


def split_reason(sentence: str) -> Reasoned:
    """Return a sentence's claim, and the reason that a conjunction such as "because" sets off."""
    conjunction = re.search(_CONJUNCTION, sentence)
    if not conjunction:
        return Reasoned(sentence, None)
    claim = sentence[: conjunction.start()]
    if not claim.strip():
        return Reasoned(sentence, None)
    why = sentence[conjunction.end() :]
    if not conjunction["droppable"]:
        why = conjunction[0].lstrip(",;( \u2013\u2014-") + why
    why = why.rstrip(".! ")
    if "(" in conjunction[0]:
        why = why.removesuffix(")")
    return Reasoned(claim, why)


def stands_alone(claim: str) -> bool:
    """Return whether a claim can be understood without what was said before it. "Never edit it" cannot."""
    head = first_clause(claim)
    if opens(_NEEDS_NO_ANTECEDENT, head):
        return True
    points_back = (
        opens(rf"{_PRONOUN}|its|thats|they|there(?!'s| is| are)|he|she", head)
        or re.match(rf"(?i)(?:\S+ ){{1,3}}{_LONE_PRONOUN}", head)
        or has(r"(?:this|that|the \w+) one|(?:this|that) (?:way|file)|like (?:this|that)", head)
    )
    return bool(claim) and not points_back


def make_standalone(claim: str, file: str | None) -> str | None:
    """Return a claim with `file` in place of the words that point at it. None if it still leans on something else."""
    if file:
        claim = _naming_file(claim, file)
    return claim if stands_alone(claim) else None


def _naming_file(claim: str, file: str) -> str:
    # Each replacement is a function, since a string would have the backslashes of a file's name interpreted.
    that_file = r"(?i)\b(?:this|that) (?:file|module|script)\b"
    claim = re.sub(that_file, lambda _: file, claim, count=1)
    never_edit_it = rf"(?i)^((?:\S+ ){{0,3}}(?:edit|touch|modify|change|delete)) {_LONE_PRONOUN}"
    claim = re.sub(never_edit_it, lambda match: f"{match[1]} {file}", claim)
    it_is_generated = r"(?i)^(?:it|that|this|those|these|they)(?:'?s| is|'re| are)(?= (?:auto-?)?generated| vendored)"
    claim = re.sub(it_is_generated, lambda _: f"{file} is", claim)
    this_function = r"(?i)^(?:this|that) (endpoint|function|class|table|field|job) "
    return re.sub(this_function, lambda match: f"The {match[1]} in {file} ", claim)


def as_sentence(text: str) -> str:
    """Return text with a full stop, without bold or a closing "please", and with a capital unless a name opens it."""
    text = re.sub(r"(?i),? (?:please|pls|plz|thanks|thx|btw|lol|fyi|though|tho)$", "", text.strip(" .!,;:"))
    text = re.sub(r"(?<![\w/])\*\*(?=[\w`])([^*]+)\*\*", r"\1", text)
    opens_with_plain_word = re.match(r"[a-z]+(?:[ ,]|$)", text.replace("'", ""))
    if opens_with_plain_word:
        text = text[0].upper() + text[1:]
    return f"{text}."
