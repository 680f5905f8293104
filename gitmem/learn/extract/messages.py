"""The lasting statements in one message of the user's, each made to stand alone and given its reason."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmem.learn.extract import prose, statements, typed
from gitmem.learn.extract.prose import has, opens, word_count
from gitmem.learn.extract.statements import Surroundings
from gitmem.model.mood import qualifies
from gitmem.results.history import Proposal

_MIN_REASON_WORDS = 4
_MIN_CONTENT_WORDS = 2
_MAX_REMARK = 600  # Characters. A longer message describes a piece of work.

_REJECTS = r"no+|nope|nah|wrong|not like that|that'?s (?:wrong|not)|i (?:already )?told you"
_ORDERS_WORK = (
    r"(?:(?:can|could) (?:you|u|we) |let'?s |now )?(?:add|build|create|implement|write|make|set up|generate|refactor"
    r"|update|change|convert|draft|clean|fix|review|check|investigate|translate)|(?:i|we) (?:need|want)"
)
_REPORTS_A_BUG = (
    r"(?:i|we) (?:get|got|see)|when i|does(?:n'?t| not) work|is (?:broken|failing)|bug|expected|to reproduce"
)
_ASKS = r"is|are|was|were|do(?! not)|does|did|can|could|should|would|will|why|what|how|which|who"  # Without a "?".
# How a sentence opens that gives the reason for the one before it.
_EXPLAINS = r"because|otherwise|it (?:is|was|\w+s)|it'?s|they(?:'re)?|that way|last time|the reason"
_REMARK = r"[,;] (?P<why>(?:it (?:breaks|is|can|will)|it'?s|they(?:'re| are| break| drift)) .+?)[.!]*$"
# What joins a rule to the task before it, as in "add the field, and remember we never expose ids".
_BEFORE_A_RULE = r"(?i)[,;]? (?:and |but )(?=remember\b|from now on\b)"


def statements_in(message: str, last_file: str | None) -> Iterator[Proposal]:
    """Yield a proposal for each typed sentence that lasts. `last_file` is what "that file" would mean."""
    sentences = [part for sentence in typed.sentences(message) for part in re.split(_BEFORE_A_RULE, sentence)]
    corrects = bool(sentences) and has(_REJECTS, prose.split_opening(sentences[0]).interjections)
    in_a_task = len(message) > _MAX_REMARK or has(_REPORTS_A_BUG, message)
    for number, (sentence, following) in enumerate(prose.with_following(sentences)):
        interjections, body = prose.split_opening(sentence)
        claim, why = prose.split_reason(body)
        remark = re.search(_REMARK, claim)
        if remark and not why:
            claim, why = claim[: remark.start()], remark["why"]
        if not why and _explains(following):
            why = following.rstrip(".!")
        # After another sentence, "it" may point at something in that one.
        text = prose.make_standalone(claim, None if number else last_file)
        is_whole = _is_asserted(sentence, message) and not qualifies(following)
        if text and is_whole and len(prose.content_words(text)) >= _MIN_CONTENT_WORDS:
            around = Surroundings(interjections, bool(why), corrects, in_a_task or _is_listed(sentence, message))
            kind = statements.kind_of(text, around)
            if kind:
                outcome = "failed" if kind == "attempt" else None
                yield Proposal(text=prose.as_sentence(text), kind=kind, why=why, outcome=outcome, evidence=sentence)
                continue
        in_a_task = in_a_task or opens(_ORDERS_WORK, body)


def _explains(sentence: str) -> bool:
    return opens(_EXPLAINS, sentence) and word_count(sentence) >= _MIN_REASON_WORDS and "?" not in sentence


def _is_asserted(sentence: str, message: str) -> bool:
    """Return whether a sentence is whole, is no question, and stands outside quotation marks."""
    before, _, _ = message.partition(sentence)
    is_quoted = sum(map(before.count, '"\u201c\u201d')) % 2 == 1
    is_question = "?" in sentence or opens(_ASKS, prose.split_opening(sentence).body)
    return not is_quoted and not is_question and not sentence.endswith((":", ","))


def _is_listed(sentence: str, message: str) -> bool:
    """Return whether a sentence stands in a list, as the steps and requirements of a task do."""
    before, _, _ = message.partition(sentence)
    _, _, line_so_far = before.rpartition("\n")
    return re.match(prose.LIST_MARKER, line_so_far.lstrip()) is not None
