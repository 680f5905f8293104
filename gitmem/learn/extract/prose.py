"""The sentences of a message, and how one is made to stand alone.

Every pattern that scans a whole message is linear. The others see one sentence, whose length is bounded.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmem.model.terms import STOP_WORDS, terms

MAX_SENTENCE = 400
_MAX_SENTENCES = 200

_PASTED = (
    r"^(?:\s{4}|\t|\s{0,3}(?:[>$#+@|{}<\[]|//|/\*|--|E {2}|at \S+ ?\(|File \"|Traceback|\d[\d/:T.-]{7}|npm [A-Z]{3}"
    r"|(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|FAILED)\b(?!: (?:do|never|always))|[\w.]*(?:Error|Exception)\b:"
    r"|(?:error|fatal|panic|hint|remote|warning(?=: .*[`'\"]))(?:\[\w+\])?:|\S+:\d+(?::\d+)?:|[\w.]+ = ))|[{};]\s*$"
)
_BOUNDARY = r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.\.)\s+"
_OPENERS = (
    r"(?i)(?:(?:no+|nope|nah|wrong|stop|wait|hold on|not quite|not like that|again|ugh|argh|hm+|yes|yeah|yep|right"
    r"|good|great|nice|cool|fine|perfect|thanks|thx|sorry|sure|agreed|lgtm|looks good|well|look|hey|note|important"
    r"|careful|be careful|watch out|warning|heads[ -]up|reminder|rule|decision"
    r"|that'?s (?:wrong|not right|not how we do \w+(?: here)?)|(?:that|this) won'?t work"
    r"|(?:one|another) (?:more |last |other )?(?:thing|note|nit)|nit)\s?(?:[,:;!.\u2013\u2014]|-+ )"
    r"|(?:(?:looks good|lgtm|fine|good)(?= but)|hey|no(?= (?:no"
    r"|we|use|don'?t|do|never|always|it|its|that|the|put|keep|you|i|let'?s)\b)|nope|nah|ok|okay|oh|ah"
    r"|ugh|hm+|yeah|yep|actually|also|and|but|so|btw|by the way|fyi|please|pls|plz|just|anyway|heads[ -]up"
    r"|careful(?! with| when| about)|from now on|going forward|in (?:the )?future|next time|as a rule|in general"
    r"|for (?:the record|(?:the )?future(?: reference)?|next time)|(?:remember|keep in mind|be aware)(?: that| to)?"
    r""
    r"|so you know|note that|(?:like|as) i said"
    r"|i (?:already )?told you(?: before| already)?(?: that)?)(?![\w'/.-])[,:]?)\s*"
)
_BECAUSE = (
    r"(?i)[,;( \u2013\u2014-]{0,3} \(?(?:(because(?! of)|since(?! v?\d| yesterday| last)|bc|b/c|cuz|coz)"
    r"|because of|so that|otherwise|or else) "
)
_POINTER = r"(?:it|them|this|that|these|those)"
_AFTER_POINTER = r"(?=$|[,.;:]| (?:in|on|to|with|by|for|from|at|as|directly|again|here|there|unless|without|like)\b)"
_CLAUSE = r"[,;:] | [-\u2013\u2014]{1,2} |\u2014"


def has(pattern: str, text: str) -> bool:
    """Whether the pattern matches whole words, in any case and with either apostrophe."""
    return bool(re.search(rf"(?i)(?<![\w/.-])(?:{pattern})(?![\w/-])", text.replace("\u2019", "'")))


def opens(pattern: str, text: str) -> bool:
    return bool(re.match(rf"(?i)(?:{pattern})(?![\w/-])", text.replace("\u2019", "'")))


def sentences(message: str) -> list[str]:
    """Exact excerpts, leaving out code, logs, quoted lines and whatever is too long to be one statement."""
    found: list[str] = []
    fenced = False
    for line in message.splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            fenced ^= line.count("```") < 2
        elif line and not fenced and not re.search(_PASTED, line[:MAX_SENTENCE].rstrip()):
            plain = re.sub(r"^(?:[-*\u2022]|\d{1,2}[.)]) ", "", line.strip())
            found += [part for part in re.split(_BOUNDARY, plain) if 0 < len(part) <= MAX_SENTENCE]
        if len(found) >= _MAX_SENTENCES:
            break
    return found[:_MAX_SENTENCES]


def without_material(said: list[str]) -> list[str]:
    """Up to where a request to work on some text hands that text over."""
    handing = r"summari[sz]e|translate|proofread|rewrite|reword|here'?s|here is|(?:ticket|issue|email|spec) says"
    return next((said[:at] for at, sentence in enumerate(said) if ":" in sentence and has(handing, sentence)), said)


def opening(sentence: str) -> tuple[str, str]:
    """Its interjections ("No, ", "oh and btw"), and the rest."""
    at, opener = 0, re.compile(_OPENERS)
    while match := opener.match(sentence, at):
        at = match.end()
    return sentence[:at], sentence[at:]


def clauses(sentence: str) -> list[str]:
    return re.split(_CLAUSE, sentence)


def tails(sentence: str) -> Iterator[str]:
    """The sentence, then what follows each joint in it: people run a task and a rule together."""
    yield sentence
    for joint in re.finditer(rf"{_CLAUSE}| (?=(?:but|btw|and (?:remember|never|always|from now on)) )", sentence):
        yield sentence[joint.end() :]


def reasoned(sentence: str) -> tuple[str, str | None]:
    """The claim, and the reason that a conjunction sets off."""
    match = re.search(_BECAUSE, sentence)
    if not match or len(sentence[: match.start()].split()) < 1:
        return sentence, None
    reason = sentence[match.end() :] if match[1] else sentence[match.start() :].lstrip(",;( \u2013\u2014-")
    reason = reason.rstrip(".! ")
    return sentence[: match.start()], reason.removesuffix(")") if "(" in match[0] else reason


def standalone(claim: str, file: str | None) -> str | None:
    """The claim with `file` in place of what points at it. None if it leans on something else that was said."""
    if file:
        claim = re.sub(r"(?i)\b(?:this|that) (?:file|module|script)\b", lambda _: file, claim, count=1)
        handled = rf"(?i)^((?:\S+ ){{0,3}}(?:edit|touch|modify|change|delete)) {_POINTER}{_AFTER_POINTER}"
        claim = re.sub(handled, lambda match: f"{match[1]} {file}", claim)
        made = r"(?i)^(?:it|that|this|those|these|they)(?:'?s| is|'re| are)(?= (?:auto-?)?generated| vendored)"
        claim = re.sub(made, lambda _: f"{file} is", claim)
        claim = re.sub(
            r"(?i)^(?:this|that) (endpoint|function|class|table|field|job) ", lambda m: f"The {m[1]} in {file} ", claim
        )
    head = clauses(claim)[0]
    early = rf"(?i)^(?:\S+ ){{1,3}}{_POINTER}{_AFTER_POINTER}"
    if opens(r"this (?:repo|repository|project|codebase|team|service|app)|it(?:'?s| is) \w+ (?:that|to)", head):
        return claim
    pointing = opens(rf"{_POINTER}|its|thats|they|there(?!'s| is| are)|he|she", head) or re.match(early, head)
    return (
        None
        if pointing or has(r"(?:this|that|the \w+) one|(?:this|that) (?:way|file)|like (?:this|that)", head)
        else claim
    )


def finished(text: str) -> str:
    """With a capital and a full stop, unless it starts with a name whose case matters."""
    text = re.sub(r"(?i),? (?:please|pls|plz|thanks|thx|btw|lol|fyi|though|tho)$", "", text.strip(" .!,;:"))
    text = re.sub(r"(?<![\w/])\*\*(?=[\w`])([^*]+)\*\*", r"\1", text)
    return f"{text[0].upper() if re.match(r'[a-z]+(?:[ ,]|$)', text.replace(chr(39), '')) else text[:1]}{text[1:]}."


def content(text: str) -> set[str]:
    """The words that carry meaning, cut so that most inflections meet."""
    return {term.removesuffix("s")[:5] for term in terms(text) if term not in STOP_WORDS}
